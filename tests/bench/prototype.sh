#!/usr/bin/env bash
# The worked example of docs/prototyping.md: its new value is listed, swept and explored.
set -euo pipefail
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

"$bench" list >listing
contains listing all_if_few
sweep partitions --sizes 10,100 --variants best --set execlab.plan_locking=all_if_few -v rows=1000
expect '12 3' figures best locks_acquired
for slots in 64 1; do
  "$bench" races --quick --set execlab.plan_locking=all_if_few --set execlab.fast_path_slots=$slots \
    >verdict || fail "$(cat verdict)"
done
