/* row_format.c: packs and unpacks values. In PostgreSQL: heap_fill_tuple and heap_deform_tuple. */
#include "engine/access/row_format.h"

/* A narrow integer is stored as the first bytes of a wide one. */
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the row format is little-endian");

static size_t bitmap_size(int column_count)
{
    return ((size_t)column_count + 7) / 8;
}

static bool is_null_in(const char *row, int column)
{
    return (((const uint8_t *)row)[column / 8] & (1U << (column % 8))) != 0;
}

inline char *row_pack_value(Value value, int width, char *output)
{
    /* A constant size makes each of these copies one instruction. */
    switch (width) {
    case 1:
        memcpy(output, &value.integer, 1);
        return output + 1;
    case 2:
        memcpy(output, &value.integer, 2);
        return output + 2;
    case 4:
        memcpy(output, &value.integer, 4);
        return output + 4;
    case 8:
        memcpy(output, &value.integer, 8);
        return output + 8;
    default: {
        uint16_t length = (uint16_t)value.length;
        memcpy(output, &length, sizeof(length));
        if (length > 0) {
            memcpy(output + sizeof(length), value.bytes, length);
        }
        return output + sizeof(length) + length;
    }
    }
}

inline const char *row_unpack_value(const char *input, TypeId type, int width, Value *value)
{
    switch (width) {
    case 1:
        *value = value_from_integer(*(const uint8_t *)input);
        return input + 1;
    case 2: {
        int16_t number;
        memcpy(&number, input, sizeof(number));
        *value = value_from_integer(number);
        return input + 2;
    }
    case 4: {
        int32_t number;
        memcpy(&number, input, sizeof(number));
        bool is_unsigned = type == TYPE_OID || type_is_object_name(type);
        *value = value_from_integer(is_unsigned ? (int64_t)(uint32_t)number : number);
        return input + 4;
    }
    case 8: {
        int64_t number;
        memcpy(&number, input, sizeof(number));
        *value = value_from_integer(number);
        return input + 8;
    }
    default: {
        uint16_t length;
        memcpy(&length, input, sizeof(length));
        *value = value_from_bytes(input + sizeof(length), length);
        return input + sizeof(length) + length;
    }
    }
}

size_t row_packed_size(const RowLayout *layout, const Value *values)
{
    size_t size = bitmap_size(layout->column_count);
    for (int i = 0; i < layout->column_count; i++) {
        if (!values[i].is_null) {
            size += row_value_size(values[i], layout->columns[i].width);
        }
    }
    return size;
}

void row_pack(const RowLayout *layout, const Value *values, char *output)
{
    uint8_t *nulls = (uint8_t *)output;
    output += bitmap_size(layout->column_count);
    for (int i = 0; i < layout->column_count; i++) {
        if (i % 8 == 0) {
            nulls[i / 8] = 0;
        }
        if (values[i].is_null) {
            nulls[i / 8] |= 1U << (i % 8);
        } else {
            output = row_pack_value(values[i], layout->columns[i].width, output);
        }
    }
}

void row_unpack(const RowLayout *layout, const char *row, int stored, Value *values, int wanted)
{
    assert(wanted <= layout->column_count);
    const char *input = row + bitmap_size(stored);
    for (int i = 0; i < wanted; i++) {
        const ColumnLayout *column = &layout->columns[i];
        if (i >= stored) {
            values[i] = column->missing;
        } else if (is_null_in(row, i)) {
            values[i] = value_null();
        } else {
            input = row_unpack_value(input, column->type, column->width, &values[i]);
        }
    }
}

Value row_unpack_column(const RowLayout *layout, const char *row, int stored, int column)
{
    if (column >= stored) {
        return layout->columns[column].missing;
    }
    if (is_null_in(row, column)) {
        return value_null();
    }

    Value value = value_null();
    const char *input = row + bitmap_size(stored);
    for (int i = 0; i <= column; i++) {
        if (!is_null_in(row, i)) {
            input =
                row_unpack_value(input, layout->columns[i].type, layout->columns[i].width, &value);
        }
    }
    return value;
}
