/* conditional.c: \if and its kin, which also run inside a branch that is skipped. */
#include "frontend/script/state.h"

static bool choose_branch(Script *script, const List *arguments)
{
    bool is_true = false;
    bool succeeded = variables_parse_boolean(script, arguments->items[0], &is_true);
    script->source->conditional->branch = is_true ? BRANCH_TAKEN : BRANCH_PENDING;
    return succeeded;
}

static bool run_if(Script *script, UNUSED Arena *scratch, const List *arguments)
{
    Source *source = script->source;
    bool is_skipped = source_is_skipping(source);
    Conditional *conditional = ARENA_NEW(source->arena, Conditional);
    *conditional = (Conditional){.branch = BRANCH_FINISHED, .outer = source->conditional};
    source->conditional = conditional;
    return is_skipped || choose_branch(script, arguments);
}

/* Both \elif and \else, which is an \elif without a condition. */
static bool run_else(Script *script, UNUSED Arena *scratch, const List *arguments)
{
    Conditional *conditional = script->source->conditional;
    const char *name = arguments->count == 0 ? "else" : "elif";
    if (conditional == NULL) {
        return script_fail(script, "\\%s: no matching \\if", name);
    }
    if (conditional->has_seen_else) {
        return script_fail(script, "\\%s: cannot occur after \\else", name);
    }

    conditional->has_seen_else = arguments->count == 0;
    if (conditional->branch != BRANCH_PENDING) {
        conditional->branch = BRANCH_FINISHED;
        return true;
    }
    conditional->branch = BRANCH_TAKEN;
    return conditional->has_seen_else || choose_branch(script, arguments);
}

static bool run_endif(Script *script, UNUSED Arena *scratch, UNUSED const List *arguments)
{
    Source *source = script->source;
    if (source->conditional == NULL) {
        return script_fail(script, "\\endif: no matching \\if");
    }
    source->conditional = source->conditional->outer;
    return true;
}

const ScriptCommand conditional_commands[] = {
    {"if", "BOOLEAN", "run what follows only if it is true", 1, 1, run_if},
    {"elif", "BOOLEAN", "another branch of an \\if", 1, 1, run_else},
    {"else", "", "its last branch", 0, 0, run_else},
    {"endif", "", "its end", 0, 0, run_endif},
    {0},
};
