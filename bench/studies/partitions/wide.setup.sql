-- The range-partitioned pgbench_accounts, widened to 30 columns.
\ir range.setup.sql
SELECT format('ALTER TABLE pgbench_accounts ADD COLUMN extra_%s int', c) FROM generate_series(5, 30) c \gexec
