-- pgbench: what a one-row DELETE pays for the n partitions it does not touch.
-- Rolled back, so that every DELETE finds its row however long the run is.
\set aid random(1, :rows)
BEGIN;
DELETE FROM pgbench_accounts WHERE aid = :aid;
ROLLBACK;
