/* socket_server.h: serves an engine on a private socket, to compare it fairly with PostgreSQL. */
#pragma once

#include "engine/base/arena.h"
#include "frontend/execlab.h"

/* Serves on a thread until `owner` is reset. Returns the connection string for libpq. */
const char *socket_server_start(Arena *owner, ExeclabEngine *engine);
