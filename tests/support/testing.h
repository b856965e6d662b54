/* testing.h: cmocka with what it needs first, and assertions on errors. */
#pragma once

#include "engine/base/backend.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* A fixture whose state is a Backend with base/ alone set up. */
int set_up_bare_backend(void **state);
int tear_down_bare_backend(void **state);

/* A seeded random number below `limit`. */
uint64_t random_below(uint64_t *seed, uint64_t limit);

#define assert_raises(backend, expected_sqlstate, statement)                                       \
    do {                                                                                           \
        ErrorTrap expected_trap;                                                                   \
        error_trap_push(backend, &expected_trap);                                                  \
        if (setjmp(expected_trap.jump_buffer) == 0) {                                              \
            statement;                                                                             \
            error_trap_pop(backend, &expected_trap);                                               \
            fail_msg("no error from %s", #statement);                                              \
        }                                                                                          \
        assert_string_equal((backend)->error.sqlstate, expected_sqlstate);                         \
    } while (0)

/* GCC warns of the counter of a loop around assert_raises, which no raise can leave stale. */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wclobbered"
#endif
