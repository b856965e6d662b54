/*
 * drain.c: reads all of its input before it yields a row. A query that locks rows skips those which
 * its own statement has changed, so it matters whether it finishes before the writing begins.
 * It also lets a join make sure that it has only one outer row.
 */
#include "executor/nodes/node.h"
#include "executor/nodes/saved_row.h"

typedef struct Drain {
    Node node;
    bool has_read;
    List rows; /* SavedRow */
    int next;
} Drain;

static void rewind_drain(Node *node)
{
    Drain *drain = (Drain *)node;
    drain->has_read = false;
    drain->rows = (List){0};
    drain->next = 0;
}

static bool next_drain(Node *node)
{
    Drain *drain = (Drain *)node;
    while (!drain->has_read && node_next(node->input)) {
        list_append(node->pass_arena, &drain->rows,
                    saved_row_create(node->execution, node->pass_arena, &node->plan->slots));
    }
    drain->has_read = true;
    if (node->plan->expects_single_row && drain->rows.count > 1) {
        /* REPEATABLE READ sees a key twice if it has inserted what another has deleted. */
        error_raise(node->execution->backend, SQLSTATE_SERIALIZATION_FAILURE,
                    "could not serialize access due to concurrent delete");
    }
    if (drain->next == drain->rows.count) {
        return false;
    }
    saved_row_restore(node->execution, drain->rows.items[drain->next++], &node->plan->slots);
    return true;
}

const NodeMethods DRAIN_METHODS = {
    .size = sizeof(Drain), .rewind = rewind_drain, .next = next_drain};
