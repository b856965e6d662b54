/* miniature.h: a scenario's set-up, made from a database that is too large to build again and
 * again. */
#pragma once

#include "bench/races/survey.h"
#include "engine/base/text_buffer.h"

/*
 * The lines of a scenario file up to its statements: `definitions`, which create the tables that
 * `source` has, and a few of their rows, with those that the statement is likely to need among
 * them. Returns NULL, with the reason in *problem, if the result would not be small or not work.
 */
const char *miniature_describe(Arena *arena, Venue *source, const char *definitions,
                               const RaceStatement *statement, const char **problem);

/* Appends SQL with its later lines indented, so that none can be taken for a directive. */
void miniature_append_sql(TextBuffer *text, const char *sql);
