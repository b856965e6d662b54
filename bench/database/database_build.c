/* database_build.c: a throwaway PostgreSQL server, started from an installation's programs. */
#include "bench/base/callgrind.h"
#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "bench/database/database.h"

#include <errno.h>
#include <libpq-fe.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const useconds_t MICROSECONDS_BETWEEN_PINGS = 20000;

/* What would otherwise run beside the measurement, or wait for the disk. A study can undo them. */
static const char *const QUIET_SETTINGS[] = {"fsync=off", "jit=off", "autovacuum=off",
                                             "checkpoint_timeout=1d", "max_wal_size=8GB"};

/* PostgreSQL refuses to run as root, so root's servers are nobody's. NULL for anyone else. */
static const struct passwd *find_stand_in(void)
{
    const struct passwd *nobody = geteuid() == 0 ? getpwnam("nobody") : NULL;
    if (geteuid() == 0 && nobody == NULL) {
        tool_fail("PostgreSQL does not run as root, and there is no user \"nobody\"");
    }
    return nobody;
}

/* The signal stops a server whose parent is killed before it can clean up. */
static List start_command(Arena *arena)
{
    List command = {0};
    io_append_words(arena, &command, "setpriv", "--pdeathsig=QUIT", NULL);
    const struct passwd *user = find_stand_in();
    if (user != NULL) {
        io_append_words(arena, &command, arena_format(arena, "--reuid=%u", user->pw_uid),
                        arena_format(arena, "--regid=%u", user->pw_gid), "--clear-groups", NULL);
    }
    return command;
}

static bool owner_can_use(Arena *arena, const char *path)
{
    List command = start_command(arena);
    io_append_words(arena, &command, "test", "-x", path, NULL);
    return io_run(arena, &command, "/dev/null") == 0;
}

void database_check_build(Arena *arena, const char *programs)
{
    static const char *const NAMES[] = {"initdb", "postgres"};
    for (int i = 0; i < ARRAY_LENGTH(NAMES); i++) {
        const char *path = arena_format(arena, "%s/%s", programs, NAMES[i]);
        if (access(path, X_OK) != 0) {
            tool_fail("--build: cannot run %s: %s; give the folder that pg_config --bindir "
                      "prints",
                      path, strerror(errno));
        }
        if (!owner_can_use(arena, path)) {
            tool_fail("--build: PostgreSQL does not run as root, and the user \"nobody\" cannot "
                      "reach %s; install it where every user can, or sweep as another user",
                      path);
        }
    }
}

static const char *create_folder(Arena *arena)
{
    const char *parent = getenv("TMPDIR");
    const char *folder = tool_temporary_folder_in(
        arena, parent != NULL && owner_can_use(arena, parent) ? parent : "/tmp");
    const struct passwd *user = find_stand_in();
    if (user != NULL && chown(folder, user->pw_uid, user->pw_gid) != 0) {
        tool_fail("cannot hand over %s: %s", folder, strerror(errno));
    }
    return folder;
}

/* The start of a command that runs one of the programs in the database's folder. */
static List start_command_in_folder(const Database *database)
{
    List command = start_command(database->arena);
    io_append_words(database->arena, &command, "env", "--chdir", database->folder, NULL);
    return command;
}

/* The line of the log that says why a program failed. */
static const char *describe_problem(Arena *arena, const char *log_path, const char *what)
{
    const char *log = io_read_text(arena, log_path);
    const char *line = strstr(log, strstr(log, "FATAL:") != NULL ? "FATAL:" : "error:");
    line = line != NULL ? line : log;
    return arena_format(arena, "%s failed: %.*s", what, (int)strcspn(line, "\n"), line);
}

static List describe_server(const Database *database, const char *programs, const List *settings,
                            bool is_under_callgrind)
{
    Arena *arena = database->arena;
    List command = start_command_in_folder(database);
    if (is_under_callgrind) {
        callgrind_append_command(arena, &command, database->folder);
        /* vgdb reaches a forked backend only if children are traced. Other programs need not be. */
        io_append_words(arena, &command, "--trace-children=yes", "--trace-children-skip=*", NULL);
    }
    io_append_words(arena, &command, arena_format(arena, "%s/postgres", programs), "-D", "data",
                    NULL);
    for (int i = 0; i < ARRAY_LENGTH(QUIET_SETTINGS); i++) {
        io_append_words(arena, &command, "-c", QUIET_SETTINGS[i], NULL);
    }
    list_for_each (const Definition, setting, settings) {
        io_append_words(arena, &command, "-c",
                        arena_format(arena, "%s=%s", setting->name, setting->value), NULL);
    }

    /* These come last: it trusts every client, so only its private socket may reach it. */
    io_append_words(arena, &command, "-h", "", "-p", arena_format(arena, "%d", SOCKET_PORT), "-k",
                    arena_format(arena, "\"%s\"", database->folder), NULL);
    return command;
}

/* An immediate shutdown, since the data goes too. */
static void stop(void *resource)
{
    const Database *database = resource;
    if (database->postmaster > 0) {
        kill(database->postmaster, SIGQUIT);
        io_await(database->postmaster);
    }
}

static bool await_connections(Database *database)
{
    while (PQping(database->conninfo) != PQPING_OK) {
        if (database->postmaster < 0 || waitpid(database->postmaster, NULL, WNOHANG) != 0) {
            database->postmaster = 0;
            return false;
        }
        if (tool_is_interrupted()) {
            return false;
        }
        usleep(MICROSECONDS_BETWEEN_PINGS);
    }
    return true;
}

Database *database_open_build(Arena *owner, const char *programs, const List *settings,
                              bool is_under_callgrind, const char **problem)
{
    Database *database = database_create(owner);
    Arena *arena = database->arena;
    database->folder = create_folder(arena);
    database->conninfo = link_socket_conninfo(arena, database->folder);
    const char *log_path = arena_format(arena, "%s/log", database->folder);
    List command = start_command_in_folder(database);
    io_append_words(arena, &command, arena_format(arena, "%s/initdb", programs), "--pgdata=data",
                    "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C",
                    "--no-sync", NULL);
    if (io_await(io_start(arena, &command, log_path, true)) != 0) {
        *problem = describe_problem(arena, log_path, "initdb");
        return NULL;
    }

    command = describe_server(database, programs, settings, is_under_callgrind);
    database->postmaster = io_start(arena, &command, log_path, true);
    arena_on_reset(arena, stop, database);
    if (!await_connections(database)) {
        *problem = describe_problem(arena, log_path, "starting the server");
        return NULL;
    }
    return database;
}

/* vgdb gets no answer from another user's process, even as root, and would wait for ever. */
void database_tell_callgrind(const Database *database, int process_id, const char *order)
{
    Arena *arena = database->arena;
    List command = start_command(arena);
    io_append_words(arena, &command, "timeout", "--signal=KILL", "120", "vgdb",
                    callgrind_pipe_option(arena, database->folder),
                    arena_format(arena, "--pid=%d", process_id), order, NULL);
    const char *log = arena_format(arena, "%s/vgdb.log", database->folder);
    if (io_await(io_start(arena, &command, log, true)) != 0 && !tool_is_interrupted()) {
        tool_fail("vgdb cannot reach the backend: %s", io_read_text(arena, log));
    }
}
