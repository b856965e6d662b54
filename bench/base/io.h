/* io.h: reads and writes files, or has another program write one with no shell in between. */
#pragma once

#include "engine/base/list.h"

#include <stdio.h>
#include <sys/types.h>

enum {
    PROGRAM_NOT_FOUND = 127
};

/* Appends each word up to a NULL. */
void io_append_words(Arena *arena, List *command, ...) __attribute__((sentinel));

/*
 * Starts the words of `command`, with standard output going to a file. One that is apart is out of
 * the reach of Ctrl-C, and its errors go to the file too.
 */
pid_t io_start(Arena *arena, const List *command, const char *output_path, bool is_apart);

/* Both return the exit status. */
int io_await(pid_t child);
int io_run(Arena *arena, const List *command, const char *output_path);

/* These fail the program on any trouble. */
FILE *io_begin(const char *path);
void io_finish(FILE *file, const char *path);
void io_create_folder(Arena *arena, const char *path); /* With its parents. It may exist. */

/* A text file as people save it, with a line feed after each line. */
const char *io_read_text(Arena *arena, const char *path);
