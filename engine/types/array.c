/* array.c: one-dimensional arrays that count from 1. In PostgreSQL: arrayfuncs.c. */
#include "engine/types/array.h"

#include "engine/types/methods.h"
#include "engine/types/quote.h"

#include <strings.h>

/*
 * An array is this header, then count + 1 offsets from its start, then the elements. An element
 * runs from its offset to the next one, which carries the mark if the element is NULL.
 */
typedef struct ArrayHeader {
    uint16_t element_type;
    uint16_t is_flat;
    int32_t count;
} ArrayHeader;

#define NULL_MARK (UINT32_C(1) << 31)

static ArrayHeader header_of(Value array)
{
    ArrayHeader header;
    memcpy(&header, array.bytes, sizeof header);
    return header;
}

static Value stored_form(ArrayHeader header, const Value *element)
{
    if (element->is_null) {
        return value_from_string("");
    }
    return header.is_flat ? *element : value_from_bytes(&element->integer, sizeof(int64_t));
}

Value array_build(Arena *arena, TypeId element_type, const Value *elements, int count)
{
    /* An enum's id may not fit the header, which serves only to compare and hash the elements. */
    element_type = type_is_enum(element_type) ? TYPE_INT8 : element_type;
    ArrayHeader header = {element_type, type_width(element_type) == 0, count};
    size_t end = sizeof header + (count + 1) * sizeof(uint32_t);
    size_t size = end;
    for (int i = 0; i < count; i++) {
        size += stored_form(header, &elements[i]).length;
    }
    char *bytes = arena_allocate(arena, size);
    memcpy(bytes, &header, sizeof header);
    uint32_t *offsets = (uint32_t *)(bytes + sizeof header);
    offsets[0] = end;
    for (int i = 0; i < count; i++) {
        Value stored = stored_form(header, &elements[i]);
        memcpy(bytes + end, stored.bytes, stored.length);
        end += stored.length;
        offsets[i + 1] = end | (elements[i].is_null ? NULL_MARK : 0);
    }
    return value_from_bytes(bytes, size);
}

int array_length(Value array)
{
    return header_of(array).count;
}

Value array_element(Value array, int position)
{
    assert(position >= 0 && position < array_length(array));
    uint32_t bounds[2];
    memcpy(bounds, array.bytes + sizeof(ArrayHeader) + position * sizeof bounds[0], sizeof bounds);
    if ((bounds[1] & NULL_MARK) != 0) {
        return value_null();
    }
    uint32_t start = bounds[0] & ~NULL_MARK;
    if (header_of(array).is_flat) {
        return value_from_bytes(array.bytes + start, bounds[1] - start);
    }
    int64_t integer;
    memcpy(&integer, array.bytes + start, sizeof integer);
    return value_from_integer(integer);
}

void array_builder_add(ArrayBuilder *builder, Value element)
{
    builder->elements = arena_grow_array(builder->arena, builder->elements, builder->count,
                                         &builder->capacity, sizeof(Value));
    builder->elements[builder->count++] = element;
}

void array_builder_add_all(ArrayBuilder *builder, Value array)
{
    for (int i = 0; i < array_length(array); i++) {
        array_builder_add(builder, array_element(array, i));
    }
}

Value array_builder_finish(const ArrayBuilder *builder, TypeId element_type)
{
    return array_build(builder->arena, element_type, builder->elements, builder->count);
}

_Noreturn static void raise_malformed(const Input *input)
{
    error_raise(input->backend, SQLSTATE_INVALID_TEXT_REPRESENTATION,
                "malformed array literal: \"%s\"", input->bytes);
}

_Noreturn static void raise_unsupported_shape(const Input *input)
{
    error_unsupported(input->backend, "an array with several dimensions or its own bounds");
}

static bool is_null_word(const char *text, size_t length)
{
    return length == strlen("NULL") && strncasecmp(text, "NULL", length) == 0;
}

static Value scan_element(const Input *input, const char **cursor, TextBuffer *text)
{
    scan_spaces(cursor);
    if (**cursor == '{') {
        raise_unsupported_shape(input);
    }
    bool is_quoted = scan_character(cursor, '"');
    bool is_literal = is_quoted;
    size_t length = 0; /* Without the white space that follows. */
    text_buffer_clear(text);
    while (strchr(is_quoted ? "\"" : ",{}\"", **cursor) == NULL) {
        bool is_escaped = scan_character(cursor, '\\');
        if (**cursor == '\0') {
            raise_malformed(input);
        }
        is_literal = is_literal || is_escaped;
        if (is_quoted || is_escaped || !ascii_is_space(**cursor)) {
            length = text->length + 1;
        }
        text_buffer_append_character(text, *(*cursor)++);
    }
    if (is_quoted ? !scan_character(cursor, '"') : length == 0) {
        raise_malformed(input);
    }
    scan_spaces(cursor);
    if (!is_literal && is_null_word(text->data, length)) {
        return value_null();
    }
    Type type = type_plain(type_element_of(input->type));
    return type_read_text(input->backend, input->arena, type, text->data, length);
}

