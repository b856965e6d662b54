/* test_locks.c: conflicts, the three tiers, queues, deadlocks and timeouts. */
#include "engine/base/lifetime.h"
#include "engine/base/strategies.h"
#include "engine/transaction/lock.h"
#include "engine/transaction/transaction.h"
#include "tests/support/storage_fixture.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum {
    ACTOR_COUNT = 4,
    TABLE = 100,
    OTHER_TABLE = 200,
};

/* A connection that can wait on a thread of its own. */
typedef struct Actor {
    Backend *backend;
    pthread_t thread;
    Oid relation;
    LockMode mode;
    TransactionId awaited; /* If set, it waits for this instead. */
    atomic_bool is_done;
    char outcome[8]; /* "granted", or a SQLSTATE. */
} Actor;

static int set_up_actors(void **state)
{
    Backend *first = fixture_start(engine_create(), NULL);
    Actor *actors = ARENA_NEW_ARRAY(first->connection_arena, Actor, ACTOR_COUNT);
    for (int i = 0; i < ACTOR_COUNT; i++) {
        actors[i].backend = i == 0 ? first : fixture_connect(first->engine, i);
        actors[i].backend->settings.deadlock_timeout = 60000;
        transaction_begin(actors[i].backend);
    }
    *state = actors;
    return 0;
}

static int tear_down_actors(void **state)
{
    Actor *actors = *state;
    Backend *first = actors[0].backend;
    for (int i = 1; i < ACTOR_COUNT; i++) {
        fixture_disconnect(actors[i].backend);
    }
    fixture_abort(first);
    assert_int_equal(lock_list_all(first, first->arena).count, 0);
    fixture_stop(first);
    return 0;
}

static void start_over(Backend *backend)
{
    fixture_abort(backend);
    transaction_begin(backend);
}

static void *act(void *argument)
{
    Actor *actor = argument;
    Backend *backend = actor->backend;
    ErrorTrap trap;
    error_trap_push(backend, &trap);
    if (setjmp(trap.jump_buffer) == 0) {
        if (actor->awaited != INVALID_TRANSACTION) {
            lock_wait_for_transaction(backend, actor->awaited);
        } else {
            lock_relation(backend, actor->relation, actor->mode);
        }
        error_trap_pop(backend, &trap);
        snprintf(actor->outcome, sizeof(actor->outcome), "granted");
    } else {
        snprintf(actor->outcome, sizeof(actor->outcome), "%s", backend->error.sqlstate);
        start_over(backend);
    }
    atomic_store(&actor->is_done, true);
    return NULL;
}

/* Returns once the actor is in a queue, or has finished. */
static void request(Actor *actor, Oid relation, LockMode mode)
{
    actor->relation = relation;
    actor->mode = mode;
    atomic_store(&actor->is_done, false);
    pthread_create(&actor->thread, NULL, act, actor);
    while (!lock_is_blocked(actor->backend) && !atomic_load(&actor->is_done)) {
        usleep(100);
    }
}

static const char *finish(Actor *actor)
{
    pthread_join(actor->thread, NULL);
    return actor->outcome;
}

static void test_conflicts_are_those_of_postgresql(void **state)
{
    static const char *const conflicts[] = {
        ".......X", "......XX", "....XXXX", "...XXXXX",
        "..XX.XXX", "..XXXXXX", ".XXXXXXX", "XXXXXXXX",
    };
    Backend *holder = ((Actor *)*state)[0].backend;
    Backend *rival = ((Actor *)*state)[1].backend;
    for (LockMode held = LOCK_ACCESS_SHARE; held < LOCK_MODE_COUNT; held++) {
        for (LockMode wanted = LOCK_ACCESS_SHARE; wanted < LOCK_MODE_COUNT; wanted++) {
            lock_relation(holder, TABLE, held);
            assert_int_equal(lock_relation_without_wait(rival, TABLE, wanted),
                             conflicts[held - 1][wanted - 1] == '.');
            start_over(rival);
            assert_true(lock_relation_without_wait(holder, TABLE, wanted));
            start_over(holder);
        }
    }
}

