/* float_functions.c: the operators and functions of the floats. In PostgreSQL: float.c. */
#include "engine/expression/builtins/builtins.h"

#include <math.h>

static double first(const FunctionCall *call)
{
    return call->arguments[0].real;
}

static double last(const FunctionCall *call)
{
    return call->arguments[call->argument_count - 1].real;
}

static double narrowed(const FunctionCall *call, double result)
{
    return call_result_type(call) == TYPE_FLOAT4 ? (float)result : result;
}

Value float_checked(const FunctionCall *call, double result, double left, double right)
{
    result = narrowed(call, result);
    if (isinf(result) && !isinf(left) && !isinf(right)) {
        error_raise(call->backend, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
                    "value out of range: overflow");
    }
    return value_from_real(result);
}

static Value checked(const FunctionCall *call, double result)
{
    return float_checked(call, result, first(call), last(call));
}

/* For operations that give zero only from an argument that is zero or infinite. */
static Value checked_for_underflow(const FunctionCall *call, double result)
{
    if (narrowed(call, result) == 0 && first(call) != 0 && last(call) != 0 && !isinf(first(call)) &&
        !isinf(last(call))) {
        error_raise(call->backend, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
                    "value out of range: underflow");
    }
    return checked(call, result);
}

static Value add(const FunctionCall *call)
{
    return checked(call, first(call) + last(call));
}

static Value subtract(const FunctionCall *call)
{
    return checked(call, first(call) - last(call));
}

static Value multiply(const FunctionCall *call)
{
    return checked_for_underflow(call, first(call) * last(call));
}

static Value divide(const FunctionCall *call)
{
    if (last(call) == 0 && !isnan(first(call))) {
        error_raise(call->backend, SQLSTATE_DIVISION_BY_ZERO, "division by zero");
    }
    return checked_for_underflow(call, first(call) / last(call));
}

static Value negate(const FunctionCall *call)
{
    return value_from_real(-first(call));
}

static Value absolute(const FunctionCall *call)
{
    return value_from_real(fabs(first(call)));
}

static Value sign(const FunctionCall *call)
{
    return value_from_real((first(call) > 0) - (first(call) < 0));
}

static Value round_to_even(const FunctionCall *call)
{
    return value_from_real(rint(first(call)));
}

static Value round_toward_zero(const FunctionCall *call)
{
    return value_from_real(trunc(first(call)));
}

static Value round_down(const FunctionCall *call)
{
    return value_from_real(floor(first(call)));
}

static Value round_up(const FunctionCall *call)
{
    return value_from_real(ceil(first(call)));
}

static Value square_root(const FunctionCall *call)
{
    if (first(call) < 0) {
        error_raise(call->backend, SQLSTATE_INVALID_ARGUMENT_FOR_POWER_FUNCTION,
                    "cannot take square root of a negative number");
    }
    return value_from_real(sqrt(first(call)));
}

static Value power(const FunctionCall *call)
{
    if (first(call) == 0 && last(call) < 0) {
        error_raise(call->backend, SQLSTATE_INVALID_ARGUMENT_FOR_POWER_FUNCTION,
                    "zero raised to a negative power is undefined");
    }
    if (first(call) < 0 && floor(last(call)) < last(call)) {
        error_raise(call->backend, SQLSTATE_INVALID_ARGUMENT_FOR_POWER_FUNCTION,
                    "a negative number raised to a non-integer power yields a complex result");
    }
    return checked_for_underflow(call, pow(first(call), last(call)));
}

static Value exponential(const FunctionCall *call)
{
    return checked_for_underflow(call, exp(first(call)));
}

static double logarithm_argument(const FunctionCall *call)
{
    if (first(call) <= 0) {
        error_raise(call->backend, SQLSTATE_INVALID_ARGUMENT_FOR_LOGARITHM,
                    "cannot take logarithm of %s", first(call) == 0 ? "zero" : "a negative number");
    }
    return first(call);
}

static Value natural_logarithm(const FunctionCall *call)
{
    return value_from_real(log(logarithm_argument(call)));
}

static Value decimal_logarithm(const FunctionCall *call)
{
    return value_from_real(log10(logarithm_argument(call)));
}

static Value pi(const FunctionCall *call UNUSED)
{
    return value_from_real(M_PI);
}

static Value cube_root(const FunctionCall *call)
{
    return value_from_real(cbrt(first(call)));
}

/* clang-format off */
#define ARITHMETIC_OF(result, left, right)                                                         \
    {"+", result, {left, right}, .call = add},                                                     \
    {"-", result, {left, right}, .call = subtract},                                                \
    {"*", result, {left, right}, .call = multiply},                                                \
    {"/", result, {left, right}, .call = divide}
/* clang-format on */

static const Function FUNCTIONS[] = {
    ARITHMETIC_OF(TYPE_FLOAT8, TYPE_FLOAT8, TYPE_FLOAT8),
    ARITHMETIC_OF(TYPE_FLOAT8, TYPE_FLOAT4, TYPE_FLOAT8),
    ARITHMETIC_OF(TYPE_FLOAT8, TYPE_FLOAT8, TYPE_FLOAT4),
    ARITHMETIC_OF(TYPE_FLOAT4, TYPE_FLOAT4, TYPE_FLOAT4),
    {"+", TYPE_FLOAT4, {TYPE_FLOAT4}, .call = call_first_argument},
    {"-", TYPE_FLOAT4, {TYPE_FLOAT4}, .call = negate},
    {"abs", TYPE_FLOAT4, {TYPE_FLOAT4}, .call = absolute},
    {"^", TYPE_FLOAT8, {TYPE_FLOAT8, TYPE_FLOAT8}, .call = power},
    {"power", TYPE_FLOAT8, {TYPE_FLOAT8, TYPE_FLOAT8}, .call = power},
    {"pow", TYPE_FLOAT8, {TYPE_FLOAT8, TYPE_FLOAT8}, .call = power},
    {"+", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = call_first_argument},
    {"-", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = negate},
    {"abs", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = absolute},
    {"sign", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = sign},
    {"round", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = round_to_even},
    {"trunc", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = round_toward_zero},
    {"floor", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = round_down},
    {"ceil", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = round_up},
    {"ceiling", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = round_up},
    {"sqrt", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = square_root},
    {"exp", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = exponential},
    {"ln", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = natural_logarithm},
    {"log", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = decimal_logarithm},
    {"log10", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = decimal_logarithm},
    {"pi", TYPE_FLOAT8, .call = pi},
    {"cbrt", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = cube_root},
};

const FunctionSet float_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
