/* numeric.c: how the type numeric is read, printed and hashed. In PostgreSQL: numeric.c. */
#include "engine/types/decimal.h"
#include "engine/types/methods.h"

enum {
    MAX_PRECISION = 1000,
    WIRE_POSITIVE = 0,
    WIRE_NEGATIVE = 0x4000,
    SCALE_BITS = 11, /* The low bits of a modifier, in two's complement. */
};

_Noreturn static void raise_not_finite(const Input *input)
{
    error_unsupported(input->backend, "NaN or infinity as a numeric value");
}

/* Appends a run of digits to the coefficient, and returns how many there were. */
static int scan_coefficient(const Input *input, const char **cursor, WideInteger *coefficient)
{
    int count = 0;
    while (ascii_is_digit(**cursor)) {
        Decimal shifted = decimal_make(input->backend, *coefficient, -1);
        *coefficient = shifted.coefficient + (*(*cursor)++ - '0');
        count++;
        if (**cursor == '_' && ascii_is_digit((*cursor)[1])) {
            (*cursor)++;
        }
    }
    return count;
}

static int64_t scan_exponent(const Input *input, const char **cursor)
{
    if (!scan_word(cursor, "e")) {
        return 0;
    }
    bool is_negative = scan_sign(cursor);
    int64_t exponent;
    if (scan_digits(cursor, &exponent) == 0) {
        input_raise_syntax_error(input);
    }
    if (exponent > INT32_MAX) {
        decimal_raise_overflow(input->backend);
    }
    return is_negative ? -exponent : exponent;
}

static Value read_numeric(const Input *input)
{
    const char *cursor = input->bytes;
    scan_spaces(&cursor);
    bool is_negative = scan_sign(&cursor);
    if (scan_word(&cursor, "nan") || scan_word(&cursor, "inf") || scan_word(&cursor, "infinity")) {
        raise_not_finite(input);
    }
    WideInteger coefficient = 0;
    int digits = scan_coefficient(input, &cursor, &coefficient);
    int decimals =
        scan_character(&cursor, '.') ? scan_coefficient(input, &cursor, &coefficient) : 0;
    int64_t scale = decimals - scan_exponent(input, &cursor);
    if (digits + decimals == 0 || !scan_is_finished(cursor)) {
        input_raise_syntax_error(input);
    }
    Decimal number = decimal_make(input->backend, is_negative ? -coefficient : coefficient, scale);
    return decimal_to_value(input->arena, number);
}

static void write_numeric(const Output *output, Value value)
{
    Decimal number = decimal_from_value(value);
    char text[DECIMAL_MAX_SCALE + sizeof "-0."];
    char *end = text + sizeof text;
    char *start = end;
    WideInteger rest = number.coefficient < 0 ? -number.coefficient : number.coefficient;
    for (int place = 0; place <= number.scale || rest != 0; place++, rest /= 10) {
        if (place == number.scale && place > 0) {
            *--start = '.';
        }
        *--start = (char)('0' + rest % 10);
    }
    if (number.coefficient < 0) {
        *--start = '-';
    }
    text_buffer_append_bytes(output->buffer, start, end - start);
}

static int take_field(Input *input, int limit)
{
    int64_t field = input_take_integer(input, 2);
    if (field < 0 || field > limit) {
        error_raise(input->backend, SQLSTATE_INVALID_BINARY_REPRESENTATION,
                    "invalid external \"numeric\" value");
    }
    return (int)field;
}

static Value read_binary_numeric(Input *input)
{
    Backend *backend = input->backend;
    int count = take_field(input, INT16_MAX);
    int64_t weight = input_take_integer(input, 2);
    int64_t sign = input_take_integer(input, 2);
    if (sign != WIRE_POSITIVE && sign != WIRE_NEGATIVE) {
        raise_not_finite(input);
    }
    int scale = take_field(input, INT16_MAX);
    Decimal sum = decimal_make(backend, 0, scale);
    for (int i = 0; i < count; i++) {
        Decimal group = decimal_make(backend, take_field(input, 9999), -4 * (weight - i));
        sum = decimal_add(backend, sum, decimal_round(backend, group, scale, ROUND_TOWARD_ZERO));
    }
    return decimal_to_value(input->arena, sign == WIRE_NEGATIVE ? decimal_negate(sum) : sum);
}