static int count_fast_path_locks(Backend *backend)
{
    int count = 0;
    List locks = lock_list_all(backend, backend->arena);
    list_for_each (const LockListing, lock, &locks) {
        count += lock->is_fast_path ? 1 : 0;
    }
    return count;
}

static void lock_many(Backend *backend, int count)
{
    for (int i = 0; i < count; i++) {
        lock_relation(backend, TABLE + i, LOCK_ROW_EXCLUSIVE);
    }
}

static void test_fast_path_slots_apply_from_the_next_transaction(void **state)
{
    Backend *backend = ((Actor *)*state)->backend;
    backend->settings.strategies[STRATEGY_fast_path_slots] = 16;
    lock_many(backend, 100);
    lock_many(backend, 100);
    assert_int_equal(count_fast_path_locks(backend), 64);
    assert_int_equal(counters_total(backend, COUNTER_LOCKS_ACQUIRED), 100);
    assert_int_equal(counters_total(backend, COUNTER_LOCKS_IN_SHARED_TABLE), 36);

    start_over(backend);
    lock_many(backend, 100);
    assert_int_equal(count_fast_path_locks(backend), 16);

    backend->settings.strategies[STRATEGY_fast_path_slots] = 0;
    start_over(backend);
    lock_many(backend, 100);
    assert_int_equal(count_fast_path_locks(backend), 0);
}

static void test_a_strong_lock_closes_the_fast_path_while_it_lasts(void **state)
{
    Backend *weak = ((Actor *)*state)[0].backend;
    Backend *strong = ((Actor *)*state)[1].backend;
    lock_relation(weak, TABLE, LOCK_ACCESS_SHARE);
    lock_relation(weak, TABLE, LOCK_ACCESS_SHARE);
    lock_relation(strong, TABLE, LOCK_SHARE);
    lock_relation(weak, TABLE, LOCK_ROW_SHARE);
    assert_int_equal(count_fast_path_locks(weak), 0);

    lock_release_relation(weak, TABLE, LOCK_ROW_SHARE);
    lock_release_relation(weak, TABLE, LOCK_ACCESS_SHARE);
    assert_false(lock_relation_without_wait(strong, TABLE, LOCK_ACCESS_EXCLUSIVE));
    lock_release_relation(weak, TABLE, LOCK_ACCESS_SHARE);
    assert_false(lock_is_held(weak, TABLE));
    assert_true(lock_relation_without_wait(strong, TABLE, LOCK_ACCESS_EXCLUSIVE));

    start_over(strong);
    lock_relation(weak, TABLE, LOCK_ACCESS_SHARE);
    assert_int_equal(count_fast_path_locks(weak), 1);
}

static void test_a_full_group_is_used_again_once_a_slot_is_released(void **state)
{
    Backend *weak = ((Actor *)*state)[0].backend;
    Backend *strong = ((Actor *)*state)[1].backend;
    weak->settings.strategies[STRATEGY_fast_path_slots] = 16;
    start_over(weak);
    lock_many(weak, 16);

    /* As in PostgreSQL, a full group is not searched, even for a relation that is in it. */
    lock_relation(weak, TABLE + 1, LOCK_ACCESS_SHARE);
    assert_int_equal(counters_total(weak, COUNTER_LOCKS_IN_SHARED_TABLE), 1);

    /* A rival moves one lock to the shared table, and its owner notices on releasing it. */
    assert_false(lock_relation_without_wait(strong, TABLE, LOCK_ACCESS_EXCLUSIVE));
    lock_release_relation(weak, TABLE, LOCK_ROW_EXCLUSIVE);
    lock_relation(weak, TABLE + 16, LOCK_ROW_EXCLUSIVE);
    assert_int_equal(counters_total(weak, COUNTER_LOCKS_IN_SHARED_TABLE), 1);
}

