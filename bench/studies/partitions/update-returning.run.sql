-- pgbench: the one-row UPDATE, with a RETURNING list that each result relation needs.
\set aid random(1, :rows)
UPDATE pgbench_accounts SET abalance = abalance + 1 WHERE aid = :aid RETURNING aid, abalance;
