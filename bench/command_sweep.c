/* command_sweep.c: execlab-bench STUDY[/EXPERIMENT]. */
#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "bench/database/database.h"
#include "bench/report/csv.h"
#include "bench/report/report.h"
#include "bench/study/built_in.h"
#include "bench/subcommands.h"
#include "bench/sweep/instructions.h"
#include "bench/sweep/pg_estimate.h"
#include "bench/sweep/sweep.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

typedef enum OutputFormat {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_MARKDOWN,
} OutputFormat;

static const char FORMAT_NAMES[] = "table, csv, markdown";

typedef struct Request {
    const char *study;
    bool runs_all;
    OutputFormat format;
    const char *out;
    bool wants_instructions;
    List words; /* The arguments as typed, but with the word CONNINFO for each of those. */
    SweepOptions sweep;
} Request;

static void (*const WRITERS[])(Arena *arena, FILE *output, const Sweep *sweep) = {
    [FORMAT_TABLE] = writeup_plain,
    [FORMAT_CSV] = csv_write_sweep,
    [FORMAT_MARKDOWN] = writeup_markdown,
};

static const struct option OPTIONS[] = {
    {"all", no_argument, NULL, 'a'},
    {"budget", required_argument, NULL, 'B'},
    {"build", required_argument, NULL, 'b'},
    {"clients", required_argument, NULL, 'c'},
    {"format", required_argument, NULL, 'f'},
    {"instructions", no_argument, NULL, 'i'},
    {"out", required_argument, NULL, 'o'},
    {"postgres", required_argument, NULL, 'p'},
    {"quick", no_argument, NULL, 'q'},
    {"rounds", required_argument, NULL, 'r'},
    {"seed", required_argument, NULL, 'e'},
    {"server", required_argument, NULL, 'S'},
    {"set", required_argument, NULL, 's'},
    {"sizes", required_argument, NULL, 'n'},
    {"time-limit", required_argument, NULL, 't'},
    {"variable", required_argument, NULL, 'v'},
    {"variants", required_argument, NULL, 'V'},
    {0},
};

/* Appends a Definition without a value for each item. */
static void add_items(Arena *arena, List *definitions, const char *text, const char *option)
{
    List items = {0};
    definition_split_list(arena, text, &items);
    if (items.count == 0) {
        tool_fail("%s needs a list such as a,b", option);
    }
    list_for_each (const char, item, &items) {
        list_append(arena, definitions, definition_create(arena, item, NULL, option));
    }
}

/* No message quotes the text: without a name, its start may be a password. */
static const char *take_peer_name(Arena *arena, const char *text, const char *form)
{
    size_t length = strcspn(text, "=:/@ ");
    if (length == 0 || text[length] != '=') {
        tool_fail("the form is %s, where NAME is the variant's", form);
    }
    return arena_copy_substring(arena, text, length);
}

static void add_peer(Arena *arena, SweepOptions *options, Peer peer)
{
    const char *name = peer.name != NULL ? peer.name : "postgres";
    list_for_each (const Peer, earlier, &options->peers) {
        if (earlier->name == NULL && peer.name == NULL) {
            tool_fail("--postgres takes one server; to compare several, give each as "
                      "--server NAME=CONNINFO or --build NAME=BINDIR");
        }
        if (strcmp(earlier->name != NULL ? earlier->name : "postgres", name) == 0) {
            tool_fail("two servers are named \"%s\"", name);
        }
    }
    list_append(arena, &options->peers, arena_copy(arena, &peer, sizeof(peer)));
}

/* The connection string is the end of one of the words, and goes no further than the Peer. */
static void add_running_peer(Arena *arena, Request *request, const char *name, const char *conninfo)
{
    add_peer(arena, &request->sweep, (Peer){.name = name, .conninfo = conninfo});
    if (!link_is_conninfo(conninfo)) {
        tool_fail("the connection string is neither like 'host=/tmp port=5432' nor a URI with "
                  "its @ and / escaped; it is not shown, since it may hold a password%s",
                  name != NULL ? ". The form is --server NAME=CONNINFO" : "");
    }
    for (int i = 0; i < request->words.count; i++) {
        const char *word = request->words.items[i];
        if (strchr(word, '\0') == strchr(conninfo, '\0')) {
            request->words.items[i] =
                arena_format(arena, "%.*sCONNINFO", (int)(conninfo - word), word);
        }
    }
}

