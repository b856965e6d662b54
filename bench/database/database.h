/* database.h: a fresh, empty database, which is removed when its owner is reset. */
#pragma once

#include "bench/base/definition.h"
#include "bench/database/link.h"

#include <sys/types.h>

typedef struct Database {
    Arena *arena;
    ExeclabEngine *engine; /* NULL for PostgreSQL. */
    const char *conninfo;  /* NULL for an engine that is reached in process. */
    const char *name;      /* Of a scratch database on a running server. */
    Link *administration;  /* Creates and drops that. */
    const char *folder;    /* Of a build, and private. Holds its data, its log and its socket. */
    pid_t postmaster;
} Database;

/* What each of the three kinds below starts from. */
Database *database_create(Arena *owner);

/* A temporary engine with these settings (Definition), until `owner` is reset, or NULL. */
ExeclabEngine *database_start_engine(Arena *owner, const List *settings, const char **problem);

/* The same, behind a socket if `is_served`. A problem fails the program. */
Database *database_open_execlab(Arena *owner, const List *settings, bool is_served);

/* A scratch database on that server. Nothing else there is touched. */
Database *database_open_postgres(Arena *owner, const char *conninfo);

/* A new server from a build of PostgreSQL, once it accepts connections. NULL on a problem. */
Database *database_open_build(Arena *owner, const char *programs, const List *settings,
                              bool is_under_callgrind, const char **problem);

/* Fails the program unless the folder has the programs, and the server's user can run them. */
void database_check_build(Arena *arena, const char *programs);

/* Gives one of callgrind's monitor commands to a backend of a build. */
void database_tell_callgrind(const Database *database, int process_id, const char *order);

/* The link is closed with the database, unless its own arena is destroyed before. */
Link *database_connect(Database *database);

/* Applies one setting to a connection, and returns false as link_query does. */
bool database_set(Link *link, const Definition *setting);

/*
 * Warns of each strategy, from position `first` on, that a later preset in the list replaces.
 * Only at an engine's start does a preset reach the server settings.
 */
void database_warn_of_undone_strategies(const List *settings, int first, bool is_at_start);
