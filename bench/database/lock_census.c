#include "bench/database/lock_census.h"

#include "frontend/script/sql_text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Lower OIDs are the catalogs, of which this query itself locks one. */
static const char COUNT_LOCKS[] =
    "SELECT count(*) FROM pg_catalog.pg_locks WHERE pid = pg_catalog.pg_backend_pid() "
    "AND locktype = 'relation' AND relation >= 16384";

/* These cannot run inside a transaction, or decide themselves when one begins and ends. */
static const char *const UNWRAPPED[] = {"abort", "begin",    "checkpoint", "commit", "discard",
                                        "end",   "rollback", "start",      "vacuum"};

static bool can_wrap(const char *sql)
{
    const char *start = sql_text_find_start(sql);
    for (int i = 0; i < ARRAY_LENGTH(UNWRAPPED); i++) {
        if (strncasecmp(start, UNWRAPPED[i], strlen(UNWRAPPED[i])) == 0) {
            return false;
        }
    }
    return strcasestr(sql, "concurrently") == NULL;
}

/* Returns whether it has begun a transaction for the statement. */
static bool before_statement(LockCensus *census, const char *sql)
{
    Link *inner = census->inner;
    inner->deadline = census->link.deadline;
    return !inner->methods->is_in_transaction(inner) && can_wrap(sql) &&
           link_query(inner, "BEGIN", NULL, NULL);
}

static bool after_statement(LockCensus *census, bool has_succeeded, bool is_wrapped)
{
    Link *inner = census->inner;
    Result result;
    if (has_succeeded && inner->methods->is_in_transaction(inner) &&
        link_query(inner, COUNT_LOCKS, inner->arena, &result)) {
        int held = (int)strtol(result_cell(&result, 0, 0), NULL, 10);
        census->most_held = held > census->most_held ? held : census->most_held;
    }
    if (is_wrapped) {
        has_succeeded = link_query(inner, "COMMIT", NULL, NULL) && has_succeeded;
    }
    return has_succeeded;
}

static bool execute(Link *link, LinkStatement *statement, const char *const *parameters,
                    int parameter_count, Arena *arena, Result *result)
{
    LockCensus *census = (LockCensus *)link;
    Link *inner = census->inner;
    bool is_wrapped = before_statement(census, statement->sql);
    bool has_succeeded =
        inner->methods->execute(inner, statement, parameters, parameter_count, arena, result);
    has_succeeded = after_statement(census, has_succeeded, is_wrapped);
    link->sqlstate = inner->sqlstate;
    link->message = inner->message;
    return has_succeeded;
}

static bool query(void *context, const char *sql, const QueryListener *listener)
{
    LockCensus *census = context;
    const SqlClient *client = &census->inner->client;
    bool is_wrapped = before_statement(census, sql);
    bool has_run = client->query(client->connection, sql, listener);
    bool has_succeeded = after_statement(census, has_run, is_wrapped);
    if (has_run && !has_succeeded) {
        listener->on_report(listener->context, &(ExeclabReport){.severity = "ERROR",
                                                                .sqlstate = census->inner->sqlstate,
                                                                .message = census->inner->message});
    }
    return has_succeeded;
}

static bool is_in_transaction(Link *link)
{
    Link *inner = ((LockCensus *)link)->inner;
    return inner->methods->is_in_transaction(inner);
}

LockCensus *lock_census_create(Link *inner)
{
    static const LinkMethods METHODS = {.execute = execute, .is_in_transaction = is_in_transaction};
    LockCensus *census = ARENA_NEW(inner->arena, LockCensus);
    census->link = (Link){.methods = &METHODS, .client = {census, query}, .arena = inner->arena};
    census->inner = inner;
    return census;
}

Link *lock_census_end(LockCensus *census)
{
    census->inner->deadline = census->link.deadline;
    census->inner->sqlstate = census->link.sqlstate;
    census->inner->message = census->link.message;
    return census->inner;
}
