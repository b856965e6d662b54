/* row_writer.c: inserts, updates and deletes one row. In PostgreSQL: ExecInsert and its kin. */
#include "executor/write/row_writer.h"

#include "engine/base/injection.h"
#include "executor/write/foreign_key_queue.h"
#include "executor/write/routing.h"
#include "executor/write/row_checks.h"

static const LeafRow NO_ROW = {0};

static Backend *backend_of(const ResultRelation *result)
{
    return result->writer->context->backend;
}

static void note_change(const ResultRelation *result, const LeafRow *before, const LeafRow *after)
{
    if ((before->leaf != NULL && before->leaf->has_foreign_keys) ||
        (after->leaf != NULL && after->leaf->has_foreign_keys)) {
        foreign_key_note_change(result->writer, before, after);
    }
}

static bool is_arbiter(const ResultRelation *result, const Index *index)
{
    list_for_each (const Index, arbiter, &result->arbiters) {
        if (arbiter == index) {
            return true;
        }
    }
    return false;
}

/* Returns false on a duplicate in an arbiter, if `may_yield`. Any other duplicate raises. */
static bool add_index_entries(const ResultRelation *result, const LeafRow *row, bool may_yield)
{
    const Relation *leaf = result->leaf;
    for (int i = 0; i < leaf->index_count; i++) {
        const Index *index = &leaf->indexes[i];
        bool yields = may_yield && is_arbiter(result, index);
        if (index_insert(backend_of(result), &leaf->heap, &index->tree, row->values, row->row,
                         yields ? UNIQUE_CHECK_NO_WAIT : UNIQUE_CHECK_WAIT)) {
            continue;
        }
        if (yields) {
            return false;
        }
        row_checks_raise_duplicate(result, index, row->values);
    }
    return true;
}

static bool is_within_bounds(const ResultRelation *result, const Value *leaf_values)
{
    return result->leaf->parent == INVALID_OID ||
           relation_partition_accepts(backend_of(result), result->leaf, leaf_values);
}

ResultRelation *row_writer_prepare_insert(RowWriter *writer, const Value *values)
{
    ResultRelation *result = routing_find_leaf(writer, values);
    NewRow row = {values, result_relation_convert(result, values)};
    row_checks_apply(result, &row);
    if (result->leaf == writer->table && !is_within_bounds(result, row.leaf_values)) {
        row_checks_raise_outside_partition(writer, result->leaf, values);
    }
    return result;
}

static LeafRow store_in_heap(ResultRelation *result, const Value *values)
{
    result_relation_open_indexes(result);
    const Value *leaf_values = result_relation_convert(result, values);
    RowId row = heap_insert(backend_of(result), &result->leaf->heap, leaf_values);
    result->writer->last_stored = row;
    return (LeafRow){result->leaf, row, leaf_values};
}

bool row_writer_try_insert(ResultRelation *result, const Value *values)
{
    LeafRow stored = store_in_heap(result, values);
    if (!add_index_entries(result, &stored, true)) {
        heap_abandon(backend_of(result), &result->leaf->heap, stored.row);
        return false;
    }
    note_change(result, &NO_ROW, &stored);
    return true;
}

/* `before` is the row's last place, if it has moved. */
static const Relation *insert(RowWriter *writer, const Value *values, const LeafRow *before)
{
    ResultRelation *result = row_writer_prepare_insert(writer, values);
    LeafRow stored = store_in_heap(result, values);
    add_index_entries(result, &stored, false);
    note_change(result, before, &stored);
    return result->leaf;
}

const Relation *row_writer_insert(RowWriter *writer, const Value *values)
{
    return insert(writer, values, &NO_ROW);
}

static LeafRow row_before(const RowChange *change)
{
    const ResultRelation *result = change->result;
    return (LeafRow){result->leaf, change->row,
                     result_relation_convert(result, change->old_values)};
}

RowOutcome row_writer_delete(RowChange *change)
{
    ResultRelation *result = change->result;
    injection_point(backend_of(result), INJECTION_BEFORE_ROW_CHANGE);
    RowOutcome outcome = heap_delete(backend_of(result), &result->leaf->heap, change->row, false);
    if (outcome == ROW_DONE && result->leaf->has_foreign_keys) {
        LeafRow before = row_before(change);
        note_change(result, &before, &NO_ROW);
    }
    return outcome;
}

