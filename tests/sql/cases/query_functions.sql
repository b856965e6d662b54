-- Aggregates of spread, exact and floating.
SELECT stddev(x), variance(x), var_pop(x), var_samp(x), stddev_pop(x), stddev_samp(x) FROM generate_series(1, 5) x;
SELECT stddev(x * 1234.567), variance(x / 7.0::numeric(5, 1)::float8), stddev_pop(x::bigint * 1000000007), stddev(x * 0.00001) FROM generate_series(-3, 50) x;
SELECT stddev(x), stddev_pop(x), var_pop(x::float8), variance(x::float8), stddev_pop(2.50) FROM generate_series(1, 1) x;
SELECT stddev(x), var_pop(x), bit_and(x), any_value(x) FROM generate_series(1, 0) x;
SELECT var_pop(x), stddev(x) FROM (VALUES (1::float8), ('infinity'), (NULL)) v (x);
SELECT variance(x) FROM (VALUES (1e200::float8), (-1e200::float8)) v (x);
SELECT bit_and(x), bit_or(x::smallint), any_value(x::text) FROM (VALUES (NULL), (6), (-4)) v (x);

-- Numbers and text.
SELECT sqrt(2.0), sqrt(0.0), sqrt(0.0001), sqrt(1e20), sqrt(99999999.99), sqrt(2.000000000000000000000000000001), sqrt(12345678901234567890123456789012345678);
SELECT exp(1.0), exp(-20.5), exp(0.0), ln(2.0), ln(1.0), ln(1.0001), ln(1e20), log(100.0), log10(0.5), log(2, 8), log(1.5, 1000);
SELECT 1.05 ^ 30, 2 ^ 0.5, 2.0 ^ -1, (-1.5) ^ -3, 0.0 ^ 2.5, 10.0 ^ -3, 100 ^ 1.5, (1 + 0.05 / 12) ^ 360;
SELECT ln(0.0);
SELECT log(1.0, 5);
SELECT (-8.0) ^ 0.5;
SELECT div(7, 2), div(-7.5, 2), div(1, 0.003), scale(1.50), trim_scale(1.50), trim_scale(100.00), trim_scale(0.0), cbrt(8);
SELECT div(1, 0);
SELECT gcd(12, -18), gcd(0, 0), lcm(-4, 6), lcm(0, 5), gcd(1::bigint << 40, 48), to_hex(-1), to_hex(-1::bigint), to_hex(255);
SELECT lcm(2147483647, 2);
SELECT 1e100::float8, -1.7976931348623157e308::float8, CAST(2.5e-300 AS double precision);
SELECT 1e400::float8;
SELECT overlay('héllo' PLACING 'XX' FROM 2), overlay('hello' PLACING 'é' FROM 9 FOR 1), overlay('hello' PLACING '' FROM 3 FOR -1), bit_length('é'), 'abc' ^@ 'ab';
SELECT overlay('hello' PLACING 'x' FROM 0);
SELECT num_nulls(1, NULL, 'a'), num_nonnulls(1, NULL, 'a'), (1, NULL) IS NULL, (1, NULL) IS NOT NULL, (NULL, NULL) IS NULL, (1, 2) IS NOT NULL, ROW() IS NULL;

-- Arrays.
SELECT ARRAY[1, 2] @> ARRAY[2, 2], ARRAY[1, NULL] @> ARRAY[NULL::int], '{}' <@ ARRAY[1], ARRAY['a'] && '{b,a}', ARRAY[NULL::int] && ARRAY[NULL::int];
SELECT array_position(ARRAY[1, NULL], NULL), array_position(ARRAY[1.0, 2.0], 2), array_position(NULL::int[], 1), array_remove(ARRAY[1, NULL, 1], 1), array_remove(ARRAY['a', NULL], NULL), array_prepend(0, ARRAY[1]), array_lower(ARRAY[5], 1), array_lower('{}'::int[], 1);

