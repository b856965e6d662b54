#include "bench/request.h"

#include "bench/base/program.h"
#include "bench/sweep/instructions.h"

#include <getopt.h>
#include <string.h>

enum {
    MOST_ROUNDS = 1000
};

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

Request request_parse(Arena *arena, int argument_count, char **arguments)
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
    if (instructions_are_under_callgrind()) {
        request.out = NULL; /* The run that started this one writes the report. */
    }
    request.study = arguments[optind];
    request.sweep.counts_instructions =
        request.wants_instructions &&
        (instructions_are_under_callgrind() || instructions_have_hardware());
    return request;
}
