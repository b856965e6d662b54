# A statement waits for a table lock. Which of the holder's rows does it then see?
setup
{
  CREATE TABLE shelf (aisle int, tins int) PARTITION BY LIST (aisle);
  CREATE TABLE shelf_1 PARTITION OF shelf FOR VALUES IN (1);
  CREATE TABLE shelf_2 PARTITION OF shelf FOR VALUES IN (2);
  INSERT INTO shelf VALUES (1, 10), (2, 20);
}
teardown { DROP TABLE shelf; }

session stocker
setup { BEGIN; }
step s_add { LOCK shelf_1; UPDATE shelf_1 SET tins = 11; INSERT INTO shelf_1 VALUES (1, 12); }
step s_refill { TRUNCATE shelf_1; INSERT INTO shelf_1 VALUES (1, 99); }
step s_index { CREATE INDEX ON shelf_1 (aisle); }
step s_commit { COMMIT; }

session shopper
setup
{
  SET plan_cache_mode = force_generic_plan;
  PREPARE look(int) AS SELECT tins FROM shelf WHERE aisle = $1 ORDER BY tins;
  PREPARE hold(int) AS SELECT tins FROM shelf WHERE aisle = $1 FOR UPDATE;
  PREPARE take(int) AS UPDATE shelf SET tins = tins - 1 WHERE aisle = $1 RETURNING tins;
}
step warm { EXECUTE look(2); }
step look { EXECUTE look(1); }
step hold { EXECUTE hold(1); }
step take { EXECUTE take(1); }
step plain { SELECT tins FROM shelf WHERE aisle = 1 ORDER BY tins; }
teardown { DEALLOCATE ALL; }

# EXECUTE of a SELECT keeps the snapshot from before the wait, through a new plan and index too.
permutation warm s_add look s_commit look
permutation warm s_add s_index look s_commit
permutation warm s_refill look s_commit look
permutation s_add hold s_commit
# Any other statement takes its snapshot afterwards.
permutation s_refill take s_commit
permutation s_refill plain s_commit
