/*
 * decimal.h: the arithmetic of numeric, exact to 38 digits. Results have PostgreSQL's scales, and
 * one that needs more digits raises 22003. There is no NaN and no infinity.
 */
#pragma once

#include "engine/types/integer.h"

enum {
    DECIMAL_MAX_DIGITS = 38,
    DECIMAL_MAX_SCALE = 1000,
    DECIMAL_SIGNIFICANT_DIGITS = 16, /* What a quotient, root or power aims at. */
};

/* The number coefficient / 10^scale. The scale is never negative. */
typedef struct Decimal {
    WideInteger coefficient;
    int scale;
} Decimal;

typedef enum Rounding {
    ROUND_TO_NEAREST, /* Halves go away from zero. */
    ROUND_TOWARD_ZERO,
    ROUND_DOWN,
    ROUND_UP,
} Rounding;

/* To and from a value of type numeric. */
Decimal decimal_from_value(Value value);
Value decimal_to_value(Arena *arena, Decimal number);

/* Takes any scale, and checks the range. */
Decimal decimal_make(Backend *backend, WideInteger coefficient, int64_t scale);

static inline Decimal decimal_from_integer(WideInteger integer)
{
    return (Decimal){.coefficient = integer};
}

static inline Decimal decimal_negate(Decimal number)
{
    return (Decimal){.coefficient = -number.coefficient, .scale = number.scale};
}

int decimal_compare(Decimal left, Decimal right);
Decimal decimal_add(Backend *backend, Decimal left, Decimal right);
Decimal decimal_multiply(Backend *backend, Decimal left, Decimal right);
Decimal decimal_divide(Backend *backend, Decimal dividend, Decimal divisor);
Decimal decimal_remainder(Backend *backend, Decimal dividend, Decimal divisor);

/* Of a number that is not negative, rounded to `scale` decimals: at least half of its own. */
Decimal decimal_square_root(Backend *backend, Decimal number, int scale);

/* Gives exactly `scale` decimals. A negative scale rounds to tens, hundreds and so on. */
Decimal decimal_round(Backend *backend, Decimal number, int scale, Rounding rounding);

/* The digits of the coefficient; none for zero. */
int decimal_digit_count(Decimal number);

/* The number in base 10000, on which PostgreSQL's wire form, hash and quotient scale depend. */
typedef struct DigitGroups {
    int16_t groups[DECIMAL_MAX_DIGITS / 4 + 2]; /* No zero at either end. */
    int count;
    int weight; /* The first group stands for 10000^weight. */
} DigitGroups;

DigitGroups decimal_to_groups(Decimal number);

_Noreturn void decimal_raise_overflow(Backend *backend);
