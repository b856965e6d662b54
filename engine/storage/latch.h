/* latch.h: the short locks on a buffer's page. In PostgreSQL: content locks. */
#pragma once

enum {
    BUFFER_MAX_LATCHES = 32 /* Held by one connection at a time. */
};

typedef enum LatchMode {
    LATCH_SHARED,
    LATCH_EXCLUSIVE,
} LatchMode;
