#!/usr/bin/env bash
# The real pgbench: TPC-B in each protocol mode beside concurrent DDL, pipelines, many clients.
set -euo pipefail
# shellcheck source=tests/support/server.sh
source "$(dirname "$0")/../support/server.sh"

pgbench() {
  "$postgres_programs/pgbench" "$@" >"$scratch/pgbench" 2>&1 || fail "$(cat "$scratch/pgbench")"
}

change_indexes() {
  while [[ ! -e $scratch/done ]]; do
    sql "CREATE INDEX extra ON pgbench_accounts_$((RANDOM % 100 + 1)) (abalance)"
    sql 'DROP INDEX extra'
  done
}

start_server "$1"
pgbench -i -q --partitions=100 --foreign-keys

change_indexes &
changer=$!
for mode in simple extended prepared; do
  pgbench -n -M $mode -c 16 -j 2 -t 10
done
touch "$scratch/done"
wait $changer

total=$(sql 'SELECT sum(delta) FROM pgbench_history')
expect "480|$total|$total|$total" sql 'SELECT (SELECT count(*) FROM pgbench_history),
  (SELECT sum(abalance) FROM pgbench_accounts), (SELECT sum(tbalance) FROM pgbench_tellers),
  (SELECT sum(bbalance) FROM pgbench_branches)'

cat >"$scratch/pipeline.sql" <<'SCRIPT'
\set aid :client_id + 1
\startpipeline
UPDATE pgbench_accounts SET abalance = abalance + 2 WHERE aid = :aid;
UPDATE pgbench_accounts SET abalance = abalance - 1 WHERE aid = :aid;
\endpipeline
SCRIPT
pgbench -n -M prepared -c 200 -t 1 -f "$scratch/pipeline.sql"
expect $((total + 200)) sql 'SELECT sum(abalance) FROM pgbench_accounts'

pgbench -i -I dtp --partitions=3 --partition-method=hash
stop_server
