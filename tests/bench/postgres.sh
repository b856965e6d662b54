#!/usr/bin/env bash
# Real servers are measured beside execlab's own socket, with nothing left on them or given away.
set -euo pipefail
conninfo="host=$PGHOST port=$PGPORT user=$PGUSER dbname=$PGDATABASE"
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

sweep partitions --sizes 3 --variants best,postgres-custom -v rows=30 --clients 2 --postgres "$conninfo"
expect 3 figures best locks_acquired
[[ -n $(figures postgres-custom ns_per_op) ]] || fail 'PostgreSQL was not timed'
expect '' figures postgres-custom locks_acquired
[[ -n $(figures best ns_in_lock) ]] || fail 'execlab has no phases behind its socket'

# The DELETE's own transaction holds the table, three partitions and one index.
secret="$conninfo password=sesame"
sweep partitions/delete-range --sizes 3 --variants postgres,built -v rows=30 --out report \
  --set enable_seqscan=off --postgres "$secret" --server="running=$secret" \
  --build "built=$postgres_programs"
for variant in postgres built running; do
  expect 5 figures $variant locks_held
done
contains report/report.txt 'PostgreSQL: 1' 'PostgreSQL of built: 1' 'running=CONNINFO'
for mistake in "--postgres=$secret" "--server=$secret" "--servr=a=$secret" \
  '--server=a=postgresql://me:sesame@[' '--server=postgresql://me:sesame@/?host=/'; do
  "$bench" partitions --postgres "$secret" "$mistake" 2>>errors && fail "$mistake was accepted"
done
contains errors '--postgres takes one server; to compare several, give each as --server'
! grep -r sesame report errors results.csv || fail 'the password was given away'
expect_failure 'pg_config --bindir' "$bench" partitions --build "a=$scratch"
expect_failure 'unrecognized configuration parameter "colour"' "$bench" partitions --sizes 0 \
  --variants a --build "a=$postgres_programs" --set colour=red

expect_failure 'set-up failed' "$bench" partitions --sizes 3 --variants postgres -v rows=x --postgres "$conninfo"
interrupt_stalled_sweep --variants postgres --postgres "$conninfo"
expect '3|0' "$postgres_programs/psql" -XAt "$conninfo" \
  -c "SELECT count(*), (SELECT count(*) FROM pg_tables WHERE schemaname = 'public') FROM pg_database"
expect '' ls temporary
