/* server.c: accepts clients, passes on their cancel requests, and notices when they vanish. */
#include "frontend/wire/server.h"

#include "engine/base/backend.h"
#include "frontend/thread.h"
#include "frontend/wire/protocol.h"
#include "frontend/wire/startup.h"

#include <errno.h>
#include <poll.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>
#include <utlist.h>

enum {
    PATROL_MILLISECONDS = 100,
    STARTUP_TIMEOUT_SECONDS = 60,
    STOP_PAUSE_MILLISECONDS = 5,
    DESCRIPTORS_FOR_STORAGE = 32, /* A commit that cannot open the log to sync it must panic. */
    FAREWELL_MILLISECONDS = 1000, /* For a client to take its last output from a stopping server. */
};

typedef struct Peer {
    struct Server *server;
    Arena *arena;
    Channel *channel;
    int descriptor;
    pthread_t thread;
    uint32_t secret;
    bool was_seen_gone;

    /* Guarded by the server's mutex, as is the list. */
    ExeclabConnection *connection;
    bool has_finished;
    struct Peer *prev; /* utlist's names. */
    struct Peer *next;
} Peer;

typedef struct Server {
    ExeclabEngine *engine;
    pthread_mutex_t mutex;
    Peer *peers;
    atomic_bool is_stopping;
    rlim_t descriptor_limit;
} Server;

static void cancel_peer(Server *server, const StartupRequest *request)
{
    Peer *peer;
    pthread_mutex_lock(&server->mutex);
    DL_FOREACH (server->peers, peer) {
        if (peer->connection != NULL && peer->secret == request->secret &&
            execlab_process_id(peer->connection) == request->process_id) {
            execlab_cancel(peer->connection);
        }
    }
    pthread_mutex_unlock(&server->mutex);
}

static void publish_connection(Peer *peer, ExeclabConnection *connection)
{
    pthread_mutex_lock(&peer->server->mutex);
    peer->connection = connection;
    pthread_mutex_unlock(&peer->server->mutex);
}

