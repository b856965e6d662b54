-- psql, without ON_ERROR_STOP (pgbench gives up at an error): 20 times a TRUNCATE of n tables that must fail.
-- Measures the search for the table to blame: SQLSTATE 0A000, with a DETAIL naming outsider and the last table.
SELECT string_agg(format('t%s', t), ', ') AS list FROM generate_series(1, :n) t \gset
SELECT format('TRUNCATE %s', :'list') FROM generate_series(1, 20) \gexec
