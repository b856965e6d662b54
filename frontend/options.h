/* options.h: the command line of `execlab`. */
#pragma once

#include "engine/base/list.h"
#include "frontend/repl/repl.h"

enum {
    EXIT_USAGE = 2
};

typedef struct Options {
    const char *data_directory;
    List settings; /* "name=value", and NULL at the end. */

    bool is_server;
    const char *socket_directory;
    int port;

    ReplOptions repl;
} Options;

/* Returns false if the program is to exit with `status`: after --help, or a mistake. */
bool options_parse(Arena *arena, int argument_count, char **arguments, Options *options,
                   int *status);
