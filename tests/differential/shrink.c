/* shrink.c: tries the script without runs of lines, from long runs down to single lines. */
#include "tests/differential/shrink.h"

static List without_lines(Arena *arena, const List *script, int start, int end)
{
    List rest = {0};
    for (int i = 0; i < script->count; i++) {
        if (i < start || i >= end) {
            list_append(arena, &rest, script->items[i]);
        }
    }
    return rest;
}

void shrink_script(const Comparison *comparison, Arena *arena, List *script, Verdict *verdict)
{
    script->count = verdict->line + 1;
    for (int length = script->count / 2; length > 0; length /= 2) {
        /* From the end, since a line is only needed by those after it. */
        for (int end = script->count - 1; end > 0; end -= length) {
            List shorter = without_lines(arena, script, end - length, end);
            Verdict attempt = compare_script(comparison, &shorter);
            if (attempt.line == shorter.count - 1) {
                *script = shorter;
                *verdict = attempt;
            }
        }
    }
}
