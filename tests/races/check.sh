#!/usr/bin/env bash
# Tests of execlab-bench races. Each function named check_PART is one test.
#
#   check.sh EXECLAB_BENCH PART [ARGUMENT...]
set -euo pipefail
# shellcheck source=tests/support/server.sh
source "$(dirname "$0")/../support/server.sh"
bench=$(realpath "$1")
cases=$(realpath "$(dirname "$0")/cases")
cd "$scratch"

# shellcheck disable=SC2016 # $1 is SQL's.
small_table='\setup
CREATE TABLE t (id int, n int) PARTITION BY RANGE (id);
CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (10) TO (20);
CREATE TABLE t2 PARTITION OF t FOR VALUES FROM (20) TO (30);
INSERT INTO t VALUES (11, 1), (15, 2), (21, 1);
\statement write
\parameters 15
UPDATE t SET n = 1 WHERE id = $1;'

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

# count LABEL: the number on the summary's line with that label.
count() {
  sed -n "s/^ *$1: //p" out
}

# Runs the first replay command in "out", which must give the same story.
replays() {
  local line
  sed -n '/STATEMENT/,/execlab-bench races/{p;/execlab-bench races/q}' out >story
  line=$(grep -m 1 -F 'execlab-bench races' out)
  exits 1 bash -c "\"\$0\" ${line#*execlab-bench}" "$bench"
  sed -n '/STATEMENT/,/execlab-bench races/p' out | diff story - || fail 'the replay differs'
  printed 'Distinct schedules: 1'
}

check_slices() {
  races 0 --statement upsert --command split --depth plain,inside
  races 0 --statement bookmark-join --command reload:events_2 --depth plain
}

check_safe_presets() {
  races 0 --quick
  printed 'Points never reached: none'
  races 0 --set execlab.preset=pg13 --statement move-to-default --command attach,drop:items_1
  races 0 --set execlab.preset=pg18 --statement upsert --command attach,create-index:items
  races 0 --set execlab.index_ancestors=cached_list --statement upsert-other-root
  races 0 --set execlab.late_locking=first_visit --allow 40001 --statement batch --command reload
  (($(count 'Allowed failures with 40001') > 0)) || fail "nothing was allowed: $(cat out)"
}

check_every_statement() {
  races 0 --command reload --point 5 --ending commit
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
  local options=(--set execlab.plan_locking=on_open --statement update --ending commit
    --command 'create-unique-index:items_1,truncate:items_1')
  races 1 "${options[@]}"
  mv out first
  races 1 "${options[@]}"
  diff first out || fail 'two runs differ'
  printed 'Race 1: a command that runs as late as before-lock on items_1'
  printed 'causes: 1'
  replays
}

check_depths() {
  local depth options=(--statement update --command add-check:items_1)
  races 0 "${options[@]}" --depth all
  for depth in plain replan two-commands inside repeatable-read held-locks overflow; do
    (($(count $depth) > 0)) || fail "no schedule at the depth $depth: $(cat out)"
  done
  (($(count 'Skipped as equivalent') > 0)) || fail "nothing was skipped: $(cat out)"
  races 0 "${options[@]}" --depth two-commands --opening create-index:items_2@2 --point 4 --ending commit
  printed 'resumes, and pauses at point 4'

  # The race needs neither the open transaction nor the comment.
  cat >padded.races <<END
$small_table
\\command padded
COMMENT ON TABLE t2 IS 'spare';
CREATE UNIQUE INDEX ON t1 (n);
END
  races 1 --set execlab.plan_locking=on_open --scenario padded.races --depth held-locks
  printed '--command padded --omit 1 --ending commit'
  ! grep -q 'COMMENT\|LOCK TABLE' out || fail "the story was not shrunk: $(cat out)"
  replays
}

# A scenario needs no commands: the rule is made to fit the statement's own write.
check_derived() {
  echo "$small_table" >bare.races
  races 0 --scenario bare.races --list
  local name
  for name in reload:t1 swap:t1 detach-then-write:t1 write-then-rule:t1 drop:t2 add-column:t; do
    grep -qx -- "  --command $name" out || fail "$name is not among: $(cat out)"
  done
  races 1 --scenario bare.races --set execlab.plan_locking=on_open --command add-check:t1 --ending commit
  printed "CHECK (NOT (id = '15' AND n"
  races 0 --scenario bare.races --command create-unique-index,create-index:t2 --pairs --ending commit
  grep -A 1 -x '  bare.races, write' out | grep -qx '    create-unique-index:t1' ||
    fail "the wrong pairs tell the orders apart: $(cat out)"
}

