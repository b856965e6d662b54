/* variance_functions.c: the aggregates variance and stddev, of a sample or of a population. */
#include "engine/expression/builtins/builtins.h"

#include "engine/types/decimal.h"

#include <math.h>

typedef struct Moments {
    Decimal sum;
    Decimal sum_of_squares;
    double real_sum;
    double real_spread; /* The sum of the squared distances from the mean. */
} Moments;

static Moments *count_row(AggregateState *state, const FunctionCall *call)
{
    if (state->count++ == 0) {
        state->more = ARENA_NEW(call->arena, Moments);
    }
    return state->more;
}

static void add_exact(AggregateState *state, const FunctionCall *call)
{
    Backend *backend = call->backend;
    Moments *moments = count_row(state, call);
    Decimal term = call_argument_type(call, 0) == TYPE_NUMERIC
                       ? decimal_from_value(call->arguments[0])
                       : decimal_from_integer(call->arguments[0].integer);
    moments->sum = decimal_add(backend, moments->sum, term);
    moments->sum_of_squares =
        decimal_add(backend, moments->sum_of_squares, decimal_multiply(backend, term, term));
}

/* Youngs and Cramer's update, which rounds as PostgreSQL's does. */
static void add_real(AggregateState *state, const FunctionCall *call)
{
    Moments *moments = count_row(state, call);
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

static Value finish(const AggregateState *state, const FunctionCall *call)
{
    const char *name = call->expression->function->name;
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

static const AggregateMethods EXACT = {add_exact, finish};
static const AggregateMethods REAL = {add_real, finish};

// clang-format off
#define OVERLOADS_OF(name)                                       \
    {name, TYPE_NUMERIC, {TYPE_INT2}, .aggregate = &EXACT},      \
    {name, TYPE_NUMERIC, {TYPE_INT4}, .aggregate = &EXACT},      \
    {name, TYPE_NUMERIC, {TYPE_INT8}, .aggregate = &EXACT},      \
    {name, TYPE_NUMERIC, {TYPE_NUMERIC}, .aggregate = &EXACT},   \
    {name, TYPE_FLOAT8, {TYPE_FLOAT8}, .aggregate = &REAL}
// clang-format on

static const Function FUNCTIONS[] = {
    OVERLOADS_OF("variance"), OVERLOADS_OF("var_samp"),    OVERLOADS_OF("var_pop"),
    OVERLOADS_OF("stddev"),   OVERLOADS_OF("stddev_samp"), OVERLOADS_OF("stddev_pop"),
};

const FunctionSet variance_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
