-- Plans that follow keys are printed as PostgreSQL prints them.
CREATE TABLE events (id bigint PRIMARY KEY, device int, hits int) PARTITION BY RANGE (id);
CREATE TABLE events_1 PARTITION OF events FOR VALUES FROM (1) TO (10001);
CREATE TABLE events_2 PARTITION OF events FOR VALUES FROM (10001) TO (20001);
INSERT INTO events SELECT g, g % 50, 0 FROM generate_series(1, 20000) g;
CREATE TABLE bookmarks (id int PRIMARY KEY, event bigint);
INSERT INTO bookmarks SELECT g, g * 19 FROM generate_series(1, 1000) g;
CREATE TABLE hashed (id int PRIMARY KEY, note text) PARTITION BY HASH (id);
CREATE TABLE hashed_0 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE hashed_1 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO hashed SELECT g, 'n' || g FROM generate_series(1, 2000) g;
ANALYZE;
\set plan 'EXPLAIN (COSTS off)'
:plan SELECT * FROM events ORDER BY id DESC LIMIT 1;
:plan SELECT * FROM events WHERE id > 9998 ORDER BY id LIMIT 4;
:plan SELECT * FROM (SELECT * FROM hashed) hashed WHERE id = 7;
:plan SELECT * FROM hashed ORDER BY id DESC LIMIT 3;
:plan SELECT * FROM events ORDER BY id, hits LIMIT 3;
:plan SELECT * FROM bookmarks WHERE id = 7 OR id = 9;
:plan SELECT e.hits FROM events e JOIN bookmarks b ON e.id = b.event WHERE b.id = 7;
SET execlab.modify_plan = single_subplan;
:plan UPDATE events e SET hits = hits + 1 FROM bookmarks b WHERE e.id = b.event AND b.id = 7;
