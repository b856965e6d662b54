-- An argument that is also a sort key, as under DISTINCT, is evaluated once for each row.
CREATE SEQUENCE s;
SELECT array_agg(nextval('s') ORDER BY nextval('s') DESC) FROM generate_series(1, 3);
SELECT count(DISTINCT nextval('s') % 2) FROM generate_series(1, 10);
SELECT string_agg(DISTINCT (nextval('s') / 2)::text, ',') FROM generate_series(1, 4);
SELECT currval('s');
