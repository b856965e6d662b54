/* options.c: reads the command line, and explains what is wrong with it. */
#include "frontend/options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char HELP[] =
    "execlab is a testbed for executor ideas over a small PostgreSQL-like engine.\n"
    "\n"
    "Usage:\n"
    "  execlab [OPTION]...                 a REPL, or a script from -c, -f or standard input\n"
    "  execlab serve --socket-dir DIR      PostgreSQL's protocol, for psql and pgbench\n"
    "\n"
    "Options of both:\n"
    "      --data DIR          keep the database in DIR (default: a temporary one)\n"
    "      --set NAME=VALUE    a setting's default, such as execlab.preset=pg18\n"
    "      --help, --version\n"
    "\n"
    "Options of the REPL and scripts:\n"
    "  -c, --command SQL       run this text; -c and -f can repeat, and run in order\n"
    "  -f, --file FILE         run this script (- for standard input)\n"
    "  -v, --variable N=V      set a variable; ON_ERROR_STOP=1 stops at the first failure\n"
    "  -U, --username ROLE     connect as this role (default: postgres)\n"
    "      --csv               print rows as CSV\n"
    "  -A, --no-align          print rows with | between the columns\n"
    "  -t, --tuples-only       print rows without headings and counts\n"
    "  -q, --quiet             print no command tags\n"
    "\n"
    "Options of serve:\n"
    "      --socket-dir DIR    listen on DIR/.s.PGSQL.PORT\n"
    "      --port PORT         default: 5432\n"
    "\n"
    "The exit status is 1 if anything failed, and 2 for a bad command line.\n";

enum {
    DEFAULT_PORT = 5432,
    OPTION_CSV = 256,
    OPTION_DATA,
    OPTION_SET,
    OPTION_SOCKET_DIRECTORY,
    OPTION_PORT,
};

static const struct option LONG_OPTIONS[] = {
    {"command", required_argument, NULL, 'c'},
    {"file", required_argument, NULL, 'f'},
    {"variable", required_argument, NULL, 'v'},
    {"username", required_argument, NULL, 'U'},
    {"csv", no_argument, NULL, OPTION_CSV},
    {"no-align", no_argument, NULL, 'A'},
    {"tuples-only", no_argument, NULL, 't'},
    {"quiet", no_argument, NULL, 'q'},
    {"data", required_argument, NULL, OPTION_DATA},
    {"set", required_argument, NULL, OPTION_SET},
    {"socket-dir", required_argument, NULL, OPTION_SOCKET_DIRECTORY},
    {"port", required_argument, NULL, OPTION_PORT},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {0},
};

PRINTF_FORMAT(1, 2) static bool refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("execlab: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\nTry \"execlab --help\".\n", stderr);
    va_end(arguments);
    return false;
}

static bool take_assignment(Arena *arena, const char *option, List *assignments)
{
    if (optarg[0] == '=' || strchr(optarg, '=') == NULL) {
        return refuse("%s needs NAME=VALUE, not \"%s\"", option, optarg);
    }
    list_append(arena, assignments, optarg);
    return true;
}

static bool take_port(Options *options)
{
    char *end = NULL;
    long port = strtol(optarg, &end, 10);
    if (*end != '\0' || port < 1 || port > UINT16_MAX) {
        return refuse("--port needs a number from 1 to %d, not \"%s\"", UINT16_MAX, optarg);
    }
    options->port = (int)port;
    return true;
}

static bool take_repl_option(Arena *arena, int code, ReplOptions *repl)
{
    switch (code) {
    case 'c':
    case 'f': {
        ReplAction action = {.is_file = code == 'f', .text = optarg};
        list_append(arena, &repl->actions, arena_copy(arena, &action, sizeof action));
        return true;
    }
    case 'v':
        return take_assignment(arena, "-v", &repl->variables);
    case 'q':
        list_append(arena, &repl->variables, "QUIET=on");
        return true;
    case 'U':
        repl->user = optarg;
        return true;
    case 't':
        repl->style.is_rows_only = true;
        return true;
    default:
        repl->style.format = code == OPTION_CSV ? PRINT_CSV : PRINT_UNALIGNED;
        return true;
    }
}

static const char *long_name(int code)
{
    const struct option *option = LONG_OPTIONS;
    while (option->name != NULL && option->val != code) {
        option++;
    }
    return option->name;
}

static bool take_option(Arena *arena, int code, Options *options)
{
    if (code == OPTION_DATA) {
        options->data_directory = optarg;
        return *optarg != '\0' || refuse("--data needs a directory");
    }
    if (code == OPTION_SET) {
        return take_assignment(arena, "--set", &options->settings);
    }

    bool is_for_server = code == OPTION_SOCKET_DIRECTORY || code == OPTION_PORT;
    if (is_for_server != options->is_server) {
        return refuse("--%s is %s for \"execlab serve\"", long_name(code),
                      is_for_server ? "only" : "not");
    }
    if (code == OPTION_SOCKET_DIRECTORY) {
        options->socket_directory = optarg;
        return true;
    }
    return code == OPTION_PORT ? take_port(options) : take_repl_option(arena, code, &options->repl);
}

static bool refuse_option(int code, const char *argument)
{
    if (code == ':') {
        return refuse("%s needs a value", argument);
    }
    if (optopt != 0 && long_name(optopt) == NULL) {
        return refuse("unknown option -%c", optopt);
    }
    return refuse("unknown option %s", argument);
}

bool options_parse(Arena *arena, int argument_count, char **arguments, Options *options,
                   int *status)
{
    *options = (Options){.port = DEFAULT_PORT};
    *status = EXIT_USAGE;
    options->is_server = argument_count > 1 && strcmp(arguments[1], "serve") == 0;
    optind = options->is_server ? 2 : 1;

    int code;
    while ((code = getopt_long(argument_count, arguments, ":c:f:v:U:AtqhV", LONG_OPTIONS, NULL)) >
           0) {
        if (code == 'h' || code == 'V') {
            fputs(code == 'h' ? HELP : "execlab " EXECLAB_VERSION "\n", stdout);
            *status = EXIT_SUCCESS;
            return false;
        }
        if (code == ':' || code == '?') {
            return refuse_option(code, arguments[optind - 1]);
        }
        if (!take_option(arena, code, options)) {
            return false;
        }
    }
    list_append(arena, &options->settings, NULL);

    if (optind < argument_count) {
        return refuse("unexpected argument \"%s\"; a script needs -f, and \"serve\" comes first",
                      arguments[optind]);
    }
    if (options->is_server && options->socket_directory == NULL) {
        return refuse("serve needs --socket-dir DIR");
    }
    return true;
}
