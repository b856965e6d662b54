/* pgbench.c: runs the steps of a pgbench script. */
#include "bench/pgbench/pgbench.h"

#include "bench/base/tool.h"
#include "engine/base/sqlstate.h"
#include "engine/base/text_buffer.h"

#include <math.h>
#include <unistd.h>

enum {
    LONGEST_NAP_MICROSECONDS = 100000
};

static bool fail(Pgbench *script, const char *reason)
{
    return link_fail(script->link,
                     &(ExeclabReport){.sqlstate = SQLSTATE_SYNTAX_ERROR, .message = reason});
}

/* The simple protocol pastes the values in, and leaves a variable that is not set as it stands. */
static bool send_as_text(Pgbench *script, const Step *step, Result *result)
{
    TextBuffer sql = text_buffer(script->scratch);
    text_buffer_append(&sql, step->pieces.items[0]);
    for (int i = 0; i < step->parameters.count; i++) {
        Variable *variable = step->parameters.items[i];
        const char *value = variable_text(variable);
        text_buffer_append(&sql, value != NULL ? "" : ":");
        text_buffer_append(&sql, value != NULL ? value : variable->name);
        text_buffer_append(&sql, step->pieces.items[i + 1]);
    }
    return link_query(script->link, sql.data, script->scratch, result);
}

static bool send_with_parameters(Pgbench *script, Step *step, Result *result)
{
    const char *values[MOST_PARAMETERS];
    for (int i = 0; i < step->parameters.count; i++) {
        Variable *variable = step->parameters.items[i];
        values[i] = variable_text(variable);
        if (values[i] == NULL) {
            return fail(script,
                        arena_format(script->scratch, "variable :%s is not set", variable->name));
        }
    }
    return script->link->methods->execute(script->link, &step->statement, values,
                                          step->parameters.count, script->scratch, result);
}

static bool store_row(Pgbench *script, const char *prefix, const Result *result)
{
    if (result->row_count != 1) {
        return fail(script, "\\gset needs exactly one row");
    }
    for (int i = 0; i < result->column_count; i++) {
        const char *name = arena_format(script->scratch, "%s%s", prefix, result->columns[i].name);
        const char *text = result_cell(result, 0, i);
        Variable *variable = variable_find(script->link->arena, &script->variables, name);
        text_buffer_clear(&variable->fetched);
        text_buffer_append(&variable->fetched, text != NULL ? text : "");
        variable_set_text(variable, variable->fetched.data);
    }
    return true;
}

static bool run_sql(Pgbench *script, Step *step)
{
    Result result;
    Result *wanted = step->gset_prefix != NULL ? &result : NULL;
    bool succeeded = script->protocol == PROTOCOL_SIMPLE
                         ? send_as_text(script, step, wanted)
                         : send_with_parameters(script, step, wanted);
    succeeded = succeeded && (wanted == NULL || store_row(script, step->gset_prefix, wanted));
    arena_reset(script->scratch);
    return succeeded;
}

/* In naps, so that Ctrl-C and the time limit end it as they do a statement. */
static bool sleep_for(Pgbench *script, double microseconds)
{
    for (double left = microseconds; left > 0;) {
        if (tool_is_interrupted() || link_is_overdue(script->link)) {
            return fail(script, "the sleep was cut short");
        }
        usleep((useconds_t)fmin(left, LONGEST_NAP_MICROSECONDS));
        left -= LONGEST_NAP_MICROSECONDS;
    }
    return true;
}

/* Moves *next on a jump. */
static bool run_step(Pgbench *script, Step *step, int *next)
{
    Number value = {0};
    if (step->formula != NULL) {
        value = formula_evaluate(step->formula, &script->calculation);
    }
    if (script->calculation.error != NULL) {
        return fail(script, script->calculation.error);
    }
    switch (step->kind) {
    case STEP_SQL:
        return run_sql(script, step);
    case STEP_SET:
        variable_set_number(step->variable, value);
        break;
    case STEP_SLEEP:
        return sleep_for(script, number_to_real(value));
    case STEP_JUMP:
        *next = number_to_real(value) == 0 ? step->target : *next;
        break;
    }
    return true;
}

bool pgbench_run(Pgbench *script)
{
    for (int next = 0; next < script->steps.count;) {
        Step *step = script->steps.items[next++];
        if (!run_step(script, step, &next)) {
            script->failed_at = step->origin;
            return false;
        }
    }
    return true;
}
