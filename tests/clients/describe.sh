#!/usr/bin/env bash
# psql's own describe commands. describe.N.out is what psql N prints on an empty PostgreSQL 18:
#
#   psql -X -a -q -U postgres < describe.sql > describe.N.out 2>&1
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=tests/support/server.sh
source "$here/../support/server.sh"

psql=$postgres_programs/psql
version=$("$psql" --version | grep -oE '[0-9]+' | head -n 1)
[[ -f $here/describe.$version.out ]] || exit 77

start_server "$1"
"$psql" -X -a -q <"$here/describe.sql" 2>&1 | diff -u "$here/describe.$version.out" -

# These show sizes and the database's name, which are not PostgreSQL's.
expect_line() {
  PGOPTIONS='-c search_path=shop' sql "$1" | grep -qxE "$2" || fail "$1 has no line like $2"
}
sql "INSERT INTO shop.pair VALUES (1, 2), (5, 2)"
expect_line '\d+' 'shop\|pair_1\|table\|postgres\|permanent\|heap\|8192 bytes\|'
expect_line '\dt+' 'shop\|sale\|partitioned table\|postgres\|permanent\|\|0 bytes\|One for each line of a bill'
expect_line '\di+' 'shop\|sale_1_pkey\|index\|postgres\|sale_1\|permanent\|btree\|[0-9]+ (bytes|kB)\|'
expect_line '\dP+' 'shop\|pair\|postgres\|partitioned table\|+16 kB\|'
expect_line '\dPn+' 'shop\|pair\|postgres\|partitioned table\|+16 kB\|16 kB\|'
expect_line '\l' 'execlab\|postgres\|UTF8\|.*'
expect_line '\l+' 'execlab\|postgres\|UTF8\|.*\|[0-9]+ kB\|pg_default\|'
PGUSER=describe_reader expect_line '\d+ sale' 'price\|numeric\(10,2\)\|\|\|0\|main\|\|\|With tax'
stop_server
