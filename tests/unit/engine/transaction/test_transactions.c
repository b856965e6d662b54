/* test_transactions.c: status, snapshots, the horizon and the invalidation queue. */
#include "engine/base/text_buffer.h"
#include "engine/transaction/invalidation.h"
#include "engine/transaction/lock.h"
#include "engine/transaction/snapshot.h"
#include "engine/transaction/transaction.h"
#include "tests/support/storage_fixture.h"

#include <pthread.h>

static TransactionId begin_writing(Backend *backend)
{
    transaction_begin(backend);
    return transaction_id_for_write(backend);
}

static void test_status_of_many_transactions(void **state)
{
    Backend *backend = *state;
    transaction_begin(backend);
    fixture_commit(backend);

    /* Some groups of ids commit whole, and some do not. */
    for (TransactionId id = FIRST_TRANSACTION; id < 30000; id++) {
        assert_int_equal(begin_writing(backend), id);
        assert_int_equal(status_get(backend->engine, id), TRANSACTION_IN_PROGRESS);
        (id % 9001 == 0 ? fixture_abort : fixture_commit)(backend);
    }
    for (TransactionId id = FIRST_TRANSACTION; id < 30000; id++) {
        assert_int_equal(status_get(backend->engine, id),
                         id % 9001 == 0 ? TRANSACTION_ABORTED : TRANSACTION_COMMITTED);
    }
}

static void test_snapshot_sees_earlier_commands_and_commits(void **state)
{
    Backend *backend = *state;
    Backend *other = fixture_connect(backend->engine, 1);
    TransactionId aborted = begin_writing(other);
    fixture_abort(other);
    TransactionId running = begin_writing(other);
    TransactionId committed = begin_writing(backend);
    fixture_commit(backend);

    TransactionId own = begin_writing(backend);
    transaction_next_command(backend);
    const Snapshot *snapshot = snapshot_for_statement(backend, backend->arena);
    fixture_commit(other);
    TransactionId later = begin_writing(other);
    fixture_commit(other);

    assert_true(snapshot_sees(snapshot, committed, 5));
    assert_true(snapshot_sees(snapshot, own, 0));
    assert_false(snapshot_sees(snapshot, own, 1));
    assert_false(snapshot_sees(snapshot, aborted, 0));
    assert_false(snapshot_sees(snapshot, running, 0));
    assert_false(snapshot_sees(snapshot, later, 0));
    assert_true(snapshot_sees(snapshot_for_statement(backend, backend->arena), later, 0));
    fixture_disconnect(other);
}

static TransactionId current_horizon(Backend *backend)
{
    snapshot_latest(backend, backend->arena);
    arena_reset(backend->arena);
    return snapshot_horizon(backend);
}

static void test_repeatable_read_holds_its_view_and_the_horizon(void **state)
{
    Backend *backend = *state;
    Backend *reader = fixture_connect(backend->engine, 1);
    transaction_begin(reader);
    reader->transaction->isolation = ISOLATION_REPEATABLE_READ;
    snapshot_for_statement(reader, reader->arena);
    arena_reset(reader->arena);

    TransactionId id = begin_writing(backend);
    fixture_commit(backend);
    assert_false(snapshot_sees(snapshot_for_statement(reader, reader->arena), id, 0));
    assert_true(snapshot_sees(snapshot_latest(reader, reader->arena), id, 0));
    assert_int_equal(current_horizon(backend), id);

    fixture_commit(reader);
    assert_int_equal(current_horizon(backend), id + 1);
    fixture_disconnect(reader);
}

static void *commit_many(void *argument)
{
    for (int i = 0; i < 20000; i++) {
        begin_writing(argument);
        fixture_commit(argument);
    }
    return NULL;
}

static void test_status_never_runs_ahead_of_snapshots(void **state)
{
    Backend *backend = *state;
    Backend *writer = fixture_connect(backend->engine, 1);
    begin_writing(writer);
    fixture_commit(writer);
    pthread_t thread;
    pthread_create(&thread, NULL, commit_many, writer);
    int failures = 0;
    for (int i = 0; i < 20000; i++) {
        TransactionId newest = status_next_id(backend->engine) - 1;
        bool is_committed = status_get(backend->engine, newest) == TRANSACTION_COMMITTED;
        const Snapshot *snapshot = snapshot_latest(backend, backend->arena);
        failures += is_committed && !snapshot_sees(snapshot, newest, 0) ? 1 : 0;
        arena_reset(backend->arena);
    }
    pthread_join(thread, NULL);
    fixture_disconnect(writer);
    assert_int_equal(failures, 0);
}

/* The handler writes "<cause><object> " here, or "* " for a reset. */
static TextBuffer received;

static void note_message(UNUSED Backend *backend, const Invalidation *message,
                         InvalidationCause cause)
{
    if (message->kind == INVALIDATE_EVERYTHING) {
        text_buffer_append(&received, "* ");
    } else {
        text_buffer_format(&received, "%c%u ", "CAO"[cause], message -> object);
    }
}

static void register_message(Backend *backend, int kind, Oid object)
{
    invalidation_register(backend, (Invalidation){.kind = kind, .object = object});
}

static void expect_received(const char *expected)
{
    assert_string_equal(received.data, expected);
    text_buffer_clear(&received);
}

static void test_own_invalidations(void **state)
{
    Backend *backend = *state;
    received = text_buffer(backend->connection_arena);
    invalidation_set_handler(backend, note_message);

    transaction_begin(backend);
    register_message(backend, 1, 7);
    expect_received("");
    transaction_next_command(backend);
    expect_received("C7 ");
    register_message(backend, 1, 8);
    fixture_abort(backend);
    expect_received("A8 A7 ");

    transaction_begin(backend);
    register_message(backend, 1, 9);
    fixture_commit(backend);
    transaction_begin(backend);
    expect_received("C9 ");
}

static void test_invalidations_of_others(void **state)
{
    Backend *reader = *state;
    Backend *writer = fixture_connect(reader->engine, 1);
    received = text_buffer(reader->connection_arena);
    invalidation_set_handler(reader, note_message);
    transaction_begin(reader);

    transaction_begin(writer);
    register_message(writer, 1, 7);
    register_message(writer, 1, 8);
    register_message(writer, 1, 8);
    register_message(writer, 2, 7);
    register_message(writer, 1, 7);
    invalidation_accept(reader);
    expect_received("");
    fixture_commit(writer);
    lock_relation(reader, 1, LOCK_ACCESS_SHARE);
    expect_received("O7 O8 O7 O7 ");
    assert_int_equal(counters_total(writer, COUNTER_INVALIDATIONS_SENT), 4);

    transaction_begin(writer);
    for (Oid object = 1; object <= 5000; object++) {
        register_message(writer, 1, object);
    }
    fixture_commit(writer);
    invalidation_accept(reader);
    expect_received("* ");
    fixture_disconnect(writer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORAGE_TEST(test_status_of_many_transactions),
        STORAGE_TEST(test_snapshot_sees_earlier_commands_and_commits),
        STORAGE_TEST(test_repeatable_read_holds_its_view_and_the_horizon),
        STORAGE_TEST(test_status_never_runs_ahead_of_snapshots),
        STORAGE_TEST(test_own_invalidations),
        STORAGE_TEST(test_invalidations_of_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
