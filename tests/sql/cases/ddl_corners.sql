SET plan_cache_mode = force_generic_plan;
\pset format unaligned

-- A sequence reads as a table. CACHE reserves values, which ALTER, setval and DISCARD give up.
CREATE SEQUENCE ticket CACHE 10 INCREMENT 5;
SELECT * FROM ticket;
PREPARE state AS SELECT t.last_value, is_called FROM ticket t;
SELECT nextval('ticket'), nextval('ticket');
EXECUTE state;
ALTER SEQUENCE ticket INCREMENT -1;
SELECT nextval('ticket'), nextval('ticket');
SELECT setval('ticket', 3, false), currval('ticket');
SELECT nextval('ticket') FROM generate_series(1, 3);
SELECT nextval('ticket');
DISCARD SEQUENCES;
SELECT currval('ticket');
SELECT last_value FROM ticket FOR UPDATE;
DROP SEQUENCE ticket;
CREATE SEQUENCE ticket MINVALUE -9223372036854775808 START -9223372036854775808 CACHE 1000;
SELECT nextval('ticket');
EXECUTE state;

-- A CHECK depends on the sequence that it names.
CREATE TABLE gate (n bigint CHECK (n < currval('ticket'))) PARTITION BY LIST (n);
CREATE TABLE gate_rest PARTITION OF gate DEFAULT;
DROP SEQUENCE ticket;
DROP SEQUENCE ticket CASCADE;
INSERT INTO gate VALUES (1);

-- A prepared statement keeps to its table when another hides it, until it is analyzed again.
CREATE TEMP TABLE first_temporary ();
PREPARE gates AS SELECT count(*) FROM gate;
CREATE TEMP TABLE gate (n int);
EXECUTE gates;
ALTER TABLE public.gate ADD note text;
EXECUTE gates;
DROP TABLE gate, public.gate;

-- Nor does a new role check the schema again, unless it changes the search path.
CREATE ROLE corner_owner;
CREATE ROLE corner_heir;
CREATE SCHEMA vault;
CREATE TABLE vault.coin (id serial, weight int);
GRANT SELECT ON vault.coin TO corner_owner;
PREPARE coins AS SELECT count(*) FROM vault.coin;
SET ROLE corner_owner;
EXECUTE coins;
SELECT count(*) FROM vault.coin;
RESET ROLE;

-- An owner needs CREATE on the schema for a key or a serial column, and so does the next owner.
GRANT USAGE ON SCHEMA vault TO corner_owner;
GRANT corner_heir TO corner_owner;
ALTER TABLE vault.coin OWNER TO corner_owner;
GRANT UPDATE (weight) ON vault.coin TO corner_heir;
SET ROLE corner_owner;
ALTER TABLE vault.coin ADD UNIQUE (id);
ALTER TABLE vault.coin ADD mint serial;
ALTER TABLE vault.coin OWNER TO corner_heir;
SELECT has_schema_privilege('vault', 'usage'), has_schema_privilege('corner_heir', 'vault', 'usage, create');
SELECT has_table_privilege('corner_heir', 'vault.coin', 'update'), has_table_privilege('postgres', 'vault.coin', 'update');
SELECT has_column_privilege('corner_heir', 'vault.coin', 'weight', 'update'), has_column_privilege('public', 'vault.coin', 'weight', 'update');
SELECT has_column_privilege('vault.coin', 'size', 'update');
SELECT has_sequence_privilege('vault.coin_id_seq', 'usage'), has_sequence_privilege('corner_heir', 'vault.coin_id_seq', 'select');
SELECT has_sequence_privilege('vault.coin', 'usage');
RESET ROLE;
GRANT USAGE, CREATE ON SCHEMA vault TO corner_heir;
SET ROLE corner_owner;
ALTER TABLE vault.coin ADD UNIQUE (id), OWNER TO corner_heir;
RESET ROLE;
CREATE SEQUENCE secret;
SET ROLE corner_heir;
SELECT last_value FROM secret;
RESET ROLE;

