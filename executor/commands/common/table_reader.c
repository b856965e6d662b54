#include "executor/commands/common/table_reader.h"

#include "engine/storage/file.h"

bool table_has_pages(Backend *backend, const ClassRow *table)
{
    return table->kind == RELATION_TABLE && file_block_count(backend, table->file) > 0;
}

TableReader *table_reader_open(Backend *backend, const ClassRow *table)
{
    TableReader *reader = ARENA_NEW(backend->arena, TableReader);
    if (!table_has_pages(backend, table)) {
        return reader;
    }
    Arena *arena = arena_create_child(backend->arena);
    reader->arena = arena;
    reader->relation = relation_open(backend, arena, table->oid, LOCK_NONE);

    int width = SYSTEM_COLUMN_COUNT + reader->relation->shape->column_count;
    reader->row = ARENA_NEW_ARRAY(arena, Value, width) + SYSTEM_COLUMN_COUNT;
    reader->row[COLUMN_TABLE_OID] = value_from_integer(table->oid);
    const Value **slots = ARENA_NEW(arena, const Value *);
    slots[0] = reader->row;
    reader->evaluation =
        (Evaluation){.backend = backend, .arena = arena_create_nested(arena), .slots = slots};

    reader->scan = heap_scan_create(backend, arena, snapshot_latest(backend, arena));
    heap_scan_start(reader->scan, &reader->relation->heap);
    return reader;
}

bool table_reader_next(TableReader *reader)
{
    if (reader->scan == NULL) {
        return false;
    }
    backend_check_interrupts(reader->evaluation.backend);
    arena_reset(reader->evaluation.arena);
    RowId row_id;
    if (heap_scan_next(reader->scan, reader->row, reader->relation->shape->column_count, &row_id)) {
        return true;
    }
    arena_destroy(reader->arena);
    *reader = (TableReader){0};
    return false;
}
