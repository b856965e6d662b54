-- pgbench -t n: n rounds of filling ten tables and emptying them by DELETE. No file is replaced,
-- but dead rows pile up, so the time per round grows with n unless they are reclaimed.
BEGIN;
INSERT INTO foo0.foo0 SELECT * FROM generate_series(1, 10);
INSERT INTO foo1.foo1 SELECT * FROM generate_series(1, 10);
INSERT INTO foo2.foo2 SELECT * FROM generate_series(1, 10);
INSERT INTO foo3.foo3 SELECT * FROM generate_series(1, 10);
INSERT INTO foo4.foo4 SELECT * FROM generate_series(1, 10);
INSERT INTO foo5.foo5 SELECT * FROM generate_series(1, 10);
INSERT INTO foo6.foo6 SELECT * FROM generate_series(1, 10);
INSERT INTO foo7.foo7 SELECT * FROM generate_series(1, 10);
INSERT INTO foo8.foo8 SELECT * FROM generate_series(1, 10);
INSERT INTO foo9.foo9 SELECT * FROM generate_series(1, 10);
COMMIT;
BEGIN;
DELETE FROM foo0.foo0;
DELETE FROM foo1.foo1;
DELETE FROM foo2.foo2;
DELETE FROM foo3.foo3;
DELETE FROM foo4.foo4;
DELETE FROM foo5.foo5;
DELETE FROM foo6.foo6;
DELETE FROM foo7.foo7;
DELETE FROM foo8.foo8;
DELETE FROM foo9.foo9;
COMMIT;
