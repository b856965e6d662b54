/* integer_functions.c: integer arithmetic that checks for overflow. In PostgreSQL: int.c. */
#include "engine/expression/builtins/builtins.h"

#include <inttypes.h>

static WideInteger argument(const FunctionCall *call, int position)
{
    return call->arguments[position].integer;
}

static Value result(const FunctionCall *call, WideInteger number)
{
    return integer_checked(call->backend, call_result_type(call), number);
}

static Value add(const FunctionCall *call)
{
    return result(call, argument(call, 0) + argument(call, 1));
}

static Value subtract(const FunctionCall *call)
{
    return result(call, argument(call, 0) - argument(call, 1));
}

static Value multiply(const FunctionCall *call)
{
    return result(call, argument(call, 0) * argument(call, 1));
}

static Value negate(const FunctionCall *call)
{
    return result(call, -argument(call, 0));
}

static Value absolute(const FunctionCall *call)
{
    return argument(call, 0) < 0 ? negate(call) : call->arguments[0];
}

/* In both, the smallest bigint over -1 would trap. */
static Value divide(const FunctionCall *call)
{
    int64_t divisor = call->arguments[1].integer;
    integer_check_divisor(call->backend, divisor == 0);
    return divisor == -1 ? negate(call) : value_from_integer(call->arguments[0].integer / divisor);
}

static Value modulo(const FunctionCall *call)
{
    int64_t divisor = call->arguments[1].integer;
    integer_check_divisor(call->backend, divisor == 0);
    return value_from_integer(divisor == -1 ? 0 : call->arguments[0].integer % divisor);
}

static Value combine_bits(const FunctionCall *call)
{
    switch (call_function(call)->name[0]) {
    case '&':
        return result(call, argument(call, 0) & argument(call, 1));
    case '|':
        return result(call, argument(call, 0) | argument(call, 1));
    default:
        return result(call, argument(call, 0) ^ argument(call, 1));
    }
}

static Value bitwise_not(const FunctionCall *call)
{
    return result(call, ~argument(call, 0));
}

/* As in PostgreSQL, shifts wrap, and a smallint is shifted as an integer. */
static Value shift(const FunctionCall *call)
{
    int distance = (int)(argument(call, 1) & (call_result_type(call) == TYPE_INT8 ? 63 : 31));
    if (call_function(call)->name[0] == '>') {
        return value_from_integer(call->arguments[0].integer >> distance);
    }
    int spare_bits = 64 - 8 * type_width(call_result_type(call));
    uint64_t shifted = (uint64_t)call->arguments[0].integer << distance;
    return value_from_integer((int64_t)(shifted << spare_bits) >> spare_bits);
}

/* Serves gcd, and lcm, which is the product over that. */
static Value common_divisor(const FunctionCall *call)
{
    WideInteger divisor = argument(call, 0);
    for (WideInteger rest = argument(call, 1); rest != 0;) {
        WideInteger next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    bool is_multiple = strcmp(call_function(call)->name, "lcm") == 0 && divisor != 0;
    WideInteger number = is_multiple ? argument(call, 0) * argument(call, 1) / divisor : divisor;
    return result(call, number < 0 ? -number : number);
}

static Value to_hexadecimal(const FunctionCall *call)
{
    uint64_t mask = call_argument_type(call, 0) == TYPE_INT8 ? UINT64_MAX : UINT32_MAX;
    return value_from_string(
        arena_format(call->arena, "%" PRIx64, (uint64_t)call->arguments[0].integer & mask));
}

// clang-format off
#define FUNCTIONS_OF(type)                                  \
    {"+", type, {type, type}, .call = add},                 \
    {"-", type, {type, type}, .call = subtract},            \
    {"*", type, {type, type}, .call = multiply},            \
    {"/", type, {type, type}, .call = divide},              \
    {"%, mod", type, {type, type}, .call = modulo},         \
    {"+", type, {type}, .call = call_first_argument},       \
    {"-", type, {type}, .call = negate},                    \
    {"abs", type, {type}, .call = absolute},                \
    {"&, |, #", type, {type, type}, .call = combine_bits},  \
    {"~", type, {type}, .call = bitwise_not},               \
    {"<<, >>", type, {type, TYPE_INT4}, .call = shift}
// clang-format on

static const Function FUNCTIONS[] = {
    FUNCTIONS_OF(TYPE_INT4),
    FUNCTIONS_OF(TYPE_INT8),
    FUNCTIONS_OF(TYPE_INT2),
    {"gcd, lcm", TYPE_INT4, {TYPE_INT4, TYPE_INT4}, .call = common_divisor},
    {"gcd, lcm", TYPE_INT8, {TYPE_INT8, TYPE_INT8}, .call = common_divisor},
    {"to_hex", TYPE_TEXT, {TYPE_INT4}, .call = to_hexadecimal},
    {"to_hex", TYPE_TEXT, {TYPE_INT8}, .call = to_hexadecimal},
};

const FunctionSet integer_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
