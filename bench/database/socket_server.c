#include "bench/database/socket_server.h"

#include "bench/base/tool.h"
#include "bench/database/link.h"
#include "frontend/thread.h"
#include "frontend/wire/server.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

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

static void stop(void *resource)
{
    const SocketServer *server = resource;
    close(server->stop_pipe[1]);
    pthread_join(server->thread, NULL);
    close(server->stop_pipe[0]);
}

const char *socket_server_start(Arena *owner, ExeclabEngine *engine)
{
    const char *directory = tool_temporary_folder(owner);
    SocketServer *server = ARENA_NEW(owner, SocketServer);
    server->engine = engine;
    const char *problem = listener_open(owner, directory, SOCKET_PORT, &server->listener);
    if (problem != NULL) {
        tool_fail("%s", problem);
    }
    if (pipe2(server->stop_pipe, O_CLOEXEC) != 0 || !thread_start(&server->thread, serve, server)) {
        tool_fail("cannot start a server: %s", strerror(errno));
    }
    arena_on_reset(owner, stop, server);
    return link_socket_conninfo(owner, server->listener->directory);
}
