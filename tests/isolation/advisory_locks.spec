# Advisory locks queue, outlast a transaction, deadlock with other locks, and can be cancelled.
setup { CREATE TABLE t (k int); }
teardown { DROP TABLE t; }

session one
setup { SET deadlock_timeout = '100s'; }
step hold { BEGIN; SELECT pg_advisory_lock(1); ROLLBACK; }
step share { SELECT pg_advisory_lock_shared(1); }
step free { SELECT pg_advisory_unlock(1); }
step read { SELECT * FROM t; }
step look {
  SELECT state, wait_event_type, wait_event, trim(query) FROM pg_stat_activity
  WHERE application_name = 'second';
}
step cancel { SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE application_name = 'second'; }
teardown { SELECT pg_advisory_unlock_all(); }

session two
setup { SET application_name = 'second'; SET deadlock_timeout = '10ms'; }
step try { SELECT pg_try_advisory_lock(1), pg_try_advisory_xact_lock_shared(1), pg_try_advisory_xact_lock(0, 1); }
step wait { SELECT pg_advisory_xact_lock(1); }
step lock { BEGIN; LOCK t; }
step stop { ROLLBACK; }
teardown { SELECT pg_advisory_unlock_all(); }

permutation hold try wait look free look
permutation share try
permutation hold lock look wait(cancel) cancel stop free try
permutation hold lock read(wait) wait(*) stop
