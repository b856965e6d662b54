# shellcheck shell=bash
# What the tests of execlab-bench share. Their first argument is the program.
# shellcheck source=tests/support/server.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/server.sh"
bench=$(realpath "$1")
cd "$scratch" || exit
mkdir temporary
export TMPDIR=$scratch/temporary

# sweep ARGUMENT...: one quick round, into results.csv.
sweep() {
  "$bench" "$@" --quick --rounds 1 --format csv >results.csv 2>errors || fail "$*: $(cat errors)"
}

# figures VARIANT METRIC: its values in results.csv, by size.
figures() {
  awk -F, -v variant="$1" -v metric="$2" '$3 == variant && $5 == metric { print $6 }' results.csv |
    paste -sd ' '
}

# contains FILE PART...
contains() {
  local part
  for part in "${@:2}"; do
    grep -qF -- "$part" "$1" || fail "no '$part' in $1: $(head -c 4000 "$1")"
  done
}

# interrupt_stalled_sweep OPTION...: stops a sweep whose first experiment has finished, and whose
# second would sleep for ten minutes.
interrupt_stalled_sweep() {
  mkdir stalling
  printf '%s\n' '[study]' 'sizes = 1' 'protocol = simple' 'run = run.sql' '[experiment quick]' \
    '[experiment stalled]' 'setup = setup.sql' >stalling/study.ini
  echo 'SELECT 1;' >stalling/run.sql
  printf '%s\n' 'CREATE TABLE t (a int);' '\copy t to stalled' 'SELECT pg_sleep(600);' >stalling/setup.sql
  "$bench" stalling --all --quick --rounds 1 --format csv "$@" >results.csv 2>stalling/errors &
  local pid=$! status=0
  wait_until test -e stalled
  kill -TERM "$pid"
  wait "$pid" || status=$?
  ((status == 130)) || fail "an interrupted sweep exited with $status: $(cat stalling/errors)"
}
