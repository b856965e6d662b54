#include "bench/database/cluster.h"

#include "bench/base/callgrind.h"
#include "bench/base/definition.h"
#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "bench/database/link.h"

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

void cluster_check_programs(Arena *arena, const char *programs)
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

/* The start of a command that runs one of the programs in the cluster's folder. */
static List start_command_in_folder(const Cluster *cluster)
{
    List command = start_command(cluster->arena);
    io_append_words(cluster->arena, &command, "env", "--chdir", cluster->folder, NULL);
    return command;
}

/* The line of the log that says why a program failed. */
static const char *describe_problem(const Cluster *cluster, const char *what)
{
    const char *log = io_read_text(cluster->arena, cluster->log_path);
    const char *line = strstr(log, strstr(log, "FATAL:") != NULL ? "FATAL:" : "error:");
    line = line != NULL ? line : log;
    return arena_format(cluster->arena, "%s failed: %.*s", what, (int)strcspn(line, "\n"), line);
}

static bool create_data(const Cluster *cluster, const char *programs)
{
    Arena *arena = cluster->arena;
    List command = start_command_in_folder(cluster);
    io_append_words(arena, &command, arena_format(arena, "%s/initdb", programs), "--pgdata=data",
                    "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C",
                    "--no-sync", NULL);
    return io_await(io_start(arena, &command, cluster->log_path, true)) == 0;
}

static List describe_server(const Cluster *cluster, const char *programs, const List *settings,
                            bool is_under_callgrind)
{
    Arena *arena = cluster->arena;
    List command = start_command_in_folder(cluster);
    if (is_under_callgrind) {
        callgrind_append_command(arena, &command, cluster->folder);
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
                    arena_format(arena, "\"%s\"", cluster->folder), NULL);
    return command;
}

/* An immediate shutdown, since the data goes too. */
static void stop(void *resource)
{
    const Cluster *cluster = resource;
    if (cluster->postmaster > 0) {
        kill(cluster->postmaster, SIGQUIT);
        io_await(cluster->postmaster);
    }
}

static bool await_connections(Cluster *cluster)
{
    while (PQping(cluster->conninfo) != PQPING_OK) {
        if (cluster->postmaster < 0 || waitpid(cluster->postmaster, NULL, WNOHANG) != 0) {
            cluster->postmaster = 0;
            return false;
        }
        if (tool_is_interrupted()) {
            return false;
        }
        usleep(MICROSECONDS_BETWEEN_PINGS);
    }
    return true;
}

Cluster *cluster_start(Arena *owner, const char *programs, const List *settings,
                       bool is_under_callgrind, const char **problem)
{
    Cluster *cluster = ARENA_NEW(owner, Cluster);
    cluster->arena = owner;
    cluster->folder = create_folder(owner);
    cluster->log_path = arena_format(owner, "%s/log", cluster->folder);
    cluster->conninfo = link_socket_conninfo(owner, cluster->folder);
    if (!create_data(cluster, programs)) {
        *problem = describe_problem(cluster, "initdb");
        return NULL;
    }
    List command = describe_server(cluster, programs, settings, is_under_callgrind);
    cluster->postmaster = io_start(owner, &command, cluster->log_path, true);
    arena_on_reset(owner, stop, cluster);
    if (!await_connections(cluster)) {
        *problem = describe_problem(cluster, "starting the server");
        return NULL;
    }
    return cluster;
}

/* vgdb gets no answer from another user's process, even as root, and would wait for ever. */
void cluster_tell_callgrind(const Cluster *cluster, int process_id, const char *order)
{
    Arena *arena = cluster->arena;
    List command = start_command(arena);
    io_append_words(arena, &command, "timeout", "--signal=KILL", "120", "vgdb",
                    callgrind_pipe_option(arena, cluster->folder),
                    arena_format(arena, "--pid=%d", process_id), order, NULL);
    const char *log = arena_format(arena, "%s/vgdb.log", cluster->folder);
    if (io_await(io_start(arena, &command, log, true)) != 0 && !tool_is_interrupted()) {
        tool_fail("vgdb cannot reach the backend: %s", io_read_text(arena, log));
    }
}
