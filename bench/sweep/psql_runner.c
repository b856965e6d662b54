#include "bench/sweep/psql_runner.h"

#include "bench/base/tool.h"

#include <string.h>

static void pass_on_result(void *context, const Result *result)
{
    const QueryListener *listener = ((PsqlRunner *)context)->listener;
    listener->on_result(listener->context, result);
}

/* Notices are dropped: a run of thousands would drown the progress line, and be timed. */
static void sift_report(void *context, const ExeclabReport *report)
{
    PsqlRunner *runner = context;
    if (!link_is_failure(report) || tool_is_interrupted()) {
        return;
    }
    runner->is_error_expected = runner->expected_sqlstate != NULL &&
                                strcmp(report->sqlstate, runner->expected_sqlstate) == 0;
    if (runner->is_error_expected) {
        runner->expected_errors++;
        return;
    }
    link_fail(runner->link, report);
    tool_clear_progress();
    runner->listener->on_report(runner->listener->context, report);
}

static void begin_copy(void *context, bool is_input, int column_count)
{
    const QueryListener *listener = ((PsqlRunner *)context)->listener;
    listener->copy.begin(listener->context, is_input, column_count);
}

static ptrdiff_t read_copy(void *context, const char **data)
{
    const QueryListener *listener = ((PsqlRunner *)context)->listener;
    return listener->copy.read(listener->context, data);
}

static bool write_copy(void *context, const char *data, size_t length)
{
    const QueryListener *listener = ((PsqlRunner *)context)->listener;
    return listener->copy.write(listener->context, data, length);
}

static bool query(void *context, const char *sql, const QueryListener *listener)
{
    PsqlRunner *runner = context;
    if (tool_is_interrupted() || link_is_overdue(runner->link)) {
        return false;
    }
    QueryListener sifting = {
        .context = runner,
        .arena = listener->arena,
        .on_result = pass_on_result,
        .on_report = sift_report,
        .copy = {begin_copy, read_copy, write_copy},
    };
    runner->listener = listener;
    runner->is_error_expected = false;
    const SqlClient *client = &runner->link->client;
    return client->query(client->connection, sql, &sifting) || runner->is_error_expected;
}

PsqlRunner *psql_runner_create(Link *link, const List *variables, const char *expected_sqlstate)
{
    PsqlRunner *runner = ARENA_NEW(link->arena, PsqlRunner);
    runner->link = link;
    runner->expected_sqlstate = expected_sqlstate;
    runner->script =
        script_create(link->arena, (SqlClient){runner, query}, &(ScriptOptions){.errors = stderr});
    script_set_variable(runner->script, "ON_ERROR_STOP", "on");
    list_for_each (const Definition, variable, variables) {
        if (!script_set_variable(runner->script, variable->name, variable->value)) {
            tool_fail("%s: cannot set the variable \"%s\"", variable->origin, variable->name);
        }
    }
    return runner;
}
