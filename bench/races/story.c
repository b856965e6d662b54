#include "bench/races/story.h"

#include "engine/base/text_buffer.h"
#include "frontend/shell_word.h"

#include <stdio.h>
#include <string.h>

enum {
    PAGE_WIDTH = 100,
    LEFT_COLUMN = 2,
    RIGHT_COLUMN = 52,
    COLUMN_WIDTH = 47,
    NAMES_COLUMN = 4,
    VALUE_COLUMN = 16
};

/* Prints the label, and beside it the text, broken at blanks to fit between two columns. */
static void print_wrapped(const char *label, int left, int right, const char *text)
{
    while (*text != '\0') {
        int length = (int)strcspn(text, "\n");
        if (length > right - left) {
            const char *blank = memrchr(text, ' ', right - left + 1);
            length = blank != NULL ? (int)(blank - text) : (int)strcspn(text, " \n");
        }
        printf("%-*s%.*s\n", left, label, length, text);
        label = "";
        text += length;
        text += strspn(text, " \n");
    }
}

static void print_field(const char *label, const char *text)
{
    print_wrapped(label, VALUE_COLUMN, PAGE_WIDTH, text);
}

static void print_events(const Schedule *schedule)
{
    printf("\n%*s%-*sCOMMAND\n", LEFT_COLUMN, "", RIGHT_COLUMN - LEFT_COLUMN, "STATEMENT");
    list_for_each (const Event, event, &schedule->events) {
        int left = event->is_of_command ? RIGHT_COLUMN : LEFT_COLUMN;
        print_wrapped("", left, left + COLUMN_WIDTH, event->text);
    }
}

static const char *describe_answer(Arena *arena, Answer answer)
{
    if (answer.message == NULL) {
        return answer.result;
    }
    return arena_format(arena, "%s: %s", answer.result, answer.message);
}

/* Whether the schedule's outcome was compared with this one, and not only after a failure. */
static bool is_expected(const Window *window, const SerialRun *serial)
{
    return serial->omitted == 0 && serial->commits == (window->last->ending != ENDING_ROLLBACK);
}

static bool has_line(Arena *arena, const RaceOutcome *outcome, const char *framed_line)
{
    return strstr(arena_format(arena, "\n%s\n", outcome->contents), framed_line) != NULL;
}

/* The lines of `contents` that are missing from one of the story's outcomes. */
static const char *disputed_lines(Arena *arena, const char *contents, const Window *window)
{
    TextBuffer disputed = text_buffer(arena);
    char *rest = arena_copy_string(arena, contents);
    while (rest != NULL) {
        const char *line = arena_format(arena, "\n%s\n", strsep(&rest, "\n"));
        bool is_in_all = has_line(arena, &window->last->outcome, line);
        list_for_each (const SerialRun, serial, &window->pair->serial_runs) {
            is_in_all &= !is_expected(window, serial) || has_line(arena, &serial->outcome, line);
        }
        text_buffer_append(&disputed, is_in_all ? "" : line + 1);
    }
    return disputed.data;
}

static void print_outcome(Arena *arena, const char *title, const RaceOutcome *outcome,
                          const Window *window)
{
    printf("\n  %s\n", title);
    print_field("    statement", describe_answer(arena, outcome->statement));
    if (outcome->opening.result != NULL) {
        print_field("    opening", describe_answer(arena, outcome->opening));
    }
    print_field("    command", describe_answer(arena, outcome->command));
    print_field("    contents", disputed_lines(arena, outcome->contents, window));
    if (outcome->fault != NULL) {
        print_field("    corrupt", outcome->fault);
    }
    print_field("    next time", describe_answer(arena, outcome->repeat));
}

static void print_option(Arena *arena, const char *option, const char *value)
{
    printf(" %s %s", option, shell_word(arena, value));
}

