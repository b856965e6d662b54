/* aggregate_functions.c: count, sum, avg, min, max and the rest. In PostgreSQL: pg_aggregate. */
#include "engine/expression/builtins/builtins.h"

#include "engine/types/array.h"
#include "engine/types/decimal.h"
#include "engine/types/interval.h"
#include "engine/types/text.h"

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

static Value finish_exact_sum(const AggregateState *state, const FunctionCall *call)
{
    return state->count == 0 ? value_null()
                             : decimal_to_value(call->arena, *(Decimal *)state->more);
}

static Value finish_exact_average(const AggregateState *state, const FunctionCall *call)
{
    if (state->count == 0) {
        return value_null();
    }
    Decimal count = decimal_from_integer(state->count);
    return decimal_to_value(call->arena,
                            decimal_divide(call->backend, *(Decimal *)state->more, count));
}

static void add_float(AggregateState *state, const FunctionCall *call)
{
    double sum = state->value.real;
    double term = call->arguments[0].real;
    state->value = float_checked(call, state->count++ == 0 ? term : sum + term, sum, term);
}

static Value finish_float_average(const AggregateState *state, const FunctionCall *call UNUSED)
{
    if (state->count == 0) {
        return value_null();
    }
    return value_from_real(state->value.real / (double)state->count);
}

static void add_interval(AggregateState *state, const FunctionCall *call)
{
    Interval *sum = count_row_with(state, call, sizeof(Interval));
    *sum = interval_add(call->backend, *sum, interval_from_value(call->arguments[0]));
    state->value = value_from_bytes(sum, sizeof *sum);
}

static Value finish_interval_average(const AggregateState *state, const FunctionCall *call)
{
    if (state->count == 0) {
        return value_null();
    }
    Interval sum = interval_from_value(state->value);
    return interval_to_value(call->arena,
                             interval_scale(call->backend, sum, 1, (double)state->count));
}

