/* lock_rows.c: FOR UPDATE and its kin. In PostgreSQL: nodeLockRows.c, with EvalPlanQual. */
#include "engine/base/injection.h"
#include "engine/transaction/transaction.h"
#include "executor/nodes/leaf_scan.h"
#include "executor/startup/row_marks.h"
#include "executor/write/row_conflict.h"

typedef struct LockRows {
    Node node;
    const Value **scanned; /* By slot: the rows that the input gave. */
    bool has_newer_version;
} LockRows;

static void start_lock_rows(Node *node)
{
    const List *sources = &node->plan->lock_rows.sources;
    int slot_count = node->execution->plan->statement->sources.count;
    ((LockRows *)node)->scanned =
        ARENA_NEW_ARRAY(node->execution->arena, const Value *, slot_count);
    list_for_each (const Source, source, sources) {
        if (!source->table->is_temporary) {
            transaction_require_writable(node->execution->backend, "SELECT FOR UPDATE");
        }
    }
}

static RowOutcome try_lock(Backend *backend, const Source *source, const Heap *heap, RowId *row)
{
    RowWaitPolicy wait = source->skips_locked ? ROW_NO_WAIT : source->row_wait;
    RowOutcome outcome = heap_lock(backend, heap, *row, source->row_lock, wait);

    /* PostgreSQL calls every conflict here an update, even a deletion. */
    row_conflict_check_isolation(backend, outcome == ROW_DELETED ? ROW_UPDATED : outcome);
    if (outcome == ROW_UPDATED) {
        outcome = heap_lock_newest(backend, heap, row, source->row_lock, wait);
    }
    return outcome;
}

/* Returns false if the row is to be skipped. */
static bool lock_scanned_row(LockRows *lock_rows, const Source *source)
{
    Execution *execution = lock_rows->node.execution;
    Backend *backend = execution->backend;
    const Value *values = execution->slots[source->slot];
    if (values[COLUMN_ROW_ID].is_null) {
        return true;
    }
    RowId scanned_row;
    const OpenRelation *leaf = row_marks_find(execution, source->slot, &scanned_row);
    RowId row = scanned_row;

    injection_point(backend, INJECTION_BEFORE_ROW_CHANGE);
    RowOutcome outcome = try_lock(backend, source, &leaf->heap, &row);
    if (outcome == ROW_WOULD_WAIT && !source->skips_locked) {
        error_raise(backend, SQLSTATE_LOCK_NOT_AVAILABLE,
                    "could not obtain lock on row in relation \"%s\"", leaf->relation->name);
    }
    if (outcome != ROW_DONE) {
        return row_conflict_follow(backend, &leaf->heap, &row, outcome, source->row_lock) ==
               ROW_DONE;
    }
    if (row != scanned_row) {
        leaf_scan_reread(execution, lock_rows->node.evaluation.arena, source->slot, row);
        lock_rows->has_newer_version = true;
    }
    return true;
}

/* As in PostgreSQL, a newer version may lose the row that it was joined to, but finds no other. */
static void recheck_left_joins(Node *node)
{
    list_for_each (const LeftJoinRecheck, join, &node->plan->lock_rows.left_joins) {
        if (!expression_all_true(&join->conditions, &node->evaluation)) {
            node_fill_with_nulls(node->execution, &join->right_slots);
        }
    }
}

static bool lock_and_recheck(LockRows *lock_rows)
{
    Node *node = &lock_rows->node;
    const LockRowsPlan *plan = &node->plan->lock_rows;
    node_copy_slots(lock_rows->scanned, node->execution->slots, &node->plan->input->slots);
    list_for_each (const Source, source, &plan->sources) {
        if (!lock_scanned_row(lock_rows, source)) {
            return false;
        }
    }
    if (!lock_rows->has_newer_version) {
        return true;
    }
    recheck_left_joins(node);
    if (!node_accepts(node, &plan->recheck)) {
        return false;
    }
    Value *outputs = ARENA_NEW_ARRAY(node->evaluation.arena, Value, plan->outputs.count);
    node_evaluate_list(node, &plan->outputs, outputs);
    node->execution->slots[node->plan->slot] = outputs;
    return true;
}

/* A join below may have more rows to pair with the version that it scanned. */
static void put_back_scanned_rows(LockRows *lock_rows)
{
    const Node *node = &lock_rows->node;
    if (lock_rows->has_newer_version) {
        node_copy_slots(node->execution->slots, lock_rows->scanned, &node->plan->input->slots);
    }
    lock_rows->has_newer_version = false;
}

static bool next_lock_rows(Node *node)
{
    LockRows *lock_rows = (LockRows *)node;
    do {
        put_back_scanned_rows(lock_rows);
        if (!node_next(node->input)) {
            return false;
        }
    } while (!lock_and_recheck(lock_rows));
    return true;
}

const NodeMethods LOCK_ROWS_METHODS = {
    .size = sizeof(LockRows), .start = start_lock_rows, .next = next_lock_rows};
