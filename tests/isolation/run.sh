#!/usr/bin/env bash
# Runs each spec in this folder with PostgreSQL's isolationtester, and compares with NAME.out.
# The expected output is PostgreSQL 18's, except where a spec chooses a strategy.
#
#   run.sh EXECLAB PRESET
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=tests/support/server.sh
source "$here/../support/server.sh"

start_server "$1" --set "execlab.preset=$2"
status=0
for spec in "$here"/*.spec; do
  timeout 60 "$isolationtester" "" <"$spec" >"$scratch/actual" 2>&1 || true
  diff -u "${spec%.spec}.out" "$scratch/actual" || status=1
done
stop_server
exit $status
