CREATE ROLE describe_reader LOGIN NOINHERIT;
CREATE ROLE describe_group;
GRANT describe_group TO describe_reader;
CREATE SCHEMA shop;
GRANT USAGE ON SCHEMA shop TO describe_reader;
COMMENT ON SCHEMA shop IS 'All that is sold';
SET search_path = shop;

CREATE TABLE customer (
  id serial PRIMARY KEY,
  name varchar(20) NOT NULL DEFAULT 'nobody' UNIQUE CHECK (name <> '' AND length(name) > 1),
  state varchar(8) CHECK (state IN ('new', 'known')),
  code char(2) DEFAULT 'xx',
  seen timestamptz DEFAULT CURRENT_TIMESTAMP,
  tags text[] DEFAULT '{}',
  "Odd Name" uuid DEFAULT gen_random_uuid()
);
CREATE TABLE sale (
  id bigint GENERATED ALWAYS AS IDENTITY,
  day date NOT NULL DEFAULT current_date,
  gone int,
  customer int REFERENCES customer ON DELETE CASCADE,
  price numeric(10, 2) DEFAULT 0 CHECK (price >= 0),
  amount smallint DEFAULT -1,
  region text CHECK (region LIKE 'r%' OR region IS NULL),
  PRIMARY KEY (id, day, region),
  CONSTRAINT arithmetic CHECK ((amount + 1) * 2 - (amount - 3) < 100 + amount * 2),
  CONSTRAINT logic CHECK (NOT (amount = 3 AND price = 1.5) AND (amount BETWEEN -1 AND 9 OR amount IN (20, 30))),
  CONSTRAINT calls CHECK (coalesce(amount, 0) < greatest(id, 50) AND extract(year FROM day) > 2000)
) PARTITION BY RANGE (day);
ALTER TABLE sale DROP COLUMN gone;
CREATE TABLE sale_1 PARTITION OF sale FOR VALUES FROM (MINVALUE) TO ('2026-02-01') WITH (fillfactor = 70);
CREATE TABLE sale_2 PARTITION OF sale FOR VALUES FROM ('2026-02-01') TO ('2026-03-01') PARTITION BY LIST (region);
CREATE TABLE sale_2_north PARTITION OF sale_2 FOR VALUES IN ('r2', 'r1', NULL);
CREATE TABLE sale_2_rest PARTITION OF sale_2 DEFAULT;
CREATE TABLE sale_rest PARTITION OF sale DEFAULT;
CREATE INDEX ON sale (customer);
CREATE INDEX latest ON sale (day DESC, amount DESC NULLS LAST, price NULLS FIRST);
CREATE INDEX unfinished ON ONLY sale (price, price);
CREATE TRIGGER quiet BEFORE UPDATE ON sale FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
CREATE UNLOGGED TABLE refund (sale bigint, day date, region text);
ALTER TABLE refund ADD FOREIGN KEY (sale, day, region) REFERENCES sale MATCH FULL NOT VALID;
CREATE TABLE pair (a int, b int) PARTITION BY RANGE (a, b);
CREATE TABLE pair_1 PARTITION OF pair FOR VALUES FROM (1, 2) TO (3, MAXVALUE);
CREATE TABLE pair_2 PARTITION OF pair FOR VALUES FROM (5, 1) TO (5, 7);
CREATE TABLE pair_rest PARTITION OF pair DEFAULT;
CREATE UNIQUE INDEX ON customer (lower(name), (id + 1), state) INCLUDE (code) WHERE state <> 'new';
CREATE INDEX ON sale (upper(region)) WHERE amount IS NOT NULL;
CREATE VIEW known WITH (security_barrier = true) AS
  SELECT id, name AS called FROM customer WHERE state = 'known' WITH CHECK OPTION;
CREATE VIEW best AS
  SELECT k.called, count(*), sum(s.price * s.amount) AS spent
  FROM known k LEFT JOIN sale s ON s.customer = k.id AND day > '2026-01-01', pair
  WHERE a = 1 GROUP BY 1, b + 1 HAVING count(*) > 1 ORDER BY 3 DESC NULLS LAST, called LIMIT 5;
CREATE VIEW indexed AS SELECT DISTINCT relname::text AS name FROM pg_class WHERE relhasindex;
CREATE TYPE mood AS ENUM ('calm', 'cross');
CREATE TABLE visit (n int, at timestamp, mood mood DEFAULT 'calm', notes jsonb) PARTITION BY RANGE ((n + 1), date_trunc('day', at));
CREATE TABLE visit_1 PARTITION OF visit FOR VALUES FROM (1, '2026-01-01') TO (2, '2026-01-01');
CREATE SEQUENCE ticket AS smallint START 5 INCREMENT 2 CYCLE;
COMMENT ON TABLE sale IS 'One for each line of a bill';
COMMENT ON COLUMN sale.price IS 'With tax';
GRANT SELECT, UPDATE (price) ON sale TO describe_reader;

\d
\dt
\di
\dP
\dPtn
\dn shop
\dn+ shop
\du describe_*
\du+ describe_*
\dp sale
\d customer
\d sale
\d sale_2
\d sale_2_north
\d refund
\d sale_pkey
\d sale_1_customer_idx
\d unfinished
\d customer_id_seq
\d sale_id_seq
\d+ ticket
\d+ customer
\d+ sale
\d+ sale_1
\d+ sale_2_*t*
\d+ pair_*
\d+ sale_customer_idx
\d+ customer_name_key
\d+ customer_lower_expr_state_code_idx
\d known
ALTER TABLE customer RENAME state TO standing;
\d+ known
\d+ best
SELECT pg_get_viewdef('best'::regclass);
SELECT * FROM indexed WHERE name LIKE 'sale_2%' ORDER BY 1;
SELECT indexdef FROM pg_indexes WHERE tablename IN ('customer', 'sale') ORDER BY 1;
SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'c' AND conrelid IN ('sale'::regclass, 'customer'::regclass) ORDER BY conname;
\d missing
\d+ visit*
\dT+
