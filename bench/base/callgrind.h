/* callgrind.h: how a program is run under callgrind, and where its dumps are found. */
#pragma once

#include "engine/base/list.h"

/* Appends the words that go before the program's. It counts nothing until it is told to. */
void callgrind_append_command(Arena *arena, List *command, const char *folder);

/* The option by which vgdb finds the processes that write into that folder. */
const char *callgrind_pipe_option(Arena *arena, const char *folder);

/* The text of the dump that a process has just written there. The file is removed. */
const char *callgrind_take_dump(Arena *arena, const char *folder, int process_id);

/* The instructions in a dump. */
double callgrind_total(const char *dump);
