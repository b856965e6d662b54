/* stage.c: sets up a database for a point, and checks its rows at the end. */
#include "bench/base/program.h"
#include "bench/database/interruption.h"
#include "bench/sweep/psql_runner.h"
#include "bench/sweep/workload.h"

#include <inttypes.h>
#include <string.h>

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

    const char *setup = point->sweep->experiment->setup;
    PsqlRunner *runner = psql_runner_create(stage->setup_link, &point->variables, NULL);
    if (setup != NULL && !script_run_file(runner->script, setup) && !program_is_interrupted()) {
        program_fail("the set-up failed for %s", layout_describe(owner, point));
    }
    return program_is_interrupted() ? NULL : stage;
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
    bool has_run =
        script_run_text(script, arena_format(arena, "SELECT (%s) AS holds \\gset", check), NULL);
    const char *holds = script_variable(script, "holds");
    if (!program_is_interrupted() && (!has_run || holds == NULL || strcmp(holds, "t") != 0)) {
        program_fail("%s: after %" PRId64 " operations at size %.0f, the check does not hold: %s",
                     point->sweep->experiment->origin, stage->operations,
                     point->sweep->sizes[point->size], check);
    }
}
