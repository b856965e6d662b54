-- VERBOSE and BUFFERS, and pruning at start-up on an application's own setting.
CREATE TABLE note (tenant int, body text) PARTITION BY LIST (tenant);
CREATE TABLE note_1 PARTITION OF note FOR VALUES IN (1);
CREATE TABLE note_2 PARTITION OF note FOR VALUES IN (2);
INSERT INTO note VALUES (1, 'one'), (2, 'two');
EXPLAIN (VERBOSE, COSTS off) SELECT * FROM note_1 WHERE body = 'one';
EXPLAIN (VERBOSE, COSTS off) SELECT tenant + 1, body FROM note WHERE body <> '';
EXPLAIN (VERBOSE, COSTS off) SELECT count(*), max(body) FROM note_2 n WHERE tenant > 0 AND body > '' HAVING min(tenant) > 1;
EXPLAIN (ANALYZE, BUFFERS, COSTS off, TIMING off, SUMMARY off) SELECT * FROM note_1 WHERE body = 'one';
SET shop.tenant = 2;
EXPLAIN (COSTS off) SELECT * FROM note WHERE tenant = current_setting('shop.tenant')::int;
