/* decimal.c: arithmetic on scaled 128-bit integers. In PostgreSQL: numeric.c's NumericVar. */
#include "engine/types/decimal.h"

#include "engine/types/methods.h"

#define TEN_TO_THE_19 ((WideInteger)UINT64_C(10000000000000000000))
#define COEFFICIENT_LIMIT (TEN_TO_THE_19 * TEN_TO_THE_19)

typedef unsigned __int128 Magnitude;

void decimal_raise_overflow(Backend *backend)
{
    ErrorReport report = {
        .sqlstate = SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
        .message = "value overflows numeric format",
        .detail = "A numeric value holds 38 digits, counting those after the point.",
    };
    error_raise_report(backend, &report);
}

static WideInteger magnitude_of(WideInteger number)
{
    return number < 0 ? -number : number;
}

/* Multiplies by 10^places. Returns false if that leaves the range. */
static bool shift_left(WideInteger *coefficient, int64_t places)
{
    for (; places > 0 && *coefficient != 0; places--) {
        if (magnitude_of(*coefficient) >= COEFFICIENT_LIMIT / 10) {
            return false;
        }
        *coefficient *= 10;
    }
    return true;
}

/* A value is the scale, then the coefficient in 8 bytes if it fits, and else in 16. */
Decimal decimal_from_value(Value value)
{
    int16_t scale;
    memcpy(&scale, value.bytes, sizeof scale);
    Decimal number = {.scale = scale};
    if (value.length == sizeof scale + sizeof(int64_t)) {
        int64_t narrow;
        memcpy(&narrow, value.bytes + sizeof scale, sizeof narrow);
        number.coefficient = narrow;
    } else {
        memcpy(&number.coefficient, value.bytes + sizeof scale, sizeof number.coefficient);
    }
    return number;
}

Value decimal_to_value(Arena *arena, Decimal number)
{
    int16_t scale = (int16_t)number.scale;
    int64_t narrow = (int64_t)number.coefficient;
    bool is_narrow = narrow == number.coefficient;
    size_t size = is_narrow ? sizeof narrow : sizeof number.coefficient;
    char *bytes = arena_allocate(arena, sizeof scale + size);
    memcpy(bytes, &scale, sizeof scale);
    memcpy(bytes + sizeof scale, is_narrow ? (void *)&narrow : &number.coefficient, size);
    return value_from_bytes(bytes, sizeof scale + size);
}

Decimal decimal_make(Backend *backend, WideInteger coefficient, int64_t scale)
{
    if (coefficient <= -COEFFICIENT_LIMIT || coefficient >= COEFFICIENT_LIMIT ||
        scale > DECIMAL_MAX_SCALE || !shift_left(&coefficient, -scale)) {
        decimal_raise_overflow(backend);
    }
    return (Decimal){.coefficient = coefficient, .scale = scale < 0 ? 0 : (int)scale};
}

int decimal_digit_count(Decimal number)
{
    int count = 0;
    for (WideInteger rest = number.coefficient; rest != 0; rest /= 10) {
        count++;
    }
    return count;
}

int decimal_compare(Decimal left, Decimal right)
{
    /* A side that is too large to take the other's scale decides by its sign. */
    if (!shift_left(&left.coefficient, right.scale - left.scale)) {
        return THREE_WAY_COMPARE(left.coefficient, 0);
    }
    if (!shift_left(&right.coefficient, left.scale - right.scale)) {
        return THREE_WAY_COMPARE(0, right.coefficient);
    }
    return THREE_WAY_COMPARE(left.coefficient, right.coefficient);
}

static void give_same_scale(Backend *backend, Decimal *left, Decimal *right)
{
    int scale = left->scale > right->scale ? left->scale : right->scale;
    *left = decimal_round(backend, *left, scale, ROUND_TOWARD_ZERO);
    *right = decimal_round(backend, *right, scale, ROUND_TOWARD_ZERO);
}

Decimal decimal_add(Backend *backend, Decimal left, Decimal right)
{
    give_same_scale(backend, &left, &right);
    WideInteger sum;
    if (__builtin_add_overflow(left.coefficient, right.coefficient, &sum)) {
        decimal_raise_overflow(backend);
    }
    return decimal_make(backend, sum, left.scale);
}

Decimal decimal_multiply(Backend *backend, Decimal left, Decimal right)
{
    WideInteger product;
    if (__builtin_mul_overflow(left.coefficient, right.coefficient, &product)) {
        decimal_raise_overflow(backend);
    }
    return decimal_make(backend, product, left.scale + right.scale);
}

