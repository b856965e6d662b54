#!/usr/bin/env bash
# No loop that the counters miss: an execution takes no more instructions at 10,000 partitions than at 10.
set -euo pipefail
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

sweep partitions --sizes 10,10000 --variants best -v rows=10000 --instructions

# A leaf with one row has a smaller index than one with a thousand, so it may cost a little less.
read -r few many < <(figures best instructions)
((${many%.*} * 10 <= ${few%.*} * 11 && ${many%.*} * 10 >= ${few%.*} * 8)) ||
  fail "$few instructions at 10 partitions, and $many at 10,000"
expect '3 3' figures best locks_acquired

# Under pg18 most of 100 locks go to the shared table, where this function enters each.
"$bench" partitions/select-range --quick --rounds 1 --sizes 10,100 --variants pg18 -v rows=1000 --instructions \
  >answer 2>errors || fail "$(cat errors)"
sed -n '/^The functions of pg18 that grow most from 10 to 100/,/^From/p' answer | grep -q find_or_add_holder ||
  fail "$(cat answer)"
contains execlab-profiles/select-range.pg18.100.callgrind 'fn=' 'totals:'
