/* float.c: the type double precision. In PostgreSQL: float.c. */
#include "engine/types/hash.h"
#include "engine/types/methods.h"
#include "engine/types/scan.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static Value read_float(const Input *input)
{
    char *end;
    errno = 0;
    double real = strtod(input->bytes, &end);
    if (end == input->bytes || !scan_is_finished(end)) {
        input_raise_syntax_error(input);
    }
    if (errno == ERANGE && (real == 0 || isinf(real))) {
        error_raise(input->backend, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
                    "\"%s\" is out of range for type double precision", input->bytes);
    }
    return value_from_real(real);
}

/* Finds the fewest significant digits that read back as `real`, and its decimal exponent. */
static int shortest_digits(double real, int *exponent)
{
    /* Up to DBL_DIG digits, a shorter form shows as trailing zeros, unless precision is lost. */
    int digits = isnormal(real) ? DBL_DIG : 1;
    char text[32];
    for (;; digits++) {
        snprintf(text, sizeof text, "%.*e", digits - 1, real);
        if (strtod(text, NULL) == real) {
            break;
        }
    }
    const char *mark = strchr(text, 'e');
    *exponent = (int)strtol(mark + 1, NULL, 10);
    for (; digits > 1 && mark[-1] == '0'; mark--) {
        digits--;
    }
    return digits;
}

static void write_float(const Output *output, Value value)
{
    double real = value.real;
    if (isnan(real)) {
        text_buffer_append(output->buffer, "NaN");
        return;
    }
    if (isinf(real)) {
        text_buffer_append(output->buffer, real < 0 ? "-Infinity" : "Infinity");
        return;
    }
    int exponent;
    int decimals = shortest_digits(real, &exponent) - 1;
    if (exponent < -4 || exponent >= DBL_DIG) {
        text_buffer_format(output->buffer, "%.*e", decimals, real);
    } else {
        decimals = decimals > exponent ? decimals - exponent : 0;
        text_buffer_format(output->buffer, "%.*f", decimals, real);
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
