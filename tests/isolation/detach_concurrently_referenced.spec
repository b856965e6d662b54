# Once its detach has begun, a partition's rows cannot be referenced, even by a snapshot that still sees them.
setup
{
  CREATE TABLE kind (id int PRIMARY KEY) PARTITION BY LIST (id);
  CREATE TABLE kind_1 PARTITION OF kind FOR VALUES IN (1);
  CREATE TABLE thing (kind int REFERENCES kind);
  INSERT INTO kind VALUES (1);
}
teardown { DROP TABLE thing, kind; DROP TABLE IF EXISTS kind_1; }

session user
step u_begin { BEGIN; }
step u_begin_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step u_read { SELECT * FROM kind; }
step u_refer { INSERT INTO thing VALUES (1); }
step u_commit { COMMIT; }

session detacher
step d_detach { ALTER TABLE kind DETACH PARTITION kind_1 CONCURRENTLY; }

permutation u_begin u_read d_detach u_refer u_commit
permutation u_begin_repeatable u_read d_detach u_read u_refer u_commit
permutation u_begin u_refer d_detach u_commit
