-- pgbench -t n: n rounds of filling ten tables and truncating them. If cancelling a file's pending sync
-- scans all pending entries, the time per round grows with the rounds since the last checkpoint.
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
TRUNCATE TABLE foo0.foo0;
TRUNCATE TABLE foo1.foo1;
TRUNCATE TABLE foo2.foo2;
TRUNCATE TABLE foo3.foo3;
TRUNCATE TABLE foo4.foo4;
TRUNCATE TABLE foo5.foo5;
TRUNCATE TABLE foo6.foo6;
TRUNCATE TABLE foo7.foo7;
TRUNCATE TABLE foo8.foo8;
TRUNCATE TABLE foo9.foo9;
COMMIT;
