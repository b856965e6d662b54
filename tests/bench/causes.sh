#!/usr/bin/env bash
# A sweep names the cause that an experiment was built to have, and goes on past a point that fails.
set -euo pipefail
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

write_study() {
  mkdir known
  cat >known/partitions.sql <<'SQL'
CREATE TABLE t (k int, v int) PARTITION BY LIST (k);
SELECT format('CREATE TABLE t%s PARTITION OF t FOR VALUES IN (%s)', k, k) FROM generate_series(1, :n) k \gexec
CREATE TABLE log (entry int);
SQL
  printf '%s\n' '\set k 1' 'SELECT FROM t WHERE k = :k;' >known/look-up.sql
  printf '%s\n' 'CREATE TABLE t (k int, v int);' \
    'INSERT INTO t SELECT k, k * 7919 % 1000 FROM generate_series(1, :n) k;' >known/rows.sql
  echo 'SELECT k FROM t ORDER BY v LIMIT 1;' >known/top.sql
  printf '%s\n' '\set i :i + 1' 'CREATE TABLE extra:i PARTITION OF t FOR VALUES IN (-:i);' \
    'DROP TABLE extra:i;' 'INSERT INTO log VALUES (:i);' >known/maintain.sql
  echo 'SELECT pg_sleep(:n * :seconds), 1 / :divisor;' >known/stall.sql
  cat >known/study.ini <<'INI'
[study]
label = things
sizes = 1, 400
set = plan_cache_mode=force_generic_plan
variants = pg18
[experiment locks]
setup = partitions.sql
run = look-up.sql
[experiment replanning]
setup = partitions.sql
run = look-up.sql
protocol = extended
[experiment sort]
setup = rows.sql
run = top.sql
sizes = 1, 5000
[experiment beside]
setup = partitions.sql
run = look-up.sql
sizes = 2
variable = i=0
background = maintain.sql
background_rate = 20
check = SELECT count(*) > 0 AND count(*) = max(entry) FROM log
[experiment trouble]
run = stall.sql
protocol = simple
sizes = 0, 1
variable = seconds=0
variable = divisor=1
variants = slow, broken, best
[variant slow]
variable = seconds=600
[variant broken]
variable = divisor=0
INI
}

# first_cause EXPERIMENT PATTERN
first_cause() {
  "$bench" "known/$1" --quick --rounds 6 --format markdown >answer 2>errors || fail "$(cat errors)"
  grep -qE "^For pg18 at [0-9]+ things, [0-9]+% of the (added )?time is $2" answer || fail "$(cat answer)"
}

check_causes() {
  first_cause locks 'taking and releasing 401 locks'
  first_cause replanning 'planning'
  first_cause sort 'scanning 5,000 rows and sorting 5,000 rows'
}

check_background() {
  sweep known/beside
  local metric
  for metric in plans_built latency_p50_ns latency_p99_ns latency_max_ns background_ns ns_in_commit; do
    [[ $(figures pg18 $metric) =~ [1-9] ]] || fail "no $metric in: $(cat results.csv)"
  done
}

check_trouble() {
  "$bench" known/trouble --quick --rounds 1 --time-limit 2 --format markdown >answer 2>errors ||
    fail "$(cat errors)"
  contains answer 'slow at 1 passed the time limit of 2 s in known/stall.sql' \
    'broken at 0, 1 cannot run: known/stall.sql:1: division by zero' '| too slow |' '| failed | failed |'
  grep -qE '^\| best \| [0-9.]+ \| [0-9.]+ \|' answer || fail "$(cat answer)"
  expect_failure 'division by zero (broken at 0)' "$bench" known/trouble --variants broken
}

write_study
check_causes
check_background
check_trouble
expect '' ls temporary
