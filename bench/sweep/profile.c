#include "bench/sweep/profile.h"

#include "bench/base/callgrind.h"
#include "bench/base/io.h"
#include "engine/base/text_buffer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_NAME_IN_PATH = 100
};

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

void profile_keep(const Point *point, const char *dump, double instructions_per_operation)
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
List profile_read(const Point *point)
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

List profile_subtract(Arena *arena, const List *after, const List *before)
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
