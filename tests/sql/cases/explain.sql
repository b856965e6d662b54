-- The plans that execlab and PostgreSQL choose alike are printed alike.
CREATE TABLE r (a int, b int) PARTITION BY RANGE (a);
CREATE TABLE r_low PARTITION OF r FOR VALUES FROM (0) TO (10);
CREATE TABLE r_high PARTITION OF r FOR VALUES FROM (10) TO (20);
INSERT INTO r VALUES (1, 1), (2, 2), (11, 1);
CREATE TABLE o (x int);
INSERT INTO o VALUES (1), (3);
\set run 'EXPLAIN (ANALYZE, COSTS off, TIMING off, SUMMARY off, BUFFERS off)'

:run SELECT * FROM r WHERE a = 1;
:run SELECT * FROM r WHERE b = 1 UNION ALL SELECT x, x FROM o UNION ALL SELECT x, x FROM o;
:run SELECT (SELECT b FROM r WHERE a = o.x) FROM o;
:run SELECT * FROM o WHERE x > ALL (SELECT b FROM r WHERE a = o.x);
:run SELECT * FROM generate_series(1, 3) g WHERE g > 1;
:run SELECT count(*) FROM r WHERE a = 1 HAVING sum(b) FILTER (WHERE b > 1) > 0;
EXPLAIN (COSTS off) SELECT * FROM r ORDER BY b DESC NULLS LAST, a NULLS FIRST;
EXPLAIN (COSTS off) VALUES (1), (2);
EXPLAIN (COSTS off) SELECT 1 WHERE false;
EXPLAIN (TIMING on) SELECT 1;

SET plan_cache_mode = force_generic_plan;
PREPARE one(int) AS SELECT * FROM r WHERE a = $1;
:run EXECUTE one(11);
:run EXECUTE one(99);
PREPARE gated(bool) AS SELECT * FROM o WHERE $1;
:run EXECUTE gated(false);
EXECUTE gated(NULL);
