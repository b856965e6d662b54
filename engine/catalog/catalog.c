#include "engine/catalog/catalog.h"

#include "engine/catalog/cache_messages.h"
#include "engine/catalog/system_schema.h"
#include "engine/storage/storage.h"
#include "engine/transaction/transaction.h"

struct CatalogScan {
    Backend *backend;
    Arena *arena;
    Arena *row_arena;
    const Snapshot *snapshot;
    SystemTable table;
    HeapScan *heap_scan; /* One of these two is set. */
    IndexScan *index_scan;
    KeyRange range;
    IndexLimit equal[CATALOG_MAX_KEY_COLUMNS];
};

static const Heap *heap_of(const Backend *backend, SystemTable table)
{
    return &backend->engine->catalog->heaps[table];
}

static const Btree *tree_of(const Backend *backend, SystemIndex index)
{
    return &backend->engine->catalog->trees[index];
}

Oid catalog_new_oid(Backend *backend)
{
    return storage_next_oid(backend);
}

CatalogScan *catalog_scan_create(Backend *backend, Arena *arena)
{
    CatalogScan *scan = ARENA_NEW(arena, CatalogScan);
    scan->backend = backend;
    scan->arena = arena;
    scan->row_arena = arena_create_nested(arena);
    scan->snapshot = snapshot_latest(backend, arena);
    return scan;
}

CatalogScan *catalog_scan_table(Backend *backend, Arena *arena, SystemTable table)
{
    CatalogScan *scan = catalog_scan_create(backend, arena);
    scan->table = table;
    scan->heap_scan = heap_scan_create(backend, arena, scan->snapshot);
    heap_scan_start(scan->heap_scan, heap_of(backend, table));
    return scan;
}

static IndexLimit limit_at(const CatalogScan *scan, SystemIndex index, int position, Value value)
{
    const KeyColumn *column = &tree_of(scan->backend, index)->key->columns[position];
    const TableSchema *table = &SYSTEM_TABLES[SYSTEM_INDEXES[index].table];
    if (table->fields[column->column].kind == FIELD_COLUMN) {
        value.integer++;
    }
    return (IndexLimit){
        .value = value_copy(scan->arena, value),
        .comparator = column->comparator,
        .is_inclusive = true,
    };
}

static void start_on_range(CatalogScan *scan, SystemIndex index)
{
    Backend *backend = scan->backend;
    if (scan->index_scan == NULL) {
        scan->index_scan = index_scan_create(backend, scan->arena, scan->snapshot);
    }
    scan->table = SYSTEM_INDEXES[index].table;
    index_scan_start(scan->index_scan, heap_of(backend, scan->table), tree_of(backend, index),
                     &scan->range);
}

static void start_on_key(CatalogScan *scan, const CatalogKey *key)
{
    for (int i = 0; i < key->count; i++) {
        scan->equal[i] = limit_at(scan, key->index, i, key->values[i]);
    }
    scan->range = (KeyRange){.equal = scan->equal, .equal_count = key->count};
    start_on_range(scan, key->index);
}

CatalogScan *catalog_scan_key(Backend *backend, Arena *arena, CatalogKey key)
{
    CatalogScan *scan = catalog_scan_create(backend, arena);
    start_on_key(scan, &key);
    return scan;
}

CatalogScan *catalog_scan_range(Backend *backend, Arena *arena, SystemIndex index, Oid lowest,
                                Oid highest)
{
    CatalogScan *scan = catalog_scan_create(backend, arena);
    scan->range.lower = limit_at(scan, index, 0, value_from_integer(lowest));
    scan->range.upper = limit_at(scan, index, 0, value_from_integer(highest));
    start_on_range(scan, index);
    return scan;
}

static void *read_next(CatalogScan *scan, Arena *arena)
{
    backend_check_interrupts(scan->backend);
    Value values[SYSTEM_MAX_FIELDS];
    int count = heap_of(scan->backend, scan->table)->layout->column_count;
    RowId row;
    bool found = scan->index_scan != NULL ? index_scan_next(scan->index_scan, values, count, &row)
                                          : heap_scan_next(scan->heap_scan, values, count, &row);
    return found ? system_row_decode(arena, scan->table, values, row) : NULL;
}

void *catalog_scan_next(CatalogScan *scan)
{
    arena_reset(scan->row_arena);
    return read_next(scan, scan->row_arena);
}

void *catalog_scan_find(CatalogScan *scan, Arena *arena, CatalogKey key)
{
    start_on_key(scan, &key);
    return read_next(scan, arena);
}

List catalog_scan_list(CatalogScan *scan, Arena *arena, CatalogKey key)
{
    List rows = {0};
    for (void *row = catalog_scan_find(scan, arena, key); row != NULL;
         row = read_next(scan, arena)) {
        list_append(arena, &rows, row);
    }
    return rows;
}

/* The snapshot ends with the call, since `arena` may live long and would hold back clean-up. */
void *catalog_find(Backend *backend, Arena *arena, CatalogKey key)
{
    Arena *scratch = arena_create_child(backend->arena);
    void *row = catalog_scan_find(catalog_scan_create(backend, scratch), arena, key);
    arena_destroy(scratch);
    return row;
}

