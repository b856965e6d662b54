# A reference races with a change to the row that it refers to.
setup
{
  CREATE TABLE parent (id int PRIMARY KEY, name text, tag int);
  CREATE INDEX ON parent (tag);
  CREATE TABLE child (id int, parent int REFERENCES parent ON UPDATE CASCADE ON DELETE CASCADE);
  CREATE TABLE holder (parent int REFERENCES parent);
  INSERT INTO parent VALUES (1, 'a', 0), (2, 'b', 0);
  INSERT INTO child VALUES (1, 1);
}
teardown { DROP TABLE child, holder, parent; }

session a
setup { BEGIN; }
step a_refer { INSERT INTO child VALUES (5, 2); }
step a_repoint { UPDATE child SET parent = 2 WHERE id = 1; }
step a_unrefer { DELETE FROM child WHERE id = 1; }
step a_hold { INSERT INTO holder VALUES (2); }
step a_retag { UPDATE parent SET tag = tag + 1; }
step a_rekey { UPDATE parent SET id = id + 10; }
step a_remove { DELETE FROM parent; }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
step b_begin { BEGIN; }
step b_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_refer { INSERT INTO child VALUES (5, 2); }
step b_retag { UPDATE parent SET tag = tag + 1; }
step b_rekey { UPDATE parent SET id = id + 10; }
step b_remove { DELETE FROM parent; }
step b_commit { COMMIT; }
step b_show { SELECT * FROM child ORDER BY id; }

permutation b_begin a_refer b_remove a_commit b_commit b_show
permutation b_repeatable a_refer b_remove a_commit b_commit b_show
permutation b_begin a_refer b_rekey a_commit b_commit b_show
permutation b_begin a_hold b_remove a_commit b_commit b_show
permutation b_begin a_hold b_remove a_rollback b_commit b_show
permutation b_begin a_hold b_retag a_commit b_commit b_show
permutation b_repeatable a_retag b_refer a_commit b_commit b_show
permutation b_begin a_remove b_refer a_commit b_commit b_show
permutation b_repeatable a_rekey b_refer a_commit b_commit b_show
permutation b_begin a_repoint b_remove a_commit b_commit b_show
permutation b_begin a_unrefer b_rekey a_commit b_commit b_show
