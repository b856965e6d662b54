# DETACH CONCURRENTLY waits for the parent's users without blocking new ones, and FINALIZE ends one that was cut short.
setup
{
  CREATE TABLE kind (id int PRIMARY KEY);
  CREATE TABLE t (k int, kind int REFERENCES kind) PARTITION BY LIST (k);
  CREATE TABLE t_1 PARTITION OF t FOR VALUES IN (1);
  CREATE TABLE t_2 PARTITION OF t FOR VALUES IN (2);
  CREATE TABLE other (a int);
  INSERT INTO kind VALUES (1);
  INSERT INTO t VALUES (1, NULL), (2, NULL);
}
teardown { DROP TABLE IF EXISTS t, t_1, t_2, kind, other; }

session old
setup { SET plan_cache_mode = force_generic_plan; PREPARE upto(int) AS SELECT k FROM t WHERE k <= $1 ORDER BY k; }
step o_begin { BEGIN; }
step o_begin_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step o_read_first { SELECT k FROM t WHERE k = 1; }
step o_read { SELECT k FROM t ORDER BY k; }
step o_execute { EXECUTE upto(2); }
step o_insert { INSERT INTO t VALUES (2, NULL); }
step o_commit { COMMIT; }
teardown { DEALLOCATE upto; }

session detacher
setup { RESET lock_timeout; }
step d_impatient { SET lock_timeout = '20ms'; }
step d_detach { ALTER TABLE t DETACH PARTITION t_2 CONCURRENTLY; }
step d_patient { RESET lock_timeout; }
step d_finalize { ALTER TABLE t DETACH PARTITION t_2 FINALIZE; }

session new
step n_read { SELECT k FROM t ORDER BY k; }
step n_insert { INSERT INTO t VALUES (2, NULL); }
step n_pending { SELECT inhrelid::regclass::text, inhdetachpending FROM pg_inherits WHERE inhparent = 't'::regclass ORDER BY 1; }
step n_tree { SELECT relid FROM pg_partition_tree('t'); }
step n_inside { INSERT INTO t_2 VALUES (2, NULL); }
step n_outside { INSERT INTO t_2 VALUES (3, NULL); }
step n_overlap { CREATE TABLE t_3 PARTITION OF t FOR VALUES IN (2); }
step n_alter { ALTER TABLE t_2 ALTER kind SET DEFAULT 1; }
step n_second { ALTER TABLE t DETACH PARTITION t_1 CONCURRENTLY; }
step n_plain { ALTER TABLE t DETACH PARTITION t_2; }
step n_truncate { TRUNCATE t; }
step n_read_leaf { SELECT k FROM t_2; }
step n_drop { DROP TABLE t; }

permutation o_begin o_execute d_detach n_read n_insert o_execute o_read o_commit n_pending
permutation o_begin o_read_first d_detach o_insert o_commit n_read_leaf
permutation o_begin_repeatable o_read_first d_detach n_read o_read o_execute o_insert o_commit o_execute n_read_leaf
permutation o_begin o_read d_impatient d_detach(*) d_patient o_commit n_pending n_tree n_inside n_outside n_overlap n_alter n_second n_plain n_truncate d_finalize n_read_leaf n_pending
permutation o_begin o_read d_impatient d_detach(*) d_patient d_finalize n_read o_commit n_pending
permutation o_begin o_read d_impatient d_detach(*) d_patient o_commit n_drop n_read_leaf
