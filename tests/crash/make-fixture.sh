#!/bin/bash
# Archives a small database in the current format: make-fixture.sh EXECLAB ARCHIVE.tar.gz [SQL]
# Run it once for each new format. The last commits, with those of the SQL file, are only in the log,
# so opening the database tests recovery.
set -euo pipefail

execlab=$1
archive=$2
if [[ -e $archive ]]; then
  echo "$archive exists. A format's fixture is made once, and never again." >&2
  exit 2
fi
data=$(mktemp -d)
trap 'rm -rf "$data"' EXIT

"$execlab" --data "$data" >/dev/null <<'SQL'
CREATE SCHEMA shop;
CREATE TABLE shop.customers (id serial PRIMARY KEY, name text UNIQUE, since date DEFAULT '2024-02-29');
CREATE TABLE shop.orders (
    id bigint PRIMARY KEY,
    customer int NOT NULL REFERENCES shop.customers,
    amount numeric(8, 2) CHECK (amount > 0)
) PARTITION BY RANGE (id);
CREATE TABLE shop.orders_low PARTITION OF shop.orders FOR VALUES FROM (MINVALUE) TO (100);
CREATE TABLE shop.orders_high PARTITION OF shop.orders DEFAULT;
INSERT INTO shop.customers (name) VALUES ('Ada'), ('Bob');
INSERT INTO shop.orders SELECT i, 1 + i % 2, 1.5 FROM generate_series(1, 1000) i;
ALTER TABLE shop.orders ADD COLUMN note text;
BEGIN;
DELETE FROM shop.orders WHERE id < 50;
ROLLBACK;
CREATE ROLE clerk LOGIN;
GRANT USAGE ON SCHEMA shop TO clerk;
GRANT SELECT ON shop.orders TO clerk;
SQL

# The older pages and checkpoint with the newer log are what a crash after the commit would leave.
cp -r "$data" "$data.before"
trap 'rm -rf "$data" "$data.before"' EXIT
"$execlab" --data "$data" -v ON_ERROR_STOP=1 -f "${3:-/dev/null}" \
  -c "UPDATE shop.orders SET note = 'only in the log' WHERE id = 500" >/dev/null
cp "$data"/log/* "$data.before/log/"
tar --create --gzip --file "$archive" --directory "$data.before" \
  --sort=name --owner=0 --group=0 --numeric-owner --mtime=@0 .
