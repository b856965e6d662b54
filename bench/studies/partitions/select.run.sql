-- pgbench: what a one-row SELECT pays for the n partitions it does not touch.
\set aid random(1, :rows)
SELECT abalance FROM pgbench_accounts WHERE aid = :aid;
