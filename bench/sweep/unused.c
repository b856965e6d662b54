#include "bench/sweep/unused.h"

#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "engine/base/text_buffer.h"

#include <ctype.h>
#include <string.h>

static const char *gather_scripts(Arena *arena, const Experiment *experiment)
{
    TextBuffer text = text_buffer(arena);
    const char *paths[] = {experiment->setup, experiment->run, experiment->control,
                           experiment->background};
    for (int i = 0; i < ARRAY_LENGTH(paths); i++) {
        if (paths[i] != NULL) {
            text_buffer_append(&text, io_read_text(arena, paths[i]));
        }
    }
    text_buffer_format(&text, ":%s %s", experiment->operations,
                       experiment->check != NULL ? experiment->check : "");
    return text.data;
}

/* Looks for :name, :'name', :"name" and :{?name}. An included script may read anything. */
static bool may_read(const char *scripts, const char *name)
{
    size_t length = strlen(name);
    for (const char *colon = strchr(scripts, ':'); colon != NULL; colon = strchr(colon + 1, ':')) {
        const char *word = colon + 1 + strspn(colon + 1, "'\"{?");
        if (strncmp(word, name, length) == 0 && !isalnum((unsigned char)word[length]) &&
            word[length] != '_') {
            return true;
        }
    }
    return strstr(scripts, "\\i ") != NULL || strstr(scripts, "\\ir ") != NULL ||
           strstr(scripts, "\\include") != NULL;
}

static void warn_of_unread(const Experiment *experiment, const char *scripts, const List *variables)
{
    list_for_each (const Definition, variable, variables) {
        if (!may_read(scripts, variable->name)) {
            tool_warn("%s: no script of %s reads :%s", variable->origin, experiment->name,
                      variable->name);
        }
    }
}

void unused_warn(Arena *arena, const Sweep *sweep)
{
    const Experiment *experiment = sweep->experiment;
    const char *scripts = gather_scripts(arena, experiment);
    bool needs_axis =
        !experiment->axis_is_setting && experiment->mode != MODE_ROUNDS && sweep->size_count > 1;
    if (needs_axis && !may_read(scripts, experiment->axis)) {
        tool_warn("%s: no script of %s reads :%s, so every size is the same",
                  study_origin(experiment, "axis"), experiment->name, experiment->axis);
    }
    const List *given =
        experiment->axis_is_setting ? &sweep->options->settings : &sweep->options->variables;
    if (definition_find(given, experiment->axis) != NULL) {
        tool_warn("%s is the axis of %s, so only --sizes changes it there", experiment->axis,
                  experiment->name);
    }
    warn_of_unread(experiment, scripts, &sweep->options->variables);
    list_for_each (const Curve, curve, &sweep->curves) {
        warn_of_unread(experiment, scripts, &curve->variant->variables);
    }
}
