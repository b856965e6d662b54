#include "bench/races/exploration.h"

#include "bench/base/program.h"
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
    const Selection *selection;
    const List *duels;
    atomic_int next;
    atomic_bool has_trouble;
} Queue;

/* "drop" selects "drop:items" too. */
static bool selects(const char *wanted, const char *name)
{
    size_t length = strlen(wanted);
    return strncmp(name, wanted, length) == 0 && (name[length] == '\0' || name[length] == ':');
}

static bool is_selected(const List *names, const char *name)
{
    list_for_each (const char, wanted, names) {
        if (selects(wanted, name)) {
            return true;
        }
    }
    return names->count == 0;
}

static void add_window(Duel *duel, List *windows, const Schedule *last,
                       const SerialOutcomes *serial)
{
    Window window = {duel, serial, last->point->number, last};
    list_append(duel->arena, windows, arena_copy(duel->arena, &window, sizeof(window)));
}

static void note_race(Duel *duel, const Schedule *schedule, const SerialOutcomes *serial)
{
    if (duel->race_count++ == 0) {
        outcome_check_repeatable(duel, serial);
    }
    list_for_each (Window, window, &duel->races) {
        if (window->last->ending == schedule->ending &&
            window->last->point->number == schedule->point->number - 1) {
            window->last = schedule;
            return;
        }
    }
    add_window(duel, &duel->races, schedule, serial);
}

/* Returns whether the command could end late. */
static bool try_schedule(Duel *duel, const Selection *selection, const Point *point, Ending ending,
                         const SerialOutcomes *serial)
{
    Arena *arena = arena_create_child(duel->arena);
    const Schedule *schedule = schedule_run(duel, arena, point, ending);
    if (schedule == NULL) {
        return false;
    }
    duel->schedule_count++;
    bool could_end_late = schedule->could_end_late;
    Judgement judgement = outcome_judge(duel, &schedule->outcome, serial);
    duel->clean_failure_count += judgement == OUTCOME_CLEAN_FAILURE ? 1 : 0;
    if (judgement == OUTCOME_RACE) {
        note_race(duel, schedule, serial);
    } else if (selection->point != 0) {
        add_window(duel, &duel->passes, schedule, serial);
    } else {
        arena_destroy(arena);
    }
    return could_end_late;
}

static bool selects_ending(const Selection *selection, Ending ending)
{
    if (selection->ending != NULL) {
        return strcmp(selection->ending, ENDING_NAMES[ending]) == 0;
    }
    return ending == ENDING_COMMIT || !selection->is_quick;
}

static void try_point(Duel *duel, const Selection *selection, const Point *point,
                      const SerialOutcomes *committed, const SerialOutcomes *rolled_back)
{
    bool could_end_late = true;
    if (selects_ending(selection, ENDING_COMMIT)) {
        could_end_late = try_schedule(duel, selection, point, ENDING_COMMIT, committed);
    }
    if (selects_ending(selection, ENDING_ROLLBACK)) {
        try_schedule(duel, selection, point, ENDING_ROLLBACK, rolled_back);
    }

    /* A command that had to wait has committed late already. */
    if (selects_ending(selection, ENDING_LATE_COMMIT) && could_end_late) {
        try_schedule(duel, selection, point, ENDING_LATE_COMMIT, committed);
    }
}

static void try_points(Duel *duel, const Selection *selection)
{
    SerialOutcomes *committed = ARENA_NEW(duel->arena, SerialOutcomes);
    SerialOutcomes *rolled_back = ARENA_NEW(duel->arena, SerialOutcomes);
    if (!outcome_run_serially(duel, true, committed) || !schedule_trace(duel)) {
        return;
    }
    if (selects_ending(selection, ENDING_ROLLBACK)) {
        outcome_run_serially(duel, false, rolled_back);
    }
    list_for_each (const Point, point, &duel->points) {
        if (duel->trouble != NULL || program_is_interrupted()) {
            return;
        }
        if (selection->point == 0 || selection->point == point->number) {
            try_point(duel, selection, point, committed, rolled_back);
        }
    }
}

