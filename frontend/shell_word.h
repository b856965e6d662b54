/* shell_word.h: for the commands that the programs print to be pasted into a shell. */
#pragma once

#include "engine/base/arena.h"

/* Gives `word` itself unless a shell needs it in quotes. */
const char *shell_word(Arena *arena, const char *word);
