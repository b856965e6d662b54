#!/usr/bin/env bash
# The report: awkward names stay text, quadratic work is called that, and gnuplot is optional.
set -euo pipefail
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

# Each pass runs n statements that lock n + 1 tables each, which is quadratic by construction.
write_awkward_study() {
  mkdir awkward
  cat >awkward/setup.sql <<'SQL'
CREATE TABLE t (k int) PARTITION BY LIST (k);
SELECT format('CREATE TABLE t%s PARTITION OF t FOR VALUES IN (%s)', k, k) FROM generate_series(1, :n) k \gexec
SQL
  printf '%s\n' "SELECT 'SELECT FROM t' FROM generate_series(1, :n) \\gexec" >awkward/run.sql
  printf '\xEF\xBB\xBF' >awkward/study.ini
  sed 's/$/\r/' >>awkward/study.ini <<'INI'
[experiment <b>bold</b>]
title = <script>alert(1)</script>
label = '; system("touch hacked"); `touch hacked` <i> \n &#60; é
setup = setup.sql
run = run.sql
language = psql
sizes = 2, 8, 32
[variant ="; system("touch hacked") <b>&]
INI
}

check_report() {
  write_awkward_study
  "$bench" awkward --quick --rounds 1 --out out >table 2>errors || fail "$(cat errors)"
  contains table 'relations_opened (quadratic)'
  contains out/report.html '<svg' '&lt;script&gt;' quadratic 'Time by phase' 'Is =&quot;' 'no statement touches a row' Seed
  contains out/results.csv "\"'=\"\"; system(\"\"touch hacked\"\") <b>&\",2,ns_per_op"
  # shellcheck disable=SC2016 # The backquotes are text.
  contains out/1-*ns_per_op.svg "'; system(" '`touch hacked` &lt;i' '\n &amp;#60; é'
  ! grep -qE '<(b|i|script)>' out/report.html out/*.svg || fail 'a name became markup'
  [[ ! -e hacked ]] || fail 'a name was run as a command'
  expect '' awk 'length > 72' out/report.txt
  "$bench" compare out/results.csv out/results.csv >comparison
  contains comparison '  ="; system("touch hacked") <b>&  '
}

check_without_gnuplot() {
  "$bench" new mine >/dev/null
  PATH=$scratch "$bench" mine --sizes 1 -v rows=10 --variants best --quick --out bare &>errors
  contains bare/report.html 'gnuplot is not installed' Findings
  expect $'report.html\nreport.txt\nresults.csv\nstatement-1.races' ls bare
}

check_report
check_without_gnuplot
expect '' ls temporary
