/* editor.h: a person's input, with libedit's editing, history and completion. */
#pragma once

#include "frontend/script/script.h"

#include <stdatomic.h>

/*
 * Lasts until `arena` is reset, which saves the history. The prompt shows the transaction status of
 * `connection`. A signal that interrupts the read is Ctrl-C, or the end once `ending_signal` is
 * set.
 */
Input editor_open(Arena *arena, ExeclabEngine *engine, ExeclabConnection *connection,
                  Script *script, const atomic_int *ending_signal);
