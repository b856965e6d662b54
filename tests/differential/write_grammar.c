/*
 * write_grammar.c: WITH, MERGE, views, ctid, whole rows, and OLD and NEW.
 *
 * No answer may depend on the order in which rows are written. So the source of a MERGE has each
 * key once, and a MERGE of several rows does not both delete rows and change keys.
 */
#include "tests/differential/generator.h"

// clang-format off
const Rule write_grammar[] = {
    {"columns", "id, a, b, v, note"},
    {"same_row", "y.id = x.id AND y.a = x.a AND y.b = x.b"},
    {"composed",
     "{with_query} | {with_change} | {merge} | {merge} | {view_query} | {view_change}"
     " | {whole_row} | {by_address} | {recent}"},

    {"keeping", " |  |  MATERIALIZED |  NOT MATERIALIZED"},
    {"with_rows", "WITH w AS{keeping} (SELECT {columns} FROM {table} x WHERE {filter})"},
    {"with_query",
     "{with_rows} SELECT x.* FROM w x WHERE {condition}"
     " | {with_rows} SELECT x.id, y.v FROM w x {join} w y ON {link} WHERE {condition}"
     " | {with_rows} SELECT x.id, y.v FROM {other} x {join} w y ON {link}"
     " | {with_rows}, u (k, n) AS{keeping} (SELECT a, count(*) FROM w GROUP BY a)"
     " SELECT x.id, u.n FROM w x {join} u ON u.k = x.a"
     " | {with_rows} SELECT x.id, (SELECT count(*) FROM w y WHERE {link}) FROM {other} x"
     " WHERE{not} EXISTS (SELECT FROM w y WHERE {link})"
     " | {with_rows} SELECT a FROM w x WHERE {condition} UNION ALL SELECT a FROM w"
     " | WITH w AS{keeping} (SELECT DISTINCT id, a FROM {table} x ORDER BY a DESC, id LIMIT 6)"
     " SELECT * FROM w WHERE id {operator} {number}"
     " | SELECT x.id, (WITH w AS{keeping} (SELECT y.v FROM {other} y WHERE {link})"
     " SELECT count(*) FROM w, w u WHERE w.v <= u.v) FROM {table} x WHERE {condition}"},
    {"with_change",
     "{with_rows} UPDATE {other} x SET {assignments} FROM w y WHERE {link}{returning}"
     " | WITH w AS{keeping} (SELECT tableoid, ctid FROM {root} x WHERE {condition}"
     " ORDER BY {columns} LIMIT {number} FOR UPDATE SKIP LOCKED)"
     " UPDATE {root} x SET {assignments} FROM w y"
     " WHERE y.tableoid = x.tableoid AND y.ctid = x.ctid{returning}"
     " | WITH w AS (UPDATE {table} x SET {assignments} WHERE {filter} RETURNING x.*)"
     " SELECT {aggregates}, (SELECT sum(v) FROM {root}) FROM w x"
     " | WITH w AS (DELETE FROM {table} x WHERE x.id = {number} AND {condition} RETURNING x.*)"
     " {into} SELECT id, a, b, v + 1, note FROM w{returning}"
     " | WITH w AS ({into} VALUES {row} {conflict} RETURNING x.*)"
     " SELECT x.v, y.id FROM w x LEFT JOIN {root} y ON {link}"
     " | WITH w AS ({into} VALUES {row}), u AS (UPDATE {other} x SET v = {number}"
     " WHERE {condition} RETURNING x.id) SELECT count(*) FROM u LIMIT {number} / 5"
     " | {with_rows} DELETE FROM {root} x WHERE x.id = {number}"
     " AND x.a IN (SELECT a FROM w){returning}"},

    {"one_row",
     "(SELECT {number}::int, {use_a}{stored}::{key_type}, {use_b}{stored}::{key_type},"
     " {number}::int, 'merged'::text) y ({columns})"
     " | (SELECT {columns} FROM {root} ORDER BY 1, 2, 3, 4, 5 LIMIT 1 OFFSET {number}) y"},
    {"some_y", "y.id = {number} | y.v < {number} | y.id = {number} OR {on_y} | {on_y}"},
    {"keyed_rows",
     "(SELECT id, a, b, max(v) AS v, min(note) AS note FROM {root} y WHERE {some_y} GROUP BY 1, 2, 3) y"
     " | (SELECT id, a, b, max(v) AS v, min(note) AS note FROM {other} y WHERE {some_y}"
     " GROUP BY 1, 2, 3) y"},
    {"if_matched", " |  AND {condition} |  AND x.v {operator} y.v |  AND {on_y}"},
    {"keeping_action",
     "UPDATE SET v = x.v + y.v | UPDATE SET (v, note) = (y.v, DEFAULT) | DELETE | DO NOTHING"},
    {"moving_action", "UPDATE SET {new_key} = {stored} | UPDATE SET {new_key} = {stored}, v = y.v"},
    {"unmatched",
     " |  WHEN NOT MATCHED THEN INSERT ({columns}) VALUES (y.*)"
     " |  WHEN NOT MATCHED AND {on_y} THEN INSERT (b, a, id) VALUES (y.b, y.a, y.id)"
     " |  WHEN NOT MATCHED AND y.v > {number} THEN DO NOTHING"
     " WHEN NOT MATCHED THEN INSERT ({columns}) VALUES (y.id, y.a, y.b, DEFAULT, {note})"},
    {"merge_on", "{same_row} | {same_row} | {same_row} AND {condition} | {same_row} AND {on_y}"},
    {"merge_rest",
     "USING {one_row} ON {merge_on} WHEN MATCHED AND {condition} THEN {moving_action}"
     " WHEN MATCHED{if_matched} THEN {keeping_action}{unmatched}"
     " | USING {one_row} ON y.a = x.a WHEN MATCHED{if_matched} THEN {keeping_action}{unmatched}"
     " | USING {keyed_rows} ON {merge_on} WHEN MATCHED AND {condition} THEN {keeping_action}"
     " WHEN MATCHED{if_matched} THEN {keeping_action}{unmatched}"
     " | USING {keyed_rows} ON {merge_on} WHEN MATCHED{if_matched} THEN {moving_action}{unmatched}"
     " | USING {keyed_rows} ON {merge_on}"
     " WHEN NOT MATCHED THEN INSERT ({columns}) VALUES (y.*)"},
    {"merge",
     "MERGE INTO {table} x {merge_rest} | MERGE INTO {table} x {merge_rest}"
     " | WITH y AS{keeping} (SELECT * FROM {keyed_rows}) MERGE INTO {table} x USING y"
     " ON {merge_on} WHEN MATCHED{if_matched} THEN {keeping_action}{unmatched}"
     " | MERGE INTO {table} x USING {other} y ON {link} WHEN MATCHED{if_matched} THEN DELETE"},

    {"view", "{root}_lower | {root}_upper"},
    {"check_option", " |  |  |  WITH LOCAL CHECK OPTION |  WITH CHECK OPTION"},
    {"view_filter", " |  WHERE {filter} |  WHERE ({condition}) IS NOT FALSE |  WHERE x.v <> {number}"},
    {"lower_view",
     "CREATE OR REPLACE VIEW {root}_lower AS SELECT note, b, a, id, v, v * 2 AS twice"
     " FROM {root} x{view_filter}{check_option}"},
    {"upper_view",
     "CREATE OR REPLACE VIEW {root}_upper AS SELECT {columns}, twice + id AS twice"
     " FROM {root}_lower x WHERE ({condition}) IS NOT FALSE{check_option}"},
    {"views",
     "CREATE VIEW {root}_lower AS SELECT note, b, a, id, v, v * 2 AS twice FROM {root};\n"
     "{lower_view};\n{upper_view};\n"
     "CREATE VIEW {root}_sums AS SELECT a, b, count(*) AS id, sum(v) AS v, max(note) AS note"
     " FROM {root} GROUP BY a, b"},
    {"view_command",
     "{lower_view} | {upper_view} | GRANT {privilege} ON {view} TO {guest}"
     " | GRANT ALL ON {view}, {root}_sums TO {guest} | REVOKE {privilege} ON {view} FROM {guest}"
     " | ALTER VIEW {view} OWNER TO {guest} | ALTER VIEW {view} OWNER TO postgres"
     " | ALTER VIEW {view} OWNER TO postgres"},
    {"view_query",
     "SELECT x.* FROM {view} x WHERE {condition} | SELECT x.* FROM {root}_sums x WHERE {condition}"
     " | SELECT x.id, y.twice FROM {other} x {join} {view} y ON {link} WHERE {condition}"
     " | SELECT x.id FROM {view} x WHERE {condition} FOR {row_lock}"
     " | SELECT x.id FROM {other} x WHERE{not} EXISTS (SELECT FROM {view} y WHERE {link})"},
    {"view_returning", " |  RETURNING x.* |  RETURNING twice, {condition}"},
    {"view_assignments",
     "v = x.twice % 10 | note = {note} | {new_key} = {stored} | v = DEFAULT"
     " | v = (SELECT count(*) FROM {other} y WHERE {link} AND y.v < x.twice)"},
    {"view_change",
     "UPDATE {view} x SET {view_assignments} WHERE {condition}{view_returning}"
     " | UPDATE {view} x SET {view_assignments} FROM {other} y WHERE {link} AND {on_y}"
     " | DELETE FROM {view} x WHERE x.twice = {number} AND {condition}{view_returning}"
     " | INSERT INTO {view} AS x ({columns}) VALUES {row}{view_returning}"
     " | INSERT INTO {view} AS x (a, b, id) VALUES ({use_a}{stored}, {use_b}{stored}, {number})"
     "{view_conflict}{view_returning}"},
    {"view_upsert", " ON CONFLICT (id, a, b) DO UPDATE SET v = x.twice % 7 + excluded.id"},

    {"whole_row",
     "SELECT x.id, y.id FROM {root} x {join} {root} y ON {link} WHERE x.* {operator} y.*"
     " | SELECT x.id, x IS{not} DISTINCT FROM y, y IS{not} NULL FROM {root} x"
     " {join} {root} y ON y.id = x.id AND {on_y}"
     " | SELECT count(x), count(y.*) FROM {table} x {join} {other} y ON {link}"
     " | {with_rows} SELECT x.id, x {operator} y, ROW(x.*) {operator} ROW(y.*) FROM w x"
     " JOIN w y ON y.id = x.id"
     " | {into} VALUES {row} ON CONFLICT (id, a, b) DO UPDATE SET v = excluded.v"
     " WHERE x IS DISTINCT FROM excluded{returning}"},
    {"by_address",
     "SELECT x.id, x.v FROM {root} x"
     " WHERE (tableoid, ctid) IN (SELECT tableoid, ctid FROM {root} y WHERE {on_y})"
     " | SELECT x.id, y.v FROM {root} x JOIN {root} y ON y.ctid = x.ctid"
     " AND y.tableoid = x.tableoid WHERE {condition}"
     " | UPDATE {root} x SET {assignments} FROM (SELECT tableoid, ctid FROM {root} y WHERE {on_y}) y"
     " WHERE x.ctid = y.ctid AND x.tableoid = y.tableoid{returning}"
     " | DELETE FROM {root} x WHERE ctid = ANY (ARRAY(SELECT ctid FROM {root} y"
     " WHERE y.id = 3)) AND x.id = 3 AND {condition}{returning}"},

    /* {recent} gives these only if the server is as new as 18. */
    {"versions",
     "old.v, new.v | old.*, new.* | old.tableoid::regclass, new.tableoid::regclass, x.id"
     " | old IS DISTINCT FROM new, old IS NULL, new.a | (SELECT old.id + y.id FROM {root} y"
     " WHERE y.v = new.v ORDER BY 1 LIMIT 1)"},
    {"recent_change",
     "UPDATE {table} x SET {assignments} WHERE {condition} RETURNING {versions}"
     " | DELETE FROM {table} x WHERE x.id = {number} AND {condition} RETURNING {versions}"
     " | {into} VALUES {row} {conflict} RETURNING {versions}"
     " | {into} VALUES {row} RETURNING {versions}"
     " | UPDATE {view} x SET {view_assignments} WHERE {condition} RETURNING old.a, new.a, old.v"
     " | MERGE INTO {view} x {merge_rest}"},
    {0},
};
// clang-format on
