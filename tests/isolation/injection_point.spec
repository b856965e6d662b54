# Pauses an UPDATE between pruning and locking, from SQL, and adds a CHECK to its partition there.
setup
{
  CREATE TABLE tank (id int, level int) PARTITION BY LIST (id);
  CREATE TABLE tank_1 PARTITION OF tank FOR VALUES IN (1);
  CREATE TABLE tank_2 PARTITION OF tank FOR VALUES IN (2);
  INSERT INTO tank VALUES (1, 0), (2, 0);
  CREATE TABLE armed (pid int);
}
teardown { DROP TABLE tank, armed; }

session writer
setup
{
  SET execlab.preset = best;
  SET plan_cache_mode = force_generic_plan;
  PREPARE fill(int, int) AS UPDATE tank SET level = $2 WHERE id = $1;
}
step warm { EXECUTE fill(1, 5); }
step arm { INSERT INTO armed SELECT execlab_injection_arm('after-pruning-before-locks'); }
step overfill { EXECUTE fill(1, 50); }
teardown { DEALLOCATE fill; }

session owner
step look { SELECT execlab_injection_paused_at(pid) FROM armed; }
step restrict { ALTER TABLE tank_1 ADD CONSTRAINT brim CHECK (level < 10); }
step resume { SELECT execlab_injection_resume(pid) FROM armed; }

# The second validity check finds the plan stale, so the new constraint is obeyed.
permutation warm arm overfill look restrict resume
