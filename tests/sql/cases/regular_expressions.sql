-- The ~ operators, above all where dialects of regular expressions differ.
\pset format unaligned
SELECT 'abc' ~ 'b', 'abc' !~ 'b', 'ABC' ~* '^a.c$', 'ABC' !~* 'x', NULL ~ 'a', '' ~ '';
SELECT 'pg_toast' OPERATOR(pg_catalog.~) '^(pg_.*)$' COLLATE pg_catalog.default;
SELECT 'a'::char(3) ~ '^a  $', 'a'::varchar ~ '^a$';
SELECT t, p, t ~ p AS exact, t ~* p AS any_case FROM (VALUES
  (E'a\nb', '^a.b$'), (E'a\n', 'a$'), (E'a\n', 'a\Z'), ('a b', 'a\b'), ('a b', '\mb\M'),
  ('ab', '\mb'), ('ab', 'a\Yb'), ('a b', 'a\y'), ('a\', 'a\B'), ('é', '^.$'), ('É', 'é'),
  ('é', '\w'), ('é', '[[:alpha:]]'), ('é', '^[à-ü]$'), ('a{,2}', '^a{,2}$'), ('aa', '^a{2}$'),
  ('aaa', '^a{1,2}?$'), (']', '[]]'), ('x', '[^]]'), (':', '[:a:]'), ('5', '[[:digit:]x]'),
  ('-', '[\d-]'), ('abab', '^(ab)\1$'), ('AB', '(?i)ab'), ('ab', 'a(?=b)'), ('ab', '(?<!a)b'),
  ('a.b', 'a\.b'), ('A', '[[:lower:]]'), ('a b', '[[:<:]]b'), ('b', 'a|'), ('[', '[[]')) v (t, p);
SELECT 'a' ~ '(';
SELECT 'a' ~ '[a';
SELECT 'a' ~ 'a*+';
SELECT 'a' ~ 'a{2}{3}';
SELECT 'a' ~ 'a{256}';
SELECT 'a' ~ 'a{2';
SELECT 'a' ~ '(*ACCEPT)';
SELECT 'a' ~ '(?>a)';
SELECT 'a' ~ '\Qa';
SELECT 'a' ~ 'a\';
SELECT 'a' ~ '[z-a]';
SELECT 1 ~ 'a';
SELECT md5(''), md5('abc'), md5(repeat('x', 200));
