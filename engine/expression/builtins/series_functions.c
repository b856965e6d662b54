/* series_functions.c: generate_series, for integers, numerics and timestamps. */
#include "engine/expression/builtins/builtins.h"

#include "engine/types/decimal.h"
#include "engine/types/interval.h"

typedef struct Series {
    Backend *backend;
    Arena *row_arena; /* Only for numerics. */
    int direction;    /* 1 or -1 */
    Decimal next;     /* Integers and timestamps have the scale 0. */
    Decimal stop;
    Decimal step;
    Interval time_step;
} Series;

static Series *new_series(const FunctionCall *call, WideInteger step)
{
    if (step == 0) {
        error_raise(call->backend, SQLSTATE_INVALID_PARAMETER_VALUE, "step size cannot equal zero");
    }
    Series *series = ARENA_NEW(call->arena, Series);
    series->backend = call->backend;
    series->direction = step < 0 ? -1 : 1;
    return series;
}

static void *start_integers(const FunctionCall *call)
{
    int64_t step = call->argument_count > 2 ? call->arguments[2].integer : 1;
    Series *series = new_series(call, step);
    series->next.coefficient = call->arguments[0].integer;
    series->stop.coefficient = call->arguments[1].integer;
    series->step.coefficient = step;
    return series;
}

static bool next_integer(void *state, Value *row)
{
    Series *series = state;
    if ((series->stop.coefficient - series->next.coefficient) * series->direction < 0) {
        return false;
    }
    row[0] = value_from_integer((int64_t)series->next.coefficient);
    series->next.coefficient += series->step.coefficient;
    return true;
}

static void *start_numerics(const FunctionCall *call)
{
    Decimal step =
        call->argument_count > 2 ? decimal_from_value(call->arguments[2]) : decimal_from_integer(1);
    Series *series = new_series(call, step.coefficient);
    series->row_arena = arena_create_nested(call->arena);
    series->next = decimal_from_value(call->arguments[0]);
    series->stop = decimal_from_value(call->arguments[1]);
    series->step = step;
    return series;
}

static bool next_numeric(void *state, Value *row)
{
    Series *series = state;
    if (decimal_compare(series->next, series->stop) == series->direction) {
        return false;
    }
    arena_reset(series->row_arena);
    row[0] = decimal_to_value(series->row_arena, series->next);
    series->next = decimal_add(series->backend, series->next, series->step);
    return true;
}

static void *start_timestamps(const FunctionCall *call)
{
    Interval step = interval_from_value(call->arguments[2]);
    Series *series = new_series(call, interval_span(step));
    series->next.coefficient = call->arguments[0].integer;
    series->stop.coefficient = call->arguments[1].integer;
    series->time_step = step;
    return series;
}

static bool next_timestamp(void *state, Value *row)
{
    Series *series = state;
    if (!next_integer(series, row)) {
        return false;
    }
    series->next.coefficient =
        interval_add_to_timestamp(series->backend, row[0].integer, series->time_step);
    return true;
}

static const TableFunctionMethods integers = {.start = start_integers, .next = next_integer};
static const TableFunctionMethods numerics = {.start = start_numerics, .next = next_numeric};
static const TableFunctionMethods timestamps = {.start = start_timestamps, .next = next_timestamp};

#define SERIES_OF(type, step_type, methods)                                                        \
    {                                                                                              \
        "generate_series", type, {type, type, step_type}, .table = &(methods)                      \
    }

static const Function FUNCTIONS[] = {
    SERIES_OF(TYPE_INT4, TYPE_INVALID, integers),
    SERIES_OF(TYPE_INT4, TYPE_INT4, integers),
    SERIES_OF(TYPE_INT8, TYPE_INVALID, integers),
    SERIES_OF(TYPE_INT8, TYPE_INT8, integers),
    SERIES_OF(TYPE_NUMERIC, TYPE_INVALID, numerics),
    SERIES_OF(TYPE_NUMERIC, TYPE_NUMERIC, numerics),
    SERIES_OF(TYPE_TIMESTAMP, TYPE_INTERVAL, timestamps),
    SERIES_OF(TYPE_TIMESTAMPTZ, TYPE_INTERVAL, timestamps),
};

const FunctionSet series_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
