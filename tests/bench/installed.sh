#!/usr/bin/env bash
# installed.sh CMAKE BUILD: an installation works on its own, even after it has been moved.
set -euo pipefail
# shellcheck source=tests/support/server.sh
source "$(dirname "$0")/../support/server.sh"
cd "$scratch"

"$1" --install "$2" --prefix first >/dev/null
mv first moved
expect '' find moved -type l -lname '/*'
expect 7 moved/bin/execlab -At -c 'SELECT 3 + 4'
moved/bin/execlab-bench new mine >/dev/null
moved/bin/execlab-bench list >listing
for name in drop-tables partitions shapes sync-queue truncate-fk upsert after_pruning; do
  grep -q "$name" listing || fail "execlab-bench list does not show $name"
done
