#include "bench/races/selection.h"

#include <string.h>

const char *const DEPTH_NAMES[DEPTH_COUNT] = {
    "plain", "replan", "two-commands", "inside", "repeatable-read", "held-locks", "overflow"};
const char *const ENDING_NAMES[ENDING_COUNT] = {"commit", "rollback", "late-commit"};

bool selection_matches(const char *wanted, const char *name)
{
    size_t length = strlen(wanted);
    return strncmp(name, wanted, length) == 0 && (name[length] == '\0' || name[length] == ':');
}

bool selection_admits(const List *names, const char *name)
{
    list_for_each (const char, wanted, names) {
        if (selection_matches(wanted, name)) {
            return true;
        }
    }
    return names->count == 0;
}

bool selection_has_ending(const Selection *selection, Ending ending)
{
    if (selection->ending != NULL) {
        return strcmp(selection->ending, ENDING_NAMES[ending]) == 0;
    }
    return ending == ENDING_COMMIT || !selection->is_quick;
}