static uint64_t slots_scanned_for(Backend *backend, LockReleaseStrategy strategy, int lock_count)
{
    backend->settings.strategies[STRATEGY_lock_release] = strategy;
    start_over(backend);
    uint64_t before = counters_total(backend, COUNTER_LOCK_SLOTS_SCANNED);
    lock_many(backend, lock_count);
    start_over(backend);
    return counters_total(backend, COUNTER_LOCK_SLOTS_SCANNED) - before;
}

static void test_one_wide_transaction_slows_every_later_table_scan(void **state)
{
    Backend *backend = ((Actor *)*state)->backend;
    assert_int_equal(slots_scanned_for(backend, LOCK_RELEASE_TABLE_SCAN, 3), 16);
    assert_int_equal(slots_scanned_for(backend, LOCK_RELEASE_TABLE_SCAN, 1000), 1024);
    assert_int_equal(slots_scanned_for(backend, LOCK_RELEASE_TABLE_SCAN, 3), 1024);
    assert_int_equal(slots_scanned_for(backend, LOCK_RELEASE_HELD_LIST, 3), 3);
}

static void test_the_queue_is_fair_but_a_holder_goes_first(void **state)
{
    Actor *actors = *state;
    Backend *holder = actors[0].backend;
    lock_relation(holder, TABLE, LOCK_ACCESS_SHARE);
    request(&actors[1], TABLE, LOCK_ACCESS_EXCLUSIVE);
    request(&actors[2], TABLE, LOCK_ACCESS_SHARE);
    OidList blockers = lock_list_blockers(holder, holder->arena, actors[2].backend->process_id);
    assert_int_equal(blockers.count, 1);
    assert_int_equal(blockers.items[0], actors[1].backend->process_id);
    lock_relation(holder, TABLE, LOCK_ROW_EXCLUSIVE);

    start_over(holder);
    assert_false(lock_is_blocked(actors[1].backend));
    assert_true(lock_is_blocked(actors[2].backend));
    assert_string_equal(finish(&actors[1]), "granted");
    start_over(actors[1].backend);
    assert_string_equal(finish(&actors[2]), "granted");
}

static void test_a_wait_can_be_given_up(void **state)
{
    Actor *actors = *state;
    lock_relation(actors[0].backend, TABLE, LOCK_ACCESS_SHARE);
    request(&actors[1], TABLE, LOCK_ACCESS_EXCLUSIVE);
    request(&actors[2], TABLE, LOCK_ACCESS_SHARE);
    atomic_store(&actors[1].backend->interrupt, INTERRUPT_CANCEL);
    assert_string_equal(finish(&actors[1]), SQLSTATE_QUERY_CANCELED);
    assert_string_equal(finish(&actors[2]), "granted");

    actors[1].backend->statement_deadline = clock_now() + 1000000;
    request(&actors[1], TABLE, LOCK_ACCESS_EXCLUSIVE);
    assert_string_equal(finish(&actors[1]), SQLSTATE_QUERY_CANCELED);

    actors[1].backend->settings.lock_timeout = 1;
    request(&actors[1], TABLE, LOCK_ACCESS_EXCLUSIVE);
    assert_string_equal(finish(&actors[1]), SQLSTATE_LOCK_NOT_AVAILABLE);
}

static void test_deadlock_through_a_transaction(void **state)
{
    Actor *actors = *state;
    actors[0].awaited = transaction_id_for_write(actors[1].backend);
    lock_relation(actors[0].backend, TABLE, LOCK_ROW_EXCLUSIVE);
    request(&actors[0], INVALID_OID, LOCK_NONE);

    actors[1].backend->settings.deadlock_timeout = 1;
    request(&actors[1], TABLE, LOCK_SHARE);
    assert_string_equal(finish(&actors[1]), SQLSTATE_DEADLOCK_DETECTED);
    assert_string_equal(finish(&actors[0]), "granted");
    lock_wait_for_transaction(actors[0].backend, actors[0].awaited);
}

