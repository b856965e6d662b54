-- What set-up scripts and dumps use: CREATE TABLE AS, CREATE SCHEMA with contents, tablespaces and switched-off keys.
CREATE TABLE source (id int PRIMARY KEY USING INDEX TABLESPACE pg_default, name varchar(5)) TABLESPACE pg_default;
INSERT INTO source VALUES (1, 'one'), (2, NULL);
\set QUIET off
CREATE TABLE twin (key) USING heap WITH (fillfactor = 50) TABLESPACE pg_default AS SELECT *, NULL AS nothing, 'x' AS word FROM source;
CREATE TABLE IF NOT EXISTS twin AS SELECT 1;
CREATE TABLE shell AS TABLE source WITH NO DATA;
CREATE TABLE nothing AS SELECT FROM source;
\set QUIET on
SELECT * FROM twin ORDER BY key;
SELECT attname, format_type(atttypid, atttypmod), attnotnull FROM pg_attribute WHERE attrelid = 'twin'::regclass AND attnum > 0 ORDER BY attnum;
SELECT count(*) FROM shell;
CREATE TABLE twin AS SELECT 1;
CREATE TABLE bad (a, b) AS SELECT 1;
CREATE TABLE bad AS SELECT 1 AS a, 2 AS a;
CREATE TABLE bad AS SELECT pg_sleep(0);
CREATE TABLE bad AS SELECT 1 / (id - 2) FROM source;
CREATE TABLE bad AS SELECT * FROM bad;
BEGIN;
CREATE TEMP TABLE source ON COMMIT DROP AS SELECT id + 10 AS id FROM source;
SELECT * FROM source ORDER BY id;
COMMIT;
SELECT * FROM source ORDER BY id;
-- There is one tablespace.
CREATE TABLE bad (a int) TABLESPACE elsewhere;
CREATE TABLE bad (a int) TABLESPACE pg_global;
CREATE TABLE bad (a int) PARTITION BY LIST (a) TABLESPACE pg_default;
CREATE INDEX source_name ON source (name) TABLESPACE pg_default;
ALTER TABLE source SET TABLESPACE pg_default;
ALTER INDEX source_name SET TABLESPACE elsewhere;
-- Tuning that has nothing to act on, and orders that are the C collation's.
CREATE TABLE tuned (name varchar(9), body text COMPRESSION pglz, n int) PARTITION BY RANGE (name COLLATE "C" varchar_pattern_ops);
CREATE TABLE tuned_a PARTITION OF tuned FOR VALUES FROM ('A') TO ('a') WITH (toast.autovacuum_enabled = false, parallel_workers = 2);
ALTER TABLE tuned ALTER body SET COMPRESSION pglz;
CREATE INDEX ON tuned (lower(name) text_pattern_ops, body COLLATE "C") WITH (deduplicate_items = off);
CREATE INDEX ON tuned (n COLLATE "C");
INSERT INTO tuned VALUES ('Zebra');
INSERT INTO tuned VALUES ('ant');
SELECT name FROM tuned WHERE lower(name) > 'a';
-- The statements inside CREATE SCHEMA run by kind, in the schema, as its owner.
CREATE ROLE schema_keeper;
CREATE SCHEMA shop AUTHORIZATION schema_keeper
  CREATE INDEX ON item (id)
  CREATE VIEW cheap AS SELECT id FROM item WHERE price < 5
  GRANT SELECT ON cheap TO PUBLIC
  CREATE TABLE item (id int DEFAULT nextval('numbers'), price int) PARTITION BY LIST (price)
  CREATE TABLE shop.item_rest PARTITION OF item DEFAULT
  CREATE SEQUENCE numbers;
SHOW search_path;
SELECT current_user;
SELECT relname, relkind, relowner = (SELECT nspowner FROM pg_namespace WHERE nspname = 'shop') AS is_kept
  FROM pg_class WHERE relnamespace = 'shop'::regnamespace ORDER BY 1;
INSERT INTO shop.item (price) VALUES (1), (9);
SELECT * FROM shop.cheap;
CREATE SCHEMA bad CREATE TABLE public.t (a int);
CREATE SCHEMA bad CREATE TEMP TABLE t (a int);
CREATE SCHEMA bad CREATE INDEX ON source (id);
SHOW search_path;
-- Each end of a foreign key, and each partition, has a switch of its own.
CREATE TABLE parent (id int PRIMARY KEY) PARTITION BY RANGE (id);
CREATE TABLE parent_1 PARTITION OF parent FOR VALUES FROM (0) TO (10);
CREATE TABLE child (k int, id int REFERENCES parent ON DELETE CASCADE) PARTITION BY LIST (k);
CREATE TABLE child_1 PARTITION OF child FOR VALUES IN (1);
INSERT INTO parent VALUES (1), (2), (3);
INSERT INTO child VALUES (1, 1), (1, 2), (1, 3);
ALTER TABLE ONLY child DISABLE TRIGGER ALL;
INSERT INTO child VALUES (1, 7);
ALTER TABLE child DISABLE TRIGGER ALL;
CREATE TABLE child_2 PARTITION OF child FOR VALUES IN (2);
INSERT INTO child VALUES (1, 7);
INSERT INTO child VALUES (2, 7);
DELETE FROM parent WHERE id = 1;
ALTER TABLE parent_1 DISABLE TRIGGER ALL;
DELETE FROM parent WHERE id = 2;
ALTER TABLE parent ENABLE TRIGGER ALL;
ALTER TABLE child ENABLE TRIGGER ALL;
SET session_replication_role = replica;
DELETE FROM parent WHERE id = 3;
INSERT INTO child VALUES (2, 8);
SET session_replication_role = local;
INSERT INTO child VALUES (2, 9);
RESET session_replication_role;
SELECT * FROM child ORDER BY id;
ALTER TABLE child OWNER TO schema_keeper;
SET ROLE schema_keeper;
SET session_replication_role = replica;
ALTER TABLE ONLY child DISABLE TRIGGER ALL;
ALTER TABLE shop.item_rest DISABLE TRIGGER ALL;
RESET ROLE;
ALTER TABLE child OWNER TO postgres;
DROP OWNED BY schema_keeper CASCADE;
DROP ROLE schema_keeper;
-- A concurrent detach leaves the bounds behind as a CHECK, once.
CREATE TABLE log (day date, kind text) PARTITION BY RANGE (day);
CREATE TABLE log_1 PARTITION OF log FOR VALUES FROM ('2026-01-01') TO ('2026-02-01') PARTITION BY LIST (kind);
CREATE TABLE log_1_a PARTITION OF log_1 FOR VALUES IN ('a', 'it''s', NULL);
ALTER TABLE log DETACH PARTITION log_1 FINALIZE;
ALTER TABLE log DETACH PARTITION log_1_a CONCURRENTLY;
ALTER TABLE IF EXISTS absent DETACH PARTITION log_1 CONCURRENTLY;
ALTER TABLE log_1 DETACH PARTITION log_1_a CONCURRENTLY;
ALTER TABLE log_1 ATTACH PARTITION log_1_a FOR VALUES IN ('a', 'it''s', NULL);
ALTER TABLE log_1 DETACH PARTITION log_1_a CONCURRENTLY;
SELECT conname FROM pg_constraint WHERE conrelid = 'log_1_a'::regclass;
INSERT INTO log_1_a VALUES ('2026-03-01', 'a');
INSERT INTO parent VALUES (4);
INSERT INTO child VALUES (1, 4);
ALTER TABLE parent DETACH PARTITION parent_1 CONCURRENTLY;
SELECT count(*) FROM pg_inherits WHERE inhdetachpending;
