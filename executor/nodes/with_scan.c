/* with_scan.c: the nodes that keep rows for WITH. In PostgreSQL: nodeCtescan.c. */
#include "executor/nodes/subquery.h"

typedef struct KeptRowScan {
    Node node;
    int next;
    Subquery own; /* For NODE_DRAIN. */
} KeptRowScan;

static void rewind_kept_rows(Node *node)
{
    ((KeptRowScan *)node)->next = 0;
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

static bool yield_kept_row(KeptRowScan *scan, Subquery *query)
{
    if (scan->next == query->rows.count && !keep_next_row(query)) {
        return false;
    }
    scan->node.execution->slots[scan->node.plan->slot] = query->rows.items[scan->next++];
    return true;
}

/* The query runs only as far as its most eager reader, so it locks no row that nobody asked for. */
static bool next_with_scan(Node *node)
{
    return yield_kept_row((KeptRowScan *)node, &node->execution->subqueries[node->plan->subquery]);
}

const NodeMethods WITH_SCAN_METHODS = {sizeof(KeptRowScan), NULL, rewind_kept_rows, next_with_scan};

static bool next_drained(Node *node)
{
    KeptRowScan *scan = (KeptRowScan *)node;
    scan->own.node = node->input;
    while (!scan->own.has_run) {
        keep_next_row(&scan->own);
    }
    return yield_kept_row(scan, &scan->own);
}

const NodeMethods DRAIN_METHODS = {sizeof(KeptRowScan), NULL, NULL, next_drained};
