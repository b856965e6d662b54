#include "executor/nodes/leaf_scan.h"

#include "engine/types/array.h"
#include "executor/nodes/row_table.h"
#include "executor/nodes/saved_row.h"

#include <stdlib.h>

/* Hashing a leaf costs about as much as this many scans of it. */
enum {
    PASSES_BEFORE_HASHING = 3
};

static const List NOTHING = {0};

static void convert_from_leaf(const int *from_leaf, const Value *leaf_values, Value *values,
                              int count)
{
    for (int i = 0; i < count; i++) {
        values[i] = from_leaf[i] < 0 ? value_null() : leaf_values[from_leaf[i]];
    }
}

static bool search_next_value(LeafScan *scan)
{
    if (scan->next_pending == scan->pending->count) {
        return false;
    }
    const PlanRelation *entry = scan->leaf->entry;
    scan->equal[scan->range.equal_count - 1].value =
        *(const Value *)scan->pending->items[scan->next_pending++];
    index_scan_start(scan->index_scan, &entry->heap, &entry->tree, &scan->range);
    return true;
}

static bool fetch_from_index(LeafScan *scan, Value *values, int count, RowId *row)
{
    while (!index_scan_next(scan->index_scan, values, count, row)) {
        if (!search_next_value(scan)) {
            return false;
        }
    }
    return true;
}

static bool fetch_stored_row(LeafScan *scan)
{
    Execution *execution = scan->node->execution;
    const PlanRelation *entry = scan->leaf->entry;
    const int *from_leaf = entry->method->from_leaf;
    int width = execution->plan->slot_widths[entry->slot];
    Value *values = from_leaf == NULL ? scan->values : scan->leaf_values;
    int count = from_leaf == NULL ? width : entry->heap.layout->column_count;

    RowId row;
    bool found = entry->method->index == NO_INDEX
                     ? heap_scan_next(scan->heap_scan, values, count, &row)
                     : fetch_from_index(scan, values, count, &row);
    if (!found) {
        return false;
    }
    if (from_leaf != NULL) {
        convert_from_leaf(from_leaf, values, scan->values, width);
    }
    scan->values[COLUMN_ROW_ID] = value_from_integer((int64_t)row);
    execution->slots[entry->slot] = scan->values;
    return true;
}

static void begin_heap_scan(LeafScan *scan)
{
    Execution *execution = scan->node->execution;
    if (scan->heap_scan == NULL) {
        scan->heap_scan =
            heap_scan_create(execution->backend, execution->arena, execution->snapshot);
    }
    heap_scan_start(scan->heap_scan, &scan->leaf->entry->heap);
    scan->pending = NULL;
}

/* The snapshot is fixed, so the leaf's rows can be kept for the rest of the execution. */
static RowTable *hash_leaf(LeafScan *scan, Value *keys)
{
    Node *node = scan->node;
    Arena *arena = node->execution->arena;
    List columns = {0};
    List values = {0};
    list_for_each (const KeyCondition, key, &scan->leaf->entry->method->equalities) {
        list_append(arena, &columns, key->column);
        list_append(arena, &values, key->value);
    }

    RowTable *table = row_table_create(arena, &columns, &values);
    begin_heap_scan(scan);
    while (fetch_stored_row(scan)) {
        if (node_evaluate_list(node, &columns, keys)) {
            list_append(arena, row_table_enter(table, keys),
                        saved_row_create(node->execution, arena, &node->plan->slots));
        }
    }
    return table;
}

static void begin_hash_search(LeafScan *scan)
{
    const List *equalities = &scan->leaf->entry->method->equalities;
    Value *keys = ARENA_NEW_ARRAY(scan->node->pass_arena, Value, equalities->count);
    if (scan->leaf->hashed_rows == NULL) {
        scan->leaf->hashed_rows = hash_leaf(scan, keys);
    }
    for (int i = 0; i < equalities->count; i++) {
        const KeyCondition *key = equalities->items[i];
        keys[i] = node_evaluate(scan->node, key->value);
    }
    const List *rows = row_table_find(scan->leaf->hashed_rows, keys);
    scan->pending = rows != NULL ? rows : &NOTHING;
}

/* Returns false if the value is NULL, which no row can satisfy. */
static bool evaluate_limit(Node *node, const KeyCondition *key, KeyLimit *limit)
{
    if (key == NULL) {
        limit->comparator = NULL;
        return true;
    }
    limit->value = node_evaluate_for_pass(node, key->value);
    limit->comparator = key->comparator;
    limit->is_inclusive = comparison_holds(key->comparison, 0);
    return !limit->value.is_null;
}

static int compare_elements(const void *left, const void *right, void *comparator)
{
    return (*(Comparator *)comparator)(**(Value *const *)left, **(Value *const *)right);
}

