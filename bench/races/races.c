#include "bench/races/races.h"

#include "bench/base/tool.h"
#include "bench/database/database.h"
#include "bench/races/story.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

static const char USAGE[] =
    "Usage: execlab-bench races [OPTION...]\n"
    "Pauses each statement at each of its injection points, runs each command there, and compares\n"
    "the outcome with the serial orders. Exits with 0 if all pass, 1 on a race, 2 on trouble.\n"
    "\n"
    "  --set NAME=VALUE     a strategy, a preset or another setting\n"
    "  --each-strategy      one verdict for each value of each strategy, on top of --set\n"
    "  --postgres CONNINFO  a running server, in a scratch schema; lock waits are the points\n"
    "  --allow SQLSTATE     admit and count failures with this error; may be repeated\n"
    "  --quick              only the statements and commands marked \\quick, committed\n"
    "  --depth a,b          all pairs at these depths: plain, replan, two-commands, inside,\n"
    "                       repeatable-read, held-locks, overflow, all\n"
    "                       (plain, and a sample of the others)\n"
    "  --first              stop at the first race\n"
    "  --scenario NAME      a built-in scenario or a file; may be repeated (all that are built "
    "in)\n"
    "  --statement a,b      only these statements\n"
    "  --command a,b        only these commands, each as NAME or NAME:TABLE\n"
    "  --ending ENDING      only commit, rollback or late-commit\n"
    "  --point N            only the N-th point, with its story even if it passes\n"
    "  --opening NAME@N     only this command as the first of two, at the N-th point\n"
    "  --omit N             leave out the command's N-th statement; may be repeated\n"
    "  --pairs              name the table of each command in the summary\n"
    "  --list               the scenarios' statements, and the commands for each\n";

static const struct option OPTIONS[] = {
    {"allow", required_argument, NULL, 'w'},
    {"command", required_argument, NULL, 'c'},
    {"depth", required_argument, NULL, 'd'},
    {"each-strategy", no_argument, NULL, 'a'},
    {"ending", required_argument, NULL, 'e'},
    {"first", no_argument, NULL, '1'},
    {"help", no_argument, NULL, 'h'},
    {"list", no_argument, NULL, 'l'},
    {"omit", required_argument, NULL, 'm'},
    {"opening", required_argument, NULL, 'o'},
    {"pairs", no_argument, NULL, 'r'},
    {"point", required_argument, NULL, 'p'},
    {"postgres", required_argument, NULL, 'g'},
    {"quick", no_argument, NULL, 'q'},
    {"scenario", required_argument, NULL, 'f'},
    {"set", required_argument, NULL, 's'},
    {"statement", required_argument, NULL, 't'},
    {0},
};

static Exploration succeed_or_fail(Exploration exploration)
{
    if (exploration.trouble != NULL) {
        tool_fail("%s", exploration.trouble);
    }
    return exploration;
}

/* This and the next return the exit status. */
static int explore(Arena *arena, const Selection *selection)
{
    Exploration exploration = succeed_or_fail(exploration_run(arena, selection));
    story_print_all(arena, selection, &exploration);
    return exploration.race_count > 0;
}

static int explore_each_strategy(Arena *arena, const Selection *selection)
{
    Link *link = database_connect(database_open_execlab(arena, &(List){0}, false));
    Result choices;
    if (!link_query(link, "SELECT setting || '=' || value FROM execlab_strategies", arena,
                    &choices)) {
        tool_fail("%s", link->message);
    }

    bool has_race = false;
    list_for_each (const char, choice, &choices.cells) {
        Arena *scratch = arena_create_child(arena);
        Selection varied = *selection;
        varied.settings = (List){0};
        list_append_all(scratch, &varied.settings, &selection->settings);
        list_append(scratch, &varied.settings, definition_parse(scratch, choice, "the engine"));
        Exploration verdict = succeed_or_fail(exploration_run(scratch, &varied));
        printf("%-48s %-10s %d of %d schedules fail\n", choice,
               verdict.race_count == 0 ? "safe" : "race found", verdict.race_count,
               verdict.schedule_count);
        has_race |= verdict.race_count > 0;
        arena_destroy(scratch);
    }
    return has_race;
}

static int list_scenarios(Arena *arena, const Selection *selection)
{
    List subjects = succeed_or_fail(exploration_survey(arena, selection)).subjects;
    list_for_each (const Subject, subject, &subjects) {
        printf("--scenario %s --statement %s\n", subject->scenario->name, subject->statement->name);
        list_for_each (const RaceCommand, command, &subject->commands) {
            printf("  --command %s\n", command->name);
        }
    }
    return 0;
}

