/* subcommands.h: the commands of execlab-bench. Each takes what follows the program's name. */
#pragma once

#include "engine/base/arena.h"

/* Each returns the program's exit status. */
int command_sweep(Arena *arena, int argument_count, char **arguments);
int command_compare(Arena *arena, int argument_count, char **arguments);