/* Returns false when there is nothing more to do. */
static bool run_next_duel(Queue *queue)
{
    if (atomic_load(&queue->has_trouble) || program_is_interrupted()) {
        return false;
    }
    int next = atomic_fetch_add(&queue->next, 1);
    if (next >= queue->duels->count) {
        return false;
    }
    Duel *duel = queue->duels->items[next];
    Arena *engine_arena = arena_create(NULL);
    if (duel_open(duel, engine_arena, &queue->selection->settings)) {
        try_points(duel, queue->selection);
    }
    arena_destroy(engine_arena);
    if (duel->trouble != NULL) {
        atomic_store(&queue->has_trouble, true);
    }
    return true;
}

static void *run_duels(void *queue)
{
    while (run_next_duel(queue)) {
    }
    return NULL;
}

static void run_in_parallel(Queue *queue)
{
    cpu_set_t processors;
    bool is_known = sched_getaffinity(0, sizeof(processors), &processors) == 0;
    int wanted = DUELS_PER_PROCESSOR * (is_known ? CPU_COUNT(&processors) : 1) - 1;
    pthread_t threads[MOST_THREADS];
    int count = 0;
    while (count < wanted && count < MOST_THREADS &&
           thread_start(&threads[count], run_duels, queue)) {
        count++;
    }

    while (run_next_duel(queue)) {
        int started = atomic_load(&queue->next);
        if (queue->selection->shows_progress && started < queue->duels->count) {
            program_progress("races: pair %d of %d", started, queue->duels->count);
        }
    }
    for (int i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
    }
    program_clear_progress();
}

static void add_duels(Arena *arena, const Selection *selection, const Scenario *scenario,
                      List *duels)
{
    list_for_each (const RaceStatement, statement, &scenario->statements) {
        list_for_each (const RaceCommand, command, &scenario->commands) {
            bool is_left_out =
                selection->is_quick && selection->commands.count == 0 && !command->is_quick;
            if (!is_left_out && is_selected(&selection->statements, statement->name) &&
                is_selected(&selection->commands, command->name)) {
                Duel duel = {scenario, statement, command, .arena = arena_create_child(arena)};
                list_append(arena, duels, arena_copy(arena, &duel, sizeof(duel)));
            }
        }
    }
}

/* A misspelt name beside a good one would otherwise look explored. */
static void require_used(const List *names, const List *duels)
{
    list_for_each (const char, wanted, names) {
        bool is_used = false;
        list_for_each (const Duel, duel, duels) {
            is_used = is_used || selects(wanted, duel->statement->name) ||
                      selects(wanted, duel->command->name);
        }
        if (!is_used) {
            program_fail("\"%s\" selects no pair of a statement and a command; see --list", wanted);
        }
    }
}

static RaceVerdict judge(const List *duels)
{
    RaceVerdict verdict = {.trouble = program_is_interrupted() ? "interrupted" : NULL};
    list_for_each (const Duel, duel, duels) {
        verdict.schedule_count += duel->schedule_count;
        verdict.race_count += duel->race_count;
        if (verdict.trouble == NULL) {
            verdict.trouble = duel->trouble;
        }
    }
    if (verdict.trouble == NULL && verdict.schedule_count == 0) {
        verdict.trouble = "no schedule fits the options";
    }
    if (verdict.trouble != NULL) {
        verdict.finding = RACES_COULD_NOT_RUN;
    } else {
        verdict.finding = verdict.race_count > 0 ? RACES_FOUND : RACES_SAFE;
    }
    return verdict;
}

Exploration exploration_run(Arena *arena, const Selection *selection)
{
    List duels = {0};
    list_for_each (const Scenario, scenario, &selection->scenarios) {
        add_duels(arena, selection, scenario, &duels);
    }
    require_used(&selection->statements, &duels);
    require_used(&selection->commands, &duels);
    if (duels.count == 0) {
        program_fail("--quick leaves nothing, since no command is marked \\quick");
    }
    run_in_parallel(&(Queue){.selection = selection, .duels = &duels});
    return (Exploration){duels, judge(&duels)};
}