List catalog_list(Backend *backend, Arena *arena, CatalogKey key)
{
    Arena *scratch = arena_create_child(backend->arena);
    List rows = catalog_scan_list(catalog_scan_create(backend, scratch), arena, key);
    arena_destroy(scratch);
    return rows;
}

void *catalog_get(Backend *backend, Arena *arena, CatalogKey key)
{
    void *row = catalog_find(backend, arena, key);
    if (row == NULL) {
        error_raise(backend, SQLSTATE_INTERNAL_ERROR, "lookup failed in %s",
                    SYSTEM_INDEXES[key.index].name);
    }
    return row;
}

static void insert_index_entries(Backend *backend, SystemTable table, const Value *values,
                                 RowId row)
{
    for (SystemIndex index = 0; index < SYSTEM_INDEX_COUNT; index++) {
        const IndexSchema *definition = &SYSTEM_INDEXES[index];
        if (definition->table == table &&
            !index_insert(backend, heap_of(backend, table), tree_of(backend, index), values, row,
                          UNIQUE_CHECK_WAIT)) {
            error_raise(backend, SQLSTATE_UNIQUE_VIOLATION,
                        "duplicate key value violates unique constraint \"%s\"", definition->name);
        }
    }
}

static bool changes_indexed_column(const Backend *backend, SystemTable table, const Value *before,
                                   const Value *after)
{
    for (SystemIndex index = 0; index < SYSTEM_INDEX_COUNT; index++) {
        if (SYSTEM_INDEXES[index].table != table) {
            continue;
        }
        const KeyLayout *key = tree_of(backend, index)->key;
        for (int i = 0; i < key->column_count; i++) {
            int column = key->columns[i].column;
            if (!value_is_identical(before[column], after[column])) {
                return true;
            }
        }
    }
    return false;
}

static void check_outcome(Backend *backend, RowOutcome outcome)
{
    if (outcome == ROW_CHANGED_BY_SELF) {
        error_raise(backend, SQLSTATE_INTERNAL_ERROR, "tuple already updated by self");
    }
    if (outcome != ROW_DONE) {
        error_raise(backend, SQLSTATE_INTERNAL_ERROR, "tuple concurrently updated");
    }
}

void catalog_insert(Backend *backend, SystemTable table, void *row)
{
    Value values[SYSTEM_MAX_FIELDS];
    system_row_encode(backend->arena, table, row, values);
    RowId row_id = heap_insert(backend, heap_of(backend, table), values);
    insert_index_entries(backend, table, values, row_id);
    *(RowId *)row = row_id;

    cache_messages_send_row(backend, table, row);
    transaction_next_command(backend);
}

void catalog_update(Backend *backend, SystemTable table, void *row)
{
    const Heap *heap = heap_of(backend, table);
    Value before[SYSTEM_MAX_FIELDS];
    Value after[SYSTEM_MAX_FIELDS];
    RowUpdate update = {.old_row = *(RowId *)row, .values = after};
    heap_read(backend, backend->arena, heap, update.old_row, before);
    system_row_encode(backend->arena, table, row, after);
    update.changes_indexed_column = changes_indexed_column(backend, table, before, after);

    check_outcome(backend, heap_update(backend, heap, &update));
    if (update.needs_index_entries) {
        insert_index_entries(backend, table, after, update.new_row);
    }
    *(RowId *)row = update.new_row;

    const void *old_row = system_row_decode(backend->arena, table, before, update.old_row);
    cache_messages_send_row(backend, table, old_row);
    cache_messages_send_row(backend, table, row);
    transaction_next_command(backend);
}

void catalog_delete(Backend *backend, SystemTable table, const void *row)
{
    RowId row_id = *(const RowId *)row;
    check_outcome(backend, heap_delete(backend, heap_of(backend, table), row_id, false));
    cache_messages_send_row(backend, table, row);
    transaction_next_command(backend);
}

void catalog_delete_all(Backend *backend, CatalogKey key)
{
    Arena *scratch = arena_create_child(backend->arena);
    CatalogScan *scan = catalog_scan_key(backend, scratch, key);
    for (void *row = catalog_scan_next(scan); row != NULL; row = catalog_scan_next(scan)) {
        catalog_delete(backend, scan->table, row);
    }
    arena_destroy(scratch);
}

/* A value kept in `integer` or `real` becomes those eight bytes. */
Value catalog_pack_value(Arena *arena, TypeId type, Value value)
{
    if (value.is_null || type_width(type) == 0) {
        return value;
    }
    return value_copy(arena, value_from_bytes(&value.integer, sizeof(value.integer)));
}

Value catalog_unpack_value(TypeId type, Value packed)
{
    if (packed.is_null || type_width(type) == 0) {
        return packed;
    }
    int64_t bits;
    memcpy(&bits, packed.bytes, sizeof(bits));
    return value_from_integer(bits);
}
