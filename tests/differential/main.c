/* main.c: the differential tester, which compares execlab's answers with PostgreSQL's. */
#include "tests/differential/generator.h"
#include "tests/differential/peers.h"
#include "tests/differential/shrink.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: differential [OPTION]... [FILE]...\n"
    "Runs each FILE, which has one statement a line, and then random scripts, on execlab and on\n"
    "the PostgreSQL that PGHOST names; with_postgres.sh starts one. Prints each difference as a\n"
    "short script. Exits with 0 if there is none, 1 if there is, and 2 if it could not run.\n\n"
    "  --statements N  generate at least N statements (default 0)\n"
    "  --seed N        the first script's seed; the next has N + 1 (default 1)\n"
    "  --no-shrink     print only the statement that differs\n"
    "  --verbose       print every statement with its answer\n";

typedef struct Options {
    uint64_t seed;
    uint64_t statements;
    bool shrinks;
    bool is_verbose;
} Options;

_Noreturn static void exit_with_usage(void)
{
    fputs(usage, stderr);
    exit(2);
}

static uint64_t read_number(const char *text)
{
    char *end;
    uint64_t number = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end != '\0') {
        exit_with_usage();
    }
    return number;
}

static Options read_options(int count, char **arguments)
{
    static const struct option known[] = {
        {"statements", required_argument, NULL, 'n'},
        {"seed", required_argument, NULL, 's'},
        {"no-shrink", no_argument, NULL, 'k'},
        {"verbose", no_argument, NULL, 'v'},
        {0},
    };
    Options options = {.seed = 1, .shrinks = true};
    for (;;) {
        switch (getopt_long(count, arguments, "", known, NULL)) {
        case 'n':
            options.statements = read_number(optarg);
            break;
        case 's':
            options.seed = read_number(optarg);
            break;
        case 'k':
            options.shrinks = false;
            break;
        case 'v':
            options.is_verbose = true;
            break;
        case -1:
            return options;
        default:
            exit_with_usage();
        }
    }
}

static bool replay_file(Comparison comparison, Arena *arena, const char *path)
{
    FILE *file = fopen(path, "r");
    if (file == NULL) {
        perror(path);
        return false;
    }
    List script = {0};
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) >= 0) {
        list_append(arena, &script, arena_copy_substring(arena, line, strcspn(line, "\r\n")));
    }
    free(line);
    fclose(file);

    comparison.keeps_going = true;
    Verdict verdict = compare_script(&comparison, &script);
    if (verdict.line != NO_DIFFERENCE) {
        printf("%s:%d: the first difference\n%s\n", path, verdict.line + 1, verdict.report);
    }
    return verdict.line == NO_DIFFERENCE;
}

static void print_difference(const Options *options, const char *database, Arena *arena,
                             List script, Verdict verdict)
{
    if (options->shrinks) {
        shrink_script(&(Comparison){.database = database}, arena, &script, &verdict);
    }
    for (int i = options->shrinks ? 0 : verdict.line; i <= verdict.line; i++) {
        puts(script.items[i]);
    }
    puts(verdict.report);
}

static bool server_is_recent(void)
{
    PGconn *connection = postgres_connect(NULL);
    bool is_recent = PQserverVersion(connection) >= 180000;
    PQfinish(connection);
    return is_recent;
}

/* Returns how many of them showed a difference. */
static int run_random_scripts(const Options *options, const Comparison *comparison, Arena *arena)
{
    uint64_t statements = 0;
    uint64_t failures = 0;
    int differences = 0;
    uint64_t seed = options->seed;
    bool is_recent = server_is_recent();
    for (; statements < options->statements; seed++) {
        arena_reset(arena);
        List script = generate_script(arena, seed, is_recent);
        Verdict verdict = compare_script(comparison, &script);
        statements += verdict.statements;
        failures += verdict.failures;
        if (verdict.line != NO_DIFFERENCE) {
            differences++;
            printf("-- seed %" PRIu64 "\n", seed);
            print_difference(options, comparison->database, arena, script, verdict);
        }
    }
    printf("-- %" PRIu64 " random statements, of which %" PRIu64 " failed alike; %d of %" PRIu64
           " scripts differed\n",
           statements, failures, differences, seed - options->seed);
    return differences;
}

/* On its own connection, which a child process must not inherit. It may fail. */
static void administer(Arena *arena, const char *sql)
{
    PGconn *connection = postgres_connect(NULL);
    postgres_answer(arena, connection, sql);
    PQfinish(connection);
}

int main(int count, char **arguments)
{
    Options options = read_options(count, arguments);
    if (optind == count && options.statements == 0) {
        exit_with_usage();
    }
    char database[NAME_SIZE];
    snprintf(database, sizeof database, "differential_%d", (int)getpid());
    Comparison comparison = {.database = database, .is_verbose = options.is_verbose};

    Arena *arena = arena_create(NULL);
    administer(arena, "CREATE ROLE " GUEST_ROLE);
    administer(arena, arena_format(
                          arena, "CREATE DATABASE %s TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'",
                          database));
    int differences = 0;
    for (int i = optind; i < count; i++) {
        differences += !replay_file(comparison, arena, arguments[i]);
    }
    differences += run_random_scripts(&options, &comparison, arena);
    administer(arena, arena_format(arena, "DROP DATABASE %s (FORCE)", database));
    administer(arena, "DROP ROLE " GUEST_ROLE);
    arena_destroy(arena);
    return differences == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
