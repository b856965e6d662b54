/* server.h: `execlab serve`, with a thread for each connection. In PostgreSQL: postmaster.c. */
#pragma once

#include "frontend/execlab.h"
#include "frontend/wire/listener.h"

/*
 * Serves until `stop_descriptor` can be read, then ends every connection and waits for it.
 * SIGPIPE must be blocked or ignored.
 */
void server_run(ExeclabEngine *engine, const Listener *listener, int stop_descriptor);