static void write_binary_numeric(const Output *output, Value value)
{
    Decimal number = decimal_from_value(value);
    DigitGroups digits = decimal_to_groups(number);
    output_integer(output, digits.count, 2);
    output_integer(output, digits.weight, 2);
    output_integer(output, number.coefficient < 0 ? WIRE_NEGATIVE : WIRE_POSITIVE, 2);
    output_integer(output, number.scale, 2);
    for (int i = 0; i < digits.count; i++) {
        output_integer(output, digits.groups[i], 2);
    }
}

static int compare_numerics(Value left, Value right)
{
    return decimal_compare(decimal_from_value(left), decimal_from_value(right));
}

/* As in PostgreSQL, neither the scale nor the sign counts. */
static uint64_t hash_numeric(Value value, uint64_t seed)
{
    DigitGroups digits = decimal_to_groups(decimal_from_value(value));
    if (digits.count == 0) {
        return seed - 1;
    }
    Value groups = value_from_bytes(digits.groups, digits.count * sizeof digits.groups[0]);
    return hash_flat_value(groups, seed) ^ (uint64_t)digits.weight;
}

static int32_t encode_precision(Backend *backend, TypeId id UNUSED, const int *numbers, int count)
{
    int precision = numbers[0];
    int scale = count > 1 ? numbers[1] : 0;
    if (precision < 1 || precision > MAX_PRECISION) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "NUMERIC precision %d must be between 1 and %d", precision, MAX_PRECISION);
    }
    if (scale < -DECIMAL_MAX_SCALE || scale > DECIMAL_MAX_SCALE) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "NUMERIC scale %d must be between %d and %d", scale, -DECIMAL_MAX_SCALE,
                    DECIMAL_MAX_SCALE);
    }
    return (precision << 16 | (scale & ((1 << SCALE_BITS) - 1))) + MODIFIER_OFFSET;
}

static int precision_of(Type type)
{
    return (type.modifier - MODIFIER_OFFSET) >> 16;
}

static int scale_of(Type type)
{
    int bits = (type.modifier - MODIFIER_OFFSET) & ((1 << SCALE_BITS) - 1);
    return bits > DECIMAL_MAX_SCALE ? bits - (1 << SCALE_BITS) : bits;
}

static const char *format_numeric(Arena *arena, Type type)
{
    return arena_format(arena, "numeric(%d,%d)", precision_of(type), scale_of(type));
}

static Value round_to_precision(Backend *backend, Arena *arena, Type type, Value value,
                                bool is_explicit UNUSED)
{
    int scale = scale_of(type);
    int whole_digits = precision_of(type) - scale;
    Decimal number = decimal_round(backend, decimal_from_value(value), scale, ROUND_TO_NEAREST);
    if (number.coefficient != 0 && decimal_digit_count(number) - number.scale > whole_digits) {
        const char *limit = whole_digits == 0 ? "1" : arena_format(arena, "10^%d", whole_digits);
        ErrorReport report = {
            .sqlstate = SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
            .message = "numeric field overflow",
            .detail = arena_format(arena,
                                   "A field with precision %d, scale %d must round to an absolute "
                                   "value less than %s.",
                                   precision_of(type), scale, limit),
        };
        error_raise_report(backend, &report);
    }
    return decimal_to_value(arena, number);
}

const TypeMethods numeric_methods = {
    .read_text = read_numeric,
    .write_text = write_numeric,
    .read_binary = read_binary_numeric,
    .write_binary = write_binary_numeric,
    .compare = compare_numerics,
    .hash = hash_numeric,
    .encode_modifier = encode_precision,
    .format = format_numeric,
    .apply_modifier = round_to_precision,
};
