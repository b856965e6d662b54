# Each way of giving up a wait. The one who gave up leaves the queue, and loses its own locks.
setup
{
  CREATE TABLE desk (id int PRIMARY KEY, guest text);
  INSERT INTO desk VALUES (1, NULL), (2, NULL);
}
teardown { DROP TABLE desk; }

session first
setup { BEGIN; }
step f_book { UPDATE desk SET guest = 'first' WHERE id = 1; }
step f_add { INSERT INTO desk VALUES (3, 'first'); }
step f_other { UPDATE desk SET guest = 'first' WHERE id = 2; }
step f_commit { COMMIT; }

session second
setup { BEGIN; UPDATE desk SET guest = 'second' WHERE id = 2; }
step s_lock_timeout { SET LOCAL lock_timeout = '10ms'; }
step s_statement_timeout { SET LOCAL statement_timeout = '50ms'; }
step s_book { UPDATE desk SET guest = 'second' WHERE id = 1; }
step s_add { INSERT INTO desk VALUES (3, 'second') ON CONFLICT DO NOTHING; }
step s_truncate { TRUNCATE desk; }
step s_row_nowait { SELECT * FROM desk WHERE id = 1 FOR SHARE NOWAIT; }
step s_table_nowait { LOCK desk IN SHARE MODE NOWAIT; }
step s_skip { SELECT * FROM desk ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED; }
step s_end { COMMIT; }

permutation f_book s_lock_timeout s_book(*) s_end f_other f_commit
permutation f_add s_lock_timeout s_add(*) s_end f_commit
permutation f_book s_statement_timeout s_truncate(*) s_end f_other f_commit
permutation f_book s_row_nowait f_other s_end f_commit
permutation f_book s_table_nowait s_end f_commit
permutation f_book s_skip s_end f_commit
