/* bytea.c: bytea and uuid, which are kept as their bytes and printed in hexadecimal. */
#include "engine/types/methods.h"

static Value read_hexadecimal(const Input *input, const char *cursor)
{
    TextBuffer bytes = text_buffer(input->arena);
    while (*(cursor += strspn(cursor, " \t\n\r")) != '\0') {
        int high = ascii_digit_value(cursor[0]);
        int low = ascii_digit_value(cursor[1]);
        if (high < 0 || low < 0) {
            error_raise(input->backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                        "invalid hexadecimal data: each byte takes two digits");
        }
        text_buffer_append_character(&bytes, (char)(high * 16 + low));
        cursor += 2;
    }
    return text_from_buffer(&bytes);
}

/* Either \x and hexadecimal digits, or text in which \\ and octal \ooo are escapes. */
static Value read_bytea(const Input *input)
{
    const char *cursor = input->bytes;
    if (strncmp(cursor, "\\x", 2) == 0) {
        return read_hexadecimal(input, cursor + 2);
    }
    TextBuffer bytes = text_buffer(input->arena);
    while (*cursor != '\0') {
        if (!scan_character(&cursor, '\\') || *cursor == '\\') {
            text_buffer_append_character(&bytes, *cursor++);
            continue;
        }
        int byte = 0;
        for (int i = 0; i < 3; i++, cursor++) {
            if (*cursor < '0' || *cursor > (i == 0 ? '3' : '7')) {
                input_raise_syntax_error(input);
            }
            byte = byte * 8 + *cursor - '0';
        }
        text_buffer_append_character(&bytes, (char)byte);
    }
    return text_from_buffer(&bytes);
}

void output_hexadecimal(const Output *output, Value value)
{
    static const char DIGITS[] = "0123456789abcdef";
    text_check_length(output->backend, 2 * (uint64_t)value.length);
    for (size_t i = 0; i < value.length; i++) {
        text_buffer_append_character(output->buffer, DIGITS[(uint8_t)value.bytes[i] / 16]);
        text_buffer_append_character(output->buffer, DIGITS[(uint8_t)value.bytes[i] % 16]);
    }
}

static void write_bytea(const Output *output, Value value)
{
    text_buffer_append(output->buffer, "\\x");
    output_hexadecimal(output, value);
}

static Value read_binary(Input *input)
{
    size_t length = input->type == TYPE_UUID ? UUID_SIZE : input->length;
    return value_copy(input->arena, value_from_bytes(input_take_bytes(input, length), length));
}

const TypeMethods bytea_methods = {
    .read_text = read_bytea,
    .write_text = write_bytea,
    .read_binary = read_binary,
    .write_binary = output_bytes,
    ORDERED_AS_BYTES,
};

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

const TypeMethods uuid_methods = {
    .read_text = read_uuid,
    .write_text = write_uuid,
    .read_binary = read_binary,
    .write_binary = output_bytes,
    ORDERED_AS_BYTES,
};
