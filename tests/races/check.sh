#!/usr/bin/env bash
# Tests of execlab-bench races. Each function named check_PART is one test.
#
#   check.sh EXECLAB_BENCH PART [ARGUMENT...]
set -euo pipefail
# shellcheck source=tests/support/server.sh
source "$(dirname "$0")/../support/server.sh"
bench=$(realpath "$1")
cd "$scratch"

# exits STATUS COMMAND...: leaves what it printed in the files "out" and "errors".
exits() {
  local expected=$1 status=0
  shift
  "$@" >out 2>errors || status=$?
  ((status == expected)) || fail "$* gave $status, not $expected: $(cat out errors)"
}

# races STATUS OPTION...
races() {
  exits "$1" "$bench" races "${@:2}"
}

printed() {
  grep -qF -- "$1" out errors || fail "'$1' is not in: $(cat out errors)"
}

# Runs the first replay command in "out", which must give the same story.
replays() {
  local line
  sed -n '/STATEMENT/,/execlab-bench races/p' out >story
  line=$(grep -m 1 -F 'execlab-bench races' out)
  exits 1 bash -c "\"\$0\" ${line#*execlab-bench}" "$bench"
  sed -n '/STATEMENT/,/execlab-bench races/p' out | diff story - || fail 'the replay differs'
  printed 'Distinct schedules: 1'
}

check_safe_presets() {
  races 0 --quick
  printed 'Points never reached: none'
  races 0 --set execlab.preset=pg13 --statement move-to-default --command attach,drop:items_1
  races 0 --set execlab.preset=pg18 --statement upsert --command attach,create-index:items
  races 0 --set execlab.index_ancestors=cached_list --statement upsert-other-root
}

# The explorer, which sees only outcomes, must agree with each strategy's mark.
check_each_strategy() {
  races 1 --each-strategy --statement update --command add-check:items_1 --ending commit --point 7
  "$(dirname "$bench")/execlab" -At -c "
    SELECT setting || '=' || value || CASE WHEN safe THEN ' safe' ELSE ' race' END
    FROM execlab_strategies" >marks
  awk '{ print $1, $2 }' out | diff marks - || fail 'the verdicts differ from the marks'
}

check_on_open() {
  local options=(--set execlab.plan_locking=on_open --statement 'select,update' --ending commit
    --command 'create-unique-index:items_1,drop-index:items_1,truncate:items_1')
  races 1 "${options[@]}"
  mv out first
  races 1 "${options[@]}"
  diff first out || fail 'two runs differ'
  printed 'Race 1: a command that runs as late as before-lock on items_1'
  printed 'causes: 1'
  replays
}

# Write skew, which READ COMMITTED allows, matches neither serial order.
check_own_scenario() {
  cat >"it's mine.races" <<'END'
\setup
CREATE TABLE duty (name text, is_on_call boolean);
INSERT INTO duty VALUES ('ann', true), ('bob', true);

\statement leave
\parameters ann
UPDATE duty SET is_on_call = false
    WHERE name = $1 AND (SELECT count(*) FROM duty WHERE is_on_call) > 1;

\command add-column
ALTER TABLE duty ADD COLUMN phone text;

\command leave-too
UPDATE duty SET is_on_call = false
    WHERE name = 'bob' AND (SELECT count(*) FROM duty WHERE is_on_call) > 1;
END
  races 0 --scenario "it's mine.races" --command add-column
  printed 'Points never reached: after-rescan-pruning'
  races 0 --scenario "it's mine.races" --command add-column --ending rollback --point 1
  printed '[waits for a lock]'
  races 1 --scenario "it's mine.races" --ending commit
  printed 'commands      leave-too'
  replays
}

check_deadlock() {
  cat >crossing.races <<'END'
\setup
CREATE TABLE east (n int);
CREATE TABLE west (n int);
INSERT INTO east VALUES (1);

\statement copy
INSERT INTO west SELECT n FROM east;

\command east-first
TRUNCATE east;
TRUNCATE west;

\command west-first
TRUNCATE west;
TRUNCATE east;
END
  # The statement has locked one table and not the other at a single point.
  races 0 --scenario crossing.races --ending commit
  printed 'Clean failures among them: 1'
}

# refuses MESSAGE LINE...: a scenario with these lines cannot run.
refuses() {
  printf '%s\n' "${@:2}" >bad.races
  races 2 --scenario bad.races
  printed "$1"
}

check_mistakes() {
  races 2 --set execlab.plan_locking=nonsense
  printed after_pruning
  races 2 --statement update,nonsense
  printed '"nonsense"'
  races 2 --statement select --command attach --point 1000
  printed 'no schedule fits'
  races 2 --ending abort
  printed 'the choices are commit'
  races 2 --scenario nonsense
  printed 'No such file'

  local setup=('\setup' 'CREATE TABLE t (a int);') statement=('\statement s' 'SELECT a FROM t;')
  refuses 'bad.races:1: SQL must follow' 'SELECT 1;'
  refuses 'bad.races:3: expected' "${setup[@]}" '\on t'
  refuses 'bad.races:3: this section is given twice' "${setup[@]}" '\setup'
  refuses 'has no SQL' "${setup[@]}" '\command c' "${statement[@]}"
  refuses 'a scenario needs' "${setup[@]}" "${statement[@]}"
  refuses 'the command: syntax error' "${setup[@]}" "${statement[@]}" '\command c' 'DRUP TABLE t;'
  refuses 'leaves a transaction open' "${setup[@]}" "${statement[@]}" '\command c' 'BEGIN; LOCK t;'
  refuses 'use --ending commit' "${setup[@]}" "${statement[@]}" '\command c' 'VACUUM t;'
  refuses 'both \on and {table}' "${setup[@]}" "${statement[@]}" '\command c' '\on t' 'DROP TABLE t;'
  refuses 'bad.races:5: this name is given twice' "${setup[@]}" "${statement[@]}" "${statement[@]}"
  refuses 'differs from run to run' "${setup[@]}" '\statement s' 'SELECT random();' '\command c' 'DROP TABLE t;'
  refuses 'use --set' "${setup[@]}" 'SET execlab.plan_locking = on_open;' "${statement[@]}" '\command c' 'DROP TABLE t;'
  refuses 'the statement: ' "${setup[@]}" '\statement s' "SELECT \$1;" '\command c' 'DROP TABLE t;'
}

# check_fault PROGRAM OPTION...: the race is in the faulty program alone.
check_fault() {
  races 0 "${@:2}"
  exits 1 "$1" races "${@:2}"
  printed 'Verdict: race found'
}

"check_$2" "${@:3}"
