-- Enums as values, as keys of every kind, and as objects.
\pset format unaligned
CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
CREATE TYPE mood AS ENUM ();
CREATE TYPE size AS ENUM ('small', 'ok');
SELECT 'ok'::mood < 'happy', pg_typeof('ok'::mood), pg_typeof('{ok}'::mood[]), 'ok'::text::mood, 'ok'::mood || '!';
SELECT 'Ok'::mood;
SELECT 'ok'::mood = 'ok'::size;
SELECT 'ok'::mood = 'ok'::text;
SELECT 'ok'::mood::int;
CREATE TABLE ranged (m mood PRIMARY KEY, others mood[] DEFAULT '{sad}') PARTITION BY RANGE (m);
CREATE TABLE ranged_low PARTITION OF ranged FOR VALUES FROM (MINVALUE) TO ('ok');
CREATE TABLE ranged_high PARTITION OF ranged FOR VALUES FROM ('ok') TO (MAXVALUE);
CREATE TABLE hashed (m mood REFERENCES ranged, n int) PARTITION BY HASH (m);
CREATE TABLE hashed_0 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE hashed_1 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE INDEX ON hashed (m);
PREPARE below(mood) AS SELECT tableoid::regclass, * FROM ranged WHERE m < $1 ORDER BY m;
INSERT INTO ranged (m) VALUES ('happy'), ('sad'), ('ok');
EXECUTE below('happy');
ALTER TYPE mood ADD VALUE 'meh' BEFORE 'ok';
ALTER TYPE mood ADD VALUE 'awful' BEFORE 'sad';
ALTER TYPE mood ADD VALUE 'good' AFTER 'ok';
ALTER TYPE mood ADD VALUE 'great';
ALTER TYPE mood ADD VALUE 'great';
ALTER TYPE mood ADD VALUE IF NOT EXISTS 'great';
ALTER TYPE mood ADD VALUE 'x' AFTER 'y';
ALTER TYPE mood ADD VALUE 'a label that is longer than the sixty-three bytes that a name may have';
ALTER TYPE mood RENAME VALUE 'sad' TO 'blue';
COPY ranged FROM STDIN;
great	{ok,meh}
meh	\N
awful	{}
good	{NULL}
\.
EXECUTE below('great');
INSERT INTO hashed SELECT m, 1 FROM ranged;
SELECT m FROM hashed WHERE m IN ('meh', 'good', 'blue') ORDER BY m DESC;
SELECT min(m), max(m), array_agg(m ORDER BY m) FROM hashed JOIN ranged USING (m);
SELECT m FROM ranged WHERE others @> '{meh}' OR m = ANY (others);
SELECT pg_get_expr(relpartbound, oid) FROM pg_class WHERE relname = 'ranged_low';
SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'ranged'::regclass AND attnum > 0 ORDER BY attnum;
BEGIN;
ALTER TYPE mood ADD VALUE 'undone';
ROLLBACK;
SELECT 'undone'::mood;

CREATE TABLE plain (id int, s size, t text CHECK (t::mood <> 'ok'));
INSERT INTO plain VALUES (1, 'small', 'meh');
DROP TYPE size;
DROP TYPE size CASCADE;
SELECT * FROM plain;
DROP TABLE hashed, ranged;
DROP TYPE mood;
DROP TABLE plain;
DROP TYPE mood;
DROP TYPE mood;
DROP TYPE IF EXISTS mood;

CREATE SCHEMA app;
CREATE TYPE app.state AS ENUM ('on');
CREATE TABLE app.switch (s app.state) PARTITION BY LIST (s);
SELECT 'on'::state;
SELECT pg_typeof('on'::app.state);
CREATE ROLE types_keeper;
SET ROLE types_keeper;
DROP TYPE app.state;
RESET ROLE;
ALTER TYPE app.state OWNER TO types_keeper;
DROP ROLE types_keeper;
DROP OWNED BY types_keeper CASCADE;
DROP ROLE types_keeper;
SELECT * FROM app.switch;
CREATE TYPE app.state AS ENUM ('off');
DROP SCHEMA app;
DROP SCHEMA app CASCADE;
