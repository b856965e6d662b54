/* server.c: claims the socket, accepts clients, passes on cancels, and notices who vanishes. */
#include "frontend/wire/server.h"

#include "engine/base/backend.h"
#include "engine/storage/shared_memory.h"
#include "frontend/thread.h"
#include "frontend/wire/protocol.h"
#include "frontend/wire/startup.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#include <utlist.h>

enum {
    PATROL_MILLISECONDS = 100,
    STARTUP_TIMEOUT_SECONDS = 60,
    STOP_PAUSE_MILLISECONDS = 5,
    DESCRIPTORS_FOR_STORAGE = 32, /* A commit that cannot open the log to sync it must panic. */
    FAREWELL_MILLISECONDS = 1000, /* For a client to take its last output from a stopping server. */
    LOCK_ATTEMPTS = 100,
    LOCK_PAUSE_MICROSECONDS = 10 * 1000,
};

typedef struct WireClient {
    struct WireServer *server;
    Channel *channel;
    int descriptor;
    pthread_t thread;
    uint32_t secret;
    bool was_seen_gone;

    /* Guarded by the server's mutex, as is the list. */
    ExeclabConnection *connection;
    bool has_finished;
    struct WireClient *prev; /* utlist's names. */
    struct WireClient *next;
} WireClient;

typedef struct WireServer {
    ExeclabEngine *engine;
    pthread_mutex_t mutex;
    WireClient *clients;
    atomic_bool is_stopping;
    bool is_out_of_patience;
    rlim_t descriptor_limit;
} WireServer;

static int create_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

/* Only a refused connection proves that. A full backlog or a lack of rights does not. */
static bool is_abandoned(const struct sockaddr_un *address)
{
    int probe = create_socket();
    bool is_refused = connect(probe, (const struct sockaddr *)address, sizeof *address) != 0 &&
                      errno == ECONNREFUSED;
    close(probe);
    return is_refused;
}

static void close_listener(void *resource)
{
    Listener *listener = resource;
    unlink(listener->path);
    close(listener->descriptor);
}

static const char *claim_name(Arena *arena, Listener *listener, const struct sockaddr_un *address)
{
    const char *path = listener->path;
    struct stat status;
    if (lstat(path, &status) == 0) {
        if (!S_ISSOCK(status.st_mode)) {
            return arena_format(arena, "%s exists and is not a socket", path);
        }
        if (!is_abandoned(address)) {
            return arena_format(
                arena, "another server is running on %s; choose another --port or --socket-dir",
                path);
        }
        unlink(path);
    }

    listener->descriptor = create_socket();
    if (bind(listener->descriptor, (const struct sockaddr *)address, sizeof *address) != 0) {
        const char *reason = arena_format(arena, "could not create %s: %s", path, strerror(errno));
        close(listener->descriptor);
        return reason;
    }
    arena_on_reset(arena, close_listener, listener);

    /* Nobody can connect before listen, so nobody gets in under the looser mode. */
    if (chmod(path, S_IRWXU) != 0 || listen(listener->descriptor, SOMAXCONN) != 0) {
        return arena_format(arena, "could not listen on %s: %s", path, strerror(errno));
    }
    return NULL;
}

/* Keeps two servers that start at once apart. Anybody can hold this lock, so the wait is short. */
static int lock_directory(const char *directory)
{
    int descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int attempt = 0; descriptor >= 0 && attempt < LOCK_ATTEMPTS; attempt++) {
        if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) {
            break;
        }
        usleep(LOCK_PAUSE_MICROSECONDS);
    }
    return descriptor;
}

const char *server_listen(Arena *arena, const char *directory, int port, Listener **listener)
{
    char absolute[PATH_MAX];
    if ((mkdir(directory, S_IRWXU) != 0 && errno != EEXIST) || !realpath(directory, absolute)) {
        return arena_format(arena, "socket directory %s: %s", directory, strerror(errno));
    }
    const char *path = arena_format(arena, "%s/.s.PGSQL.%d", absolute, port);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path) {
        return arena_format(arena, "the socket's path %s is longer than %zu bytes", path,
                            sizeof address.sun_path - 1);
    }
    memcpy(address.sun_path, path, strlen(path));

    *listener = ARENA_NEW(arena, Listener);
    **listener = (Listener){.directory = arena_copy_string(arena, absolute), .path = path};
    int lock = lock_directory(absolute);
    const char *failure = claim_name(arena, *listener, &address);
    if (lock >= 0) {
        close(lock);
    }
    return failure;
}

static void cancel_client(WireServer *server, const StartupRequest *request)
{
    WireClient *client;
    pthread_mutex_lock(&server->mutex);
    DL_FOREACH (server->clients, client) {
        if (client->connection != NULL && client->secret == request->secret &&
            execlab_process_id(client->connection) == request->process_id) {
            execlab_cancel(client->connection);
        }
    }
    pthread_mutex_unlock(&server->mutex);
}

static void publish_connection(WireClient *client, ExeclabConnection *connection)
{
    pthread_mutex_lock(&client->server->mutex);
    client->connection = connection;
    pthread_mutex_unlock(&client->server->mutex);
}

