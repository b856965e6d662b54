/* aggregate_functions.c: count, sum, avg, min, max and the rest. In PostgreSQL: pg_aggregate. */
#include "engine/expression/builtins/builtins.h"

#include <math.h>

/* Counts a row, and gives the state's own memory, which is zeroed at first. */
static void *count_row_with(AggregateState *state, const FunctionCall *call, size_t size)
{
    if (state->count++ == 0) {
        state->more = arena_allocate_zeroed(call->arena, size);
    }
    return state->more;
}

static TextBuffer *count_row_with_buffer(AggregateState *state, const FunctionCall *call)
{
    TextBuffer *buffer = count_row_with(state, call, sizeof(TextBuffer));
    if (state->count == 1) {
        *buffer = text_buffer(call->arena);
    }
    return buffer;
}

static Value finish_value(const AggregateState *state, const FunctionCall *call UNUSED)
{
    return state->count == 0 ? value_null() : state->value;
}

static void add_row(AggregateState *state, const FunctionCall *call UNUSED)
{
    state->count++;
}

static Value finish_count(const AggregateState *state, const FunctionCall *call UNUSED)
{
    return value_from_integer(state->count);
}

static void add_small_integer(AggregateState *state, const FunctionCall *call)
{
    WideInteger sum = (WideInteger)state->value.integer + call->arguments[0].integer;
    state->value = integer_checked(call->backend, TYPE_INT8, sum);
    state->count++;
}

static void add_exact_number(AggregateState *state, const FunctionCall *call)
{
    Decimal *sum = count_row_with(state, call, sizeof(Decimal));
    if (call_argument_type(call, 0) == TYPE_NUMERIC) {
        *sum = decimal_add(call->backend, *sum, decimal_from_value(call->arguments[0]));
    } else {
        sum->coefficient += call->arguments[0].integer;
    }
}

static void add_float(AggregateState *state, const FunctionCall *call)
{
    double sum = state->value.real;
    double term = call->arguments[0].real;
    state->value = float_checked(call, state->count++ == 0 ? term : sum + term, sum, term);
}

static void add_interval(AggregateState *state, const FunctionCall *call)
{
    Interval *sum = count_row_with(state, call, sizeof(Interval));
    *sum = interval_add(call->backend, *sum, interval_from_value(call->arguments[0]));
    state->value = value_from_bytes(sum, sizeof *sum);
}

/* Serves sum and avg. */
static Value finish_total(const AggregateState *state, const FunctionCall *call)
{
    if (state->count == 0) {
        return value_null();
    }
    bool is_average = strcmp(call_function(call)->name, "avg") == 0;
    if (call_result_type(call) == TYPE_NUMERIC) {
        Decimal total = *(Decimal *)state->more;
        if (is_average) {
            total = decimal_divide(call->backend, total, decimal_from_integer(state->count));
        }
        return decimal_to_value(call->arena, total);
    }
    if (!is_average) {
        return state->value;
    }
    double count = (double)state->count;
    if (call_result_type(call) == TYPE_FLOAT8) {
        return value_from_real(state->value.real / count);
    }
    Interval total = interval_from_value(state->value);
    return interval_to_value(call->arena, interval_scale(call->backend, total, 1, count));
}

/* The variant is -1 for the smallest, and 1 for the largest. Flat values reuse one buffer. */
static void keep_extreme(AggregateState *state, const FunctionCall *call)
{
    Value value = call->arguments[0];
    TypeId type = call_result_type(call);
    Comparator compare = call_comparator(call, type);
    if (state->count > 0 && compare(value, state->value) * call_function(call)->variant < 0) {
        return;
    }
    if (type_width(type) != 0) {
        state->value = value;
        state->count++;
        return;
    }
    TextBuffer *buffer = count_row_with_buffer(state, call);
    text_buffer_clear(buffer);
    text_buffer_append_bytes(buffer, value.bytes, value.length);
    state->value = text_from_buffer(buffer);
}

static void add_string(AggregateState *state, const FunctionCall *call)
{
    Value text = call->arguments[0];
    Value separator = call->arguments[1];
    if (text.is_null) {
        return;
    }
    TextBuffer *buffer = count_row_with_buffer(state, call);
    if (state->count > 1 && !separator.is_null) {
        text_buffer_append_bytes(buffer, separator.bytes, separator.length);
    }
    text_check_length(call->backend, buffer->length + text.length);
    text_buffer_append_bytes(buffer, text.bytes, text.length);
    state->value = text_from_buffer(buffer);
}

