-- Ordered scans: through indexes and bounds in both directions, with merges, sorts and NULLs.
CREATE TABLE r (k int, v int, note text) PARTITION BY RANGE (k);
CREATE TABLE r_high PARTITION OF r FOR VALUES FROM (200) TO (300);
CREATE TABLE r_rest PARTITION OF r DEFAULT;
CREATE TABLE r_low (note text, v int, k int);
ALTER TABLE r ATTACH PARTITION r_low FOR VALUES FROM (0) TO (50);
CREATE TABLE r_mid PARTITION OF r FOR VALUES FROM (100) TO (200) PARTITION BY HASH (v);
CREATE TABLE r_mid_0 PARTITION OF r_mid FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE r_mid_1 PARTITION OF r_mid FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO r SELECT g * 7 % 331 - 10, g % 9, 'n' || g FROM generate_series(1, 331) g;
INSERT INTO r VALUES (NULL, 1, 'no key'), (NULL, NULL, 'nothing'), (120, NULL, 'no value');
SET plan_cache_mode = force_generic_plan;
PREPARE up(int) AS SELECT k, note FROM r WHERE k > $1 ORDER BY k, note LIMIT 4;
PREPARE down(int) AS SELECT k, note FROM r WHERE k <= $1 ORDER BY k DESC, note LIMIT 4 OFFSET 1;
PREPARE ends AS SELECT min(k), max(k), min(v), max(v) FROM r;
PREPARE nulls AS
SELECT (SELECT array_agg(k) FROM (SELECT k FROM r ORDER BY k DESC LIMIT 4) s) AS down,
       (SELECT array_agg(k) FROM (SELECT k FROM r ORDER BY k DESC NULLS LAST LIMIT 4) s) AS values,
       (SELECT array_agg(k) FROM (SELECT k FROM r ORDER BY k NULLS FIRST LIMIT 4) s) AS up,
       (SELECT array_agg(k) FROM (SELECT k FROM r ORDER BY k OFFSET 330 LIMIT 9) s) AS last;
PREPARE page(int, int) AS SELECT v, k FROM r WHERE (v, k) > ($1, $2) ORDER BY v, k LIMIT 4;
PREPARE either(int, int) AS
SELECT k, v FROM r WHERE k BETWEEN $1 AND $1 + 2 OR k BETWEEN $2 AND $2 + 2 OR v = 4 AND k < 20
 ORDER BY k DESC;
-- With no index each leaf sorts. Then one leaf has an index, and then all have.
EXECUTE up(47);
EXECUTE down(102);
EXECUTE nulls;
EXECUTE ends;
CREATE INDEX ON r_low (k);
EXECUTE up(47);
EXECUTE down(51);
CREATE INDEX ON r (k);
CREATE INDEX ON r (v, k);
EXECUTE up(47);
EXECUTE up(118);
EXECUTE up(NULL);
EXECUTE down(102);
EXECUTE down(302);
EXECUTE nulls;
EXECUTE ends;
EXECUTE page(3, 305);
EXECUTE page(8, 300);
EXECUTE either(48, 49);
SELECT k FROM r WHERE k IN (250, 5, 150, 5, NULL, 310) ORDER BY k DESC LIMIT 3;
SELECT k FROM r WHERE k = 5 OR k = 250 OR k = 5 ORDER BY k;
SELECT k, note FROM r WHERE v IS NULL ORDER BY k DESC LIMIT 2;
SELECT max(k) FROM r WHERE v = 3;
SELECT min(k), max(k) FROM r WHERE k > 1000;
SELECT max(k) + 1 FROM r HAVING max(k) < 0;
SELECT g, (SELECT max(k) FROM r WHERE v = g) FROM generate_series(7, 9) g;
SELECT g, s.k FROM generate_series(49, 249, 100) g,
       LATERAL (SELECT k FROM r WHERE k >= g ORDER BY k LIMIT 2) s ORDER BY 1, 2;
-- A join keeps the order of its first input, also when groups of ties are sorted further.
SELECT r.k, g FROM r JOIN generate_series(1, 3) g ON g <= r.v WHERE k > 0 ORDER BY k, g DESC LIMIT 7;
SELECT string_agg(note, ' ') FROM (SELECT note FROM r ORDER BY note DESC LIMIT 5 OFFSET 2) s;
SELECT g FROM generate_series(1, 5000) g ORDER BY g % 1000 DESC, g DESC LIMIT 3;
-- Lists follow one another only if their values do not interleave.
CREATE TABLE l (k int, v int) PARTITION BY LIST (k);
CREATE TABLE l_1 PARTITION OF l FOR VALUES IN (1, 2);
CREATE TABLE l_2 PARTITION OF l FOR VALUES IN (3, NULL, 9);
CREATE TABLE l_3 PARTITION OF l FOR VALUES IN (5, 6);
CREATE TABLE l_rest PARTITION OF l DEFAULT;
INSERT INTO l SELECT nullif(g, 0), g FROM generate_series(0, 10) g WHERE g NOT IN (4, 8);
SELECT array_agg(k) FROM (SELECT k FROM l ORDER BY k DESC LIMIT 20) s;
CREATE TABLE l_4 PARTITION OF l FOR VALUES IN (4, 8);
INSERT INTO l VALUES (4, 4), (8, 8);
SELECT array_agg(k) FROM (SELECT k FROM l ORDER BY k LIMIT 20) s;
-- Under a key of two columns, rows that tie on the first can lie in two partitions.
CREATE TABLE m (a int, b int, c int) PARTITION BY RANGE (a, b);
CREATE TABLE m_1 PARTITION OF m FOR VALUES FROM (0, 0) TO (1, 2);
CREATE TABLE m_2 PARTITION OF m FOR VALUES FROM (1, 2) TO (3, 0);
INSERT INTO m SELECT g / 4, g % 4, -g FROM generate_series(0, 11) g;
SELECT * FROM m ORDER BY a, c LIMIT 6;
SELECT * FROM m ORDER BY a DESC, b LIMIT 6;
SELECT * FROM m WHERE a = 1 ORDER BY b DESC LIMIT 3;
