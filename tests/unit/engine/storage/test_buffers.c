/* test_buffers.c: the pool, dropping buffers, and the checkpointer's queue. */
#include "engine/base/lifetime.h"
#include "engine/base/strategies.h"
#include "engine/storage/buffer.h"
#include "engine/storage/buffer_pool.h"
#include "engine/storage/checkpointer.h"
#include "engine/storage/storage.h"
#include "engine/storage/storage_state.h"
#include "engine/storage/system_file.h"
#include "engine/transaction/transaction.h"
#include "tests/support/storage_fixture.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum {
    POOL_PAGES = 64
};

typedef struct NumberPage {
    Page page;
    uint64_t number;
} NumberPage;

static Engine *small_engine(void)
{
    Engine *engine = engine_create();
    engine->settings.shared_buffers = POOL_PAGES;
    return engine;
}

static void add_and_release(Backend *backend, Page *page, uint64_t amount)
{
    uint64_t *number = &((NumberPage *)page)->number;
    uint64_t sum = *number + amount;
    page_change_begin(backend);
    page_change_write(backend, page, number, &sum, sizeof(sum));
    page_change_end(backend);
    buffer_release(backend, page);
}

static uint64_t read_number(Backend *backend, FileNumber file, BlockNumber block)
{
    Page *page = buffer_latch(backend, file, block, LATCH_SHARED);
    uint64_t number = ((NumberPage *)page)->number;
    buffer_release(backend, page);
    return number;
}

/* Commits a file whose pages hold their block numbers. */
static FileNumber create_file(Backend *backend, int page_count)
{
    transaction_begin(backend);
    FileNumber file = transaction_create_file(backend, ANY_FILE);
    for (int i = 0; i < page_count; i++) {
        BlockNumber block;
        add_and_release(backend, buffer_extend(backend, file, &block), i);
    }
    fixture_commit(backend);
    return file;
}

static void drop_files(Backend *backend, const FileNumber *files, int count)
{
    transaction_begin(backend);
    for (int i = count - 1; i >= 0; i--) {
        transaction_drop_file_at_commit(backend, files[i]);
    }
    fixture_commit(backend);
}

static int pages_in_pool(const Backend *backend, FileNumber file)
{
    const BufferPool *pool = backend->storage->pool;
    int count = 0;
    for (uint32_t i = 1; i <= pool->frame_count; i++) {
        count += buffer_tag_file(atomic_load(&pool->headers[i].tag)) == file ? 1 : 0;
    }
    return count;
}

static void test_pages_survive_eviction(UNUSED void **state)
{
    Backend *backend = fixture_start(small_engine(), NULL);
    FileNumber files[40];
    for (int i = 0; i < ARRAY_LENGTH(files); i++) {
        files[i] = create_file(backend, 10);
    }
    assert_int_equal(counters_total(backend, COUNTER_PAGES_ADDED), 400);
    for (int i = 0; i < 400; i++) {
        assert_int_equal(read_number(backend, files[i % 40], i / 40), i / 40);
    }
    uint64_t pages_read = counters_total(backend, COUNTER_PAGES_READ);
    assert_in_range(pages_read, 400 - POOL_PAGES, 400);
    read_number(backend, files[39], 9);
    assert_int_equal(counters_total(backend, COUNTER_PAGES_READ), pages_read);

    char copy[256];
    snprintf(copy, sizeof(copy), "%s", backend->engine->storage->path);
    fixture_stop(backend);
    assert_int_not_equal(access(copy, F_OK), 0);
}

static void test_missing_pages_raise(void **state)
{
    Backend *backend = *state;
    FileNumber file = create_file(backend, 2);
    assert_null(buffer_latch_if_exists(backend, file, 2, LATCH_SHARED));
    assert_null(buffer_extend_at(backend, file, 1));
    assert_raises(backend, SQLSTATE_DATA_CORRUPTED, read_number(backend, file, 2));

    file_empty(backend, file);
    assert_null(buffer_latch_if_exists(backend, file, 0, LATCH_SHARED));
    add_and_release(backend, buffer_extend_at(backend, file, 0), 7);
    assert_int_equal(read_number(backend, file, 0), 7);

    drop_files(backend, &file, 1);
    assert_raises(backend, SQLSTATE_UNDEFINED_FILE, read_number(backend, file, 0));
    assert_raises(backend, SQLSTATE_UNDEFINED_FILE, buffer_extend_at(backend, file, 0));
    assert_raises(backend, SQLSTATE_UNDEFINED_FILE, read_number(backend, 4000000000U, 0));
}

