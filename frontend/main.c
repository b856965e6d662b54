/* main.c: the `execlab` program: reads the command line, then runs the REPL or the server. */
#include "frontend/repl/repl.h"
#include "frontend/shell_word.h"
#include "frontend/wire/server.h"

#include <errno.h>
#include <getopt.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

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
    EXIT_USAGE = 2,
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

typedef struct CommandLine {
    const char *data_directory;
    List settings; /* "name=value", and NULL at the end. */
    bool is_server;
    const char *socket_directory;
    int port;
    ReplOptions repl;
} CommandLine;

PRINTF_FORMAT(1, 2) _Noreturn static void refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("execlab: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\nTry \"execlab --help\".\n", stderr);
    va_end(arguments);
    exit(EXIT_USAGE);
}

static void take_assignment(Arena *arena, const char *option, List *assignments)
{
    if (optarg[0] == '=' || strchr(optarg, '=') == NULL) {
        refuse("%s needs NAME=VALUE, not \"%s\"", option, optarg);
    }
    list_append(arena, assignments, optarg);
}

static const char *long_name(int code)
{
    const struct option *option = LONG_OPTIONS;
    while (option->name != NULL && option->val != code) {
        option++;
    }
    return option->name;
}

static void take_repl_option(Arena *arena, int code, ReplOptions *repl)
{
    if (code == 'c' || code == 'f') {
        ReplAction action = {.is_file = code == 'f', .text = optarg};
        list_append(arena, &repl->actions, arena_copy(arena, &action, sizeof action));
    } else if (code == 'v') {
        take_assignment(arena, "-v", &repl->variables);
    } else if (code == 'q') {
        list_append(arena, &repl->variables, "QUIET=on");
    } else if (code == 'U') {
        repl->user = optarg;
    } else if (code == 't') {
        repl->style.is_rows_only = true;
    } else {
        repl->style.format = code == OPTION_CSV ? PRINT_CSV : PRINT_UNALIGNED;
    }
}

static void take_option(Arena *arena, int code, CommandLine *line)
{
    bool is_for_server = code == OPTION_SOCKET_DIRECTORY || code == OPTION_PORT;
    if (code == OPTION_DATA) {
        if (*optarg == '\0') {
            refuse("--data needs a directory");
        }
        line->data_directory = optarg;
    } else if (code == OPTION_SET) {
        take_assignment(arena, "--set", &line->settings);
    } else if (is_for_server != line->is_server) {
        refuse("--%s is %s for \"execlab serve\"", long_name(code), is_for_server ? "only" : "not");
    } else if (code == OPTION_SOCKET_DIRECTORY) {
        line->socket_directory = optarg;
    } else if (code == OPTION_PORT) {
        char *end = NULL;
        long port = strtol(optarg, &end, 10);
        if (*end != '\0' || port < 1 || port > UINT16_MAX) {
            refuse("--port needs a number from 1 to %d, not \"%s\"", UINT16_MAX, optarg);
        }
        line->port = (int)port;
    } else {
        take_repl_option(arena, code, &line->repl);
    }
}

/* Exits after --help, --version or a mistake. */
static CommandLine read_command_line(Arena *arena, int count, char **arguments)
{
    CommandLine line = {.port = DEFAULT_PORT};
    line.is_server = count > 1 && strcmp(arguments[1], "serve") == 0;
    optind = line.is_server ? 2 : 1;

    int code;
    while ((code = getopt_long(count, arguments, ":c:f:v:U:AtqhV", LONG_OPTIONS, NULL)) > 0) {
        if (code == 'h' || code == 'V') {
            fputs(code == 'h' ? HELP : "execlab " EXECLAB_VERSION "\n", stdout);
            exit(EXIT_SUCCESS);
        } else if (code == ':') {
            refuse("%s needs a value", arguments[optind - 1]);
        } else if (code == '?' && optopt != 0 && long_name(optopt) == NULL) {
            refuse("unknown option -%c", optopt);
        } else if (code == '?') {
            refuse("unknown option %s", arguments[optind - 1]);
        }
        take_option(arena, code, &line);
    }
    list_append(arena, &line.settings, NULL);

    if (optind < count) {
        refuse("unexpected argument \"%s\"; a script needs -f, and \"serve\" comes first",
               arguments[optind]);
    }
    if (line.is_server && line.socket_directory == NULL) {
        refuse("serve needs --socket-dir DIR");
    }
    return line;
}

/*
 * Every thread inherits this mask, so these signals arrive only through the descriptor, and the
 * program always gets to close the engine and remove a temporary database.
 */
static int redirect_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);

    struct sigaction on_hang_up;
    sigaction(SIGHUP, NULL, &on_hang_up);
    if (on_hang_up.sa_handler != SIG_IGN) { /* As it is under nohup. */
        sigaddset(&signals, SIGHUP);
    }
    pthread_sigmask(SIG_BLOCK, &signals, NULL);

    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

static int run(Arena *arena, const CommandLine *line, int signals)
{
    Listener *listener = NULL;
    if (line->is_server) {
        const char *failure = server_listen(arena, line->socket_directory, line->port, &listener);
        if (failure != NULL) {
            fprintf(stderr, "execlab: %s\n", failure);
            return EXIT_FAILURE;
        }
    } else if (setlocale(LC_CTYPE, "") == NULL || MB_CUR_MAX == 1) {
        /* Text is always UTF-8. The locale only tells how wide a character is on the terminal. */
        setlocale(LC_CTYPE, "C.UTF-8");
    }

    ExeclabReport *error = NULL;
    const char *const *settings = (const char *const *)line->settings.items;
    ExeclabEngine *engine = execlab_open(line->data_directory, settings, &error);
    int status = EXIT_FAILURE;
    if (engine != NULL && line->is_server) {
        printf("execlab %s is ready; Ctrl-C stops it. Connect with:\n", execlab_version());
        printf("  psql -h %s -p %d -U postgres\n", shell_word(arena, listener->directory),
               line->port);
        fflush(stdout);
        server_run(engine, listener, signals);
        status = EXIT_SUCCESS;
    } else if (engine != NULL) {
        status = repl_run(arena, engine, &line->repl, signals, &error);
    }
    if (error != NULL) {
        psql_output_report(stderr, VERBOSITY_DEFAULT, error, NULL);
    }
    execlab_free_report(error);
    execlab_close(engine);
    return status;
}

int main(int argument_count, char **arguments)
{
    int signals = redirect_signals();
    if (signals < 0) {
        fprintf(stderr, "execlab: could not watch for signals: %s\n", strerror(errno));
        return EXIT_FAILURE;
    }

    Arena *arena = arena_create(NULL);
    CommandLine line = read_command_line(arena, argument_count, arguments);
    int status = run(arena, &line, signals);
    arena_destroy(arena);
    close(signals);
    return status;
}
