/* editor.h: a person's input, with libedit's editing, history and completion. */
#pragma once

#include "frontend/repl/repl.h"

/*
 * Runs what is typed until the end, then saves the history. A signal that interrupts the read is
 * Ctrl-C, or the end once `ending_signal` is set.
 */
void editor_run(Repl *repl);
