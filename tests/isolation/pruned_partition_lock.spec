# A lock on a partition that pruning removes stops a generic plan only if it locks every partition.
setup
{
  CREATE TABLE shelf (id int, books int) PARTITION BY LIST (id);
  CREATE TABLE shelf_1 PARTITION OF shelf FOR VALUES IN (1);
  CREATE TABLE shelf_2 PARTITION OF shelf FOR VALUES IN (2);
  INSERT INTO shelf VALUES (1, 0), (2, 0);
}
teardown { DROP TABLE shelf; }

session holder
step lock_pruned { BEGIN; LOCK shelf_2; }
step lock_survivor { BEGIN; LOCK shelf_1; }
step release { COMMIT; }

session writer
setup
{
  SET execlab.preset = best;
  SET plan_cache_mode = force_generic_plan;
  PREPARE add_book(int) AS UPDATE shelf SET books = books + 1 WHERE id = $1;
}
step lock_all { SET execlab.plan_locking = 'all'; }
step lock_after_pruning { SET execlab.plan_locking = after_pruning; }
step add { EXECUTE add_book(1); }
teardown { DEALLOCATE add_book; }

permutation lock_all add lock_pruned add release
permutation lock_after_pruning add lock_pruned add release
permutation lock_after_pruning add lock_survivor add release
