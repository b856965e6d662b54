-- A row that breaks both a view's check option and a rule of its table is refused by the table.
-- The cases are model-written.
CREATE TABLE t (k int PRIMARY KEY, v int NOT NULL CHECK (v < 100)) PARTITION BY RANGE (k);
CREATE TABLE t_1 PARTITION OF t FOR VALUES FROM (0) TO (10);
CREATE TABLE t_2 PARTITION OF t FOR VALUES FROM (10) TO (20);
CREATE VIEW small AS SELECT * FROM t WHERE v < 10 WITH CHECK OPTION;
CREATE VIEW small_1 AS SELECT * FROM t_1 WHERE v < 10 WITH CHECK OPTION;
INSERT INTO t VALUES (1, 1), (2, 2);

-- The view alone, in place and with a move.
MERGE INTO small USING (VALUES (1)) y (k) ON small.k = y.k WHEN MATCHED THEN UPDATE SET v = 50; -- since 18
MERGE INTO small USING (VALUES (1)) y (k) ON small.k = y.k WHEN MATCHED THEN UPDATE SET k = 11, v = 50; -- since 18

-- The view and a CHECK, a NOT NULL, a key, the routing or a partition's bound.
MERGE INTO small USING (VALUES (1)) y (k) ON small.k = y.k WHEN MATCHED THEN UPDATE SET v = 500; -- since 18
MERGE INTO small USING (VALUES (1)) y (k) ON small.k = y.k WHEN MATCHED THEN UPDATE SET k = 11, v = 500; -- since 18
MERGE INTO small USING (VALUES (1)) y (k) ON small.k = y.k WHEN MATCHED THEN UPDATE SET v = NULL; -- since 18
MERGE INTO small USING (VALUES (1)) y (k) ON small.k = y.k WHEN MATCHED THEN UPDATE SET k = 2, v = 50; -- since 18
MERGE INTO small USING (VALUES (1)) y (k) ON small.k = y.k WHEN MATCHED THEN UPDATE SET k = 99, v = 50; -- since 18
MERGE INTO small_1 USING (VALUES (1)) y (k) ON small_1.k = y.k WHEN MATCHED THEN UPDATE SET k = 11, v = 50; -- since 18
MERGE INTO small USING (VALUES (3)) y (k) ON small.k = y.k WHEN NOT MATCHED THEN INSERT VALUES (3, 500); -- since 18
MERGE INTO small USING (VALUES (3)) y (k) ON small.k = y.k WHEN NOT MATCHED THEN INSERT VALUES (99, 50); -- since 18
UPDATE small SET v = 500 WHERE k = 1;
UPDATE small SET k = 99, v = 50 WHERE k = 1;
INSERT INTO small VALUES (3, 500);
INSERT INTO small_1 VALUES (11, 50);

-- Two rows fail differently, and a join may give either first.
MERGE INTO small USING (VALUES (2, 500), (1, 50)) y (k, v) ON small.k = y.k WHEN MATCHED THEN UPDATE SET v = y.v; -- any fault since 18
MERGE INTO small USING (VALUES (2, 50), (1, 500)) y (k, v) ON small.k = y.k WHEN MATCHED THEN UPDATE SET v = y.v; -- any fault since 18
SELECT * FROM t;
