/* built_in.h: finds the files that are installed with the program. */
#pragma once

#include "bench/study/study.h"

const char *built_in_program(Arena *arena);

/* The path of `name` under the installation's share/execlab, found from the program's own place. */
const char *built_in_path(Arena *arena, const char *name);

/* The sorted names in the folder "studies" or "scenarios". */
List built_in_list(Arena *arena, const char *kind);

/* Every built-in Study, by name. */
List built_in_studies(Arena *arena);

/*
 * Reads STUDY or STUDY/EXPERIMENT, where STUDY is a folder with a study.ini or else a built-in
 * name. Leaves NULL in *experiment if none was named. Fails the program, listing the choices.
 */
const Study *built_in_resolve(Arena *arena, const char *argument, const Experiment **experiment);
