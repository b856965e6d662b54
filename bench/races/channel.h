/* channel.h: the two ways in which an actor reaches a database. */
#pragma once

#include "bench/races/response.h"
#include "frontend/execlab.h"

/* The first three put what came of the call in a zeroed *response, with its text in `arena`. */
typedef struct Channel {
    void (*query)(void *connection, const char *sql, Arena *arena, Response *response);

    /* A connection has one prepared statement. */
    void (*prepare)(void *connection, const char *sql, Arena *arena, Response *response);
    void (*execute)(void *connection, const List *parameters, Arena *arena, Response *response);

    bool (*is_in_transaction)(void *connection);
    void (*disconnect)(void *connection);
} Channel;

/* Its connection is an ExeclabConnection. */
extern const Channel CHANNEL_IN_PROCESS;

extern const Channel CHANNEL_TO_SERVER;

/* A connection for CHANNEL_TO_SERVER, or NULL with the reason in *problem. */
void *channel_connect_to_server(Arena *arena, const char *conninfo, const char **problem);
