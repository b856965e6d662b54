/* result_relation.c: the state that a statement keeps for each leaf that it writes to. */
#include "engine/transaction/transaction.h"
#include "executor/modify/foreign_key.h"
#include "executor/startup/execution.h"

Modification *modification_begin(Backend *backend, Arena *arena)
{
    Modification *modification = ARENA_NEW(arena, Modification);
    modification->backend = backend;
    modification->arena = arena;
    modification->row_arena = arena_create_nested(arena);
    return modification;
}

void modification_finish(Modification *modification)
{
    if (modification->foreign_keys != NULL) {
        foreign_key_finish(modification);
    }
    for (; modification->with_indexes != NULL;
         modification->with_indexes = modification->with_indexes->next_with_indexes) {
        const Relation *leaf = modification->with_indexes->leaf;
        for (int i = 0; i < leaf->index_count; i++) {
            lock_release_relation(modification->backend, leaf->indexes[i].oid, LOCK_ROW_EXCLUSIVE);
        }
    }
}

RowWriter *row_writer_create(Modification *modification, const Relation *table, const char *command)
{
    if (!table->is_temporary) {
        transaction_require_writable(modification->backend, command);
    }
    relation_note_use(modification->backend, table);
    RowWriter *writer = ARENA_NEW(modification->arena, RowWriter);
    writer->modification = modification;
    writer->table = table;
    return writer;
}

ResultRelation *result_relation_create(RowWriter *writer, const Relation *leaf)
{
    Modification *modification = writer->modification;
    backend_count(modification->backend, COUNTER_RESULT_RELATIONS_BUILT, 1);
    ResultRelation *result = ARENA_NEW(modification->arena, ResultRelation);
    result->writer = writer;
    result->leaf = leaf;
    result->to_leaf = relation_column_map(modification->arena, writer->table, leaf);
    return result;
}

void result_relation_open_indexes(ResultRelation *result)
{
    if (result->has_open_indexes) {
        return;
    }
    Modification *modification = result->writer->modification;
    for (int i = 0; i < result->leaf->index_count; i++) {
        execution_open_index(modification->backend, result->leaf->indexes[i].oid,
                             LOCK_ROW_EXCLUSIVE);
    }
    result->has_open_indexes = true;
    result->next_with_indexes = modification->with_indexes;
    modification->with_indexes = result;
}

const Value *row_writer_convert(const RowWriter *writer, const Relation *partition,
                                const int *to_partition, const Value *values)
{
    if (to_partition == NULL) {
        return values;
    }
    int count = partition->shape->column_count;
    Value *converted = arena_allocate(writer->modification->row_arena, count * sizeof(Value));
    for (int i = 0; i < count; i++) {
        converted[i] = to_partition[i] < 0 ? value_null() : values[to_partition[i]];
    }
    return converted;
}

const Value *result_relation_convert(const ResultRelation *result, const Value *values)
{
    return row_writer_convert(result->writer, result->leaf, result->to_leaf, values);
}

void result_relation_read(const ResultRelation *result, RowId row, Value *values)
{
    const Modification *modification = result->writer->modification;
    Arena *arena = modification->row_arena;
    if (result->to_leaf == NULL) {
        heap_read(modification->backend, arena, &result->leaf->heap, row, values);
        return;
    }

    int leaf_count = result->leaf->shape->column_count;
    Value *leaf_values = arena_allocate(arena, leaf_count * sizeof(Value));
    heap_read(modification->backend, arena, &result->leaf->heap, row, leaf_values);
    for (int i = 0; i < result->writer->table->shape->column_count; i++) {
        values[i] = value_null();
    }
    for (int i = 0; i < leaf_count; i++) {
        if (result->to_leaf[i] >= 0) {
            values[result->to_leaf[i]] = leaf_values[i];
        }
    }
}