static void print_replay(Arena *arena, const Selection *selection, const Window *window)
{
    const Course *course = window->pair->course;
    const Duel *duel = course->duel;
    fputs("\n  Replay:\n    execlab-bench races", stdout);
    if (selection->server != NULL) {
        fputs(" --postgres \"$CONNINFO\"", stdout); /* The string itself may hold a password. */
    }
    list_for_each (const Definition, setting, &selection->settings) {
        print_option(arena, "--set", arena_format(arena, "%s=%s", setting->name, setting->value));
    }
    print_option(arena, "--scenario", duel->subject->scenario->name);
    print_option(arena, "--statement", duel->subject->statement->name);
    print_option(arena, "--command", window->pair->command->name);
    for (uint64_t left = window->pair->command->omitted; left != 0; left &= left - 1) {
        printf(" --omit %d", __builtin_ctzll(left) + 1);
    }
    if (duel->depth != DEPTH_PLAIN) {
        print_option(arena, "--depth", DEPTH_NAMES[duel->depth]);
    }
    if (course->opening != NULL) {
        print_option(arena, "--opening",
                     arena_format(arena, "%s@%d", course->opening->name, course->opening_point));
    }
    print_option(arena, "--ending", ENDING_NAMES[window->last->ending]);
    printf(" --point %d\n\n", window->last->point.number);
}

static void print_story(Arena *arena, const Selection *selection, const Window *window)
{
    print_events(window->last);
    print_outcome(arena, "What happened:", &window->last->outcome, window);
    const char *lead = "Expected";
    list_for_each (const SerialRun, serial, &window->pair->serial_runs) {
        if (is_expected(window, serial)) {
            print_outcome(arena, arena_format(arena, "%s, %s:", lead, serial->order->title),
                          &serial->outcome, window);
            lead = "Or";
        }
    }
    print_replay(arena, selection, window);
}

static const char *list_names(Arena *arena, const List *names)
{
    return names->count == 0 ? "none" : text_list_join(arena, names, ", ");
}

static const Duel *duel_of(const Window *window)
{
    return window->pair->course->duel;
}

/*
 * A clash is all the races of one statement with one command, told by the window that says most
 * about the cause. The first is the shallowest. A late ending is tried at one point only.
 */
static void add_to_clashes(Arena *arena, List *clashes, const Window *window)
{
    list_for_each (Window, clash, clashes) {
        if (duel_of(clash)->subject == duel_of(window)->subject &&
            clash->pair->command == window->pair->command) {
            bool is_better = clash->pair == window->pair && window->last->ending == ENDING_COMMIT;
            clash->last = is_better ? window->last : clash->last;
            clash->schedule_count += window->schedule_count;
            return;
        }
    }
    list_append(arena, clashes, arena_copy(arena, window, sizeof(Window)));
}

/* Lasting damage makes the best story, and after that the fewest lines. */
static bool is_better_example(const Window *window, const Window *example)
{
    bool is_corrupt = window->last->outcome.fault != NULL;
    if (is_corrupt != (example->last->outcome.fault != NULL)) {
        return is_corrupt;
    }
    return window->last->events.count < example->last->events.count;
}

static const char *name_command(Arena *arena, const Selection *selection,
                                const RaceCommand *command)
{
    const char *name = command->name;
    return selection->lists_pairs ? name : arena_copy_substring(arena, name, strcspn(name, ":"));
}

/* Prints the races that share the first one's cause, and returns the others. */
static List print_group(Arena *arena, const Selection *selection, const List *clashes, int number)
{
    const Window *example = clashes->items[0];
    List statements = {0};
    List commands = {0};
    int schedule_count = 0;
    List others = {0};
    list_for_each (const Window, window, clashes) {
        /* A window closes when the statement takes the step that it should have taken sooner. */
        if (strcmp(window->last->point.name, example->last->point.name) != 0) {
            list_append(arena, &others, window);
            continue;
        }
        schedule_count += window->schedule_count;
        text_list_add_once(arena, &statements, duel_of(window)->subject->statement->name);
        text_list_add_once(arena, &commands, name_command(arena, selection, window->pair->command));
        example = is_better_example(window, example) ? window : example;
    }

    printf("Race %d: a command that runs as late as %s\n", number, example->last->point.label);
    print_field("  schedules", arena_format(arena, "%d", schedule_count));
    print_field("  statements", list_names(arena, &statements));
    print_field("  commands", list_names(arena, &commands));
    print_story(arena, selection, search_shrink(arena, example));
    return others;
}

