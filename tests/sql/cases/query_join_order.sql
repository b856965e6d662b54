-- Joins in another order than written, subqueries that are pulled up, and semi-joins.
CREATE TABLE item (id int PRIMARY KEY, kind int, hits int) PARTITION BY RANGE (id);
CREATE TABLE item_1 PARTITION OF item FOR VALUES FROM (1) TO (2001);
CREATE TABLE item_2 PARTITION OF item FOR VALUES FROM (2001) TO (4001);
CREATE TABLE mark (id int PRIMARY KEY, item int, owner int);
CREATE TABLE owner (id int PRIMARY KEY, name text);
INSERT INTO item SELECT g, g % 5, 0 FROM generate_series(1, 4000) g;
INSERT INTO mark SELECT g, nullif(g / 2 * 997 % 4000, 0), g % 3000 FROM generate_series(1, 4000) g;
INSERT INTO owner SELECT g, 'o' || g FROM generate_series(1, 3000) g;
SELECT count(*) FROM item i, owner o, mark m WHERE m.item = i.id AND m.owner = o.id;
SELECT i.id, o.name FROM item i, owner o, mark m WHERE m.item = i.id AND m.owner = o.id AND m.id = 6;
SELECT i.id, o.name FROM item i LEFT JOIN owner o ON o.id = i.id JOIN mark m ON m.item = i.id
 WHERE m.id IN (6, 8) ORDER BY 1;
SELECT m.id, i.id, o.name FROM mark m LEFT JOIN (owner o JOIN item i ON i.id = o.id) ON i.id = m.item
 WHERE m.id IN (1, 6, 8) ORDER BY 1;
-- A subquery's computed columns become NULL under a left join, and its WHERE stays with it.
SELECT m.id, s.* FROM mark m
  LEFT JOIN (SELECT id, 7 AS seven, coalesce(kind, 0) FROM item WHERE kind = 1) s ON s.id = m.item
 WHERE m.id IN (1, 6, 8) ORDER BY 1;
SELECT m.id, s.* FROM mark m LEFT JOIN (SELECT id FROM item WHERE kind = 1) s ON s.id = m.item
 WHERE m.id IN (1, 6, 8) ORDER BY 1;
SELECT m.id, s.* FROM mark m LEFT JOIN LATERAL (SELECT m.owner FROM item WHERE id = m.item) s ON true
 WHERE m.id < 3 ORDER BY 1;
SELECT s.n, (SELECT name FROM owner WHERE id = s.n) FROM (SELECT id + 1 AS n FROM item) s
 ORDER BY 1 LIMIT 2;
SELECT count(*) FROM (SELECT random() AS r FROM item) s WHERE r <> r;
-- Two marks name each item, which must come out once.
SELECT id FROM item WHERE id IN (SELECT item FROM mark WHERE id < 6) ORDER BY 1;
SELECT id FROM item i WHERE EXISTS (SELECT FROM mark m WHERE m.item = i.id AND m.id < 6) ORDER BY 1;
SELECT id FROM item i
 WHERE id < 20 AND EXISTS (SELECT FROM mark m WHERE m.item > i.id + 3996 AND m.id > 0)
 ORDER BY 1;
SELECT id FROM item WHERE (id, kind) IN (SELECT item, id FROM mark ORDER BY id LIMIT 5) ORDER BY 1;
SELECT id FROM mark WHERE id < 4 AND item IN (SELECT id FROM item) ORDER BY 1;
SELECT id FROM item WHERE id < 3 AND id NOT IN (SELECT item FROM mark);
SELECT id FROM item WHERE id IN (SELECT 1.0 UNION ALL SELECT 1.00 UNION ALL SELECT 2.5);
-- The target as the inner side.
UPDATE item i SET hits = hits + 1 FROM mark m WHERE m.item = i.id AND m.id IN (6, 7) RETURNING i.*;
DELETE FROM item WHERE id = 3992;
UPDATE item i SET id = 4001 - w FROM unnest(ARRAY[9, 9]) w WHERE i.id = w RETURNING i.*;
DELETE FROM item i USING mark m, owner o WHERE m.item = i.id AND m.owner = o.id AND o.id = 1008
RETURNING i.id, m.id;
UPDATE item SET hits = hits + 10 WHERE id IN (SELECT item FROM mark WHERE id < 6);
SELECT id, hits FROM item WHERE hits > 0 ORDER BY 1;
-- What reads no outer row runs once, also with a subplan for each leaf.
CREATE SEQUENCE turn;
UPDATE item i SET kind = 9 FROM (SELECT nextval('turn') AS id) s WHERE i.id = s.id RETURNING i.id;
SELECT count(*) FROM owner o WHERE o.id < 5
   AND NOT EXISTS (SELECT FROM (SELECT nextval('turn') AS id) s WHERE s.id = o.id);
SELECT currval('turn');
UPDATE item SET kind = 8
 WHERE id IN (SELECT id FROM item WHERE id > 1997 ORDER BY id LIMIT 2 FOR UPDATE SKIP LOCKED);
SELECT id FROM item WHERE kind = 8 ORDER BY 1;
-- A view's condition is also its check, so the one subquery serves twice.
CREATE VIEW marked AS SELECT id, kind FROM item WHERE kind IN (SELECT id FROM mark WHERE id < 3)
WITH CHECK OPTION;
UPDATE marked SET kind = 3 - kind WHERE id < 8;
SELECT * FROM marked WHERE id < 8 ORDER BY 1;
UPDATE marked SET kind = kind + 1 WHERE id < 8;
