#!/usr/bin/env bash
# --postgres measures a real server beside execlab's own socket, and leaves nothing on it.
set -euo pipefail
conninfo="host=$PGHOST port=$PGPORT user=$PGUSER dbname=$PGDATABASE"
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

sweep partitions --sizes 3 --variants best,postgres-custom -v rows=30 --clients 2 --postgres "$conninfo"
expect 3 figures best locks_acquired
[[ -n $(figures postgres-custom ns_per_op) ]] || fail 'PostgreSQL was not timed'
expect '' figures postgres-custom locks_acquired
sweep partitions --sizes 0 --variants postgres -v rows=30 --postgres "$conninfo" --out report
grep -qE '^PostgreSQL: [0-9]+' report/report.txt || fail "no version in: $(cat report/report.txt)"

expect_failure 'set-up failed' "$bench" partitions --sizes 3 --variants postgres -v rows=x --postgres "$conninfo"
interrupt_stalled_sweep --variants postgres --postgres "$conninfo"
expect '3|0' "$postgres_programs/psql" -XAt "$conninfo" \
  -c "SELECT count(*), (SELECT count(*) FROM pg_tables WHERE schemaname = 'public') FROM pg_database"
expect '' ls temporary
