-- pgbench: an UPDATE of five neighbouring keys, each of which is one descent of an index.
\set a random(1, :rows - 4)
\set b :a + 1
\set c :a + 2
\set d :a + 3
\set e :a + 4
UPDATE pgbench_accounts SET abalance = abalance + 1 WHERE aid IN (:a, :b, :c, :d, :e);
