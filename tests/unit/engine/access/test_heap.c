/* test_heap.c: versions, trees and reclaiming, with one thread. */
#include "tests/unit/engine/access/test_table.h"

static void load(Backend *backend, const Table *table, int first, int count)
{
    for (int id = first; id < first + count; id++) {
        assert_true(table_insert(backend, table, id, 0, padded_note(backend, 84, 0)));
    }
}

static void add_one(Backend *backend, const Table *table, int id)
{
    Row row;
    assert_true(table_find(next_snapshot(backend), table, id, &row));
    row.values[AMOUNT].integer++;
    assert_int_equal(table_update(backend, table, &row, false), ROW_DONE);
}

static void delete_row(Backend *backend, const Table *table, int id)
{
    Row row;
    assert_true(table_find(next_snapshot(backend), table, id, &row));
    assert_int_equal(heap_delete(backend, &table->heap, row.id, false), ROW_DONE);
}

static int count_range(Backend *backend, const Table *table, const Btree *tree, KeyRange range)
{
    IndexScan *scan = index_scan_create(backend, backend->arena, next_snapshot(backend));
    index_scan_start(scan, &table->heap, tree, &range);
    int count = 0;
    for (RowId row; index_scan_next(scan, NULL, 0, &row);) {
        count++;
    }
    return count;
}

/* Read backward, a range gives the same rows in the opposite order. */
static void assert_reverses(Backend *backend, const Table *table, const Btree *tree, KeyRange range,
                            int count)
{
    RowId *rows = ARENA_NEW_ARRAY(backend->arena, RowId, count + 1);
    IndexScan *scan = index_scan_create(backend, backend->arena, next_snapshot(backend));
    index_scan_start(scan, &table->heap, tree, &range);
    for (int i = 0; i < count; i++) {
        assert_true(index_scan_next(scan, NULL, 0, &rows[i]));
    }
    range.is_backward = true;
    index_scan_start(scan, &table->heap, tree, &range);
    RowId row;
    for (int i = count - 1; i >= 0; i--) {
        assert_true(index_scan_next(scan, NULL, 0, &row));
        assert_int_equal(row, rows[i]);
    }
    assert_false(index_scan_next(scan, NULL, 0, &row));
}

static IndexLimit limit(int64_t number, bool is_inclusive)
{
    return (IndexLimit){value_from_integer(number), type_compare_integers, is_inclusive};
}

static void test_ranges_respect_limits_and_nulls(void **state)
{
    Backend *backend = *state;
    Table table = table_create(backend);
    const Btree *tree = table_add_tree(backend, &table, false, (int[]){AMOUNT, ID}, 2);
    assert_int_equal(count_range(backend, &table, tree, (KeyRange){0}), 0);
    for (int id = 0; id < 3000; id++) {
        Row row = {.values = {value_from_integer(id), value_from_integer(id % 3), value_null()}};
        if (id >= 2400) {
            row.values[AMOUNT] = id < 2900 ? value_null() : value_from_integer(INT64_MAX);
        }
        row.id = heap_insert(backend, &table.heap, row.values);
        assert_true(table_index_row(backend, &table, &row));
    }

    IndexLimit one = limit(1, true);
    IndexLimit largest = limit(INT64_MAX, true);
    IndexLimit null = {value_null(), type_compare_integers, false};
    const struct {
        KeyRange range;
        int count;
    } cases[] = {
        {{0}, 3000},
        {{.upper = null}, 2500},
        {{.equal = &null, .equal_count = 1}, 500},
        {{.lower = one}, 1700},
        {{.lower = limit(1, false)}, 900},
        {{.upper = one}, 1600},
        {{.upper = limit(1, false)}, 800},
        {{.lower = limit(2, true), .upper = one}, 0},
        {{.equal = &one, .equal_count = 1}, 800},
        {{.equal = &largest, .equal_count = 1}, 100},
        {{.equal = &one, .equal_count = 1, .lower = limit(4, true), .upper = limit(10, false)}, 2},
    };
    for (int i = 0; i < ARRAY_LENGTH(cases); i++) {
        assert_int_equal(count_range(backend, &table, tree, cases[i].range), cases[i].count);
        assert_reverses(backend, &table, tree, cases[i].range, cases[i].count);
    }
    fixture_commit(backend);
}

static void test_oversized_rows_and_keys_are_refused(void **state)
{
    Backend *backend = *state;
    Table table = table_create(backend);
    assert_true(table_insert(backend, &table, 1, 0, padded_note(backend, 8000, 0)));
    assert_raises(backend, "54000",
                  table_insert(backend, &table, 2, 0, padded_note(backend, 70000, 0)));
    const Btree *tree = table_add_tree(backend, &table, false, (int[]){NOTE}, 1);
    assert_raises(backend, "54000", index_build(backend, backend->arena, &table.heap, tree));
    fixture_abort(backend);
}

