#include "executor/nodes/leaf_scan.h"

#include "engine/base/sort.h"
#include "engine/expression/program.h"
#include "engine/types/array.h"
#include "executor/nodes/list_search.h"
#include "executor/nodes/row_table.h"
#include "executor/nodes/saved_row.h"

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

static void descend(LeafScan *scan)
{
    backend_count(scan->node->evaluation.backend, COUNTER_INDEX_DESCENTS, 1);
    index_scan_start(scan->state->index_scan, &scan->leaf->heap, scan->tree, &scan->range);
}

/* `place` counts in the direction of the scan. */
static void aim_at_value(LeafScan *scan, int place)
{
    place = scan->range.is_backward ? scan->pending->count - 1 - place : place;
    scan->equal[scan->range.equal_count - 1].value = *(const Value *)scan->pending->items[place];
}

/* Most values of a long list belong to other leaves, and the last search shows which those are. */
static void skip_absent_values(LeafScan *scan)
{
    int high = scan->pending->count;
    while (scan->next_pending < high) {
        int middle = scan->next_pending + (high - scan->next_pending) / 2;
        aim_at_value(scan, middle);
        if (index_scan_can_skip(scan->state->index_scan)) {
            scan->next_pending = middle + 1;
        } else {
            high = middle;
        }
    }
}

static bool search_next_value(LeafScan *scan)
{
    if (scan->next_pending > 0 && scan->range.looks_beyond) {
        skip_absent_values(scan);
    }
    if (scan->next_pending == scan->pending->count) {
        return false;
    }
    aim_at_value(scan, scan->next_pending++);
    descend(scan);
    return true;
}

static bool fetch_from_index(LeafScan *scan, Value *values, int count, RowId *row)
{
    while (!index_scan_next(scan->state->index_scan, values, count, row)) {
        if (!search_next_value(scan)) {
            return false;
        }
    }
    return true;
}

static bool fetch_from_heap(LeafScan *scan, Value *values, int count, RowId *row)
{
    if (scan->method->by_tid == NULL) {
        return heap_scan_next(scan->heap_scan, values, count, row);
    }
    while (scan->next_pending < scan->pending->count) {
        backend_check_interrupts(scan->node->evaluation.backend);
        const Value *tid = scan->pending->items[scan->next_pending++];
        if (heap_scan_fetch(scan->heap_scan, *tid, values, count, row)) {
            return true;
        }
    }
    return false;
}

static bool fetch_stored_row(LeafScan *scan)
{
    Execution *execution = scan->node->execution;
    const OpenRelation *leaf = scan->leaf;
    const int *from_leaf = scan->method->from_leaf;
    int slot = scan->node->plan->slot;
    int width = execution->plan->slot_widths[slot];
    Value *values = from_leaf == NULL ? scan->state->values : scan->state->leaf_values;
    int count = from_leaf == NULL ? width : leaf->heap.layout->column_count;

    RowId row;
    bool found = scan->method->index == NO_INDEX ? fetch_from_heap(scan, values, count, &row)
                                                 : fetch_from_index(scan, values, count, &row);
    if (!found) {
        return false;
    }
    backend_count(execution->backend, COUNTER_ROWS_SCANNED, 1);
    if (from_leaf != NULL) {
        convert_from_leaf(from_leaf, values, scan->state->values, width);
    }
    scan->state->values[COLUMN_ROW_ID] = value_from_integer((int64_t)row);
    execution->slots[slot] = scan->state->values;
    return true;
}

static void begin_heap_scan(LeafScan *scan)
{
    Execution *execution = scan->node->execution;
    if (scan->heap_scan == NULL) {
        scan->heap_scan =
            heap_scan_create(execution->backend, execution->arena, execution->snapshot);
    }
    heap_scan_start(scan->heap_scan, &scan->leaf->heap);
    scan->pending = NULL;
}