/* The array's values without NULLs or duplicates, each of which would find its rows again. */
static const List *list_distinct_elements(Arena *arena, const KeyCondition *key, Value array)
{
    List *elements = ARENA_NEW(arena, List);
    for (int i = 0; i < array_length(array); i++) {
        Value element = array_element(array, i);
        if (!element.is_null) {
            list_append(arena, elements, arena_copy(arena, &element, sizeof(element)));
        }
    }
    if (elements->count == 0) {
        return elements;
    }

    TypeId type = type_element_of(key->value->type.id);
    Comparator comparator = type_comparator(type, type);
    qsort_r(elements->items, elements->count, sizeof(void *), compare_elements, &comparator);
    int kept = 1;
    for (int i = 1; i < elements->count; i++) {
        if (compare_elements(&elements->items[i], &elements->items[kept - 1], &comparator) != 0) {
            elements->items[kept++] = elements->items[i];
        }
    }
    elements->count = kept;
    return elements;
}

static bool evaluate_range(LeafScan *scan, const ScanMethod *method)
{
    Node *node = scan->node;
    int count = method->equalities.count;
    scan->equal = arena_allocate(node->pass_arena, (count + 1) * sizeof(KeyLimit));
    scan->range.equal = scan->equal;
    scan->range.equal_count = count + (method->any_of != NULL);

    bool can_match = evaluate_limit(node, method->lower, &scan->range.lower);
    can_match &= evaluate_limit(node, method->upper, &scan->range.upper);
    for (int i = 0; i < count; i++) {
        can_match &= evaluate_limit(node, method->equalities.items[i], &scan->equal[i]);
    }
    return evaluate_limit(node, method->any_of, &scan->equal[count]) && can_match;
}

/* Returns false if no row can match. */
static bool begin_index_scan(LeafScan *scan)
{
    Execution *execution = scan->node->execution;
    const PlanRelation *entry = scan->leaf->entry;
    const KeyCondition *any_of = entry->method->any_of;
    if (scan->index_scan == NULL) {
        scan->index_scan =
            index_scan_create(execution->backend, execution->arena, execution->snapshot);
    }
    if (!evaluate_range(scan, entry->method)) {
        return false;
    }
    if (any_of != NULL) {
        Value array = scan->equal[scan->range.equal_count - 1].value;
        scan->pending = list_distinct_elements(scan->node->pass_arena, any_of, array);
        return search_next_value(scan);
    }
    scan->pending = &NOTHING;
    index_scan_start(scan->index_scan, &entry->heap, &entry->tree, &scan->range);
    return true;
}

static void make_room_for_leaf_row(LeafScan *scan, int column_count)
{
    if (scan->leaf_value_count < column_count) {
        scan->leaf_values = ARENA_NEW_ARRAY(scan->node->execution->arena, Value, column_count);
        scan->leaf_value_count = column_count;
    }
}

void leaf_scan_begin(LeafScan *scan, OpenRelation *leaf)
{
    const ScanMethod *method = leaf->entry->method;
    leaf->passes++;
    scan->leaf = leaf;
    scan->next_pending = 0;
    scan->values[COLUMN_TABLE_OID] = value_from_integer(leaf->entry->oid);
    scan->values[COLUMN_LEAF_ORDINAL] = value_from_integer(leaf->position);
    if (method->from_leaf != NULL) {
        make_room_for_leaf_row(scan, leaf->entry->heap.layout->column_count);
    }

    if (method->index != NO_INDEX) {
        scan->leaf = begin_index_scan(scan) ? leaf : NULL;
    } else if (method->equalities.count > 0 && leaf->passes > PASSES_BEFORE_HASHING) {
        begin_hash_search(scan);
    } else {
        begin_heap_scan(scan);
    }
}

static bool fetch_row(LeafScan *scan)
{
    if (scan->pending == NULL || scan->leaf->entry->method->index != NO_INDEX) {
        return fetch_stored_row(scan);
    }
    if (scan->next_pending == scan->pending->count) {
        return false;
    }
    saved_row_restore(scan->node->execution, scan->pending->items[scan->next_pending++],
                      &scan->node->plan->slots);
    return true;
}

bool leaf_scan_next(LeafScan *scan)
{
    OpenRelation *leaf = scan->leaf;
    while (leaf != NULL && fetch_row(scan)) {
        if (node_accepts(scan->node, &leaf->entry->method->filter)) {
            leaf->rows++;
            return true;
        }
        leaf->rows_filtered++;
    }
    scan->leaf = NULL;
    return false;
}

void leaf_scan_reread(Execution *execution, Arena *arena, int slot, RowId row)
{
    const Value *old = execution->slots[slot];
    const PlanRelation *entry = &execution->plan->relations[old[COLUMN_LEAF_ORDINAL].integer];
    int count = plan_source(execution->plan, slot)->column_count;
    Value *values = ARENA_NEW_ARRAY(arena, Value, SYSTEM_COLUMN_COUNT + count);
    memcpy(values, old - SYSTEM_COLUMN_COUNT, SYSTEM_COLUMN_COUNT * sizeof(Value));
    values += SYSTEM_COLUMN_COUNT;
    values[COLUMN_ROW_ID] = value_from_integer((int64_t)row);

    if (entry->method->from_leaf == NULL) {
        heap_read(execution->backend, arena, &entry->heap, row, values);
    } else {
        Value *leaf_values = ARENA_NEW_ARRAY(arena, Value, entry->heap.layout->column_count);
        heap_read(execution->backend, arena, &entry->heap, row, leaf_values);
        convert_from_leaf(entry->method->from_leaf, leaf_values, values, count);
    }
    execution->slots[slot] = values;
}