/* A pair whose two orders end alike can fail only by corruption, or by an answer of neither. */
static void print_telling_pairs(Arena *arena, const Selection *selection,
                                const Exploration *exploration)
{
    puts("Commands whose two serial orders can be told apart, for each statement:");
    list_for_each (const Subject, subject, &exploration->subjects) {
        List names = {0};
        list_for_each (const Pair, pair, &exploration->pairs) {
            if (pair->course->duel->subject == subject && pair->is_telling) {
                text_list_add_once(arena, &names, name_command(arena, selection, pair->command));
            }
        }
        printf("  %s, %s%s\n", subject->scenario->name, subject->statement->name,
               subject->touches_rows ? "" : " (touches no row)");
        print_wrapped("", NAMES_COLUMN, PAGE_WIDTH, list_names(arena, &names));
    }
}

static void print_reach(Arena *arena, const Selection *selection, const Exploration *exploration)
{
    if (selection->server != NULL) {
        puts("Not reached on a server: any window that does not begin with a wait for a table");
        return;
    }
    List reached = {0};
    list_append(arena, &reached, WAKING_POINT);
    list_for_each (const Pair, pair, &exploration->pairs) {
        list_for_each (const RacePoint, point, &pair->course->points) {
            text_list_add_once(arena, &reached, point->name);
        }
    }
    List unreached = {0};
    for (int i = 0; execlab_injection_name(i) != NULL; i++) {
        if (!text_list_contains(&reached, execlab_injection_name(i))) {
            list_append(arena, &unreached, execlab_injection_name(i));
        }
    }
    printf("Points never reached: %s\n", list_names(arena, &unreached));
}

static void print_counts(const Selection *selection, const Exploration *exploration)
{
    int by_depth[DEPTH_COUNT] = {0};
    Pair sum = {0};
    int telling_count = 0;
    list_for_each (const Pair, pair, &exploration->pairs) {
        by_depth[pair->course->duel->depth] += pair->schedule_count;
        sum.skipped_count += pair->skipped_count;
        sum.clean_failure_count += pair->clean_failure_count;
        telling_count += pair->is_telling;
    }
    printf("Pairs of a statement and a command: %d\n", exploration->pairs.count);
    printf("Pairs that tell the orders apart: %d\n", telling_count);
    printf("Distinct schedules: %d\n", exploration->schedule_count);
    for (Depth depth = 0; depth < DEPTH_COUNT; depth++) {
        if (by_depth[depth] > 0) {
            printf("  %s: %d\n", DEPTH_NAMES[depth], by_depth[depth]);
        }
    }
    printf("Clean failures among them: %d\n", sum.clean_failure_count);
    printf("Skipped as equivalent: %d\n", sum.skipped_count);
    list_for_each (const char, sqlstate, &selection->allowed) {
        int count = 0;
        list_for_each (const char, failure, &exploration->allowed_failures) {
            count += failure == sqlstate;
        }
        printf("Allowed failures with %s: %d\n", sqlstate, count);
    }
}

void story_print_all(Arena *arena, const Selection *selection, const Exploration *exploration)
{
    List races = {0};
    list_for_each (const Pair, pair, &exploration->pairs) {
        list_for_each (const Window, window, &pair->races) {
            add_to_clashes(arena, &races, window);
        }
        list_for_each (const Window, window, &pair->passes) {
            puts("This schedule passes.");
            print_story(arena, selection, window);
        }
    }
    int cause_count = 0;
    while (races.count > 0) {
        cause_count++;
        races = print_group(arena, selection, &races, cause_count);
    }
    print_telling_pairs(arena, selection, exploration);
    print_counts(selection, exploration);
    print_reach(arena, selection, exploration);
    if (exploration->race_count == 0) {
        puts("Verdict: safe in these schedules");
    } else {
        printf("Verdict: race found (failed schedules: %d, causes: %d)\n", exploration->race_count,
               cause_count);
    }
}
