#include "bench/request.h"

#include "bench/base/tool.h"
#include "bench/database/cluster.h"
#include "bench/sweep/instructions.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ROUNDS = 1000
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

static Format parse_format(const char *text)
{
    static const char *const NAMES[] = {"table", "csv", "markdown"};
    for (int format = 0; format < ARRAY_LENGTH(NAMES); format++) {
        if (strcmp(NAMES[format], text) == 0) {
            return format;
        }
    }
    tool_fail("--format cannot be \"%s\"; the choices are table, csv, markdown", text);
}

static List parse_list(Arena *arena, const char *text, const char *option)
{
    List items = {0};
    definition_split_list(arena, text, &items);
    if (items.count == 0) {
        tool_fail("%s needs a list such as a,b", option);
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
        tool_fail("--rounds: there can be at most %d", MOST_ROUNDS);
    }
    return (int)rounds;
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
    cluster_check_programs(arena, programs);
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

Request request_parse(Arena *arena, int argument_count, char **arguments)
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
