-- pgbench -t n: n rounds of filling ten tables and emptying them. The simple protocol pastes in
-- the command. TRUNCATE replaces files: if cancelling a file's pending sync scans all pending
-- entries, the time per round grows with the rounds since the last checkpoint. DELETE replaces
-- none, but dead rows pile up, so the time per round grows with n unless they are reclaimed.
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
:empty foo0.foo0;
:empty foo1.foo1;
:empty foo2.foo2;
:empty foo3.foo3;
:empty foo4.foo4;
:empty foo5.foo5;
:empty foo6.foo6;
:empty foo7.foo7;
:empty foo8.foo8;
:empty foo9.foo9;
COMMIT;
