-- json and jsonb: input, order, hashing, operators and builders.
\pset format unaligned
\pset null NULL
CREATE TABLE doc (id int, t text);
INSERT INTO doc VALUES (1, 'null'), (2, ' true'), (3, 'false '), (4, '-0'), (5, '1.50'), (6, '1.5'),
  (7, '12345678901234567890.123456789'), (8, '1E+3'), (9, '"a\u00e9\ud83d\ude00\n\/\u0001"'), (10, '""'),
  (11, '[]'), (12, '{}'), (13, '[1, [2 , {"a":null}],"x"]'), (14, '[[]]'), (15, '[null]'),
  (16, '{"bb": 1, "a": {"b": [1,  2.0]}, "c": 2, "bb" : "last"}'), (17, '{"b": 1}'), (18, '{"aa": 0}'),
  (19, '"a"'), (20, '["a", "b"]'), (21, '2e-5');
SELECT id, t::json, t::jsonb, json_typeof(t::json), jsonb_typeof(t::jsonb) FROM doc ORDER BY t::jsonb, id;
SELECT count(DISTINCT t::jsonb) FROM doc;
SELECT id, j->'a', j->>'bb', j->1, j->>-1, j->0, j#>'{a,b,1}', j#>>'{1,-1,a}', j#>>'{}'
  FROM (SELECT id, t::json AS j FROM doc) d ORDER BY id;
SELECT id, j->'a', j->>'bb', j->1, j->>-1, j->0, j#>'{a,b,1}', j#>>'{1,-1,a}', j#>>'{}'
  FROM (SELECT id, t::jsonb AS j FROM doc) d ORDER BY id;
SELECT id, j @> '"a"', j @> '[[]]', j @> '{"a": {"b": [2]}}', '1.500' <@ j, j ? 'a', j || '{"a": 1}', '[0]' || j
  FROM (SELECT id, t::jsonb AS j FROM doc) d ORDER BY id;
SELECT id, j - 'a', jsonb_set(j, '{0}', '9'), jsonb_set(j, '{-7}', '9'), jsonb_set(j, '{7}', '9', false)
  FROM (SELECT id, t::jsonb AS j FROM doc WHERE id BETWEEN 11 AND 20 AND id <> 19) d ORDER BY id;
SELECT jsonb_set('{"a": {"b": [1, 2]}}', '{a,b,-1}', '"x"'), jsonb_set('{"a": 1}', '{x,y}', '2');
SELECT jsonb_set('[1]', '{a}', '2');
SELECT jsonb_set('1', '{a}', '2');
SELECT '1'::jsonb - 'a';
SELECT '1' - '1';
SELECT '2.5'::jsonb::int, '2.5'::jsonb::numeric, '2.5'::jsonb::real, 'true'::jsonb::bool, 'null'::jsonb::int;
SELECT '"1"'::jsonb::int;
SELECT jsonb_array_length('[1, [2]]'), json_array_length('[]');
SELECT jsonb_array_length('{}');
SELECT * FROM jsonb_array_elements('[1, {"a": 2}, null]') WITH ORDINALITY;
SELECT json_array_elements_text('[1.0, "a", null, [ ]]');
SELECT to_json('a"b'::text), to_jsonb(1.50), to_json(ARRAY[1, NULL]), to_json('NaN'::float8), to_json(true),
  to_json('2026-01-02 03:04:05.5'::timestamptz), to_json('2026-01-02'::timestamp), to_jsonb(1::oid);
SELECT json_build_object('b', 1, 2, NULL, 'a', '[1]'::json), jsonb_build_object('b', 1, 'a', 'x'),
  json_build_array(1, 'a'), jsonb_build_array(), json_build_object();
SELECT jsonb_build_object('a');
SELECT json_agg(id ORDER BY id), jsonb_agg(t::json ORDER BY id) FROM doc WHERE id < 4;
SELECT '{"{\"a\":1}",NULL}'::jsonb[], ARRAY['1'::json]::jsonb[], '1'::jsonb = ANY ('{1.0,2}');

-- Bad input.
SELECT ''::json;
SELECT '{"a": }'::jsonb;
SELECT '[1,]'::json;
SELECT '01'::json;
SELECT '1.'::jsonb;
SELECT '1 2'::json;
SELECT '1 "a'::json;
SELECT '1 tru'::jsonb;
SELECT E'\f1'::json;
SELECT E'"\t"'::json;
SELECT '"\x"'::json;
SELECT '/* */ 1'::json;
SELECT '"\u0000"'::json, '"\ud800"'::json, '"\\u0000"'::jsonb;
SELECT '"\u0000"'::jsonb;
SELECT '"\ud800"'::jsonb;
SELECT '"\ud800\u0041"'::jsonb;
SELECT '"\udc00"'::jsonb;

-- json has no order.
SELECT '1'::json = '1'::json;
SELECT ARRAY['1'::json] @> ARRAY['1'::json];
SELECT t::json FROM doc ORDER BY 1;
SELECT DISTINCT t::json FROM doc;
SELECT '1'::json UNION SELECT '1'::json;
SELECT greatest('1'::json, '2');
SELECT max(t::json) FROM doc;

-- Keys. Rows land in the same hash partitions as in PostgreSQL.
CREATE TABLE spread (j jsonb PRIMARY KEY) PARTITION BY HASH (j);
CREATE TABLE spread_0 PARTITION OF spread FOR VALUES WITH (MODULUS 4, REMAINDER 0);
CREATE TABLE spread_1 PARTITION OF spread FOR VALUES WITH (MODULUS 4, REMAINDER 1);
CREATE TABLE spread_2 PARTITION OF spread FOR VALUES WITH (MODULUS 4, REMAINDER 2);
CREATE TABLE spread_3 PARTITION OF spread FOR VALUES WITH (MODULUS 4, REMAINDER 3);
INSERT INTO spread SELECT t::json FROM doc ORDER BY id ON CONFLICT DO NOTHING;
SELECT tableoid::regclass, j FROM spread ORDER BY j;
SELECT j FROM spread WHERE j = '1000.0';
COPY (SELECT j FROM spread WHERE j > '[0]' ORDER BY j) TO STDOUT (FORMAT csv);
