/*
 * scan_state.c: the setting execlab.scan_state. In PostgreSQL: ExecInitIndexScan and
 * index_beginscan. Each leaf's scan has its own slots, descriptors made from type look-ups, scan
 * descriptor and two memory contexts there, although only one leaf is scanned at a time.
 */
#include "executor/nodes/scan_state.h"

#include "engine/base/strategies.h"
#include "engine/catalog/shapes.h"

static const RowLayout *describe_row(Arena *arena, const RowLayout *stored)
{
    RowLayout *layout = shapes_new_row(arena, stored->column_count);
    for (int i = 0; i < stored->column_count; i++) {
        layout->columns[i] = stored->columns[i];
        layout->columns[i].width = type_width(stored->columns[i].type);
    }
    return layout;
}

static const KeyLayout *describe_key(Arena *arena, const KeyLayout *stored)
{
    size_t size = sizeof(KeyLayout) + stored->column_count * sizeof(KeyColumn);
    KeyLayout *key = arena_copy(arena, stored, size);
    for (int i = 0; i < key->column_count; i++) {
        KeyColumn *column = &key->columns[i];
        column->width = type_width(column->type);
        column->comparator = type_comparator(column->type, column->type);
    }
    return key;
}

static void give_own_state(Execution *execution, OpenRelation *leaf, int slot)
{
    Arena *arena = execution->arena;
    leaf->heap.layout = describe_row(arena, leaf->heap.layout);
    if (leaf->index != INVALID_OID) {
        leaf->tree.key = describe_key(arena, leaf->tree.key);
    }
    leaf->state = ARENA_NEW(arena, ScanState);
    leaf->state->arena = arena;
    leaf->state->row_arena = arena_create_child(arena);
    leaf->state->key_arena = arena_create_child(arena);
    leaf->state->values = execution_create_row(execution, arena, slot);
    backend_count(execution->backend, COUNTER_SCAN_STATES_BUILT, 1);
}

void scan_state_start(Execution *execution, OpenRelation *leaf, int slot)
{
    switch (strategy_scan_state(&execution->backend->settings)) {
    case SCAN_STATE_PER_LEAF:
        give_own_state(execution, leaf, slot);
        break;
    case SCAN_STATE_SHARED:
        break;
    }
}
