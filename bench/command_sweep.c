/* command_sweep.c: execlab-bench STUDY[/EXPERIMENT]. */
#include "bench/base/files.h"
#include "bench/base/program.h"
#include "bench/callgrind.h"
#include "bench/commands.h"
#include "bench/report/csv.h"
#include "bench/report/report.h"
#include "bench/report/text.h"
#include "bench/study/built_in.h"
#include "bench/sweep/instructions.h"

#include <getopt.h>
#include <string.h>

enum {
    MOST_ROUNDS = 1000
};

typedef enum Format {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_MARKDOWN,
} Format;

typedef struct Request {
    const char *study;
    bool runs_all;
    Format format;
    const char *out;
    bool wants_instructions;
    SweepOptions sweep;
} Request;

static const struct option OPTIONS[] = {
    {"all", no_argument, NULL, 'a'},
    {"clients", required_argument, NULL, 'c'},
    {"format", required_argument, NULL, 'f'},
    {"instructions", no_argument, NULL, 'i'},
    {"out", required_argument, NULL, 'o'},
    {"postgres", required_argument, NULL, 'p'},
    {"quick", no_argument, NULL, 'q'},
    {"rounds", required_argument, NULL, 'r'},
    {"seed", required_argument, NULL, 'e'},
    {"set", required_argument, NULL, 's'},
    {"sizes", required_argument, NULL, 'n'},
    {"variable", required_argument, NULL, 'v'},
    {"variants", required_argument, NULL, 'V'},
    {0},
};

static Format parse_format(const char *text)
{
    static const char *const NAMES[] = {"table", "csv", "markdown"};
    for (int format = 0; format < ARRAY_LENGTH(NAMES); format++) {
        if (strcmp(NAMES[format], text) == 0) {
            return format;
        }
    }
    program_fail("--format cannot be \"%s\"; the choices are table, csv, markdown", text);
}

static List parse_list(Arena *arena, const char *text, const char *option)
{
    List items = {0};
    definition_split_list(arena, text, &items);
    if (items.count == 0) {
        program_fail("%s needs a list such as a,b", option);
    }
    return items;
}

static void add_variants(Arena *arena, SweepOptions *options, const char *text)
{
    List names = parse_list(arena, text, "--variants");
    list_for_each (const char, name, &names) {
        list_append(arena, &options->variants, definition_create(arena, name, NULL, "--variants"));
    }
}

static int parse_rounds(const char *text)
{
    int64_t rounds = definition_parse_number(text, 1, "--rounds");
    if (rounds > MOST_ROUNDS) {
        program_fail("--rounds: there can be at most %d", MOST_ROUNDS);
    }
    return (int)rounds;
}

static void apply_option(Arena *arena, Request *request, int option, const char *value)
{
    SweepOptions *sweep = &request->sweep;
    switch (option) {
    case 'a':
        request->runs_all = true;
        break;
    case 'c':
        sweep->clients = study_parse_clients(value, "--clients");
        break;
    case 'f':
        request->format = parse_format(value);
        break;
    case 'i':
        request->wants_instructions = true;
        break;
    case 'o':
        request->out = value;
        break;
    case 'p':
        sweep->postgres = value;
        break;
    case 'q':
        sweep->is_quick = true;
        break;
    case 'r':
        sweep->rounds = parse_rounds(value);
        break;
    case 'e':
        sweep->seed = (uint64_t)definition_parse_number(value, 0, "--seed");
        break;
    case 's':
        list_append(arena, &sweep->settings, definition_parse(arena, value, "--set"));
        break;
    case 'n':
        sweep->sizes = parse_list(arena, value, "--sizes");
        break;
    case 'v':
        list_append(arena, &sweep->variables, definition_parse(arena, value, "--variable"));
        break;
    case 'V':
        add_variants(arena, sweep, value);
        break;
    default:
        program_fail("see execlab-bench --help");
    }
}

static Request parse_request(Arena *arena, int argument_count, char **arguments)
{
    Request request = {.sweep.seed = 1};
    int option;
    while ((option = getopt_long(argument_count, arguments, "v:", OPTIONS, NULL)) != -1) {
        apply_option(arena, &request, option, optarg);
    }
    if (optind != argument_count - 1) {
        program_fail("name one study; see execlab-bench list, or --help");
    }
    if (request.wants_instructions && request.sweep.postgres != NULL) {
        program_fail("--instructions counts in this process, so it cannot go with --postgres");
    }
    request.study = arguments[optind];
    request.sweep.counts_instructions =
        request.wants_instructions &&
        (instructions_are_under_callgrind() || instructions_have_hardware());
    return request;
}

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
        callgrind_add_counts(sweep, &instructions);
        list_append(arena, &sweeps, sweep);
        if (request->format != FORMAT_CSV) {
            text_write_sweep(arena, stdout, sweep, request->format == FORMAT_MARKDOWN);
            fflush(stdout);
        }
    }
    return sweeps;
}

int command_sweep(Arena *arena, int argument_count, char **arguments)
{
    List words = {0}; /* As typed: getopt reorders them. */
    for (int i = 1; i < argument_count; i++) {
        list_append(arena, &words, arguments[i]);
    }
    Request request = parse_request(arena, argument_count, arguments);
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
