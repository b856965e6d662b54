/* test_concurrency.c: row locks, and threads that write one table at once. */
#include "engine/transaction/lock.h"
#include "tests/unit/engine/access/test_table.h"

#include <pthread.h>
#include <sched.h>

enum {
    THREAD_COUNT = 4,
    COUNTER_ROWS = 5,
    CONTESTED_KEYS = 300,
    STEPS = 2500
};

static Row find_row(Backend *backend, const Table *table, int id)
{
    Row row;
    assert_true(table_find(next_snapshot(backend), table, id, &row));
    return row;
}

static RowOutcome try_lock(Backend *backend, const Table *table, int id, RowLockMode mode)
{
    return heap_lock(backend, &table->heap, find_row(backend, table, id).id, mode, ROW_NO_WAIT);
}

static Table create_counters(Backend *backend)
{
    Table table = table_create(backend);
    table_add_tree(backend, &table, false, (int[]){NOTE}, 1);
    for (int id = 0; id < COUNTER_ROWS; id++) {
        assert_true(table_insert(backend, &table, id, 0, value_null()));
    }
    commit_and_begin(backend);
    return table;
}

static void test_lock_modes_conflict_as_in_postgres(void **state)
{
    static const char *const conflicts[] = {"...x", "..xx", ".xxx", "xxxx"};
    Backend *backend = *state;
    Backend *other = fixture_connect(backend->engine, 1);
    Table table = create_counters(backend);
    transaction_begin(other);
    for (RowLockMode held = 0; held <= ROW_LOCK_UPDATE; held++) {
        for (RowLockMode wanted = 0; wanted <= ROW_LOCK_UPDATE; wanted++) {
            assert_int_equal(try_lock(backend, &table, 0, held), ROW_DONE);
            assert_int_equal(try_lock(other, &table, 0, wanted),
                             conflicts[held][wanted] == 'x' ? ROW_WOULD_WAIT : ROW_DONE);
            commit_and_begin(backend);
            abort_and_begin(other);
        }
    }
    fixture_commit(backend);
    fixture_disconnect(other);
}

/* Whether it comes before or after the update, and whether that stays in its slot or not. */
static void test_key_share_lock_follows_updates(void **state)
{
    Backend *backend = *state;
    Backend *other = fixture_connect(backend->engine, 1);
    Table table = create_counters(backend);
    transaction_begin(other);
    for (int variant = 0; variant < 4; variant++) {
        bool locks_first = variant / 2 == 0;
        Row row = find_row(backend, &table, 0);
        assert_true(!locks_first || try_lock(other, &table, 0, ROW_LOCK_KEY_SHARE) == ROW_DONE);
        assert_int_equal(table_update(backend, &table, &row, variant % 2 == 0), ROW_DONE);
        assert_true(locks_first || try_lock(other, &table, 0, ROW_LOCK_KEY_SHARE) == ROW_DONE);
        commit_and_begin(backend);

        assert_int_equal(try_lock(backend, &table, 0, ROW_LOCK_UPDATE), ROW_WOULD_WAIT);
        commit_and_begin(other);
        assert_int_equal(try_lock(backend, &table, 0, ROW_LOCK_UPDATE), ROW_DONE);
        commit_and_begin(backend);
    }
    fixture_commit(backend);
    fixture_disconnect(other);
}

static void test_outcomes_say_what_became_of_a_row(void **state)
{
    Backend *backend = *state;
    Backend *other = fixture_connect(backend->engine, 1);
    Table table = create_counters(backend);
    transaction_begin(other);
    Row seen[3];
    for (int id = 0; id < 3; id++) {
        seen[id] = find_row(other, &table, id);
    }
    Row updated = seen[0];
    table_update(backend, &table, &updated, false);
    table_update(backend, &table, &updated, true);
    heap_delete(backend, &table.heap, seen[1].id, false);
    heap_delete(backend, &table.heap, seen[2].id, true);
    assert_int_equal(heap_delete(backend, &table.heap, seen[1].id, false), ROW_CHANGED_BY_SELF);
    fixture_commit(backend);

    assert_int_equal(heap_delete(other, &table.heap, seen[0].id, false), ROW_UPDATED);
    assert_int_equal(heap_delete(other, &table.heap, seen[1].id, false), ROW_DELETED);
    assert_int_equal(heap_delete(other, &table.heap, seen[2].id, false), ROW_MOVED_PARTITION);
    assert_int_equal(heap_lock_newest(other, &table.heap, &seen[0].id, ROW_LOCK_SHARE, ROW_WAIT),
                     ROW_DONE);
    assert_int_equal(seen[0].id, updated.id);
    fixture_disconnect(other);
}

typedef struct Worker {
    pthread_t thread;
    Backend *backend;
    const Table *table;
    uint64_t seed;
    int64_t increments; /* These two count what it committed. */
    int64_t net_inserts;
    atomic_int *turns; /* With `turn`: the order in which waiters got a row. */
    int turn;
} Worker;

