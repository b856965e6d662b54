/*
 * index_row.c: a row as a partial index or one on expressions sees it. In PostgreSQL:
 * FormIndexDatum and the test of ii_Predicate.
 *
 * The values of the expressions follow the row's own columns, where the key's layout expects them.
 * The tree then treats them like any others. An item is only a hint, so its reader computes them
 * again from the version that it finds.
 */
#include "engine/access/btree_key.h"
#include "engine/access/row_format.h"

const Value *index_row_from_values(Backend *backend, Arena *arena, const Heap *heap,
                                   const KeyLayout *layout, const Value *values)
{
    if (!layout->is_computed) {
        return values;
    }
    Evaluation evaluation = {.backend = backend, .arena = arena, .slots = &values};
    if (layout->predicate != NULL &&
        !value_is_true(expression_evaluate(layout->predicate, &evaluation))) {
        return NULL;
    }
    int width = heap->layout->column_count;
    Value *row = ARENA_NEW_ARRAY(arena, Value, width + layout->column_count);
    memcpy(row, values, width * sizeof(Value));
    for (int i = 0; i < layout->column_count; i++) {
        const KeyColumn *column = &layout->columns[i];
        if (column->expression != NULL) {
            assert(column->column == width + i);
            row[column->column] = expression_evaluate(column->expression, &evaluation);
        }
    }
    return row;
}

const Value *index_row_from_version(Backend *backend, Arena *arena, const Heap *heap,
                                    const KeyLayout *layout, const Version *version)
{
    int width = heap->layout->column_count;
    Value *values = ARENA_NEW_ARRAY(arena, Value, width);
    row_unpack(heap->layout, version->data, version->column_count, values, width);
    return index_row_from_values(backend, arena, heap, layout, values);
}

bool index_row_matches_item(Backend *backend, const Heap *heap, const KeyLayout *layout,
                            const Version *version, const Item *item)
{
    Arena *scratch = arena_create_child(backend->arena);
    const Value *row = index_row_from_version(backend, scratch, heap, layout, version);
    bool matches = row != NULL;
    if (matches) {
        SearchKey key;
        search_key_from_values(&key, layout, row, item->row);
        matches = item_compare_columns(item, &key) == 0;
    }
    arena_destroy(scratch);
    return matches;
}
