/* test_table.h: a table (id int, amount bigint, note text) with indexes, built on access/ alone. */
#pragma once

#include "engine/access/index.h"
#include "engine/storage/file.h"
#include "engine/transaction/transaction.h"
#include "tests/support/storage_fixture.h"

enum {
    ID,
    AMOUNT,
    NOTE,
    COLUMN_COUNT,
    MAX_TREES = 3
};

typedef struct Table {
    Heap heap;
    Btree trees[MAX_TREES]; /* The first is unique, on id. */
    int tree_count;
} Table;

typedef struct Row {
    RowId id;
    Value values[COLUMN_COUNT];
} Row;

static inline int set_up_access(void **state)
{
    set_up_storage(state);
    access_start(*state);
    return 0;
}

static inline const Btree *table_add_tree(Backend *backend, Table *table, bool is_unique,
                                          const int *columns, int count)
{
    KeyLayout *key = arena_allocate_zeroed(backend->connection_arena,
                                           sizeof(KeyLayout) + count * sizeof(KeyColumn));
    key->is_unique = is_unique;
    key->column_count = count;
    for (int i = 0; i < count; i++) {
        const ColumnLayout *column = &table->heap.layout->columns[columns[i]];
        key->columns[i] = (KeyColumn){columns[i], column->type, column->width,
                                      type_comparator(column->type, column->type), NULL};
    }
    Btree *tree = &table->trees[table->tree_count++];
    *tree = (Btree){.file = transaction_create_file(backend, ANY_FILE), .key = key};
    return tree;
}

/* Begins a transaction, and leaves it open. */
static inline Table table_create(Backend *backend)
{
    static const TypeId types[COLUMN_COUNT] = {TYPE_INT4, TYPE_INT8, TYPE_TEXT};
    RowLayout *layout = arena_allocate_zeroed(
        backend->connection_arena, sizeof(RowLayout) + COLUMN_COUNT * sizeof(ColumnLayout));
    layout->column_count = COLUMN_COUNT;
    for (int i = 0; i < COLUMN_COUNT; i++) {
        layout->columns[i] = (ColumnLayout){types[i], type_width(types[i]), value_null()};
    }

    transaction_begin(backend);
    Table table = {.heap = {transaction_create_file(backend, ANY_FILE), 100, layout}};
    table_add_tree(backend, &table, true, (int[]){ID}, 1);
    return table;
}

static inline void commit_and_begin(Backend *backend)
{
    fixture_commit(backend);
    transaction_begin(backend);
}

static inline void abort_and_begin(Backend *backend)
{
    fixture_abort(backend);
    transaction_begin(backend);
}

static inline const Snapshot *next_snapshot(Backend *backend)
{
    transaction_next_command(backend);
    return snapshot_latest(backend, backend->arena);
}

static inline bool table_index_row(Backend *backend, const Table *table, const Row *row)
{
    for (int i = 0; i < table->tree_count; i++) {
        if (!index_insert(backend, &table->heap, &table->trees[i], row->values, row->id,
                          UNIQUE_CHECK_WAIT)) {
            return false;
        }
    }
    return true;
}

/* False, with nothing inserted, for a duplicate. */
static inline bool table_insert(Backend *backend, const Table *table, int id, int64_t amount,
                                Value note)
{
    Row row = {.values = {value_from_integer(id), value_from_integer(amount), note}};
    row.id = heap_insert(backend, &table->heap, row.values);
    if (table_index_row(backend, table, &row)) {
        return true;
    }
    heap_abandon(backend, &table->heap, row.id);
    return false;
}

static inline bool table_find(const Snapshot *snapshot, const Table *table, int id, Row *row)
{
    Backend *backend = snapshot->backend;
    IndexLimit equal = {.value = value_from_integer(id), .comparator = type_compare_integers};
    KeyRange range = {.equal = &equal, .equal_count = 1};
    IndexScan *scan = index_scan_create(backend, backend->arena, snapshot);
    index_scan_start(scan, &table->heap, &table->trees[0], &range);
    return index_scan_next(scan, row->values, COLUMN_COUNT, &row->id);
}

/* Stores the row's values as its next version. */
static inline RowOutcome table_update(Backend *backend, const Table *table, Row *row,
                                      bool changes_indexed_column)
{
    RowUpdate update = {.old_row = row->id,
                        .values = row->values,
                        .changes_indexed_column = changes_indexed_column};
    RowOutcome outcome = heap_update(backend, &table->heap, &update);
    if (outcome == ROW_DONE) {
        row->id = update.new_row;
        assert_true(!update.needs_index_entries || table_index_row(backend, table, row));
    }
    return outcome;
}

static inline void table_check(const Snapshot *snapshot, const Table *table)
{
    Backend *backend = snapshot->backend;
    for (int i = 0; i < table->tree_count; i++) {
        const char *fault =
            index_check(backend, backend->arena, &table->heap, &table->trees[i], snapshot);
        if (fault != NULL) {
            fail_msg("tree %d: %s", i, fault);
        }
    }
}

/* Up to 2,000 bytes that differ, by `variant`, only at their end. */
static inline Value padded_note(Backend *backend, int length, int variant)
{
    return value_from_string(arena_format(backend->arena, "%0*d", length, variant));
}
