-- pgbench: a one-row SELECT whose key is known only once it runs, too late for start-up pruning.
\set aid random(1, :rows)
SELECT abalance FROM pgbench_accounts WHERE aid = (SELECT :aid::int);
