-- pgbench: a one-row SELECT with a row lock, for which each leaf needs a row mark.
\set aid random(1, :rows)
SELECT abalance FROM pgbench_accounts WHERE aid = :aid FOR UPDATE;
