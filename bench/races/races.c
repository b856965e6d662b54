#include "bench/races/races.h"

#include "bench/base/program.h"
#include "bench/database/database.h"
#include "bench/races/story.h"

#include <getopt.h>
#include <stdio.h>

static const char USAGE[] =
    "Usage: execlab-bench races [OPTION...]\n"
    "Pauses each statement at each of its injection points, runs each command there, and compares\n"
    "the outcome with the serial orders. Exits with 0 if all pass, 1 on a race, 2 on trouble.\n"
    "\n"
    "  --set NAME=VALUE  a strategy, a preset or another setting\n"
    "  --each-strategy   one verdict for each value of each strategy, on top of --set\n"
    "  --quick           only the commands marked \\quick, committed\n"
    "  --scenario NAME   a built-in scenario or a file; may be repeated (all that are built in)\n"
    "  --statement a,b   only these statements\n"
    "  --command a,b     only these commands, each as NAME or NAME:TABLE\n"
    "  --ending ENDING   only commit, rollback or late-commit\n"
    "  --point N         only the N-th point, with its story even if it passes\n"
    "  --list            the scenarios' statements and commands\n";

static const struct option OPTIONS[] = {
    {"command", required_argument, NULL, 'c'},
    {"each-strategy", no_argument, NULL, 'a'},
    {"ending", required_argument, NULL, 'e'},
    {"help", no_argument, NULL, 'h'},
    {"list", no_argument, NULL, 'l'},
    {"point", required_argument, NULL, 'p'},
    {"quick", no_argument, NULL, 'q'},
    {"scenario", required_argument, NULL, 'f'},
    {"set", required_argument, NULL, 's'},
    {"statement", required_argument, NULL, 't'},
    {0},
};

typedef int (*Action)(Arena *arena, const Selection *selection);

RaceVerdict races_verdict(Arena *arena, const List *settings, bool is_quick)
{
    Arena *scratch = arena_create_child(arena);
    Selection selection = {
        .settings = *settings,
        .scenarios = scenario_read_built_in(scratch),
        .is_quick = is_quick,
    };
    RaceVerdict verdict = exploration_run(scratch, &selection).verdict;
    if (verdict.trouble != NULL) {
        verdict.trouble = arena_copy_string(arena, verdict.trouble);
    }
    arena_destroy(scratch);
    return verdict;
}

static Exploration explore_or_fail(Arena *arena, const Selection *selection)
{
    Exploration exploration = exploration_run(arena, selection);
    if (exploration.verdict.finding == RACES_COULD_NOT_RUN) {
        program_fail("%s", exploration.verdict.trouble);
    }
    return exploration;
}

static int explore(Arena *arena, const Selection *selection)
{
    Exploration exploration = explore_or_fail(arena, selection);
    story_print_all(arena, selection, &exploration);
    return exploration.verdict.finding;
}

static int explore_each_strategy(Arena *arena, const Selection *selection)
{
    Link *link = database_connect(database_open_execlab(arena, &(List){0}, false));
    Result choices;
    if (!link_query(link, "SELECT setting || '=' || value FROM execlab_strategies", arena,
                    &choices)) {
        program_fail("%s", link->message);
    }

    RaceFinding finding = RACES_SAFE;
    list_for_each (const char, choice, &choices.cells) {
        Arena *scratch = arena_create_child(arena);
        Selection varied = *selection;
        varied.settings = (List){0};
        list_append_all(scratch, &varied.settings, &selection->settings);
        list_append(scratch, &varied.settings, definition_parse(scratch, choice, "the engine"));
        RaceVerdict verdict = explore_or_fail(scratch, &varied).verdict;
        printf("%-48s %-10s %d of %d schedules fail\n", choice,
               verdict.finding == RACES_SAFE ? "safe" : "race found", verdict.race_count,
               verdict.schedule_count);
        finding = verdict.finding == RACES_SAFE ? finding : RACES_FOUND;
        arena_destroy(scratch);
    }
    return finding;
}

static int list_scenarios(Arena *arena UNUSED, const Selection *selection)
{
    list_for_each (const Scenario, scenario, &selection->scenarios) {
        printf("--scenario %s\n", scenario->name);
        list_for_each (const RaceStatement, statement, &scenario->statements) {
            printf("  --statement %s\n", statement->name);
        }
        list_for_each (const RaceCommand, command, &scenario->commands) {
            printf("  --command %s\n", command->name);
        }
    }
    return 0;
}

static int print_usage(Arena *arena UNUSED, const Selection *selection UNUSED)
{
    fputs(USAGE, stdout);
    return 0;
}

static const char *parse_ending(const char *name)
{
    if (!name_is_among(name, ENDING_NAMES, ENDING_COUNT)) {
        program_fail("--ending cannot be \"%s\"; the choices are commit, rollback, late-commit",
                     name);
    }
    return name;
}

static void apply_option(Arena *arena, Selection *selection, Action *action, int option)
{
    switch (option) {
    case 'a':
        *action = explore_each_strategy;
        break;
    case 'c':
        definition_split_list(arena, optarg, &selection->commands);
        break;
    case 'e':
        selection->ending = parse_ending(optarg);
        break;
    case 'f':
        list_append(arena, &selection->scenarios, scenario_read(arena, optarg));
        break;
    case 'h':
        *action = print_usage;
        break;
    case 'l':
        *action = list_scenarios;
        break;
    case 'p':
        selection->point = definition_parse_number(optarg, 1, "--point");
        break;
    case 'q':
        selection->is_quick = true;
        break;
    case 's':
        list_append(arena, &selection->settings, definition_parse(arena, optarg, "--set"));
        break;
    case 't':
        definition_split_list(arena, optarg, &selection->statements);
        break;
    default:
        program_fail("see execlab-bench races --help");
    }
}

int races_command(Arena *arena, int argument_count, char **arguments)
{
    Selection selection = {.shows_progress = true};
    Action action = explore;
    int option;
    while ((option = getopt_long(argument_count, arguments, "h", OPTIONS, NULL)) != -1) {
        apply_option(arena, &selection, &action, option);
    }
    if (optind < argument_count) {
        program_fail("unexpected argument \"%s\"; a scenario needs --scenario", arguments[optind]);
    }
    if (selection.scenarios.count == 0) {
        selection.scenarios = scenario_read_built_in(arena);
    }
    return action(arena, &selection);
}
