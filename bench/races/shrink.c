#include "bench/races/shrink.h"

#include <string.h>

/* A race that ends at the same point as `race`, but at this depth and with this command; or NULL.
 */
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
static const Window *choose(const Window *race, const Window *shorter)
{
    if (shorter == NULL ||
        (race->last->outcome.tables.fault != NULL && shorter->last->outcome.tables.fault == NULL)) {
        return race;
    }
    return shorter;
}

const Window *shrink_race(Arena *arena, const Window *race)
{
    const RaceCommand *whole = race->pair->command;
    const Selection *selection = race->pair->course->duel->selection;
    if (selection->point != 0 || selection->omitted != 0) {
        return race;
    }
    if (race->pair->course->duel->depth != DEPTH_PLAIN) {
        race = choose(race, find_again(arena, race, DEPTH_PLAIN, whole));
    }

    /* From the last to the first, since a later statement often needs an earlier one. */
    for (int position = MOST_OMISSIONS - 1; position >= 0; position--) {
        uint64_t omitted = race->pair->command->omitted | UINT64_C(1) << position;
        RaceCommand *shorter = subject_shorten_command(arena, whole, omitted);
        if (shorter != NULL) {
            shorter->is_derived = true; /* So that it is passed over if it fails by itself. */
            race = choose(race, find_again(arena, race, race->pair->course->duel->depth, shorter));
        }
    }
    return race;
}