/* As UPDATE does under READ COMMITTED. */
static void increment(Worker *worker, int id)
{
    Backend *backend = worker->backend;
    const Heap *heap = &worker->table->heap;
    Row row = find_row(backend, worker->table, id);
    bool changes_slot = random_below(&worker->seed, 4) == 0;
    row.values[AMOUNT].integer++;
    if (table_update(backend, worker->table, &row, changes_slot) == ROW_UPDATED) {
        assert_int_equal(heap_lock_newest(backend, heap, &row.id, ROW_LOCK_NO_KEY_UPDATE, ROW_WAIT),
                         ROW_DONE);
        heap_read(backend, backend->arena, heap, row.id, row.values);
        row.values[AMOUNT].integer++;
        assert_int_equal(table_update(backend, worker->table, &row, changes_slot), ROW_DONE);
    }
}

/* Returns the change in the number of rows. */
static int insert_or_delete(Worker *worker)
{
    Backend *backend = worker->backend;
    int id = COUNTER_ROWS + (int)random_below(&worker->seed, CONTESTED_KEYS);
    Row row;
    if (table_find(next_snapshot(backend), worker->table, id, &row)) {
        return heap_delete(backend, &worker->table->heap, row.id, false) == ROW_DONE ? -1 : 0;
    }
    Value note = padded_note(backend, 700, (int)random_below(&worker->seed, 1000));
    return table_insert(backend, worker->table, id, 0, note) ? 1 : 0;
}

static void *work(void *argument)
{
    Worker *worker = argument;
    Backend *backend = worker->backend;
    for (int step = 0; step < STEPS; step++) {
        transaction_begin(backend);
        bool is_increment = random_below(&worker->seed, 2) == 0;
        int net_inserts = 0;
        if (is_increment) {
            increment(worker, (int)random_below(&worker->seed, COUNTER_ROWS));
        } else {
            net_inserts = insert_or_delete(worker);
        }
        if (step % 500 == 0) {
            table_check(next_snapshot(backend), worker->table);
            heap_vacuum(backend, &worker->table->heap);
            index_vacuum(backend, &worker->table->heap, &worker->table->trees[1]);
        }

        if (random_below(&worker->seed, 6) == 0) {
            fixture_abort(backend);
        } else {
            fixture_commit(backend);
            worker->increments += is_increment ? 1 : 0;
            worker->net_inserts += net_inserts;
        }
    }
    return NULL;
}

static void start_worker(Worker *worker, Engine *engine, int number, void *(*run)(void *))
{
    worker->backend = fixture_connect(engine, number);
    worker->seed = (uint64_t)number;
    assert_int_equal(pthread_create(&worker->thread, NULL, run, worker), 0);
}

static void test_threads_lose_no_change(void **state)
{
    Backend *backend = *state;
    Table table = create_counters(backend);
    Worker workers[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++) {
        workers[i] = (Worker){.table = &table};
        start_worker(&workers[i], backend->engine, i + 1, work);
    }
    int64_t total = 0;
    int64_t rows = COUNTER_ROWS;
    for (int i = 0; i < THREAD_COUNT; i++) {
        pthread_join(workers[i].thread, NULL);
        fixture_disconnect(workers[i].backend);
        total += workers[i].increments;
        rows += workers[i].net_inserts;
    }

    table_check(next_snapshot(backend), &table);
    HeapScan *scan = heap_scan_create(backend, backend->arena, next_snapshot(backend));
    heap_scan_start(scan, &table.heap);
    for (Row row; heap_scan_next(scan, row.values, COLUMN_COUNT, &row.id); rows--) {
        total -= row.values[AMOUNT].integer;
    }
    assert_int_equal(total, 0);
    assert_int_equal(rows, 0);
    fixture_commit(backend);
}

static void *wait_for_turn(void *argument)
{
    Worker *worker = argument;
    Backend *backend = worker->backend;
    transaction_begin(backend);
    Row row = find_row(backend, worker->table, 0);
    heap_lock(backend, &worker->table->heap, row.id, ROW_LOCK_UPDATE, ROW_WAIT);
    worker->turn = atomic_fetch_add(worker->turns, 1);
    fixture_commit(backend);
    return NULL;
}

static void test_waiters_are_served_in_order(void **state)
{
    Backend *backend = *state;
    Table table = create_counters(backend);
    assert_int_equal(try_lock(backend, &table, 0, ROW_LOCK_UPDATE), ROW_DONE);
    atomic_int turns = 0;
    Worker workers[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++) {
        workers[i] = (Worker){.table = &table, .turns = &turns};
        start_worker(&workers[i], backend->engine, i + 1, wait_for_turn);
        while (!lock_is_blocked(workers[i].backend)) {
            sched_yield();
        }
    }
    fixture_commit(backend);
    for (int i = 0; i < THREAD_COUNT; i++) {
        pthread_join(workers[i].thread, NULL);
        fixture_disconnect(workers[i].backend);
        assert_int_equal(workers[i].turn, i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_lock_modes_conflict_as_in_postgres),
        cmocka_unit_test(test_key_share_lock_follows_updates),
        cmocka_unit_test(test_outcomes_say_what_became_of_a_row),
        cmocka_unit_test(test_threads_lose_no_change),
        cmocka_unit_test(test_waiters_are_served_in_order),
    };
    return cmocka_run_group_tests(tests, set_up_access, tear_down_storage);
}
