#include "bench/sweep/instructions.h"

#include "bench/base/callgrind.h"
#include "bench/base/tool.h"
#include "bench/sweep/profile.h"

#include <linux/perf_event.h>
#include <math.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

/* Tells the program under callgrind where its dumps appear. */
static const char FOLDER_VARIABLE[] = "EXECLAB_CALLGRIND_FOLDER";

/* Counts from now, in this thread and those that it starts. Negative if there is no counter. */
static int open_hardware_counter(void)
{
    struct perf_event_attr event = {
        .type = PERF_TYPE_HARDWARE,
        .size = sizeof(event),
        .config = PERF_COUNT_HW_INSTRUCTIONS,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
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
    return getenv(FOLDER_VARIABLE) != NULL;
}

List instructions_callgrind_command(Arena *arena, const char *folder)
{
    List command = {0};
    list_append(arena, &command, "env");
    list_append(arena, &command, arena_format(arena, "%s=%s", FOLDER_VARIABLE, folder));
    callgrind_append_command(arena, &command, folder);
    return command;
}

void instructions_start(InstructionCount *count)
{
    const Cluster *cluster = count->database->cluster;
    if (cluster != NULL) {
        list_for_each (const Link, link, count->links) {
            cluster_tell_callgrind(cluster, link->process_id, "instrumentation on");
            cluster_tell_callgrind(cluster, link->process_id, "zero");
        }
    } else if (instructions_are_under_callgrind()) {
        CALLGRIND_START_INSTRUMENTATION;
        CALLGRIND_ZERO_STATS;
    } else {
        count->hardware_counter = open_hardware_counter();
    }
}

/* With more events than counters, the kernel takes turns, and this one runs part of the time. */
static double read_hardware_counter(int counter)
{
    struct {
        uint64_t count;
        uint64_t time_enabled;
        uint64_t time_running;
    } reading;
    if (read(counter, &reading, sizeof(reading)) != sizeof(reading)) {
        tool_fail("cannot read the instruction counter");
    }
    close(counter);
    if (reading.time_running == 0) {
        return NAN;
    }
    return (double)reading.count * (double)reading.time_enabled / (double)reading.time_running;
}

static List take_dumps(Arena *arena, const InstructionCount *count)
{
    List dumps = {0};
    const Cluster *cluster = count->database->cluster;
    if (cluster == NULL) {
        CALLGRIND_DUMP_STATS;
        CALLGRIND_STOP_INSTRUMENTATION;
        list_append(arena, &dumps, callgrind_take_dump(arena, getenv(FOLDER_VARIABLE), getpid()));
        return dumps;
    }
    list_for_each (const Link, link, count->links) {
        cluster_tell_callgrind(cluster, link->process_id, "dump");
        cluster_tell_callgrind(cluster, link->process_id, "instrumentation off");
        list_append(arena, &dumps, callgrind_take_dump(arena, cluster->folder, link->process_id));
    }
    return dumps;
}

double instructions_stop(const InstructionCount *count, int64_t operations, const Point *point)
{
    if (!instructions_are_under_callgrind()) {
        return read_hardware_counter(count->hardware_counter) / (double)operations;
    }
    if (tool_is_interrupted()) {
        return NAN;
    }
    Arena *arena = arena_create_child(count->database->arena);
    List dumps = take_dumps(arena, count);
    double instructions = 0;
    list_for_each (const char, dump, &dumps) {
        instructions += callgrind_total(dump) / (double)operations;
    }
    if (point != NULL) {
        profile_keep(point, dumps.items[0], instructions);
    }
    arena_destroy(arena);
    return instructions;
}
