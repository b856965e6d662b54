#include "bench/database/link.h"

#include <string.h>

typedef struct Query {
    Link *link;
    Result *result;
} Query;

bool link_is_failure(const ExeclabReport *report)
{
    return strcmp(report->severity, "ERROR") == 0 || strcmp(report->severity, "FATAL") == 0;
}

const char *link_describe_failure(Arena *arena, const ExeclabReport *report)
{
    if (report->hint == NULL) {
        return arena_copy_string(arena, report->message);
    }
    return arena_format(arena, "%s. %s", report->message, report->hint);
}

bool link_fail(Link *link, const ExeclabReport *report)
{
    link->sqlstate = arena_copy_string(link->arena, report->sqlstate);
    link->message = link_describe_failure(link->arena, report);
    return false;
}

static void keep_result(void *context, const Result *result)
{
    Query *query = context;
    if (query->result != NULL) {
        *query->result = *result;
    }
}

static void keep_report(void *context, const ExeclabReport *report)
{
    Query *query = context;
    if (link_is_failure(report)) {
        link_fail(query->link, report);
    }
}

bool link_query(Link *link, const char *sql, Arena *arena, Result *result)
{
    Query query = {link, result};
    QueryListener listener = {
        .context = &query,
        .arena = arena != NULL ? arena : arena_create_child(link->arena),
        .on_result = keep_result,
        .on_report = keep_report,
    };
    bool succeeded = link->client.query(link->client.connection, sql, &listener);
    if (arena == NULL) {
        arena_destroy(listener.arena);
    }
    return succeeded;
}

bool link_is_overdue(const Link *link)
{
    int64_t deadline = link->deadline;
    return deadline != 0 && clock_now() > deadline;
}

void link_roll_back(Link *link)
{
    const char *sqlstate = link->sqlstate;
    const char *message = link->message;
    if (link->methods->is_in_transaction(link)) {
        link_query(link, "ROLLBACK", NULL, NULL);
    }
    link->sqlstate = sqlstate;
    link->message = message;
}

int link_counter_count(void)
{
    int count = 0;
    while (execlab_counter_name(count) != NULL) {
        count++;
    }
    assert(count <= MOST_COUNTERS);
    return count;
}

int link_find_counter(const char *name)
{
    for (int counter = 0; execlab_counter_name(counter) != NULL; counter++) {
        if (strcmp(execlab_counter_name(counter), name) == 0) {
            return counter;
        }
    }
    return -1;
}
