/* text.c: text, varchar(n) and char(n). In PostgreSQL: varlena.c and varchar.c. */
#include "engine/types/text.h"

#include "engine/types/methods.h"

#include <unistr.h>

enum {
    MAX_DECLARED_LENGTH = 10 * 1024 * 1024
};

size_t text_character_length(char first_byte)
{
    uint8_t byte = (uint8_t)first_byte;
    if (byte < 0xc0 || byte >= 0xf8) {
        return 1;
    }
    if (byte < 0xe0) {
        return 2;
    }
    return byte < 0xf0 ? 3 : 4;
}

uint32_t text_decode_character(const char *bytes)
{
    ucs4_t code;
    u8_mbtouc(&code, (const uint8_t *)bytes, text_character_length(bytes[0]));
    return code;
}

bool text_encode_character(uint32_t code, TextBuffer *output)
{
    uint8_t bytes[4];
    int length = code == 0 ? -1 : u8_uctomb(bytes, code, sizeof bytes);
    text_buffer_append_bytes(output, bytes, length > 0 ? length : 0);
    return length > 0;
}

OUT_OF_LINE static size_t valid_length_from(const char *bytes, size_t length, size_t start)
{
    size_t end = start + strnlen(bytes + start, length - start);
    const uint8_t *invalid = u8_check((const uint8_t *)bytes + start, end - start);
    return invalid == NULL ? end : (size_t)((const char *)invalid - bytes);
}

/* Most text is short and ASCII, and not worth a call of the library. */
size_t text_valid_length(const char *bytes, size_t length)
{
    for (size_t done = 0; done < length; done++) {
        if ((int8_t)bytes[done] <= 0) {
            return valid_length_from(bytes, length, done);
        }
    }
    return length;
}

void text_check_encoding(Backend *backend, const char *bytes, size_t length)
{
    size_t valid = text_valid_length(bytes, length);
    if (valid == length) {
        return;
    }
    TextBuffer shown = text_buffer(backend->arena);
    size_t end = valid + text_character_length(bytes[valid]);
    for (size_t i = valid; i < end && i < length; i++) {
        text_buffer_format(&shown, " 0x%02x", (uint8_t)bytes[i]);
    }
    error_raise(backend, SQLSTATE_CHARACTER_NOT_IN_REPERTOIRE,
                "invalid byte sequence for encoding \"UTF8\":%s", shown.data);
}

void text_check_length(Backend *backend, uint64_t length)
{
    if (length >= UINT64_C(1) << 30) {
        error_raise(backend, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "requested length too large");
    }
}

size_t text_character_count(Value text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++) {
        count += ((uint8_t)text.bytes[i] & 0xc0) != 0x80; /* It does not continue a character. */
    }
    return count;
}

size_t text_prefix_length(Value text, size_t characters)
{
    size_t length = 0;
    for (; characters > 0 && length < text.length; characters--) {
        length += text_character_length(text.bytes[length]);
    }
    return length;
}

Value text_without_padding(Value text)
{
    size_t length = text.length;
    while (length > 0 && text.bytes[length - 1] == ' ') {
        length--;
    }
    return text_slice(text, 0, length);
}

int text_compare(Value left, Value right)
{
    size_t shared = left.length < right.length ? left.length : right.length;
    int order = memcmp(left.bytes, right.bytes, shared);
    return order != 0 ? THREE_WAY_COMPARE(order, 0) : THREE_WAY_COMPARE(left.length, right.length);
}

static int compare_padded(Value left, Value right)
{
    return text_compare(text_without_padding(left), text_without_padding(right));
}

static uint64_t hash_padded(Value value, uint64_t seed)
{
    return hash_flat_value(text_without_padding(value), seed);
}

static Value read_text(const Input *input)
{
    return value_from_bytes(input->bytes, input->length);
}

static int32_t encode_length(Backend *backend, TypeId id, const int *numbers, int count UNUSED)
{
    const char *name = id == TYPE_BPCHAR ? "char" : "varchar";
    if (numbers[0] < 1) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "length for type %s must be at least 1", name);
    }
    if (numbers[0] > MAX_DECLARED_LENGTH) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "length for type %s cannot exceed %d", name, MAX_DECLARED_LENGTH);
    }
    return numbers[0] + MODIFIER_OFFSET;
}

static const char *format_with_length(Arena *arena, Type type)
{
    return arena_format(arena, "%s(%d)", type_name(type.id), type.modifier - MODIFIER_OFFSET);
}

static Value cut_to_length(Backend *backend, Arena *arena, Type type, Value text, bool is_explicit)
{
    size_t limit = type.modifier - MODIFIER_OFFSET;
    if (text.length <= limit) {
        return text;
    }
    size_t kept = text_prefix_length(text, limit);
    if (!is_explicit && text_without_padding(text).length > kept) {
        error_raise(backend, SQLSTATE_STRING_DATA_RIGHT_TRUNCATION, "value too long for type %s",
                    format_with_length(arena, type));
    }
    return text_slice(text, 0, kept);
}

static Value pad_to_length(Backend *backend, Arena *arena, Type type, Value text, bool is_explicit)
{
    text = cut_to_length(backend, arena, type, text, is_explicit);
    size_t padding = type.modifier - MODIFIER_OFFSET - text_character_count(text);
    if (padding == 0) {
        return text;
    }
    char *padded = arena_allocate(arena, text.length + padding);
    memcpy(padded, text.bytes, text.length);
    memset(padded + text.length, ' ', padding);
    return value_from_bytes(padded, text.length + padding);
}

#define TEXT_INPUT_AND_OUTPUT                                                                      \
    .read_text = read_text, .write_text = output_bytes, .read_binary = input_take_as_text,         \
    .write_binary = output_bytes

const TypeMethods text_methods = {
    TEXT_INPUT_AND_OUTPUT,
    ORDERED_AS_BYTES,
};

const TypeMethods varchar_methods = {
    TEXT_INPUT_AND_OUTPUT,
    ORDERED_AS_BYTES,
    .encode_modifier = encode_length,
    .format = format_with_length,
    .apply_modifier = cut_to_length,
};

const TypeMethods padded_text_methods = {
    TEXT_INPUT_AND_OUTPUT,        .compare = compare_padded,
    .hash = hash_padded,          .encode_modifier = encode_length,
    .format = format_with_length, .apply_modifier = pad_to_length,
};

static Value read_letter(const Input *input)
{
    if ((uint8_t)input->bytes[0] >= 0x80 || (input->bytes[0] == '\\' && input->length > 1)) {
        error_unsupported(input->backend, "a \"char\" outside ASCII, or as an escape,");
    }
    return value_from_bytes(input->bytes, input->length > 0 ? 1 : 0);
}

/* On the wire it is always one byte, which is zero for the empty one. */
static Value read_binary_letter(Input *input)
{
    const char *text = arena_copy_substring(input->arena, input_take_bytes(input, 1), 1);
    return read_letter(&(Input){input->backend, input->arena, input->type, text, strlen(text)});
}

static void write_binary_letter(const Output *output, Value value)
{
    text_buffer_append_bytes(output->buffer, value.bytes, 1);
}

const TypeMethods letter_methods = {
    .read_text = read_letter,
    .write_text = output_bytes,
    .read_binary = read_binary_letter,
    .write_binary = write_binary_letter,
    ORDERED_AS_BYTES,
};