static void set_read_timeout(const Peer *peer, int seconds)
{
    struct timeval timeout = {.tv_sec = seconds};
    setsockopt(peer->descriptor, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
}

static void converse(Peer *peer)
{
    Server *server = peer->server;
    StartupRequest request;
    set_read_timeout(peer, STARTUP_TIMEOUT_SECONDS);
    if (!startup_read(peer->channel, &request)) {
        return;
    }
    if (request.is_cancel) {
        cancel_peer(server, &request);
        return;
    }
    set_read_timeout(peer, 0);
    ExeclabConnection *connection =
        startup_connect(peer->channel, server->engine, &request, peer->secret);
    if (connection == NULL) {
        return;
    }

    publish_connection(peer, connection);
    protocol_serve(peer->channel, connection);
    if (atomic_load(&server->is_stopping)) {
        channel_fail(peer->channel, SQLSTATE_ADMIN_SHUTDOWN,
                     "terminating connection due to administrator command");
    }
    publish_connection(peer, NULL);
    execlab_disconnect(connection);
}

static void *run_peer(void *argument)
{
    Peer *peer = argument;
    converse(peer);
    pthread_mutex_lock(&peer->server->mutex);
    peer->has_finished = true;
    close(peer->descriptor);
    pthread_mutex_unlock(&peer->server->mutex);
    return NULL;
}

/* Returns what kept it from starting, or NULL. */
static const char *start_peer(Peer *peer)
{
    /* A new descriptor is the lowest free one, so the last few are never taken by clients. */
    if ((rlim_t)peer->descriptor + DESCRIPTORS_FOR_STORAGE >= peer->server->descriptor_limit) {
        return "sorry, too many clients for the server's limit on open files (ulimit -n)";
    }
    if (getentropy(&peer->secret, sizeof peer->secret) != 0 ||
        !thread_start(&peer->thread, run_peer, peer)) {
        return "could not start a thread for the connection";
    }
    return NULL;
}

static void accept_peer(Server *server, const Listener *listener)
{
    int descriptor = accept4(listener->descriptor, NULL, NULL, SOCK_CLOEXEC);
    if (descriptor < 0) {
        /* Without a free descriptor the client stays in the backlog, and poll would not wait. */
        poll(NULL, 0, errno == EMFILE || errno == ENFILE ? PATROL_MILLISECONDS : 0);
        return;
    }

    Arena *arena = arena_create(NULL);
    Peer *peer = ARENA_NEW(arena, Peer);
    *peer = (Peer){.server = server, .arena = arena, .descriptor = descriptor};
    peer->channel = channel_create(arena, descriptor, descriptor);
    const char *failure = start_peer(peer);
    if (failure != NULL) {
        channel_fail(peer->channel, SQLSTATE_TOO_MANY_CONNECTIONS, "%s", failure);
        close(descriptor);
        arena_destroy(arena);
        return;
    }
    pthread_mutex_lock(&server->mutex);
    DL_APPEND(server->peers, peer);
    pthread_mutex_unlock(&server->mutex);
}

/*
 * A thread that runs a statement or waits for a lock is not reading its socket, so it must be told
 * that its client has gone. Waiting for a second sighting lets a short last statement finish.
 */
static void check_peer(Peer *peer)
{
    struct pollfd watch = {.fd = peer->descriptor};
    if (peer->connection != NULL && poll(&watch, 1, 0) > 0) {
        if (peer->was_seen_gone) {
            execlab_terminate(peer->connection);
        }
        peer->was_seen_gone = true;
    }
}

static void stop_peer(Peer *peer, int how)
{
    if (peer->connection != NULL) {
        execlab_terminate(peer->connection);
    }
    shutdown(peer->descriptor, how);
}

static void stop_reading(Peer *peer)
{
    stop_peer(peer, SHUT_RD);
}

static void stop_reading_and_writing(Peer *peer)
{
    stop_peer(peer, SHUT_RDWR);
}

/* Clears away the peers that have finished, and visits the others if `visit` is not NULL. */
static void patrol(Server *server, void (*visit)(Peer *peer))
{
    Peer *peer;
    Peer *following;
    pthread_mutex_lock(&server->mutex);
    DL_FOREACH_SAFE (server->peers, peer, following) {
        if (peer->has_finished) {
            DL_DELETE(server->peers, peer);
            pthread_join(peer->thread, NULL);
            arena_destroy(peer->arena);
        } else if (visit != NULL) {
            visit(peer);
        }
    }
    pthread_mutex_unlock(&server->mutex);
}

static void stop_server(Server *server)
{
    atomic_store(&server->is_stopping, true);
    for (int waited = 0; server->peers != NULL; waited += STOP_PAUSE_MILLISECONDS) {
        bool is_patient = waited < FAREWELL_MILLISECONDS;
        patrol(server, is_patient ? stop_reading : stop_reading_and_writing);
        poll(NULL, 0, STOP_PAUSE_MILLISECONDS);
    }
}

/* The usual soft limit of 1024 is below what max_connections may be. Returns the new one. */
static rlim_t raise_descriptor_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit raised = {.rlim_cur = limit.rlim_max, .rlim_max = limit.rlim_max};
    return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

void server_run(ExeclabEngine *engine, const Listener *listener, int stop_descriptor)
{
    Server server = {
        .engine = engine,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .descriptor_limit = raise_descriptor_limit(),
    };
    struct pollfd watches[] = {
        {.fd = stop_descriptor, .events = POLLIN},
        {.fd = listener->descriptor, .events = POLLIN},
    };
    int64_t next_check = 0;
    while (watches[0].revents == 0) {
        poll(watches, ARRAY_LENGTH(watches), server.peers != NULL ? PATROL_MILLISECONDS : -1);
        if (watches[1].revents != 0) {
            accept_peer(&server, listener);
        }
        int64_t now = clock_now();
        patrol(&server, now >= next_check ? check_peer : NULL);
        if (now >= next_check) {
            next_check = now + PATROL_MILLISECONDS * INT64_C(1000000);
        }
    }
    stop_server(&server);
}
