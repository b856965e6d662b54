/* protocol.h: answers a client's simple and extended queries. In PostgreSQL: PostgresMain. */
#pragma once

#include "frontend/wire/channel.h"

/* Returns when the client says goodbye or the channel has ended. The caller then disconnects. */
void protocol_serve(Channel *channel, ExeclabConnection *connection);
