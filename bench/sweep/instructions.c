#include "bench/sweep/instructions.h"

#include "bench/base/callgrind.h"
#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "engine/base/text_buffer.h"

#include <ctype.h>
#include <linux/perf_event.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

/* Tells the program under callgrind where its dumps appear. */
static const char FOLDER_VARIABLE[] = "EXECLAB_CALLGRIND_FOLDER";

static const size_t LONGEST_NAME_IN_PATH = 100;
static const char SCALE_LINE[] = "\ndesc: Instructions per operation: ";

static void append_for_path(TextBuffer *path, const char *name)
{
    size_t end = path->length + LONGEST_NAME_IN_PATH;
    for (; *name != '\0' && path->length < end; name++) {
        unsigned char byte = *name;
        if (isalnum(byte) || byte == '-' || byte == '_') {
            text_buffer_append_character(path, *name);
        } else {
            text_buffer_format(path, "+%02x", byte);
        }
    }
    text_buffer_append(path, ".");
}

static const char *name_profile(const Point *point)
{
    const Sweep *sweep = point->sweep;
    TextBuffer path = text_buffer(point->arena);
    text_buffer_format(&path, "%s/", sweep->options->profile_folder);
    append_for_path(&path, sweep->experiment->name);
    append_for_path(&path, point->curve->variant->name);
    text_buffer_format(&path, "%.0f.callgrind", sweep->sizes[point->size]);
    return path.data;
}

/* Writes the text of a dump into the folder for profiles. */
static void keep_profile(const Point *point, const char *dump, double instructions_per_operation)
{
    const char *descriptions = strstr(dump, "\ndesc:");
    const char *path = name_profile(point);
    io_create_folder(point->arena, point->sweep->options->profile_folder);
    FILE *file = io_begin(path);
    fprintf(file, "%.*s%s%.1f%s", (int)(descriptions - dump), dump, SCALE_LINE,
            instructions_per_operation, descriptions);
    io_finish(file, path);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp((*(FunctionCost *const *)left)->name, (*(FunctionCost *const *)right)->name);
}

/* A function has several entries if code from several files was inlined into it. */
static List merge_by_name(Arena *arena, const List *entries)
{
    qsort(entries->items, entries->count, sizeof(void *), compare_names);
    List costs = {0};
    FunctionCost *last = NULL;
    list_for_each (FunctionCost, entry, entries) {
        if (last != NULL && strcmp(last->name, entry->name) == 0) {
            last->instructions += entry->instructions;
        } else {
            last = entry;
            list_append(arena, &costs, entry);
        }
    }
    return costs;
}

/* "fn=NAME" is followed by lines of "LINE COST". The one after "calls=" is the callee's cost. */
List instructions_read_profile(const Point *point)
{
    Arena *arena = point->arena;
    Arena *scratch = arena_create_child(arena);
    const char *text = io_read_text(scratch, name_profile(point));
    double per_operation = strtod(strstr(text, SCALE_LINE) + strlen(SCALE_LINE), NULL);
    double scale = per_operation / callgrind_total(text);

    List entries = {0};
    FunctionCost *function = NULL;
    bool is_call = false;
    for (const char *line = text; *line != '\0'; line = strchr(line, '\n') + 1) {
        if (strncmp(line, "fn=", 3) == 0) {
            function = ARENA_NEW(arena, FunctionCost);
            function->name = arena_copy_substring(arena, line + 3, strcspn(line + 3, "\n"));
            list_append(arena, &entries, function);
        } else if (isdigit((unsigned char)*line) && function != NULL && !is_call) {
            function->instructions += scale * strtod(line + strcspn(line, " \n"), NULL);
        }
        is_call = strncmp(line, "calls=", 6) == 0;
    }
    arena_destroy(scratch);
    return entries.count > 0 ? merge_by_name(arena, &entries) : entries;
}

static int compare_costs(const void *left, const void *right)
{
    double difference = (*(FunctionCost *const *)right)->instructions -
                        (*(FunctionCost *const *)left)->instructions;
    return (difference > 0) - (difference < 0);
}

List instructions_subtract_profiles(Arena *arena, const List *after, const List *before)
{
    List gains = {0};
    list_for_each (const FunctionCost, cost, after) {
        FunctionCost *const *earlier =
            bsearch(&cost, before->items, before->count, sizeof(void *), compare_names);
        FunctionCost gain = *cost;
        gain.instructions -= earlier != NULL ? (*earlier)->instructions : 0;
        if (gain.instructions > 0) {
            list_append(arena, &gains, arena_copy(arena, &gain, sizeof(gain)));
        }
    }
    if (gains.count > 0) {
        qsort(gains.items, gains.count, sizeof(void *), compare_costs);
    }
    return gains;
}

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
    io_append_words(arena, &command, "env", arena_format(arena, "%s=%s", FOLDER_VARIABLE, folder),
                    NULL);
    callgrind_append_command(arena, &command, folder);
    return command;
}

int instructions_start(const Database *database, const List *links)
{
    if (database->folder != NULL) {
        list_for_each (const Link, link, links) {
            database_tell_callgrind(database, link->process_id, "instrumentation on");
            database_tell_callgrind(database, link->process_id, "zero");
        }
    } else if (instructions_are_under_callgrind()) {
        CALLGRIND_START_INSTRUMENTATION;
        CALLGRIND_ZERO_STATS;
    } else {
        return open_hardware_counter();
    }
    return -1;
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

static List take_dumps(Arena *arena, const Database *database, const List *links)
{
    List dumps = {0};
    if (database->folder == NULL) {
        CALLGRIND_DUMP_STATS;
        CALLGRIND_STOP_INSTRUMENTATION;
        list_append(arena, &dumps, callgrind_take_dump(arena, getenv(FOLDER_VARIABLE), getpid()));
        return dumps;
    }
    list_for_each (const Link, link, links) {
        database_tell_callgrind(database, link->process_id, "dump");
        database_tell_callgrind(database, link->process_id, "instrumentation off");
        list_append(arena, &dumps, callgrind_take_dump(arena, database->folder, link->process_id));
    }
    return dumps;
}

double instructions_stop(const Database *database, const List *links, int counter,
                         int64_t operations, const Point *point)
{
    if (!instructions_are_under_callgrind()) {
        return read_hardware_counter(counter) / (double)operations;
    }
    if (tool_is_interrupted()) {
        return NAN;
    }
    Arena *arena = arena_create_child(database->arena);
    List dumps = take_dumps(arena, database, links);
    double instructions = 0;
    list_for_each (const char, dump, &dumps) {
        instructions += callgrind_total(dump) / (double)operations;
    }
    if (point != NULL) {
        keep_profile(point, dumps.items[0], instructions);
    }
    arena_destroy(arena);
    return instructions;
}
