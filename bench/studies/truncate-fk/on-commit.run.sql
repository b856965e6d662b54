-- psql, on the connection of the setup: 100 commits that each write to one temporary table
-- and so empty all n of them and look up what references them.
SELECT format('INSERT INTO tmp1 VALUES (%s)', k) FROM generate_series(1, 100) k \gexec
