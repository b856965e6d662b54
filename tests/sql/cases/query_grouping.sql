-- Grouping, DISTINCT, ORDER BY and LIMIT.
\pset format unaligned
\pset null NULL
CREATE TABLE sale (id int PRIMARY KEY, kind text, amount int, price numeric(6, 2));
INSERT INTO sale VALUES (1, 'a', 5, 1.5), (2, 'a', 5, 2), (3, 'b', NULL, 2), (4, NULL, 7, NULL), (5, NULL, 1, 9.99);
SELECT kind, count(*), count(amount), sum(amount), min(price), max(price), avg(amount) FROM sale GROUP BY kind ORDER BY kind;
SELECT count(*), sum(amount), string_agg(kind, ',') FROM sale WHERE false;
SELECT kind, count(*) FROM sale WHERE false GROUP BY kind;
SELECT count(DISTINCT amount), sum(amount) FILTER (WHERE id > 1), string_agg(kind, '-' ORDER BY id DESC), string_agg(DISTINCT kind, '' ORDER BY kind DESC) FROM sale;
SELECT amount % 2 AS odd, count(*) FROM sale GROUP BY odd ORDER BY 1 NULLS FIRST;
SELECT amount % 2 + 1, count(*) FROM sale GROUP BY amount % 2 ORDER BY count(*), 1;
SELECT kind, amount FROM sale GROUP BY (kind, amount) ORDER BY 1, 2;
SELECT 'x', count(*) FROM sale GROUP BY 1;
SELECT kind FROM sale GROUP BY kind HAVING sum(amount) > 7 ORDER BY max(id) DESC;
SELECT 1 FROM sale HAVING true;
SELECT count(*) HAVING false;
SELECT sum(c) FROM (SELECT count(*) AS c FROM sale GROUP BY kind) s WHERE c > 1;

-- A column of FROM wins in GROUP BY, and an output in ORDER BY.
SELECT amount / 100 AS amount, count(*) FROM sale GROUP BY amount ORDER BY 1, 2;
SELECT -id AS id FROM sale ORDER BY id LIMIT 2;
SELECT -id AS id FROM sale ORDER BY id + 0 LIMIT 2;

-- The primary key settles the other columns.
SELECT id, kind, count(*) FROM sale GROUP BY id ORDER BY id LIMIT 2;
SELECT a.kind, count(*) FROM sale a JOIN sale b ON b.id <= a.id GROUP BY a.id ORDER BY a.id;
SELECT b.kind FROM sale a JOIN sale b ON b.id <= a.id GROUP BY a.id;
SELECT kind, (SELECT count(*) FROM sale i WHERE i.kind = o.kind) FROM sale o GROUP BY kind ORDER BY 1;
SELECT (SELECT (SELECT o.amount)) FROM sale o GROUP BY kind;
SELECT amount IN (SELECT 1) FROM sale GROUP BY kind;
SELECT (SELECT sum(i.id + o.id) FROM sale i) FROM sale o ORDER BY id LIMIT 2;
SELECT kind, count(*) FROM sale;
SELECT amount FROM sale GROUP BY amount + 1;
SELECT kind FROM sale GROUP BY kind HAVING amount > 1;
SELECT kind FROM sale GROUP BY kind ORDER BY amount;
SELECT * FROM sale GROUP BY kind;
SELECT 1 FROM sale WHERE count(*) > 1;
SELECT 1 FROM sale a JOIN sale b ON count(*) > 1;
SELECT count(*) FROM sale GROUP BY 1;
SELECT 1 FROM sale GROUP BY count(*);
SELECT sum(count(*)) FROM sale;
SELECT count(*) FILTER (WHERE count(*) > 1) FROM sale;
SELECT 1 FROM sale GROUP BY 2;
SELECT 1 FROM sale GROUP BY 'kind';
SELECT count() FROM sale;
SELECT sum(*) FROM sale;
SELECT length(DISTINCT kind) FROM sale;
SELECT string_agg(DISTINCT kind, ',' ORDER BY id) FROM sale;
UPDATE sale SET amount = max(amount);
DELETE FROM sale RETURNING count(*);
VALUES (count(*));

SELECT DISTINCT kind, amount FROM sale ORDER BY kind DESC, amount DESC NULLS LAST;
SELECT DISTINCT count(*) FROM sale GROUP BY kind ORDER BY count(*);
SELECT DISTINCT 'same' FROM sale;
SELECT DISTINCT kind FROM sale ORDER BY id;
SELECT DISTINCT ON (kind) id FROM sale ORDER BY kind, id DESC;
SELECT DISTINCT ON (amount, kind) kind, id FROM sale ORDER BY kind, amount, id;
SELECT DISTINCT ON (kind) id FROM sale ORDER BY id;
SELECT id AS x, amount AS x FROM sale ORDER BY x;
SELECT id AS x, id AS x FROM sale ORDER BY x DESC, x LIMIT 1;
SELECT id FROM sale ORDER BY 0;
SELECT id FROM sale ORDER BY NULL;

SELECT id FROM sale ORDER BY price DESC, id OFFSET 1 LIMIT 2;
SELECT id FROM sale ORDER BY id LIMIT ALL OFFSET 4;
SELECT id FROM sale ORDER BY id OFFSET NULL FETCH FIRST ROW ONLY;
SELECT id FROM sale ORDER BY id LIMIT 1.6;
SELECT id FROM sale ORDER BY id LIMIT (SELECT min(amount) FROM sale);
SELECT (SELECT i.id FROM sale i ORDER BY id DESC LIMIT 1 OFFSET o.id) FROM sale o ORDER BY o.id;
SELECT id FROM sale LIMIT -1;
SELECT id FROM sale OFFSET -1;
SELECT id FROM sale LIMIT id;
SELECT id FROM sale LIMIT true;
