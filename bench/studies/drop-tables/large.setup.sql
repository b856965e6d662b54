-- n tables of :pages pages each. The low fill factor leaves one row on a page.
SELECT format('CREATE TABLE t%s (id int, filler char(600)) WITH (fillfactor = 10)', t),
       format('INSERT INTO t%s SELECT g, %L FROM generate_series(1, %s) g', t, '', :pages)
FROM generate_series(1, :n) t \gexec
-- Loading has pushed the catalog out of the pool, and this brings it back.
CREATE TABLE spare (id int);
DROP TABLE spare;
