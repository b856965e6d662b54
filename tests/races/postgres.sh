#!/usr/bin/env bash
# The explorer on the PostgreSQL that libpq's environment names: it passes, and leaves nothing.
set -euo pipefail
bench=$1

catalogs() {
  psql -XAtc 'SELECT (SELECT count(*) FROM pg_class), (SELECT count(*) FROM pg_namespace),
              (SELECT count(*) FROM pg_roles)'
}

before=$(catalogs)
"$bench" races --postgres '' --statement update --command create-unique-index,reload,revoke:items |
  grep -x 'Pairs that tell the orders apart: 3'
status=0
"$bench" races --postgres '' --quick --set execlab.plan_locking=on_open || status=$?
((status == 2))
[[ $(catalogs) == "$before" ]]
