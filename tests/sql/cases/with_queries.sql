-- WITH: scoping, which queries run once, and queries that write.
CREATE TABLE job (id int, lane int, cost int, PRIMARY KEY (id, lane)) PARTITION BY LIST (lane);
CREATE TABLE job_1 PARTITION OF job FOR VALUES IN (1);
CREATE TABLE job_2 (cost int, lane int NOT NULL, id int NOT NULL);
ALTER TABLE job ATTACH PARTITION job_2 FOR VALUES IN (2);
CREATE TABLE done (id int, lane int, FOREIGN KEY (id, lane) REFERENCES job);
CREATE SEQUENCE ticket;
INSERT INTO job SELECT g, 1 + g % 2, 10 * g FROM generate_series(1, 6) g;

WITH job (n) AS (SELECT id, cost FROM job WHERE lane = 1), b AS (SELECT n + 1 AS m FROM job)
SELECT m, (WITH b AS (SELECT max(m) AS top FROM b) SELECT top FROM b), (SELECT count(*) FROM public.job) FROM b ORDER BY 1;
WITH a AS (SELECT id FROM job ORDER BY cost DESC LIMIT 2) SELECT * FROM a x (k) WHERE k < 6;
(WITH a AS (SELECT 1) SELECT * FROM a UNION ALL SELECT * FROM a) UNION ALL SELECT 2;
WITH a AS (SELECT 1), a AS (SELECT 2) SELECT 1;
WITH a AS (SELECT * FROM b), b AS (SELECT 2) SELECT 1;
WITH a (x, y) AS (SELECT 1) SELECT 1;
WITH a AS (SELECT id FROM job) SELECT * FROM a FOR UPDATE OF a;

-- A volatile query runs once, and only as far as it is read.
WITH t AS NOT MATERIALIZED (SELECT nextval('ticket') AS n FROM generate_series(1, 3))
SELECT x.n, y.n FROM t x JOIN t y ON x.n = y.n ORDER BY 1;
WITH t AS (SELECT nextval('ticket') FROM generate_series(1, 100)) SELECT * FROM t LIMIT 2;
WITH t AS (SELECT g, nextval('ticket') FROM generate_series(1, 3) g) SELECT * FROM t WHERE g = 3;
WITH t AS (SELECT nextval('ticket')) SELECT id, (SELECT nextval + id FROM t) FROM job WHERE id < 3 ORDER BY 1;
WITH t AS (SELECT nextval('ticket')) SELECT currval('ticket');
SELECT id, s.* FROM job j, LATERAL (WITH t AS MATERIALIZED (SELECT cost FROM job WHERE id < j.id)
  SELECT sum(x.cost) FROM t x, t y) s WHERE id IN (1, 3, 4) ORDER BY 1;

-- All parts see one snapshot, every write runs, and foreign keys wait for the end.
WITH up AS (UPDATE job SET cost = cost + 1 WHERE id = 1 RETURNING cost)
SELECT up.cost, job.cost FROM up, job WHERE id = 1;
WITH up AS (UPDATE job SET cost = cost + 1 RETURNING cost) SELECT * FROM up LIMIT 0;
WITH child AS (INSERT INTO done VALUES (7, 2)), parent AS (INSERT INTO job VALUES (7, 2, 0)) SELECT 1;
WITH parent AS (INSERT INTO job VALUES (8, 1, 0)) INSERT INTO done VALUES (8, 1) RETURNING *;
WITH parent AS (DELETE FROM job WHERE id = 8) DELETE FROM done WHERE id = 8;
WITH parent AS (DELETE FROM job WHERE id = 7) SELECT 1;
WITH gone AS (DELETE FROM job WHERE id = 7 RETURNING *) INSERT INTO job SELECT id, lane, 70 FROM gone;
SET plan_cache_mode = force_generic_plan;
PREPARE shift(int, int) AS
WITH gone AS (DELETE FROM job WHERE lane = $1 AND id < 4 RETURNING id, cost),
  back AS (INSERT INTO job SELECT id, $2, cost FROM gone RETURNING tableoid::regclass, id)
SELECT back.*, gone.cost FROM back JOIN gone USING (id) ORDER BY id;
EXECUTE shift(2, 1);
EXECUTE shift(9, 1);
EXECUTE shift(1, 9);
WITH m AS (MERGE INTO job USING done ON job.id = done.id WHEN MATCHED THEN UPDATE SET cost = 77) SELECT 1;
WITH w AS (SELECT max(id) FROM job) UPDATE job SET cost = cost + 1 FROM w WHERE id = max;
WITH w AS (DELETE FROM done RETURNING id) MERGE INTO job USING w ON job.id = w.id WHEN MATCHED THEN DELETE;
INSERT INTO done VALUES (6, 1);
SELECT * FROM job ORDER BY id;
WITH d AS (DELETE FROM done) SELECT * FROM d;
SELECT * FROM (WITH d AS (DELETE FROM done RETURNING id) SELECT * FROM d) s;
INSERT INTO done WITH d AS (DELETE FROM done RETURNING *) SELECT * FROM d;
COPY (WITH d AS (DELETE FROM done RETURNING id) SELECT * FROM d) TO STDOUT;
BEGIN READ ONLY;
WITH d AS (DELETE FROM done) SELECT 1;
ROLLBACK;

-- The rows to claim are all locked before any is changed, so the LIMIT does not move on.
WITH next AS (SELECT lane FROM job ORDER BY lane, id LIMIT 2 FOR UPDATE)
UPDATE job SET cost = 0 WHERE lane IN (SELECT lane FROM next);
SELECT lane, max(cost) FROM job GROUP BY lane ORDER BY lane;

-- Rights are needed for what runs, even if it is all pruned.
CREATE ROLE with_guest;
GRANT SELECT ON job TO with_guest;
SET ROLE with_guest;
WITH unread AS (SELECT * FROM done) SELECT count(*) FROM job;
WITH d AS (DELETE FROM job WHERE lane = 9) SELECT 1;
EXECUTE shift(9, 1);
RESET ROLE;
DROP OWNED BY with_guest;
DROP ROLE with_guest;
