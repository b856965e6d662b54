#!/usr/bin/env bash
# The execlab program: its options, exit status, files, signals and terminal.
set -euo pipefail
# shellcheck source=tests/support/server.sh
source "$(dirname "$0")/../support/server.sh"
execlab=$(realpath "$1")
cd "$scratch"
mkdir temporary scripts
export TMPDIR=$scratch/temporary EXECLAB_HISTORY=$scratch/history

check_options() {
  expect_failure 'unknown option --nonsense' "$execlab" --nonsense
  expect_failure '-f needs a value' "$execlab" -f
  expect_failure 'needs --socket-dir' "$execlab" serve
  expect_failure 'only for "execlab serve"' "$execlab" --port 1
  expect_failure 'after_pruning' "$execlab" --set execlab.plan_locking=nonsense
  expect_failure 'missing.sql: No such file' "$execlab" -f missing.sql
  expect $'a,b\n1,x y' "$execlab" --csv -v 'v=x y' -c "SELECT 1 AS a, :'v' AS b"
}

check_scripts() {
  expect_failure "write 'all'" "$execlab" -c 'SET execlab.plan_locking = all'
  expect_failure 'no-break space' "$execlab" -c $'SELECT\xc2\xa01'
  expect_failure $'by zero\n2' "$execlab" -At <<<'SELECT 1 / 0; SELECT 2;'
  [[ $("$execlab" -At -v ON_ERROR_STOP=1 -c 'SELECT 1 / 0' -c 'SELECT 2' 2>/dev/null) == '' ]] ||
    fail 'ON_ERROR_STOP did not stop'

  echo '\ir inner.sql' >scripts/outer.sql
  echo 'CREATE TABLE t (a int, b text);' >scripts/inner.sql
  echo '\ir loop.sql' >scripts/loop.sql
  expect_failure 'include each other' "$execlab" -f scripts/loop.sql
  expect '' "$execlab" -q --data data -f scripts/outer.sql -c 'COPY t FROM STDIN' <<<$'1\té'
  expect '2|é' "$execlab" -Atq --data data -c "\copy t to 'it''s.csv' csv header" \
    -c "\copy t from 'it''s.csv' (format csv, header)" -c 'SELECT count(*), min(b) FROM t'
}

check_commands() {
  "$execlab" -c '\demo 10' -c 'EXECUTE deposit(7)' -c '\dt acc*_1?' -c '\d accounts_2' \
    -c '\d accounts;' -c '\di' -c '\demo 0' -c '\strategies' -c '\?' >commands
  for part in 'UPDATE 1' locks_acquired 'accounts_10 | table' 'FOR VALUES FROM (10001) TO (20001)' \
    'Partition key: RANGE (aid)' 'PRIMARY KEY (aid)' '| partitioned index' \
    '* after_pruning' '\gexec'; do
    grep -qF -- "$part" commands || fail "no '$part' in: $(cat commands)"
  done
}

check_signal() {
  "$execlab" -c 'SELECT 42' -c 'SELECT pg_sleep(60)' >started 2>&1 &
  wait_until grep -q 42 started
  kill $!
  wait $! && fail 'a script that was ended by a signal succeeded'
  expect '' ls -A temporary
}

# Each key is sent once the screen shows the text before it.
press_after() {
  wait_until grep -qsF -- "$1" screen
  printf '%s' "$2"
}

check_terminal() {
  {
    press_after 'execlab=#' $'sel\t'
    press_after 'select' $'6 *\n'
    press_after 'execlab-#' $'7 AS\tanswer;\n' # A pasted tab completes nothing.
    press_after ' 42' $'BEGIN; SELECT \'unfinished\n'
    press_after "execlab'*#" $'\003'
    press_after 'execlab=*#' $'\\q\n'
  } | TERM=dumb script -qefc "exec $(printf %q "$execlab")" screen >/dev/null ||
    fail "$(cat screen)"
  grep -q select history || fail 'the history was not saved'
}

check_options
check_scripts
check_commands
check_signal
check_terminal
