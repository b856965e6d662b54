/* row_format.h: values as packed bytes, in heap rows and index keys. In PostgreSQL: heaptuple.c. */
#pragma once

#include "engine/access/heap.h"

/*
 * A row is a bitmap of its NULLs, then each other value without padding: either `width` bytes, or
 * a 16-bit length and that many bytes.
 */
size_t row_packed_size(const RowLayout *layout, const Value *values);
void row_pack(const RowLayout *layout, const Value *values, char *output);

/* Gives the first `wanted` columns of a row stored with `stored`. The values borrow its bytes. */
void row_unpack(const RowLayout *layout, const char *row, int stored, Value *values, int wanted);
Value row_unpack_column(const RowLayout *layout, const char *row, int stored, int column);

/* The same for one value that is not NULL. Both return the byte after it. */
char *row_pack_value(Value value, int width, char *output);
const char *row_unpack_value(const char *input, TypeId type, int width, Value *value);

static inline size_t row_value_size(Value value, int width)
{
    return width != 0 ? (size_t)width : sizeof(uint16_t) + value.length;
}
