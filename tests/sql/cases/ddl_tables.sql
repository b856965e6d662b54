-- CREATE TABLE: what is refused.
CREATE TABLE t (a int, a text);
CREATE TABLE t (tableoid int);
CREATE TABLE t (a nothing);
CREATE TABLE t (a void);
CREATE TABLE t (a int NULL NOT NULL);
CREATE TABLE t (a int DEFAULT 1 DEFAULT 2);
CREATE TABLE t (a serial DEFAULT 1);
CREATE TABLE t (a int DEFAULT 'x');
CREATE TABLE t (a int DEFAULT b, b int);
CREATE TABLE t (a int PRIMARY KEY, b int PRIMARY KEY);
CREATE TABLE t (a int, PRIMARY KEY (b));
CREATE TABLE t (a int, UNIQUE (a, a));
CREATE TABLE t (a int CHECK (a));
CREATE TABLE t (a int CHECK (b > 0));
CREATE TABLE t (a int) WITH (fillfactor = 5);
CREATE TABLE t (a int) WITH (fillfactor = 'much');
CREATE TABLE t (a int) ON COMMIT DROP;
CREATE TABLE nowhere.t (a int);
CREATE TABLE pg_catalog.t (a int);
CREATE TEMP TABLE public.t (a int);

-- Names that are chosen, numbered and cut to fit.
CREATE TABLE t (a int PRIMARY KEY UNIQUE, b int NOT NULL CHECK (b > 0) CHECK (b < 9), c text UNIQUE, CHECK (a <> b), UNIQUE (b, c)) WITH (fillfactor = 50);
CREATE TABLE t (a int);
CREATE TABLE IF NOT EXISTS t (a int);
CREATE INDEX ON t (c);
CREATE INDEX ON t (c);
CREATE INDEX t_c_idx ON t (a);
CREATE INDEX IF NOT EXISTS t_c_idx ON t (a);
CREATE INDEX ON t (z);
CREATE INDEX ON t_c_idx (c);
CREATE TABLE a_table_with_a_very_long_name_that_goes_on_for_quite_a_while (a_column_with_a_rather_long_name_too serial UNIQUE);
SELECT relname, relkind FROM pg_class WHERE relnamespace = 2200 ORDER BY 1;
SELECT conname, contype FROM pg_constraint WHERE connamespace = 2200 ORDER BY 1;
DROP TABLE a_table_with_a_very_long_name_that_goes_on_for_quite_a_while;

-- A new constraint is checked against the rows.
INSERT INTO t VALUES (1, 2, NULL), (2, 3, 'x'), (4, 3, 'y');
ALTER TABLE t ALTER c SET NOT NULL;
ALTER TABLE t ADD UNIQUE (b);
ALTER TABLE t ADD CHECK (a < 4);
ALTER TABLE t ADD CONSTRAINT known CHECK (c <> 'z');
ALTER TABLE t ADD CONSTRAINT known CHECK (c <> 'z');
ALTER TABLE t ADD CONSTRAINT later CHECK (a < 4) NOT VALID;
INSERT INTO t VALUES (5, 1, 'w');
ALTER TABLE t VALIDATE CONSTRAINT later;
DELETE FROM t WHERE a = 4;
ALTER TABLE t VALIDATE CONSTRAINT later;
ALTER TABLE t VALIDATE CONSTRAINT t_pkey;
ALTER TABLE t DROP CONSTRAINT later, DROP CONSTRAINT IF EXISTS absent;
ALTER TABLE t DROP CONSTRAINT later;
ALTER TABLE t ALTER a DROP NOT NULL;
ALTER TABLE t DROP CONSTRAINT t_b_not_null;
INSERT INTO t VALUES (5, NULL, 'w');

