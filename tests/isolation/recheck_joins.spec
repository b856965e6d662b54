# What a statement waits for, and what it sees of its other tables afterwards.
setup
{
  CREATE TABLE item (id int PRIMARY KEY, kind int, n int) PARTITION BY RANGE (id);
  CREATE TABLE item_a PARTITION OF item FOR VALUES FROM (0) TO (10);
  CREATE TABLE item_b (n int, kind int, id int NOT NULL);
  ALTER TABLE item ATTACH PARTITION item_b FOR VALUES FROM (10) TO (20);
  CREATE TABLE kind (kind int, name text);
  INSERT INTO item VALUES (1, 1, 0), (11, 1, 0);
  INSERT INTO kind VALUES (1, 'one'), (2, 'two');
}
teardown { DROP TABLE item, kind; }

session writer
setup { BEGIN; }
step change_kind { UPDATE item SET kind = 2, n = n + 1 WHERE id = 11; }
step change_n { UPDATE item SET n = n + 5 WHERE id = 11; }
step share_key { SELECT id FROM item WHERE id = 11 FOR KEY SHARE; }
step lock_and_add { LOCK item; INSERT INTO item VALUES (12, 2, 0); }
step commit { COMMIT; }

session reader
step left_join { SELECT id, item.kind, n, name FROM item LEFT JOIN kind ON kind.kind = item.kind ORDER BY id FOR UPDATE OF item; }
step inner_join { SELECT id, n, name FROM item JOIN kind USING (kind) ORDER BY id FOR UPDATE; }
step subquery { SELECT * FROM (SELECT id, n FROM item) s WHERE n = 0 ORDER BY id FOR UPDATE; }
step update_from { UPDATE item SET n = n + 10 FROM kind WHERE kind.kind = item.kind AND id = 11 RETURNING id, n, name; }
step update_scalar { UPDATE item SET n = n + (SELECT length(name) * kind FROM kind WHERE kind.kind = item.kind) WHERE id = 11 RETURNING id, n; }
step set_key { UPDATE item SET id = 11 WHERE id = 11; }
step upsert_key { INSERT INTO item VALUES (11, 1, 1) ON CONFLICT (id) DO UPDATE SET id = excluded.id; }
step count { SELECT count(*) FROM item; }
step begin_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step end { COMMIT; }

permutation change_kind left_join commit
permutation change_n left_join commit
permutation change_kind inner_join commit
permutation change_n subquery commit
permutation change_kind update_from commit
permutation change_n update_from commit
permutation change_kind update_scalar commit
permutation share_key set_key commit
permutation share_key upsert_key commit
permutation lock_and_add count commit
permutation lock_and_add begin_repeatable count commit end
