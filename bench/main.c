/* main.c: execlab-bench, which sweeps studies and explores races, and its small commands. */
#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "bench/database/database.h"
#include "bench/races/races.h"
#include "bench/study/built_in.h"
#include "bench/subcommands.h"
#include "frontend/execlab.h"
#include "frontend/script/psql_output.h"
#include "frontend/shell_word.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char USAGE[] =
    "Usage: execlab-bench STUDY[/EXPERIMENT] [OPTION...]   sweep a built-in study, or a folder\n"
    "       execlab-bench list                             studies, variants and strategies\n"
    "       execlab-bench new NAME                         write a study to start from\n"
    "       execlab-bench compare OLD.csv NEW.csv          show what changed between two sweeps\n"
    "       execlab-bench races [OPTION...]                explore races with DDL; see its --help\n"
    "\n"
    "Options of a sweep:\n"
    "  --all                      run every experiment, not only the first\n"
    "  --sizes 0,10               the sizes to measure\n"
    "  --variants a,b             the study's variants, or presets\n"
    "  --set NAME=VALUE           a setting for every variant\n"
    "  -v, --variable NAME=VALUE  a variable for the scripts\n"
    "  --quick                    less data and fewer rounds\n"
    "  --rounds N                 how often each point is measured\n"
    "  --seed N                   for the keys and the order (1)\n"
    "  --clients N                connections that run at once\n"
    "  --budget SECONDS           add rounds for what is undecided until then (70)\n"
    "  --time-limit SECONDS       give up a point whose pass takes longer (10)\n"
    "  --build NAME=BINDIR        also measure a throwaway server of that PostgreSQL build\n"
    "  --server NAME=CONNINFO     also measure that running server, in scratch databases\n"
    "  --postgres CONNINFO        the same, for the study's own PostgreSQL variants\n"
    "  --instructions             also count instructions, and list the functions that grow\n"
    "  --format FORMAT            table, csv or markdown, on standard output\n"
    "  --out DIR                  also write report.html, plots, the CSV and text for a mail\n"
    "  --help, --version\n";

static void list_study(const Study *study)
{
    printf("%s: %s\n  Experiments:\n", study->name, study->title);
    list_for_each (const Experiment, experiment, &study->experiments) {
        printf("    %-24s %s\n", experiment->name, experiment->title);
    }
    puts("  Variants, besides the presets:");
    list_for_each (const Variant, variant, &study->variants) {
        printf("    %-24s %s\n", variant->name,
               variant->description != NULL ? variant->description : "");
    }
    putchar('\n');
}

static int command_list(Arena *arena, int argument_count, char **arguments)
{
    if (argument_count > 1) {
        tool_fail("list takes no argument such as \"%s\"", arguments[1]);
    }
    List studies = built_in_studies(arena);
    list_for_each (const Study, study, &studies) {
        list_study(study);
    }

    Link *link = database_connect(database_open_execlab(arena, &(List){0}, false));
    Result strategies;
    if (!link_query(link, "SELECT * FROM execlab_strategies", arena, &strategies)) {
        tool_fail("%s", link->message);
    }
    psql_output_result(stdout, &(PrintStyle){.format = PRINT_ALIGNED}, "Strategies", &strategies);
    return 0;
}

static const char *const TEMPLATE_FILES[] = {"study.ini", "setup.sql", "run.sql"};

static int command_new(Arena *arena, int argument_count, char **arguments)
{
    if (argument_count != 2 || arguments[1][0] == '-') {
        tool_fail("new takes the name of the folder to create");
    }
    const char *folder = arguments[1];
    for (int i = 0; i < ARRAY_LENGTH(TEMPLATE_FILES); i++) {
        if (access(arena_format(arena, "%s/%s", folder, TEMPLATE_FILES[i]), F_OK) == 0) {
            tool_fail("%s/%s already exists", folder, TEMPLATE_FILES[i]);
        }
    }

    io_create_folder(arena, folder);
    for (int i = 0; i < ARRAY_LENGTH(TEMPLATE_FILES); i++) {
        const char *source =
            built_in_path(arena, arena_format(arena, "template/%s", TEMPLATE_FILES[i]));
        const char *text = io_read_text(arena, source);
        const char *path = arena_format(arena, "%s/%s", folder, TEMPLATE_FILES[i]);
        FILE *file = io_begin(path);
        fputs(text, file);
        io_finish(file, path);
    }

    /* As a path, it cannot be taken for a command such as "list". */
    const char *study = strchr(folder, '/') != NULL ? folder : arena_format(arena, "./%s", folder);
    printf("Wrote study.ini, setup.sql and run.sql in %s. To run them: execlab-bench %s --quick\n",
           folder, shell_word(arena, study));
    return 0;
}

static const struct {
    const char *name;
    int (*run)(Arena *arena, int argument_count, char **arguments);
} COMMANDS[] = {
    {"compare", command_compare},
    {"list", command_list},
    {"new", command_new},
    {"races", races_command},
};

static int run_command(Arena *arena, int argument_count, char **arguments)
{
    for (int i = 0; i < ARRAY_LENGTH(COMMANDS); i++) {
        if (strcmp(arguments[1], COMMANDS[i].name) == 0) {
            return COMMANDS[i].run(arena, argument_count - 1, arguments + 1);
        }
    }
    return command_sweep(arena, argument_count, arguments);
}

int main(int argument_count, char **arguments)
{
    if (argument_count < 2) {
        fputs(USAGE, stderr);
        return EXIT_TROUBLE;
    }
    for (int i = 1; i < argument_count && strcmp(arguments[1], "races") != 0; i++) {
        if (strcmp(arguments[i], "--help") == 0 || strcmp(arguments[i], "-h") == 0) {
            fputs(USAGE, stdout);
            return 0;
        }
        if (strcmp(arguments[i], "--version") == 0) {
            printf("execlab-bench %s\n", execlab_version());
            return 0;
        }
    }

    int status = run_command(tool_start(), argument_count, arguments);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        tool_fail("cannot write to standard output");
    }
    return status;
}