static RowOutcome move_row(RowChange *change, const LeafRow *before)
{
    ResultRelation *result = change->result;
    if (result->leaf == result->writer->table) {
        row_checks_raise_outside_partition(result->writer, result->leaf, change->new_values);
    }
    RowOutcome outcome = heap_delete(backend_of(result), &result->leaf->heap, change->row, true);
    if (outcome == ROW_DONE) {
        change->new_leaf = insert(result->writer, change->new_values, before);
    }
    return outcome;
}

static bool changes_any(const Bitset *columns, const Value *before, const Value *after)
{
    for (int i = bitset_next(columns, -1); i >= 0; i = bitset_next(columns, i)) {
        if (!value_is_identical(before[i], after[i])) {
            return true;
        }
    }
    return false;
}

static RowOutcome update_in_leaf(RowChange *change, const LeafRow *before, const Value *leaf_values)
{
    ResultRelation *result = change->result;
    const Relation *leaf = result->leaf;
    row_checks_apply(result, &(NewRow){change->new_values, leaf_values});

    RowUpdate update = {.old_row = change->row, .values = leaf_values};
    if (changes_any(&leaf->shape->indexed_columns, before->values, leaf_values)) {
        update.changes_indexed_column = true;
        update.changes_unique_key =
            changes_any(&leaf->shape->unique_key_columns, before->values, leaf_values);
    }
    RowOutcome outcome = heap_update(backend_of(result), &leaf->heap, &update);
    if (outcome != ROW_DONE) {
        return outcome;
    }

    LeafRow after = {leaf, update.new_row, leaf_values};
    if (update.needs_index_entries) {
        add_index_entries(result, &after, false);
    }
    note_change(result, before, &after);
    result->writer->last_stored = update.new_row;
    change->new_leaf = leaf;
    return ROW_DONE;
}

/* PostgreSQL compares the rows as stored, so one from before ADD or DROP COLUMN is written anew. */
static bool is_redundant(const ResultRelation *result, RowId row, const Value *after)
{
    const Heap *heap = &result->leaf->heap;
    int count = heap->layout->column_count;
    if (heap_stored_column_count(backend_of(result), heap, row) != count) {
        return false;
    }

    Arena *arena = result->writer->context->row_arena;
    Value *stored = ARENA_NEW_ARRAY(arena, Value, count);
    heap_read(backend_of(result), arena, heap, row, stored);
    for (int i = 0; i < count; i++) {
        if (!value_is_identical(stored[i], after[i])) {
            return false;
        }
    }
    return true;
}

/* A result relation with its own copy of the constraint tests every row, as PostgreSQL 13 does. */
static bool stays_in_leaf(const RowChange *change, const Value *leaf_values)
{
    const ResultRelation *result = change->result;
    if (result->partition_constraint.count == 0) {
        return change->keeps_partition_key || is_within_bounds(result, leaf_values);
    }
    const Value *slot = change->new_values;
    Evaluation evaluation = {
        .backend = backend_of(result),
        .arena = result->writer->context->row_arena,
        .slots = &slot,
    };
    return expression_all_true(&result->partition_constraint, &evaluation);
}

RowOutcome row_writer_update(RowChange *change)
{
    ResultRelation *result = change->result;
    const Relation *leaf = result->leaf;
    result_relation_open_indexes(result);
    injection_point(backend_of(result), INJECTION_BEFORE_ROW_CHANGE);
    LeafRow before = row_before(change);
    const Value *leaf_values = result_relation_convert(result, change->new_values);

    /* A BEFORE trigger sees the row only once it is locked, and so known to be the newest. */
    if (UNLIKELY(leaf->suppresses_redundant_updates) &&
        backend_of(result)->settings.session_replication_role != REPLICATION_ROLE_REPLICA) {
        RowOutcome outcome = heap_lock(backend_of(result), &leaf->heap, change->row,
                                       ROW_LOCK_NO_KEY_UPDATE, ROW_WAIT);
        if (outcome != ROW_DONE || is_redundant(result, change->row, leaf_values)) {
            change->new_leaf = NULL;
            return outcome;
        }
    }
    if (!stays_in_leaf(change, leaf_values)) {
        return move_row(change, &before);
    }
    return update_in_leaf(change, &before, leaf_values);
}
