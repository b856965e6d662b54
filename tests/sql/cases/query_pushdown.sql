SET client_min_messages = warning;
SET plan_cache_mode = force_generic_plan;
CREATE TABLE r (a int, b int, c text) PARTITION BY RANGE (b);
CREATE TABLE r1 PARTITION OF r FOR VALUES FROM (0) TO (10);
CREATE TABLE r2 (c text, x int, b int, a int) PARTITION BY LIST (a);
ALTER TABLE r2 DROP COLUMN x;
CREATE TABLE r2a PARTITION OF r2 FOR VALUES IN (1, NULL);
CREATE TABLE r2d PARTITION OF r2 DEFAULT;
ALTER TABLE r ATTACH PARTITION r2 FOR VALUES FROM (10) TO (20);
CREATE TABLE rd PARTITION OF r DEFAULT;
INSERT INTO r SELECT nullif(g % 3, 2), g * 4, 'v' || g FROM generate_series(0, 6) g;

-- The partitions that a query locks are those that planning kept.
\set locked 'SELECT string_agg(DISTINCT relation::regclass::text, '','' ORDER BY relation::regclass::text) FROM pg_locks WHERE pid = pg_backend_pid() AND relation::regclass::text LIKE ''r%''; COMMIT;'
BEGIN; SELECT count(*) FROM r WHERE b IN (0, 1) AND b IN (18, 10); :locked
SELECT count(*) FROM r WHERE b IN (0, 1) AND b IN (8, 10);
BEGIN; SELECT * FROM (SELECT b, count(*) FROM r GROUP BY b) s WHERE b = 4; :locked
BEGIN; SELECT b, count(*) FROM r GROUP BY b HAVING b = 4; :locked
BEGIN; SELECT * FROM (SELECT DISTINCT b FROM r) s WHERE b = 4; :locked
BEGIN; SELECT * FROM (SELECT DISTINCT ON (b) b, a FROM r ORDER BY b, a) s WHERE b = 4; :locked
BEGIN; SELECT * FROM (SELECT b FROM r UNION SELECT b FROM r) s WHERE b = 4; :locked
BEGIN; SELECT count(*) FROM r x JOIN (SELECT * FROM r) y ON x.b = y.b WHERE x.b = 4; :locked
BEGIN; SELECT count(*) FROM r WHERE a = b AND a = 4; :locked
BEGIN; SELECT count(*) FROM r WHERE (a, b) = (1, 16); :locked
BEGIN; SELECT count(*) FROM r WHERE (a, b) IN ((1, 16), (1, 4)); :locked
BEGIN; SELECT count(*) FROM r x LEFT JOIN r y USING (b) WHERE b = 4; :locked
BEGIN; SELECT count(*) FROM r WHERE NOT (b < 0 OR b >= 10); :locked
BEGIN; SELECT count(*) FROM r WHERE b = CASE WHEN true THEN 4 END; :locked
BEGIN; SELECT count(*) FROM r WHERE c IN ('v1', 'v2') AND c IN ('v2', NULL) AND b = 8; :locked
SELECT * FROM (SELECT b FROM r EXCEPT SELECT b + 0 FROM r1 WHERE a = 0) s WHERE b = 4;

-- Conditions that contradict each other, and some that only seem to.
SELECT count(*) FROM r WHERE a IN (0) AND a IN (8, 10);
SELECT count(*) FROM r WHERE a IN (0, 1, NULL) AND a <> 0 AND a < 1.5 AND c > 'v1';
SELECT count(*) FROM r WHERE a = ALL ('{}') AND a = 1;
SELECT count(*) FROM r WHERE a = 1 AND b = 4 AND a = 1::bigint;

