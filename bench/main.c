/* main.c: execlab-bench, which sweeps studies and explores races. */
#include "bench/base/tool.h"
#include "bench/races/races.h"
#include "bench/subcommands.h"
#include "frontend/execlab.h"

#include <stdio.h>
#include <string.h>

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