static void add_element(AggregateState *state, const FunctionCall *call)
{
    ArrayBuilder *elements = count_row_with(state, call, sizeof(ArrayBuilder));
    elements->arena = call->arena;
    state->value.integer += (int64_t)sizeof(Value) + call->arguments[0].length; /* Bytes so far. */
    text_check_length(call->backend, state->value.integer);
    array_builder_add(elements, value_copy(call->arena, call->arguments[0]));
}

static Value finish_array(const AggregateState *state, const FunctionCall *call)
{
    if (state->count == 0) {
        return value_null();
    }
    return array_builder_finish(state->more, type_element_of(call_result_type(call)));
}

static void combine_bits(AggregateState *state, const FunctionCall *call)
{
    int64_t bits = call->arguments[0].integer;
    int64_t earlier = state->count++ == 0 ? bits : state->value.integer;
    bool is_and = call_function(call)->variant == '&';
    state->value = value_from_integer(is_and ? earlier & bits : earlier | bits);
}

static void keep_first(AggregateState *state, const FunctionCall *call)
{
    if (state->count++ == 0) {
        state->value = value_copy(call->arena, call->arguments[0]);
    }
}

typedef struct Moments {
    Decimal sum;
    Decimal sum_of_squares;
    double real_sum;
    double real_spread; /* The sum of the squared distances from the mean. */
} Moments;

static void add_exact_moments(AggregateState *state, const FunctionCall *call)
{
    Backend *backend = call->backend;
    Moments *moments = count_row_with(state, call, sizeof(Moments));
    Decimal term = call_argument_type(call, 0) == TYPE_NUMERIC
                       ? decimal_from_value(call->arguments[0])
                       : decimal_from_integer(call->arguments[0].integer);
    moments->sum = decimal_add(backend, moments->sum, term);
    moments->sum_of_squares =
        decimal_add(backend, moments->sum_of_squares, decimal_multiply(backend, term, term));
}

/* Youngs and Cramer's update, which rounds as PostgreSQL's does. */
static void add_real_moments(AggregateState *state, const FunctionCall *call)
{
    Moments *moments = count_row_with(state, call, sizeof(Moments));
    double term = call->arguments[0].real;
    double count = (double)state->count;
    double before = moments->real_sum;
    moments->real_sum = float_checked(call, before + term, before, term).real;
    if (!isfinite(moments->real_sum)) {
        moments->real_spread = NAN;
    } else if (state->count > 1) {
        double distance = term * count - moments->real_sum;
        double spread = moments->real_spread + distance * distance / (count * (count - 1));
        moments->real_spread = float_checked(call, spread, before, term).real;
    }
}

static Decimal exact_variance(Backend *backend, const AggregateState *state, int64_t freedom)
{
    const Moments *moments = state->more;
    Decimal scaled =
        decimal_multiply(backend, moments->sum_of_squares, decimal_from_integer(state->count));
    Decimal squared = decimal_multiply(backend, moments->sum, moments->sum);
    Decimal spread = decimal_add(backend, scaled, decimal_negate(squared));
    if (spread.coefficient == 0) {
        return decimal_from_integer(0);
    }
    return decimal_divide(backend, spread,
                          decimal_from_integer((WideInteger)state->count * freedom));
}

/* The name says whether it is the variance or the deviation, of a sample or of a population. */
static Value finish_spread(const AggregateState *state, const FunctionCall *call)
{
    const char *name = call_function(call)->name;
    bool is_deviation = strstr(name, "stddev") != NULL;
    int64_t freedom = strstr(name, "_pop") != NULL ? state->count : state->count - 1;
    if (freedom < 1) {
        return value_null();
    }
    if (call_result_type(call) == TYPE_FLOAT8) {
        double variance = ((const Moments *)state->more)->real_spread / (double)freedom;
        return value_from_real(is_deviation ? sqrt(variance) : variance);
    }
    Decimal result = exact_variance(call->backend, state, freedom);
    if (is_deviation) {
        result = decimal_square_root(call->backend, result, result.scale);
    }
    return decimal_to_value(call->arena, result);
}

#define AGGREGATE(add, finish) .aggregate = (&(const AggregateMethods){add, finish})
#define SPREADS "variance, var_samp, var_pop, stddev, stddev_samp, stddev_pop"
#define SMALLEST AGGREGATE(keep_extreme, finish_value), .variant = -1
#define JOINED AGGREGATE(add_string, finish_value)
#define LARGEST AGGREGATE(keep_extreme, finish_value), .variant = 1

