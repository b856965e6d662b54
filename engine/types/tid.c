/*
 * tid.c: the type of ctid, which names one version of a row in one leaf.
 *
 * A value is a RowId, whose layout access/heap_page.h gives. It is shown as (block, offset), where
 * the offset's low byte is the slot counted from 1, and its high byte the generation. That leaves
 * out the slot's incarnation, so values that differ only in that are equal.
 */
#include "engine/types/methods.h"

static uint32_t block_of(Value value)
{
    return (uint32_t)(value.integer >> 24);
}

static uint16_t offset_of(Value value)
{
    return (uint16_t)((uint8_t)value.integer << 8 | (uint8_t)((value.integer >> 16) + 1));
}

static Value make_tid(uint32_t block, uint16_t offset)
{
    return value_from_integer((int64_t)block << 24 | (uint8_t)(offset - 1) << 16 | offset >> 8);
}

static int64_t position_of(Value value)
{
    return (int64_t)block_of(value) << 16 | offset_of(value);
}

static bool scan_part(const char **cursor, char opening, int64_t highest, int64_t *number)
{
    scan_spaces(cursor);
    if (!scan_character(cursor, opening)) {
        return false;
    }
    scan_spaces(cursor);
    return scan_digits(cursor, number) > 0 && *number <= highest;
}

static Value read_text(const Input *input)
{
    const char *cursor = input->bytes;
    int64_t block = 0;
    int64_t offset = 0;
    if (!scan_part(&cursor, '(', UINT32_MAX, &block) ||
        !scan_part(&cursor, ',', UINT16_MAX, &offset) || !scan_character(&cursor, ')') ||
        !scan_is_finished(cursor)) {
        input_raise_syntax_error(input);
    }
    return make_tid((uint32_t)block, (uint16_t)offset);
}

static void write_text(const Output *output, Value value)
{
    text_buffer_format(output->buffer, "(%u,%u)", block_of(value), offset_of(value));
}

static Value read_binary(Input *input)
{
    uint32_t block = (uint32_t)input_take_integer(input, sizeof(uint32_t));
    return make_tid(block, (uint16_t)input_take_integer(input, sizeof(uint16_t)));
}

static void write_binary(const Output *output, Value value)
{
    output_integer(output, position_of(value), sizeof(uint32_t) + sizeof(uint16_t));
}

static int compare(Value left, Value right)
{
    return THREE_WAY_COMPARE(position_of(left), position_of(right));
}

static uint64_t hash(Value value, uint64_t seed)
{
    return hash_integer_value(value_from_integer(position_of(value)), seed);
}

const TypeMethods tid_methods = {
    .read_text = read_text,
    .write_text = write_text,
    .read_binary = read_binary,
    .write_binary = write_binary,
    .compare = compare,
    .hash = hash,
};
