/*
 * numeric_functions.c: the operators and functions of numeric. Inexact powers and logarithms are
 * computed in binary to 34 digits, and rounded to the scales that PostgreSQL's numeric.c chooses.
 */
#include "engine/expression/builtins/builtins.h"

#include <float.h>
#include <math.h>

static Decimal argument(const FunctionCall *call, int position)
{
    return decimal_from_value(call->arguments[position]);
}

static Value result(const FunctionCall *call, Decimal number)
{
    return decimal_to_value(call->arena, number);
}

static Value arithmetic(const FunctionCall *call)
{
    Decimal left = argument(call, 0);
    Decimal right = argument(call, 1);
    switch (call_function(call)->name[0]) {
    case '+':
        return result(call, decimal_add(call->backend, left, right));
    case '-':
        return result(call, decimal_add(call->backend, left, decimal_negate(right)));
    case '*':
        return result(call, decimal_multiply(call->backend, left, right));
    case '/':
        return result(call, decimal_divide(call->backend, left, right));
    default:
        return result(call, decimal_remainder(call->backend, left, right));
    }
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

static Value rounded(const FunctionCall *call)
{
    Rounding rounding = call_function(call)->variant;
    int scale = call->argument_count > 1 ? (int)call->arguments[1].integer : 0;
    return result(call, decimal_round(call->backend, argument(call, 0), scale, rounding));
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

#if LDBL_MANT_DIG >= 113
typedef long double Quad;
#else
typedef __float128 Quad;
#endif

/* The C library has these for every compiler, but declares them only for some. */
#if !__HAVE_FLOAT128
Quad expf128(Quad exponent);
Quad logf128(Quad number);
#endif

static const double QUAD_ERROR = 1e-32; /* Relative, after the few steps taken here. */

enum {
    LARGEST_EXPONENT = 2000, /* Past it, a power of e fits no numeric. */
};

static Quad power_of_ten(int exponent)
{
    Quad power = 1;
    for (int i = 0; i < exponent; i++) {
        power *= 10;
    }
    return power;
}

static Quad to_quad(Decimal number)
{
    return (Quad)number.coefficient / power_of_ten(number.scale);
}

static double size_of(Quad number)
{
    return fabs((double)number);
}

static Quad quad_exp(Backend *backend, Quad exponent)
{
    if (size_of(exponent) > LARGEST_EXPONENT) {
        decimal_raise_overflow(backend);
    }
    return expf128(exponent);
}

static Quad quad_log(Backend *backend, Decimal number)
{
    if (number.coefficient <= 0) {
        error_raise(backend, SQLSTATE_INVALID_ARGUMENT_FOR_LOGARITHM, "cannot take logarithm of %s",
                    number.coefficient == 0 ? "zero" : "a negative number");
    }
    return logf128(to_quad(number));
}

/* Enough for the usual significant digits, given how many come before the point. */
static int inexact_scale(const FunctionCall *call, int whole_digits)
{
    int scale = DECIMAL_SIGNIFICANT_DIGITS - whole_digits;
    for (int i = 0; i < call->argument_count; i++) {
        scale = scale > argument(call, i).scale ? scale : argument(call, i).scale;
    }
    return scale;
}

/* `uncertainty` is how far off the number may be, in units of QUAD_ERROR. */
static Value round_quad(const FunctionCall *call, Quad number, Quad uncertainty, int whole_digits)
{
    int scale = inexact_scale(call, whole_digits);
    Quad shift = power_of_ten(scale);
    if (size_of(number * shift) >= (double)power_of_ten(DECIMAL_MAX_DIGITS)) {
        decimal_raise_overflow(call->backend);
    }
    if (size_of(uncertainty * shift) * QUAD_ERROR > 1e-3) {
        error_unsupported(call->backend, "a power or logarithm of a numeric to so many digits");
    }
    WideInteger coefficient = (WideInteger)(number * shift + (number < 0 ? -0.5 : 0.5));
    return result(call, decimal_make(call->backend, coefficient, scale));
}

static Value exponential(const FunctionCall *call)
{
    Quad exponent = to_quad(argument(call, 0));
    Quad power = quad_exp(call->backend, exponent);
    return round_quad(call, power, power * (1 + size_of(exponent)),
                      (int)((double)exponent * M_LOG10E));
}

/* PostgreSQL's estimate of where the first digit of a number's logarithm is. */
static int logarithm_weight(Backend *backend, Decimal number)
{
    double distance = size_of(to_quad(number) - 1);
    if (distance > 0.1) {
        return (int)log10(size_of(quad_log(backend, number)));
    }
    Decimal excess = decimal_add(backend, number, decimal_from_integer(-1));
    return excess.coefficient == 0 ? 0 : decimal_digit_count(excess) - 1 - excess.scale;
}

static Value natural_logarithm(const FunctionCall *call)
{
    Quad logarithm = quad_log(call->backend, argument(call, 0));
    return round_quad(call, logarithm, 1 + size_of(logarithm),
                      logarithm_weight(call->backend, argument(call, 0)));
}

static Value logarithm_to_base(const FunctionCall *call)
{
    Backend *backend = call->backend;
    Decimal base = call->argument_count > 1 ? argument(call, 0) : decimal_from_integer(10);
    Decimal number = argument(call, call->argument_count - 1);
    Quad divisor = quad_log(backend, base);
    Quad dividend = quad_log(backend, number);
    integer_check_divisor(backend, divisor == 0);
    Quad quotient = dividend / divisor;
    return round_quad(call, quotient, (1 + size_of(dividend) + size_of(quotient)) / divisor,
                      logarithm_weight(backend, number) - logarithm_weight(backend, base));
}

static Value square_root(const FunctionCall *call)
{
    Decimal number = argument(call, 0);
    if (number.coefficient < 0) {
        error_raise(call->backend, SQLSTATE_INVALID_ARGUMENT_FOR_POWER_FUNCTION,
                    "cannot take square root of a negative number");
    }
    int scale = inexact_scale(call, 2 * decimal_to_groups(number).weight + 1);
    return result(call, decimal_square_root(call->backend, number, scale));
}

static Value exact_power(const FunctionCall *call, Decimal base, WideInteger exponent)
{
    Backend *backend = call->backend;
    Decimal product = decimal_from_integer(1);
    for (WideInteger bits = exponent; bits > 0; bits /= 2) {
        product = bits % 2 == 1 ? decimal_multiply(backend, product, base) : product;
        base = bits > 1 ? decimal_multiply(backend, base, base) : base;
    }
    double size =
        product.coefficient == 0 ? 0 : log10(fabs((double)product.coefficient)) - product.scale;
    int scale = inexact_scale(call, (int)size);
    return result(call, decimal_round(backend, product, scale, ROUND_TO_NEAREST));
}

static Value power(const FunctionCall *call)
{
    Backend *backend = call->backend;
    Decimal base = argument(call, 0);
    Decimal exponent = argument(call, 1);
    Decimal whole = decimal_round(backend, exponent, 0, ROUND_DOWN);
    bool is_whole = decimal_compare(whole, exponent) == 0;
    if ((base.coefficient == 0 && whole.coefficient < 0) || (base.coefficient < 0 && !is_whole)) {
        error_raise(
            backend, SQLSTATE_INVALID_ARGUMENT_FOR_POWER_FUNCTION,
            base.coefficient == 0
                ? "zero raised to a negative power is undefined"
                : "a negative number raised to a non-integer power yields a complex result");
    }
    if (base.coefficient == 0 && !is_whole) {
        return result(call, (Decimal){0, DECIMAL_SIGNIFICANT_DIGITS});
    }
    double digits = log10(fmax(fabs((double)base.coefficient), 1)) * (double)whole.coefficient;
    if (is_whole && whole.coefficient >= 0 && digits < DECIMAL_MAX_DIGITS) {
        return exact_power(call, base, whole.coefficient);
    }

    bool is_negative = base.coefficient < 0 && whole.coefficient % 2 != 0;
    Quad logarithm =
        quad_log(backend, base.coefficient < 0 ? decimal_negate(base) : base) * to_quad(exponent);
    Quad magnitude = quad_exp(backend, logarithm);
    return round_quad(call, is_negative ? -magnitude : magnitude,
                      magnitude * (1 + size_of(logarithm) + size_of(to_quad(exponent))),
                      (int)(double)(logarithm / quad_log(backend, decimal_from_integer(10))));
}

#define ROUNDS(rounding) .call = rounded, .variant = (rounding)

static const Function FUNCTIONS[] = {
    {"+, -, *, /, %, mod", TYPE_NUMERIC, {TYPE_NUMERIC, TYPE_NUMERIC}, .call = arithmetic},
    {"+", TYPE_NUMERIC, {TYPE_NUMERIC}, .call = call_first_argument},
    {"-", TYPE_NUMERIC, {TYPE_NUMERIC}, .call = negate},
    {"abs", TYPE_NUMERIC, {TYPE_NUMERIC}, .call = absolute},
    {"sign", TYPE_NUMERIC, {TYPE_NUMERIC}, .call = sign},
    {"round", TYPE_NUMERIC, {TYPE_NUMERIC}, ROUNDS(ROUND_TO_NEAREST)},
    {"round", TYPE_NUMERIC, {TYPE_NUMERIC, TYPE_INT4}, ROUNDS(ROUND_TO_NEAREST)},
    {"trunc", TYPE_NUMERIC, {TYPE_NUMERIC}, ROUNDS(ROUND_TOWARD_ZERO)},
    {"trunc", TYPE_NUMERIC, {TYPE_NUMERIC, TYPE_INT4}, ROUNDS(ROUND_TOWARD_ZERO)},
    {"floor", TYPE_NUMERIC, {TYPE_NUMERIC}, ROUNDS(ROUND_DOWN)},
    {"ceil, ceiling", TYPE_NUMERIC, {TYPE_NUMERIC}, ROUNDS(ROUND_UP)},
    {"div", TYPE_NUMERIC, {TYPE_NUMERIC, TYPE_NUMERIC}, .call = divide_whole},
    {"scale", TYPE_INT4, {TYPE_NUMERIC}, .call = scale_of},
    {"trim_scale", TYPE_NUMERIC, {TYPE_NUMERIC}, .call = trim_scale},
    {"^, power, pow", TYPE_NUMERIC, {TYPE_NUMERIC, TYPE_NUMERIC}, .call = power},
    {"sqrt", TYPE_NUMERIC, {TYPE_NUMERIC}, .call = square_root},
    {"exp", TYPE_NUMERIC, {TYPE_NUMERIC}, .call = exponential},
    {"ln", TYPE_NUMERIC, {TYPE_NUMERIC}, .call = natural_logarithm},
    {"log, log10", TYPE_NUMERIC, {TYPE_NUMERIC}, .call = logarithm_to_base},
    {"log", TYPE_NUMERIC, {TYPE_NUMERIC, TYPE_NUMERIC}, .call = logarithm_to_base},
};

const FunctionSet numeric_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
