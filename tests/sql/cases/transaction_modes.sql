-- A chain keeps its modes, even through a failure, and they end with it.
CREATE TABLE note (a int);
BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY;
COMMIT AND CHAIN;
INSERT INTO note VALUES (1);
ROLLBACK AND CHAIN;
SELECT current_setting('transaction_isolation') AS level, current_setting('transaction_read_only') AS read_only;
INSERT INTO note VALUES (2);
ROLLBACK;
SELECT current_setting('transaction_isolation') AS level, current_setting('transaction_read_only') AS read_only;
SHOW default_transaction_read_only;
INSERT INTO note VALUES (3);
SELECT * FROM note;
