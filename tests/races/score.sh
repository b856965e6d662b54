#!/usr/bin/env bash
# Runs the default exploration on each planted fault, up to its first race, and counts the catches.
#
#   score.sh BUILD [FAULT...]    after: cmake --build BUILD --target faults
set -euo pipefail
faults=$(dirname "$0")/faults
build=$1
shift
(($# > 0)) || mapfile -t names < <(basename -s .sed "$faults"/*.sed)
names+=("$@")

caught=0
for name in "${names[@]}"; do
  mapfile -t settings < <(sed -n 's/^# Set: /--set=/p; s/^# Allow: /--allow=/p' "$faults/$name.sed")

  # The quick schedules are among the default ones, and take a fiftieth of the time.
  status=0
  story=$("$build/bin/fault_$name" races --first --quick "${settings[@]}" 2>&1) ||
    status=$?
  ((status == 1)) || {
    status=0
    story=$("$build/bin/fault_$name" races --first "${settings[@]}" 2>&1) || status=$?
  }
  if ((status == 1)); then
    caught=$((caught + 1))
    echo "$name: $(grep -m 1 -o -- '--scenario.*' <<<"$story")"
  else
    echo "$name: MISSED, with status $status: $(tail -n 1 <<<"$story")"
  fi
done
echo "Caught $caught of ${#names[@]}."
((caught == ${#names[@]}))
