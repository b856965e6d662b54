#include "bench/sweep/instructions.h"

#include "bench/base/program.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

/* Tells the program under callgrind where its dumps appear. */
static const char DUMP_VARIABLE[] = "EXECLAB_CALLGRIND_DUMP";

/* Counts from now, in this thread and those that it starts. Negative if there is no counter. */
static int open_hardware_counter(void)
{
    struct perf_event_attr event = {
        .type = PERF_TYPE_HARDWARE,
        .size = sizeof(event),
        .config = PERF_COUNT_HW_INSTRUCTIONS,
        .exclude_kernel = true,
        .exclude_hv = true,
        .inherit = true,
    };
    return (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

bool instructions_have_hardware(void)
{
    int counter = open_hardware_counter();
    return counter >= 0 && close(counter) == 0;
}

bool instructions_are_under_callgrind(void)
{
    return getenv(DUMP_VARIABLE) != NULL;
}

List instructions_callgrind_command(Arena *arena, const char *folder)
{
    const char *words[] = {
        "env",
        arena_format(arena, "%s=%s/callgrind", DUMP_VARIABLE, folder),
        "valgrind",
        "--quiet",
        "--tool=callgrind",
        "--instr-atstart=no", /* So that the set-up runs at a tolerable speed. */
        arena_format(arena, "--callgrind-out-file=%%q{%s}", DUMP_VARIABLE),
    };
    List command = {0};
    for (int i = 0; i < ARRAY_LENGTH(words); i++) {
        list_append(arena, &command, words[i]);
    }
    return command;
}

int instructions_start(void)
{
    static int dump_count;
    if (!instructions_are_under_callgrind()) {
        return open_hardware_counter();
    }
    CALLGRIND_START_INSTRUMENTATION;
    CALLGRIND_ZERO_STATS;
    return ++dump_count;
}

static double read_dump(int number)
{
    static const char TOTAL[] = "totals:";
    char path[BUFSIZ];
    snprintf(path, sizeof(path), "%s.%d", getenv(DUMP_VARIABLE), number);
    FILE *dump = fopen(path, "r");
    if (dump == NULL) {
        program_fail("callgrind did not write %s", path);
    }
    double total = 0;
    for (char line[BUFSIZ]; fgets(line, sizeof(line), dump) != NULL;) {
        if (strncmp(line, TOTAL, strlen(TOTAL)) == 0) {
            total = strtod(line + strlen(TOTAL), NULL);
        }
    }
    fclose(dump);
    unlink(path);
    return total;
}

double instructions_stop(int handle)
{
    if (instructions_are_under_callgrind()) {
        CALLGRIND_DUMP_STATS;
        CALLGRIND_STOP_INSTRUMENTATION;
        return read_dump(handle);
    }
    uint64_t count;
    if (read(handle, &count, sizeof(count)) != sizeof(count)) {
        program_fail("cannot read the instruction counter");
    }
    close(handle);
    return (double)count;
}