-- New columns: old rows keep the default that held when the column came.
ALTER TABLE t ADD d int NOT NULL;
ALTER TABLE t ADD d text DEFAULT 'old' NOT NULL, ADD e serial, ADD f numeric(4, 1) DEFAULT 1.26;
ALTER TABLE t ADD d int;
ALTER TABLE t ADD IF NOT EXISTS d int;
ALTER TABLE t ALTER d SET DEFAULT 'new', ALTER f DROP DEFAULT;
INSERT INTO t (a, b) VALUES (6, 1);
SELECT * FROM t ORDER BY a;
SELECT d FROM t WHERE a = 2;
ALTER TABLE t ADD g int DEFAULT 1 UNIQUE;
ALTER TABLE t ADD g int DEFAULT 0 CHECK (g > 0);

-- A dropped column takes its indexes, constraints and sequence along.
ALTER TABLE t DROP b, DROP e, ADD b text;
ALTER TABLE t DROP e;
ALTER TABLE t DROP IF EXISTS e;
SELECT relname FROM pg_class WHERE relnamespace = 2200 ORDER BY 1;
SELECT conname FROM pg_constraint WHERE connamespace = 2200 ORDER BY 1;
SELECT * FROM t ORDER BY a;

-- Renaming.
ALTER TABLE t RENAME c TO a;
ALTER TABLE t RENAME z TO y;
ALTER TABLE t RENAME c TO cc;
ALTER TABLE t RENAME CONSTRAINT t_pkey TO first_key;
ALTER INDEX t_c_key RENAME TO second_key;
ALTER TABLE t RENAME CONSTRAINT known TO first_key;
ALTER TABLE t RENAME TO second_key;
ALTER TABLE t RENAME TO u;
ALTER TABLE IF EXISTS t RENAME TO v;
INSERT INTO u (a, cc) VALUES (7, 'z');
INSERT INTO u (a, cc) VALUES (7, 'x') ON CONFLICT ON CONSTRAINT second_key DO NOTHING;
DROP INDEX first_key;
DROP INDEX u;
DROP INDEX absent;
DROP TABLE absent;
DROP TABLE IF EXISTS absent, nowhere.absent;
DROP SEQUENCE u;

-- LIKE.
CREATE TABLE bare (x int, LIKE u);
CREATE TABLE full_copy (LIKE u INCLUDING ALL);
INSERT INTO bare (a) VALUES (1);
INSERT INTO bare (a, cc, d) VALUES (1, 'z', ''), (1, 'z', '') RETURNING *;
INSERT INTO full_copy (a) VALUES (1) RETURNING *;
INSERT INTO full_copy (a) VALUES (1);
INSERT INTO full_copy (a, cc) VALUES (2, 'z');

-- Everything rolls back.
BEGIN;
ALTER TABLE u ADD h float8 DEFAULT random(), DROP CONSTRAINT first_key, DROP d, SET (fillfactor = 70);
TRUNCATE u;
DROP TABLE bare;
ROLLBACK;
SELECT * FROM u ORDER BY a;
INSERT INTO u (a) VALUES (1);
SELECT count(*) FROM bare;

-- The system tables are out of reach.
DROP TABLE pg_class;
TRUNCATE pg_constraint;
ALTER TABLE pg_class ADD x int;
CREATE INDEX ON pg_class (relname);
CREATE TABLE r (x oid REFERENCES pg_class (oid));
ALTER TABLE pg_class RENAME TO mine;
VACUUM pg_class;

-- Commands that need a transaction block, or cannot be in one, or cannot be in a read-only one.
LOCK u;
BEGIN;
LOCK u, bare IN SHARE MODE NOWAIT;
ANALYZE u (a);
VACUUM u;
ROLLBACK;
VACUUM ANALYZE u, bare;
VACUUM absent;
BEGIN READ ONLY;
TRUNCATE u;
ROLLBACK;

COMMENT ON TABLE u IS 'first';
COMMENT ON TABLE u IS 'second';
COMMENT ON COLUMN u.cc IS 'of a column';
COMMENT ON CONSTRAINT known ON u IS 'of a constraint';
COMMENT ON INDEX first_key IS 'gone again';
COMMENT ON INDEX first_key IS NULL;
COMMENT ON COLUMN u.absent IS '';
SELECT description, objsubid FROM pg_description WHERE objoid >= 16384 ORDER BY 1;
DROP TABLE u;
SELECT count(*) FROM pg_description WHERE objoid >= 16384;