static Value read_array(const Input *input)
{
    const char *cursor = input->bytes;
    scan_spaces(&cursor);
    if (*cursor == '[' && strchr(cursor, '=') != NULL) {
        raise_unsupported_shape(input);
    }
    if (!scan_character(&cursor, '{')) {
        raise_malformed(input);
    }
    scan_spaces(&cursor);
    ArrayBuilder builder = {.arena = input->arena};
    TextBuffer text = text_buffer(input->arena);
    for (bool has_more = *cursor != '}'; has_more; has_more = scan_character(&cursor, ',')) {
        array_builder_add(&builder, scan_element(input, &cursor, &text));
    }
    if (!scan_character(&cursor, '}') || !scan_is_finished(cursor)) {
        raise_malformed(input);
    }
    return array_builder_finish(&builder, type_element_of(input->type));
}

static void write_element(const TextBuffer *text, TextBuffer *output)
{
    if (text->length > 0 && strpbrk(text->data, "{},\"\\ \t\n\r\v\f") == NULL &&
        !is_null_word(text->data, text->length)) {
        text_buffer_append(output, text->data);
    } else {
        quote_escaping(text_from_buffer(text), '"', '\\', output);
    }
}

static void write_array(const Output *output, Value array)
{
    TextBuffer text = text_buffer(output->buffer->arena);
    text_buffer_append_character(output->buffer, '{');
    for (int i = 0; i < array_length(array); i++) {
        text_buffer_append(output->buffer, i > 0 ? "," : "");
        Value element = array_element(array, i);
        if (element.is_null) {
            text_buffer_append(output->buffer, "NULL");
            continue;
        }
        text_buffer_clear(&text);
        type_write_text(output->backend, type_element_of(output->type), element, &text);
        write_element(&text, output->buffer);
    }
    text_buffer_append_character(output->buffer, '}');
}

static Value take_element(Input *input, TypeId type)
{
    int64_t length = input_take_integer(input, 4);
    if (length == -1) {
        return value_null();
    }
    const char *bytes = input_take_bytes(input, length);
    return type_read_binary(input->backend, input->arena, type_plain(type), bytes, length);
}

static Value read_binary_array(Input *input)
{
    TypeId element_type = type_element_of(input->type);
    int64_t dimensions = input_take_integer(input, 4);
    input_take_integer(input, 4); /* Whether it has NULLs. */
    if (input_take_integer(input, 4) != element_type) {
        error_raise(input->backend, SQLSTATE_DATATYPE_MISMATCH,
                    "binary data has the wrong array element type for %s", type_name(input->type));
    }
    uint32_t count = dimensions == 0 ? 0 : (uint32_t)input_take_integer(input, 4);
    if (dimensions != 0 && (dimensions != 1 || input_take_integer(input, 4) != 1)) {
        raise_unsupported_shape(input);
    }
    ArrayBuilder builder = {.arena = input->arena};
    for (uint32_t i = 0; i < count; i++) {
        array_builder_add(&builder, take_element(input, element_type));
    }
    return array_builder_finish(&builder, element_type);
}

static void write_binary_array(const Output *output, Value array)
{
    TypeId element_type = type_element_of(output->type);
    int count = array_length(array);
    bool has_null = false;
    for (int i = 0; i < count; i++) {
        has_null = has_null || array_element(array, i).is_null;
    }
    output_integer(output, count > 0, 4); /* Dimensions. */
    output_integer(output, has_null, 4);
    output_integer(output, element_type, 4);
    if (count > 0) {
        output_integer(output, count, 4);
        output_integer(output, 1, 4); /* Lower bound. */
    }
    TextBuffer bytes = text_buffer(output->buffer->arena);
    for (int i = 0; i < count; i++) {
        Value element = array_element(array, i);
        text_buffer_clear(&bytes);
        if (!element.is_null) {
            type_write_binary(output->backend, element_type, element, &bytes);
        }
        output_integer(output, element.is_null ? -1 : (int64_t)bytes.length, 4);
        output_bytes(output, text_from_buffer(&bytes));
    }
}

int array_compare_elements(Comparator compare, Value left, Value right)
{
    return left.is_null || right.is_null ? left.is_null - right.is_null : compare(left, right);
}

static int compare_arrays(Value left, Value right)
{
    ArrayHeader header = header_of(left);
    Comparator compare = type_comparator(header.element_type, header.element_type);
    for (int i = 0; i < header.count && i < array_length(right); i++) {
        int order =
            array_compare_elements(compare, array_element(left, i), array_element(right, i));
        if (order != 0) {
            return order;
        }
    }
    return THREE_WAY_COMPARE(header.count, array_length(right));
}

static uint64_t hash_array(Value array, uint64_t seed)
{
    ArrayHeader header = header_of(array);
    uint64_t hash = 1;
    for (int i = 0; i < header.count; i++) {
        Value element = array_element(array, i);
        hash = hash * 31 + (element.is_null ? 0 : type_hash(header.element_type, element, seed));
    }
    return hash;
}

static Value apply_to_elements(Backend *backend, Arena *arena, Type type, Value array,
                               bool is_explicit)
{
    type.id = type_element_of(type.id);
    ArrayBuilder builder = {.arena = arena};
    for (int i = 0; i < array_length(array); i++) {
        Value element = array_element(array, i);
        array_builder_add(&builder,
                          type_apply_modifier(backend, arena, type, element, is_explicit));
    }
    return array_builder_finish(&builder, type.id);
}

const TypeMethods array_methods = {
    .read_text = read_array,
    .write_text = write_array,
    .read_binary = read_binary_array,
    .write_binary = write_binary_array,
    .compare = compare_arrays,
    .hash = hash_array,
    .apply_modifier = apply_to_elements,
};
