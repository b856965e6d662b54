-- Added to the fixture's database: each kind of object that format 2 brought.
CREATE TYPE shop.state AS ENUM ('new', 'done');
ALTER TYPE shop.state ADD VALUE 'paid' BEFORE 'done';
CREATE TABLE shop.events (at timestamp, mail text, state shop.state DEFAULT 'new', body jsonb, raw bytea, load real)
    PARTITION BY RANGE (date_trunc('month', at));
CREATE TABLE shop.events_1 PARTITION OF shop.events FOR VALUES FROM ('2026-01-01') TO ('2026-02-01');
CREATE TABLE shop.events_2 PARTITION OF shop.events FOR VALUES FROM ('2026-02-01') TO ('2026-03-01');
CREATE UNIQUE INDEX events_open ON shop.events_1 (lower(mail)) INCLUDE (load) WHERE state <> 'done';
INSERT INTO shop.events VALUES
    ('2026-01-05', 'A@x', 'paid', '{"n": [1, 2]}', '\x00ff', 0.5),
    ('2026-01-06', 'a@x', 'done', NULL, NULL, NULL),
    ('2026-02-07', 'b@x', 'new', NULL, NULL, NULL);
CREATE VIEW shop.open_events AS SELECT mail, state FROM shop.events WHERE state < 'done' WITH CHECK OPTION;
ALTER TABLE shop.events RENAME mail TO sender;
ALTER TABLE shop.orders_low DISABLE TRIGGER ALL;
