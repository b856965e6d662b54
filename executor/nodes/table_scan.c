/* table_scan.c: scans the leaves of a table that survive pruning. In PostgreSQL: nodeAppend.c. */
#include "engine/base/injection.h"
#include "engine/storage/buffer.h"
#include "executor/nodes/leaf_scan.h"
#include "planner/plan/survivors.h"

typedef struct TableScan {
    Node node;
    PositionList survivors; /* Of start-up pruning, or else of this pass's. */
    int next;
    LeafScan leaf_scan;
} TableScan;

static void start_leaf(Execution *execution, int position)
{
    OpenRelation *leaf = execution_open_relation(execution, position);
    if (leaf->entry->index != INVALID_OID) {
        buffer_prefetch_page(execution->backend, leaf->entry->tree.file, 0);
        execution_open_index(execution->backend, leaf->entry->index, leaf->entry->lock_mode);
    }
    leaf->is_scan_started = true;
    backend_count(execution->backend, COUNTER_SUBPLANS_STARTED, 1);
}

static void start_table_scan(Node *node)
{
    TableScan *scan = (TableScan *)node;
    Execution *execution = node->execution;
    scan->leaf_scan.node = node;
    scan->leaf_scan.values = node_create_row(execution, node->plan->slot);
    scan->survivors = execution_survivors(execution, node->plan);
    for (int i = 0; i < scan->survivors.count; i++) {
        int position = scan->survivors.items[i];
        const PlanRelation *entry = &execution->plan->relations[position];
        if (!entry->is_partitioned) {
            start_leaf(execution, position);
        } else if (entry->is_prunable) {
            execution_open_relation(execution, position); /* It may not be locked yet. */
        }
    }
}

static void prune_on_outer_rows(TableScan *scan)
{
    Node *node = &scan->node;
    Arena *row_arena = node->evaluation.arena;
    node->evaluation.arena = node->pass_arena;
    SurvivorSearch search = {node->execution->plan, PRUNE_AT_RESCAN, &node->evaluation, NULL};
    scan->survivors = survivors_find(&search, node->plan->scan.root);
    node->evaluation.arena = row_arena;
    injection_point(node->execution->backend, INJECTION_AFTER_RESCAN_PRUNING);
}

static void narrow_pass(TableScan *scan)
{
    const TableScanPlan *plan = &scan->node.plan->scan;
    if (!expression_all_true(&plan->gate, &scan->node.evaluation)) {
        scan->next = scan->survivors.count;
    } else if (plan->prunes_at_rescan) {
        prune_on_outer_rows(scan);
    }
}

static void rewind_table_scan(Node *node)
{
    TableScan *scan = (TableScan *)node;
    scan->next = 0;
    scan->leaf_scan.leaf = NULL;
    if (node->plan->scan.narrows_each_pass) {
        narrow_pass(scan);
    }
}

static bool next_table_scan(Node *node)
{
    TableScan *scan = (TableScan *)node;
    while (!leaf_scan_next(&scan->leaf_scan)) {
        if (scan->next == scan->survivors.count) {
            return false;
        }

        /* Only a leaf that survived start-up is locked, whatever a later pruning may name. */
        int position = scan->survivors.items[scan->next++];
        OpenRelation *leaf = run_table_get(&node->execution->open_relations, position);
        if (leaf != NULL && leaf->is_scan_started) {
            leaf_scan_begin(&scan->leaf_scan, leaf);
        }
    }
    return true;
}

const NodeMethods TABLE_SCAN_METHODS = {sizeof(TableScan), start_table_scan, rewind_table_scan,
                                        next_table_scan};
