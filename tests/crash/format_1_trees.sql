-- Added to the fixture's database by the last release of format 1: every type, and every kind of stored expression node.
CREATE TABLE every_type (
    id int GENERATED ALWAYS AS IDENTITY,
    flag boolean DEFAULT (1 IS DISTINCT FROM 2 AND (NULL::boolean IS TRUE OR false IS FALSE)),
    small smallint DEFAULT CASE 2 WHEN 1 THEN 10 WHEN 2 THEN 20 END,
    big bigint DEFAULT coalesce(NULL, 5000000000),
    exact numeric(6, 2) DEFAULT round(10 / 3.0, 2),
    ratio float8 DEFAULT sqrt(2.25),
    word text DEFAULT upper('é') || 'x' || 1,
    short varchar(4) DEFAULT nullif('ab', 'c'),
    padded char(3) DEFAULT 'p',
    day date DEFAULT date '2024-02-28' + 1,
    moment timestamp DEFAULT date_trunc('month', timestamp '2024-05-17 10:00'),
    zoned timestamptz DEFAULT '2024-01-01 02:00+02',
    span interval DEFAULT interval '1 day' * 2,
    key uuid DEFAULT '00000000-0000-0000-0000-00000000002a',
    number oid DEFAULT 7,
    relation regclass DEFAULT 'shop.orders',
    list int[] DEFAULT ARRAY[1, 1 + 1],
    CHECK (small BETWEEN 0 AND 50 AND short NOT IN ('no', 'none') AND NOT word LIKE 'z%' AND big IS NOT NULL)
) PARTITION BY LIST (padded);
CREATE TABLE every_type_p PARTITION OF every_type FOR VALUES IN ('p', NULL) PARTITION BY HASH (key, day);
CREATE TABLE every_type_0 PARTITION OF every_type_p FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE every_type_1 PARTITION OF every_type_p FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE INDEX ON every_type (word, exact);
INSERT INTO every_type DEFAULT VALUES;
ALTER TABLE every_type ADD late numeric DEFAULT 1.50;
CREATE SEQUENCE tickets;
CREATE TABLE queue (ticket bigint DEFAULT nextval('tickets'), note text);
CREATE TRIGGER lazy BEFORE UPDATE ON queue FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
INSERT INTO queue (note) VALUES ('first');
