/* schema_grammar.c: keys and indexes on expressions, partial indexes, and tables made by a query.
 */
#include "tests/differential/generator.h"

// clang-format off
const Rule schema_grammar[] = {
    /* Conditions that match the expressions and the predicates below. */
    {"computed_test",
     "{computed} = {value} | {computed} {operator} {value} | {computed}{not} IN ({typed}, {untyped})"
     " | {computed} IS{not} NULL | {computed} = ANY ({array})"
     " | {alias}.id % 3 {operator} {number} % 3 | upper({alias}.note) = 'N1'"
     " | {alias}.v > {number} | {alias}.v IN (2, 3) | {alias}.note = 'n1'"},
    {"index_predicate",
     "v > 3 | v IN (2, 3, 5) | v <> 3 AND id < 8 | note IS NOT NULL | note = 'n1' OR v = 2"
     " | {new_key} IS NOT NULL | {same_key} {operator} {stored}"},
    {"index_parts",
     "({own_computed}) | ({own_computed}), id | (id % 3), a | upper(note) | v, ({own_computed})"
     " | {index_columns}"},
    {"computed_index",
     "CREATE INDEX ON {table} ({index_parts}) | CREATE INDEX ON {any_table} ({index_parts})"
     " | CREATE INDEX ON {table} ({index_parts}) WHERE {index_predicate}"
     " | CREATE INDEX ON {table} ({index_columns}) WHERE {index_predicate}"
     " | CREATE INDEX i{number} ON {root} ({index_parts}) INCLUDE (v, note)"},
    {"schema_command",
     "{computed_index} | {computed_index} | {computed_index}"
     " | DROP TABLE IF EXISTS twin;\nCREATE TABLE twin AS {scan};\nSELECT * FROM twin"},

    /* For tables with primary keys. No UPDATE moves rows both into and out of these predicates. */
    {"unique_index",
     "CREATE UNIQUE INDEX ON {table} (a, b) WHERE note = 'n1'"
     " | CREATE UNIQUE INDEX ON {table} (b, a, (id % 3)) INCLUDE (v) WHERE note IN ('n1', 'n22')"
     " | CREATE UNIQUE INDEX ON {table} (a, b, (id / 2))"},
    {"computed_arbiter",
     "(a, b) WHERE note = 'n1' | (a, b, (id % 3)) WHERE note = 'n22' | (a, (id / 2), b)"
     " | (b, a, (id % 3)) WHERE note IN ('n22', 'n1') AND v > 0"},
    {0},
};
// clang-format on
