#include "bench/races/exploration.h"

#include "bench/base/tool.h"
#include "frontend/thread.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>

/* A duel spends part of its time asleep, while its threads take turns. */
enum {
    DUELS_PER_PROCESSOR = 2,
    MOST_THREADS = 16
};

typedef struct Queue {
    const List *duels;
    atomic_int next;
    atomic_bool is_closed;
} Queue;

static bool ends_the_run(const Duel *duel)
{
    return duel->trouble != NULL || (duel->selection->stops_at_first_race && duel->race_count > 0);
}

static void run_duels(Queue *queue, bool shows_progress)
{
    int next;
    while (!queue->is_closed && !tool_is_interrupted() &&
           (next = queue->next++) < queue->duels->count) {
        Duel *duel = queue->duels->items[next];
        search_duel(duel);
        if (ends_the_run(duel)) {
            queue->is_closed = true;
        }
        int started = queue->next;
        if (shows_progress && started < queue->duels->count) {
            tool_progress("races: part %d of %d", started, queue->duels->count);
        }
    }
}

static void *run_duels_quietly(void *queue)
{
    run_duels(queue, false);
    return NULL;
}

/* On a server, duels run one at a time, since one's DDL would make another's plan stale. */
static void run_in_parallel(const Selection *selection, const List *duels)
{
    Queue queue = {.duels = duels};
    cpu_set_t processors;
    bool is_known = sched_getaffinity(0, sizeof(processors), &processors) == 0;
    int wanted = DUELS_PER_PROCESSOR * (is_known ? CPU_COUNT(&processors) : 1) - 1;
    pthread_t threads[MOST_THREADS];
    int count = 0;
    while (selection->server == NULL && count < wanted && count < MOST_THREADS &&
           thread_start(&threads[count], run_duels_quietly, &queue)) {
        count++;
    }
    run_duels(&queue, selection->shows_progress);
    for (int i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
    }
    tool_clear_progress();
}

static void survey_scenario(Arena *arena, const Selection *selection, const Scenario *scenario,
                            Exploration *exploration)
{
    Arena *scratch = arena_create_child(arena);
    Venue venue = {scenario, selection->server, .settings = &selection->settings};
    const char *place = scenario->name;
    list_for_each (const RaceStatement, statement, &scenario->statements) {
        bool is_wanted =
            selection_admits(&selection->statements, statement->name) &&
            (!selection->is_quick || selection->statements.count > 0 || statement->is_quick);
        if (is_wanted && venue.trouble == NULL &&
            (venue.arena != NULL || venue_open(&venue, scratch))) {
            place = arena_format(arena, "%s, %s", scenario->name, statement->name);
            list_append(arena, &exploration->subjects,
                        subject_create(&venue, arena, selection, statement));
        }
    }
    if (venue.trouble != NULL) {
        exploration->trouble = arena_format(arena, "%s: %s", place, venue.trouble);
    }
    arena_destroy(scratch);
}

/* A misspelt name beside a good one would otherwise look explored. */
static const char *find_unused_name(const List *names, const List *subjects)
{
    list_for_each (const char, wanted, names) {
        bool is_used = false;
        list_for_each (const Subject, subject, subjects) {
            list_for_each (const RaceCommand, command, &subject->commands) {
                is_used = is_used || selection_matches(wanted, subject->statement->name) ||
                          selection_matches(wanted, command->name);
            }
        }
        if (!is_used) {
            return wanted;
        }
    }
    return NULL;
}

Exploration exploration_survey(Arena *arena, const Selection *selection)
{
    Exploration exploration = {0};
    list_for_each (const Scenario, scenario, &selection->scenarios) {
        if (exploration.trouble == NULL) {
            survey_scenario(arena, selection, scenario, &exploration);
        }
    }
    const char *unused = find_unused_name(&selection->commands, &exploration.subjects);
    if (unused == NULL || exploration.subjects.count == 0) {
        unused = find_unused_name(&selection->statements, &exploration.subjects);
    }
    if (exploration.trouble == NULL && unused != NULL) {
        exploration.trouble = arena_format(
            arena, "\"%s\" selects no pair of a statement and a command; see --list", unused);
    }
    return exploration;
}

/* How much of a depth is explored. */
typedef enum Coverage {
    COVERAGE_NONE,
    COVERAGE_SAMPLE, /* The quick statements and commands, or those that were named. */
    COVERAGE_FULL,
} Coverage;

static Coverage choose_coverage(const Selection *selection, Depth depth)
{
    bool is_named = text_list_contains(&selection->depths, DEPTH_NAMES[depth]) ||
                    text_list_contains(&selection->depths, "all");
    if (is_named || (selection->depths.count == 0 && depth == DEPTH_PLAIN)) {
        return selection->is_quick ? COVERAGE_SAMPLE : COVERAGE_FULL;
    }
    bool is_narrowed = selection->depths.count > 0 || selection->is_quick ||
                       selection->point != 0 || selection->ending != NULL ||
                       selection->server != NULL;
    return is_narrowed ? COVERAGE_NONE : COVERAGE_SAMPLE;
}

