#include "bench/base/callgrind.h"

#include "bench/base/io.h"
#include "bench/base/tool.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A process numbers its dumps, and writes one for each workload that it runs. */
static const int MOST_DUMPS = 100000;

const char *callgrind_pipe_option(Arena *arena, const char *folder)
{
    return arena_format(arena, "--vgdb-prefix=%s/vgdb", folder);
}

void callgrind_append_command(Arena *arena, List *command, const char *folder)
{
    io_append_words(arena, command, "valgrind", "--quiet", "--tool=callgrind",
                    "--instr-atstart=no", /* So that the set-up runs at a tolerable speed. */
                    "--fair-sched=try",   /* Or a busy thread keeps the others from ever running. */
                    "--compress-strings=no", "--compress-pos=no", "--separate-recs=1",
                    arena_format(arena, "--callgrind-out-file=%s/callgrind.%%p", folder),
                    callgrind_pipe_option(arena, folder), NULL);
}

const char *callgrind_take_dump(Arena *arena, const char *folder, int process_id)
{
    for (int number = 1; number < MOST_DUMPS; number++) {
        const char *path = arena_format(arena, "%s/callgrind.%d.%d", folder, process_id, number);
        if (access(path, F_OK) == 0) {
            const char *dump = io_read_text(arena, path);
            unlink(path);
            return dump;
        }
    }
    tool_fail("callgrind wrote no profile of process %d in %s", process_id, folder);
}

double callgrind_total(const char *dump)
{
    static const char TOTAL[] = "\ntotals:";
    const char *line = strstr(dump, TOTAL);
    return line != NULL ? strtod(line + strlen(TOTAL), NULL) : 0;
}
