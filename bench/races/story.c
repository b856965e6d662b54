#include "bench/races/story.h"

#include "bench/base/definition.h"
#include "engine/base/text_buffer.h"
#include "frontend/shell_word.h"

#include <stdio.h>
#include <string.h>

enum {
    PAGE_WIDTH = 100,
    LEFT_COLUMN = 2,
    RIGHT_COLUMN = 52,
    COLUMN_WIDTH = 47,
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

/* The lines of `contents` that are missing from one of the others. */
static const char *disputed_lines(Arena *arena, const char *contents, const Window *window)
{
    const Outcome *outcomes[] = {&window->last->outcome, &window->serial->statement_first,
                                 &window->serial->command_first};
    TextBuffer disputed = text_buffer(arena);
    char *rest = arena_copy_string(arena, contents);
    while (rest != NULL) {
        const char *line = arena_format(arena, "\n%s\n", strsep(&rest, "\n"));
        bool is_in_all = true;
        for (int i = 0; i < ARRAY_LENGTH(outcomes); i++) {
            const char *lines = arena_format(arena, "\n%s\n", outcomes[i]->tables.contents);
            is_in_all = is_in_all && strstr(lines, line) != NULL;
        }
        text_buffer_append(&disputed, is_in_all ? "" : line + 1);
    }
    return disputed.data;
}

static void print_outcome(Arena *arena, const char *title, const Outcome *outcome,
                          const Window *window)
{
    printf("\n  %s\n", title);
    print_field("    statement", describe_answer(arena, outcome->statement));
    print_field("    command", describe_answer(arena, outcome->command));
    print_field("    contents", disputed_lines(arena, outcome->tables.contents, window));
    if (outcome->tables.fault != NULL) {
        print_field("    corrupt", outcome->tables.fault);
    }
    print_field("    next time", describe_answer(arena, outcome->repeat));
}

static void print_option(Arena *arena, const char *option, const char *value)
{
    printf(" %s %s", option, shell_word(arena, value));
}

static void print_replay(Arena *arena, const Selection *selection, const Window *window)
{
    fputs("\n  Replay:\n    execlab-bench races", stdout);
    list_for_each (const Definition, setting, &selection->settings) {
        print_option(arena, "--set", arena_format(arena, "%s=%s", setting->name, setting->value));
    }
    print_option(arena, "--scenario", window->duel->scenario->name);
    print_option(arena, "--statement", window->duel->statement->name);
    print_option(arena, "--command", window->duel->command->name);
    print_option(arena, "--ending", ENDING_NAMES[window->last->ending]);
    printf(" --point %d\n\n", window->last->point->number);
}

static void print_story(Arena *arena, const Selection *selection, const Window *window)
{
    const SerialOutcomes *serial = window->serial;
    print_events(window->last);
    print_outcome(arena, "What happened:", &window->last->outcome, window);
    print_outcome(arena, "Expected, with the statement first:", &serial->statement_first, window);
    print_outcome(arena, "Or, with the command first:", &serial->command_first, window);
    print_replay(arena, selection, window);
}

static void add_once(TextBuffer *names, const char *name)
{
    Arena *arena = names->arena;
    const char *framed = arena_format(arena, ", %s,", names->data);
    if (strstr(framed, arena_format(arena, ", %s,", name)) == NULL) {
        text_buffer_format(names, "%s%s", names->length == 0 ? "" : ", ", name);
    }
}

/* A window closes when the statement takes the step that it should have taken sooner. */
static bool has_same_cause(const Window *left, const Window *right)
{
    return left->duel->scenario == right->duel->scenario &&
           strcmp(left->last->point->label, right->last->point->label) == 0;
}

/* Prints the races that share the first one's cause, and returns the others. */
static List print_group(Arena *arena, const Selection *selection, const List *races, int number)
{
    const Window *first = races->items[0];
    const Window *example = first;
    TextBuffer statements = text_buffer(arena);
    TextBuffer commands = text_buffer(arena);
    int schedule_count = 0;
    List others = {0};
    list_for_each (const Window, window, races) {
        if (!has_same_cause(window, first)) {
            list_append(arena, &others, window);
            continue;
        }
        schedule_count += window->last->point->number - window->first_point + 1;
        add_once(&statements, window->duel->statement->name);
        add_once(&commands, window->duel->command->name);

        /* Lasting damage makes the best story. */
        if (example->last->outcome.tables.fault == NULL &&
            window->last->outcome.tables.fault != NULL) {
            example = window;
        }
    }

    printf("Race %d: a command that runs as late as %s\n", number, first->last->point->label);
    print_field("  schedules", arena_format(arena, "%d", schedule_count));
    print_field("  statements", statements.data);
    print_field("  commands", commands.data);
    print_story(arena, selection, example);
    return others;
}

static bool is_reached(const Exploration *exploration, const char *name)
{
    list_for_each (const Duel, duel, &exploration->duels) {
        list_for_each (const Point, point, &duel->points) {
            if (strcmp(point->name, name) == 0) {
                return true;
            }
        }
    }
    return strcmp(name, WAKING_POINT) == 0;
}

static void print_totals(Arena *arena, const Exploration *exploration, int cause_count)
{
    TextBuffer unreached = text_buffer(arena);
    for (int i = 0; execlab_injection_name(i) != NULL; i++) {
        if (!is_reached(exploration, execlab_injection_name(i))) {
            add_once(&unreached, execlab_injection_name(i));
        }
    }
    int clean_failure_count = 0;
    list_for_each (const Duel, duel, &exploration->duels) {
        clean_failure_count += duel->clean_failure_count;
    }
    const RaceVerdict *verdict = &exploration->verdict;
    printf("Pairs of a statement and a command: %d\n", exploration->duels.count);
    printf("Distinct schedules: %d\n", verdict->schedule_count);
    printf("Clean failures among them: %d\n", clean_failure_count);
    printf("Points never reached: %s\n", unreached.length == 0 ? "none" : unreached.data);
    if (verdict->finding == RACES_SAFE) {
        puts("Verdict: safe in these schedules");
    } else {
        printf("Verdict: race found (failed schedules: %d, causes: %d)\n", verdict->race_count,
               cause_count);
    }
}

void story_print_all(Arena *arena, const Selection *selection, const Exploration *exploration)
{
    List races = {0};
    list_for_each (const Duel, duel, &exploration->duels) {
        list_append_all(arena, &races, &duel->races);
        list_for_each (const Window, window, &duel->passes) {
            puts("This schedule passes.");
            print_story(arena, selection, window);
        }
    }
    int cause_count = 0;
    while (races.count > 0) {
        cause_count++;
        races = print_group(arena, selection, &races, cause_count);
    }
    print_totals(arena, exploration, cause_count);
}
