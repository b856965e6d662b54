SET client_min_messages = warning;
SET plan_cache_mode = force_generic_plan;

-- Identity, foreign keys and upserts over partitions with other layouts.
CREATE TABLE p (id int GENERATED ALWAYS AS IDENTITY, k int, v text, PRIMARY KEY (k)) PARTITION BY LIST (k);
CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1, 2);
CREATE TABLE p2 (v text, k int NOT NULL, id int NOT NULL);
ALTER TABLE p ATTACH PARTITION p2 FOR VALUES IN (3, 4);
CREATE TABLE f (k int DEFAULT 4 REFERENCES p ON UPDATE CASCADE ON DELETE SET DEFAULT, w serial) PARTITION BY RANGE (k);
CREATE TABLE f1 PARTITION OF f FOR VALUES FROM (1) TO (3);
CREATE TABLE f2 PARTITION OF f DEFAULT;
INSERT INTO p (k, v) VALUES (1, 'a'), (4, 'd'); INSERT INTO p2 (k, v) VALUES (3, 'c') RETURNING *;
INSERT INTO f (k) VALUES (1), (3), (NULL);
UPDATE p SET k = 2 WHERE k = 3;
DELETE FROM p WHERE k = 1;
SELECT tableoid::regclass, * FROM f ORDER BY w;
DELETE FROM p WHERE k = 4;
ALTER TABLE p DETACH PARTITION p2; DROP TABLE p2; TRUNCATE p1; TRUNCATE ONLY p;
INSERT INTO p (k, v) VALUES (4, 'x'), (3, 'y') ON CONFLICT (k) DO UPDATE SET v = p.v || excluded.v || (SELECT count(*) FROM f WHERE f.k = excluded.k) RETURNING tableoid::regclass, *;
INSERT INTO p (k) VALUES (4) ON CONFLICT (k) DO UPDATE SET k = 1;
BEGIN; TRUNCATE p1 RESTART IDENTITY CASCADE; SELECT count(*) FROM f; INSERT INTO p (k) VALUES (1) RETURNING id; INSERT INTO f DEFAULT VALUES RETURNING *; ROLLBACK;

-- A temporary table hides a permanent one from a prepared statement.
PREPARE s AS SELECT count(*) FROM f;
EXECUTE s;
CREATE TEMP TABLE f (z int) ON COMMIT DELETE ROWS;
EXECUTE s;
BEGIN; INSERT INTO f VALUES (1); EXECUTE s; COMMIT; EXECUTE s;
DROP TABLE f; EXECUTE s;

-- What the right to insert allows.
CREATE ROLE inserter;
PREPARE pu(int) AS UPDATE p SET v = 'z' WHERE k = $1;
GRANT INSERT ON p, f TO inserter;
SET ROLE inserter;
EXECUTE pu(99);
INSERT INTO p (k) VALUES (1);
INSERT INTO f (k) VALUES (1);
INSERT INTO f VALUES (1, 50);
INSERT INTO p (k) VALUES (1) ON CONFLICT DO NOTHING;
INSERT INTO p (k) VALUES (1) ON CONFLICT (k) DO NOTHING;
SELECT nextval_identity('p_id_seq');
RESET ROLE;
REVOKE ALL ON p, f FROM inserter; DROP ROLE inserter;
