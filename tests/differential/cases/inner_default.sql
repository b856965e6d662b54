-- An inner default cannot hold keys that never reach its parent.
CREATE TABLE t (a int, b int) PARTITION BY RANGE (a);
CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (100) PARTITION BY RANGE (a);
CREATE TABLE t1_low PARTITION OF t1 FOR VALUES FROM (0) TO (50);
CREATE TABLE t1_rest PARTITION OF t1 DEFAULT;
EXPLAIN SELECT * FROM t WHERE a < 20;
EXPLAIN SELECT * FROM t WHERE a = 20 OR a = 200;

-- The keys of a detached partition pass to every level under the default.
CREATE TABLE u (a int, b int) PARTITION BY LIST (a);
CREATE TABLE u_one PARTITION OF u FOR VALUES IN (1);
CREATE TABLE u_rest PARTITION OF u DEFAULT PARTITION BY LIST (b);
CREATE TABLE u_rest_rest PARTITION OF u_rest DEFAULT;
INSERT INTO u_rest_rest VALUES (1, 1);
ALTER TABLE u DETACH PARTITION u_one;
INSERT INTO u VALUES (1, 1) RETURNING tableoid::regclass;
INSERT INTO u_rest_rest VALUES (1, 2);
