/* with_scan.c: reads a WITH query that is not inlined, whose rows all its readers share. In
 * PostgreSQL: nodeCtescan.c. */
#include "executor/nodes/subquery.h"

typedef struct WithScan {
    Node node;
    int next;
} WithScan;

static void rewind_with_scan(Node *node)
{
    ((WithScan *)node)->next = 0;
}

/* Returns false once the query has no more rows. */
static bool keep_next_row(Subquery *query)
{
    Node *node = query->node;
    Execution *execution = node->execution;
    backend_check_stack(execution->backend);
    if (node->passes == 0) {
        node_rewind(node);
    }
    query->has_run = query->has_run || !node_next(node);
    if (query->has_run) {
        return false;
    }
    int slot = node->plan->slot;
    int width = plan_source(execution->plan, slot)->column_count;
    Value *row = ARENA_NEW_ARRAY(execution->arena, Value, width);
    for (int i = 0; i < width; i++) {
        row[i] = value_copy(execution->arena, execution->slots[slot][i]);
    }
    list_append(execution->arena, &query->rows, row);
    return true;
}

/* The query runs only as far as its most eager reader, so it locks no row that nobody asked for. */
static bool next_with_scan(Node *node)
{
    WithScan *scan = (WithScan *)node;
    Subquery *query = &node->execution->subqueries[node->plan->subquery];
    if (scan->next == query->rows.count && !keep_next_row(query)) {
        return false;
    }
    node->execution->slots[node->plan->slot] = query->rows.items[scan->next++];
    return true;
}

const NodeMethods WITH_SCAN_METHODS = {
    .size = sizeof(WithScan), .rewind = rewind_with_scan, .next = next_with_scan};
