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

Value float_narrow(const FunctionCall *call)
{
    return checked_for_underflow(call, first(call));
}

static Value arithmetic(const FunctionCall *call)
{
    switch (call_function(call)->name[0]) {
    case '+':
        return checked(call, first(call) + last(call));
    case '-':
        return checked(call, first(call) - last(call));
    case '*':
        return checked_for_underflow(call, first(call) * last(call));
    default:
        integer_check_divisor(call->backend, last(call) == 0 && !isnan(first(call)));
        return checked_for_underflow(call, first(call) / last(call));
    }
}

static Value negate(const FunctionCall *call)
{
    return value_from_real(-first(call));
}

/* For a function of the C library that is defined for every number, and cannot overflow. */
static Value apply(const FunctionCall *call)
{
    return value_from_real(call_function(call)->real_function(first(call)));
}

static Value sign(const FunctionCall *call)
{
    return value_from_real((first(call) > 0) - (first(call) < 0));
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

static Value logarithm(const FunctionCall *call)
{
    if (first(call) <= 0) {
        error_raise(call->backend, SQLSTATE_INVALID_ARGUMENT_FOR_LOGARITHM,
                    "cannot take logarithm of %s", first(call) == 0 ? "zero" : "a negative number");
    }
    return apply(call);
}

static Value pi(const FunctionCall *call UNUSED)
{
    return value_from_real(M_PI);
}

static const Function FUNCTIONS[] = {
    {"+, -, *, /", TYPE_FLOAT8, {TYPE_FLOAT8, TYPE_FLOAT8}, .call = arithmetic},
    {"+, -, *, /", TYPE_FLOAT8, {TYPE_FLOAT4, TYPE_FLOAT8}, .call = arithmetic},
    {"+, -, *, /", TYPE_FLOAT8, {TYPE_FLOAT8, TYPE_FLOAT4}, .call = arithmetic},
    {"+, -, *, /", TYPE_FLOAT4, {TYPE_FLOAT4, TYPE_FLOAT4}, .call = arithmetic},
    {"+", TYPE_FLOAT4, {TYPE_FLOAT4}, .call = call_first_argument},
    {"-", TYPE_FLOAT4, {TYPE_FLOAT4}, .call = negate},
    {"abs", TYPE_FLOAT4, {TYPE_FLOAT4}, .call = apply, .real_function = fabs},
    {"+", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = call_first_argument},
    {"-", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = negate},
    {"abs", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = apply, .real_function = fabs},
    {"sign", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = sign},
    {"round", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = apply, .real_function = rint},
    {"trunc", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = apply, .real_function = trunc},
    {"floor", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = apply, .real_function = floor},
    {"ceil, ceiling", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = apply, .real_function = ceil},
    {"cbrt", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = apply, .real_function = cbrt},
    {"sqrt", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = square_root},
    {"exp", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = exponential},
    {"ln", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = logarithm, .real_function = log},
    {"log, log10", TYPE_FLOAT8, {TYPE_FLOAT8}, .call = logarithm, .real_function = log10},
    {"^, power, pow", TYPE_FLOAT8, {TYPE_FLOAT8, TYPE_FLOAT8}, .call = power},
    {"pi", TYPE_FLOAT8, .call = pi},
    {"width_bucket", .arguments = {TYPE_ANY}, .is_variadic = true},
};

const FunctionSet float_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
