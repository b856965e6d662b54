-- An order under a LIMIT that passes through unions, groups and the only row of a join.
CREATE TABLE live (id int PRIMARY KEY, day int, v int) PARTITION BY RANGE (id);
CREATE TABLE live_1 PARTITION OF live FOR VALUES FROM (0) TO (100);
CREATE TABLE live_2 PARTITION OF live FOR VALUES FROM (100) TO (200);
CREATE INDEX ON live (day);
CREATE TABLE archive (id int, day int, v int);
CREATE TABLE marks (id int PRIMARY KEY, low int, high int);
INSERT INTO live SELECT g, nullif(g / 10, 3), g % 7 FROM generate_series(0, 199, 2) g;
INSERT INTO archive SELECT g, g / 10, g % 5 FROM generate_series(207, 1, -3) g;
INSERT INTO archive VALUES (NULL, NULL, 1);
INSERT INTO marks VALUES (1, 95, 104), (2, 96, 99), (3, NULL, NULL);
CREATE VIEW everything AS SELECT * FROM live UNION ALL SELECT * FROM archive;
SET plan_cache_mode = force_generic_plan;

-- Unions: ties, NULLs, an empty branch, a filter that no branch takes, and a second pass.
SELECT id FROM everything ORDER BY id DESC LIMIT 7;
SELECT id, v FROM everything WHERE id > 95 ORDER BY id, v DESC LIMIT 6 OFFSET 1;
SELECT id FROM everything WHERE id > 199 ORDER BY id LIMIT 9;
SELECT id FROM everything e WHERE (SELECT e.v) = 4 ORDER BY id DESC LIMIT 3;
SELECT m.id, e.id FROM marks m,
    LATERAL (SELECT id FROM everything WHERE id >= m.low ORDER BY id LIMIT 3) e ORDER BY 1, 2;
SELECT id FROM live UNION SELECT id FROM archive ORDER BY 1 LIMIT 6;
SELECT (SELECT max(id) FROM everything), (SELECT min(day) FROM everything WHERE id > 29),
       (SELECT max(id) FROM everything WHERE id < 0);
SELECT max(id) FROM (SELECT DISTINCT id, v FROM live) d WHERE (SELECT d.v) = 5;

-- Groups: several for each value of the order, HAVING, a NULL key, and a join below.
SELECT day, count(*), sum(v) FROM live GROUP BY day ORDER BY day DESC LIMIT 3;
SELECT day, v % 2, count(*) FROM live GROUP BY 2, 1 ORDER BY 1, 3 DESC, 2 LIMIT 7;
SELECT day, array_agg(v ORDER BY id) FROM live GROUP BY day HAVING sum(v) > 17 ORDER BY day LIMIT 3;
SELECT l.id, l.v, count(a.id) FROM live l LEFT JOIN archive a ON a.day = l.day
    GROUP BY l.id ORDER BY l.id DESC LIMIT 7;
SELECT * FROM (SELECT id, count(*) FROM everything GROUP BY id) g WHERE count = 2 ORDER BY id LIMIT 3;
SELECT day, count(*) FROM live WHERE id > 500 GROUP BY day ORDER BY day LIMIT 3;

-- One outer row, and what only looks like one.
PREPARE after(int) AS SELECT l.id FROM marks m JOIN live l ON l.id > m.low WHERE m.id = $1
    ORDER BY l.id LIMIT 4;
EXECUTE after(1);
EXECUTE after(3);
SELECT l.id FROM marks m JOIN live l ON l.id > m.low WHERE m.id IN (1, 2) ORDER BY l.id LIMIT 4;
SELECT l.id FROM (SELECT generate_series(5, 1, -2) AS low) m JOIN live l ON l.id > m.low
    ORDER BY l.id LIMIT 4;
CREATE TABLE loose (id int, low int) PARTITION BY LIST (id);
CREATE TABLE loose_1 PARTITION OF loose FOR VALUES IN (1);
CREATE UNIQUE INDEX ON ONLY loose (id);
INSERT INTO loose VALUES (1, 190), (1, 187);
SELECT l.id FROM loose m JOIN live l ON l.id > m.low WHERE m.id = 1 ORDER BY l.id LIMIT 4;
SELECT count(*) FROM live l WHERE EXISTS (SELECT FROM loose m WHERE m.id = 1 AND l.id > m.low);

-- EXISTS of one row, and with a LIMIT.
SELECT id FROM live l WHERE EXISTS (SELECT FROM marks m WHERE m.id = 1 AND l.id BETWEEN low AND high)
    ORDER BY id;
SELECT count(*) FROM live l WHERE EXISTS (SELECT FROM marks m WHERE l.id BETWEEN low AND high);
PREPARE marked(int) AS SELECT count(*) FROM live l
    WHERE EXISTS (SELECT 1 FROM archive a WHERE a.day = l.day LIMIT $1);
EXECUTE marked(0);
EXECUTE marked(1);
SELECT count(*) FROM live l WHERE EXISTS (SELECT 1 FROM archive a WHERE a.day = l.day LIMIT 1);
SELECT count(*) FROM live l WHERE EXISTS (SELECT 1 FROM archive a WHERE a.day = l.day LIMIT 0);
SELECT count(*) FROM live l WHERE EXISTS (SELECT 1 FROM archive a WHERE a.day = l.day LIMIT 1 OFFSET 3);

-- What is volatile is read whole and in its own order, and a key that only depends on the group's
-- does not end a group.
CREATE SEQUENCE numbers;
SELECT * FROM (SELECT id, nextval('numbers') FROM marks) n ORDER BY id DESC LIMIT 1;
SELECT max(id) FROM (SELECT id, nextval('numbers') FROM marks) n;
SELECT min(m.id) FROM marks m, LATERAL (SELECT nextval('numbers') WHERE m.id > 0) n;
SELECT currval('numbers');
CREATE TABLE unchecked (id int NOT NULL, low int) PARTITION BY LIST (id);
CREATE TABLE unchecked_1 PARTITION OF unchecked FOR VALUES IN (1, 2);
CREATE INDEX ON unchecked (low);
INSERT INTO unchecked VALUES (1, 1), (1, 9), (2, 5);
ALTER TABLE ONLY unchecked ADD PRIMARY KEY (id);
SELECT id, count(*) FROM unchecked GROUP BY id ORDER BY low LIMIT 1;
