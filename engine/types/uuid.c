/* uuid.c: the type uuid, kept as its 16 bytes in printed order. In PostgreSQL: uuid.c. */
#include "engine/types/hash.h"
#include "engine/types/methods.h"
#include "engine/types/scan.h"
#include "engine/types/text.h"

static Value read_uuid(const Input *input)
{
    uint8_t *bytes = arena_allocate(input->arena, UUID_SIZE);
    const char *cursor = input->bytes;
    bool has_braces = scan_character(&cursor, '{');
    for (int i = 0; i < UUID_SIZE; i++) {
        if (i > 0 && i % 2 == 0) {
            scan_character(&cursor, '-');
        }
        if (ascii_digit_value(cursor[0]) < 0 || ascii_digit_value(cursor[1]) < 0) {
            input_raise_syntax_error(input);
        }
        bytes[i] = ascii_digit_value(cursor[0]) * 16 + ascii_digit_value(cursor[1]);
        cursor += 2;
    }
    if (strcmp(cursor, has_braces ? "}" : "") != 0) {
        input_raise_syntax_error(input);
    }
    return value_from_bytes(bytes, UUID_SIZE);
}

static void write_uuid(const Output *output, Value value)
{
    for (int i = 0; i < UUID_SIZE; i++) {
        bool starts_group = i == 4 || i == 6 || i == 8 || i == 10;
        text_buffer_format(output->buffer, "%s%02x", starts_group ? "-" : "",
                           (uint8_t)value.bytes[i]);
    }
}

static Value read_binary_uuid(Input *input)
{
    const char *bytes = input_take_bytes(input, UUID_SIZE);
    return value_copy(input->arena, value_from_bytes(bytes, UUID_SIZE));
}

const TypeMethods uuid_methods = {
    .read_text = read_uuid,
    .write_text = write_uuid,
    .read_binary = read_binary_uuid,
    .write_binary = output_bytes,
    .compare = text_compare,
    .hash = hash_flat_value,
};