static const Function FUNCTIONS[] = {
    {"count", TYPE_INT8, AGGREGATE(add_row, finish_count)},
    {"count", TYPE_INT8, {TYPE_ANY}, AGGREGATE(add_row, finish_count)},
    {"sum", TYPE_INT8, {TYPE_INT2}, AGGREGATE(add_small_integer, finish_value)},
    {"sum", TYPE_INT8, {TYPE_INT4}, AGGREGATE(add_small_integer, finish_value)},
    {"sum", TYPE_FLOAT4, {TYPE_FLOAT4}, AGGREGATE(add_float, finish_value)},
    {"avg", TYPE_NUMERIC, {TYPE_INT2}, AGGREGATE(add_exact_number, finish_total)},
    {"avg", TYPE_NUMERIC, {TYPE_INT4}, AGGREGATE(add_exact_number, finish_total)},
    {"sum, avg", TYPE_NUMERIC, {TYPE_INT8}, AGGREGATE(add_exact_number, finish_total)},
    {"sum, avg", TYPE_NUMERIC, {TYPE_NUMERIC}, AGGREGATE(add_exact_number, finish_total)},
    {"sum, avg", TYPE_FLOAT8, {TYPE_FLOAT8}, AGGREGATE(add_float, finish_total)},
    {"sum, avg", TYPE_INTERVAL, {TYPE_INTERVAL}, AGGREGATE(add_interval, finish_total)},
    {"min", TYPE_ELEMENT, {TYPE_ELEMENT}, SMALLEST},
    {"min", TYPE_TEXT, {TYPE_TEXT}, SMALLEST},
    {"min", TYPE_BPCHAR, {TYPE_BPCHAR}, SMALLEST},
    {"max", TYPE_ELEMENT, {TYPE_ELEMENT}, LARGEST},
    {"max", TYPE_TEXT, {TYPE_TEXT}, LARGEST},
    {"max", TYPE_BPCHAR, {TYPE_BPCHAR}, LARGEST},
    {"bool_and, every", TYPE_BOOL, {TYPE_BOOL}, SMALLEST},
    {"bool_or", TYPE_BOOL, {TYPE_BOOL}, LARGEST},
    {"string_agg", TYPE_TEXT, {TYPE_TEXT, TYPE_TEXT}, JOINED, TAKES_NULL},
    {"array_agg", TYPE_ARRAY, {TYPE_ELEMENT}, AGGREGATE(add_element, finish_array), TAKES_NULL},
    {"bit_and", TYPE_INT2, {TYPE_INT2}, AGGREGATE(combine_bits, finish_value), .variant = '&'},
    {"bit_and", TYPE_INT4, {TYPE_INT4}, AGGREGATE(combine_bits, finish_value), .variant = '&'},
    {"bit_and", TYPE_INT8, {TYPE_INT8}, AGGREGATE(combine_bits, finish_value), .variant = '&'},
    {"bit_or", TYPE_INT2, {TYPE_INT2}, AGGREGATE(combine_bits, finish_value), .variant = '|'},
    {"bit_or", TYPE_INT4, {TYPE_INT4}, AGGREGATE(combine_bits, finish_value), .variant = '|'},
    {"bit_or", TYPE_INT8, {TYPE_INT8}, AGGREGATE(combine_bits, finish_value), .variant = '|'},
    {"any_value", TYPE_ELEMENT, {TYPE_ELEMENT}, AGGREGATE(keep_first, finish_value)},
    {SPREADS, TYPE_NUMERIC, {TYPE_INT2}, AGGREGATE(add_exact_moments, finish_spread)},
    {SPREADS, TYPE_NUMERIC, {TYPE_INT4}, AGGREGATE(add_exact_moments, finish_spread)},
    {SPREADS, TYPE_NUMERIC, {TYPE_INT8}, AGGREGATE(add_exact_moments, finish_spread)},
    {SPREADS, TYPE_NUMERIC, {TYPE_NUMERIC}, AGGREGATE(add_exact_moments, finish_spread)},
    {SPREADS, TYPE_FLOAT8, {TYPE_FLOAT8}, AGGREGATE(add_real_moments, finish_spread)},
};

const FunctionSet aggregate_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