-- Time.
SELECT date '2020-01-01' + interval '90' day, interval '-3' month, interval '1' year, '36'::interval hour, interval '5' minute, interval '7' second;
SELECT make_timestamp(2020, 1, 2, 3, 4, 5.5), make_timestamptz(-44, 3, 15, 24, 0, 0), isfinite(date 'infinity'), isfinite(timestamp '2020-01-01'), isfinite(now());
SELECT make_timestamp(2020, 1, 2, 24, 0, 1);
SELECT justify_days(i), justify_hours(i), justify_interval(i), date_trunc('hour', i), date_trunc('day', i), date_trunc('quarter', i) FROM unnest('{35 days, 27 hours, 1 mon -1 hour, -14 mon 45 days -50:30:10, 1 day -30 hours}'::interval[]) i;
SELECT date_trunc('week', interval '20 days');
SELECT date_bin('15 min', timestamp '2020-01-01 10:22', '2001-01-01'), date_bin('7 days', timestamptz '1990-01-01 10:22', '2001-01-01');
SELECT date_bin('1 month', now(), now());
SELECT date_bin('0', now(), now());
SELECT to_char(t, 'Month MONTH month Mon MON mon Day DAY day Dy DY dy|FMMonth FMDay FMDD FMMM FMMS HH HH12 FMHH12 AM pm yyyy "at" hh24:mi:ss.US') FROM generate_series(timestamp '2020-01-01 00:00:01.002', '2020-12-31', '29 days 3 hours') t;
SELECT to_date('2020-03-01', 'YYYY-MM-DD'), to_date('20200301', 'YYYYMMDD'), to_date('1/3/2020', 'DD/MM/YYYY'), to_date('05 dec 2000', 'DD Mon YYYY'), to_date('March 1, 2020', 'Month DD, YYYY'), to_date('2020-03', 'YYYY-MM-DD'), to_date('2020-03-01 10:00', 'YYYY-MM-DD');
SELECT to_timestamp('2020-03-01T10:11:12', 'YYYY-MM-DD"T"HH24:MI:SS'), to_timestamp('10:11', 'HH24:MI');
SELECT to_date('2020-02-30', 'YYYY-MM-DD');
SELECT to_timestamp('2020-02-01 24', 'YYYY-MM-DD HH24');

-- A subquery assigned to several columns runs once for each row.
CREATE TABLE t (a int PRIMARY KEY, b bigint, c text) PARTITION BY RANGE (a);
CREATE TABLE t_low PARTITION OF t FOR VALUES FROM (0) TO (10);
CREATE TABLE t_rest PARTITION OF t DEFAULT;
CREATE SEQUENCE s;
INSERT INTO t VALUES (1, 1, 'a'), (2, 1, 'b'), (13, NULL, NULL);
SELECT g, count(t.*), count(g) FROM generate_series(1, 3) g LEFT JOIN t ON a = g GROUP BY g;
UPDATE t SET (c, b) = (SELECT max(c), max(a) FROM t u WHERE u.a < t.a) RETURNING *;
UPDATE t SET (b, c) = (SELECT a, 'x' || a FROM t u WHERE u.a = t.a + 1 ORDER BY -a), (a) = (SELECT t.a + 20) RETURNING *;
UPDATE t SET (b, c) = (SELECT n, n FROM (SELECT nextval('s') + 0 * t.a) v (n)) RETURNING b, c;
UPDATE t SET (b, c) = (SELECT nextval('s'), 'once') RETURNING *;
UPDATE t SET (b, c) = (SELECT a, c FROM t);
UPDATE t SET (b, c) = (SELECT 1);
UPDATE t SET (b, c) = (SELECT 'x', 1);
INSERT INTO t VALUES (21, 5, 'z') ON CONFLICT (a) DO UPDATE SET (b, c) = (SELECT excluded.b + t.b, excluded.c) RETURNING *;
