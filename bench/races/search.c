/*
 * Three rules skip schedules. Each rests on what a schedule showed, not on the design under test.
 *
 * 1. If the side that started during the pause had to wait until the other was done, and the other
 *    never waited, the same happens at each later point where those locks are still held.
 * 2. Uncommitted work is invisible, so it makes no difference where a command that ends late
 *    started. Of neighbouring points where it need not wait, only the first gets the late endings.
 * 3. The first of two commands is tried at a point only if the statement then takes another path
 *    than it did for the point before.
 */
#include "bench/races/search.h"

#include "engine/base/text_buffer.h"

#include <ctype.h>
#include <string.h>

static bool is_over(const Duel *duel)
{
    return duel->venue->trouble != NULL ||
           (duel->selection->stops_at_first_race && duel->race_count > 0);
}

static void add_window(Pair *pair, List *windows, const Schedule *last)
{
    Arena *arena = pair->course->duel->arena;
    list_append(arena, windows, arena_copy(arena, &(Window){pair, last, 1}, sizeof(Window)));
}

static void note_race(Pair *pair, const Schedule *schedule)
{
    pair->race_count++;
    if (pair->course->duel->race_count++ == 0) {
        outcome_check_repeatable(pair);
    }
    list_for_each (Window, window, &pair->races) {
        if (window->last->ending == schedule->ending && pair->course->duel->venue->server == NULL &&
            window->last->point.number == schedule->point.number - 1) {
            window->last = schedule;
            window->schedule_count++;
            return;
        }
    }
    add_window(pair, &pair->races, schedule);
}

/* What a schedule showed about its neighbours. */
typedef enum Meeting {
    MEETING_NONE,    /* It was not run. */
    MEETING_FREE,    /* The intruder did not wait, and the command succeeded. */
    MEETING_BLOCKED, /* Only the intruder waited. */
    MEETING_OTHER,
} Meeting;

static Meeting try_schedule(Pair *pair, const RacePoint *point, Ending ending)
{
    Duel *duel = pair->course->duel;
    if (!selection_has_ending(duel->selection, ending) || is_over(duel)) {
        return MEETING_NONE;
    }
    Arena *arena = arena_create_child(duel->arena);
    const Schedule *schedule = schedule_run(pair, arena, point, ending);
    if (schedule == NULL) {
        arena_destroy(arena);
        return MEETING_NONE;
    }
    pair->schedule_count++;
    Meeting meeting = MEETING_OTHER;
    if (!schedule->has_intruder_waited && schedule->outcome.command.message == NULL) {
        meeting = MEETING_FREE;
    } else if (schedule->has_intruder_waited && !schedule->has_pauser_waited &&
               schedule->outcome.statement.message == NULL) {
        meeting = MEETING_BLOCKED;
    }
    if (!outcome_is_explained(pair, &schedule->outcome, ending != ENDING_ROLLBACK)) {
        note_race(pair, schedule);
    } else if (duel->selection->point != 0) {
        add_window(pair, &pair->passes, schedule);
    } else {
        arena_destroy(arena);
    }
    return meeting;
}

static bool is_selected(const Pair *pair, const RacePoint *point)
{
    int64_t wanted = pair->course->duel->selection->point;
    int first = pair->course->opening_point + 1;
    if (wanted == 0 && pair->command->is_tried_once) {
        wanted = first;
    }
    return point->number >= first && (wanted == 0 || wanted == point->number);
}

static bool still_holds_locks(const RacePoint *point, const RacePoint *earlier)
{
    list_for_each (const char, lock, &earlier->locks) {
        if (!text_list_contains(&point->locks, lock)) {
            return false;
        }
    }
    return true;
}

static void pause_statement_everywhere(Pair *pair)
{
    const Selection *selection = pair->course->duel->selection;
    bool has_late_endings = !pair->command->refuses_blocks;
    int late_count = has_late_endings * (selection_has_ending(selection, ENDING_ROLLBACK) +
                                         selection_has_ending(selection, ENDING_LATE_COMMIT));
    const RacePoint *blocked_at = NULL;
    Meeting previous = MEETING_NONE;
    list_for_each (const RacePoint, point, &pair->course->points) {
        if (!is_selected(pair, point)) {
            continue;
        }
        if (blocked_at != NULL && still_holds_locks(point, blocked_at)) {
            pair->skipped_count += 1 + late_count;
            continue;
        }
        Meeting meeting = try_schedule(pair, point, ENDING_COMMIT);

        /* Such a command commits part of its work before it waits, so the first rule fails. */
        blocked_at = meeting == MEETING_BLOCKED && has_late_endings ? point : NULL;
        bool is_first_free = meeting == MEETING_FREE && previous != MEETING_FREE;
        if (has_late_endings && (is_first_free || meeting == MEETING_NONE)) {
            try_schedule(pair, point, ENDING_ROLLBACK);
            try_schedule(pair, point, ENDING_LATE_COMMIT);
        } else {
            pair->skipped_count += late_count;
        }
        previous = meeting;
    }
}