enum {
    MODEL_ROWS = 400,
    ABSENT = -1
};

typedef struct Model {
    int64_t amounts[MODEL_ROWS];
} Model;

static void assert_matches(const Snapshot *snapshot, const Table *table, const Model *model)
{
    for (int id = 0; id < MODEL_ROWS; id++) {
        Row row;
        bool is_found = table_find(snapshot, table, id, &row);
        assert_int_equal(is_found ? row.values[AMOUNT].integer : ABSENT, model->amounts[id]);
    }
    table_check(snapshot, table);
}

static void change_at_random(Backend *backend, const Table *table, Model *model, uint64_t *seed)
{
    int id = (int)random_below(seed, random_below(seed, 3) == 0 ? 4 : MODEL_ROWS);
    int length = random_below(seed, 4) == 0 ? 1 + (int)random_below(seed, 1900) : 20;
    Value note = padded_note(backend, length, (int)random_below(seed, 9));
    uint64_t action = random_below(seed, 8);
    Row row;
    bool exists = table_find(next_snapshot(backend), table, id, &row);
    assert_int_equal(exists, model->amounts[id] != ABSENT);

    if (!exists || action == 0) {
        assert_int_equal(table_insert(backend, table, id, 0, note), !exists);
        model->amounts[id] = exists ? model->amounts[id] : 0;
    } else if (action == 1) {
        delete_row(backend, table, id);
        model->amounts[id] = ABSENT;
    } else {
        row.values[AMOUNT].integer = ++model->amounts[id];
        row.values[NOTE] = action == 2 ? note : row.values[NOTE];
        assert_int_equal(table_update(backend, table, &row, action == 2), ROW_DONE);
    }
}

/* Long keys make the second tree deep, and an old snapshot keeps versions alive for a while. */
static void test_random_changes_match_a_model(void **state)
{
    Backend *backend = *state;
    Backend *reader = fixture_connect(backend->engine, 1);
    Table table = table_create(backend);
    table_add_tree(backend, &table, false, (int[]){NOTE}, 1);
    commit_and_begin(backend);
    Model committed;
    for (int id = 0; id < MODEL_ROWS; id++) {
        committed.amounts[id] = ABSENT;
    }

    uint64_t seed = 1;
    for (int round = 0; round < 12; round++) {
        transaction_begin(reader);
        const Snapshot *old = round % 2 == 0 ? next_snapshot(reader) : NULL;
        Model old_model = committed;
        for (int transaction = 0; transaction < 300; transaction++) {
            Model model = committed;
            for (uint64_t step = random_below(&seed, 12); step > 0; step--) {
                change_at_random(backend, &table, &model, &seed);
            }
            if (random_below(&seed, 5) == 0) {
                abort_and_begin(backend);
            } else {
                commit_and_begin(backend);
                committed = model;
            }
        }
        if (round % 3 == 0) {
            heap_vacuum(backend, &table.heap);
            index_vacuum(backend, &table.heap, &table.trees[1]);
        }
        if (old != NULL) {
            assert_matches(old, &table, &old_model);
        }
        fixture_commit(reader);
        assert_matches(next_snapshot(backend), &table, &committed);
    }
    fixture_commit(backend);
    fixture_disconnect(reader);
}

static void test_build_serves_older_snapshots(void **state)
{
    Backend *backend = *state;
    Backend *reader = fixture_connect(backend->engine, 1);
    Table table = table_create(backend);
    table.heap.fill_factor = 50;
    load(backend, &table, 0, 2000);
    commit_and_begin(backend);
    transaction_begin(reader);
    const Snapshot *old = next_snapshot(reader);
    for (int id = 0; id < 2000; id += 2) {
        add_one(backend, &table, id);
    }
    delete_row(backend, &table, 1);
    load(backend, &table, 1, 1);
    commit_and_begin(backend);

    const Btree *tree = table_add_tree(backend, &table, true, (int[]){AMOUNT, ID}, 2);
    assert_null(index_build(backend, backend->arena, &table.heap, tree));
    table_check(old, &table);
    table_check(next_snapshot(backend), &table);
    IndexLimit zero = limit(0, true);
    assert_int_equal(
        count_range(backend, &table, tree, (KeyRange){.equal = &zero, .equal_count = 1}), 1000);

    tree = table_add_tree(backend, &table, true, (int[]){AMOUNT, NOTE}, 2);
    const Value *duplicate = index_build(backend, backend->arena, &table.heap, tree);
    assert_non_null(duplicate);
    assert_true(value_is_identical(duplicate[1], padded_note(backend, 84, 0)));
    assert_non_null(
        index_check(backend, backend->arena, &table.heap, tree, next_snapshot(backend)));
    fixture_abort(backend);
    fixture_disconnect(reader);
}

