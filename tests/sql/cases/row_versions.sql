-- Whole rows, ctid, and OLD and NEW in RETURNING.
CREATE TABLE pair (a int, b text) PARTITION BY RANGE (a);
CREATE TABLE pair_low PARTITION OF pair FOR VALUES FROM (0) TO (10);
CREATE TABLE pair_rest (b text, a int);
ALTER TABLE pair ATTACH PARTITION pair_rest DEFAULT;
INSERT INTO pair VALUES (1, 'x'), (1, NULL), (NULL, NULL) RETURNING ctid;

-- Within a whole row NULLs are equal and sort last. Within ROW() they are unknown.
SELECT p.*, q.*, p = q AS equal, p < q AS less, p.* >= q.* AS at_least, ROW(p.*) = ROW(q.*) AS listed,
  p IS DISTINCT FROM q AS differs FROM pair p, pair q ORDER BY 1, 2, 3, 4;
SELECT p.*, q IS NULL AS empty, q IS NOT NULL AS filled, p = q AS equal, p IS DISTINCT FROM q AS differs
  FROM pair p LEFT JOIN pair q ON q.b = p.b ORDER BY 1, 2;
SELECT count(p), count(q.*) FROM pair p LEFT JOIN pair q ON q.b = p.b;
SELECT * FROM pair p WHERE p = ROW(1, NULL::text);
SELECT * FROM pair p, pair_rest r WHERE p = r;

SELECT tableoid::regclass, * FROM pair WHERE ctid = '(0,1)' ORDER BY a;
SELECT * FROM pair_low WHERE ctid = ANY ('{"(0,2)","(0,2)","(0,0)","(0,200)","(99,1)",NULL}');
SELECT count(*) FROM pair WHERE ctid > '(0,1)' AND ctid < '(1,0)';
SELECT ctid, count(*) FROM pair GROUP BY ctid ORDER BY ctid DESC;
SELECT min(ctid), max(ctid) FROM pair;
SELECT '(1)'::tid;
UPDATE pair SET ctid = '(0,1)';
UPDATE pair SET b = 'y' WHERE ctid = '(0,2)' RETURNING old.ctid, old.ctid <> new.ctid AS moved, ctid = new.ctid AS same;
SELECT * FROM pair WHERE ctid = '(0,2)';

UPDATE pair SET a = a + 20 WHERE b = 'x' RETURNING old.tableoid::regclass, new.tableoid::regclass, old.*, new.*, *;
INSERT INTO pair VALUES (2, 'z') RETURNING old.*, old.ctid, old IS NULL AS fresh, new.b;
DELETE FROM pair WHERE a = 2 RETURNING new.*, new.tableoid, (SELECT old.a + count(*) FROM pair);
UPDATE pair AS old SET b = 'w' WHERE a = 1 RETURNING old.b, new.b;
UPDATE pair SET b = old.b;
