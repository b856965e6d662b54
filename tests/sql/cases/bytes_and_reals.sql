-- bytea and real, and the functions that set-up scripts use.
\pset format unaligned
\pset null NULL
SELECT '\x00 Ff'::bytea, 'a\000\\é'::bytea, ''::bytea, '{"\\x01",NULL}'::bytea[], '\x01'::bytea || 'a';
SELECT '\x0'::bytea;
SELECT '\xgg'::bytea;
SELECT '\400'::bytea;
SELECT 'a\'::bytea;
SELECT length('é'::bytea), md5('\x00'::bytea), sha256('abc'), encode('é', 'hex'), decode('4142', 'hex'),
  convert_to('é', 'UTF8'), convert_from('\xc3a9', 'UTF8');
SELECT convert_from('\xff', 'UTF8');
SELECT t::real, t::real::float8 FROM unnest('{0.1,-0,1e6,123456,1234567,1e-5,0.0001,3.4028235e38,1e-45,
  1.17549435e-38,16777217,33554432,8.589973e9,NaN,-Infinity}'::text[]) t;
SELECT '1e39'::real;
SELECT '1e-46'::real;
SELECT 1e39::float8::real;
SELECT 1e-46::float8::real;
SELECT 3e38::real * 2::real;
SELECT 1e-30::real * 1e-30::real;
SELECT r + r, r + 1, r * 1.5, 2 / r, r / 3::real, -r, abs(r), round(r), r::numeric, r::int, r = 0.1, r = '0.1',
  r IN (0.1, 0.2), r > 0, pg_typeof(coalesce(r, 1.5)), 16777217::real, 1::float(24) / 3
  FROM (SELECT 0.1::real) v (r);
CREATE TABLE sample (r real, b bytea, UNIQUE (r, b)) PARTITION BY HASH (r, b);
CREATE TABLE sample_0 PARTITION OF sample FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE sample_1 PARTITION OF sample FOR VALUES WITH (MODULUS 2, REMAINDER 1);
COPY sample FROM STDIN;
0.1	\\x00ff
0.2	\\x
-3	a
4.5	\\x0a
1e10	\\x5c
\.
SELECT tableoid::regclass, * FROM sample ORDER BY b;
SELECT sum(r), avg(r), min(r), max(b) FROM sample WHERE r < 1 AND r > 0;
SELECT b FROM sample WHERE r = 4.5 AND b = '\x0a';
COPY (SELECT * FROM sample ORDER BY r) TO STDOUT;
CREATE TABLE band (r real) PARTITION BY RANGE (r);
CREATE TABLE band_low PARTITION OF band FOR VALUES FROM (MINVALUE) TO (0.1);
CREATE TABLE band_high PARTITION OF band FOR VALUES FROM (0.1) TO (MAXVALUE);
INSERT INTO band VALUES (0.1), (0.09), ('NaN');
SELECT tableoid::regclass, r FROM band WHERE r > 0.1 ORDER BY r;

SELECT n, to_char(n, '999'), to_char(n, '000'), to_char(n, 'FM000'), to_char(n, 'fm990'), to_char(n, '9,909'),
  to_char(n, 'FM9,999') FROM unnest('{0,7,-7,123,-1234,12345}'::int[]) n;
SELECT to_char(2.5, '99'), to_char(-0.2, '99'), to_char(9223372036854775807, '9999999999999999999');
SELECT make_interval(), make_interval(1, 2, 3, 4, 5, 6, 7.5), make_interval(days => 2, years := 1),
  make_interval(1, secs => '0.5'), make_interval(days => NULL);
SELECT make_interval(days => 1, 2);
SELECT make_interval(days => 1, days => 2);
SELECT make_interval(1, years => 2);
SELECT make_interval(ages => 1);
SELECT make_interval(days => 1.5);
SELECT make_interval(years => 2147483647);
SELECT * FROM unnest('{1,2}'::int[], '{a}'::text[], NULL::date[]) WITH ORDINALITY;
SELECT * FROM unnest('{a,b}'::text[]) WITH ORDINALITY AS u (x, n), generate_series(5, 4 + n) WITH ORDINALITY g;
SELECT * FROM abs(-1) WITH ORDINALITY;
SELECT * FROM unnest('{1}'::int[], 2);
SELECT array_agg(u ORDER BY u) = array_agg(u ORDER BY g), min(substr(u::text, 15, 1))
  FROM (SELECT g, uuidv7() AS u FROM generate_series(1, 500) g) s;
SELECT uuidv7('-1 day') < uuidv7();
