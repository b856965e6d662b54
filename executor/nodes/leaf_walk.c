/*
 * leaf_walk.c: in PostgreSQL, choose_next_subplan_locally and ExecFindMatchingSubPlans.
 *
 * A scan reads only leaves that are safe under its snapshot. Either they survived start-up pruning
 * and were locked before the snapshot was taken, or the scan is late and late_locking vouches for
 * each as it is reached. A partitioned table is reached, and so locked, before its partitions.
 */
#include "executor/nodes/leaf_walk.h"

#include "engine/base/injection.h"
#include "engine/storage/buffer.h"
#include "executor/nodes/scan_state.h"
#include "executor/startup/late_locking.h"
#include "executor/startup/leaf_expressions.h"
#include "executor/startup/leaf_start.h"

typedef struct PassPruning {
    SurvivorCursor cursor;
    Bitset listed_positions;
    bool has_pruned;
} PassPruning;

static void start_leaf(Execution *execution, const PlanRelation *entry, OpenRelation *leaf)
{
    if (leaf->index != INVALID_OID) {
        buffer_prefetch_page(execution->backend, leaf->tree.file, 0);
        execution_open_index(execution->backend, leaf->index, leaf->lock_mode);
    }
    if (!leaf->is_scan_started) {
        leaf_expressions_for_scan(execution, leaf, entry->slot);
        scan_state_start(execution, leaf, entry->slot);
    }
    leaf->is_scan_started = true;
    backend_count(execution->backend, COUNTER_SUBPLANS_STARTED, 1);
}

static void start_listed(Execution *execution, const List *listed)
{
    list_for_each (const PlanRelation, entry, listed) {
        if (!entry->is_partitioned) {
            start_leaf(execution, entry, execution_open_relation(execution, entry));
        } else if (entry->is_prunable) {
            execution_open_relation(execution, entry); /* It may not be locked yet. */
        }
    }
}

static PassPruning *prepare_pruning(Arena *arena, const List *listed)
{
    PassPruning *pruning = ARENA_NEW(arena, PassPruning);
    for (int i = 0; listed != NULL && i < listed->count; i++) {
        const PlanRelation *entry = listed->items[i];
        bitset_add(arena, &pruning->listed_positions, entry->position);
    }
    return pruning;
}

void leaf_walk_start(LeafWalk *walk, Node *node)
{
    Execution *execution = node->execution;
    const TableScanPlan *scan = &node->plan->scan;
    walk->node = node;
    if (!execution_scan_is_late(execution, scan)) {
        walk->listed = execution_survivors(execution, scan);
        if (!leaf_start_waits(execution->backend, scan)) {
            start_listed(execution, walk->listed);
        }
    }
    if (walk->listed == NULL || scan->prunes_at_rescan) {
        walk->pruning = prepare_pruning(execution->arena, walk->listed);
    }
}

void leaf_walk_rewind(LeafWalk *walk, bool is_backward)
{
    walk->is_backward = is_backward;
    if (walk->pruning == NULL) {
        walk->left = walk->listed->count;
        return;
    }
    Node *node = walk->node;
    walk->pruning->has_pruned = false;
    walk->pruning->cursor = (SurvivorCursor){PRUNE_AT_RESCAN, &node->evaluation, is_backward,
                                             .first = node->plan->scan.root};
}

static const PlanRelation *next_listed(LeafWalk *walk)
{
    if (walk->left == 0) {
        return NULL;
    }
    walk->left--;
    return walk->listed
        ->items[walk->is_backward ? walk->left : walk->listed->count - 1 - walk->left];
}

/* The cursor's state has to outlast the row. */
static const PlanRelation *advance_cursor(LeafWalk *walk)
{
    Node *node = walk->node;
    Arena *row_arena = node->evaluation.arena;
    node->evaluation.arena = node->pass_arena;
    const PlanRelation *entry = survivors_next(&walk->pruning->cursor);
    node->evaluation.arena = row_arena;

    if (!walk->pruning->has_pruned && (entry == NULL || !entry->is_named)) {
        walk->pruning->has_pruned = true;
        injection_point(node->execution->backend, INJECTION_AFTER_RESCAN_PRUNING);
    }
    return entry;
}

static const PlanRelation *next_late(LeafWalk *walk)
{
    Execution *execution = walk->node->execution;
    const PlanRelation *entry = advance_cursor(walk);
    if (walk->pruning->cursor.has_skipped) {
        late_locking_give_up(execution);
    }
    if (entry != NULL && execution_relation_at(execution, entry->position) == NULL) {
        late_locking_reach(execution, entry);
    }
    return entry;
}

/* Only what survived start-up is locked, whatever a later pruning may name. */
static const PlanRelation *next_pruned_again(LeafWalk *walk)
{
    const PlanRelation *entry;
    do {
        entry = advance_cursor(walk);
    } while (entry != NULL && !bitset_contains(&walk->pruning->listed_positions, entry->position));
    return entry;
}

static const PlanRelation *next_entry(LeafWalk *walk)
{
    if (walk->pruning == NULL) {
        return next_listed(walk);
    }
    return walk->listed == NULL ? next_late(walk) : next_pruned_again(walk);
}

OpenRelation *leaf_walk_next(LeafWalk *walk)
{
    Execution *execution = walk->node->execution;
    for (const PlanRelation *entry; (entry = next_entry(walk)) != NULL;) {
        if (!entry->is_partitioned) {
            OpenRelation *leaf = execution_open_relation(execution, entry);
            if (!leaf->is_scan_started) {
                start_leaf(execution, entry, leaf);
            }
            return leaf;
        }
        if (entry->is_prunable) {
            execution_open_relation(execution, entry);
        }
    }
    return NULL;
}
