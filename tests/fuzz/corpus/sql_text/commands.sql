SET LOCAL plan_cache_mode = force_generic_plan
PREPARE q (int) AS UPDATE p SET d = NULL WHERE a = $1
EXECUTE q (1 + 1)
EXPLAIN (ANALYZE, WORK) SELECT * FROM p JOIN t ON t.a = p.a WHERE p.a < (SELECT 2)
CREATE SEQUENCE s AS smallint START 5 INCREMENT -1 MINVALUE 1 MAXVALUE 9 OWNED BY t.a
SELECT nextval('s'), * FROM pg_locks, pg_class LIMIT 2
LOCK t IN SHARE MODE
SHOW search_path
