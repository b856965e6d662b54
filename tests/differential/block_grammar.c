/*
 * block_grammar.c: DO blocks. A block returns no rows, so each writes what it has learnt to a
 * table. Its variables are parameters, and a loop goes round often enough for a generic plan.
 */
#include "tests/differential/generator.h"

// clang-format off
const Rule block_grammar[] = {
    {"block", "DO $block$ DECLARE total int := 0; item record; BEGIN {block_step}; {block_step};"
              " UPDATE {root} x SET v = total % 9, note = 'n' || total WHERE x.id = {number};"
              " END $block$"},
    {"block_step",
     "SELECT count(*) + total INTO total FROM {table} x WHERE {filter}"
     " | UPDATE {table} x SET {assignments} WHERE {condition}; GET DIAGNOSTICS total = ROW_COUNT"
     " | PERFORM FROM {table} x WHERE {condition};"
     " IF FOUND THEN total := total + 1; {block_step}; ELSE {block_step}; END IF"
     " | FOR turn IN 0..7 LOOP CONTINUE WHEN turn = {number};"
     " total := total + (SELECT count(*) FROM {table} x WHERE x.id = turn AND {condition}); END LOOP"
     " | FOR item IN SELECT {columns} FROM {other} x WHERE {condition} ORDER BY {columns} LIMIT 7"
     " LOOP {item_step}; EXIT WHEN total > 50; END LOOP"
     " | EXECUTE $sql$DELETE FROM {table} x WHERE x.id = $1 AND {condition}$sql$ USING total % 10"},
    {"item_step",
     "UPDATE {table} x SET v = item.id WHERE x.{new_key} = item.{same_key}"
     " | SELECT count(*) + total INTO total FROM {table} x WHERE x.a = item.a AND x.b <= item.b"
     " | {into} VALUES (item.id, item.a, item.b, total % 9, item.note) ON CONFLICT DO NOTHING"},
    {0},
};
// clang-format on
