/* instructions.h: counts this process's user-space instructions, by hardware or under callgrind. */
#pragma once

#include "engine/base/list.h"

/* Whether the machine lets a process read its instruction counter. Virtual ones often do not. */
bool instructions_have_hardware(void);

bool instructions_are_under_callgrind(void);

/* The start of a command that runs a program under callgrind, writing into `folder`. */
List instructions_callgrind_command(Arena *arena, const char *folder);

/* One of the two ways must be at hand. `stop` takes what `start` gave, and returns the count. */
int instructions_start(void);
double instructions_stop(int handle);
