/* results.h: rows, notices and COPY data on their way to and from a client. */
#pragma once

#include "frontend/wire/channel.h"

/* As a Bind gives them: none for all text, one for all alike, or one for each. */
typedef struct Formats {
    ExeclabFormat *each;
    int count;
} Formats;

static inline ExeclabFormat formats_get(Formats formats, int position)
{
    if (formats.count == 0) {
        return EXECLAB_TEXT;
    }
    return formats.each[formats.count == 1 ? 0 : position];
}

/* RowDescription, or NoData if `count` is negative. */
void results_describe(Channel *channel, const ExeclabColumn *columns, int count, Formats formats);

/* Sends rows up to `limit` (0 for all), then the tag or PortalSuspended. False on an error. */
bool results_send(Channel *channel, ExeclabConnection *connection, ExeclabPortal *portal,
                  Formats formats, uint32_t limit);

/* Routes the connection's notices and COPY through the channel. */
void results_attach(Channel *channel, ExeclabConnection *connection);
