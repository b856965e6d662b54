/* integer.h: the ranges of smallint, integer and bigint, and division. */
#pragma once

#include "engine/types/type.h"

/* Holds any sum or product of two integers, so that one check afterwards finds an overflow. */
typedef __int128 WideInteger;

_Noreturn void integer_raise_out_of_range(Backend *backend, TypeId type);

/* Raises 22012 if the divisor, of whichever type, is zero. */
void integer_check_divisor(Backend *backend, bool is_zero);

static inline bool integer_fits(TypeId type, WideInteger number)
{
    switch (type) {
    case TYPE_INT2:
        return number == (int16_t)number;
    case TYPE_INT4:
        return number == (int32_t)number;
    default:
        return number == (int64_t)number;
    }
}

/* Raises 22003 unless it fits. */
static inline Value integer_checked(Backend *backend, TypeId type, WideInteger number)
{
    if (UNLIKELY(!integer_fits(type, number))) {
        integer_raise_out_of_range(backend, type);
    }
    return value_from_integer((int64_t)number);
}

/* Returns where the digits start. By hand, since printf would be most of the cost of a row. */
static inline char *integer_write_before(char *end, int64_t integer)
{
    uint64_t magnitude = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    do {
        *--end = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude > 0);
    if (integer < 0) {
        *--end = '-';
    }
    return end;
}

/* Rounds toward minus infinity, so that times before 2000 fall on the right day. */
static inline int64_t floor_divide(int64_t dividend, int64_t divisor)
{
    return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

static inline int64_t floor_remainder(int64_t dividend, int64_t divisor)
{
    return (dividend % divisor + divisor) % divisor;
}
