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

static void start_leaf(Execution *execution, const TableScanPlan *scan, OpenRelation *leaf)
{
    assert(execution->snapshot != NULL);
    if (leaf->index != INVALID_OID) {
        execution_open_index(execution->backend, leaf->index, leaf->lock_mode);

        /* Their misses overlap here. Any earlier, the lock's atomic step would wait for them. */
        relation_prefetch(leaf->relation);
        buffer_prefetch_first_page(execution->backend, leaf->tree.file);
    }
    list_for_each (const ScanMethod, arm, &leaf->method->arms) {
        execution_open_index(execution->backend, leaf->relation->indexes[arm->index].oid,
                             leaf->lock_mode);
    }
    if (!leaf->is_scan_started) {
        leaf_expressions_for_scan(execution, leaf, scan);
        scan_state_start(execution, leaf, scan->root->slot);
    }
    leaf->is_scan_started = true;
    backend_count(execution->backend, COUNTER_SUBPLANS_STARTED, 1);
}

static void start_listed(Execution *execution, const TableScanPlan *scan, const List *listed)
{
    list_for_each (const PlanRelation, entry, listed) {
        if (!entry->is_partitioned) {
            start_leaf(execution, scan, execution_open_relation(execution, entry));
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
            start_listed(execution, scan, walk->listed);
        }
    }
    if (walk->listed == NULL || scan->prunes_at_rescan ||
        (scan->order != NULL && scan->root->is_partitioned)) {
        walk->pruning = prepare_pruning(execution->arena, walk->listed);
    }
}

void leaf_walk_rewind(LeafWalk *walk)
{
    walk->next = 0;
    if (walk->pruning != NULL) {
        Node *node = walk->node;
        walk->pruning->has_pruned = false;
        walk->pruning->cursor =
            (SurvivorCursor){PRUNE_AT_RESCAN, &node->evaluation, .first = node->plan->scan.root};
    }
}

static void note_pruning(LeafWalk *walk)
{
    if (!walk->pruning->has_pruned) {
        walk->pruning->has_pruned = true;
        injection_point(walk->node->execution->backend, INJECTION_AFTER_RESCAN_PRUNING);
    }
}

/* The cursor's state has to outlast the row. */
static const PlanRelation *advance_cursor(LeafWalk *walk)
{
    Node *node = walk->node;
    Arena *row_arena = node->evaluation.arena;
    node->evaluation.arena = node->pass_arena;
    const PlanRelation *entry = survivors_next(&walk->pruning->cursor);
    node->evaluation.arena = row_arena;
    if (entry == NULL || !entry->is_named) {
        note_pruning(walk);
    }
    return entry;
}

/* A later pruning may name a leaf that start-up did not lock. Only a late scan may read that. */
static bool must_pass_over(LeafWalk *walk, const PlanRelation *entry)
{
    if (walk->listed != NULL) {
        return entry != NULL && !bitset_contains(&walk->pruning->listed_positions, entry->position);
    }
    if (walk->pruning->cursor.has_skipped) {
        late_locking_give_up(walk->node->execution);
    }
    return false;
}

static const PlanRelation *next_entry(LeafWalk *walk)
{
    if (walk->pruning == NULL) {
        return walk->next == walk->listed->count ? NULL : walk->listed->items[walk->next++];
    }
    const PlanRelation *entry;
    do {
        entry = advance_cursor(walk);
    } while (must_pass_over(walk, entry));
    return entry;
}

static inline OpenRelation *open_entry(LeafWalk *walk, const PlanRelation *entry)
{
    Execution *execution = walk->node->execution;
    if (walk->listed == NULL && execution_relation_at(execution, entry->position) == NULL) {
        late_locking_reach(execution, entry);
    }
    if (entry->is_partitioned) {
        if (entry->is_prunable) {
            execution_open_relation(execution, entry);
        }
        return NULL;
    }
    OpenRelation *leaf = execution_open_relation(execution, entry);
    if (!leaf->is_scan_started) {
        start_leaf(execution, &walk->node->plan->scan, leaf);
    }
    return leaf;
}

OpenRelation *leaf_walk_next(LeafWalk *walk)
{
    for (const PlanRelation *entry; (entry = next_entry(walk)) != NULL;) {
        OpenRelation *leaf = open_entry(walk, entry);
        if (leaf != NULL) {
            return leaf;
        }
    }
    return NULL;
}

OpenRelation *leaf_walk_open(LeafWalk *walk, const PlanRelation *entry)
{
    return open_entry(walk, entry);
}

SurvivorFrame *leaf_walk_prune(LeafWalk *walk, const PartitionLevel *level)
{
    Node *node = walk->node;
    Arena *row_arena = node->evaluation.arena;
    node->evaluation.arena = node->pass_arena;
    SurvivorFrame *partitions = survivors_of_level(&walk->pruning->cursor, level);
    node->evaluation.arena = row_arena;
    note_pruning(walk);
    return partitions;
}

const PlanRelation *leaf_walk_next_partition(LeafWalk *walk, SurvivorFrame *partitions)
{
    const PlanRelation *entry;
    do {
        entry = survivors_next_partition(&walk->pruning->cursor, partitions);
    } while (must_pass_over(walk, entry));
    return entry;
}
