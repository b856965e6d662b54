/* test_server.c: the protocol, message by message, including what no sound client would send. */
#include "frontend/thread.h"
#include "frontend/wire/channel.h"
#include "frontend/wire/server.h"
#include "tests/support/database.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

typedef struct Fixture {
    Arena *arena;
    Client *inside; /* A connection that does not go through the socket. */
    char *directory;
    Listener *listener;
    int stop;
    pthread_t thread;
    char cancel_key[8]; /* Of the newest connection. */
} Fixture;

static void *run_server(void *argument)
{
    Fixture *fixture = argument;
    server_run(fixture->inside->engine, fixture->listener, fixture->stop);
    return NULL;
}

static int start_server(void **state)
{
    Arena *arena = arena_create(NULL);
    Fixture *fixture = ARENA_NEW(arena, Fixture);
    fixture->arena = arena;
    fixture->inside = open_database(NULL, NULL);
    run_sql(fixture->inside, "CREATE TABLE t (a int); INSERT INTO t VALUES (1), (2), (3)");
    fixture->directory = mkdtemp(arena_format(arena, "%s/execlab-test-XXXXXX", P_tmpdir));
    assert_null(server_listen(arena, fixture->directory, 5432, &fixture->listener));
    fixture->stop = eventfd(0, 0);
    signal(SIGPIPE, SIG_IGN);
    assert_true(thread_start(&fixture->thread, run_server, fixture));
    *state = fixture;
    return 0;
}

static int stop_server(void **state)
{
    Fixture *fixture = *state;
    eventfd_write(fixture->stop, 1);
    pthread_join(fixture->thread, NULL);
    close(fixture->stop);
    close_database(fixture->inside);
    unlink(fixture->listener->path);
    rmdir(fixture->directory);
    arena_destroy(fixture->arena);
    return 0;
}

static Channel *open_socket(Fixture *fixture)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", fixture->listener->path);
    int descriptor = socket(AF_UNIX, SOCK_STREAM, 0);
    assert_int_equal(connect(descriptor, (struct sockaddr *)&address, sizeof address), 0);
    return channel_create(fixture->arena, descriptor, descriptor);
}

/* Both take a string literal, with its zero bytes but for the last. */
#define PUT_RAW(channel, bytes) channel_put_bytes(channel, bytes, sizeof(bytes) - 1)
#define PUT(channel, type, bytes)                                                                  \
    (channel_begin(channel, type), PUT_RAW(channel, bytes), channel_end(channel))

static void summarize(Fixture *fixture, Message *message, TextBuffer *summary)
{
    text_buffer_format(summary, "%s%c", summary->length > 0 ? " " : "", message->type);
    if (message->type == 'E') {
        message_string(message);
        message_string(message);
        text_buffer_append(summary, message_string(message) + 1);
    } else if (message->type == 'C' || message->type == 'D') {
        for (const char *byte = message->cursor; byte < message->end; byte++) {
            text_buffer_format(summary, *byte < ' ' ? "%.0d" : "%c", *byte);
        }
    } else if (message->type == 'K') {
        memcpy(fixture->cancel_key, message->cursor, sizeof fixture->cancel_key);
    }
}

/*
 * Sends what was put, and lists the replies up to ReadyForQuery, CopyInResponse or the end ("."):
 * each type, with its SQLSTATE or its bytes, where small ones show as numbers and zeros not at all.
 */
static const char *exchange(Fixture *fixture, Channel *channel)
{
    channel_flush(channel);
    TextBuffer summary = text_buffer(fixture->arena);
    Message message;
    while (channel_read(channel, &message)) {
        if (message.type != 'S') {
            summarize(fixture, &message, &summary);
        }
        if (message.type == 'Z' || message.type == 'G') {
            return summary.data;
        }
    }
    close(channel->input_descriptor);
    text_buffer_append(&summary, ".");
    return summary.data;
}

#define assert_replies(channel, expected) assert_string_equal(exchange(*state, channel), expected)

static Channel *log_in(void **state)
{
    Channel *channel = open_socket(*state);
    PUT_RAW(channel, "\0\0\0\x17\0\3\0\0user\0postgres\0\0");
    assert_replies(channel, "R K Z");
    return channel;
}

