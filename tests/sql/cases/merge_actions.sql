-- MERGE: the order of its clauses, what each can see, views with check options, and rights.
CREATE TABLE bin (id int, zone int, amount int DEFAULT 1 CHECK (amount < 100), serial int GENERATED ALWAYS AS IDENTITY,
  PRIMARY KEY (id, zone)) PARTITION BY LIST (zone);
CREATE TABLE bin_1 PARTITION OF bin FOR VALUES IN (1);
CREATE TABLE bin_2 PARTITION OF bin FOR VALUES IN (2);
CREATE TABLE load (id int, zone int, amount int);
INSERT INTO bin VALUES (1, 1, 10), (2, 1, 20), (3, 2, 30);
INSERT INTO load VALUES (1, 1, 5), (2, 1, NULL), (4, 2, 40);
\set QUIET off
MERGE INTO bin b USING load l ON b.id = l.id AND b.zone = l.zone
  WHEN NOT MATCHED THEN INSERT VALUES (l.*)
  WHEN MATCHED AND l.amount > 0 THEN UPDATE SET amount = b.amount + l.amount
  WHEN MATCHED THEN UPDATE SET zone = 2, amount = DEFAULT;
MERGE INTO bin USING (VALUES (9, 1)) v (id, zone) ON false WHEN NOT MATCHED THEN INSERT VALUES (id, zone);
MERGE INTO bin_1 b USING load l ON b.id = l.id WHEN MATCHED THEN DO NOTHING WHEN NOT MATCHED THEN DO NOTHING;
WITH l AS (SELECT id FROM load WHERE amount > 30)
MERGE INTO bin USING l JOIN load USING (id) ON bin.id = l.id
  WHEN MATCHED AND EXISTS (SELECT FROM load WHERE load.amount = bin.amount) THEN DELETE;
\set QUIET on
SELECT tableoid::regclass, * FROM bin ORDER BY id;
MERGE INTO bin b USING (VALUES (1), (1)) v (id) ON b.id = v.id WHEN MATCHED THEN DELETE;
MERGE INTO bin b USING (VALUES (1), (1)) v (id) ON b.id = v.id WHEN MATCHED THEN UPDATE SET zone = 2;
MERGE INTO bin b USING (VALUES (7), (7)) v (id) ON b.id = v.id WHEN NOT MATCHED THEN INSERT VALUES (id, 1);
MERGE INTO bin_1 b USING load l ON b.id = l.id WHEN MATCHED THEN UPDATE SET zone = 2;
MERGE INTO bin b USING load l ON b.id = l.id WHEN MATCHED THEN UPDATE SET amount = 100;
MERGE INTO bin b USING load l ON false WHEN NOT MATCHED THEN INSERT DEFAULT VALUES;
MERGE INTO bin b USING load l ON false WHEN NOT MATCHED THEN INSERT VALUES (l.id + 10, 1, 1, 1);
MERGE INTO bin b USING load l ON false WHEN NOT MATCHED THEN INSERT VALUES (b.id, 1);
MERGE INTO bin b USING load l ON true WHEN MATCHED THEN DELETE WHEN MATCHED AND false THEN DELETE;
MERGE INTO bin b USING load l ON true WHEN MATCHED AND sum(1) > 0 THEN DELETE;
MERGE INTO bin b USING load l ON true WHEN MATCHED THEN UPDATE SET amount = amount;
MERGE INTO bin USING bin ON true WHEN MATCHED THEN DELETE;

CREATE VIEW small AS SELECT amount, id, zone FROM bin WHERE amount < 20;
CREATE VIEW first_zone AS SELECT * FROM small WHERE zone = 1 WITH LOCAL CHECK OPTION;
INSERT INTO first_zone VALUES (50, 20, 1);
INSERT INTO first_zone VALUES (5, 21, 2);
UPDATE first_zone SET zone = 2 WHERE id = 9;
ALTER VIEW first_zone SET (check_option = cascaded);
INSERT INTO first_zone VALUES (NULL, 21, 1);
INSERT INTO first_zone VALUES (5, 9, 1) ON CONFLICT (id, zone) DO UPDATE SET amount = 50;
MERGE INTO first_zone f USING load l ON f.id = l.id WHEN MATCHED THEN UPDATE SET amount = 50;
MERGE INTO first_zone f USING (VALUES (1), (3)) v (id) ON f.id = v.id
  WHEN MATCHED THEN UPDATE SET amount = 0 WHEN NOT MATCHED THEN INSERT VALUES (0, v.id, 1);
SELECT id, zone, amount FROM bin ORDER BY id, zone;

CREATE ROLE merge_guest;
GRANT SELECT ON load TO merge_guest;
GRANT SELECT (zone), UPDATE (amount) ON bin TO merge_guest;
SET ROLE merge_guest;
MERGE INTO bin b USING load l ON b.zone = 9 WHEN MATCHED THEN UPDATE SET amount = 0;
MERGE INTO bin b USING load l ON b.zone = 9 WHEN MATCHED THEN UPDATE SET amount = b.amount;
MERGE INTO bin b USING load l ON b.zone = 9 WHEN MATCHED THEN DELETE;
MERGE INTO bin b USING load l ON b.zone = 9 WHEN NOT MATCHED AND false THEN INSERT VALUES (1, 1);
RESET ROLE;
DROP OWNED BY merge_guest;
DROP ROLE merge_guest;