-- SET SCHEMA takes indexes and sequences along, fails on a namesake, and rolls back.
BEGIN;
ALTER TABLE vault.coin SET SCHEMA public;
INSERT INTO coin DEFAULT VALUES RETURNING id, pg_get_serial_sequence('coin', 'id');
SELECT schemaname, tablename, tableowner FROM pg_tables WHERE tablename = 'coin';
SELECT schemaname, indexname, indexdef FROM pg_indexes WHERE tablename = 'coin';
EXECUTE coins;
ROLLBACK;
EXECUTE coins;
ALTER SEQUENCE secret RENAME TO coin_id_key;
ALTER TABLE vault.coin SET SCHEMA public;
ALTER SEQUENCE vault.coin_id_seq SET SCHEMA public;
ALTER TABLE vault.coin_id_key SET SCHEMA public;
ALTER TABLE vault.coin SET SCHEMA pg_temp;
ALTER TABLE first_temporary SET SCHEMA public;
ALTER TABLE IF EXISTS no_such_table SET SCHEMA public;
DROP SCHEMA vault CASCADE;
DROP ROLE corner_owner, corner_heir;

-- LIKE copies an identity, with a sequence of its own, and comments.
CREATE TABLE mould (gone int, id int GENERATED ALWAYS AS IDENTITY (START 10 INCREMENT 2) PRIMARY KEY, size int CONSTRAINT positive CHECK (size > 0)) PARTITION BY RANGE (id);
ALTER TABLE mould DROP gone;
CREATE TABLE mould_all PARTITION OF mould (id NOT NULL) DEFAULT;
SELECT conname FROM pg_constraint WHERE conrelid = 'mould_all'::regclass ORDER BY 1;
INSERT INTO mould DEFAULT VALUES;
COMMENT ON TABLE mould IS 'not copied';
COMMENT ON COLUMN mould.size IS 'in cm';
COMMENT ON CONSTRAINT positive ON mould IS 'never flat';
COMMENT ON INDEX mould_pkey IS 'the key';
CREATE TABLE cast_one (LIKE mould INCLUDING ALL);
CREATE TABLE cast_two (LIKE mould_all INCLUDING IDENTITY);
SELECT obj_description('cast_one'::regclass), col_description('cast_one'::regclass, 2), obj_description('cast_one_pkey'::regclass);
SELECT obj_description(oid) FROM pg_constraint WHERE conname = 'positive' AND conrelid = 'cast_one'::regclass;
DROP TABLE mould;
INSERT INTO cast_one (size) VALUES (1), (2) RETURNING *;
INSERT INTO cast_one VALUES (1, 1);
INSERT INTO cast_two DEFAULT VALUES RETURNING *;

-- ON DELETE SET can name some of the key's columns, in each partition's own layout.
CREATE TABLE desk (floor int, id int, PRIMARY KEY (floor, id));
CREATE TABLE lamp (floor int, desk int, FOREIGN KEY (floor, desk) REFERENCES desk ON DELETE SET NULL (desk) ON UPDATE SET NULL) PARTITION BY LIST (floor);
CREATE TABLE lamp_all (desk int, floor int);
ALTER TABLE lamp ATTACH PARTITION lamp_all DEFAULT;
CREATE TABLE chair (floor int DEFAULT 9, desk int DEFAULT 0, FOREIGN KEY (floor, desk) REFERENCES desk ON DELETE SET DEFAULT (desk));
ALTER TABLE chair ADD other int, ADD FOREIGN KEY (floor, desk) REFERENCES desk ON DELETE SET NULL (other);
INSERT INTO desk SELECT 1, g FROM generate_series(0, 3) AS g;
INSERT INTO lamp VALUES (1, 1), (1, 2), (1, 3);
INSERT INTO chair VALUES (1, 1);
DELETE FROM desk WHERE id = 1;
UPDATE desk SET id = 9 WHERE id = 2;
SELECT floor, desk FROM lamp_all UNION ALL SELECT floor, desk FROM chair ORDER BY 1, 2;
SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'lamp'::regclass;

