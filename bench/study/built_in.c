#include "bench/study/built_in.h"

#include "bench/base/tool.h"
#include "engine/base/text_buffer.h"

#include <dirent.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *built_in_program(Arena *arena)
{
    char *program = arena_allocate_zeroed(arena, PATH_MAX);
    if (readlink("/proc/self/exe", program, PATH_MAX - 1) < 0) {
        tool_fail("cannot find where this program is installed");
    }
    return program;
}

const char *built_in_path(Arena *arena, const char *name)
{
    const char *prefix = dirname(dirname(arena_copy_string(arena, built_in_program(arena))));
    return arena_format(arena, "%s/share/execlab/%s", prefix, name);
}

List built_in_list(Arena *arena, const char *kind)
{
    const char *folder = built_in_path(arena, kind);
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0) {
        tool_fail("the built-in %s are missing from %s", kind, folder);
    }
    List names = {0};
    for (int i = 0; i < count; i++) {
        list_append(arena, &names, arena_copy_string(arena, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

static bool is_study(Arena *arena, const char *folder)
{
    return access(arena_format(arena, "%s/study.ini", folder), F_OK) == 0;
}

List built_in_studies(Arena *arena)
{
    List studies = {0};
    List names = built_in_list(arena, "studies");
    list_for_each (const char, name, &names) {
        const char *folder = built_in_path(arena, arena_format(arena, "studies/%s", name));
        if (is_study(arena, folder)) {
            list_append(arena, &studies, study_read(arena, folder));
        }
    }
    return studies;
}

static const Study *try_study(Arena *arena, const char *name)
{
    const char *built_in = built_in_path(arena, arena_format(arena, "studies/%s", name));
    if (is_study(arena, name)) {
        return study_read(arena, name);
    }
    return is_study(arena, built_in) ? study_read(arena, built_in) : NULL;
}

const Study *built_in_resolve(Arena *arena, const char *argument, const Experiment **experiment)
{
    *experiment = NULL;
    const Study *study = try_study(arena, argument);
    if (study != NULL) {
        return study;
    }
    const char *slash = strrchr(argument, '/');
    if (slash != NULL) {
        study = try_study(arena, arena_copy_substring(arena, argument, slash - argument));
    }
    TextBuffer names = text_buffer(arena);
    if (study == NULL) {
        List studies = built_in_studies(arena);
        list_for_each (const Study, known, &studies) {
            text_buffer_format(&names, "%s, ", known->name);
        }
        tool_fail("there is no study \"%s\"; name one of %sor a folder with a study.ini", argument,
                  names.data);
    }

    *experiment = study_find_experiment(study, slash + 1);
    if (*experiment == NULL && strcmp(slash + 1, "study.ini") != 0) {
        list_for_each (const Experiment, known, &study->experiments) {
            text_buffer_format(&names, "%s%s", names.length == 0 ? "" : ", ", known->name);
        }
        tool_fail("study %s has no experiment \"%s\"; it has %s", study->name, slash + 1,
                  names.data);
    }
    return study;
}