static void add_duel(Arena *arena, Duel duel, Coverage coverage, List *duels)
{
    list_for_each (const RaceCommand, command, &duel.subject->commands) {
        bool is_named = duel.selection->is_quick && duel.selection->commands.count > 0;
        if (coverage == COVERAGE_FULL || command->is_quick || is_named) {
            list_append(arena, &duel.commands, command);
        }
    }
    if (duel.commands.count > 0) {
        duel.arena = arena_create_child(arena);
        list_append(arena, duels, arena_copy(arena, &duel, sizeof(duel)));
    }
}

static void add_duels(Arena *arena, Duel duel, Coverage coverage, List *duels)
{
    const Selection *selection = duel.selection;
    if (duel.depth != DEPTH_REPLAN && duel.depth != DEPTH_TWO_COMMANDS) {
        add_duel(arena, duel, coverage, duels);
        return;
    }
    for (int i = 0; i < duel.subject->openings.count; i++) {
        duel.opening = duel.subject->openings.items[i];
        bool is_wanted = i == 0 || (duel.depth == DEPTH_TWO_COMMANDS && coverage == COVERAGE_FULL);
        if (selection->opening != NULL) {
            is_wanted = strcmp(selection->opening, duel.opening->name) == 0;
        }

        /* The first opening at the first point is what DEPTH_REPLAN explores. */
        duel.first_opening_point =
            i == 0 && choose_coverage(selection, DEPTH_REPLAN) == coverage ? 2 : 1;
        if (is_wanted) {
            add_duel(arena, duel, coverage, duels);
        }
    }
}

static List plan_duels(Arena *arena, const Selection *selection, const List *subjects)
{
    List duels = {0};
    for (Depth depth = 0; depth < DEPTH_COUNT; depth++) {
        Coverage coverage = choose_coverage(selection, depth);
        list_for_each (const Subject, subject, subjects) {
            bool is_sampled = selection->is_quick || subject->statement->is_quick;
            if (coverage == COVERAGE_FULL || (coverage == COVERAGE_SAMPLE && is_sampled)) {
                add_duels(arena, (Duel){selection, subject, .depth = depth}, coverage, &duels);
            }
        }
    }
    return duels;
}

/* Why a pass would say nothing about this scenario, or NULL. */
static const char *find_hollowness(const Exploration *exploration, const Selection *selection,
                                   const Scenario *scenario)
{
    int statement_count = 0;
    bool touches_rows = false;
    list_for_each (const Subject, subject, &exploration->subjects) {
        statement_count += subject->scenario == scenario;
        touches_rows |= subject->scenario == scenario && subject->touches_rows;
    }
    int pair_count = 0;
    bool can_succeed = false;
    list_for_each (const Pair, pair, &exploration->pairs) {
        bool is_here = pair->course->duel->subject->scenario == scenario;
        pair_count += is_here;
        can_succeed |= is_here && pair->can_succeed;

        /* A statement picked by name may matter only for its error, or after a command. */
        touches_rows |= is_here && pair->is_telling && selection->statements.count > 0;
    }
    bool is_whole = selection->commands.count == 0 && selection->statements.count == 0;
    if (statement_count == 0 || (pair_count == 0 && !is_whole)) {
        return NULL;
    }
    if (!touches_rows) {
        return "no statement touches a row";
    }
    if (pair_count == 0) {
        return selection->is_quick ? "no command that is marked \\quick applies"
                                   : "no command applies";
    }
    return can_succeed ? NULL : "every command fails by itself";
}

static void judge(Arena *arena, const Selection *selection, Exploration *exploration)
{
    list_for_each (const Pair, pair, &exploration->pairs) {
        exploration->schedule_count += pair->schedule_count;
        exploration->race_count += pair->race_count;
        list_append_all(arena, &exploration->allowed_failures, &pair->allowed_failures);
    }
    bool has_passed = exploration->race_count == 0;
    list_for_each (const Scenario, scenario, &selection->scenarios) {
        const char *reason = find_hollowness(exploration, selection, scenario);
        if (exploration->trouble == NULL && has_passed && reason != NULL && selection->point == 0) {
            exploration->trouble = arena_format(arena, "%s: %s, so a pass would prove nothing",
                                                scenario->name, reason);
        }
    }
    if (exploration->trouble == NULL && exploration->schedule_count == 0) {
        exploration->trouble = "no schedule fits the options";
    }
    if (tool_is_interrupted()) {
        exploration->trouble = "interrupted";
    }
}

Exploration exploration_run(Arena *arena, const Selection *selection)
{
    Exploration exploration = exploration_survey(arena, selection);
    List duels = {0};
    if (exploration.trouble == NULL) {
        duels = plan_duels(arena, selection, &exploration.subjects);
        run_in_parallel(selection, &duels);
    }

    /* Which later duels had begun by then depends on timing, so none of them counts. */
    list_for_each (const Duel, duel, &duels) {
        list_append_all(arena, &exploration.pairs, &duel->pairs);
        if (ends_the_run(duel)) {
            exploration.trouble = duel->trouble;
            break;
        }
    }
    judge(arena, selection, &exploration);
    return exploration;
}
