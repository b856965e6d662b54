/* startup.h: a connection's first packet, and the answer. In PostgreSQL: backend_startup.c. */
#pragma once

#include "engine/base/list.h"
#include "frontend/wire/channel.h"

typedef struct StartupRequest {
    bool is_cancel;
    int process_id; /* Whom to cancel, with the proof of the right to. */
    uint32_t secret;

    const char *user;
    List settings; /* "name=value", and NULL at the end. */
} StartupRequest;

/* Declines encryption on the way. Returns false if the channel has ended. */
bool startup_read(Channel *channel, StartupRequest *request);

/* Connects and greets the client, or tells it why not and returns NULL. */
ExeclabConnection *startup_connect(Channel *channel, ExeclabEngine *engine,
                                   const StartupRequest *request, uint32_t secret);