static void test_two_upgrades_deadlock_without_the_timeout(void **state)
{
    Actor *actors = *state;
    lock_relation(actors[0].backend, TABLE, LOCK_SHARE);
    lock_relation(actors[1].backend, TABLE, LOCK_SHARE);
    request(&actors[0], TABLE, LOCK_EXCLUSIVE);
    request(&actors[1], TABLE, LOCK_EXCLUSIVE);
    assert_string_equal(finish(&actors[1]), SQLSTATE_DEADLOCK_DETECTED);
    assert_string_equal(finish(&actors[0]), "granted");
}

static void test_a_cycle_through_a_queue_is_ended_by_overtaking(void **state)
{
    Actor *actors = *state;
    lock_relation(actors[0].backend, TABLE, LOCK_ACCESS_SHARE);
    lock_relation(actors[2].backend, OTHER_TABLE, LOCK_ACCESS_EXCLUSIVE);
    request(&actors[1], TABLE, LOCK_ACCESS_EXCLUSIVE);
    request(&actors[2], TABLE, LOCK_ACCESS_SHARE);
    actors[0].backend->settings.deadlock_timeout = 1;
    request(&actors[0], OTHER_TABLE, LOCK_ACCESS_SHARE);

    for (int i = 2; i < 5; i++) {
        assert_string_equal(finish(&actors[i % 3]), "granted");
        start_over(actors[i % 3].backend);
    }
}

enum {
    CONTESTED_TABLES = 3
};

/* For each table, a number that is odd only while a holder of its exclusive lock changes it. */
static int guarded_numbers[CONTESTED_TABLES];
static atomic_int violations;

static void use_table(Actor *actor, int table, LockMode mode)
{
    actor->relation = TABLE + table;
    actor->mode = mode;
    act(actor);
    if (actor->outcome[0] != 'g') {
        return;
    }
    violations += guarded_numbers[table] % 2;
    if (mode == LOCK_ACCESS_EXCLUSIVE) {
        guarded_numbers[table]++;
        sched_yield();
        guarded_numbers[table]++;
    }
}

static void *lock_at_random(void *argument)
{
    Actor *actor = argument;
    uint64_t seed = actor->backend->number;
    actor->backend->settings.deadlock_timeout = 1;
    for (int i = 0; i < 1500; i++) {
        actor->backend->settings.strategies[STRATEGY_lock_release] = random_below(&seed, 2);
        int table = random_below(&seed, CONTESTED_TABLES);
        use_table(actor, table, 1 + random_below(&seed, LOCK_MODE_COUNT - 1));
        if (random_below(&seed, 3) != 0) {
            start_over(actor->backend);
        }
    }
    start_over(actor->backend);
    return NULL;
}

static void test_random_locking_excludes_and_never_hangs(void **state)
{
    Actor *actors = *state;
    for (int i = 0; i < ACTOR_COUNT; i++) {
        pthread_create(&actors[i].thread, NULL, lock_at_random, &actors[i]);
    }
    for (int i = 0; i < ACTOR_COUNT; i++) {
        finish(&actors[i]);
    }
    assert_int_equal(violations, 0);
}

#define LOCK_TEST(test) cmocka_unit_test_setup_teardown(test, set_up_actors, tear_down_actors)

int main(void)
{
    const struct CMUnitTest tests[] = {
        LOCK_TEST(test_conflicts_are_those_of_postgresql),
        LOCK_TEST(test_fast_path_slots_apply_from_the_next_transaction),
        LOCK_TEST(test_a_strong_lock_closes_the_fast_path_while_it_lasts),
        LOCK_TEST(test_a_full_group_is_used_again_once_a_slot_is_released),
        LOCK_TEST(test_one_wide_transaction_slows_every_later_table_scan),
        LOCK_TEST(test_the_queue_is_fair_but_a_holder_goes_first),
        LOCK_TEST(test_a_wait_can_be_given_up),
        LOCK_TEST(test_deadlock_through_a_transaction),
        LOCK_TEST(test_two_upgrades_deadlock_without_the_timeout),
        LOCK_TEST(test_a_cycle_through_a_queue_is_ended_by_overtaking),
        LOCK_TEST(test_random_locking_excludes_and_never_hangs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
