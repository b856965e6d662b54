/* listener.h: the server's Unix socket, which is its owner's alone since there are no passwords. */
#pragma once

#include "engine/base/arena.h"

typedef struct Listener {
    int descriptor;
    const char *directory; /* Absolute. */
    const char *path;
    int port;
} Listener;

/*
 * Listens on DIRECTORY/.s.PGSQL.PORT until `arena` is reset, making the directory if it is missing
 * and replacing a socket that nobody listens on. Returns NULL, or the reason for a failure.
 */
const char *listener_open(Arena *arena, const char *directory, int port, Listener **listener);