static void add_server(Arena *arena, Request *request, const char *text)
{
    const char *name = take_peer_name(arena, text, "--server NAME=CONNINFO");
    add_running_peer(arena, request, name, text + strlen(name) + 1);
}

static void add_build(Arena *arena, SweepOptions *options, const char *text)
{
    const char *name = take_peer_name(arena, text, "--build NAME=BINDIR");
    const char *programs = text + strlen(name) + 1;

    /* A shell leaves a tilde after "=" as it is. The server runs in another folder. */
    if (strncmp(programs, "~/", 2) == 0 && getenv("HOME") != NULL) {
        programs = arena_format(arena, "%s%s", getenv("HOME"), programs + 1);
    }
    char *full_path = realpath(programs, NULL);
    if (full_path == NULL && (strchr(programs, '=') != NULL || strstr(programs, "://") != NULL)) {
        tool_fail("--build needs a folder; a connection string goes to --server NAME=CONNINFO");
    }
    programs = arena_copy_string(arena, full_path != NULL ? full_path : programs);
    free(full_path);
    database_check_build(arena, programs);
    add_peer(arena, options, (Peer){.name = name, .programs = programs});
}

static void apply_option(Arena *arena, Request *request, int option, const char *value)
{
    SweepOptions *sweep = &request->sweep;
    switch (option) {
    case 'a':
        request->runs_all = true;
        break;
    case 'c':
        sweep->clients = definition_parse_count(value, MOST_CLIENTS, " clients", "--clients");
        break;
    case 'f':
        request->format = definition_parse_choice(arena, value, FORMAT_NAMES, strcmp, "--format");
        break;
    case 'i':
        request->wants_instructions = true;
        break;
    case 'o':
        request->out = value;
        break;
    case 'p':
        add_running_peer(arena, request, NULL, value);
        break;
    case 'S':
        add_server(arena, request, value);
        break;
    case 'b':
        add_build(arena, sweep, value);
        break;
    case 'B':
        sweep->budget = definition_parse_amount(value, "--budget");
        break;
    case 't':
        sweep->time_limit = definition_parse_amount(value, "--time-limit");
        break;
    case 'q':
        sweep->is_quick = true;
        break;
    case 'r':
        sweep->rounds = definition_parse_count(value, MOST_PLANNED_ROUNDS, "", "--rounds");
        break;
    case 'e':
        sweep->seed = (uint64_t)definition_parse_number(value, 0, "--seed");
        break;
    case 's':
        list_append(arena, &sweep->settings, definition_parse(arena, value, "--set"));
        break;
    case 'n':
        sweep->sizes = (List){0};
        add_items(arena, &sweep->sizes, value, "--sizes");
        break;
    case 'v':
        list_append(arena, &sweep->variables, definition_parse(arena, value, "--variable"));
        break;
    case 'V':
        add_items(arena, &sweep->variants, value, "--variants");
        break;
    default:
        assert(false);
    }
}

static void choose_instruction_counter(Arena *arena, Request *request)
{
    SweepOptions *sweep = &request->sweep;
    sweep->profile_folder = request->out != NULL ? arena_format(arena, "%s/profiles", request->out)
                                                 : "execlab-profiles";
    if (instructions_are_under_callgrind()) {
        sweep->counts_instructions = true;
        request->out = NULL; /* The run that started this one writes the report. */
        return;
    }

    /* The hardware counts this process, which over a socket is more than the server, or less. */
    sweep->counts_instructions = sweep->peers.count == 0 && instructions_have_hardware();
    list_for_each (const Peer, peer, &sweep->peers) {
        if (peer->conninfo != NULL) {
            tool_warn("--instructions cannot count a server that is already running, as %s is; "
                      "use --build",
                      peer->name != NULL ? peer->name : "that of --postgres");
        }
    }
}

