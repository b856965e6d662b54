# Locks that are stronger, or weaker, than the statement suggests.
setup
{
  CREATE TABLE owner (id int PRIMARY KEY, age int);
  CREATE TABLE pet (owner int, meals int) PARTITION BY LIST (owner);
  CREATE TABLE pet_all PARTITION OF pet DEFAULT;
  INSERT INTO owner VALUES (1, 30), (2, 40);
  INSERT INTO pet VALUES (1, 0);
  ALTER TABLE pet ADD CONSTRAINT owned FOREIGN KEY (owner) REFERENCES owner NOT VALID;
}
teardown { DROP TABLE pet, owner; }

session a
setup { BEGIN; }
step a_hold { SELECT * FROM owner WHERE id = 1 FOR UPDATE; }
step a_age { UPDATE owner SET age = 31 WHERE id = 1; }
step a_feed { UPDATE pet SET meals = meals + 1; }
step a_validate { ALTER TABLE pet VALIDATE CONSTRAINT owned; }
step a_analyze { ANALYZE pet; }
step a_unique { ALTER TABLE pet ADD UNIQUE (owner); }
step a_commit { COMMIT; }

session b
step b_key_share { SELECT * FROM owner WHERE id = 1 FOR KEY SHARE; }
step b_hold { SELECT * FROM owner WHERE id = 1 FOR UPDATE; }
step b_write { INSERT INTO pet_all VALUES (2, 0); UPDATE owner SET age = 41 WHERE id = 2; }
step b_index { CREATE INDEX ON pet_all (meals); }
step b_read { SELECT * FROM pet_all; }

# An update under FOR UPDATE counts as one of the key, so FOR KEY SHARE gets the new version.
permutation a_age b_key_share a_commit
permutation a_hold a_age b_key_share a_commit
# The second update of a row checks its foreign key again, and so locks the referenced row.
permutation a_feed b_hold a_feed b_hold a_commit
# Validation lets writers pass at both ends, and ANALYZE stops DDL alone.
permutation a_validate b_write a_commit
permutation a_analyze b_write b_index a_commit
permutation a_unique b_read a_commit