static void test_start_up_declines_what_it_lacks(void **state)
{
    Channel *channel = open_socket(*state);
    PUT_RAW(channel, "\0\0\0\x08\x04\xd2\x16\x2f");
    channel_flush(channel);
    char answer = 0;
    assert_int_equal(read(channel->input_descriptor, &answer, 1), 1);
    assert_int_equal(answer, 'N');
    PUT_RAW(channel, "\0\0\0\x17\0\3\0\2user\0postgres\0\0");
    assert_replies(channel, "v R K Z");

    channel = open_socket(*state);
    PUT_RAW(channel, "\0\0\0\x09\0\2\0\0\0");
    assert_replies(channel, "E0A000.");
    channel = open_socket(*state);
    PUT_RAW(channel, "GET / HTTP/1.1\r\n");
    assert_replies(channel, "E08P01.");
}

static void test_row_limits_suspend_a_portal(void **state)
{
    Channel *channel = log_in(state);
    PUT(channel, 'P', "s\0SELECT a FROM t\0\0\0");
    PUT(channel, 'B', "p\0s\0\0\0\0\0\0\0");
    PUT(channel, 'C', "Ss\0");
    PUT(channel, 'E', "p\0\0\0\0\2");
    PUT(channel, 'E', "p\0\0\0\0\2");
    PUT(channel, 'S', "");
    assert_replies(channel, "1 2 3 D111 D112 s D113 CSELECT 1 Z");
}

static void test_binary_parameters_and_results(void **state)
{
    Channel *channel = log_in(state);
    PUT(channel, 'P', "\0SELECT $1 + 1, $1 + 2\0\0\1\0\0\0\x17");
    PUT(channel, 'D', "S\0");
    PUT(channel, 'B', "\0\0\0\1\0\1\0\1\0\0\0\4\0\0\0\x40\0\2\0\1\0\0");
    PUT(channel, 'E', "\0\0\0\0\0");
    PUT(channel, 'S', "");
    assert_replies(channel, "1 t T 2 D24A266 CSELECT 1 Z");
}

static void test_bad_formats_fail_only_the_bind(void **state)
{
    Channel *channel = log_in(state);
    PUT(channel, 'P', "s\0SELECT $1::text\0\0\0");
    PUT(channel, 'B', "\0s\0\0\1\0\7\0\1\0\0\0\1x\0\0");
    PUT(channel, 'S', "");
    assert_replies(channel, "1 E22023 Z");
    PUT(channel, 'B', "\0s\0\0\0\0\1\0\0\0\1x\0\1\0\7");
    PUT(channel, 'S', "");
    assert_replies(channel, "E22023 Z");
    PUT(channel, 'B', "\0s\0\0\2\0\0\0\0\0\1\0\0\0\1x\0\0");
    PUT(channel, 'S', "");
    assert_replies(channel, "E08P01 Z");
}

static void test_an_error_undoes_the_pipeline_and_skips_to_sync(void **state)
{
    Channel *channel = log_in(state);
    PUT(channel, 'P', "\0DELETE FROM t\0\0\0");
    PUT(channel, 'B', "\0\0\0\0\0\0\0\0");
    PUT(channel, 'E', "\0\0\0\0\0");
    PUT(channel, 'E', "missing\0\0\0\0\0");
    PUT(channel, 'Q', "SELECT 1\0");
    PUT(channel, 'S', "");
    assert_replies(channel, "1 2 CDELETE 3 E34000 Z");
    PUT(channel, 'Q', "SELECT count(*) FROM t; COPY t TO STDOUT\0");
    assert_replies(channel, "T D113 CSELECT 1 H d d d c CCOPY 3 Z");
}

static void test_a_finished_command_is_not_reported_twice(void **state)
{
    Channel *channel = log_in(state);
    PUT(channel, 'P', "\0DELETE FROM t\0\0\0");
    PUT(channel, 'B', "\0\0\0\0\0\0\0\0");
    PUT(channel, 'E', "\0\0\0\0\0");
    PUT(channel, 'E', "\0\0\0\0\0");
    PUT(channel, 'S', "");
    assert_replies(channel, "1 2 CDELETE 3 E55000 Z");
}

static void test_a_failed_copy_ignores_the_rest_of_its_data(void **state)
{
    Channel *channel = log_in(state);
    PUT(channel, 'Q', "COPY t FROM STDIN\0");
    assert_replies(channel, "G");
    PUT(channel, 'd', "4\n");
    PUT(channel, 'f', "never mind\0");
    PUT(channel, 'd', "5\n");
    PUT(channel, 'c', "");
    assert_replies(channel, "E57014 Z");
    PUT(channel, 'Q', "\0");
    assert_replies(channel, "I Z");
}

