/* integer.h: the ranges of smallint, integer and bigint. */
#pragma once

#include "engine/types/type.h"

/* Holds any sum or product of two integers, so that one check afterwards finds an overflow. */
typedef __int128 WideInteger;

_Noreturn void integer_raise_out_of_range(Backend *backend, TypeId type);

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