-- A row that moves has its own references checked before anything that refers to it.
CREATE TABLE rank (id int PRIMARY KEY, above int REFERENCES rank ON UPDATE CASCADE) PARTITION BY LIST (id);
CREATE TABLE rank_1 PARTITION OF rank FOR VALUES IN (1);
CREATE TABLE rank_rest PARTITION OF rank DEFAULT;
CREATE TABLE badge (rank int REFERENCES rank ON UPDATE RESTRICT);
INSERT INTO rank VALUES (1, 1), (2, 2), (3, NULL);
INSERT INTO badge VALUES (3);
UPDATE rank SET id = 4 WHERE id = 2 RETURNING *;
UPDATE rank SET id = 5 WHERE id = 1;
DELETE FROM rank WHERE id = 1;
UPDATE rank SET id = 1, above = 99 WHERE id = 3;
SELECT * FROM rank ORDER BY id;

-- The trigger compares rows as stored, so one from before ADD or DROP COLUMN is written once more.
CREATE TABLE dial (id int, old int) PARTITION BY LIST (id);
CREATE TABLE dial_1 PARTITION OF dial FOR VALUES IN (1);
CREATE TABLE dial_2 (old int, id int);
ALTER TABLE dial ATTACH PARTITION dial_2 FOR VALUES IN (2);
CREATE TRIGGER quiet BEFORE UPDATE ON dial FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
INSERT INTO dial VALUES (1, 1), (2, 2);
PREPARE touch AS UPDATE dial SET id = id RETURNING id;
EXECUTE touch;
ALTER TABLE dial ADD fresh int DEFAULT 3;
EXECUTE touch;
EXECUTE touch;
ALTER TABLE dial DROP old;
EXECUTE touch;
EXECUTE touch;

-- It can be switched off for a tree or for one partition, and a new partition follows its parent.
ALTER TABLE dial_2 DISABLE TRIGGER quiet;
EXECUTE touch;
ALTER TABLE dial ENABLE TRIGGER USER;
ALTER TABLE ONLY dial DISABLE TRIGGER USER;
CREATE TABLE dial_3 PARTITION OF dial FOR VALUES IN (3);
INSERT INTO dial VALUES (3);
EXECUTE touch;
ALTER TABLE dial ENABLE TRIGGER quiet;
EXECUTE touch;
ALTER TABLE dial DISABLE TRIGGER loud;

-- What a dump may say of a table without changing any answer.
ALTER TABLE ONLY desk ALTER id SET STATISTICS 500, ALTER id SET STORAGE PLAIN, ALTER id SET (n_distinct = 5);
ALTER TABLE desk REPLICA IDENTITY FULL, CLUSTER ON desk_pkey;
ALTER TABLE desk REPLICA IDENTITY USING INDEX desk_pkey;
ALTER TABLE desk ALTER legs SET STATISTICS 500;
ALTER TABLE desk CLUSTER ON no_such_index;
ALTER TABLE desk CLUSTER ON cast_one_pkey;
CREATE UNLOGGED TABLE draft (id serial PRIMARY KEY, mould int REFERENCES cast_one);
CREATE UNLOGGED TABLE dial_4 PARTITION OF dial FOR VALUES IN (4);
SELECT relname, relpersistence FROM pg_class WHERE relname LIKE 'draft%' ORDER BY 1;
CREATE TABLE final (draft int REFERENCES draft);
CREATE UNLOGGED TABLE pg_temp.draft ();
CREATE UNLOGGED TABLE drafts (id int) PARTITION BY LIST (id);

-- HEADER MATCH wants the columns' very names.
COPY desk FROM STDIN (FORMAT csv, HEADER MATCH, ENCODING 'UTF8');
floor,id
7,7
\.
COPY desk FROM STDIN (FORMAT csv, HEADER MATCH);
floor,ID
8,8
\.
COPY desk FROM STDIN (FORMAT csv, HEADER MATCH);
floor
\.
COPY desk TO STDOUT (HEADER MATCH);
SELECT * FROM desk WHERE floor > 1;
