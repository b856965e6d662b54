/* database.c: the fixture for tests written in SQL. */
#include "tests/support/database.h"

#include "engine/base/text_buffer.h"
#include "frontend/connection/connection.h"
#include "frontend/thread.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    POLL_MICROSECONDS = 200
};

typedef struct ClientState {
    Arena *arena;
    List others; /* The first client's: all that were connected through it. */
    TextBuffer rows;
    TextBuffer notices;

    pthread_t thread;
    const char *background_text; /* The SQL, and then its outcome. */
    bool is_in_background;
    atomic_bool has_finished;
} ClientState;

static void keep_notice(void *context, const ExeclabReport *notice)
{
    ClientState *state = context;
    text_buffer_format(&state->notices, "%s%s", state->notices.length > 0 ? "\n" : "",
                       notice->message);
}

static Client *create_client(ExeclabEngine *engine, const char *user)
{
    ExeclabReport *error = NULL;
    ExeclabConnection *connection = execlab_connect(engine, user, NULL, &error);
    if (connection == NULL) {
        fail_msg("could not connect: %s", error->message);
    }

    Arena *arena = arena_create(NULL);
    ClientState *state = ARENA_NEW(arena, ClientState);
    *state =
        (ClientState){.arena = arena, .rows = text_buffer(arena), .notices = text_buffer(arena)};
    execlab_on_notice(connection, keep_notice, state);

    Client *client = ARENA_NEW(arena, Client);
    *client = (Client){engine, connection, connection->backend, state};
    return client;
}

Client *open_database(const char *data_directory, const char *const *settings)
{
    ExeclabReport *error = NULL;
    ExeclabEngine *engine = execlab_open(data_directory, settings, &error);
    if (engine == NULL) {
        fail_msg("could not open the database: %s", error->message);
    }
    return create_client(engine, NULL);
}

Client *connect_client(Client *first, const char *user)
{
    Client *client = create_client(first->engine, user);
    list_append(first->state->arena, &first->state->others, client);
    return client;
}

void disconnect_client(Client *client)
{
    if (client->state->is_in_background) {
        execlab_terminate(client->connection);
        finish_sql(client);
    }
    execlab_disconnect(client->connection);
    client->connection = NULL;
    client->backend = NULL;
}

void close_database(Client *first)
{
    list_for_each (Client, other, &first->state->others) {
        disconnect_client(other);
        arena_destroy(other->state->arena);
    }
    disconnect_client(first);
    execlab_close(first->engine);
    arena_destroy(first->state->arena);
}

int set_up_database(void **state)
{
    *state = open_database(NULL, *state);
    return 0;
}

int tear_down_database(void **state)
{
    close_database(*state);
    return 0;
}

static void keep_rows(void *context, ExeclabPortal *portal)
{
    TextBuffer *rows = context;
    const ExeclabColumn *columns = NULL;
    int column_count = execlab_describe_portal(portal, &columns);
    text_buffer_clear(rows);
    for (int row = 0; execlab_step(portal) == EXECLAB_ROW; row++) {
        text_buffer_append(rows, row > 0 ? "\n" : "");
        for (int column = 0; column < column_count; column++) {
            const char *text = execlab_value(portal, column, EXECLAB_TEXT).data;
            text_buffer_append(rows, column > 0 ? "|" : "");
            text_buffer_append(rows, text != NULL ? text : "NULL");
        }
    }
    if (column_count < 0) {
        text_buffer_append(rows, execlab_command_tag(portal));
    }
}

static const char *run_formatted(Client *client, bool must_succeed, const char *format,
                                 va_list arguments) PRINTF_FORMAT(3, 0);

static const char *run_formatted(Client *client, bool must_succeed, const char *format,
                                 va_list arguments)
{
    ClientState *state = client->state;
    const char *sql = arena_format_list(state->arena, format, arguments);
    if (execlab_query(client->connection, sql, keep_rows, &state->rows)) {
        return arena_copy_string(state->arena, state->rows.data);
    }
    const ExeclabReport *error = execlab_error(client->connection);
    if (must_succeed) {
        fail_msg("%s %s, in: %.500s", error->sqlstate, error->message, sql);
    }
    return arena_format(state->arena, "ERROR %s", error->sqlstate);
}

void run_sql(Client *client, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    run_formatted(client, true, format, arguments);
    va_end(arguments);
}

const char *query_text(Client *client, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = run_formatted(client, true, format, arguments);
    va_end(arguments);
    return text;
}

int64_t query_integer(Client *client, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = run_formatted(client, true, format, arguments);
    va_end(arguments);

    char *end = NULL;
    int64_t integer = strtoll(text, &end, 10);
    if (end == text || *end != '\0') {
        fail_msg("expected one integer, but got \"%s\"", text);
    }
    return integer;
}

const char *query_outcome(Client *client, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = run_formatted(client, false, format, arguments);
    va_end(arguments);
    return text;
}

const char *take_notices(Client *client)
{
    const char *notices = arena_copy_string(client->state->arena, client->state->notices.data);
    text_buffer_clear(&client->state->notices);
    return notices;
}

uint64_t last_count(const Client *client, Counter counter)
{
    return execlab_counter_last(client->connection, counter);
}

static void *run_in_background(void *argument)
{
    Client *client = argument;
    ClientState *state = client->state;
    state->background_text = query_outcome(client, "%s", state->background_text);
    atomic_store(&state->has_finished, true);
    return NULL;
}

void start_sql(Client *client, const char *sql)
{
    ClientState *state = client->state;
    state->background_text = arena_copy_string(state->arena, sql);
    atomic_store(&state->has_finished, false);
    assert_true(thread_start(&state->thread, run_in_background, client));
    state->is_in_background = true;
    while (!atomic_load(&state->has_finished) && !execlab_is_blocked(client->connection) &&
           execlab_injection_paused_at(client->connection) == NULL) {
        usleep(POLL_MICROSECONDS);
    }
}

const char *finish_sql(Client *client)
{
    pthread_join(client->state->thread, NULL);
    client->state->is_in_background = false;
    return client->state->background_text;
}
