/* input.h: where a script's lines come from: a file as people save it, or a person. */
#pragma once

#include "engine/base/text_buffer.h"

#include <stdio.h>

typedef enum InputStatus {
    INPUT_LINE,
    INPUT_END,
    INPUT_INTERRUPTED, /* Ctrl-C: forget the unfinished statement. */
    INPUT_FAILED,      /* The line holds the reason. */
} InputStatus;

/* What the next line continues, in the characters of psql's prompt: = - ( ' " $ * @. */
enum {
    PROMPT_READY = '=',
    PROMPT_COPY = '>'
};

typedef struct LineInput {
    /* Appends the next line to `line`, without its end. */
    InputStatus (*read_line)(struct LineInput *input, char prompt, TextBuffer *line);
    void *source;
    const char *path; /* For messages and \ir. NULL unless it is a named file. */
    int line_number;
    bool is_interactive;
    FILE *copy_data; /* What COPY FROM STDIN reads; NULL for the lines that follow it. */
} LineInput;

/*
 * Drops a byte-order mark, takes LF, CRLF or CR as the end of a line, and refuses what is not
 * UTF-8. A file that can be read twice is refused before its first line. The caller closes it.
 */
LineInput input_from_file(Arena *arena, FILE *file, const char *path);

/* Replaces what `line` holds with the next line, and counts it. */
InputStatus input_read_line(LineInput *input, char prompt, TextBuffer *line);
