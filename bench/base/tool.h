/* tool.h: how execlab-bench fails, is interrupted and shows progress. */
#pragma once

#include "engine/base/arena.h"

enum {
    EXIT_TROUBLE = 2,
    EXIT_INTERRUPTED = 130
};

/* An arena that is reset however the program exits, so that no database is left behind. */
Arena *tool_start(void);

/* Prints the message and exits. For the main thread only. */
_Noreturn void tool_fail(const char *format, ...) PRINTF_FORMAT(1, 2);
void tool_warn(const char *format, ...) PRINTF_FORMAT(1, 2);

/* Fails for getopt's '?' or ':'. Its own message shows the value, which may hold a password. */
_Noreturn void tool_refuse_option(int option, const char *word, const char *command);

/* One line on standard error: rewritten in place on a terminal, and rare elsewhere. */
void tool_progress(const char *format, ...) PRINTF_FORMAT(1, 2);
void tool_clear_progress(void);

/* Whether SIGINT or SIGTERM has come. Long loops look, and end early. */
bool tool_is_interrupted(void);

/* A new private folder. It is removed, with the files in it, when `owner` is reset. */
const char *tool_temporary_folder(Arena *owner);
const char *tool_temporary_folder_in(Arena *owner, const char *parent);
