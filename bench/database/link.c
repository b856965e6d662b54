/*
 * link.c: what both kinds of link share. A thread cancels the statements of watched links, so that
 * a sweep can go on past a slow point, or end and clean up. It holds the mutex while it cancels,
 * and a link leaves the list before its connection closes, so it never touches a closed one.
 */
#include "bench/database/link.h"

#include "bench/base/tool.h"
#include "frontend/thread.h"

#include <string.h>
#include <unistd.h>
#include <utlist.h>

static const useconds_t MICROSECONDS_BETWEEN_CANCELS = 200000;

/* A signal is for the whole process, and so are these. */
static pthread_mutex_t watch_mutex = PTHREAD_MUTEX_INITIALIZER;
static Link *watched_links;

typedef struct PendingQuery {
    Link *link;
    Result *result;
} PendingQuery;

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
    PendingQuery *query = context;
    if (query->result != NULL) {
        *query->result = *result;
    }
}

static void keep_report(void *context, const ExeclabReport *report)
{
    PendingQuery *query = context;
    if (link_is_failure(report)) {
        link_fail(query->link, report);
    }
}

bool link_query(Link *link, const char *sql, Arena *arena, Result *result)
{
    PendingQuery query = {link, result};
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

/* Again and again, since a cancel that falls between two statements does nothing. */
_Noreturn static void *cancel_when_due(void *argument UNUSED)
{
    for (;;) {
        pthread_mutex_lock(&watch_mutex);
        for (Link *link = watched_links; link != NULL; link = link->next) {
            if (tool_is_interrupted() || link_is_overdue(link)) {
                link->methods->cancel(link);
            }
        }
        pthread_mutex_unlock(&watch_mutex);
        usleep(MICROSECONDS_BETWEEN_CANCELS);
    }
}

static void start_watcher(void)
{
    pthread_t thread;
    if (!thread_start(&thread, cancel_when_due, NULL)) {
        tool_fail("cannot start a thread");
    }
    pthread_detach(thread);
}

static void stop_watching(void *resource)
{
    Link *link = resource;
    pthread_mutex_lock(&watch_mutex);
    LL_DELETE(watched_links, link);
    pthread_mutex_unlock(&watch_mutex);
}

Link *link_watch(Link *link)
{
    assert(link->methods->cancel != NULL);
    static pthread_once_t has_started = PTHREAD_ONCE_INIT;
    pthread_once(&has_started, start_watcher);
    pthread_mutex_lock(&watch_mutex);
    LL_PREPEND(watched_links, link);
    pthread_mutex_unlock(&watch_mutex);
    arena_on_reset(link->arena, stop_watching, link);
    return link;
}

static bool relay_execute(Link *link, LinkStatement *statement, const char *const *parameters,
                          int parameter_count, Arena *arena, Result *result)
{
    LinkRelay *relay = (LinkRelay *)link;
    Link *inner = relay->inner;
    bool has_run =
        !relay->before(relay, statement->sql, parameters, parameter_count) ||
        inner->methods->execute(inner, statement, parameters, parameter_count, arena, result);
    bool has_succeeded = relay->after != NULL ? relay->after(relay, has_run) : has_run;
    link->sqlstate = inner->sqlstate;
    link->message = inner->message;
    return has_succeeded;
}

static bool relay_query(void *context, const char *sql, const QueryListener *listener)
{
    LinkRelay *relay = context;
    Link *inner = relay->inner;
    bool has_run = !relay->before(relay, sql, NULL, 0) ||
                   inner->client.query(inner->client.connection, sql, listener);
    bool has_succeeded = relay->after != NULL ? relay->after(relay, has_run) : has_run;
    if (has_run && !has_succeeded) {
        ExeclabReport report = {
            .severity = "ERROR", .sqlstate = inner->sqlstate, .message = inner->message};
        listener->on_report(listener->context, &report);
    }
    return has_succeeded;
}

static bool relay_is_in_transaction(Link *link)
{
    Link *inner = ((LinkRelay *)link)->inner;
    return inner->methods->is_in_transaction(inner);
}

Link *link_relay(LinkRelay *relay, Link *inner)
{
    static const LinkMethods METHODS = {relay_execute,
                                        .is_in_transaction = relay_is_in_transaction};
    relay->link = (Link){&METHODS, {relay, relay_query}, .arena = inner->arena};
    relay->inner = inner;
    return &relay->link;
}
