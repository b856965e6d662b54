/* join.c: inner, left and semi-joins. In PostgreSQL: nodeNestloop.c and nodeHashjoin.c. */
#include "executor/nodes/node.h"
#include "executor/nodes/row_table.h"
#include "executor/nodes/saved_row.h"

typedef struct Join {
    Node node;
    bool has_outer_row;
    bool has_matched;
    const SavedRow *null_row;

    /* For a stored inner side. */
    RowTable *stored;
    bool has_stored_rows;
    Value *keys;
    const List *candidates;
    int next_candidate;
} Join;

static void start_join(Node *node)
{
    Join *join = (Join *)node;
    Execution *execution = node->execution;
    join->keys = ARENA_NEW_ARRAY(execution->arena, Value, node->plan->join.inner_keys.count);
    if (node->plan->join.kind == JOIN_LEFT) {
        const Bitset *slots = &node->plan->inner->slots;
        node_fill_with_nulls(execution, slots);
        join->null_row = saved_row_create(execution, execution->arena, slots);
    }
}

/* Rows that depend on no outer query are stored once for the whole execution. */
static bool keeps_rows_between_passes(const Node *node)
{
    return bitset_is_empty(&node->plan->inner->reads) && bitset_is_empty(&node->plan->reads);
}

static void rewind_join(Node *node)
{
    Join *join = (Join *)node;
    join->has_outer_row = false;
    if (!keeps_rows_between_passes(node)) {
        join->stored = NULL;
    }
}

static void store_inner_rows(Join *join)
{
    Node *node = &join->node;
    const JoinPlan *plan = &node->plan->join;
    Arena *arena = keeps_rows_between_passes(node) ? node->execution->arena : node->pass_arena;
    join->stored = row_table_create(arena, &plan->inner_keys, &plan->outer_keys);
    join->has_stored_rows = false;
    node_rewind(node->inner);
    while (node_next(node->inner)) {
        if (node_evaluate_list(node, &plan->inner_keys, join->keys)) {
            list_append(arena, row_table_enter(join->stored, join->keys),
                        saved_row_create(node->execution, arena, &node->plan->inner->slots));
            join->has_stored_rows = true;
        }
        arena_reset(node->evaluation.arena);
    }
}

static void begin_outer_row(Join *join)
{
    Node *node = &join->node;
    join->has_outer_row = true;
    join->has_matched = false;
    if (!node->plan->join.stores_inner) {
        node_rewind(node->inner);
        return;
    }
    if (join->stored == NULL) {
        store_inner_rows(join);
    }
    bool can_match = node_evaluate_list(node, &node->plan->join.outer_keys, join->keys);
    join->candidates = can_match ? row_table_find(join->stored, join->keys) : NULL;
    join->next_candidate = 0;
    arena_reset(node->evaluation.arena);
}

static bool next_inner_row(Join *join)
{
    Node *node = &join->node;
    if (!node->plan->join.stores_inner) {
        return node_next(node->inner);
    }
    if (join->candidates == NULL || join->next_candidate == join->candidates->count) {
        return false;
    }
    saved_row_restore(node->execution, join->candidates->items[join->next_candidate++],
                      &node->plan->inner->slots);
    return true;
}

/* With nothing stored, only a left join needs the rest of its outer side. */
static bool is_hopeless(const Join *join)
{
    return join->stored != NULL && !join->has_stored_rows &&
           join->node.plan->join.kind != JOIN_LEFT;
}

static bool next_join(Node *node)
{
    Join *join = (Join *)node;
    for (;;) {
        if (!join->has_outer_row) {
            if (is_hopeless(join) || !node_next(node->input)) {
                return false;
            }
            begin_outer_row(join);
        }
        while (next_inner_row(join)) {
            if (node_accepts(node, &node->plan->join.conditions)) {
                join->has_matched = true;
                join->has_outer_row = node->plan->join.kind != JOIN_SEMI;
                return true;
            }
        }
        join->has_outer_row = false;
        if (node->plan->join.kind == JOIN_LEFT && !join->has_matched) {
            saved_row_restore(node->execution, join->null_row, &node->plan->inner->slots);
            return true;
        }
    }
}

const NodeMethods JOIN_METHODS = {
    .size = sizeof(Join), .start = start_join, .rewind = rewind_join, .next = next_join};
