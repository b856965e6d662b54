#!/usr/bin/env bash
# Writes a copy of a source file with a fault in it, and fails if the fault no longer applies.
#
#   apply_fault.sh FAULT.sed SOURCE COPY
set -euo pipefail
mkdir -p "$(dirname "$3")"
sed -f "$1" "$2" >"$3"
if cmp -s "$2" "$3"; then
  rm "$3"
  echo "$1 changes nothing in $2; bring it up to date" >&2
  exit 1
fi
