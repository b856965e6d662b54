-- A new index or key locks the whole tree, even where it has nothing to build.
-- The cases are model-written.
CREATE TABLE t (k int NOT NULL, v int NOT NULL) PARTITION BY RANGE (k);
CREATE TABLE t_1 PARTITION OF t FOR VALUES FROM (0) TO (10) PARTITION BY LIST (k);
CREATE TABLE t_1_a PARTITION OF t_1 FOR VALUES IN (1);
CREATE TABLE t_1_b PARTITION OF t_1 DEFAULT PARTITION BY HASH (k);
CREATE TABLE t_1_b_x PARTITION OF t_1_b FOR VALUES WITH (MODULUS 1, REMAINDER 0);

CREATE INDEX ON t_1 (v);
CREATE INDEX t_v ON t (v); -- locks
CREATE INDEX IF NOT EXISTS t_v ON t (v); -- locks
CREATE INDEX IF NOT EXISTS t_v ON ONLY t (v); -- locks
ALTER TABLE t_1 ADD UNIQUE (k, v);
ALTER TABLE t ADD UNIQUE (k, v); -- locks since 18
ALTER TABLE t_1 ADD PRIMARY KEY (k);
ALTER TABLE t ADD PRIMARY KEY (k); -- locks since 18