static bool could_latch(const Backend *backend, FileNumber file, LatchMode mode)
{
    BufferHeader *header = buffer_pool_find(backend->storage->pool, buffer_tag(file, 0));
    bool is_latched = buffer_pool_try_latch(header, buffer_tag(file, 0), mode);
    if (is_latched) {
        buffer_pool_unlatch(header);
    }
    return is_latched;
}

static void test_latches_conflict_and_end_with_an_abort(void **state)
{
    Backend *backend = *state;
    Backend *other = fixture_connect(backend->engine, 1);
    FileNumber file = create_file(backend, 1);

    transaction_begin(backend);
    Page *page = buffer_latch(backend, file, 0, LATCH_SHARED);
    assert_false(could_latch(other, file, LATCH_EXCLUSIVE));
    assert_ptr_equal(buffer_latch(other, file, 0, LATCH_SHARED), page);
    assert_false(buffer_try_upgrade(backend, page));
    buffer_release(other, page);
    assert_true(buffer_try_upgrade(backend, page));
    assert_false(could_latch(other, file, LATCH_SHARED));

    fixture_abort(backend);
    assert_int_equal(read_number(other, file, 0), 0);
    fixture_disconnect(other);
}

enum {
    WORKER_COUNT = 4,
    SHARED_PAGES = 100,
    ADDITIONS = 3000,
};

typedef struct Worker {
    Backend *backend;
    FileNumber file;
    pthread_t thread;
} Worker;

static void *add_at_random(void *argument)
{
    const Worker *worker = argument;
    Backend *backend = worker->backend;
    uint64_t seed = backend->number;
    for (int i = 0; i < ADDITIONS; i++) {
        BlockNumber block = random_below(&seed, SHARED_PAGES);
        add_and_release(backend, buffer_latch(backend, worker->file, block, LATCH_EXCLUSIVE), 1);
        read_number(backend, worker->file, random_below(&seed, SHARED_PAGES));
        if (i % 100 == 0) {
            add_and_release(backend, buffer_extend(backend, worker->file, &block), 0);
            FileNumber brief = create_file(backend, 3);
            storage_checkpoint(backend);
            drop_files(backend, &brief, 1);
        }
    }
    return NULL;
}

static void test_concurrent_changes_all_count(UNUSED void **state)
{
    Backend *backend = fixture_start(small_engine(), NULL);
    FileNumber file = create_file(backend, SHARED_PAGES);
    Worker workers[WORKER_COUNT];
    for (int i = 0; i < WORKER_COUNT; i++) {
        workers[i] = (Worker){.backend = fixture_connect(backend->engine, i + 1), .file = file};
        workers[i].backend->settings.strategies[STRATEGY_drop_buffers] = DROP_BUFFERS_OWN_PAGES - i;
        pthread_create(&workers[i].thread, NULL, add_at_random, &workers[i]);
    }
    for (int i = 0; i < WORKER_COUNT; i++) {
        pthread_join(workers[i].thread, NULL);
        fixture_disconnect(workers[i].backend);
    }

    uint64_t additions = 0;
    for (BlockNumber block = 0; block < SHARED_PAGES; block++) {
        additions += read_number(backend, file, block) - block;
    }
    assert_int_equal(additions, WORKER_COUNT * ADDITIONS);
    assert_int_equal(file_block_count(backend, file),
                     SHARED_PAGES + WORKER_COUNT * ADDITIONS / 100);
    fixture_stop(backend);
}

static void check_drop(DropBuffersStrategy strategy, int count, uint64_t expected_headers)
{
    Engine *engine = engine_create();
    engine->settings.shared_buffers = 1000;
    engine->settings.strategies[STRATEGY_drop_buffers] = strategy;
    Backend *backend = fixture_start(engine, NULL);

    /* Their numbers pass 1280, where the order of the bytes differs from that of the numbers. */
    atomic_store(&engine->storage->next_file, 1270);
    FileNumber files[100];
    FileNumber kept = INVALID_FILE;
    for (int i = 0; i < count; i++) {
        files[i] = create_file(backend, 2);
        kept = i == count / 2 ? create_file(backend, 3) : kept;
    }
    drop_files(backend, files, count);

    assert_int_equal(counters_total(backend, COUNTER_BUFFER_HEADERS_SCANNED), expected_headers);
    for (int i = 0; i < count; i++) {
        assert_int_equal(pages_in_pool(backend, files[i]), 0);
    }
    assert_int_equal(pages_in_pool(backend, kept), 3);
    fixture_stop(backend);
}

