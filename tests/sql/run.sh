#!/usr/bin/env bash
# Runs SQL cases through psql, each on a fresh server, and shows where the output differs.
#
#   run.sh EXECLAB PRESET [CASE.sql...]
#
# The cases are model-written, and each NAME.out is what PostgreSQL 18 prints (UTF8, C locale, UTC).
# The exception is returning_after_move.out: there PostgreSQL 18.6's generic plan gives wrong
# RETURNING values, so the file holds what its custom plan gives. For a new case, run this on an
# empty PostgreSQL database:
#
#   psql -X -a -q -v VERBOSITY=sqlstate -U postgres < NAME.sql > NAME.out 2>&1
set -uo pipefail

here=$(dirname "$0")
# shellcheck source=tests/support/server.sh
source "$here/../support/server.sh"

execlab=${1:?the path of execlab}
preset=${2:?a preset}
shift 2
if (($# == 0)); then
  set -- "$here"/cases/*.sql
fi

failures=0
for input in "$@"; do
  start_server "$execlab" --set "execlab.preset=$preset"
  timeout 600 "$postgres_programs/psql" -X -a -q -v VERBOSITY=sqlstate <"$input" >"$scratch/actual" 2>&1
  stop_server
  status=$?
  if ! diff -u "${input%.sql}.out" "$scratch/actual" || ((status != 0)); then
    echo "FAILED ${input##*/}"
    failures=$((failures + 1))
  fi
done
echo "$(($# - failures)) passed, $failures failed"
((failures == 0))
