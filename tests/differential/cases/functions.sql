-- Overloads, three-valued logic, and the functions that random scripts do not call.
SELECT 1 + '2', '1' + 2.5, 'a' || 1, 1 || 'a', 'a' || 'b', 1::smallint + 1::bigint, 1 + 1::float8, -1::smallint, NULL || 'a';
SELECT '1' + '2';
SELECT 1 || 2;
SELECT 1 = 'a'::text;
SELECT date '2020-01-01' + '1';
SELECT length(1);
SELECT true::date;
SELECT coalesce(1, 'a'::text);
SELECT date(timestamp '2020-01-01 10:00'), text(12), mod(7, 2.5), sign(-3), pi() > 3, power(2, 10), ln(1), log(100), exp(0);
SELECT 1 IN (2, NULL), 1 NOT IN (2, NULL), NULL::int = ANY ('{}'), 1 <> ALL ('{}'), 1 = ANY (NULL), NULL AND false, NULL OR true;
SELECT g, g IN (20, 1, 19, 2, 18, 3, 17, 4, 16, 5, 15, 6, 14, 7, 13, 8), g NOT IN (20, 1, 19, 2, 18, 3, 17, 4, 16, 5, NULL, 6, 14, 7, 13, 8) FROM generate_series(0, 21) g;
SELECT g, g + 1 IN (g * 2, 3, 4), NOT (g % 2 BETWEEN 1 AND g), CASE g * 2 WHEN 2 THEN 'one' WHEN 4 THEN 'two' END FROM generate_series(0, 4) g;
SELECT CASE WHEN false THEN 1 / 0 ELSE 1 END, coalesce(1, 1 / 0), nullif(1, 1), nullif('a', 'b'), least(2, NULL, 1.5), greatest('a', 'b');
SELECT 'abc' LIKE 'a%c%', 'é' LIKE '_', 'a%' LIKE 'a\%', 'a_' LIKE 'a#_' ESCAPE '#', 'a\' LIKE 'a\' ESCAPE '', '' LIKE '%_', 'aab' LIKE '%ab', 'ABC' NOT ILIKE 'a%';
SELECT 'ab' LIKE 'a\';
SELECT initcap('hello wORLD x1y'), reverse('héllo'), translate('héllo', 'élo', 'e1'), ascii('é'), chr(8364), chr(128512), repeat('ab', -1), rpad('a', 4, 'xy'), starts_with('abc', 'ab');
SELECT substring('hello' FROM 2 FOR 3), position('l' IN 'héllo'), trim(LEADING 'x' FROM 'xxaxx'), string_to_array('a,b,,c', ','), string_to_array('ab', NULL), array_to_string(ARRAY[1, NULL, 2], '-');
SELECT md5(''), md5(repeat('a', 55)), md5(repeat('a', 56)), md5(repeat('a', 200));
SELECT format('%2$s %1$s %s %% %-4s.%4s', 'a', 'b', 'c', 'd'), format('%I %I %I %L %L', 'select', 'Ab', 'a_1', NULL, 'it''s \'), quote_ident('a"b'), quote_nullable(NULL::int), quote_literal(1);
SELECT format('%s');
SELECT format('%d', 1);
SELECT format('%I', NULL);
SELECT make_date(2024, 2, 29), to_timestamp(1e9), date_part('second', timestamp '2020-01-01 00:00:01.5'), timestamp '2020-01-01' AT TIME ZONE 'UTC', to_char(date '2021-01-03', 'IYYY"w"IW Mon DDD Q yy');
SELECT extract(hour FROM date '2020-01-01');
SELECT date_trunc('fortnight', now());
SELECT * FROM generate_series(9223372036854775806, 9223372036854775807); -- ordered
SELECT * FROM generate_series(3, -3, -2); -- ordered
SELECT * FROM generate_series(1, 2, 0.25); -- ordered
SELECT * FROM generate_series(date '2020-01-31', '2020-05-01', '1 month'); -- ordered
SELECT * FROM generate_series(1, 2, 0);
SELECT * FROM generate_series(1, NULL);
SELECT * FROM unnest(ARRAY['a', NULL]); -- ordered
SELECT sum(g::smallint), sum(g::bigint), sum(g / 4.0), sum(g::float8), avg(g), avg(g::float8), avg(g * interval '1 day'), min(g::text::varchar), max(g::text::char(3)), every(g > 1), count(nullif(g, 1)) FROM generate_series(1, 10) g;
SELECT sum(g), avg(g), min(g), array_agg(g), string_agg(g::text, ','), count(*) FROM generate_series(1, 0) g;
SELECT string_agg(nullif(g, 2)::text, NULL ORDER BY g), array_agg(nullif(g, 2) ORDER BY g) FROM generate_series(1, 3) g;
CREATE TABLE stored (a varchar(5) DEFAULT 'x' || 1 + 1, b date DEFAULT date '2020-01-01' + 1, c numeric CHECK (c BETWEEN -1.5 AND 2 OR c IN (7, 8) OR a LIKE 'y%'));
INSERT INTO stored (c) VALUES (8) RETURNING *;
INSERT INTO stored (c) VALUES (3);
SELECT 'stored'::regclass, 'stored'::regclass::text, 'stored'::text::regclass::oid = 'stored'::regclass, 0::regclass;
SELECT sqrt(2.0), sqrt(0.0), sqrt(0.0004), sqrt(123456789.5), sqrt(4);
SELECT sqrt(-1.0);
SELECT 1.5 ^ 2, power(-2.0, 3), 0.0 ^ 0;