/* Enough for 16 significant digits, by PostgreSQL's estimate of the quotient's size. */
static int quotient_scale(Decimal dividend, Decimal divisor)
{
    DigitGroups above = decimal_to_groups(dividend);
    DigitGroups below = decimal_to_groups(divisor);
    int weight = above.weight - below.weight - (above.groups[0] <= below.groups[0] ? 1 : 0);
    int scale = DECIMAL_SIGNIFICANT_DIGITS - 4 * weight;
    scale = scale > dividend.scale ? scale : dividend.scale;
    scale = scale > divisor.scale ? scale : divisor.scale;
    return scale < DECIMAL_MAX_SCALE ? scale : DECIMAL_MAX_SCALE;
}

/* One step of long division. It adds ten times, since 10 * remainder may not fit. */
static int next_quotient_digit(Magnitude *remainder, Magnitude divisor)
{
    int digit = 0;
    Magnitude sum = 0;
    for (int i = 0; i < 10; i++) {
        sum += *remainder;
        if (sum >= divisor) {
            sum -= divisor;
            digit++;
        }
    }
    *remainder = sum;
    return digit;
}

Decimal decimal_divide(Backend *backend, Decimal dividend, Decimal divisor)
{
    integer_check_divisor(backend, divisor.coefficient == 0);
    int scale = quotient_scale(dividend, divisor);
    WideInteger below = magnitude_of(divisor.coefficient);
    WideInteger quotient = magnitude_of(dividend.coefficient) / below;
    Magnitude remainder = magnitude_of(dividend.coefficient) % below;
    for (int places = dividend.scale - divisor.scale; places < scale; places++) {
        if (!shift_left(&quotient, 1)) {
            decimal_raise_overflow(backend);
        }
        quotient += next_quotient_digit(&remainder, below);
    }
    if (next_quotient_digit(&remainder, below) >= 5) {
        quotient++;
    }
    bool is_negative = (dividend.coefficient < 0) != (divisor.coefficient < 0);
    return decimal_make(backend, is_negative ? -quotient : quotient, scale);
}

Decimal decimal_remainder(Backend *backend, Decimal dividend, Decimal divisor)
{
    integer_check_divisor(backend, divisor.coefficient == 0);
    give_same_scale(backend, &dividend, &divisor);
    return decimal_make(backend, dividend.coefficient % divisor.coefficient, dividend.scale);
}

/* Digit by digit, so that the square, which has twice the digits, need never be held. */
Decimal decimal_square_root(Backend *backend, Decimal number, int scale)
{
    char digits[DECIMAL_MAX_DIGITS] = {0}; /* The last one first. */
    int count = 0;
    for (WideInteger rest = number.coefficient; rest != 0; rest /= 10) {
        digits[count++] = (char)(rest % 10);
    }
    int zeros = 2 * scale - number.scale;
    Magnitude root = 0;
    Magnitude remainder = 0;
    for (int place = (count + zeros) | 1; place >= 0; place--) {
        bool is_digit = place >= zeros && place - zeros < count;
        remainder = remainder * 10 + (is_digit ? digits[place - zeros] : 0);
        if (place % 2 == 1) {
            continue;
        }
        if (root >= COEFFICIENT_LIMIT / 100) {
            decimal_raise_overflow(backend);
        }
        for (root *= 10; remainder > 2 * root; root++) {
            remainder -= 2 * root + 1;
        }
    }
    return decimal_make(backend, (WideInteger)(root + (remainder > root ? 1 : 0)), scale);
}

Decimal decimal_round(Backend *backend, Decimal number, int scale, Rounding rounding)
{
    WideInteger kept = number.coefficient;
    if (!shift_left(&kept, (int64_t)scale - number.scale)) {
        decimal_raise_overflow(backend);
    }
    int first_lost = 0;
    bool is_inexact = false;
    for (int places = number.scale; places > scale && (kept != 0 || first_lost != 0); places--) {
        first_lost = (int)magnitude_of(kept % 10);
        is_inexact = is_inexact || first_lost != 0;
        kept /= 10;
    }
    Rounding outward = number.coefficient < 0 ? ROUND_DOWN : ROUND_UP;
    if ((rounding == ROUND_TO_NEAREST && first_lost >= 5) || (rounding == outward && is_inexact)) {
        kept += number.coefficient < 0 ? -1 : 1;
    }
    return decimal_make(backend, kept, scale);
}

DigitGroups decimal_to_groups(Decimal number)
{
    static const int PLACE_VALUES[] = {1, 10, 100, 1000};
    DigitGroups result = {0};
    if (number.coefficient == 0) {
        return result;
    }
    result.weight = (int)floor_divide(decimal_digit_count(number) - 1 - number.scale, 4);
    int power = -number.scale;
    for (WideInteger rest = magnitude_of(number.coefficient); rest != 0; rest /= 10, power++) {
        int digit = (int)(rest % 10);
        int position = result.weight - (int)floor_divide(power, 4);
        result.groups[position] += digit * PLACE_VALUES[floor_remainder(power, 4)];
        if (digit != 0 && result.count == 0) {
            result.count = position + 1;
        }
    }
    return result;
}
