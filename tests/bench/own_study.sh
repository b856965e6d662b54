#!/usr/bin/env bash
# A user's own study: from new to compare, with mistakes and an interrupt on the way.
set -euo pipefail
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

check_new_study() {
  "$bench" new mine >/dev/null
  expect_failure 'already exists' "$bench" new mine
  sweep mine --sizes 2,20 -v rows=100
  expect '4 22' figures pg18 locks_acquired
  expect '3 3' figures pg18-prune-first locks_acquired

  cp results.csv old.csv
  sweep mine --sizes 2,20 -v rows=100 --set execlab.plan_locking=all
  "$bench" compare old.csv results.csv >comparison
  grep -qE 'best +locks_acquired +20 +3 +22 +7.33x +more' comparison || fail "$(cat comparison)"
  contains comparison 'one round cannot tell'
  cat old.csv <(tail -n 1 old.csv) >doubled.csv
  expect_failure 'is there twice' "$bench" compare doubled.csv old.csv
  awk -F, -v OFS=, '{ print $8, $7, $6, $5, $4, $3, $2, $1 }' old.csv >reversed.csv
  "$bench" compare reversed.csv results.csv | cmp - comparison
  tr , ';' <old.csv >semicolons.csv
  expect_failure 'semicolons.csv:1: column 1' "$bench" compare semicolons.csv old.csv
}

# Noise, unlike a change, gives intervals that overlap.
check_noise() {
  local header=study,experiment,variant,n,metric,value,low,high
  printf '%s\n' "$header" s,e,v,1,ns_per_op,100,90,120 s,e,v,2,ns_per_op,100,90,120 >old.csv
  printf '%s\n' "$header" s,e,v,1,ns_per_op,130,110,150 s,e,v,2,ns_per_op,200,190,220 >new.csv
  "$bench" compare old.csv new.csv >comparison
  contains comparison '1.30x  too noisy to tell' '2.00x  slower' '1 of 2 figures'

  # The same doubling is no finding once the yardstick shows that the machine has slowed down.
  echo s,e,v,2,yardstick_ns,50,49,51 >>old.csv
  echo s,e,v,2,yardstick_ns,80,78,82 >>new.csv
  "$bench" compare old.csv new.csv >comparison
  contains comparison '2.00x  too noisy to tell: the machine may have drifted' '0 of 2 figures'
  sweep mine --sizes 2 -v rows=10 --variants best,best
  expect 3 figures 'best#2' locks_acquired
}

# mistake SED-SCRIPT FILE PART: the edited study must be refused with that message.
mistake() {
  rm -rf wrong
  cp -r mine wrong
  sed -i "$1" "wrong/$2"
  expect_failure "$3" "$bench" wrong --quick --sizes 1 --rounds 1 -v rows=10
}

