-- Joins, and which names each part of FROM can see.
\pset format unaligned
\pset null NULL
CREATE TABLE town (id int PRIMARY KEY, name text, region int);
CREATE TABLE shop (id bigint, gone int, town int, name varchar(10));
ALTER TABLE shop DROP COLUMN gone;
INSERT INTO town VALUES (1, 'ash', 10), (2, 'elm', 10), (3, 'oak', NULL);
INSERT INTO shop VALUES (1, 1, 'ash'), (2, 1, 'bun'), (4, 2, 'cog'), (5, NULL, 'dye');
SELECT * FROM town t JOIN shop s ON s.town = t.id ORDER BY s.id;
SELECT * FROM town LEFT JOIN shop ON shop.town = town.id AND shop.id > 1 ORDER BY 1, 4;
SELECT * FROM town RIGHT JOIN shop ON shop.town = town.id ORDER BY shop.id;
SELECT count(*) FROM town, shop, town AS again;
SELECT count(*) FROM town CROSS JOIN shop WHERE town.id < shop.id;

-- USING and NATURAL put one column of a common type first.
SELECT *, pg_typeof(id) FROM town JOIN shop USING (id) ORDER BY id;
SELECT id, town.id, shop.id FROM town LEFT JOIN shop USING (id) ORDER BY 1;
SELECT id, town.id, shop.id FROM town RIGHT JOIN shop USING (id) ORDER BY 1;
SELECT * FROM town NATURAL JOIN shop;
SELECT count(*) FROM town NATURAL JOIN (SELECT 1 AS other) o;
SELECT * FROM town a JOIN town b USING (id) JOIN shop USING (id) ORDER BY id;
SELECT id, count(*) FROM town JOIN shop USING (id) GROUP BY id ORDER BY id;
SELECT * FROM town JOIN shop USING (region);
SELECT * FROM town JOIN shop USING (id, id);
SELECT * FROM (town a CROSS JOIN town b) JOIN shop USING (id);
SELECT * FROM town JOIN (SELECT true AS id) b USING (id);

-- Nested joins keep their brackets.
SELECT t.id, s.id, u.id FROM town t LEFT JOIN (shop s JOIN town u ON u.id = s.id) ON s.town = t.id ORDER BY 1, 2;
SELECT t.id, s.one, coalesce(s.town, 0) FROM town t LEFT JOIN (SELECT 1 AS one, town FROM shop WHERE id = 4) s ON s.town = t.id ORDER BY 1;

-- Aliases.
SELECT a, b, region FROM town AS t (a, b) ORDER BY a;
SELECT s.* FROM shop AS s (a, b, c) ORDER BY a;
SELECT j.k, j.region FROM (town JOIN shop USING (id)) AS j (k) ORDER BY 1;
SELECT town.id FROM (town JOIN shop USING (id)) AS j;
SELECT * FROM town AS t (a, b, c, d);
SELECT town.id FROM town t;
SELECT 1 FROM town, town;
SELECT 1 FROM town x JOIN shop x ON true;
SELECT id FROM town, shop;
SELECT x FROM (SELECT 1 AS x, 2 AS x) s;
SELECT town.nothing FROM town;
SELECT nothing FROM town;
SELECT * FROM nothing;
SELECT *;
SELECT FROM town;

-- Schemas tell apart tables of one name.
CREATE SCHEMA annex;
CREATE TABLE annex.town (id int);
INSERT INTO annex.town VALUES (9);
SELECT public.town.id, annex.town.* FROM town, annex.town ORDER BY 1;
SELECT town.id FROM town, annex.town;
SELECT annex.town.id FROM town;

-- ON sees its own join alone, and a subquery sees its neighbours only if LATERAL.
SELECT 1 FROM town a, town b JOIN shop s ON s.town = a.id;
SELECT 1 FROM town JOIN shop ON town.id;
SELECT * FROM town t, (SELECT t.id) s;
SELECT t.id, s.n FROM town t, LATERAL (SELECT count(*) AS n FROM shop WHERE town = t.id) s ORDER BY 1;
SELECT t.id, s.name FROM town t LEFT JOIN LATERAL (SELECT name FROM shop WHERE town = t.id ORDER BY id DESC LIMIT 1) s ON true ORDER BY 1;
SELECT 1 FROM town t RIGHT JOIN LATERAL (SELECT t.id) s ON true;
SELECT t.id, v.x FROM town t, LATERAL (VALUES (t.id), (t.id * 10)) v (x) ORDER BY 2;

-- Functions.
SELECT t.id, g FROM town t, LATERAL generate_series(2, t.id) g ORDER BY 1 ASC, 2;
SELECT * FROM generate_series(1, 2);
SELECT g.n FROM generate_series(1, 2) AS g (n);
SELECT * FROM unnest(ARRAY['a', NULL]) AS u;
SELECT t.id, upper FROM town t, upper(t.name) ORDER BY 1;
SELECT * FROM coalesce(NULL, 3);
SELECT generate_series(1, 3) * 2 AS doubled;
SELECT id, generate_series(2, id) FROM town ORDER BY 1, 2;
SELECT 1 WHERE generate_series(1, 2) = 1;
SELECT CASE WHEN true THEN generate_series(1, 2) END;
SELECT tableoid::regclass, id FROM ONLY town WHERE id = 1;
SELECT tableoid FROM town, shop;
SELECT s.tableoid FROM (SELECT * FROM town) s;
TABLE annex.town;

-- Locking clauses.
SELECT t.id FROM town t LEFT JOIN shop s ON s.id = t.id ORDER BY 1 FOR UPDATE OF t;
SELECT id FROM town ORDER BY 1 LIMIT 1 FOR KEY SHARE FOR NO KEY UPDATE SKIP LOCKED;
SELECT * FROM (SELECT id FROM town WHERE id = 2 FOR SHARE NOWAIT) s;
SELECT 1 FROM town t LEFT JOIN shop s ON s.id = t.id FOR UPDATE;
SELECT 1 FROM town FOR UPDATE OF shop;
SELECT 1 FROM town FOR UPDATE OF public.town;
SELECT DISTINCT id FROM town FOR UPDATE;
SELECT count(*) FROM town FOR SHARE;
SELECT id FROM town UNION ALL SELECT 1 FOR UPDATE;
BEGIN;
SELECT count(*) FROM shop, (SELECT id FROM town FOR UPDATE) t;
SELECT relation::regclass::text, mode FROM pg_locks WHERE relation IN ('town'::regclass, 'shop'::regclass) AND pid = pg_backend_pid() ORDER BY 1, 2;
COMMIT;