static void pause_command_everywhere(Pair *pair)
{
    int64_t wanted = pair->course->duel->selection->point;
    RacePoint point = {.number = wanted != 0 ? (int)wanted : 1};
    for (;; point.number++) {
        Meeting meeting = try_schedule(pair, &point, ENDING_COMMIT);
        bool is_settled = meeting == MEETING_BLOCKED && !pair->command->refuses_blocks;
        if (meeting == MEETING_NONE || is_settled || wanted != 0) {
            return;
        }
    }
}

/* On a server the command always ends late, and a rollback is tried once. */
static void block_statement_everywhere(Pair *pair)
{
    bool has_ending = pair->course->duel->selection->ending != NULL;
    list_for_each (const RacePoint, point, &pair->course->points) {
        if (is_selected(pair, point)) {
            try_schedule(pair, point, ENDING_COMMIT);
            if (has_ending || point->number == pair->course->points.count) {
                try_schedule(pair, point, ENDING_ROLLBACK);
            }
        }
    }
}

static void try_command(const Course *course, const RaceCommand *command)
{
    Duel *duel = course->duel;
    Pair *pair = ARENA_NEW(duel->arena, Pair);
    *pair = (Pair){.course = course, .command = command};
    outcome_compare_orders(pair);
    if (!pair->can_succeed && command->is_derived) {
        return;
    }
    list_append(duel->arena, &duel->pairs, pair);
    if (duel->venue->server != NULL) {
        block_statement_everywhere(pair);
    } else if (duel->depth == DEPTH_INSIDE) {
        pause_command_everywhere(pair);
    } else {
        pause_statement_everywhere(pair);
    }
}

static void try_commands(const Course *course)
{
    Duel *duel = course->duel;
    Venue *venue = duel->venue;
    list_for_each (const RaceCommand, command, &duel->commands) {
        if (is_over(duel)) {
            return;
        }
        try_command(course, command);
        if (venue->trouble != NULL) {
            venue->trouble =
                arena_format(duel->arena, "against %s: %s", command->name, venue->trouble);
        }
    }
}

static Course *create_course(Duel *duel, const char *begin, int opening_point)
{
    const RaceCommand *opening = opening_point > 0 ? duel->opening : NULL;
    Course course = {duel, begin, opening, .opening_point = opening_point};
    return arena_copy(duel->arena, &course, sizeof(course));
}

static void try_course(Course *course)
{
    if (schedule_trace(course)) {
        try_commands(course);
    }
}

static void try_openings(Duel *duel)
{
    int64_t wanted = duel->selection->opening_point;
    const char *previous_path = "";
    for (int number = wanted != 0 ? (int)wanted : 1; !is_over(duel); number++) {
        Course *course = create_course(duel, NULL, number);
        if (!schedule_trace(course) || number >= course->points.count) {
            return;
        }
        const char *path = "";
        list_for_each (const RacePoint, point, &course->points) {
            path = arena_format(duel->arena, "%s%s;", path, point->label);
        }
        if (strcmp(path, previous_path) != 0 &&
            (wanted != 0 || number >= duel->first_opening_point)) {
            try_commands(course);
        }
        if (wanted != 0) {
            return;
        }
        previous_path = path;
    }
}

/* From "RowExclusiveLock" to "BEGIN; LOCK TABLE ONLY items IN ROW EXCLUSIVE MODE; ...". */
static const char *begin_with_lock(Arena *arena, const RacePoint *point)
{
    TextBuffer mode = text_buffer(arena);
    for (const char *letter = point->mode; strcmp(letter, "Lock") != 0; letter++) {
        text_buffer_format(&mode, "%s%c", isupper(*letter) ? " " : "", toupper(*letter));
    }
    return arena_format(arena, "BEGIN; LOCK TABLE ONLY %s IN%s MODE; SELECT 1;", point->relation,
                        mode.data);
}

/* Taking a lock reads the invalidations, but asking for one that is held already does not. */
static void try_with_first_lock_held(Duel *duel)
{
    Course *plain = create_course(duel, NULL, 0);
    schedule_trace(plain);
    list_for_each (const RacePoint, point, &plain->points) {
        const char *begin = point->relation == NULL ? NULL : begin_with_lock(duel->arena, point);
        Job job = {.sql = begin, .ending = "ROLLBACK"};
        if (begin != NULL && actor_do(duel->venue->worker, job)->sqlstate == NULL) {
            try_course(create_course(duel, begin, 0));
            return;
        }
    }
}

