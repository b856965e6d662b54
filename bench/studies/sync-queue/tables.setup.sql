-- Ten small tables, each in a schema of its own, and no pending syncs. n is the number of rounds, which is not used here.
SELECT format('CREATE SCHEMA foo%s', t), format('CREATE TABLE foo%s.foo%s (k int, v int)', t, t)
FROM generate_series(0, 9) t \gexec
CHECKPOINT;
