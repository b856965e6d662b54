-- The set-up of on-commit with the sizes exchanged: :tables temporary tables, and n unrelated foreign keys.
\set fks :n
\set n :tables
\ir on-commit.setup.sql
