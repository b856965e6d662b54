/*
 * btree_key.c: computes, packs and compares keys. In PostgreSQL: FormIndexDatum, index_form_tuple
 * and _bt_compare.
 *
 * The values of an index's expressions follow the row's own columns, and the tree treats them like
 * any others. An item is only a hint, so its reader computes them again from the version it finds.
 */
#include "engine/access/btree_key.h"

#include "engine/access/row_format.h"

static bool is_integer(const KeyColumn *column)
{
    return column->comparator == type_compare_integers;
}

static bool sorts_by_bytes(TypeId type)
{
    return type == TYPE_TEXT || type == TYPE_VARCHAR || type == TYPE_UUID;
}

static int64_t prefix_of(const KeyColumn *column, Value value)
{
    if (value.is_null) {
        return INT64_MAX;
    }
    if (is_integer(column)) {
        return value.integer;
    }
    if (!sorts_by_bytes(column->type)) {
        return 0;
    }

    uint64_t first_bytes = 0;
    memcpy(&first_bytes, value.bytes, value.length < 8 ? value.length : 8);
    return (int64_t)(__builtin_bswap64(first_bytes) ^ (UINT64_C(1) << 63));
}

void search_key_start(SearchKey *key, const KeyLayout *layout, Tie tie, RowId row)
{
    key->layout = layout;
    key->prefix = 0;
    key->has_prefix = false;
    key->is_prefix_whole = false;
    key->tie = tie;
    key->row = row_id_with_generation(row, 0);
    key->count = 0;
}

void search_key_add(SearchKey *key, Value value, Comparator comparator)
{
    const KeyColumn *first = &key->layout->columns[0];
    key->is_prefix_whole = false;

    /* A value that needs another comparator, as a timestamp does with dates, has no prefix. */
    if (key->count == 0 && comparator == first->comparator) {
        key->has_prefix = true;
        key->prefix = prefix_of(first, value);
        key->is_prefix_whole = is_integer(first) && key->prefix != INT64_MAX;
    }
    key->columns[key->count].value = value;
    key->columns[key->count].comparator = comparator;
    key->count++;
}

/* Reads the column at *input, and moves that on. */
static Value read_column(const Item *item, const KeyColumn *column, const char **input)
{
    if (item->key_size == 0) {
        return value_from_integer(item->prefix);
    }

    Value value = value_null();
    bool is_null = **input != 0;
    *input += 1;
    if (!is_null) {
        *input = row_unpack_value(*input, column->type, column->width, &value);
    }
    return value;
}

void search_key_from_item(SearchKey *key, const KeyLayout *layout, const Item *item)
{
    search_key_start(key, layout, TIE_BY_ROW, item->row);
    const char *input = item->key;
    for (int i = 0; i < layout->column_count; i++) {
        const KeyColumn *column = &layout->columns[i];
        search_key_add(key, read_column(item, column, &input), column->comparator);
    }
}

void search_key_from_values(SearchKey *key, const KeyLayout *layout, const Value *row_values,
                            RowId row)
{
    search_key_start(key, layout, TIE_BY_ROW, row);
    for (int i = 0; i < layout->column_count; i++) {
        const KeyColumn *column = &layout->columns[i];
        search_key_add(key, row_values[column->column], column->comparator);
    }
}

bool search_key_has_null(const SearchKey *key)
{
    for (int i = 0; i < key->count; i++) {
        if (key->columns[i].value.is_null) {
            return true;
        }
    }
    return false;
}

void item_from_search_key(Backend *backend, const SearchKey *key, ItemBuffer *buffer)
{
    buffer->item = (Item){.prefix = key->prefix, .row = key->row, .key = buffer->bytes};
    if (key->is_prefix_whole) {
        return;
    }

    size_t size = (size_t)key->count;
    for (int i = 0; i < key->count; i++) {
        Value value = key->columns[i].value;
        size += value.is_null ? 0 : row_value_size(value, key->layout->columns[i].width);
    }
    if (size > KEY_MAX_SIZE) {
        error_raise(backend, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                    "index row size %zu exceeds btree maximum %d", size, KEY_MAX_SIZE);
    }

    char *output = buffer->bytes;
    for (int i = 0; i < key->count; i++) {
        Value value = key->columns[i].value;
        *output++ = value.is_null ? 1 : 0;
        if (!value.is_null) {
            output = row_pack_value(value, key->layout->columns[i].width, output);
        }
    }
    buffer->item.key_size = (uint16_t)size;
}

void item_copy(const Item *item, ItemBuffer *buffer)
{
    buffer->item = *item;
    buffer->item.key = buffer->bytes;
    if (item->key_size > 0) {
        memcpy(buffer->bytes, item->key, item->key_size);
    }
}

static int compare_values(Value left, Value right, Comparator comparator)
{
    if (left.is_null || right.is_null) {
        return (int)left.is_null - (int)right.is_null;
    }
    return comparator(left, right);
}

static int compare_rows(RowId left, RowId right)
{
    return (left > right) - (left < right);
}

int item_compare_columns(const Item *item, const SearchKey *key)
{
    if (key->has_prefix && item->prefix != key->prefix) {
        return item->prefix < key->prefix ? -1 : 1;
    }
    if (key->is_prefix_whole) {
        return 0;
    }

    const char *input = item->key;
    for (int i = 0; i < key->count; i++) {
        Value value = read_column(item, &key->layout->columns[i], &input);
        int order = compare_values(value, key->columns[i].value, key->columns[i].comparator);
        if (order != 0) {
            return order;
        }
    }
    return 0;
}

int item_compare(const Item *item, const SearchKey *key)
{
    int order = item_compare_columns(item, key);
    if (order != 0) {
        return order;
    }
    if (key->tie != TIE_BY_ROW) {
        return key->tie;
    }
    return compare_rows(item->row, key->row);
}

int item_order_by_key(const KeyLayout *layout, const Item *left, const Item *right)
{
    if (left->prefix != right->prefix) {
        return left->prefix < right->prefix ? -1 : 1;
    }

    const char *left_input = left->key;
    const char *right_input = right->key;
    int order = 0;
    for (int i = 0; i < layout->column_count && order == 0; i++) {
        const KeyColumn *column = &layout->columns[i];
        order = compare_values(read_column(left, column, &left_input),
                               read_column(right, column, &right_input), column->comparator);
    }
    return order;
}

int item_order(const KeyLayout *layout, const Item *left, const Item *right)
{
    int order = item_order_by_key(layout, left, right);
    return order != 0 ? order : compare_rows(left->row, right->row);
}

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

OUT_OF_LINE static bool matches_computed_key(Backend *backend, const Heap *heap,
                                             const KeyLayout *layout, const Version *version,
                                             const Item *item)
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

bool item_matches_version(Backend *backend, const Item *item, const KeyLayout *layout,
                          const Heap *heap, const Version *version)
{
    if (UNLIKELY(layout->is_computed)) {
        return matches_computed_key(backend, heap, layout, version, item);
    }
    const char *input = item->key;
    for (int i = 0; i < layout->column_count; i++) {
        const KeyColumn *column = &layout->columns[i];
        Value indexed = read_column(item, column, &input);
        Value stored =
            row_unpack_column(heap->layout, version->data, version->column_count, column->column);
        if (compare_values(indexed, stored, column->comparator) != 0) {
            return false;
        }
    }
    return true;
}