check_hollow() {
  races 2 --set execlab.plan_locking=on_open --scenario "$cases/hollow_no_row.races"
  printed 'no statement touches a row'
  races 2 --set execlab.plan_locking=on_open --scenario "$cases/hollow_command_fails.races"
  printed 'every command fails by itself'
  races 0 --scenario "$cases/late_write.races" --ending commit
  races 0 --scenario "$cases/reload.races" --statement read --ending commit
}

# An UPDATE that waited for a row fails if the row has moved, as in no serial order.
check_failures() {
  local moving="$small_table
\\command move
UPDATE t SET id = 25 WHERE id = 15;"
  echo "$moving" >moving.races
  races 1 --scenario moving.races --ending commit
  races 0 --scenario moving.races --ending commit --allow 55P03 --allow 40001
  (($(count 'Allowed failures with 40001') > 0)) || fail "nothing was allowed: $(cat out)"
  printed 'Allowed failures with 55P03: 0'
  printf '%s\n' "$moving" '\clean_failure 40001 moved' '\clean_failure 23514' >moving.races
  races 0 --scenario moving.races --ending commit
}

# The study's rows are too many to build for each schedule, and its UPDATE finds one through a join.
check_study() {
  mkdir mine
  cat >mine/study.ini <<'END'
[study]
title = Mine
[experiment visit]
setup = setup.sql
run = run.sql
races = extra.races
sizes = 2
variants = best, careless
[variant careless]
set = execlab.plan_locking=on_open
END
  cat >mine/setup.sql <<'END'
CREATE TABLE pages (id int PRIMARY KEY, hits int) PARTITION BY HASH (id);
SELECT format('CREATE TABLE pages_%s PARTITION OF pages FOR VALUES WITH (MODULUS %s, REMAINDER %s)', p, :n, p)
FROM generate_series(0, :n - 1) p \gexec
CREATE TABLE links (id serial PRIMARY KEY, page int REFERENCES pages, seen timestamptz);
INSERT INTO pages SELECT id, 0 FROM generate_series(1, 3000) id;
INSERT INTO links (page) SELECT id * 7 FROM generate_series(1, 400) id;
END
  cat >mine/run.sql <<'END'
\set link random(100, 400)
BEGIN;
SELECT page FROM links WHERE id = :link \gset
UPDATE pages SET hits = hits + 1
  WHERE id = :page;
SELECT hits FROM links JOIN pages ON pages.id = page WHERE links.id = :link;
SELECT hits FROM pages WHERE id = -1;
COMMIT;
END
  printf '%s\n' "$small_table" '\command drop' 'DROP TABLE t;' >mine/extra.races
  exits 0 "$bench" mine --quick --rounds 1 --out report
  tr -s ' \n' ' ' <report/report.txt >out
  printed 'No race in'
  # shellcheck disable=SC2016 # $1 is SQL's.
  printed 'RACE FOUND in "UPDATE pages SET hits = hits + 1 WHERE id = $1'
  printed 'Explored: "SELECT hits FROM links JOIN pages'
  printed 'Explored: the scenario mine/extra.races'
  printed 'Not explored: "SELECT hits FROM pages WHERE id = -1'
  printed '--scenario report/statement-2.races --depth plain --quick --set execlab.plan_locking=on_open'
  races 1 --scenario report/statement-2.races --depth plain --quick --set execlab.plan_locking=on_open
}

