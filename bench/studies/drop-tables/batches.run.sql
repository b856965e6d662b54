-- psql: drop the n tables, 100 per transaction, so that one search of the buffer pool can serve a whole batch.
SELECT CASE WHEN t % 100 = 1 THEN 'BEGIN' END,
       format('DROP TABLE t%s', t),
       CASE WHEN t % 100 = 0 OR t = :n THEN 'COMMIT' END
FROM generate_series(1, :n) t \gexec