static void test_uniqueness_holds_when_a_key_spans_leaves(void **state)
{
    Backend *backend = *state;
    Table table = table_create(backend);
    table.tree_count = 0;
    table_add_tree(backend, &table, true, (int[]){NOTE}, 1);
    for (int round = 0; round < 40; round++) {
        Row row = {.values = {value_null(), value_null(), padded_note(backend, 1000, 0)}};
        row.id = heap_insert(backend, &table.heap, row.values);
        assert_true(table_index_row(backend, &table, &row));
        assert_false(table_insert(backend, &table, 0, 0, row.values[NOTE]));
        RowId conflict;
        assert_true(index_find_conflict(backend, &table.heap, table.trees, row.values, &conflict));
        assert_int_equal(conflict, row.id);
        assert_int_equal(heap_delete(backend, &table.heap, row.id, false), ROW_DONE);
    }
    assert_true(table_insert(backend, &table, 0, 0, value_null()));
    assert_true(table_insert(backend, &table, 0, 0, value_null()));
    table_check(next_snapshot(backend), &table);
    fixture_commit(backend);
}

typedef void (*LoadStep)(Backend *backend, const Table *table, int step);

enum {
    STEADY_ROWS = 3000
};

static void assert_stays_small(Backend *backend, LoadStep run_step, int steps)
{
    Table table = table_create(backend);
    load(backend, &table, 0, STEADY_ROWS);
    BlockNumber heap_blocks = file_block_count(backend, table.heap.file);
    BlockNumber tree_blocks = file_block_count(backend, table.trees[0].file);
    for (int step = 0; step < steps; step++) {
        commit_and_begin(backend);
        run_step(backend, &table, step);
    }
    table_check(next_snapshot(backend), &table);
    assert_in_range(file_block_count(backend, table.heap.file), 1, heap_blocks * 5 / 4);
    assert_in_range(file_block_count(backend, table.trees[0].file), 1, tree_blocks * 5 / 2);
    fixture_commit(backend);
}

static int scattered_id(int step)
{
    return step * 1009 % STEADY_ROWS;
}

static void update_scattered(Backend *backend, const Table *table, int step)
{
    add_one(backend, table, scattered_id(step));
}

static void update_one_row(Backend *backend, const Table *table, UNUSED int step)
{
    for (int i = 0; i < 150; i++) {
        add_one(backend, table, 7);
    }
}

static void replace_scattered(Backend *backend, const Table *table, int step)
{
    delete_row(backend, table, scattered_id(step));
    load(backend, table, scattered_id(step), 1);
}

static void advance_queue(Backend *backend, const Table *table, int step)
{
    delete_row(backend, table, step);
    load(backend, table, STEADY_ROWS + step, 1);
}

static void roll_back_changes(Backend *backend, const Table *table, int step)
{
    delete_row(backend, table, scattered_id(step));
    add_one(backend, table, scattered_id(step + 1));
    load(backend, table, STEADY_ROWS + step * 100, 100);
    abort_and_begin(backend);
}

static void test_steady_loads_do_not_grow(void **state)
{
    assert_stays_small(*state, update_scattered, 20000);
    assert_stays_small(*state, update_one_row, 100);
    assert_stays_small(*state, replace_scattered, 15000);
    assert_stays_small(*state, advance_queue, 25000);
    assert_stays_small(*state, roll_back_changes, 300);
}

static void test_emptying_in_place_frees_the_keys(void **state)
{
    Backend *backend = *state;
    Table table = table_create(backend);
    assert_true(table_insert(backend, &table, 1, 41, value_null()));
    commit_and_begin(backend);

    file_empty(backend, table.heap.file);
    file_empty(backend, table.trees[0].file);
    assert_true(table_insert(backend, &table, 1, 0, value_null()));
    assert_int_equal(count_range(backend, &table, table.trees, (KeyRange){0}), 1);
    fixture_commit(backend);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ranges_respect_limits_and_nulls),
        cmocka_unit_test(test_oversized_rows_and_keys_are_refused),
        cmocka_unit_test(test_random_changes_match_a_model),
        cmocka_unit_test(test_build_serves_older_snapshots),
        cmocka_unit_test(test_uniqueness_holds_when_a_key_spans_leaves),
        cmocka_unit_test(test_steady_loads_do_not_grow),
        cmocka_unit_test(test_emptying_in_place_frees_the_keys),
    };
    return cmocka_run_group_tests(tests, set_up_access, tear_down_storage);
}
