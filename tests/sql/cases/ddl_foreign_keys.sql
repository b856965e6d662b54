-- Keys that cannot be.
CREATE TABLE plain (id int PRIMARY KEY, code text, a int, b int, UNIQUE (a, b));
CREATE TABLE keyless (id int);
CREATE TABLE x (id int REFERENCES keyless);
CREATE TABLE x (id int REFERENCES plain (code));
CREATE TABLE x (id int REFERENCES plain (absent));
CREATE TABLE x (id int REFERENCES plain (a, b));
CREATE TABLE x (id int, FOREIGN KEY (id, id) REFERENCES plain (a, a));
CREATE TABLE x (id text REFERENCES plain);
CREATE TABLE x (id int REFERENCES plain_pkey);
CREATE TEMP TABLE x (id int REFERENCES plain);

-- The columns may come in another order than the index has them.
INSERT INTO plain VALUES (1, 'one', 10, 20);
CREATE TABLE crossed (x bigint, y smallint);
INSERT INTO crossed VALUES (20, 10), (10, 20), (5, NULL);
ALTER TABLE crossed ADD FOREIGN KEY (x, y) REFERENCES plain (b, a);
ALTER TABLE crossed ADD FOREIGN KEY (x, y) REFERENCES plain (b, a) NOT VALID;
INSERT INTO crossed VALUES (1, 1);
ALTER TABLE crossed VALIDATE CONSTRAINT crossed_x_y_fkey;
DELETE FROM crossed WHERE x = 10;
ALTER TABLE crossed VALIDATE CONSTRAINT crossed_x_y_fkey;
ALTER TABLE crossed ADD FOREIGN KEY (x, y) REFERENCES plain (b, a) MATCH FULL;

-- What a key relies on goes only with CASCADE.
DROP TABLE plain;
ALTER TABLE plain DROP CONSTRAINT plain_a_b_key;
ALTER TABLE plain DROP b;
ALTER TABLE plain DROP b CASCADE;
INSERT INTO crossed VALUES (1, 1);
DROP TABLE plain, crossed, keyless;

-- A key is copied down both of its ends, also to partitions that come later.
CREATE TABLE pk (id int PRIMARY KEY) PARTITION BY RANGE (id);
CREATE TABLE pk1 PARTITION OF pk FOR VALUES FROM (0) TO (10);
CREATE TABLE fk (n int, id int) PARTITION BY LIST (n);
CREATE TABLE fk1 PARTITION OF fk FOR VALUES IN (1);
ALTER TABLE ONLY fk ADD FOREIGN KEY (id) REFERENCES pk;
ALTER TABLE fk ADD CONSTRAINT k FOREIGN KEY (id) REFERENCES pk ON DELETE CASCADE;
CREATE TABLE pk2 PARTITION OF pk FOR VALUES FROM (10) TO (20) PARTITION BY RANGE (id);
CREATE TABLE pk21 PARTITION OF pk2 FOR VALUES FROM (10) TO (20);
INSERT INTO pk VALUES (1), (11), (12);
CREATE TABLE fk2 (id int, n int);
INSERT INTO fk2 VALUES (13, 2);
ALTER TABLE fk ATTACH PARTITION fk2 FOR VALUES IN (2);
UPDATE fk2 SET id = 12;
ALTER TABLE fk ATTACH PARTITION fk2 FOR VALUES IN (2);
CREATE TABLE fk3 (id int CONSTRAINT mine REFERENCES pk ON DELETE CASCADE, n int);
INSERT INTO fk3 VALUES (11, 3);
ALTER TABLE fk ATTACH PARTITION fk3 FOR VALUES IN (3);
PREPARE keys AS SELECT conrelid::regclass::text, confrelid::regclass::text, conparentid <> 0 AS is_copy FROM pg_constraint WHERE contype = 'f' ORDER BY 1, 2;
EXECUTE keys;
ALTER TABLE fk3 DROP CONSTRAINT mine;
ALTER TABLE fk DROP CONSTRAINT k_1;
DELETE FROM pk21 WHERE id = 12;
SELECT * FROM fk ORDER BY n;

-- A detached table keeps its key, and a referenced one cannot leave.
ALTER TABLE pk DETACH PARTITION pk2;
DROP TABLE pk21;
ALTER TABLE fk DETACH PARTITION fk3;
EXECUTE keys;
DELETE FROM pk21;
SELECT count(*) FROM fk3;
ALTER TABLE pk DETACH PARTITION pk2;
INSERT INTO fk VALUES (1, 1);
DROP TABLE fk2;
EXECUTE keys;
DROP TABLE pk1 CASCADE;
EXECUTE keys;
DROP TABLE pk, pk2, fk, fk3;

-- A partitioned table that references itself.
CREATE TABLE tree (id int PRIMARY KEY, up int REFERENCES tree) PARTITION BY RANGE (id);
CREATE TABLE tree1 PARTITION OF tree FOR VALUES FROM (0) TO (10);
CREATE TABLE tree2 (up int, id int NOT NULL);
INSERT INTO tree VALUES (1, NULL);
INSERT INTO tree2 VALUES (1, 11), (11, 12);
ALTER TABLE tree ATTACH PARTITION tree2 FOR VALUES FROM (10) TO (20);
EXECUTE keys;
DELETE FROM tree WHERE id = 11;
TRUNCATE tree2;
ALTER TABLE tree DETACH PARTITION tree2;
DELETE FROM tree WHERE id = 12;
ALTER TABLE tree DETACH PARTITION tree2;
EXECUTE keys;
TRUNCATE tree1 CASCADE;
SELECT count(*) FROM tree2;
DROP TABLE tree, tree2;
SELECT count(*) FROM pg_constraint WHERE connamespace = 2200;
