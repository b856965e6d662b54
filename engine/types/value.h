/* value.h: one SQL value. In PostgreSQL: a Datum with its null flag. */
#pragma once

#include "engine/base/arena.h"

#include <string.h>

/*
 * Sixteen bytes, so it travels in registers. Booleans, integers of every width, OIDs, dates and
 * timestamps are in `integer`, and floats are in `real`; their length is 0. Every other value is
 * `length` flat bytes with no alignment and no terminator, so copying or storing it needs no type.
 */
typedef struct Value {
    union {
        int64_t integer;
        double real;
        const char *bytes;
    };
    uint32_t length;
    bool is_null;
} Value;

static inline Value value_null(void)
{
    return (Value){.is_null = true};
}

static inline Value value_from_integer(int64_t integer)
{
    return (Value){.integer = integer};
}

static inline Value value_from_boolean(bool boolean)
{
    return (Value){.integer = boolean ? 1 : 0};
}

static inline Value value_from_real(double real)
{
    return (Value){.real = real};
}

/* Where every empty value points, so that it never dangles and is identical to the others. */
extern const char value_no_bytes[];

/* Borrows the bytes. */
static inline Value value_from_bytes(const void *bytes, size_t length)
{
    return (Value){.bytes = length == 0 ? value_no_bytes : bytes, .length = (uint32_t)length};
}

static inline Value value_from_string(const char *string)
{
    return value_from_bytes(string, strlen(string));
}

static inline bool value_is_true(Value value)
{
    return !value.is_null && value.integer != 0;
}

static inline Value value_copy(Arena *arena, Value value)
{
    if (!value.is_null && value.length > 0) {
        value.bytes = arena_copy(arena, value.bytes, value.length);
    }
    return value;
}

static inline char *value_to_string(Arena *arena, Value text)
{
    return arena_copy_substring(arena, text.bytes, text.length);
}

/* Whether two values of one type have the same representation: 2.5 and 2.50 do not. */
static inline bool value_is_identical(Value left, Value right)
{
    if (left.is_null || right.is_null) {
        return left.is_null == right.is_null;
    }
    if (left.length != right.length) {
        return false;
    }
    if (left.length == 0) {
        return left.integer == right.integer;
    }
    return memcmp(left.bytes, right.bytes, left.length) == 0;
}