static void test_each_strategy_drops_exactly_its_pages(UNUSED void **state)
{
    check_drop(DROP_BUFFERS_PER_RELATION, 100, 100 * 1000);
    check_drop(DROP_BUFFERS_BSEARCH, 100, 1000);
    check_drop(DROP_BUFFERS_BSEARCH_MEMCMP, 100, 1000);
    check_drop(DROP_BUFFERS_THRESHOLD, 100, 1000);
    check_drop(DROP_BUFFERS_THRESHOLD, 20, 1000);
    check_drop(DROP_BUFFERS_OWN_PAGES, 100, 100 * 2);
}

static void test_abort_keeps_dropped_and_drops_created(void **state)
{
    Backend *backend = *state;
    FileNumber old = create_file(backend, 2);
    transaction_begin(backend);
    FileNumber created = transaction_create_file(backend, ANY_FILE);
    transaction_drop_file_at_commit(backend, old);
    fixture_abort(backend);
    assert_false(file_exists(backend, created));
    assert_int_equal(read_number(backend, old, 1), 1);
}

/* Creates and drops files, and returns the counters once the checkpointer has caught up. */
static CounterValues churn(Engine *engine, int rounds)
{
    Backend *backend = fixture_start(engine, NULL);
    for (int i = 0; i < rounds; i++) {
        FileNumber file = create_file(backend, 1);
        drop_files(backend, &file, 1);
    }
    assert_int_equal(system_file_list(backend, "base").count, rounds);
    storage_checkpoint(backend);
    assert_int_equal(system_file_list(backend, "base").count, 0);

    CounterValues counters;
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
        counters.values[counter] = counters_total(backend, counter);
    }
    fixture_stop(backend);
    return counters;
}

static uint64_t entries_scanned(SyncForgetStrategy strategy, int rounds)
{
    Engine *engine = engine_create();
    engine->settings.strategies[STRATEGY_sync_forget] = strategy;
    return churn(engine, rounds).values[COUNTER_SYNC_ENTRIES_SCANNED];
}

static void test_only_flagging_scans_grow_with_the_square(UNUSED void **state)
{
    for (int rounds = 50; rounds <= 100; rounds += 50) {
        assert_int_equal(entries_scanned(SYNC_FORGET_SCAN_FLAG, rounds), rounds * (rounds + 1) / 2);
        assert_int_equal(entries_scanned(SYNC_FORGET_SCAN_DELETE, rounds), rounds);
        assert_int_equal(entries_scanned(SYNC_FORGET_BY_SEGMENT, rounds), rounds);
        assert_int_equal(entries_scanned(SYNC_FORGET_BY_RELATION, rounds), rounds);
    }
}

static void check_route(SyncWithoutFsyncStrategy strategy, bool fsync, int sent, int scanned)
{
    Engine *engine = engine_create();
    engine->settings.strategies[STRATEGY_sync_without_fsync] = strategy;
    engine->settings.fsync = fsync;
    CounterValues counters = churn(engine, 10);
    assert_int_equal(counters.values[COUNTER_SYNC_REQUESTS_SENT], sent);
    assert_int_equal(counters.values[COUNTER_SYNC_ENTRIES_SCANNED], scanned);
}

static void test_requests_without_fsync(UNUSED void **state)
{
    /* Each round has a sync, a forget and an unlink. */
    check_route(SYNC_WITHOUT_FSYNC_QUEUE, false, 30, 10);
    check_route(SYNC_WITHOUT_FSYNC_CHECKPOINTER_DROPS, false, 30, 0);
    check_route(SYNC_WITHOUT_FSYNC_BACKEND_SKIPS, false, 10, 0);
    check_route(SYNC_WITHOUT_FSYNC_BACKEND_SKIPS, true, 30, 10);
}

static void test_a_full_queue_loses_no_unlink(UNUSED void **state)
{
    Engine *engine = engine_create();
    engine->settings.shared_buffers = 16;
    churn(engine, 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_pages_survive_eviction),
        STORAGE_TEST(test_missing_pages_raise),
        STORAGE_TEST(test_latches_conflict_and_end_with_an_abort),
        cmocka_unit_test(test_concurrent_changes_all_count),
        cmocka_unit_test(test_each_strategy_drops_exactly_its_pages),
        STORAGE_TEST(test_abort_keeps_dropped_and_drops_created),
        cmocka_unit_test(test_only_flagging_scans_grow_with_the_square),
        cmocka_unit_test(test_requests_without_fsync),
        cmocka_unit_test(test_a_full_queue_loses_no_unlink),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
