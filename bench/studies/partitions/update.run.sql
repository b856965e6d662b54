-- pgbench: what a one-row UPDATE pays for the n partitions it does not touch.
\set aid random(1, :rows)
UPDATE pgbench_accounts SET abalance = abalance + 1 WHERE aid = :aid;
