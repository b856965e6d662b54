/* command_new.c: execlab-bench new NAME. */
#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "bench/study/built_in.h"
#include "bench/subcommands.h"
#include "frontend/shell_word.h"

#include <string.h>
#include <unistd.h>

static const char *const FILES[] = {"study.ini", "setup.sql", "run.sql"};

int command_new(Arena *arena, int argument_count, char **arguments)
{
    if (argument_count != 2 || arguments[1][0] == '-') {
        tool_fail("new takes the name of the folder to create");
    }
    const char *folder = arguments[1];
    for (int i = 0; i < ARRAY_LENGTH(FILES); i++) {
        if (access(arena_format(arena, "%s/%s", folder, FILES[i]), F_OK) == 0) {
            tool_fail("%s/%s already exists", folder, FILES[i]);
        }
    }

    io_create_folder(arena, folder);
    for (int i = 0; i < ARRAY_LENGTH(FILES); i++) {
        const char *source = built_in_path(arena, arena_format(arena, "template/%s", FILES[i]));
        const char *text = io_read_text(arena, source);
        const char *path = arena_format(arena, "%s/%s", folder, FILES[i]);
        FILE *file = io_begin(path);
        fputs(text, file);
        io_finish(file, path);
    }

    /* As a path, it cannot be taken for a command such as "list". */
    const char *study = strchr(folder, '/') != NULL ? folder : arena_format(arena, "./%s", folder);
    printf("Wrote study.ini, setup.sql and run.sql in %s. To run them: execlab-bench %s --quick\n",
           folder, shell_word(arena, study));
    return 0;
}
