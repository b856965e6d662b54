/* table_scan.c: scans the leaves of a table one after another. In PostgreSQL: nodeAppend.c. */
#include "executor/nodes/leaf_scan.h"
#include "executor/nodes/ordered_scan.h"

typedef struct TableScan {
    Node node;
    bool is_gate_open;
    LeafWalk walk;
    LeafScan leaf_scan;
    OrderedScan *ordered; /* If not NULL, it reads the leaves instead. */
} TableScan;

static void start_table_scan(Node *node)
{
    TableScan *scan = (TableScan *)node;
    leaf_scan_initialize(&scan->leaf_scan, node);
    leaf_walk_start(&scan->walk, node);
    if (node->plan->scan.order != NULL) {
        scan->ordered = ordered_scan_create(&scan->walk);
    }
}

static void rewind_table_scan(Node *node)
{
    TableScan *scan = (TableScan *)node;
    scan->leaf_scan.leaf = NULL;
    scan->is_gate_open = expression_all_true(&node->plan->scan.gate, &node->evaluation);
    leaf_walk_rewind(&scan->walk);
    if (scan->ordered != NULL) {
        ordered_scan_rewind(scan->ordered);
    }
}

static bool next_table_scan(Node *node)
{
    TableScan *scan = (TableScan *)node;
    if (scan->ordered != NULL) {
        return scan->is_gate_open && ordered_scan_next(scan->ordered);
    }
    while (scan->leaf_scan.leaf == NULL || !leaf_scan_next(&scan->leaf_scan)) {
        OpenRelation *leaf = scan->is_gate_open ? leaf_walk_next(&scan->walk) : NULL;
        if (leaf == NULL) {
            return false;
        }
        leaf_scan_begin(&scan->leaf_scan, leaf);
    }
    return true;
}

const NodeMethods TABLE_SCAN_METHODS = {.size = sizeof(TableScan),
                                        .start = start_table_scan,
                                        .rewind = rewind_table_scan,
                                        .next = next_table_scan};
