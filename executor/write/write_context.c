/* write_context.c: the state that a statement keeps for the tables and leaves that it writes to. */
#include "engine/transaction/transaction.h"
#include "executor/startup/execution.h"
#include "executor/write/foreign_key_queue.h"

WriteContext *write_context_begin(Backend *backend, Arena *arena, Arena *row_arena)
{
    WriteContext *context = ARENA_NEW(arena, WriteContext);
    context->backend = backend;
    context->arena = arena;
    context->row_arena = row_arena;
    return context;
}

void write_context_finish(WriteContext *context)
{
    if (context->foreign_keys != NULL) {
        foreign_key_finish(context);
    }
    for (; context->with_indexes != NULL;
         context->with_indexes = context->with_indexes->next_with_indexes) {
        const Relation *leaf = context->with_indexes->leaf;
        for (int i = 0; i < leaf->index_count; i++) {
            lock_release_relation(context->backend, leaf->indexes[i].oid, LOCK_ROW_EXCLUSIVE);
        }
    }
}

RowWriter *row_writer_create(WriteContext *context, const Relation *table, const char *command)
{
    if (!table->is_temporary) {
        transaction_require_writable(context->backend, command);
    }
    relation_note_use(context->backend, table);
    RowWriter *writer = ARENA_NEW(context->arena, RowWriter);
    writer->context = context;
    writer->table = table;
    return writer;
}

ResultRelation *result_relation_create(RowWriter *writer, const Relation *leaf)
{
    WriteContext *context = writer->context;
    assert(lock_is_held(context->backend, leaf->oid));
    backend_count(context->backend, COUNTER_RESULT_RELATIONS_BUILT, 1);
    ResultRelation *result = ARENA_NEW(context->arena, ResultRelation);
    result->writer = writer;
    result->leaf = leaf;
    result->to_leaf = relation_column_map(context->arena, writer->table, leaf);
    return result;
}

void result_relation_open_indexes(ResultRelation *result)
{
    if (result->has_open_indexes) {
        return;
    }
    WriteContext *context = result->writer->context;
    for (int i = 0; i < result->leaf->index_count; i++) {
        execution_open_index(context->backend, result->leaf->indexes[i].oid, LOCK_ROW_EXCLUSIVE);
    }
    result->has_open_indexes = true;
    result->next_with_indexes = context->with_indexes;
    context->with_indexes = result;
}

const Value *row_writer_convert(const RowWriter *writer, const Relation *partition,
                                const int *to_partition, const Value *values)
{
    if (to_partition == NULL) {
        return values;
    }
    int count = partition->shape->column_count;
    Value *converted = arena_allocate(writer->context->row_arena, count * sizeof(Value));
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
    const WriteContext *context = result->writer->context;
    Arena *arena = context->row_arena;
    if (result->to_leaf == NULL) {
        heap_read(context->backend, arena, &result->leaf->heap, row, values);
        return;
    }

    int leaf_count = result->leaf->shape->column_count;
    Value *leaf_values = arena_allocate(arena, leaf_count * sizeof(Value));
    heap_read(context->backend, arena, &result->leaf->heap, row, leaf_values);
    for (int i = 0; i < result->writer->table->shape->column_count; i++) {
        values[i] = value_null();
    }
    for (int i = 0; i < leaf_count; i++) {
        if (result->to_leaf[i] >= 0) {
            values[result->to_leaf[i]] = leaf_values[i];
        }
    }
}