/* Keeps the argument unless it loses to the value so far. Flat values reuse one buffer. */
static void keep_extreme(AggregateState *state, const FunctionCall *call, int direction)
{
    Value value = call->arguments[0];
    TypeId type = call_result_type(call);
    Comparator compare = call_comparator(call, type);
    if (state->count > 0 && compare(value, state->value) * direction < 0) {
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

static void keep_smallest(AggregateState *state, const FunctionCall *call)
{
    keep_extreme(state, call, -1);
}

static void keep_largest(AggregateState *state, const FunctionCall *call)
{
    keep_extreme(state, call, 1);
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

static void and_bits(AggregateState *state, const FunctionCall *call)
{
    int64_t earlier = state->count++ == 0 ? -1 : state->value.integer;
    state->value = value_from_integer(earlier & call->arguments[0].integer);
}

static void or_bits(AggregateState *state, const FunctionCall *call)
{
    state->count++;
    state->value = value_from_integer(state->value.integer | call->arguments[0].integer);
}

static void keep_first(AggregateState *state, const FunctionCall *call)
{
    if (state->count++ == 0) {
        state->value = value_copy(call->arena, call->arguments[0]);
    }
}

static const AggregateMethods count = {add_row, finish_count};
static const AggregateMethods small_sum = {add_small_integer, finish_value};
static const AggregateMethods exact_sum = {add_exact_number, finish_exact_sum};
static const AggregateMethods exact_average = {add_exact_number, finish_exact_average};
static const AggregateMethods float_sum = {add_float, finish_value};
static const AggregateMethods float_average = {add_float, finish_float_average};
static const AggregateMethods interval_sum = {add_interval, finish_value};
static const AggregateMethods interval_average = {add_interval, finish_interval_average};
static const AggregateMethods minimum = {keep_smallest, finish_value};
static const AggregateMethods maximum = {keep_largest, finish_value};
static const AggregateMethods string = {add_string, finish_value};
static const AggregateMethods array = {add_element, finish_array};
static const AggregateMethods BITS_IN_ALL = {and_bits, finish_value};
static const AggregateMethods BITS_IN_ANY = {or_bits, finish_value};
static const AggregateMethods FIRST = {keep_first, finish_value};

static const Function FUNCTIONS[] = {
    {"count", TYPE_INT8, .aggregate = &count},
    {"count", TYPE_INT8, {TYPE_ANY}, .aggregate = &count},
    {"sum", TYPE_INT8, {TYPE_INT2}, .aggregate = &small_sum},
    {"sum", TYPE_INT8, {TYPE_INT4}, .aggregate = &small_sum},
    {"sum", TYPE_NUMERIC, {TYPE_INT8}, .aggregate = &exact_sum},
    {"sum", TYPE_NUMERIC, {TYPE_NUMERIC}, .aggregate = &exact_sum},
    {"sum", TYPE_FLOAT4, {TYPE_FLOAT4}, .aggregate = &float_sum},
    {"sum", TYPE_FLOAT8, {TYPE_FLOAT8}, .aggregate = &float_sum},
    {"sum", TYPE_INTERVAL, {TYPE_INTERVAL}, .aggregate = &interval_sum},
    {"avg", TYPE_NUMERIC, {TYPE_INT2}, .aggregate = &exact_average},
    {"avg", TYPE_NUMERIC, {TYPE_INT4}, .aggregate = &exact_average},
    {"avg", TYPE_NUMERIC, {TYPE_INT8}, .aggregate = &exact_average},
    {"avg", TYPE_NUMERIC, {TYPE_NUMERIC}, .aggregate = &exact_average},
    {"avg", TYPE_FLOAT8, {TYPE_FLOAT8}, .aggregate = &float_average},
    {"avg", TYPE_INTERVAL, {TYPE_INTERVAL}, .aggregate = &interval_average},
    {"min", TYPE_ELEMENT, {TYPE_ELEMENT}, .aggregate = &minimum},
    {"min", TYPE_TEXT, {TYPE_TEXT}, .aggregate = &minimum},
    {"min", TYPE_BPCHAR, {TYPE_BPCHAR}, .aggregate = &minimum},
    {"max", TYPE_ELEMENT, {TYPE_ELEMENT}, .aggregate = &maximum},
    {"max", TYPE_TEXT, {TYPE_TEXT}, .aggregate = &maximum},
    {"max", TYPE_BPCHAR, {TYPE_BPCHAR}, .aggregate = &maximum},
    {"bool_and", TYPE_BOOL, {TYPE_BOOL}, .aggregate = &minimum},
    {"every", TYPE_BOOL, {TYPE_BOOL}, .aggregate = &minimum},
    {"bool_or", TYPE_BOOL, {TYPE_BOOL}, .aggregate = &maximum},
    {"string_agg", TYPE_TEXT, {TYPE_TEXT, TYPE_TEXT}, .aggregate = &string, .accepts_null = true},
    {"array_agg", TYPE_ARRAY, {TYPE_ELEMENT}, .aggregate = &array, .accepts_null = true},
    {"bit_and", TYPE_INT2, {TYPE_INT2}, .aggregate = &BITS_IN_ALL},
    {"bit_and", TYPE_INT4, {TYPE_INT4}, .aggregate = &BITS_IN_ALL},
    {"bit_and", TYPE_INT8, {TYPE_INT8}, .aggregate = &BITS_IN_ALL},
    {"bit_or", TYPE_INT2, {TYPE_INT2}, .aggregate = &BITS_IN_ANY},
    {"bit_or", TYPE_INT4, {TYPE_INT4}, .aggregate = &BITS_IN_ANY},
    {"bit_or", TYPE_INT8, {TYPE_INT8}, .aggregate = &BITS_IN_ANY},
    {"any_value", TYPE_ELEMENT, {TYPE_ELEMENT}, .aggregate = &FIRST},
};

const FunctionSet aggregate_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