check_mistakes() {
  mistake '1i colour = red' study.ini 'study.ini:1: "colour" comes before any section'
  mistake '6a colour = red' study.ini 'study.ini:7: unknown key "colour"; the keys here are title,'
  mistake '6a mode = often' study.ini 'study.ini:7: mode cannot be "often"; the choices are repeat,'
  mistake '6a set = execlab.run_state=thin' study.ini 'Available values: dense, sparse'
  mistake 's/^variants = pg18,/variants = pg19,/' study.ini 'there is no variant "pg19"'
  mistake 's/^sizes = 1,/sizes = 1.5,/' study.ini '"1.5" is not a whole number'
  mistake 's/, 1000$/, 1,000/' study.ini 'write a thousand as 1000'
  mistake '6a title = again' study.ini 'study.ini:7: title already has a value'
  mistake '1i BEGIN;' run.sql 'the script ends inside a transaction'
  mistake '1s/^/\\startpipeline\n/' run.sql 'run.sql:1: \startpipeline is not supported'
  mistake 's/= :rows FROM/= 0 FROM/' study.ini 'the check does not hold'
  mistake 's/ = :rows FROM events/ FROM events;/' study.ini 'study.ini:22: the check must give true or false, but gave 10'
  mistake '17a axis_setting = lock_timeout' study.ini 'study.ini:18: axis already has a value'
  mistake '17a expect_error = duplicate' study.ini 'study.ini:18: expect_error needs a SQLSTATE'
  mistake '6a variable = k=1, j=2' study.ini 'study.ini:7: "k=1, j=2" holds two definitions'
  mistake '6a set = lock_timeout=5 statement_timeout=5' study.ini 'holds two definitions'
  mistake '6a variable = k=1 # one' study.ini 'ends in a comment'
  mistake '6a variable = :k=1' study.ini '":k" is not a name'
  mistake '6a \  Client = 2' study.ini 'study.ini:7: unknown key "Client"'
  mistake '17a background = run.sql' study.ini 'study.ini:18: a background script needs background_rate'
  mistake '17a background_rate = 5' study.ini 'study.ini:18: background_rate needs a script'
  mistake '17a time_limit = 5 s' study.ini '"5 s" is not a number'
  mistake '1i BEGIN;' setup.sql 'setup.sql: the script ends inside a transaction'
  mistake '1i SET plan_cache_mode = force_custom_plan;' setup.sql 'set = plan_cache_mode=force_custom_plan'
  mistake 's/random/randum/' run.sql 'run.sql:1: expected a number'
  mistake 's/note/nose/' run.sql 'run.sql:2: column "nose" does not exist'
  mistake 's/HASH/HUSH/' setup.sql 'setup.sql:2'
  expect_failure 'it has look-up' "$bench" mine/nothing
  expect_failure 'drop-tables, partitions, ' "$bench" nothing
}

check_what_is_meant() {
  cp -r mine meant
  printf '%s\n' '[variant pg14]' 'description = the preset' '[variant child]' 'base = pg14' \
    '[experiment missing]' 'title = no table' '  Clients = 2' 'run = run.sql' 'sizes = 1' \
    'expect_error = 42p01' >>meant/study.ini
  sweep meant --sizes 20 -v rows=100 --variants pg14,child
  expect 22 figures pg14 locks_acquired
  expect 22 figures child locks_acquired
  "$bench" meant/missing --quick --rounds 1 --variants pg14 --set execlab.preset=pg18 &>answer
  contains answer '2 clients' 'the variant pg14 runs under the preset pg18'
}

check_undone_strategies() {
  cp -r mine undone
  printf '%s\n' '[variant late]' 'set = execlab.plan_locking=all' 'set = execlab.preset=best' \
    '[variant child]' 'base = pg18-prune-first' 'set = execlab.preset=pg13' >>undone/study.ini
  sweep undone --sizes 1 -v rows=10 --variants late,child
  contains errors 'the preset best overrides execlab.plan_locking=all'
  expect 1 grep -c overrides errors
}

check_what_has_no_effect() {
  cp -r mine flat
  sed -i 's/:n\b/2/g' flat/setup.sql
  sweep flat/study.ini --sizes 1,2 --variants best -v rows=10 -v row=5
  contains errors 'study.ini:17: no script of look-up reads :n,' 'no script of look-up reads :row'
  expect 2 grep -c warning errors
  sweep mine --sizes 1 --variants best -v rows=10 -v n=5
  contains errors 'only --sizes changes it'
}

check_nothing_is_lost() {
  local options=(--quick --rounds 1 --sizes 2 --variants best -v rows=10 --format csv)
  cp -r mine later
  printf '%s\n' '[experiment no-table]' 'run = run.sql' 'sizes = 1' >>later/study.ini
  "$bench" later --all "${options[@]}" --out kept >results.csv 2>errors && fail 'it did not fail'
  expect 3 figures best locks_acquired
  cmp results.csv kept/results.csv
  "$bench" mine "${options[@]}" >/dev/full 2>errors && fail 'a full disk went unnoticed'
  contains errors 'cannot write to standard output'
}

check_interrupt() {
  interrupt_stalled_sweep --variants best
  expect 1 figures best plans_built
}

check_new_study
check_noise
check_mistakes
check_what_is_meant
check_undone_strategies
check_what_has_no_effect
check_nothing_is_lost
check_interrupt
expect '' ls temporary