static void set_read_timeout(const WireClient *client, int seconds)
{
    struct timeval timeout = {.tv_sec = seconds};
    setsockopt(client->descriptor, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
}

static void converse(WireClient *client)
{
    WireServer *server = client->server;
    StartupRequest request;
    set_read_timeout(client, STARTUP_TIMEOUT_SECONDS);
    if (!startup_read(client->channel, &request)) {
        return;
    }
    if (request.is_cancel) {
        cancel_client(server, &request);
        return;
    }
    set_read_timeout(client, 0);
    ExeclabConnection *connection =
        startup_connect(client->channel, server->engine, &request, client->secret);
    if (connection == NULL) {
        return;
    }

    publish_connection(client, connection);
    protocol_serve(client->channel, connection);
    if (atomic_load(&server->is_stopping)) {
        channel_fail(client->channel, SQLSTATE_ADMIN_SHUTDOWN,
                     "terminating connection due to administrator command");
    }
    publish_connection(client, NULL);
    execlab_disconnect(connection);
}

static void *run_client(void *argument)
{
    WireClient *client = argument;
    converse(client);
    pthread_mutex_lock(&client->server->mutex);
    client->has_finished = true;
    close(client->descriptor);
    pthread_mutex_unlock(&client->server->mutex);
    return NULL;
}

static void accept_client(WireServer *server, const Listener *listener)
{
    int descriptor = accept4(listener->descriptor, NULL, NULL, SOCK_CLOEXEC);
    if (descriptor < 0) {
        /* Without a free descriptor the client stays in the backlog, and poll would not wait. */
        poll(NULL, 0, errno == EMFILE || errno == ENFILE ? PATROL_MILLISECONDS : 0);
        return;
    }

    Arena *arena = arena_create(NULL);
    WireClient *client = ARENA_NEW(arena, WireClient);
    *client = (WireClient){.server = server, .descriptor = descriptor};
    client->channel = channel_create(arena, descriptor, descriptor);

    /* A new descriptor is the lowest free one, so the last few are never taken by clients. */
    const char *failure = NULL;
    if ((rlim_t)descriptor + DESCRIPTORS_FOR_STORAGE >= server->descriptor_limit) {
        failure = "sorry, too many clients for the server's limit on open files (ulimit -n)";
    } else if (getentropy(&client->secret, sizeof client->secret) != 0 ||
               !thread_start(&client->thread, run_client, client)) {
        failure = "could not start a thread for the connection";
    }
    if (failure != NULL) {
        channel_fail(client->channel, SQLSTATE_TOO_MANY_CONNECTIONS, "%s", failure);
        close(descriptor);
        arena_destroy(arena);
        return;
    }
    pthread_mutex_lock(&server->mutex);
    DL_APPEND(server->clients, client);
    pthread_mutex_unlock(&server->mutex);
}

/*
 * A thread that runs a statement or waits for a lock is not reading its socket, so it must be told
 * that its client has gone. Waiting for a second sighting lets a short last statement finish.
 */
static void check_client(WireClient *client)
{
    struct pollfd watch = {.fd = client->descriptor};
    if (client->connection != NULL && poll(&watch, 1, 0) > 0) {
        if (client->was_seen_gone) {
            execlab_terminate(client->connection);
        }
        client->was_seen_gone = true;
    }
}

/* Clears away the clients that have finished, and visits the others if `visit` is not NULL. */
static void patrol(WireServer *server, void (*visit)(WireClient *client))
{
    WireClient *client;
    WireClient *following;
    pthread_mutex_lock(&server->mutex);
    DL_FOREACH_SAFE (server->clients, client, following) {
        if (client->has_finished) {
            DL_DELETE(server->clients, client);
            pthread_join(client->thread, NULL);
            arena_destroy(client->channel->arena);
        } else if (visit != NULL) {
            visit(client);
        }
    }
    pthread_mutex_unlock(&server->mutex);
}

static void stop_client(WireClient *client)
{
    if (client->connection != NULL) {
        execlab_terminate(client->connection);
    }
    shutdown(client->descriptor, client->server->is_out_of_patience ? SHUT_RDWR : SHUT_RD);
}

static void stop_server(WireServer *server)
{
    atomic_store(&server->is_stopping, true);
    for (int waited = 0; server->clients != NULL; waited += STOP_PAUSE_MILLISECONDS) {
        server->is_out_of_patience = waited >= FAREWELL_MILLISECONDS;
        patrol(server, stop_client);
        poll(NULL, 0, STOP_PAUSE_MILLISECONDS);
    }
}

void server_run(ExeclabEngine *engine, const Listener *listener, int stop_descriptor)
{
    /* The usual soft limit of 1024 is below what max_connections may be. */
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    bool is_raised =
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0;
    WireServer server = {
        .engine = engine,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .descriptor_limit = is_raised ? limit.rlim_max : limit.rlim_cur,
    };
    struct pollfd watches[] = {
        {.fd = stop_descriptor, .events = POLLIN},
        {.fd = listener->descriptor, .events = POLLIN},
    };
    int64_t next_check = 0;
    while (watches[0].revents == 0) {
        poll(watches, ARRAY_LENGTH(watches), server.clients != NULL ? PATROL_MILLISECONDS : -1);
        if (watches[1].revents != 0) {
            accept_client(&server, listener);
        }
        int64_t now = clock_now();
        patrol(&server, now >= next_check ? check_client : NULL);
        if (now >= next_check) {
            next_check = now + PATROL_MILLISECONDS * NANOSECONDS_PER_MILLISECOND;
        }
    }
    stop_server(&server);
}