check_server() {
  start_server "$(dirname "$bench")/execlab"
  sql 'CREATE ROLE clerk; CREATE TABLE items (mine int); INSERT INTO items VALUES (7)'
  local catalogs='SELECT (SELECT count(*) FROM pg_class), (SELECT count(*) FROM pg_namespace),
    (SELECT count(*) FROM pg_authid), mine FROM items'
  local before options=(--postgres "host=$PGHOST" --statement update
    --command 'create-unique-index:items_1,revoke:items,detach:items_1')
  before=$(sql "$catalogs")
  races 0 "${options[@]}"
  races 1 "${options[@]}" --set execlab.plan_locking=on_open
  printed 'LOCK TABLE ONLY items_1'
  CONNINFO="host=$PGHOST" replays
  races 2 "${options[@]}" --depth inside
  printf '%s\n' '\setup' 'CREATE TABLE public.t (a int);' '\statement s' 'SELECT 1;' >outside.races
  races 2 --postgres "host=$PGHOST" --scenario outside.races
  printed 'must not name'
  expect "$before" sql "$catalogs"
  stop_server
  races 2 "${options[@]}"
  printed 'cannot connect'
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

\command vacuum
VACUUM duty;

\command leave-too
UPDATE duty SET is_on_call = false
    WHERE name = 'bob' AND (SELECT count(*) FROM duty WHERE is_on_call) > 1;
END
  races 0 --scenario "it's mine.races" --command add-column,vacuum
  printed 'Points never reached: after-rescan-pruning'
  races 0 --scenario "it's mine.races" --command add-column --ending rollback --point 1
  printed '[waits for a lock]'
  races 1 --scenario "it's mine.races" --ending commit --command add-column,leave-too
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

# Only the second experiment has the unsafe strategy.
check_later_experiment() {
  mkdir mine
  printf '%s\n' '[study]' 'setup = setup.sql' 'run = run.sql' 'sizes = 2' '[experiment one]' \
    '[experiment two]' 'set = execlab.plan_locking=on_open' >mine/study.ini
  sed -n 2,5p <<<"$small_table" >mine/setup.sql
  printf '%s\n' '\set id 15' 'UPDATE t SET n = 1 WHERE id = :id;' >mine/run.sql
  exits 0 "$bench" mine --all --quick --rounds 1 --out report
  cp report/report.html out
  printed 'RACE FOUND in the stock scenarios'
  printed 'statement-2.races --depth plain --quick --set execlab.preset=best --set execlab.plan_locking=on_open'
  ! grep -E 'No race|statement-1.races' out || fail 'an experiment was judged as the other'
}

# keeps_secret PART ARGUMENT...
keeps_secret() {
  exits 2 "$bench" "${@:2}"
  printed "$1"
  ! grep sesame out errors || fail 'the password was given away'
}

check_passwords() {
  local host=host=$scratch/absent
  keeps_secret 'needs quotes' races --postgres "$host" password=sesame
  keeps_secret '--postgress is not an option' races --postgress="$host password=sesame"
  keeps_secret 'not shown' races --postgres "$host;Password=sesame"
  keeps_secret 'not shown' partitions --postgres "$host;Password=sesame"
  keeps_secret 'needs a folder' partitions --build "a=$host password=sesame"
}

check_mistakes() {
  local slice=(--statement select --command attach --point 1)
  races 0 "${slice[@]}" --set execlab.plan_locking=on_open --set execlab.preset=pg18
  printed 'the preset pg18 overrides execlab.plan_locking=on_open'
  races 2 --set execlab.plan_locking=nonsense
  printed after_pruning
  races 2 --statement update,nonsense
  printed '"nonsense"'
  races 2 --statement select --command attach --point 1000
  printed 'no schedule fits'
  races 2 --ending abort
  printed 'the choices are commit'
  races 2 --depth deep
  printed 'the choices are plain'
  races 2 --allow retry
  printed 'needs a SQLSTATE'
  races 2 --scenario nonsense
  printed 'No such file'

  local setup=('\setup' 'CREATE TABLE t (a int); INSERT INTO t VALUES (1);') statement=('\statement s' 'SELECT a FROM t;')
  refuses 'bad.races:1: SQL must follow' 'SELECT 1;'
  refuses 'bad.races:3: expected' "${setup[@]}" '\on t'
  refuses 'bad.races:3: this section is given twice' "${setup[@]}" '\setup'
  refuses 'has no SQL' "${setup[@]}" '\command c' "${statement[@]}"
  refuses 'a scenario needs' "${setup[@]}"
  refuses 'needs a SQLSTATE' "${setup[@]}" '\command c' '\clean_failure 4000'
  refuses '\for takes' "${setup[@]}" '\command c' '\for leaves'
  refuses 'the command: syntax error' "${setup[@]}" "${statement[@]}" '\command c' 'DRUP TABLE t;'
  refuses 'leaves a transaction open' "${setup[@]}" "${statement[@]}" '\command c' 'BEGIN; LOCK t;'
  refuses 'both \on and {table}' "${setup[@]}" "${statement[@]}" '\command c' '\on t' 'DROP TABLE t;'
  refuses 'bad.races:5: this name is given twice' "${setup[@]}" "${statement[@]}" "${statement[@]}"
  refuses 'differs from run to run' "${setup[@]}" '\statement s' 'SELECT random();' '\command c' 'DROP TABLE t;'
  refuses 'more than 10000 rows' "${setup[@]}" 'INSERT INTO t SELECT generate_series(1, 10000);' "${statement[@]}"
  refuses 'use --set' "${setup[@]}" 'SET execlab.plan_locking = on_open;' "${statement[@]}" '\command c' 'DROP TABLE t;'
  refuses 'the statement: ' "${setup[@]}" '\statement s' "SELECT \$1;" '\command c' 'DROP TABLE t;'
}

# check_fault PROGRAM SCRIPT: the slice of the default run that the script names finds a race, and
# only in the faulty program.
check_fault() {
  local options
  read -ra options < <(sed -n 's/^# Set:/--set/p; s/^# Allow:/--allow/p; s/^# Caught by://p' "$2" | xargs)
  [[ ${options[*]} == *--statement* ]] || fail "$2 has no line \"# Caught by: --statement ...\""
  exits 1 "$1" races --first "${options[@]}"
  printed 'Verdict: race found'
  races 0 "${options[@]}"
}

"check_$2" "${@:3}"
