/* command_sweep.c: execlab-bench STUDY[/EXPERIMENT]. */
#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "bench/report/csv.h"
#include "bench/report/report.h"
#include "bench/report/writeup.h"
#include "bench/request.h"
#include "bench/second_run.h"
#include "bench/study/built_in.h"
#include "bench/subcommands.h"
#include "bench/sweep/instructions.h"
#include "bench/sweep/pg_estimate.h"
#include "bench/sweep/sweeper.h"
#include "bench/sweep/unused.h"

static List choose_experiments(Arena *arena, const Request *request, const Study *study,
                               const Experiment *named)
{
    if (request->runs_all && named != NULL) {
        tool_fail("give either --all or an experiment");
    }
    if (request->runs_all) {
        return study->experiments;
    }
    List experiments = {0};
    list_append(arena, &experiments, named != NULL ? named : study->experiments.items[0]);
    return experiments;
}

/* All are planned first, so that a mistake in the last does not wait for the others to run. */
static List plan_sweeps(Arena *arena, const Request *request)
{
    const Experiment *named;
    const Study *study = built_in_resolve(arena, request->study, &named);
    List experiments = choose_experiments(arena, request, study, named);
    List sweeps = {0};
    list_for_each (const Experiment, experiment, &experiments) {
        const Sweep *sweep = sweep_plan(arena, study, experiment, &request->sweep);
        if (!instructions_are_under_callgrind()) {
            unused_warn(arena, sweep);
        }
        list_append(arena, &sweeps, sweep);
    }
    return sweeps;
}

static void print_sweep(Arena *arena, Format format, const Sweep *sweep)
{
    switch (format) {
    case FORMAT_TABLE:
        writeup_plain(arena, stdout, sweep);
        break;
    case FORMAT_CSV:
        csv_write_sweep(stdout, sweep);
        break;
    case FORMAT_MARKDOWN:
        writeup_markdown(arena, stdout, sweep);
        break;
    }
    fflush(stdout);
}

/* Each sweep's figures go out when it ends, since a later one may fail the program. */
static List run_sweeps(Arena *arena, const Request *request, const List *planned)
{
    List instructions = {0};
    if (request->wants_instructions && !instructions_are_under_callgrind()) {
        instructions = second_run_start(arena, request);
    }
    if (request->format == FORMAT_CSV) {
        csv_write_header(stdout);
    }

    List finished = {0};
    list_for_each (Sweep, sweep, planned) {
        sweep_run(arena, sweep);
        if (sweep->rounds.count == 0) {
            break;
        }
        second_run_add_counts(sweep, &instructions);
        pg_estimate_add(arena, sweep);
        list_append(arena, &finished, sweep);
        print_sweep(arena, request->format, sweep);
        if (request->out != NULL) {
            report_write_results(arena, request->out, &finished);
        }
    }
    return finished;
}

int command_sweep(Arena *arena, int argument_count, char **arguments)
{
    Request request = request_parse(arena, argument_count, arguments);
    List planned = plan_sweeps(arena, &request);
    if (request.out != NULL) {
        io_create_folder(arena, request.out);
    }

    List sweeps = run_sweeps(arena, &request, &planned);
    if (request.out != NULL && sweeps.count > 0) {
        report_write(arena, request.out, &sweeps, &request.words);
    }
    if (tool_is_interrupted() && !instructions_are_under_callgrind()) {
        tool_warn("interrupted%s", sweeps.count > 0 ? "; these are the rounds that had finished"
                                                    : " before the first round");
    }
    return tool_is_interrupted() ? EXIT_INTERRUPTED : 0;
}
