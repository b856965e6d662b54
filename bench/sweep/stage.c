/* stage.c: sets up a database for a point, and checks its rows at the end. */
#include "bench/base/program.h"
#include "bench/database/interruption.h"
#include "bench/sweep/psql_runner.h"
#include "bench/sweep/workload.h"

#include <inttypes.h>
#include <string.h>

/* The settings that decide what is measured, each as NAME=VALUE. */
static List list_choices(Link *link)
{
    Result result = {0};
    link_query(link,
               "SELECT name || '=' || setting FROM pg_settings WHERE name LIKE 'execlab.%' "
               "OR name IN ('plan_cache_mode', 'enable_partition_pruning') ORDER BY name",
               link->arena, &result);
    return result.cells;
}

static void refuse_changed_choice(const char *setup, const List *before, const List *after)
{
    list_for_each (const char, choice, after) {
        if (!name_is_among(choice, (const char *const *)before->items, before->count)) {
            program_fail("%s: a SET here does not reach the connections that are timed; "
                         "RESET it, or write in study.ini: set = %s",
                         setup, choice);
        }
    }
}

static void run_set_up(Link *link, const Point *point)
{
    const Experiment *experiment = point->sweep->experiment;
    List before = list_choices(link);
    Script *script = psql_runner_create(link, &point->variables, NULL)->script;
    bool has_run = script_run_file(script, experiment->setup);
    if (program_is_interrupted()) {
        return;
    }
    if (!has_run) {
        program_fail("the set-up failed for %s", layout_describe(link->arena, point));
    }
    if (link->methods->is_in_transaction(link)) {
        program_fail("%s: the script ends inside a transaction", experiment->setup);
    }
    if (!experiment->runs_on_setup_connection) {
        List after = list_choices(link);
        refuse_changed_choice(experiment->setup, &before, &after);
    }
}

Stage *stage_set_up(Arena *owner, const Point *point)
{
    const char *postgres = point->sweep->options->postgres;
    Database *database =
        point->curve->variant->server == SERVER_POSTGRES
            ? database_open_postgres(owner, postgres)
            : database_open_execlab(owner, &point->engine_settings, postgres != NULL);
    Stage *stage = ARENA_NEW(database->arena, Stage);
    *stage = (Stage){.point = point,
                     .database = database,
                     .setup_link = interruption_watch(database_connect(database))};

    if (point->sweep->experiment->setup != NULL) {
        run_set_up(stage->setup_link, point);
    }
    return program_is_interrupted() ? NULL : stage;
}

static const char *evaluate(Script *script, Arena *arena, const char *condition)
{
    int length = (int)strlen(condition);
    if (length > 0 && condition[length - 1] == ';') {
        length--;
    }
    const char *sql = arena_format(arena, "SELECT (%.*s) AS holds \\gset", length, condition);
    if (!script_run_text(script, sql, NULL)) {
        return "an error";
    }
    const char *value = script_variable(script, "holds");
    return value != NULL ? value : "NULL";
}

void stage_check(Stage *stage)
{
    const Point *point = stage->point;
    const char *check = point->sweep->experiment->check;
    if (check == NULL || program_is_interrupted()) {
        return;
    }
    Arena *arena = stage->database->arena;
    Script *script = psql_runner_create(stage->setup_link, &point->variables, NULL)->script;
    script_set_variable(script, "operations", arena_format(arena, "%" PRId64, stage->operations));
    const char *holds = evaluate(script, arena, check);
    const char *origin = study_origin(point->sweep->experiment, "check");
    if (program_is_interrupted() || strcmp(holds, "t") == 0) {
        return;
    }
    if (strcmp(holds, "f") != 0) {
        program_fail("%s: the check must give true or false, but gave %s", origin, holds);
    }
    program_fail("%s: after %" PRId64 " operations at size %.0f, the check does not hold: %s",
                 origin, stage->operations, point->sweep->sizes[point->size], check);
}