static void parse_opening(Arena *arena, Selection *selection, const char *text)
{
    const char *mark = strrchr(text, '@');
    if (mark == NULL) {
        tool_fail("--opening needs a command and a point, as in create-index:items_1@1");
    }
    selection->opening = arena_copy_substring(arena, text, mark - text);
    selection->opening_point = definition_parse_number(mark + 1, 1, "--opening");
}

static uint64_t parse_omission(const char *text)
{
    int64_t position = definition_parse_number(text, 1, "--omit");
    if (position > MOST_OMISSIONS) {
        tool_fail("--omit can name only the first %d statements", MOST_OMISSIONS);
    }
    return UINT64_C(1) << (position - 1);
}

static void parse_server(Selection *selection, const char *conninfo)
{
    if (selection->server != NULL) {
        tool_fail("--postgres is given twice; explore one server at a time");
    }
    if (!link_is_conninfo(conninfo)) {
        tool_fail("the connection string is malformed; it may hold a password, so it is not shown");
    }
    selection->server = conninfo;
}

static void apply_option(Arena *arena, Selection *selection, int option)
{
    switch (option) {
    case '1':
        selection->stops_at_first_race = true;
        break;
    case 'c':
        definition_split_list(arena, optarg, &selection->commands);
        break;
    case 'd':
        definition_split_list(arena, optarg, &selection->depths);
        break;
    case 'e':
        definition_parse_choice(arena, optarg, "commit, rollback, late-commit", strcmp, "--ending");
        selection->ending = optarg;
        break;
    case 'f':
        list_append(arena, &selection->scenarios, scenario_read(arena, optarg));
        break;
    case 'g':
        parse_server(selection, optarg);
        break;
    case 'm':
        selection->omitted |= parse_omission(optarg);
        break;
    case 'o':
        parse_opening(arena, selection, optarg);
        break;
    case 'p':
        selection->point = definition_parse_number(optarg, 1, "--point");
        break;
    case 'q':
        selection->is_quick = true;
        break;
    case 'r':
        selection->lists_pairs = true;
        break;
    case 's':
        list_append(arena, &selection->settings, definition_parse(arena, optarg, "--set"));
        break;
    case 't':
        definition_split_list(arena, optarg, &selection->statements);
        break;
    case 'w':
        list_append(arena, &selection->allowed, scenario_parse_sqlstate(optarg, "--allow"));
        break;
    default:
        assert(false);
    }
}

static void check_depths(const Selection *selection)
{
    list_for_each (const char, name, &selection->depths) {
        if (strcmp(name, "all") != 0 && !name_is_among(name, DEPTH_NAMES, DEPTH_COUNT)) {
            tool_fail("--depth cannot be \"%s\"; the choices are plain, replan, two-commands, "
                      "inside, repeatable-read, held-locks, overflow, all",
                      name);
        }
        if (selection->server != NULL && strcmp(name, DEPTH_NAMES[DEPTH_PLAIN]) != 0) {
            tool_fail("--depth %s needs injection points, which --postgres does not use", name);
        }
    }
    if (selection->opening != NULL && selection->depths.count == 0) {
        tool_fail("--opening needs --depth replan or --depth two-commands");
    }
}

int races_command(Arena *arena, int argument_count, char **arguments)
{
    Selection selection = {.shows_progress = true};
    int action = 0;
    int option;
    while ((option = getopt_long(argument_count, arguments, ":h", OPTIONS, NULL)) != -1) {
        if (option == '?' || option == ':') {
            tool_refuse_option(option, arguments[optind - 1], "execlab-bench races");
        }
        if (option == 'a' || option == 'h' || option == 'l') {
            action = option;
        } else {
            apply_option(arena, &selection, option);
        }
    }
    if (optind < argument_count) {
        tool_fail("unexpected argument, not shown since it may hold a password; a scenario "
                  "needs --scenario, and a connection string needs quotes");
    }
    check_depths(&selection);
    database_warn_of_undone_strategies(&selection.settings, 0, true);
    if (selection.scenarios.count == 0) {
        selection.scenarios = scenario_read_built_in(arena);
    }
    switch (action) {
    case 'a':
        return explore_each_strategy(arena, &selection);
    case 'h':
        fputs(USAGE, stdout);
        return 0;
    case 'l':
        return list_scenarios(arena, &selection);
    default:
        return explore(arena, &selection);
    }
}
