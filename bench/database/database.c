#include "bench/database/database.h"

#include "bench/base/random.h"
#include "bench/base/tool.h"
#include "engine/base/backend.h"
#include "engine/base/settings_table.h"
#include "engine/types/quote.h"
#include "frontend/connection/connection.h"
#include "frontend/thread.h"
#include "frontend/wire/server.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static void close_engine(void *engine)
{
    execlab_close(engine);
}

Database *database_create(Arena *owner)
{
    Arena *arena = arena_create_child(owner);
    Database *database = ARENA_NEW(arena, Database);
    database->arena = arena;
    return database;
}

ExeclabEngine *database_start_engine(Arena *owner, const List *settings, const char **problem)
{
    List assignments = {0};
    list_for_each (const Definition, setting, settings) {
        list_append(owner, &assignments,
                    arena_format(owner, "%s=%s", setting->name, setting->value));
    }
    list_append(owner, &assignments, NULL);

    ExeclabReport *error;
    ExeclabEngine *engine = execlab_open(NULL, (const char *const *)assignments.items, &error);
    if (engine == NULL) {
        *problem = link_describe_failure(owner, error);
        execlab_free_report(error);
        return NULL;
    }
    arena_on_reset(owner, close_engine, engine);
    return engine;
}

typedef struct SocketServer {
    ExeclabEngine *engine;
    Listener *listener;
    int stop_pipe[2];
    pthread_t thread;
} SocketServer;

static void *serve(void *argument)
{
    const SocketServer *server = argument;
    server_run(server->engine, server->listener, server->stop_pipe[0]);
    return NULL;
}

static void stop_serving(void *resource)
{
    const SocketServer *server = resource;
    close(server->stop_pipe[1]);
    pthread_join(server->thread, NULL);
    close(server->stop_pipe[0]);
}

/* On a private socket, to compare it fairly with PostgreSQL. Returns the connection string. */
static const char *start_serving(Arena *owner, ExeclabEngine *engine)
{
    SocketServer *server = ARENA_NEW(owner, SocketServer);
    server->engine = engine;
    const char *folder = tool_temporary_folder(owner);
    const char *problem = server_listen(owner, folder, SOCKET_PORT, &server->listener);
    if (problem != NULL) {
        tool_fail("%s", problem);
    }
    if (pipe2(server->stop_pipe, O_CLOEXEC) != 0 || !thread_start(&server->thread, serve, server)) {
        tool_fail("cannot start a server: %s", strerror(errno));
    }
    arena_on_reset(owner, stop_serving, server);
    return link_socket_conninfo(owner, server->listener->directory);
}

Database *database_open_execlab(Arena *owner, const List *settings, bool is_served)
{
    Database *database = database_create(owner);
    Arena *arena = database->arena;
    const char *problem = NULL;
    database->engine = database_start_engine(arena, settings, &problem);
    if (database->engine == NULL) {
        const Definition *last = settings->count > 0 ? settings->items[settings->count - 1] : NULL;
        tool_fail("%s: %s", last != NULL ? last->origin : "cannot start an engine", problem);
    }
    if (is_served) {
        database->conninfo = start_serving(arena, database->engine);
    }
    return database;
}

static void drop_scratch_database(void *resource)
{
    const Database *database = resource;
    Link *link = database->administration;
    const char *command = arena_format(link->arena, "DROP DATABASE %s", database->name);
    if (!link_query(link, command, NULL, NULL)) {
        tool_warn("%s failed: %s", command, link->message);
    }
}

Database *database_open_postgres(Arena *owner, const char *conninfo)
{
    Database *database = database_create(owner);
    Arena *arena = database->arena;
    database->conninfo = conninfo;
    database->name = arena_format(arena, "execlab_bench_%" PRIx64,
                                  random_derive((uint64_t)clock_now(), (uint64_t)getpid()));
    database->administration = link_open_libpq(arena, conninfo, NULL, false);
    const char *command =
        arena_format(arena, "CREATE DATABASE %s TEMPLATE template0", database->name);
    if (!link_query(database->administration, command, NULL, NULL)) {
        tool_fail("cannot create a scratch database: %s", database->administration->message);
    }
    arena_on_reset(arena, drop_scratch_database, database);
    return database;
}

Link *database_connect(Database *database)
{
    Link *link = database->conninfo == NULL
                     ? link_open_in_process(database->arena, database->engine)
                     : link_open_libpq(database->arena, database->conninfo, database->name,
                                       database->engine != NULL);
    if (database->engine != NULL) {
        link->backend = activity_find_backend(database->engine, link->process_id);
    }
    return link;
}

bool database_set(Link *link, const Definition *setting)
{
    /* SET would not take a list, such as search_path, in one string. */
    const char *sql = arena_format(link->arena, "SELECT set_config(%s, %s, false)",
                                   quote_string(link->arena, setting->name, '\''),
                                   quote_string(link->arena, setting->value, '\''));
    return link_query(link, sql, NULL, NULL);
}

void database_warn_of_undone_strategies(const List *settings, int first, bool is_at_start)
{
    const Definition *later_preset = NULL;
    for (int i = settings->count - 1; i >= first; i--) {
        const Definition *definition = settings->items[i];
        const Setting *setting = setting_find(definition->name);
        if (setting == NULL) {
            continue;
        }
        if (setting->kind == SETTING_PRESET) {
            later_preset = definition;
        } else if (later_preset != NULL && setting->study != NULL &&
                   (is_at_start || !setting->is_server)) {
            tool_warn("%s: the preset %s overrides %s=%s; put the preset first",
                      later_preset->origin, later_preset->value, definition->name,
                      definition->value);
        }
    }
}
