-- DO blocks. Notices show only their SQLSTATE here, so each block writes what it saw into a table.
\pset format unaligned
\pset null NULL
CREATE TABLE seen (id serial, what text);
CREATE TABLE item (a int PRIMARY KEY, b text);
INSERT INTO item VALUES (1, 'one'), (2, 'two'), (3, NULL);
DO $$
<<top>>
DECLARE
  n int := 1;
  twice CONSTANT numeric(4, 1) NOT NULL DEFAULT n * 2.26;
  "Day" date = '2026-01-31';
  words text[] := '{x,y}';
  word varchar(1);
BEGIN
  INSERT INTO seen (what) VALUES (concat_ws(' ', n, twice, "Day" + 1, word IS NULL, found));
  <<outer_loop>>
  FOR i IN REVERSE 7..1 BY 2 LOOP
    DECLARE
      n int;
    BEGIN
      n := coalesce(n, 0) + i;
      top.n = top.n + n;
      FOREACH word IN ARRAY words LOOP
        CONTINUE outer_loop WHEN i = 5;
        EXIT outer_loop WHEN outer_loop.i = 3 AND word = 'y';
        INSERT INTO seen (what) VALUES (i || word || n);
      END LOOP;
    END;
  END LOOP;
  WHILE n < 20 LOOP
    n := n + 1.5;
    IF n = 18 THEN
      INSERT INTO seen (what) VALUES ('if');
    ELSIF NULL THEN
      RETURN;
    ELSIF count(*) = 3 FROM item THEN
      INSERT INTO seen (what) VALUES ('elsif ' || n);
    ELSE
      NULL;
    END IF;
  END LOOP;
  <<early>>
  BEGIN
    LOOP
      EXIT early;
    END LOOP;
    RAISE 'not reached';
  END;
  FOR i IN 2147483646..2147483647 LOOP
    n := i;
  END LOOP;
  INSERT INTO seen (what) VALUES (n);
  RETURN;
  RAISE 'not reached';
END $$;
DO LANGUAGE plpgsql $$
DECLARE
  r record;
  x int;
  y text;
  changed bigint;
BEGIN
  FOR r IN SELECT * FROM item ORDER BY a LOOP
    EXECUTE format('CREATE TABLE made_%s (v int); INSERT INTO made_%1$s VALUES ($1)', r.a) USING r.a * 10;
    DELETE FROM item WHERE a = r.a + 1 AND r.b = 'two';
    INSERT INTO seen (what) VALUES (concat_ws(' ', r.a, r.b, found));
  END LOOP;
  FOR x, y IN EXECUTE 'SELECT v, $1 FROM made_2' USING 'given' LOOP
    INSERT INTO seen (what) VALUES (x || y);
  END LOOP;
  SELECT b, a INTO y, x FROM item ORDER BY a DESC;
  SELECT 'z' AS a INTO STRICT r;
  INSERT INTO seen (what) VALUES (x || y || r.a);
  SELECT a INTO x FROM item WHERE false;
  INSERT INTO seen (what) VALUES (concat_ws(' ', x IS NULL, found));
  UPDATE item SET b = y;
  GET DIAGNOSTICS changed = ROW_COUNT;
  INSERT INTO item VALUES (9) RETURNING a INTO x;
  EXECUTE 'SELECT 4.5 + ' || x INTO y;
  PERFORM FROM item WHERE a > x;
  EXECUTE 'SELECT 1';
  INSERT INTO seen (what) VALUES (concat_ws(' ', changed, y, found));
  LOCK item;
  DO $inner$ BEGIN INSERT INTO seen (what) VALUES ('inner'); END $inner$;
  ASSERT x = 9, 'x';
  RAISE NOTICE '% %%', x;
  RAISE WARNING 'w';
  RAISE INFO 'i';
  RAISE DEBUG 'd';
END $$;
SELECT what FROM seen ORDER BY id;

DO $$ BEGIN DELETE FROM item; RAISE SQLSTATE '22012'; END $$;
SELECT count(*) FROM item;
DO $$ BEGIN RAISE 'x' USING ERRCODE = 'AB123', HINT = 'h'; END $$;
DO $$ BEGIN RAISE 'x' USING HINT = NULL; END $$;
DO $$ BEGIN RAISE 'x %'; END $$;
DO $$ BEGIN ASSERT 1 > 2; END $$;
DO $$ DECLARE a int; BEGIN PERFORM a FROM item; END $$;
DO $$ DECLARE x int; BEGIN SELECT a INTO STRICT x FROM item; END $$;
DO $$ DECLARE x int; BEGIN SELECT a INTO STRICT x FROM item WHERE false; END $$;
DO $$ DECLARE x int; BEGIN UPDATE item SET b = b RETURNING a INTO x; END $$;
DO $$ DECLARE x int; BEGIN x := a FROM item; END $$;
DO $$ DECLARE x int; BEGIN x := 1, 2; END $$;
DO $$ DECLARE x int; BEGIN x := 'one'; END $$;
DO $$ DECLARE x int NOT NULL := 1; BEGIN x := NULL; END $$;
DO $$ DECLARE x varchar(2) := 'abc'; BEGIN END $$;
DO $$ DECLARE x nothing; BEGIN END $$;
DO $$ DECLARE r record; BEGIN SELECT 1 AS a INTO r; PERFORM r.b; END $$;
DO $$ BEGIN FOR i IN 1..2 LOOP END LOOP; PERFORM i; END $$;
DO $$ BEGIN FOR i IN 1..NULL LOOP END LOOP; END $$;
DO $$ BEGIN FOR i IN 1..2 BY 0 LOOP END LOOP; END $$;
DO $$ BEGIN SELECT 1; END $$;
DO $$ BEGIN PERFORM $1; END $$;
DO $$ BEGIN EXECUTE NULL; END $$;
DO $$ BEGIN EXECUTE 'COMMIT'; END $$;
DO $$ BEGIN VACUUM; END $$;
DO $$ BEGIN RETURN 1; END $$;
DO $$ BEGIN x := 1; END $$;
DO $$ $$;
DO LANGUAGE plpgsql;
SET statement_timeout = 50;
DO $$ BEGIN LOOP END LOOP; END $$;
RESET statement_timeout;