static void test_bad_messages_end_that_connection_alone(void **state)
{
    static const struct {
        char bytes[20];
        size_t length;
    } cases[] = {
        {"Q\0\0\0\3", 5},                          /* Shorter than its own length. */
        {"Q\x7f\0\0\0", 5},                        /* Oversized. */
        {"S\0\1\0\0", 5},                          /* Oversized for its type. */
        {"Q\0\0\0\5x", 6},                         /* No terminator. */
        {"E\0\0\0\6\0\0", 7},                      /* A field is missing. */
        {"B\0\0\0\x0e\0\0\0\0\0\1\x7f\0\0\0", 15}, /* A parameter runs past the end. */
        {"p\0\0\0\4", 5},                          /* A password, out of order. */
    };
    Channel *bystander = log_in(state);
    for (int i = 0; i < ARRAY_LENGTH(cases); i++) {
        Channel *channel = log_in(state);
        channel_put_bytes(channel, cases[i].bytes, cases[i].length);
        assert_replies(channel, "E08P01.");
    }
    Channel *copier = log_in(state);
    PUT(copier, 'Q', "COPY t FROM STDIN\0");
    assert_replies(copier, "G");
    PUT(copier, 'Q', "SELECT 1\0");
    assert_replies(copier, "E08P01.");

    PUT(bystander, 'Q', "SELECT 1\0");
    assert_replies(bystander, "T D111 CSELECT 1 Z");
}

static void wait_for_lock_waiters(Fixture *fixture, int count)
{
    while (query_integer(fixture->inside, "SELECT count(*) FROM pg_locks WHERE NOT granted") !=
           count) {
        usleep(1000);
    }
}

static void test_a_client_that_vanishes_loses_its_locks_and_rows(void **state)
{
    Fixture *fixture = *state;
    Channel *copier = log_in(state);
    PUT(copier, 'Q', "BEGIN; DELETE FROM t; COPY t FROM STDIN\0");
    assert_replies(copier, "CBEGIN CDELETE 3 G");
    PUT(copier, 'd', "4\n");
    PUT_RAW(copier, "d\0\0\0\x09half");
    channel_flush(copier);

    Channel *waiter = log_in(state);
    PUT(waiter, 'Q', "TRUNCATE t\0");
    channel_flush(waiter);
    wait_for_lock_waiters(fixture, 1);
    close(waiter->input_descriptor);
    wait_for_lock_waiters(fixture, 0);

    close(copier->input_descriptor);
    assert_rows(fixture->inside, "LOCK t; SELECT sum(a) FROM t", "6");
}

static void test_a_cancel_request_needs_the_key(void **state)
{
    Fixture *fixture = *state;
    Channel *waiter = log_in(state);
    run_sql(fixture->inside, "BEGIN; LOCK t");
    PUT(waiter, 'Q', "TRUNCATE t\0");
    channel_flush(waiter);
    for (int attempt = 0; attempt < 2; attempt++) {
        wait_for_lock_waiters(fixture, 1);
        fixture->cancel_key[7] ^= 1; /* Wrong, and then right again. */
        Channel *canceller = open_socket(fixture);
        PUT_RAW(canceller, "\0\0\0\x10\x04\xd2\x16\x2e");
        channel_put_bytes(canceller, fixture->cancel_key, sizeof fixture->cancel_key);
        assert_replies(canceller, ".");
    }
    assert_replies(waiter, "E57014 Z");
    run_sql(fixture->inside, "ROLLBACK");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_start_up_declines_what_it_lacks),
        cmocka_unit_test(test_row_limits_suspend_a_portal),
        cmocka_unit_test(test_binary_parameters_and_results),
        cmocka_unit_test(test_bad_formats_fail_only_the_bind),
        cmocka_unit_test(test_an_error_undoes_the_pipeline_and_skips_to_sync),
        cmocka_unit_test(test_a_finished_command_is_not_reported_twice),
        cmocka_unit_test(test_a_failed_copy_ignores_the_rest_of_its_data),
        cmocka_unit_test(test_bad_messages_end_that_connection_alone),
        cmocka_unit_test(test_a_client_that_vanishes_loses_its_locks_and_rows),
        cmocka_unit_test(test_a_cancel_request_needs_the_key),
    };
    return cmocka_run_group_tests(tests, start_server, stop_server);
}
