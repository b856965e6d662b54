# After a wait, a row that was found through a key is tested against the rows that led to it.
setup
{
  CREATE TABLE job (id int PRIMARY KEY, state int) PARTITION BY RANGE (id);
  CREATE TABLE job_1 PARTITION OF job FOR VALUES FROM (0) TO (10);
  CREATE TABLE job_2 PARTITION OF job FOR VALUES FROM (10) TO (20);
  INSERT INTO job VALUES (1, 0), (2, 0), (11, 0), (12, 0);
  CREATE TABLE pick (id int PRIMARY KEY, job int);
  INSERT INTO pick VALUES (1, 1), (2, 3);
}
teardown { DROP TABLE job, pick; }

session first
setup { BEGIN; }
step f_finish { UPDATE job SET state = 1 WHERE id IN (1, 12); }
step f_renumber { UPDATE job SET id = 3 WHERE id = 1; }
step f_commit { COMMIT; }

session second
step s_in { UPDATE job SET state = state + 10 WHERE id IN (SELECT job FROM pick) RETURNING *; }
step s_from { UPDATE job j SET state = state + 10 FROM pick p WHERE j.id = p.job AND p.id = 1 RETURNING *; }
step s_newest { SELECT * FROM job WHERE state = 0 ORDER BY id DESC LIMIT 2 FOR UPDATE; }
step s_wrapped { SELECT * FROM (SELECT id, state + 1 AS next FROM job WHERE state = 0) s ORDER BY id, next LIMIT 2 FOR UPDATE; }
step s_claim { UPDATE job SET state = 5 WHERE id IN (SELECT id FROM job ORDER BY id LIMIT 2 FOR UPDATE SKIP LOCKED) RETURNING *; }

permutation f_finish s_in f_commit
permutation f_renumber s_in f_commit
permutation f_finish s_from f_commit
permutation f_renumber s_from f_commit
permutation f_finish s_newest f_commit
permutation f_finish s_wrapped f_commit
permutation f_finish s_claim f_commit
