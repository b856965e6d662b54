/* lock_modes.h: which locks a statement leaves on the relations that existed before it. */
#pragma once

#include "tests/differential/peers.h"

/* One of the two databases. The other field is NULL. */
typedef struct Peer {
    PGconn *postgres;
    ExeclabConnection *execlab;
} Peer;

/* Whether this connection's strategies claim to lock indexes as PostgreSQL does. */
bool lock_modes_cover_indexes(ExeclabConnection *execlab);

/* Runs the statement in a transaction of its own. If it succeeds, the rows are "name: mode". */
Answer lock_modes_answer(Arena *arena, Peer peer, const char *sql, bool covers_indexes);
