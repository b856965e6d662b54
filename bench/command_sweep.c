/* command_sweep.c: execlab-bench STUDY[/EXPERIMENT]. */
#include "bench/base/files.h"
#include "bench/base/program.h"
#include "bench/callgrind.h"
#include "bench/commands.h"
#include "bench/report/csv.h"
#include "bench/report/report.h"
#include "bench/report/text.h"
#include "bench/request.h"
#include "bench/study/built_in.h"
#include "bench/sweep/instructions.h"

static List choose_experiments(Arena *arena, const Request *request, const Study *study,
                               const Experiment *named)
{
    if (request->runs_all && named != NULL) {
        program_fail("give either --all or an experiment");
    }
    if (request->runs_all) {
        return study->experiments;
    }
    List experiments = {0};
    list_append(arena, &experiments, named != NULL ? named : study->experiments.items[0]);
    return experiments;
}

static List run_sweeps(Arena *arena, const Request *request, const List *words)
{
    const Experiment *named;
    const Study *study = built_in_resolve(arena, request->study, &named);
    List experiments = choose_experiments(arena, request, study, named);
    List instructions = {0};
    if (request->wants_instructions && !request->sweep.counts_instructions) {
        instructions = callgrind_repeat_command(arena, words);
    }

    List sweeps = {0};
    for (int i = 0; i < experiments.count && !program_is_interrupted(); i++) {
        const Sweep *sweep = sweep_run(arena, study, experiments.items[i], &request->sweep);
        if (sweep->rounds == 0) {
            break;
        }
        callgrind_add_counts(sweep, &instructions);
        list_append(arena, &sweeps, sweep);
        if (request->format == FORMAT_TABLE) {
            text_write_plain(arena, stdout, sweep);
        } else if (request->format == FORMAT_MARKDOWN) {
            text_write_markdown(arena, stdout, sweep);
        }
        fflush(stdout);
    }
    return sweeps;
}

int command_sweep(Arena *arena, int argument_count, char **arguments)
{
    List words = {0}; /* As typed: getopt reorders them. */
    for (int i = 1; i < argument_count; i++) {
        list_append(arena, &words, arguments[i]);
    }
    Request request = request_parse(arena, argument_count, arguments);
    bool writes_report = request.out != NULL && !instructions_are_under_callgrind();
    if (writes_report) {
        files_create_folder(arena, request.out);
    }

    List sweeps = run_sweeps(arena, &request, &words);
    if (request.format == FORMAT_CSV) {
        csv_write(stdout, &sweeps);
    }
    if (writes_report && sweeps.count > 0) {
        report_write(arena, request.out, &sweeps, &words);
    }
    if (program_is_interrupted()) {
        program_warn("interrupted; these are the rounds that had finished");
        return EXIT_INTERRUPTED;
    }
    return 0;
}
