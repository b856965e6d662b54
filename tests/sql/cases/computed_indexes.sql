-- Partial indexes, indexes on expressions and INCLUDE: their rules, their use by scans, and arbiters.
CREATE TABLE job (lane int, mail text, state text, n int, done boolean) PARTITION BY LIST (lane);
CREATE TABLE job_1 PARTITION OF job FOR VALUES IN (1);
CREATE TABLE job_2 (junk int, done boolean, n int, state text, mail text, lane int);
ALTER TABLE job_2 DROP junk;
INSERT INTO job_2 VALUES (false, 1, 'new', 'A@x', 2), (true, 2, 'old', 'a@X', 2), (NULL, NULL, NULL, NULL, 2);
CREATE UNIQUE INDEX job_2_own ON job_2 (lane, lower(mail)) WHERE done = false;
CREATE UNIQUE INDEX job_live ON job (lane, lower(mail)) WHERE NOT done;
CREATE INDEX ON job ((n + 1), (n * 2), (n::text), ((n + 1)::bigint), coalesce(n, 0)) INCLUDE (n, state);
CREATE INDEX ON job (n) WHERE state IN ('new', 'retry') AND n > 0;
CREATE INDEX ON job ((state)) WHERE mail IS NOT NULL;
ALTER TABLE job ATTACH PARTITION job_2 FOR VALUES IN (2);
SELECT inhrelid::regclass::text, inhparent::regclass::text FROM pg_inherits ORDER BY 1;
CREATE UNIQUE INDEX ON job_2 (lower(mail));
CREATE UNIQUE INDEX ON job ((lane + 0));
CREATE UNIQUE INDEX ON job (n) INCLUDE (lane);
-- What an index may compute.
CREATE INDEX ON job ((random()));
CREATE INDEX ON job (n) WHERE n > random();
CREATE INDEX ON job (n) WHERE n;
CREATE INDEX ON job (n) WHERE n IN (SELECT 1);
CREATE INDEX ON job (sum(n));
CREATE INDEX ON job (generate_series(1, n));
CREATE INDEX ON job ((n + missing));
CREATE INDEX ON job ((1 / (n - 1)));
CREATE INDEX ON job ((n + 1 / 0));
CREATE INDEX ON job (n) INCLUDE (missing);
CREATE INDEX ON job (n) INCLUDE ((n + 1));
CREATE INDEX ON job (n) INCLUDE (state DESC);
CREATE TABLE moment (at timestamptz, local timestamp, day date);
CREATE INDEX ON moment ((at::date));
CREATE INDEX ON moment (date_trunc('day', at));
CREATE INDEX ON moment (extract(year FROM at));
CREATE INDEX ON moment ((at + interval '1 day'));
CREATE INDEX ON moment (to_char(local, 'YYYY'));
CREATE INDEX ON moment ((day::text));
CREATE INDEX ON moment (date_trunc('month', day));
CREATE INDEX ON moment (day) WHERE at > now();
CREATE INDEX ON moment (day) WHERE at > local;
CREATE INDEX ON moment (((at AT TIME ZONE 'UTC')::date), extract(year FROM day), date_trunc('day', local));
SELECT indexrelid::regclass FROM pg_index WHERE indrelid = 'moment'::regclass;
-- Rows enter and leave a partial index, and a scan must use one only if it has all the rows.
INSERT INTO job VALUES (1, 'B@x', 'new', 5, false), (1, 'b@x', 'retry', 6, true), (1, 'c@x', 'old', -1, false);
INSERT INTO job VALUES (1, 'b@X', 'new', 7, false);
UPDATE job SET done = false WHERE n = 6;
UPDATE job SET done = NOT done WHERE n = 5;
UPDATE job SET done = false WHERE n = 6;
UPDATE job SET state = 'new' WHERE n = 2;
SELECT n FROM job WHERE lane IN (1, 2) AND lower(mail) IN ('a@x', 'b@x') AND NOT done ORDER BY n;
SELECT n FROM job WHERE lane IN (1, 2) AND lower(mail) IN ('a@x', 'b@x') ORDER BY n;
SELECT n FROM job WHERE state = 'new' AND n >= 1 ORDER BY n;
SELECT n FROM job WHERE state IN ('new', 'old') AND n >= -1 ORDER BY n;
SELECT n FROM job WHERE (state = 'new' OR state = 'retry') AND 2 < n ORDER BY n;
SELECT n FROM job WHERE n + 1 BETWEEN 0 AND 3 ORDER BY n;
SELECT n FROM job WHERE state = 'old' AND length(mail) > 0 ORDER BY n;
SELECT count(*) FROM job WHERE mail IS NULL OR state = 'old';
-- Arbiters.
INSERT INTO job VALUES (2, 'a@x', 'new', 9, false) ON CONFLICT (lower(mail), lane) WHERE done = false AND n > 0 DO UPDATE SET n = job.n + 10 RETURNING n;
INSERT INTO job VALUES (2, 'a@x', 'new', 9, true) ON CONFLICT (lane, lower(mail)) WHERE NOT done DO UPDATE SET n = 0 RETURNING n;
INSERT INTO job VALUES (2, 'a@x', 'new', 9, false) ON CONFLICT (lane, lower(mail)) DO NOTHING;
INSERT INTO job VALUES (2, 'a@x', 'new', 9, false) ON CONFLICT (lane, upper(mail)) WHERE NOT done DO NOTHING;
INSERT INTO job VALUES (2, 'a@x', 'new', 9, false) ON CONFLICT (lane, mail) WHERE NOT done DO NOTHING;
INSERT INTO job VALUES (2, 'a@x', 'new', 9, false) ON CONFLICT (lane) WHERE NOT done DO NOTHING;
INSERT INTO job VALUES (2, 'a@x', 'new', 9, false) ON CONFLICT DO NOTHING RETURNING n;
-- A foreign key neither relies on a partial index nor searches one.
CREATE TABLE owner (id int, extra int, PRIMARY KEY (id) INCLUDE (extra), UNIQUE (id) INCLUDE (extra, id));
CREATE UNIQUE INDEX ON owner (extra) WHERE extra > 0;
CREATE TABLE pet (owner int REFERENCES owner (extra));
CREATE TABLE pet (owner int REFERENCES owner, kept boolean);
CREATE INDEX ON pet (owner) WHERE kept;
INSERT INTO owner VALUES (1, NULL);
INSERT INTO owner VALUES (1, 2);
INSERT INTO pet VALUES (1, false);
DELETE FROM owner;
-- Copies, and dropping a column that an index reads.
CREATE TABLE twin (first int, LIKE job INCLUDING INDEXES);
INSERT INTO twin (lane, mail, done) VALUES (1, 'x', false), (1, 'X', false);
ALTER TABLE twin DROP state;
ALTER TABLE twin ADD late float8 DEFAULT random();
SELECT indexrelid::regclass FROM pg_index WHERE indrelid = 'twin'::regclass;
ALTER TABLE twin DROP done;
SELECT count(*) FROM pg_index WHERE indrelid = 'twin'::regclass;
-- An index's columns are named as its own name is made.
CREATE TABLE headed (a int, b text);
CREATE INDEX ON headed (((a + 1)::text), (CASE WHEN a > 0 THEN 1 END), (a + 2), (a + 3), lower(b), (a::int8)) INCLUDE (a);
SELECT indexrelid::regclass, attnum, attname FROM pg_index JOIN pg_attribute ON attrelid = indexrelid
WHERE indrelid = 'headed'::regclass ORDER BY attnum;
