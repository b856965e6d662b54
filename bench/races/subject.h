/* subject.h: a statement, with the commands that it is to meet: written ones, and derived ones. */
#pragma once

#include "bench/races/selection.h"
#include "bench/races/survey.h"

typedef struct Subject {
    const Scenario *scenario;
    const RaceStatement *statement;
    bool touches_rows; /* Otherwise no command can do it much harm. */
    bool writes;
    List tables;   /* SurveyedTable */
    List commands; /* RaceCommand: those that are selected. */
    List openings; /* RaceCommand: those that can come first of two. */
} Subject;

/* Surveys the statement, and makes its commands. Trouble is noted in the venue. */
const Subject *subject_create(Venue *venue, Arena *arena, const Selection *selection,
                              const RaceStatement *statement);

/* A copy without the statements whose bits are set. NULL if that leaves none, or it lacks one. */
RaceCommand *subject_shorten_command(Arena *arena, const RaceCommand *command, uint64_t omitted);
