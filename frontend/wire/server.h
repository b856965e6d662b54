/* server.h: `execlab serve`, with a thread for each connection. In PostgreSQL: postmaster.c. */
#pragma once

#include "engine/base/arena.h"
#include "frontend/execlab.h"

/* The server's Unix socket, which is its owner's alone since there are no passwords. */
typedef struct Listener {
    int descriptor;
    const char *directory; /* Absolute. */
    const char *path;
} Listener;

/*
 * Listens on DIRECTORY/.s.PGSQL.PORT until `arena` is reset, making the directory if it is missing
 * and replacing a socket that nobody listens on. Returns NULL, or the reason for a failure.
 */
const char *server_listen(Arena *arena, const char *directory, int port, Listener **listener);

/*
 * Serves until `stop_descriptor` can be read, then ends every connection and waits for it.
 * SIGPIPE must be blocked or ignored.
 */
void server_run(ExeclabEngine *engine, const Listener *listener, int stop_descriptor);
