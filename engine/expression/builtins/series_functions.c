/* series_functions.c: generate_series, for integers, numerics and timestamps. */
#include "engine/expression/builtins/builtins.h"

typedef struct Series {
    Backend *backend;
    Arena *row_arena; /* Only for numerics. */
    int direction;    /* 1 or -1 */
    Decimal next;     /* Integers and timestamps have the scale 0. */
    Decimal stop;
    Decimal step;
    Interval time_step;
} Series;

static Decimal number_at(const FunctionCall *call, int position)
{
    Value value = call->arguments[position];
    return call_result_type(call) == TYPE_NUMERIC ? decimal_from_value(value)
                                                  : decimal_from_integer(value.integer);
}

static void *start_series(const FunctionCall *call)
{
    Series series = {call->backend, .next = number_at(call, 0), .stop = number_at(call, 1)};
    if (call->argument_count == 2) {
        series.step = decimal_from_integer(1);
    } else if (call_argument_type(call, 2) == TYPE_INTERVAL) {
        series.time_step = interval_from_value(call->arguments[2]);
        series.step = decimal_from_integer(interval_span(series.time_step));
    } else {
        series.step = number_at(call, 2);
    }
    if (series.step.coefficient == 0) {
        CALL_RAISE_INVALID(call, "step size cannot equal zero");
    }
    series.direction = series.step.coefficient < 0 ? -1 : 1;
    if (call_result_type(call) == TYPE_NUMERIC) {
        series.row_arena = arena_create_nested(call->arena);
    }
    return arena_copy(call->arena, &series, sizeof series);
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

static const TableFunctionMethods integers = {.start = start_series, .next = next_integer};
static const TableFunctionMethods numerics = {.start = start_series, .next = next_numeric};
static const TableFunctionMethods timestamps = {.start = start_series, .next = next_timestamp};

#define SERIES_OF(type, step_type) "generate_series", type, .arguments = {type, type, step_type}

static const Function FUNCTIONS[] = {
    {SERIES_OF(TYPE_INT4, TYPE_INVALID), .table = &integers},
    {SERIES_OF(TYPE_INT4, TYPE_INT4), .table = &integers},
    {SERIES_OF(TYPE_INT8, TYPE_INVALID), .table = &integers},
    {SERIES_OF(TYPE_INT8, TYPE_INT8), .table = &integers},
    {SERIES_OF(TYPE_NUMERIC, TYPE_INVALID), .table = &numerics},
    {SERIES_OF(TYPE_NUMERIC, TYPE_NUMERIC), .table = &numerics},
    {SERIES_OF(TYPE_TIMESTAMP, TYPE_INTERVAL), .table = &timestamps},
    {SERIES_OF(TYPE_TIMESTAMPTZ, TYPE_INTERVAL), .table = &timestamps},
};

const FunctionSet series_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
