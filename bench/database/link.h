/* link.h: one connection to a database, in this process or through libpq. */
#pragma once

#include "engine/base/backend.h"
#include "frontend/script/client.h"

enum {
    MOST_PARAMETERS = 256,
    SOCKET_PORT = 5432, /* Of the servers that this program starts, each in a folder of its own. */
};

typedef struct Link Link;

/* A statement with $1, $2, ... in its text. A link keeps what it has prepared in `prepared`. */
typedef struct LinkStatement {
    const char *sql;
    const char *name; /* Empty: parse it again for each execution. */
    void *prepared;
} LinkStatement;

typedef struct LinkMethods {
    /* Runs and commits as pgbench does. Keeps the rows in *result, and `arena`, if that is set. */
    bool (*execute)(Link *link, LinkStatement *statement, const char *const *parameters,
                    int parameter_count, Arena *arena, Result *result);

    bool (*is_in_transaction)(Link *link);

    /* Fills in execlab's totals, by Counter. Returns false for another server. */
    bool (*read_counters)(Link *link, uint64_t *totals);

    /* Fails the running statement, if any. For another thread. */
    void (*cancel)(Link *link);

    /* Prepares a named statement now, and not at its first execution. */
    bool (*prepare)(Link *link, LinkStatement *statement);
} LinkMethods;

struct Link {
    const LinkMethods *methods;
    SqlClient client;
    Arena *arena; /* Resetting it closes the link. Only the link's thread allocates from it. */
    const char *sqlstate; /* Of the last failure. */
    const char *message;
    int process_id;
    Backend *backend;         /* If the engine is in this process, be it behind a socket. */
    _Atomic int64_t deadline; /* On clock_now's scale, or 0. See link_watch. */
    Link *next;               /* Among those that are watched. */
};

/* Both fail the program if they cannot connect. `database` overrides the one in `conninfo`. */
Link *link_open_in_process(Arena *owner, ExeclabEngine *engine);
Link *link_open_libpq(Arena *owner, const char *conninfo, const char *database, bool is_execlab);

/* The connection string for a server that this program has started in that folder. */
const char *link_socket_conninfo(Arena *arena, const char *folder);

/* Whether libpq can read it. Its own complaint would quote the password. */
bool link_is_conninfo(const char *conninfo);

/* From now on, its statements are cancelled past its deadline, or after Ctrl-C. Returns it. */
Link *link_watch(Link *link);
bool link_is_overdue(const Link *link);

/* Ends the open transaction, if there is one. */
void link_roll_back(Link *link);

/* The message and the hint, on one line. */
const char *link_describe_failure(Arena *arena, const ExeclabReport *report);

/* Runs SQL as a simple query, keeping the last statement's rows as `execute` does. */
bool link_query(Link *link, const char *sql, Arena *arena, Result *result);

/* Whether the report is an error, and not a notice. */
bool link_is_failure(const ExeclabReport *report);

/* Records a failure in the link, and returns false. */
bool link_fail(Link *link, const ExeclabReport *report);

/* A link in front of another, with a hook on each side of every statement. It cannot cancel. */
typedef struct LinkRelay {
    Link link;
    Link *inner;

    /* A statement that this refuses is not run, and counts as a success. */
    bool (*before)(struct LinkRelay *relay, const char *sql, const char *const *parameters,
                   int parameter_count);

    /* Returns whether the statement still counts as a success. May be NULL. */
    bool (*after)(struct LinkRelay *relay, bool has_succeeded);
} LinkRelay;

/* Puts a relay, whose hooks are set, in front of `inner`. Returns the link to use. */
Link *link_relay(LinkRelay *relay, Link *inner);
