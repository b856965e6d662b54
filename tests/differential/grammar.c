/*
 * grammar.c: the statements that are generated. To test a new form, add an alternative.
 *
 * No answer may depend on the plan. So nothing that reads a table can fail on some rows only,
 * LIMIT sorts by every output, and UPDATE FROM takes no value from the other table. An INSERT with
 * ON CONFLICT sorts its rows, since the first of two that clash is the one that stays.
 */
#include "tests/differential/generator.h"

// clang-format off
const Rule grammar[] = {
    /* Conditions. */
    {"table", "{root} | {root} | {root} | {root} | {any_table}"},
    {"key", "{alias}.{new_key}"},
    {"same", "{alias}.{same_key}"},
    {"operator", "= | = | = | < | <= | > | >= | <>"},
    {"value", "{untyped} | {typed} | {typed} | {typed}{increment}"},
    {"not", " |  |  NOT"},
    {"comparison",
     "{key} {operator} {value} | {key} = {value} | {key} {operator} {value}"
     " | {use_a}{value} {operator} {alias}.a | {use_b}{value} {operator} {alias}.b"
     " | {key} = {value} AND {alias}.{other_key} {operator} {value}"
     " | {key} >= {value} AND {same} < {value}"
     " | {key}{not} BETWEEN {value} AND {value}"
     " | {key}{not} IN ({untyped}, {untyped}) | {key}{not} IN ({typed}, {value}, {value})"
     " | {key} = ANY ({array}) | {key} {operator} ANY ({array}) | {key} {operator} ALL ({array})"
     " | {key} = ANY (ARRAY[{typed}, {typed}])"
     " | {key} IS{not} NULL | {key} IS{not} DISTINCT FROM {value}"
     " | {alias}.v {operator} {number} | {alias}.id = {number} | {alias}.note LIKE 'n_%'"},
    {"condition",
     "{comparison} | {comparison} | {comparison} | {comparison} | {comparison} | {computed_test}"
     " | {condition} AND {condition} | ({condition} OR {condition}) | NOT ({condition})"
     " | {boolean} | {boolean} IS{not} {truth}"},
    {"truth", "TRUE | FALSE | UNKNOWN"},
    {"link",
     "y.{new_key} = x.{same_key} | y.a = x.a AND y.b = x.b | y.{new_key} {operator} x.{same_key}"
             " | y.id = x.id | y.{new_key} = x.{same_key}{increment} | y.id = x.v AND y.a = x.a"},
    {"subquery_test",
     "{not} EXISTS (SELECT FROM {other} y WHERE {link} AND {on_y})"
     " | x.{new_key}{not} IN (SELECT y.{same_key} FROM {other} y WHERE {on_y})"
     " | x.{new_key} {operator} (SELECT y.{same_key} FROM {other} y WHERE {on_y}"
     " ORDER BY 1 LIMIT 1)"
     " | x.{new_key} {operator} ALL (SELECT y.{same_key} FROM {other} y WHERE y.id = x.id)"
     " | x.v < (SELECT count(*) FROM {table} y WHERE {link})"
     " | (x.a, x.b){not} IN (SELECT y.a, y.b FROM {other} y WHERE {on_y})"
     " | (x.a, x.b) {operator} ({use_a}{typed}, {use_b}{typed})"
     " | x.{new_key} = ANY ((SELECT array_agg(y.{same_key}) FROM {other} y WHERE {on_y}) || NULL)"
     " | EXISTS (SELECT FROM {other} y WHERE {link} AND{not} EXISTS"
     " (SELECT FROM {root} z WHERE z.a = y.a AND z.b {operator} x.b))"
     " | x.tableoid {operator_of_oids} '{any_table}'::regclass"},
    {"operator_of_oids", "= | <>"},
    {"filter", "{condition} | {condition} | {condition} | {condition} | {subquery_test}"
               " | {condition} AND {subquery_test} | ({condition} OR {subquery_test})"},

    /* Queries. */
    {"outputs", "x.* | x.tableoid::regclass, x.id, x.a, x.b, x.v | x.note, x.b, x.v + 1 AS next"
                " | x.id, CASE WHEN {condition} THEN x.note ELSE x.a::text END"
                " | coalesce(x.note, 'none') || x.b, nullif(x.v, 3), {condition}"},
    {"aggregates", "count(*), sum(x.v) | count(DISTINCT x.{new_key}), avg(x.v), max(x.note)"
                   " | count(*) FILTER (WHERE {condition}), min(x.id), bool_or(x.v > 4)"
                   " | string_agg(x.note, ',' ORDER BY x.note), array_agg(x.a ORDER BY x.a DESC)"},
    {"direction", " |  DESC |  NULLS FIRST |  DESC NULLS LAST"},
    {"join", "JOIN | JOIN | LEFT JOIN | LEFT JOIN | RIGHT JOIN"},
    {"left_join", "JOIN | LEFT JOIN"},
    {"row_lock", "UPDATE | NO KEY UPDATE | SHARE | KEY SHARE"},
    {"scan", "SELECT {outputs} FROM {table} x WHERE {condition}"},
    {"sorted",
     "SELECT x.a, x.b, x.id FROM {table} x WHERE {filter} ORDER BY 1{direction}, 2{direction}, 3"
     " | SELECT x.id, x.b FROM {table} x"
     " ORDER BY x.b{direction}, x.id LIMIT {number} OFFSET {number}"
     " | SELECT DISTINCT ON (x.a) x.a, x.v FROM {table} x WHERE {filter}"
     " ORDER BY x.a, x.v{direction}"},
    {"query",
     "SELECT {outputs} FROM {table} x WHERE {filter}"
     " | SELECT {aggregates} FROM {table} x WHERE {filter}"
     " | SELECT x.{new_key}, {aggregates} FROM {table} x GROUP BY 1 HAVING count(*) > {number} / 4"
     " | SELECT DISTINCT x.{new_key} FROM {table} x WHERE {filter}"
     " | SELECT x.id, x.a, y.b, y.v FROM {table} x {join} {other} y ON {link} WHERE {condition}"
     " | SELECT x.id, y.* FROM {table} x {join} {other} y ON {link} AND {on_y} AND {condition}"
     " | SELECT count(*), count(y.id) FROM {table} x {join} {root} y ON {link} WHERE {on_y}"
     " | SELECT x.id, y.id, z.id FROM {root} x {join} {other} y ON {link}"
     " {join} {root} z ON z.a = y.a AND z.id = x.id WHERE {condition}"
     " | SELECT x.id, (SELECT max(y.v) FROM {other} y WHERE {link}) FROM {table} x"
     " WHERE {condition}"
     " | SELECT x.id, x.a FROM {table} x WHERE {condition}"
     " UNION ALL SELECT y.v, y.a FROM {other} y WHERE {on_y}"
     " | SELECT {aggregates} FROM (SELECT * FROM {table} y WHERE {on_y}) x WHERE {condition}"
     " | SELECT x.id, x.a FROM {table} x WHERE {filter} FOR {row_lock}"
     " | SELECT x.id, y.v FROM {table} x JOIN {other} y ON {link}"
     " WHERE {condition} FOR {row_lock} OF y"
     " | SELECT x.b FROM {table} x WHERE {condition} UNION SELECT y.b FROM {other} y WHERE {on_y}"
     " | SELECT x.id, s.* FROM {table} x {left_join} LATERAL"
     " (SELECT y.a, y.v FROM {other} y WHERE {link} ORDER BY 1, 2 LIMIT 2) s ON s.v {operator} x.v"
     " | SELECT x.id, s.* FROM {table} x {join} (SELECT y.a, count(*), 7 AS seven FROM {other} y"
     " WHERE {on_y} GROUP BY y.a) s ON s.a = x.a WHERE s.seven IS{not} NULL OR {condition}"
     " | SELECT k, x.id"
     " FROM (VALUES ({use_a}{typed}), ({typed}), ({typed})) w (k) {join} {table} x ON x.a = k"
     " | SELECT k, x.id FROM unnest({use_b}{array}) k {join} {table} x ON x.b {operator} k"
     " AND {condition}"
     " | SELECT g, x.a FROM generate_series(1, {number}) g {join} {table} x ON x.id = g"
     " AND {condition}"
     " | SELECT a, x.id, y.id FROM {table} x {join} {other} y USING (a, b) WHERE {on_y}"
     " | SELECT x.id, y.a, z.b FROM {root} x {join} ({other} y {join} {any_table} z"
     " ON z.b = y.b AND {on_y})"
     " ON {link} WHERE {condition} AND x.v = {number}"
     " | SELECT x.id, y.id FROM {table} x, {other} y WHERE {link} AND ({condition} OR {on_y})"
     " | SELECT x.* FROM (SELECT id, a, b, v, note FROM t0 UNION ALL SELECT id, a, b, v, note"
     " FROM t1) x"
     " WHERE {condition}"
     " | SELECT x.id FROM ONLY {any_table} x WHERE {condition}"
     " | SELECT x.a, (SELECT count(*) FROM {other} y WHERE y.a = x.a) FROM {table} x GROUP BY x.a"},
    {"catalog_query",
     "SELECT relid, parentrelid, isleaf, level FROM pg_partition_tree('{root}')"
     " | SELECT indexrelid::regclass, indrelid::regclass, indisvalid, indisunique FROM pg_index"
     " JOIN pg_class ON oid = indrelid WHERE relname LIKE '{root}%'"
     " | SELECT inhrelid::regclass, inhparent::regclass FROM pg_inherits"
     " | SELECT relname::text, pg_get_expr(relpartbound, oid) FROM pg_class"
     " WHERE relname LIKE '{root}%'"
     " | SELECT attname::text, attnum, attnotnull, format_type(atttypid, atttypmod)"
     " FROM pg_attribute"
     " WHERE attrelid = '{any_table}'::regclass AND attnum > 0 AND NOT attisdropped"
     " | SELECT conrelid::regclass, confrelid::regclass, contype::text FROM pg_constraint"
     " JOIN pg_class c ON c.oid = conrelid WHERE relname LIKE '{root}%' AND contype <> 'n'"},

    /* Changes. */
    {"note", "'n1' | 'n22' | 'other' | NULL | repeat('long', 100)"},
    {"row", "({number}, {use_a}{stored}, {use_b}{stored}, {number}, {note})"},
    {"into", "INSERT INTO {table} AS x (id, a, b, v, note)"},
    {"returning", " |  RETURNING {outputs} |  RETURNING x.tableoid::regclass, x.*"},
    {"assignments",
     "v = x.v + 1 | v = {number}, note = {note} | v = DEFAULT | v = x.v | {new_key} = {stored}"
     " | {new_key} = {stored}, v = x.v + 1 | a = {use_a}{stored}, b = {use_b}{stored}"
     " | {new_key} = x.{same_key}{safe_increment} | (b, v) = ({use_b}{stored}, x.id)"
     " | v = (SELECT count(*) FROM {other} y WHERE {link})"
     " | v = (SELECT max(y.v) FROM {root} y WHERE {link}), {new_key} = {stored}"},
    {"conflict",
     "ON CONFLICT DO NOTHING | ON CONFLICT (id, a, b) DO NOTHING"
     " | ON CONFLICT (a, b, id) DO UPDATE SET v = x.v + excluded.v, note = excluded.note"
     " | ON CONFLICT (a, b, id) DO UPDATE SET v = {number} WHERE {condition}"
     " | ON CONFLICT (id, b, a) DO UPDATE SET {new_key} = {stored}"
     " | ON CONFLICT {computed_arbiter} DO UPDATE SET v = x.v + excluded.v"
     " | ON CONFLICT ON CONSTRAINT {root}_pkey DO UPDATE SET note = excluded.a::text || x.b"},
    {"fill_pages",
     "INSERT INTO {root} (id, a, b, v, note) SELECT id + 10 * g, a, b, v, repeat('x', 900)"
                   " FROM {root}, generate_series(1, 8) g"},
    {"change",
     "{into} VALUES {row}{returning} | {into} VALUES {row}, {row}, {row}{returning}"
     " | INSERT INTO {table} AS x (b, a, id)"
     " VALUES ({use_b}{stored}, {use_a}{stored}, 1){returning}"
     " | {into} VALUES {row} {conflict}{returning}"
     " | {into} SELECT id, a, b, v, note FROM {root} y WHERE {on_y} AND y.id = {number}"
     " ORDER BY 1, 2, 3, 4, 5 LIMIT 5 {conflict}{returning}"
     " | {into} SELECT id, a, b, v, note FROM {other} y WHERE {on_y} ORDER BY 1, 2, 3, 4, 5 LIMIT 4"
     " | UPDATE {table} x SET {assignments} WHERE {filter}{returning}"
     " | UPDATE {table} x SET {assignments} WHERE {condition}{returning}"
     " | UPDATE {table} x SET {assignments} WHERE x.id = {number} AND {condition}{returning}"
     " | UPDATE {table} x SET {assignments} FROM {other} y WHERE {link} AND {on_y}{returning}"
     " | UPDATE {table} x SET {assignments} FROM {root} y WHERE {link} AND {on_y}{returning}"
     " | UPDATE {table} x SET {assignments} FROM unnest({use_a}{array}) k WHERE x.a = k{returning}"
     " | UPDATE ONLY {any_table} x SET {assignments} WHERE {condition}{returning}"
     " | DELETE FROM {table} x WHERE x.id = {number} RETURNING (SELECT count(*)"
     " FROM {other} y WHERE {link})"
     " | DELETE FROM {table} x WHERE x.v {operator} {number} AND {filter}{returning}"
     " | DELETE FROM {table} x USING {other} y WHERE {link} AND y.v = {number}"
     " AND {on_y}{returning}"},

    /* Commands. Each line is one statement. */
    {"action", "CASCADE | NO ACTION | CASCADE | SET NULL"},
    {"privilege",
     "SELECT | SELECT | ALL | UPDATE | INSERT | DELETE | SELECT (id, a, v) | UPDATE (v)"},
    {"index_columns", "a | b | a, b | b, a, id | id | v, a | a DESC"},
    {"command",
     "CREATE INDEX ON {table} ({index_columns}) | CREATE INDEX ON {any_table} ({index_columns})"
     " | CREATE INDEX i{number} ON {root} ({index_columns}) | DROP INDEX IF EXISTS i{number}"
     " | CREATE INDEX i{number} ON ONLY {root} ({index_columns})"
     " | ALTER INDEX i{number} ATTACH PARTITION i{number}"
     " | CREATE INDEX i{number} ON {any_table} (a)"
     " | DROP INDEX {any_table}_a_idx | TRUNCATE {any_table} CASCADE"
     " | ALTER TABLE {any_table} DROP CONSTRAINT small"
     " | ALTER TABLE {any_table} ALTER v DROP DEFAULT"
     " | TRUNCATE {any_table} | VACUUM {any_table} | ANALYZE {table}"
     " | ALTER TABLE {table} ALTER v SET DEFAULT {number}"
     " | ALTER TABLE {table} ALTER v SET NOT NULL | ALTER TABLE {root} ALTER v DROP NOT NULL"
     " | ALTER TABLE {table} ADD CONSTRAINT small CHECK (v < 9 + {number})"
     " | ALTER TABLE {root} DROP CONSTRAINT IF EXISTS small"
     " | ALTER TABLE {root} RENAME v TO w;\nALTER TABLE {root} RENAME w TO v"
     " | GRANT {privilege} ON {table} TO {guest} | GRANT {privilege} ON t0, t1 TO {guest}"
     " | REVOKE {privilege} ON {table} FROM {guest}"},
    {"column_command",
     "ALTER TABLE {root} ADD extra int | ALTER TABLE {root} ADD extra text DEFAULT 'new'"
     " | ALTER TABLE {root} DROP IF EXISTS extra"},
    {"trigger_command",
     "CREATE TRIGGER lazy BEFORE UPDATE ON {table} FOR EACH ROW"
     " EXECUTE FUNCTION suppress_redundant_updates_trigger()"
     " | DROP TRIGGER IF EXISTS lazy ON {root}"},
    {"owner_command",
     "ALTER TABLE {table} OWNER TO {guest} | ALTER TABLE {root} OWNER TO postgres"},
    {"key_command",
     "DELETE FROM t1 x WHERE NOT EXISTS (SELECT FROM t0 y WHERE y.id = x.id AND y.a = x.a"
     " AND y.b = x.b);\n"
     "ALTER TABLE t1 ADD CONSTRAINT link FOREIGN KEY (id, a, b) REFERENCES t0 (id, a, b)"
     " ON DELETE {action} ON UPDATE {action};\n"
     "INSERT INTO t1 (id, a, b) SELECT id, a, b FROM t0 y WHERE {on_y} ORDER BY 1, 2, 3"
     " ON CONFLICT DO NOTHING"
     " | ALTER TABLE t1 DROP CONSTRAINT IF EXISTS link"
     " | ALTER TABLE {any_table} ADD UNIQUE (b, a, id) | {unique_index}"
     " | ALTER TABLE {any_table} ADD UNIQUE (a, b)"},

    /* Expressions without tables, which may fail. */
    {"scalar", "{integer} | {numeric} | {float} | {text} | {moment} | {interval} | {test}"},
    {"arithmetic", "+ | - | * | /"},
    {"small", "{number} | (-{number}) | {number}{number}"},
    {"integer",
     "{small} | {small}::smallint | 32767::smallint | 2147483647 | 5000000000"
     " | ({integer} {arithmetic} {integer}) | ({integer} % {integer}) | abs({integer})"
     " | ({numeric})::int | ({float})::bigint | length({text}) | strpos({text}, {text})"
     " | (({moment})::date - date '2000-03-01') | greatest({integer}, {integer})"},
    {"numeric",
     "{number}.{number}5 | 0.00{number}1 | (-{number}{number}{number}{number}{number}.5)"
     " | 1e{number}"
     " | ({numeric} {arithmetic} {numeric}) | ({integer} {arithmetic} {numeric})"
     " | ({numeric} % {numeric}) | round({numeric}, {small} % 5) | trunc({numeric}, {small} % 5)"
     " | ceil({numeric}) | floor({numeric}) | ({numeric})::numeric(6, 2) | ({float})::numeric"
     " | extract({unit} FROM ({moment})::timestamp) | extract({unit} FROM {interval})"
     " | extract({field} FROM {moment}) | coalesce(NULL::int, {numeric})"},
    {"float",
     "{number}.{number}::float8 | '1e{number}{number}'::float8 | '-2.5e-{number}'::float8"
     " | ({float} {arithmetic} {float}) | ({numeric} {arithmetic} {float}) | round({float})"
     " | sqrt({float}) | ({small} ^ {small})"},
    {"text",
     "'abc'::text | ' a b '::char(7) | 'héllo wörld'::varchar | ''::text | 'a%_b'::text | 'l'::text"
     " | ({text} || {text}) | ({text} || {scalar}) | ({scalar})::text | ({text})::char(3)"
     " | substr({text}, {small}, {small}) | left({text}, {small}) | right({text}, {small})"
     " | lpad({text}, {small}, {text}) | btrim({text}, {text}) | rtrim({text}) | upper({text})"
     " | replace({text}, {text}, {text}) | split_part({text}, {text}, {small} % 3) | md5({text})"
     " | format('%s %L %5I', {scalar}, {scalar}, {text}) | concat_ws('-', {scalar}, {scalar})"
     " | ARRAY[{text}, {text}]::text | to_char({moment}, 'YYYY-MM-DD HH24:MI:SS.MS IW')"},
    {"unit",
     "year | month | day | hour | minute | second | milliseconds | epoch | decade | century"},
    {"field", "dow | isodow | doy | week | quarter | isoyear | millennium"},
    {"moment",
     "date '20{number}{number}-01-31'"
     " | timestamp '19{number}{number}-12-3{number} 23:59:59.{number}'"
     ""
     " | timestamptz '2024-02-29 0{number}:30-0{number}:45' | date '00{number}1-03-01 BC'"
     " | ({moment} + {interval}) | ({moment} - {interval}) | (({moment})::date + {small})"
     " | date_trunc('{unit}', {moment}) | date_trunc('week', {moment}) | ({moment})::timestamp(0)"},
    {"interval",
     "interval '{number} days' | interval '{number}.{number} months -{number}:30'"
     " | interval 'P1Y{number}DT2.5S'"
     " | interval '{number} years {number}{number}{number} minutes ago' | ({interval} + {interval})"
     " | ({interval} * {number}.{number}) | ({interval} / {small}) | (- {interval})"
     " | (({moment})::timestamp - {moment}) | age({moment}, {moment})"},
    {"test",
     "({integer} {operator} {numeric}) | ({numeric} {operator} {float})"
     " | ({text} {operator} {text})"
     " | ({moment} {operator} {moment}) | ({interval} {operator} {interval})"
     " | ({text} LIKE '%' || {text} || '%') | ({text} ILIKE '_B%')"
     " | ({integer} IN ({small}, {numeric}))"
     " | ({test} IS{not} {truth}) | (NOT {test})"},
};
// clang-format on

const int grammar_size = ARRAY_LENGTH(grammar);