/* The snapshot is fixed, so the leaf's rows can be kept for the rest of the execution. */
static RowTable *hash_leaf(LeafScan *scan, Value *keys)
{
    Node *node = scan->node;
    Arena *arena = node->execution->arena;
    List columns = {0};
    List values = {0};
    list_for_each (const KeyCondition, key, &scan->method->equalities) {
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
    const List *equalities = &scan->method->equalities;
    Value *keys = ARENA_NEW_ARRAY(scan->state->key_arena, Value, equalities->count);
    if (scan->leaf->hashed_rows == NULL) {
        scan->leaf->hashed_rows = hash_leaf(scan, keys);
    }
    for (int i = 0; i < equalities->count; i++) {
        const KeyCondition *key = equalities->items[i];
        keys[i] = node_evaluate(scan->node, key->value);
    }
    const List *rows = row_table_find(scan->leaf->hashed_rows, keys);
    scan->pending = rows != NULL ? rows : &NOTHING;
    scan->next_pending = 0;
}

/* Returns false if the key is compared with NULL, which no row can satisfy. */
static inline bool evaluate_limit(LeafScan *scan, const KeyCondition *key, IndexLimit *limit)
{
    if (key == NULL) {
        limit->comparator = NULL;
        return true;
    }
    limit->comparator = key->comparator;
    limit->is_inclusive = comparison_holds(key->comparison, 0);
    if (key->value == NULL) {
        limit->value = value_null();
        return true;
    }
    limit->value = value_copy(scan->state->key_arena, node_evaluate(scan->node, key->value));
    return !limit->value.is_null;
}

static int compare_elements(const void *left, const void *right, void *comparator)
{
    return (*(Comparator *)comparator)(**(Value *const *)left, **(Value *const *)right);
}

/* The array's values without NULLs or duplicates, each of which would find its rows again. */
static const List *list_distinct_elements(Arena *arena, TypeId type, Value array)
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

    Comparator comparator = type_comparator(type, type);
    sort_items(arena, elements->items, elements->count, sizeof(void *), compare_elements,
               &comparator);
    int kept = 1;
    for (int i = 1; i < elements->count; i++) {
        if (compare_elements(&elements->items[i], &elements->items[kept - 1], &comparator) != 0) {
            elements->items[kept++] = elements->items[i];
        }
    }
    elements->count = kept;
    return elements;
}

static void begin_tid_scan(LeafScan *scan)
{
    const KeyCondition *key = scan->method->by_tid;
    Arena *arena = scan->state->key_arena;
    Value sought = node_evaluate(scan->node, key->value);
    begin_heap_scan(scan);
    scan->next_pending = 0;
    if (sought.is_null) {
        scan->pending = &NOTHING;
        return;
    }
    scan->pending =
        list_distinct_elements(arena, key->column->type.id,
                               key->is_list ? sought : array_build(arena, TYPE_TID, &sought, 1));
}

static bool evaluate_range(LeafScan *scan, const ScanMethod *method)
{
    int count = method->equalities.count;
    scan->equal = arena_allocate(scan->state->key_arena, (count + 1) * sizeof(IndexLimit));
    scan->range.equal = scan->equal;
    scan->range.equal_count = count + (method->any_of != NULL);

    bool can_match = evaluate_limit(scan, method->lower, &scan->range.lower);
    can_match &= evaluate_limit(scan, method->upper, &scan->range.upper);
    for (int i = 0; i < count; i++) {
        can_match &= evaluate_limit(scan, method->equalities.items[i], &scan->equal[i]);
    }
    return can_match;
}

static const List *sorted_values_of(LeafScan *scan, const KeyCondition *key)
{
    Node *node = scan->node;
    bool is_shared = scan->state == &scan->shared_state;
    if (!is_shared || scan->sorted_key != key || scan->sorted_pass != node->passes) {
        Arena *arena = scan->state->key_arena;
        Value array = value_copy(arena, node_evaluate(node, key->value));
        TypeId type = type_element_of(key->value->type.id);
        scan->sorted_values = array.is_null ? &NOTHING : list_distinct_elements(arena, type, array);
        scan->sorted_key = is_shared ? key : NULL;
        scan->sorted_pass = node->passes;
    }
    return scan->sorted_values;
}

/* Returns false if no row can match. */
static bool begin_index_scan(LeafScan *scan)
{
    Execution *execution = scan->node->execution;
    const KeyCondition *any_of = scan->method->any_of;
    scan->next_pending = 0;
    scan->range.is_backward = scan->method->is_backward;
    scan->range.looks_beyond = any_of != NULL && list_search_looks_beyond(execution->backend);
    if (scan->state->index_scan == NULL) {
        scan->state->index_scan =
            index_scan_create(execution->backend, scan->state->arena, execution->snapshot);
    }
    if (!evaluate_range(scan, scan->method)) {
        return false;
    }
    if (any_of != NULL) {
        scan->equal[scan->range.equal_count - 1].comparator = any_of->comparator;
        scan->pending = sorted_values_of(scan, any_of);
        return search_next_value(scan);
    }
    scan->pending = &NOTHING;
    descend(scan);
    return true;
}

static void make_room_for_leaf_row(LeafScan *scan, int column_count)
{
    if (scan->state->leaf_value_count < column_count) {
        scan->state->leaf_values = ARENA_NEW_ARRAY(scan->state->arena, Value, column_count);
        scan->state->leaf_value_count = column_count;
    }
}

void leaf_scan_initialize(LeafScan *scan, Node *node)
{
    scan->node = node;
    scan->shared_state = (ScanState){
        .arena = node->execution->arena,
        .row_arena = node->evaluation.arena,
        .key_arena = node->pass_arena,
    };
}

static void choose_state(LeafScan *scan, ScanState *own)
{
    Node *node = scan->node;
    scan->state = own != NULL ? own : &scan->shared_state;
    if (own != NULL) {
        node->evaluation.arena = own->row_arena;
        arena_reset(own->key_arena);
    } else if (scan->state->values == NULL) {
        scan->state->values = node_create_row(node);
    }
}

