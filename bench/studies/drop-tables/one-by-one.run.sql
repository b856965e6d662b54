-- psql: drop the n tables, one per transaction, so that the buffer pool is searched once per table.
SELECT format('DROP TABLE t%s', t) FROM generate_series(1, :n) t \gexec
