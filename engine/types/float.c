/* float.c: the types real and double precision. In PostgreSQL: float.c. */
#include "engine/types/methods.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double parse(TypeId type, const char *text, char **end)
{
    return type == TYPE_FLOAT4 ? strtof(text, end) : strtod(text, end);
}

static Value read_float(const Input *input)
{
    char *end;
    errno = 0;
    double real = parse(input->type, input->bytes, &end);
    if (end == input->bytes || !scan_is_finished(end)) {
        input_raise_syntax_error(input);
    }
    if (errno == ERANGE && (real == 0 || isinf(real))) {
        error_raise(input->backend, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
                    "\"%s\" is out of range for type %s", input->bytes, type_name(input->type));
    }
    return value_from_real(real);
}

enum {
    TEXT_SIZE = 64
};

/* PostgreSQL does not print a number that lies just halfway to the next double, as 1e23 does. */
static bool reads_back(TypeId type, const char *text, double real)
{
    if (parse(type, text, NULL) != real) {
        return false;
    }
    long double written = strtold(text, NULL);
    long double mirrored = 2 * written - real;
    if (mirrored == real ||
        mirrored != (type == TYPE_FLOAT4 ? (float)mirrored : (double)mirrored)) {
        return true;
    }
    char exact[TEXT_SIZE];
    snprintf(exact, sizeof exact, "%.40Le", written);
    return strstr(exact, "00000000000000000000e") == NULL;
}

/* Writes `real` in scientific notation, and returns false if it needs more decimals. */
static bool try_decimals(TypeId type, double real, int decimals, char *text)
{
    snprintf(text, TEXT_SIZE, "%.*e", decimals, real);
    if (reads_back(type, text, real)) {
        return true;
    }
    /* The doubles are wider apart above a power of two, so a farther number may serve there. */
    long double nudge = type == TYPE_FLOAT4 ? 0x1p-26L : 0x1p-55L;
    snprintf(text, TEXT_SIZE, "%.*Le", decimals, real * (1 + nudge));
    return reads_back(type, text, real);
}

static void write_finite(TypeId type, double real, TextBuffer *output)
{
    /* Up to so many digits, a shorter form shows as trailing zeros, unless precision is lost. */
    int sure_digits = type == TYPE_FLOAT4 ? FLT_DIG : DBL_DIG;
    int decimals = fabs(real) >= (type == TYPE_FLOAT4 ? FLT_MIN : DBL_MIN) ? sure_digits - 1 : 0;
    char text[TEXT_SIZE];
    while (!try_decimals(type, real, decimals, text) && decimals < DBL_DECIMAL_DIG - 1) {
        decimals++;
    }
    const char *mark = strchr(text, 'e');
    int exponent = (int)strtol(mark + 1, NULL, 10);
    for (; decimals > 0 && mark[-1] == '0'; mark--) {
        decimals--;
    }
    if (exponent < -4 || exponent >= sure_digits) {
        text_buffer_format(output, "%.*Le", decimals, strtold(text, NULL));
    } else {
        decimals = decimals > exponent ? decimals - exponent : 0;
        text_buffer_format(output, "%.*Lf", decimals, strtold(text, NULL));
    }
}

/* With the fewest digits that read back as the same value. */
static void write_float(const Output *output, Value value)
{
    if (isnan(value.real)) {
        text_buffer_append(output->buffer, "NaN");
    } else if (isinf(value.real)) {
        text_buffer_append(output->buffer, value.real < 0 ? "-Infinity" : "Infinity");
    } else {
        write_finite(output->type, value.real, output->buffer);
    }
}

/* NaN equals itself and follows everything else, so that floats can be sorted. */
static int compare_floats(Value left, Value right)
{
    bool left_is_nan = isnan(left.real);
    bool right_is_nan = isnan(right.real);
    if (left_is_nan || right_is_nan) {
        return THREE_WAY_COMPARE(left_is_nan, right_is_nan);
    }
    return THREE_WAY_COMPARE(left.real, right.real);
}

/* Zero and NaN each have several bit patterns. */
static uint64_t hash_float(Value value, uint64_t seed)
{
    if (value.real == 0) {
        return seed;
    }
    double real = isnan(value.real) ? NAN : value.real;
    return hash_flat_value(value_from_bytes(&real, sizeof real), seed);
}

const TypeMethods float_methods = {
    .read_text = read_float,
    .write_text = write_float,
    .compare = compare_floats,
    .hash = hash_float,
};

typedef union FloatBits {
    float real;
    int32_t bits;
} FloatBits;

static Value read_binary_real(Input *input)
{
    return value_from_real((FloatBits){.bits = (int32_t)input_take_integer(input, 4)}.real);
}

static void write_binary_real(const Output *output, Value value)
{
    output_integer(output, (FloatBits){.real = (float)value.real}.bits, 4);
}

const TypeMethods real_methods = {
    .read_text = read_float,
    .write_text = write_float,
    .read_binary = read_binary_real,
    .write_binary = write_binary_real,
    .compare = compare_floats,
    .hash = hash_float,
};
