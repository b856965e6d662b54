/* races.h: execlab-bench races, which says whether a set of strategies is safe beside DDL. */
#pragma once

#include "engine/base/arena.h"

/* arguments[0] is "races". Returns the program's exit status. */
int races_command(Arena *arena, int argument_count, char **arguments);