static Request parse_request(Arena *arena, int argument_count, char **arguments)
{
    Request request = {.sweep.seed = 1};
    for (int i = 1; i < argument_count; i++) {
        list_append(arena, &request.words, arguments[i]);
    }
    int option;
    while ((option = getopt_long(argument_count, arguments, ":v:", OPTIONS, NULL)) != -1) {
        if (option == '?' || option == ':') {
            tool_refuse_option(option, arguments[optind - 1], "execlab-bench");
        }
        apply_option(arena, &request, option, optarg);
    }
    if (optind != argument_count - 1 || strcasestr(arguments[optind], "password=") != NULL) {
        tool_fail("name one study; see execlab-bench list, or --help");
    }
    request.study = arguments[optind];
    if (request.wants_instructions) {
        choose_instruction_counter(arena, &request);
    }
    return request;
}

/* Runs the whole command once more. Returns its CsvRows, or none if only the hardware can count. */
static List run_under_callgrind(Arena *arena, const Request *request)
{
    const char *folder = tool_temporary_folder(arena);
    const char *csv_path = arena_format(arena, "%s/results.csv", folder);
    List command = instructions_callgrind_command(arena, folder);
    list_append(arena, &command, built_in_program(arena));
    list_append_all(arena, &command, &request->words);
    io_append_words(arena, &command, "--format=csv", "--rounds=1", NULL);

    tool_progress("counting instructions under callgrind");
    int status = io_run(arena, &command, csv_path);
    if (status == PROGRAM_NOT_FOUND && request->sweep.counts_instructions) {
        tool_warn("there will be no profiles, because valgrind is not installed");
        return (List){0};
    }
    if (status == PROGRAM_NOT_FOUND) {
        tool_fail("--instructions needs valgrind here, as no hardware counter can serve");
    }
    if (status != 0 && status != EXIT_INTERRUPTED) {
        tool_fail("the sweep failed under callgrind");
    }
    return csv_read(arena, csv_path);
}

/* From that run's rows and profiles. The hardware's count is of more rounds, so that one stands. */
static void add_instruction_counts(const Sweep *sweep, const List *rows)
{
    list_for_each (Point, point, &sweep->points) {
        CsvRow wanted = csv_describe(point, METRIC_INSTRUCTIONS);
        const CsvRow *row = csv_find(rows, &wanted);
        if (row == NULL) {
            continue;
        }
        point->profile = instructions_read_profile(point);
        if (!point->has[METRIC_INSTRUCTIONS]) {
            point->has[METRIC_INSTRUCTIONS] = true;
            point->metrics[METRIC_INSTRUCTIONS] = row->estimate;
        }
    }
}

/* All are planned first, so that a mistake in the last does not wait for the others to run. */
static List plan_sweeps(Arena *arena, const Request *request)
{
    const Experiment *named;
    const Study *study = built_in_resolve(arena, request->study, &named);
    if (request->runs_all && named != NULL) {
        tool_fail("give either --all or an experiment");
    }
    List sweeps = {0};
    list_for_each (const Experiment, experiment, &study->experiments) {
        if (request->runs_all ||
            experiment == (named != NULL ? named : study->experiments.items[0])) {
            list_append(arena, &sweeps, layout_sweep(arena, study, experiment, &request->sweep));
        }
    }
    return sweeps;
}

/* Each sweep's figures go out when it ends, since a later one may fail the program. */
static List run_sweeps(Arena *arena, const Request *request, const List *planned)
{
    List instructions = {0};
    if (request->wants_instructions && !instructions_are_under_callgrind()) {
        instructions = run_under_callgrind(arena, request);
    }
    if (request->format == FORMAT_CSV) {
        csv_write_header(stdout);
    }

    List finished = {0};
    list_for_each (Sweep, sweep, planned) {
        sweeper_run(arena, sweep);
        if (sweep->rounds.count == 0) {
            break;
        }
        add_instruction_counts(sweep, &instructions);
        pg_estimate_add(arena, sweep);
        list_append(arena, &finished, sweep);
        WRITERS[request->format](arena, stdout, sweep);
        fflush(stdout);
        if (request->out != NULL) {
            report_write_results(arena, request->out, &finished);
        }
    }
    return finished;
}

int command_sweep(Arena *arena, int argument_count, char **arguments)
{
    Request request = parse_request(arena, argument_count, arguments);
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
