#!/usr/bin/env bash
# The worked example of docs/prototyping.md, in a copy of the source: its setting is listed, its
# counter is swept, and the explorer pauses at its point. The second argument is cmake.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

mkdir source
cp -r "$root"/{CMakeLists.txt,LICENSE,README.md,bench,cmake,engine,executor,frontend,planner} source
patch --quiet --strip=1 --directory=source --input="$root/docs/examples/small-plans.patch"
"$2" -S source -B build -G Ninja -DCMAKE_BUILD_TYPE=None -DEXECLAB_WARNINGS_AS_ERRORS=ON >log
"$2" --build build --target execlab-bench >log || fail "$(cat log)"
bench=$PWD/build/bin/execlab-bench

"$bench" list >listing
contains listing small_plans lock_all
sweep partitions --sizes 10,100 --variants best --set execlab.small_plans=lock_all -v rows=1000
expect '12 3' figures best locks_acquired
expect '1 0' figures best small_plans_locked
for slots in 64 1; do
  "$bench" races --quick --set execlab.small_plans=lock_all --set execlab.fast_path_slots=$slots \
    >verdict || fail "$(cat verdict)"
done
"$bench" races --quick --set execlab.small_plans=lock_all --scenario partitions --statement update \
  --command create-unique-index:items_1 --point 2 >story
contains story after-sizing-plan
