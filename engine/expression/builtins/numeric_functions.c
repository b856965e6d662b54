/* numeric_functions.c: the operators and functions of numeric. In PostgreSQL: numeric.c. */
#include "engine/expression/builtins/builtins.h"

#include "engine/types/decimal.h"

static Decimal argument(const FunctionCall *call, int position)
{
    return decimal_from_value(call->arguments[position]);
}

static Value result(const FunctionCall *call, Decimal number)
{
    return decimal_to_value(call->arena, number);
}

static Value add(const FunctionCall *call)
{
    return result(call, decimal_add(call->backend, argument(call, 0), argument(call, 1)));
}

static Value subtract(const FunctionCall *call)
{
    Decimal negated = decimal_negate(argument(call, 1));
    return result(call, decimal_add(call->backend, argument(call, 0), negated));
}

static Value multiply(const FunctionCall *call)
{
    return result(call, decimal_multiply(call->backend, argument(call, 0), argument(call, 1)));
}

static Value divide(const FunctionCall *call)
{
    return result(call, decimal_divide(call->backend, argument(call, 0), argument(call, 1)));
}

static Value modulo(const FunctionCall *call)
{
    return result(call, decimal_remainder(call->backend, argument(call, 0), argument(call, 1)));
}

static Value negate(const FunctionCall *call)
{
    return result(call, decimal_negate(argument(call, 0)));
}

static Value absolute(const FunctionCall *call)
{
    return argument(call, 0).coefficient < 0 ? negate(call) : call->arguments[0];
}

static Value sign(const FunctionCall *call)
{
    int order = decimal_compare(argument(call, 0), decimal_from_integer(0));
    return result(call, decimal_from_integer(order));
}

static Value rounded(const FunctionCall *call, Rounding rounding)
{
    int scale = call->argument_count > 1 ? (int)call->arguments[1].integer : 0;
    return result(call, decimal_round(call->backend, argument(call, 0), scale, rounding));
}

static Value round_to_nearest(const FunctionCall *call)
{
    return rounded(call, ROUND_TO_NEAREST);
}

static Value round_toward_zero(const FunctionCall *call)
{
    return rounded(call, ROUND_TOWARD_ZERO);
}

static Value round_down(const FunctionCall *call)
{
    return rounded(call, ROUND_DOWN);
}

static Value round_up(const FunctionCall *call)
{
    return rounded(call, ROUND_UP);
}

static Value divide_whole(const FunctionCall *call)
{
    Backend *backend = call->backend;
    Decimal rest = decimal_remainder(backend, argument(call, 0), argument(call, 1));
    Decimal dividend = decimal_round(backend, argument(call, 0), rest.scale, ROUND_TOWARD_ZERO);
    Decimal divisor = decimal_round(backend, argument(call, 1), rest.scale, ROUND_TOWARD_ZERO);
    return result(call, decimal_from_integer(dividend.coefficient / divisor.coefficient));
}

static Value scale_of(const FunctionCall *call)
{
    return value_from_integer(argument(call, 0).scale);
}

static Value trim_scale(const FunctionCall *call)
{
    Decimal number = argument(call, 0);
    for (; number.scale > 0 && number.coefficient % 10 == 0; number.scale--) {
        number.coefficient /= 10;
    }
    return result(call, number);
}

static const Function FUNCTIONS[] = {
    {"+", TYPE_NUMERIC, {TYPE_NUMERIC, TYPE_NUMERIC}, .call = add},
    {"-", TYPE_NUMERIC, {TYPE_NUMERIC, TYPE_NUMERIC}, .call = subtract},
    {"*", TYPE_NUMERIC, {TYPE_NUMERIC, TYPE_NUMERIC}, .call = multiply},
    {"/", TYPE_NUMERIC, {TYPE_NUMERIC, TYPE_NUMERIC}, .call = divide},
    {"%", TYPE_NUMERIC, {TYPE_NUMERIC, TYPE_NUMERIC}, .call = modulo},
    {"mod", TYPE_NUMERIC, {TYPE_NUMERIC, TYPE_NUMERIC}, .call = modulo},
    {"+", TYPE_NUMERIC, {TYPE_NUMERIC}, .call = call_first_argument},
    {"-", TYPE_NUMERIC, {TYPE_NUMERIC}, .call = negate},
    {"abs", TYPE_NUMERIC, {TYPE_NUMERIC}, .call = absolute},
    {"sign", TYPE_NUMERIC, {TYPE_NUMERIC}, .call = sign},
    {"round", TYPE_NUMERIC, {TYPE_NUMERIC}, .call = round_to_nearest},
    {"round", TYPE_NUMERIC, {TYPE_NUMERIC, TYPE_INT4}, .call = round_to_nearest},
    {"trunc", TYPE_NUMERIC, {TYPE_NUMERIC}, .call = round_toward_zero},
    {"trunc", TYPE_NUMERIC, {TYPE_NUMERIC, TYPE_INT4}, .call = round_toward_zero},
    {"floor", TYPE_NUMERIC, {TYPE_NUMERIC}, .call = round_down},
    {"ceil", TYPE_NUMERIC, {TYPE_NUMERIC}, .call = round_up},
    {"ceiling", TYPE_NUMERIC, {TYPE_NUMERIC}, .call = round_up},
    {"div", TYPE_NUMERIC, {TYPE_NUMERIC, TYPE_NUMERIC}, .call = divide_whole},
    {"scale", TYPE_INT4, {TYPE_NUMERIC}, .call = scale_of},
    {"trim_scale", TYPE_NUMERIC, {TYPE_NUMERIC}, .call = trim_scale},
};

const FunctionSet numeric_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
