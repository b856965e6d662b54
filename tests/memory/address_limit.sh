#!/usr/bin/env bash
# Under ulimit -v, a statement that needs too much fails by itself, and other connections go on.
#
#   address_limit.sh EXECLAB [MEGABYTES...]
set -euo pipefail
# shellcheck source=tests/support/server.sh
source "$(dirname "$0")/../support/server.sh"
execlab=$1
shift

limited_execlab() {
  ulimit -v $((megabytes * 1024))
  exec "$execlab" "$@"
}

awk 'BEGIN { printf "INSERT INTO t VALUES (1,1)"; for (i = 0; i < 2400000; i++) printf ",(1,1)" }' \
  >"$scratch/huge.sql"
echo 'SELECT count(*) FROM t' >"$scratch/small.sql"

for megabytes in "${@:-512}"; do
  start_server limited_execlab
  sql 'CREATE TABLE t (a int, b int)'
  "$postgres_programs/pgbench" -n -c 4 -R 200 -T 1000 -f "$scratch/small.sql" >"$scratch/log" 2>&1 &
  bystander=$!

  expect_failure execlab.memory_limit \
    "$postgres_programs/psql" -X -v ON_ERROR_STOP=1 -f "$scratch/huge.sql"
  expect_failure execlab.memory_limit \
    sql "SELECT repeat('x', 10000) || g FROM generate_series(1, 1000000) g ORDER BY 1"
  expect_failure execlab.memory_limit sql "SELECT repeat(repeat('x', 1000000), 900) || 'y' || 'z'"

  # Neither an error that quotes a huge value, nor sending one, needs another copy of it.
  expect_failure 'invalid input' sql "SELECT repeat(repeat('x', 1000000), 30)::int"
  (($(sql "SELECT repeat(repeat('x', 1000000), 30)" | wc -c) == 30000001)) || fail "a short value"

  kill "$bystander"
  wait "$bystander" || true
  [[ ! -s $scratch/log ]] || ! grep -i 'error\|abort' "$scratch/log" || fail "a bystander suffered"
  stop_server
done
