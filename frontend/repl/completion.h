/* completion.h: what the Tab key can make of a line. In PostgreSQL: psql/tab-complete.c. */
#pragma once

#include "frontend/script/script.h"

typedef struct Completion {
    List candidates;       /* The words that the last one in the line can become. */
    const char *insertion; /* What they all add to it, with a blank if there is only one. */
} Completion;

/* `typed` is the line up to the cursor. */
Completion completion_find(Arena *arena, ExeclabEngine *engine, const Script *script,
                           const char *typed);