static void try_lock_waits(Duel *duel)
{
    Course *course = create_course(duel, NULL, 0);
    list_for_each (const SurveyedTable, table, &duel->subject->tables) {
        if (table->relevance != 0 && !table->is_view) {
            RacePoint point = {.number = course->points.count + 1,
                               .name = "lock-wait",
                               .label = arena_format(duel->arena, "the wait for %s", table->name),
                               .relation = table->name};
            list_append(duel->arena, &course->points,
                        arena_copy(duel->arena, &point, sizeof(point)));
        }
    }
    try_commands(course);
}

static void try_depth(Duel *duel)
{
    switch (duel->depth) {
    case DEPTH_PLAIN:
    case DEPTH_OVERFLOW:
        try_course(create_course(duel, NULL, 0));
        break;
    case DEPTH_REPLAN:
        try_course(create_course(duel, NULL, 1));
        break;
    case DEPTH_TWO_COMMANDS:
        try_openings(duel);
        break;
    case DEPTH_INSIDE:
        try_commands(create_course(duel, NULL, 0));
        break;
    case DEPTH_REPEATABLE_READ:
        try_course(create_course(duel, BEGIN_REPEATABLE_READ, 0));
        break;
    case DEPTH_HELD_LOCKS:
        try_with_first_lock_held(duel);
        break;
    case DEPTH_COUNT:
        break;
    }
}

void search_duel(Duel *duel)
{
    const Selection *selection = duel->selection;
    const Subject *subject = duel->subject;
    Venue venue = {subject->scenario, selection->server, &selection->settings,
                   .command_pauses = selection->server != NULL || duel->depth == DEPTH_INSIDE};
    Arena *arena = arena_create_child(duel->arena);
    duel->venue = &venue;
    if (venue_open(&venue, arena)) {
        (selection->server != NULL ? try_lock_waits : try_depth)(duel);
    }
    if (venue.trouble != NULL) {
        duel->trouble = arena_format(duel->arena, "%s, %s %s", subject->scenario->name,
                                     subject->statement->name, venue.trouble);
    }
    arena_destroy(arena);
    duel->venue = NULL;
}

/* A race that ends at the same point as `race`, but at this depth with this command; or NULL. */
static const Window *find_again(Arena *arena, const Window *race, Depth depth,
                                const RaceCommand *command)
{
    const Course *course = race->pair->course;
    Selection *selection = arena_copy(arena, course->duel->selection, sizeof(Selection));
    selection->opening_point = course->opening_point;
    selection->stops_at_first_race = false;
    Duel *duel = ARENA_NEW(arena, Duel);
    *duel = (Duel){selection, course->duel->subject, depth, course->opening, .arena = arena};
    list_append(arena, &duel->commands, command);
    search_duel(duel);
    list_for_each (const Pair, pair, &duel->pairs) {
        list_for_each (const Window, window, &pair->races) {
            if (duel->trouble == NULL &&
                strcmp(window->last->point.label, race->last->point.label) == 0) {
                return window;
            }
        }
    }
    return NULL;
}

/* Corruption is the plainest evidence, so a shorter story must not lose it. */
static const Window *choose_story(const Window *race, const Window *shorter)
{
    if (shorter == NULL ||
        (race->last->outcome.fault != NULL && shorter->last->outcome.fault == NULL)) {
        return race;
    }
    return shorter;
}

const Window *search_shrink(Arena *arena, const Window *race)
{
    const RaceCommand *whole = race->pair->command;
    const Selection *selection = race->pair->course->duel->selection;
    if (selection->point != 0 || selection->omitted != 0) {
        return race;
    }
    if (race->pair->course->duel->depth != DEPTH_PLAIN) {
        race = choose_story(race, find_again(arena, race, DEPTH_PLAIN, whole));
    }

    /* From the last to the first, since a later statement often needs an earlier one. */
    for (int position = MOST_OMISSIONS - 1; position >= 0; position--) {
        uint64_t omitted = race->pair->command->omitted | UINT64_C(1) << position;
        RaceCommand *shorter = subject_shorten_command(arena, whole, omitted);
        if (shorter != NULL) {
            shorter->is_derived = true; /* So that it is passed over if it fails by itself. */
            race = choose_story(race,
                                find_again(arena, race, race->pair->course->duel->depth, shorter));
        }
    }
    return race;
}
