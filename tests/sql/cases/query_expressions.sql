-- Literals, conditional forms, column names and the types of parameters.
\pset format unaligned
\pset null NULL
CREATE TABLE v (i int, t text, c char(3), d date, f bool);
INSERT INTO v VALUES (1, 'abc', 'ab', '2026-01-31', true), (2, 'a%c', 'x', NULL, false), (NULL, NULL, NULL, NULL, NULL);
SELECT pg_typeof(2147483647), pg_typeof(2147483648), pg_typeof(-2147483648), pg_typeof(9223372036854775808), pg_typeof(1e3), 1e3, .5, E'a\tb', $q$it's$q$, U&'\00e9';
SELECT i, v.i, i + 1, i::text, 1::bigint, 'x'::varchar(2), date '2026-01-01', length(t)::text, true, NULL, -i FROM v WHERE i = 1;
SELECT CASE WHEN f THEN 1 END, CASE WHEN f THEN 1 ELSE i END, CASE WHEN f THEN 1 END::text, coalesce(i), nullif(i, 2), greatest(i, 0), least(i, 0), ARRAY[i], (ARRAY[i])[1], (SELECT 1 AS inner_name), (SELECT 1), EXISTS (SELECT), i IN (SELECT 1), t COLLATE "C" FROM v WHERE i = 1;
SELECT current_date, current_timestamp, localtimestamp(0), current_user, user, session_user, current_role, current_schema WHERE false;
SELECT substring(t FROM 2 FOR 1), trim(BOTH 'a' FROM t), position('c' IN t), extract(day FROM d), CAST(i AS float8), text(i), date(timestamp '2026-01-02 03:04'), pg_catalog.upper(t), 1 OPERATOR(pg_catalog.+) 2 FROM v WHERE i = 1;
SELECT 1 AS "Mixed Case", 2 AS "é";

SELECT i, CASE i WHEN 1 THEN 'one' WHEN 2.0 THEN 'two' ELSE 'other' END AS word FROM v ORDER BY i;
SELECT CASE 2 WHEN CASE 5 WHEN 5 THEN 1 END THEN 'inner' WHEN 2 THEN 'outer' END AS nested, CASE 'a' WHEN 'a' THEN 1 ELSE 1.5 END AS mixed;
SELECT CASE WHEN i = 1 THEN 0 ELSE 1 / (i - 1) END AS lazy, coalesce(i, 1 / (i - i), 3) FROM v ORDER BY i;
SELECT CASE WHEN 1 THEN 2 END;
SELECT CASE WHEN true THEN 1 ELSE t END FROM v;
SELECT coalesce(i, t) FROM v;
SELECT greatest(i, t) FROM v;
SELECT coalesce(i, 'x') FROM v;
SELECT nullif(i, 1), nullif(t, 'abc'), nullif(i, 2.0), pg_typeof(nullif(i, 2::bigint)), greatest(i, 1.5, NULL) FROM v ORDER BY i;
SELECT f IS TRUE, f IS NOT TRUE, f IS FALSE, f IS NOT FALSE, f IS UNKNOWN, f IS NOT UNKNOWN, f ISNULL, f NOTNULL, NOT f, f AND NULL, f OR NULL FROM v ORDER BY i;
SELECT i IS DISTINCT FROM 1, i IS NOT DISTINCT FROM NULL, NULL IS DISTINCT FROM i, NULL IS DISTINCT FROM NULL FROM v ORDER BY i;
SELECT i BETWEEN 2 AND 3, i NOT BETWEEN 2 AND NULL, i BETWEEN 3 AND 1, i BETWEEN SYMMETRIC 3 AND 2, i NOT BETWEEN SYMMETRIC 3 AND 2 FROM v ORDER BY i;
SELECT i IN (1, NULL), i NOT IN (1, 3), 2 IN (i, 7), c IN ('ab', 'y'), i = ANY ('{2,3}'), i <> ALL (ARRAY[2, 3]), i = ANY (ARRAY[]::int[]) FROM v ORDER BY i;
SELECT t LIKE 'a%', t NOT LIKE 'a_c', t LIKE 'a!%c' ESCAPE '!', t ILIKE 'A_C' FROM v ORDER BY i;
SELECT 1 WHERE 'yes';
SELECT 1 WHERE 1;
SELECT i AND true FROM v;
SELECT i IS TRUE FROM v;
SELECT i + t FROM v;
SELECT d::bool FROM v;
SELECT i[1] FROM v;
SELECT i COLLATE "C" FROM v;
SELECT 1::nothing;
SELECT 'a'::varchar(0);
SELECT 1::int4(3);
SELECT 1::float(99);
SELECT nothing(1);
SELECT public.length('a');
SELECT nowhere.length('a');
SELECT $1;
SELECT 1 +;
SELECT E'\xff';
SELECT E'\u12';

PREPARE compared AS SELECT pg_typeof($1 + 0), t FROM v WHERE i = $1 AND d > $2 AND t LIKE $3 LIMIT $4;
EXECUTE compared('1', '2026-01-01', 'a%', 1.2);
EXECUTE compared(true, NULL, NULL, NULL);
EXECUTE compared((SELECT 1), NULL, NULL, NULL);
EXECUTE compared(i, NULL, NULL, NULL);
PREPARE bare AS SELECT $1, $2::int, $3 = ANY ($4::int[]), i = ANY ($5) FROM v WHERE i = 1;
EXECUTE bare(007, '5', 1, '{1}', ARRAY[2]);
PREPARE partly(bigint) AS SELECT pg_typeof($1), $2 || 'x';
EXECUTE partly(1, 2);
PREPARE stored AS INSERT INTO v (i, c, d) VALUES ($1, $2, $3) RETURNING *;
EXECUTE stored('4', 'abc  ', '2026-02-01');
EXECUTE stored(5, 'abcd', NULL);
PREPARE copied AS INSERT INTO v (i, d) SELECT $1, $2 RETURNING i, d;
EXECUTE copied('6', '2026-03-01');
PREPARE ranged AS SELECT $1 BETWEEN 1 AND 2.5;
EXECUTE ranged(2);
PREPARE skipped AS SELECT $2::int;
PREPARE open_ended AS SELECT $1 IS NULL;
PREPARE torn AS SELECT $1 FROM v WHERE i = $1;
PREPARE zero AS SELECT $0;

-- A statement that names a table by regclass follows the name.
CREATE TABLE named ();
PREPARE follows AS SELECT 'named'::regclass::text;
EXECUTE follows;
DROP TABLE named;
EXECUTE follows;
CREATE TABLE named ();
EXECUTE follows;

-- A name is cut to 63 bytes, between characters.
\set VERBOSITY terse
SELECT 1 AS Abcdefghij_abcdefghij_abcdefghij_abcdefghij_abcdefghij_abcdefghij, 2 AS "A ""quoted"" name that goes on and on until a wide letter at: éé", 3 AS "just sixty-three bytes long, once its two quotes are taken off.";
