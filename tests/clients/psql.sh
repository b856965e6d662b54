#!/usr/bin/env bash
# `execlab serve` with the real psql: settings, COPY, limits, and the rules of the socket.
set -euo pipefail
# shellcheck source=tests/support/server.sh
source "$(dirname "$0")/../support/server.sh"
execlab=$1
socket=$PGHOST/.s.PGSQL.$PGPORT
export TMPDIR=$scratch # The server that is killed cannot remove its database.

start_server "$execlab"
kill -KILL "$server_pid"
wait "$server_pid" 2>/dev/null || true
[[ -S $socket ]] || fail 'no stale socket was left to replace'
start_server "$execlab" --set max_connections=2

expect 700 stat -c %a "$socket"
if ((EUID == 0)) && setpriv --reuid=65534 true 2>/dev/null; then
  chmod 755 "$PGHOST"
  expect_failure 'Permission denied' setpriv --reuid=65534 "$postgres_programs/pgbench" -n
fi
expect_failure 'another server is running' "$execlab" serve --socket-dir "$PGHOST"
echo precious >"$PGHOST/.s.PGSQL.1"
expect_failure 'is not a socket' "$execlab" serve --socket-dir "$PGHOST" --port 1

PGDATABASE=any PGUSER=$(id -un) expect on sql 'SHOW is_superuser'
PGUSER=stranger expect_failure 'role "stranger" does not exist' sql 'SELECT 1'
PGOPTIONS='-c execlab.preset=pg18 --lock-timeout=5s' expect $'all\n5s' \
  sql 'SHOW execlab.plan_locking; SHOW lock_timeout'
PGOPTIONS='-c execlab.plan_locking=on_open' sql '' 2>&1 | grep -q 'WARNING.*unsafe'
expect_failure $'LINE 1: SELECT \'é\' FROM FROM\n                        ^' \
  env PGCLIENTENCODING=UTF8 "$postgres_programs/psql" -X -c "SELECT 'é' FROM FROM"

sql 'CREATE TABLE t (a int)'
seq 20000 | sql '\copy t from pstdin'
expect 200010000 sql '\copy (SELECT sum(a) FROM t) to stdout'

# Two clients fill the server: one holds a lock, and the other waits for it. Both are then ended.
sql "BEGIN; LOCK t; SELECT pg_sleep(60)" 2>"$scratch/holder" &
is_locked() { [[ $(sql "SELECT count(*) FROM pg_locks WHERE relation = 't'::regclass") == 1 ]]; }
wait_until is_locked
"$postgres_programs/psql" -X -c 'SELECT 42' -c 'TRUNCATE t' >"$scratch/waiter" 2>&1 &
wait_until grep -q 42 "$scratch/waiter"
expect_failure 'too many clients' sql 'SELECT 1'

stop_server
wait
grep -q 'FATAL:  terminating connection' "$scratch/holder" || fail "$(cat "$scratch/holder")"
[[ ! -e $socket ]] || fail 'the socket was left behind'
