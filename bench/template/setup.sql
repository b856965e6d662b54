-- :rows events in :n hash partitions.
CREATE TABLE events (id int PRIMARY KEY, note text) PARTITION BY HASH (id);
SELECT format('CREATE TABLE events_%s PARTITION OF events FOR VALUES WITH (MODULUS %s, REMAINDER %s)', p, :n, p)
FROM generate_series(0, :n - 1) p \gexec
INSERT INTO events SELECT id, format('event %s', id) FROM generate_series(1, :rows) id;