-- INTERSECT, EXCEPT and ARRAY(subquery).
SELECT a FROM r INTERSECT SELECT a FROM r2 ORDER BY a;
SELECT a, 'x' AS x FROM r EXCEPT SELECT 1.0, 'x' ORDER BY 1 DESC LIMIT 2;
SELECT b FROM r1 UNION SELECT 99 EXCEPT SELECT 4 UNION ALL SELECT 0 INTERSECT SELECT 0 ORDER BY 1;
SELECT count(*) FROM r EXCEPT (SELECT DISTINCT b FROM r ORDER BY 1 LIMIT 2);
SELECT 1, 2 EXCEPT SELECT 1;
SELECT 1 AS a EXCEPT SELECT 2 ORDER BY a + 1;
SELECT 1 INTERSECT SELECT 1 FOR UPDATE;
SELECT b FROM r x WHERE EXISTS (SELECT x.a INTERSECT SELECT a FROM r1 WHERE b > 0) ORDER BY 1;
SELECT g, ARRAY(SELECT c FROM r WHERE a = g ORDER BY b DESC) FROM generate_series(0, 2) g;
SELECT c FROM r WHERE b = ANY (ARRAY(SELECT b + 8 FROM r1)) ORDER BY 1;
SELECT ARRAY(SELECT a FROM r1 ORDER BY b), ARRAY(SELECT 'x');
SELECT a, ARRAY(SELECT r.b) FROM r GROUP BY a;
SELECT ARRAY(SELECT 1, 2);

-- Conditions that must not go below a grouping or a DISTINCT ON.
SELECT * FROM (SELECT DISTINCT ON (a) a, b FROM r ORDER BY a, b) s WHERE b > 4 ORDER BY a;
SELECT * FROM (SELECT a, count(*) AS n FROM r GROUP BY a) s WHERE n > 2 AND a = 0;
SELECT * FROM (SELECT 1 AS one, count(*) FROM r) s WHERE one = 2;
SELECT count(*) FROM r HAVING false;
SELECT count(*) FROM r x LEFT JOIN r y ON false;
SELECT count(*) FROM r x, r y WHERE false;

-- Subqueries in FROM without an alias, and row locks that reach into them.
SELECT * FROM (SELECT * FROM (VALUES ('é)'), ('(')) ORDER BY 1), ((SELECT 2 AS two))ORDER BY 1;
SELECT count(*) FROM (SELECT b FROM r) JOIN (SELECT b FROM r1) USING (b);
SELECT * FROM (SELECT 1) \; PREPARE unnamed AS SELECT * FROM (SELECT count(*) FROM r) \; SELECT 3;
DISCARD PLANS;
EXECUTE unnamed;
SELECT * FROM (SELECT 1) WHERE;
SELECT * FROM (SELECT * FROM (SELECT b FROM r)) s WHERE b = 4 FOR UPDATE OF s;
SELECT * FROM (SELECT b FROM r GROUP BY b) s FOR UPDATE;
SELECT * FROM (SELECT b FROM r UNION ALL SELECT 1) s FOR SHARE;

-- Rows that move while other scans read them.
PREPARE m(int, int) AS UPDATE r SET b = $2, a = a + 1 WHERE b = $1 RETURNING tableoid::regclass, *, (SELECT count(*) FROM r x WHERE x.b <= r.b);
EXECUTE m(0, 11); EXECUTE m(11, 12); EXECUTE m(12, NULL); EXECUTE m(24, 15);
UPDATE r SET b = r.b + 10 FROM r x WHERE x.a = r.a AND r.b < 10;
SELECT tableoid::regclass, * FROM r ORDER BY c;
SELECT g, (SELECT string_agg(c, ',' ORDER BY c) FROM r WHERE a = g % 3), x.c FROM generate_series(1, 8) g LEFT JOIN LATERAL (SELECT c || '!' AS c FROM r WHERE a = g % 4 ORDER BY c LIMIT 1) x ON true ORDER BY 1;
SELECT g, x.k, y.c FROM generate_series(0, 5) g LEFT JOIN (SELECT 1 AS k, a FROM r GROUP BY a) x ON x.a = g LEFT JOIN r y ON y.a = x.k AND y.b > g * 3 ORDER BY 1, 3;
DELETE FROM r USING (SELECT max(b) AS m FROM r) s WHERE b = m RETURNING tableoid::regclass, r.*, m;
