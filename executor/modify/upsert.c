/*
 * upsert.c: look in the arbiters, then either insert or deal with the row that was found. No lock
 * is held in between, so either step can find that the world has moved: the insert meets a new
 * duplicate and takes itself back, or the row changes before it is locked. All then starts again.
 */
#include "executor/modify/upsert.h"

#include "engine/base/injection.h"
#include "engine/catalog/index_ancestors.h"
#include "engine/transaction/transaction.h"
#include "executor/write/row_conflict.h"

static bool stands_for_arbiter(const ResultRelation *result, const Index *index,
                               const OidList *arbiters)
{
    if (arbiters->count == 0) {
        return index->tree.key->is_unique;
    }
    if (result->leaf == result->writer->table) {
        return oid_list_contains(arbiters, index->oid);
    }
    return index_ancestors_include(result->writer->context->backend, index, arbiters);
}

/* As in PostgreSQL's ExecInitPartitionInfo, every index of the leaf is asked about. */
static void find_arbiters(ResultRelation *result, const OnConflict *clause)
{
    const Relation *leaf = result->leaf;
    for (int i = 0; i < leaf->index_count; i++) {
        if (stands_for_arbiter(result, &leaf->indexes[i], &clause->arbiters)) {
            list_append(result->writer->context->arena, &result->arbiters, &leaf->indexes[i]);
        }
    }
    result->has_arbiters = true;
}

static bool find_conflict(Backend *backend, const ResultRelation *result, const Value *values,
                          RowId *conflict)
{
    const Value *leaf_values = result_relation_convert(result, values);
    list_for_each (const Index, index, &result->arbiters) {
        if (index_find_conflict(backend, &result->leaf->heap, &index->tree, leaf_values,
                                conflict)) {
            return true;
        }
    }
    return false;
}

/* Under REPEATABLE READ, a row that the snapshot cannot see must not decide the outcome. */
static void check_visible(const Execution *execution, const Heap *heap, RowId row)
{
    Backend *backend = execution->backend;
    if (backend->transaction->isolation == ISOLATION_REPEATABLE_READ &&
        !heap_is_visible(backend, heap, row, execution->snapshot) &&
        !heap_is_own_since(backend, heap, row, backend->transaction->command)) {
        row_conflict_check_isolation(backend, ROW_UPDATED);
    }
}

_Noreturn static void raise_second_change(Backend *backend)
{
    ErrorReport report = {
        .sqlstate = SQLSTATE_CARDINALITY_VIOLATION,
        .message = "ON CONFLICT DO UPDATE command cannot affect row a second time",
        .hint = "Ensure that no rows proposed for insertion within the same command have duplicate "
                "constrained values.",
    };
    error_raise_report(backend, &report);
}

static void check_stays_in_leaf(Backend *backend, const ResultRelation *result, const Value *values)
{
    if (result->leaf->parent == INVALID_OID ||
        relation_partition_accepts(backend, result->leaf,
                                   result_relation_convert(result, values))) {
        return;
    }
    ErrorReport report = {
        .sqlstate = SQLSTATE_FEATURE_NOT_SUPPORTED,
        .message = "invalid ON UPDATE specification",
        .detail = "The result tuple would appear in a different partition than the original tuple.",
    };
    error_raise_report(backend, &report);
}

static Value *copy_new_row(Modify *modify)
{
    size_t size =
        (SYSTEM_COLUMN_COUNT + modify->writer->table->shape->column_count) * sizeof(Value);
    Value *copy =
        arena_copy(modify->node.evaluation.arena, modify->new_values - SYSTEM_COLUMN_COUNT, size);
    return copy + SYSTEM_COLUMN_COUNT;
}

static void update_locked_row(Modify *modify, ResultRelation *result, RowId row)
{
    Execution *execution = modify->node.execution;
    const OnConflict *clause = modify->plan->on_conflict;
    Value *existing = copy_new_row(modify);
    result_relation_read(result, row, existing);
    existing[COLUMN_TABLE_OID] = value_from_integer(result->leaf->oid);
    existing[COLUMN_ROW_ID] = value_from_integer((int64_t)row);
    execution->slots[modify->slot] = existing;
    execution->slots[clause->excluded_slot] = copy_new_row(modify);
    if (clause->where != NULL && !value_is_true(node_evaluate(&modify->node, clause->where))) {
        return;
    }

    modify_compute_row(modify, existing, &clause->assignments, modify->new_values);
    check_stays_in_leaf(execution->backend, result, modify->new_values);
    RowChange change = {result, row, existing, modify->new_values, .keeps_partition_key = true};
    if (row_writer_update(&change) == ROW_DONE && change.new_leaf != NULL) {
        modify_report_new_row(modify, change.new_leaf, existing);
    }
}

/* The new values are not known yet, so to assign to a unique key counts as changing it. */
static RowLockMode choose_lock_mode(const ResultRelation *result, const OnConflict *clause)
{
    const Bitset *keys = &result->leaf->shape->unique_key_columns;
    for (int key = bitset_next(keys, -1); key >= 0; key = bitset_next(keys, key)) {
        int column = result->to_leaf == NULL ? key : result->to_leaf[key];
        list_for_each (const Assignment, assignment, &clause->assignments) {
            if (assignment->column == column) {
                return ROW_LOCK_UPDATE;
            }
        }
    }
    return ROW_LOCK_NO_KEY_UPDATE;
}

/* Returns false if the row changed before it could be locked, so that all must start again. */
static bool resolve_conflict(Modify *modify, ResultRelation *result, RowId row)
{
    Execution *execution = modify->node.execution;
    Backend *backend = execution->backend;
    const Heap *heap = &result->leaf->heap;
    if (!modify->plan->on_conflict->updates) {
        check_visible(execution, heap, row);
        return true;
    }

    if (heap_is_own_since(backend, heap, row, backend->transaction->command)) {
        raise_second_change(backend);
    }
    RowLockMode mode = choose_lock_mode(result, modify->plan->on_conflict);
    RowOutcome outcome = heap_lock(backend, heap, row, mode, ROW_WAIT);
    row_conflict_check_isolation(backend, outcome);
    if (outcome != ROW_DONE) {
        return false;
    }
    check_visible(execution, heap, row);
    update_locked_row(modify, result, row);
    return true;
}

void on_conflict_insert(Modify *modify)
{
    Backend *backend = modify->node.execution->backend;
    ResultRelation *result = row_writer_prepare_insert(modify->writer, modify->new_values);
    if (!result->has_arbiters) {
        find_arbiters(result, modify->plan->on_conflict);
    }

    for (;;) {
        backend_check_interrupts(backend);
        RowId conflict;
        bool has_conflict = find_conflict(backend, result, modify->new_values, &conflict);
        injection_point(backend, INJECTION_AFTER_CONFLICT_CHECK);
        if (has_conflict && resolve_conflict(modify, result, conflict)) {
            return;
        }
        if (!has_conflict && row_writer_try_insert(result, modify->new_values)) {
            modify_report_new_row(modify, result->leaf, NULL);
            return;
        }
    }
}
