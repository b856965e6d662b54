# shellcheck shell=bash
# Source this from a bash test. It gives a scratch folder and a server, and removes both at exit.
#
#   start_server "$execlab" --set execlab.preset=pg13    # sets PGHOST, PGPORT, PGUSER, PGDATABASE
#   "$postgres_programs/psql" -X -c 'SELECT 1'
#   stop_server                                          # fails unless the server exits cleanly

scratch=$(mktemp -d)
server_pid=
trap 'stop_server || true; rm -rf "$scratch"' EXIT

# The newest PostgreSQL that Debian's packages installed, unless POSTGRES_PROGRAMS names another.
postgres_programs=${POSTGRES_PROGRAMS:-$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)}
# shellcheck disable=SC2034 # For the tests that source this.
isolationtester=$postgres_programs/../lib/pgxs/src/test/isolation/isolationtester

# Nothing in the caller's environment may point the clients at another server.
unset "${!PG@}"
export PGHOST=$scratch PGPORT=5432 PGUSER=postgres PGDATABASE=postgres

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

start_server() {
  local program=$1
  shift
  : >"$scratch/server.log"
  "$program" serve --socket-dir "$PGHOST" --port "$PGPORT" "$@" >>"$scratch/server.log" 2>&1 &
  server_pid=$!
  until grep -q 'is ready' "$scratch/server.log"; do
    kill -0 "$server_pid" 2>/dev/null || fail "the server did not start: $(cat "$scratch/server.log")"
    sleep 0.01
  done
}

# A sanitizer's report is in the log, and makes the exit status non-zero.
stop_server() {
  local pid=$server_pid
  server_pid=
  [[ -n $pid ]] || return 0
  kill "$pid" 2>/dev/null || true
  wait "$pid" && return 0
  echo "The server exited with status $?:" >&2
  cat "$scratch/server.log" >&2
  return 1
}

# expect TEXT COMMAND...: the command must succeed, and print exactly that.
expect() {
  local expected=$1 actual
  shift
  actual=$("$@" 2>&1) || fail "$* failed: $actual"
  [[ $actual == "$expected" ]] || fail "$* printed '$actual', not '$expected'"
}

# expect_failure PART COMMAND...: the command must fail, and print that among the rest.
expect_failure() {
  local part=$1 actual
  shift
  actual=$("$@" 2>&1) && fail "$* succeeded: $actual"
  [[ $actual == *"$part"* ]] || fail "$* printed '$actual', without '$part'"
}

# wait_until COMMAND...: tries it until it succeeds, for at most a minute.
wait_until() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    ((SECONDS < deadline)) || fail "gave up waiting for: $*"
    sleep 0.01
  done
}

# sql TEXT: runs it with psql, and prints the bare rows.
sql() {
  "$postgres_programs/psql" -XAtq -v ON_ERROR_STOP=1 -c "$1"
}
