/* request.h: the command line of a sweep. */
#pragma once

#include "bench/sweep/sweep.h"

typedef enum Format {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_MARKDOWN,
} Format;

typedef struct Request {
    const char *study;
    bool runs_all;
    Format format;
    const char *out;
    bool wants_instructions;
    List words; /* The arguments as typed, but with the word CONNINFO for each of those. */
    SweepOptions sweep;
} Request;

/* Fails the program on a mistake. */
Request request_parse(Arena *arena, int argument_count, char **arguments);
