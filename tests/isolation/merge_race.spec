# MERGE meets a row that another transaction is changing. It decides again for the newest version,
# and a row that has gone, or no longer joins, counts as not matched.
setup
{
  CREATE TABLE stock (item int, depot int, amount int) PARTITION BY LIST (depot);
  CREATE TABLE stock_1 PARTITION OF stock FOR VALUES IN (1);
  CREATE TABLE stock_2 PARTITION OF stock FOR VALUES IN (2);
  INSERT INTO stock VALUES (1, 1, 10);
  CREATE VIEW low_stock AS SELECT * FROM stock WHERE amount < 50;
}
teardown { DROP VIEW low_stock; DROP TABLE stock; }

session rival
setup { BEGIN; }
step add { UPDATE stock SET amount = amount + 1; }
step fill { UPDATE stock SET amount = 100; }
step rekey { UPDATE stock SET item = 2; }
step move { UPDATE stock SET depot = 2; }
step remove { DELETE FROM stock; }
step commit { COMMIT; }

session merger
setup { BEGIN; }
step repeatable { SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; }
step merge
{
  MERGE INTO stock s USING (VALUES (1, 5)) d (item, amount) ON s.item = d.item
    WHEN MATCHED AND s.amount >= 100 THEN DELETE
    WHEN MATCHED THEN UPDATE SET amount = s.amount + d.amount
    WHEN NOT MATCHED THEN INSERT VALUES (d.item, 2, d.amount);
}
step merge_twice
{
  MERGE INTO stock s USING (VALUES (1), (1)) d (item) ON s.item = d.item
    WHEN MATCHED THEN UPDATE SET amount = 0;
}
step through_view { UPDATE low_stock SET amount = amount * 2 RETURNING *; }
step claim
{
  WITH next AS (SELECT item FROM stock WHERE amount < 50 FOR UPDATE),
    taken AS (UPDATE stock SET amount = amount + 1000 WHERE item IN (SELECT item FROM next) RETURNING *)
  SELECT * FROM taken;
}
step by_address { DELETE FROM stock WHERE ctid = ANY (ARRAY(SELECT ctid FROM stock)) RETURNING *; }
step finish { COMMIT; }
step look { SELECT * FROM stock ORDER BY item; }

permutation add merge commit finish look
permutation fill merge commit finish look
permutation rekey merge commit finish look
permutation remove merge commit finish look
permutation move merge commit finish look
permutation add merge_twice commit finish look
permutation repeatable add merge commit finish look
permutation repeatable remove merge commit finish look
permutation add through_view commit finish
permutation fill through_view commit finish
permutation add claim commit finish
permutation fill claim commit finish
permutation add by_address commit finish
