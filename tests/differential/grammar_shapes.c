/*
 * grammar_shapes.c: statements whose plans follow keys: ordered scans and groups, min and max, ORs,
 * joins in any written order, subqueries that are pulled up, and semi-joins. An ordered statement
 * shows only the columns that it sorts by, so that ties cannot differ.
 */
#include "tests/differential/generator.h"

// clang-format off
const Rule shape_grammar[] = {
    {"shape_indexes",
     "CREATE INDEX ON {root} ({shape_key})"
     " | CREATE INDEX ON {root} ({shape_key});\nCREATE INDEX ON {table} ({shape_key})"
     " | CREATE INDEX ON {root} (a);\nCREATE INDEX ON {root} (b, a);\nCREATE INDEX ON {root} (id)"},
    {"shape_key", "a | b | a, b | b, a | a, id | b, v, a | id, a"},
    {"way", " |  |  DESC |  DESC |  NULLS FIRST |  DESC NULLS LAST"},
    {"cut", " LIMIT {number} |  LIMIT 1 |  LIMIT 40 |  LIMIT {number} OFFSET {number} | "},
    {"either",
     "({key} = {typed} OR {same} = {typed}) | ({key} = {value} OR {same} = {value} OR {comparison})"
     " | ({key} < {value} OR {same} > {value}) | ({comparison} OR {comparison})"
     " | ({key} BETWEEN {value} AND {value} OR {same} BETWEEN {value} AND {value})"
     " | (x.a, x.b) {operator} ({use_a}{typed}, {use_b}{typed})"
     " | (x.b, x.a, x.id) {operator} ({use_b}{typed}, {use_a}{typed}, {number})"
     " | (x.a, x.b) IN (({use_a}{typed}, {use_b}{typed}), ({use_a}{typed}, {use_b}{typed}))"},
    {"where",
     " |  |  WHERE {comparison} |  WHERE {comparison} |  WHERE {either} |  WHERE {filter}"
     " |  WHERE {either} AND {comparison}"},
    {"rows",
     "{table} x | {table} x | {table} x | (SELECT * FROM {table} x{where}) x"
     " | (SELECT y.v AS id, y.a, y.b, y.id + 1 AS v, y.note FROM {root} y WHERE {on_y}) x"
     " | (SELECT id, a, b, v, note FROM {table} UNION ALL SELECT id, a, b, v, note FROM {root} y"
     " WHERE {on_y}) x"},
    {"one_row",
     "(SELECT id, a, b, v, note FROM {other} ORDER BY 1, 2, 3, 4, 5 LIMIT 1 OFFSET {number}) y"},
    {"ordered_shape",
     "SELECT x.{new_key} FROM {rows}{where} ORDER BY 1{way}{cut}"
     " | SELECT x.{new_key} FROM {table} x{where} ORDER BY 1{way}{cut} FOR {row_lock}"
     " | SELECT x.{new_key}, x.{other_key} FROM {rows}{where} ORDER BY 1, 2{cut}"
     " | SELECT x.{new_key}, x.{other_key}, x.id FROM {rows}{where}"
     " ORDER BY 1 DESC, 2 DESC, 3 DESC{cut}"
     " | SELECT x.{new_key}, x.{other_key} FROM {rows}{where} ORDER BY 1{way}, 2{way}{cut}"
     " | SELECT x.{new_key}, x.id, x.v + 1 FROM {rows}{where} ORDER BY 1{way}, 2{way}, 3{cut}"
     " | SELECT x.id, x.a FROM {rows}{where} ORDER BY 1{way}, 2{way}{cut}"
     " | SELECT DISTINCT x.{new_key} FROM {rows}{where} ORDER BY 1{way}{cut}"
     " | SELECT x.{new_key}, count(*), sum(x.v) FROM {rows}{where} GROUP BY 1 ORDER BY 1{way}{cut}"
     " | SELECT x.{new_key}, x.{other_key}, count(y.id) FROM {table} x {join} {other} y ON {link}"
     " GROUP BY 2, 1 ORDER BY 1{way}, 2{way}{cut}"
     " | SELECT * FROM (SELECT x.{new_key} AS k, x.v, count(*) AS n FROM {rows} GROUP BY 1, 2) g"
     " WHERE n < {number} ORDER BY 1{way}, 2{cut}"
     " | SELECT x.{new_key} FROM {one_row}, {rows} WHERE x.{same_key} {operator} y.{same_key}"
     " ORDER BY 1{way}{cut}"
     " | SELECT x.{new_key}, y.id FROM {table} x {join} {other} y ON {link}{where}"
     " ORDER BY 1{way}, 2{cut}"
     " | SELECT x.{new_key}, y.id FROM {other} y {join} {rows} ON {link}{where}"
     " ORDER BY 1{way}, 2{cut}"},
    {"extreme", "min | max"},
    {"ranked", "{use_a}{ranked_key} | {use_b}{ranked_key}"},
    {"match",
     "x.{new_key} IN (SELECT y.{same_key} FROM {other} y WHERE {on_y})"
     " | x.{new_key} IN (SELECT y.{same_key} FROM {other} y ORDER BY 1{way} LIMIT {number})"
     " | x.{new_key} IN (SELECT y.{same_key} FROM {root} y WHERE {on_y} ORDER BY 1 LIMIT 2"
     " FOR UPDATE SKIP LOCKED)"
     " | (x.a, x.b, x.id) IN (SELECT y.a, y.b, y.id FROM {root} y ORDER BY 1, 2, 3 LIMIT {number})"
     " | x.{new_key} {operator} ANY (SELECT y.{same_key} FROM {other} y WHERE {link})"
     " | x.{ranked} IN (SELECT {extreme}(y.{ranked_key}) FROM {other} y GROUP BY y.v)"
     " | x.{ranked} = (SELECT {extreme}(y.{ranked_key}) FROM {root} y WHERE {on_y})"
     " | EXISTS (SELECT FROM {other} y WHERE {link} AND y.id = {number} AND {condition})"
     " | EXISTS (SELECT 1 FROM {other} y WHERE {link} AND {on_y} LIMIT {number})"
     " | EXISTS (SELECT FROM {one_row} WHERE x.{new_key} {operator} y.{same_key} AND x.v <> y.v)"
     " | EXISTS (SELECT FROM {other} y {join} {root} z ON z.b = y.b WHERE {link} AND {on_y})"
     " | EXISTS (SELECT FROM (SELECT id, a, b, v FROM {other} ORDER BY 2, 3, 1, 4 LIMIT 3) y"
     " WHERE {link})"
     " | x.a IN (SELECT y.a FROM {other} y WHERE y.b IN"
     " (SELECT z.b FROM {root} z WHERE z.id = {number} OR z.v = x.v))"},
    {"tie", "z.a = y.a | z.b = x.b AND z.id = y.id | z.a = x.a AND z.b = y.b | z.id = {number}"},
    {"partner",
     "{other} y | (SELECT * FROM {other} y WHERE {on_y}) y"
     " | (SELECT id, a, b, coalesce(v, 1) AS v, 'n1' AS note FROM {other}) y"
     " | (SELECT y.id, y.a, z.b, z.v, y.note FROM {other} y {join} {root} z ON z.a = y.a"
     " AND z.id = y.id) y"},
    {"joined_shape",
     "SELECT {extreme}(x.id) FROM {rows}{where}"
     " | SELECT {extreme}(x.{ranked}) FROM {rows}{where}"
     " | SELECT {extreme}(x.{ranked}) FROM {rows} {join} {partner} ON {link}{where}"
     " | SELECT min(x.{ranked}), max(x.{ranked_key}), {extreme}(x.{ranked}) FROM {rows}{where}"
     " | SELECT x.id, (SELECT {extreme}(y.{ranked}) FROM {other} y WHERE {link}) FROM {rows}"
     " | SELECT x.id, x.a, x.b FROM {rows} WHERE {either}"
     " | SELECT x.id, x.a FROM {rows} WHERE {match}"
     " | SELECT x.id, x.b FROM {rows} WHERE {match} AND {comparison} AND {match}"
     " | SELECT x.id, z.id FROM {root} z {join} {rows} ON z.a = x.a AND {match}"
     " | SELECT x.id, y.id, z.id FROM {root} z, {rows}, {partner} WHERE {link} AND {tie} AND {on_y}"
     " | SELECT x.id, y.v, z.id FROM {rows} {join} {partner} ON {link} {join} {root} z ON {tie}{where}"
     " | SELECT x.id, y.v, z.id FROM {rows} LEFT JOIN {partner} ON {link}, {root} z"
     " WHERE z.a = x.a AND z.b = x.b AND z.id = {number}"
     " | SELECT x.id, y.v, y.note FROM {rows} {join} {partner} ON {link} WHERE {on_y}"
     " | SELECT x.id, s.* FROM {root} z, {rows} {left_join} LATERAL (SELECT y.b, {lateral_output}"
     " FROM {other} y WHERE {link}) s ON s.b {operator} x.b WHERE z.a = x.a AND z.id = {number}"
     " | SELECT x.id, s.* FROM {rows} {left_join} LATERAL (SELECT y.{new_key} FROM {other} y"
     " WHERE y.{same_key} {operator} x.{same_key} ORDER BY 1{way} LIMIT 2) s ON true"
     " | UPDATE {table} x SET v = x.v + 1 WHERE {match}{returning}"
     " | UPDATE {table} x SET {assignments} WHERE {either}{returning}"
     " | UPDATE {table} x SET {assignments} FROM {partner}, {root} z"
     " WHERE {link} AND {tie} AND {on_y}{returning}"
     " | DELETE FROM {table} x WHERE {match} AND x.v = {number}{returning}"},
    {"lateral_output", "y.id | x.v | y.v + x.v"},
    {0},
};
// clang-format on