static inline void enter_leaf(LeafScan *scan, OpenRelation *leaf, ScanState *own)
{
    assert(leaf->is_scan_started);
    backend_count(scan->node->evaluation.backend, COUNTER_SCANS_RUN, 1);
    choose_state(scan, own);
    scan->leaf = leaf;
    scan->state->values[COLUMN_TABLE_OID] = value_from_integer(leaf->oid);
    scan->state->values[COLUMN_LEAF_ORDINAL] = value_from_integer(leaf->position);
    if (leaf->method->from_leaf != NULL) {
        make_room_for_leaf_row(scan, leaf->heap.layout->column_count);
    }
}

/* Goes on to the next arm that can match a row. If there is none, the scan of the leaf is over. */
static void begin_next_arm(LeafScan *scan)
{
    while (scan->next_arm < scan->arm_end) {
        scan->method = scan->leaf->method->arms.items[scan->next_arm++];
        scan->tree = &scan->leaf->relation->indexes[scan->method->index].tree;
        if (begin_index_scan(scan)) {
            return;
        }
    }
    scan->leaf = NULL;
}

void leaf_scan_begin(LeafScan *scan, OpenRelation *leaf)
{
    const ScanMethod *method = leaf->method;
    enter_leaf(scan, leaf, leaf->state);
    leaf->passes++;
    scan->method = method;
    scan->tree = &leaf->tree;
    scan->next_arm = 0;
    scan->arm_end = method->arms.count;
    if (method->index != NO_INDEX) {
        scan->leaf = begin_index_scan(scan) ? leaf : NULL;
    } else if (method->by_tid != NULL) {
        begin_tid_scan(scan);
    } else if (method->arms.count > 0) {
        begin_next_arm(scan);
    } else if (method->equalities.count > 0 && leaf->passes > PASSES_BEFORE_HASHING) {
        begin_hash_search(scan);
    } else {
        begin_heap_scan(scan);
    }
}

void leaf_scan_begin_arm(LeafScan *scan, OpenRelation *leaf, int arm)
{
    enter_leaf(scan, leaf, NULL);
    leaf->passes += arm == 0;
    scan->next_arm = arm;
    scan->arm_end = arm + 1;
    begin_next_arm(scan);
}

static bool fetch_row(LeafScan *scan)
{
    if (scan->method->index != NO_INDEX || scan->pending == NULL || scan->method->by_tid != NULL) {
        return fetch_stored_row(scan);
    }
    if (scan->next_pending == scan->pending->count) {
        return false;
    }
    saved_row_restore(scan->node->execution, scan->pending->items[scan->next_pending++],
                      &scan->node->plan->slots);
    return true;
}

static void project(LeafScan *scan, const Program *projection)
{
    Node *node = scan->node;
    ScanState *state = scan->state;
    if (state->projected == NULL) {
        state->projected = execution_create_row(node->execution, state->arena, node->plan->slot);
    }
    program_run(projection, &node->evaluation, state->projected);
    node->execution->slots[node->plan->slot] = state->projected;
}

static bool belongs_to_earlier_arm(LeafScan *scan)
{
    for (int i = 0; i < scan->next_arm - 1; i++) {
        const ScanMethod *arm = scan->leaf->method->arms.items[i];
        if (node_accepts(scan->node, &arm->arm_conditions)) {
            return true;
        }
    }
    return false;
}

bool leaf_scan_next(LeafScan *scan)
{
    while (scan->leaf != NULL) {
        OpenRelation *leaf = scan->leaf;
        if (!fetch_row(scan)) {
            begin_next_arm(scan);
        } else if (!node_accepts(scan->node, &scan->method->filter)) {
            leaf->rows_filtered++;
        } else if (!belongs_to_earlier_arm(scan)) {
            if (leaf->projection != NULL) {
                project(scan, leaf->projection);
            }
            leaf->rows++;
            return true;
        }
    }
    return false;
}

void leaf_scan_reread(Execution *execution, Arena *arena, int slot, RowId row)
{
    const Value *old = execution->slots[slot];
    const OpenRelation *leaf =
        execution_relation_at(execution, (int)old[COLUMN_LEAF_ORDINAL].integer);
    int count = plan_source(execution->plan, slot)->column_count;
    Value *values = ARENA_NEW_ARRAY(arena, Value, SYSTEM_COLUMN_COUNT + count);
    memcpy(values, old - SYSTEM_COLUMN_COUNT, SYSTEM_COLUMN_COUNT * sizeof(Value));
    values += SYSTEM_COLUMN_COUNT;
    values[COLUMN_ROW_ID] = value_from_integer((int64_t)row);

    if (leaf->method->from_leaf == NULL) {
        heap_read(execution->backend, arena, &leaf->heap, row, values);
    } else {
        Value *leaf_values = ARENA_NEW_ARRAY(arena, Value, leaf->heap.layout->column_count);
        heap_read(execution->backend, arena, &leaf->heap, row, leaf_values);
        convert_from_leaf(leaf->method->from_leaf, leaf_values, values, count);
    }
    execution->slots[slot] = values;
}
