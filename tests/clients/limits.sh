#!/usr/bin/env bash
# `execlab serve --data` at the operating system's limits on open files and on their size.
set -euo pipefail
# shellcheck source=tests/support/server.sh
source "$(dirname "$0")/../support/server.sh"
execlab=$1

# The data shares the socket's folder, so the scratch files must stay out of that.
export PGHOST=$scratch/data

limited_execlab() {
  ulimit -n 80 -f 2048
  exec "$execlab" "$@"
}

start_server limited_execlab --data "$PGHOST"
sql 'CREATE TABLE t (a int PRIMARY KEY); INSERT INTO t VALUES (1)'

echo 'UPDATE t SET a = a' >"$scratch/update.sql"
expect_failure 'limit on open files' "$postgres_programs/pgbench" -n -c 80 -f "$scratch/update.sql"
wait_until sql 'UPDATE t SET a = a'

# The failed rows leave index entries, which a reader must pass without tidying them.
expect_failure 'File too large' sql 'INSERT INTO t SELECT generate_series(2, 100000)'
expect 1 sql 'SELECT count(*) FROM t WHERE a > 0'
expect_failure 'File too large' sql 'INSERT INTO t VALUES (0)'
stop_server

start_server "$execlab" --data "$PGHOST"
expect 2 sql 'INSERT INTO t VALUES (0); SELECT count(*) FROM t WHERE a >= 0'
stop_server
