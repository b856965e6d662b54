#include "engine/base/text_buffer.h"

#include <stdio.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 32
};

/* Makes room for `more` bytes and the terminator. */
static void make_room(TextBuffer *buffer, size_t more)
{
    size_t needed = buffer->length + more + 1;
    if (needed <= buffer->capacity) {
        return;
    }
    size_t capacity = needed > buffer->capacity * 2 ? needed : buffer->capacity * 2;
    buffer->data =
        memcpy(arena_allocate(buffer->arena, capacity), buffer->data, buffer->length + 1);
    buffer->capacity = capacity;
}

TextBuffer text_buffer(Arena *arena)
{
    TextBuffer buffer = {
        .arena = arena,
        .data = arena_allocate(arena, FIRST_CAPACITY),
        .capacity = FIRST_CAPACITY,
    };
    text_buffer_clear(&buffer);
    return buffer;
}

void text_buffer_clear(TextBuffer *buffer)
{
    buffer->length = 0;
    buffer->data[0] = '\0';
}

void text_buffer_append(TextBuffer *buffer, const char *string)
{
    text_buffer_append_bytes(buffer, string, strlen(string));
}

void text_buffer_append_bytes(TextBuffer *buffer, const void *bytes, size_t length)
{
    if (length == 0) {
        return;
    }
    make_room(buffer, length);
    memcpy(buffer->data + buffer->length, bytes, length);
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
}

void text_buffer_append_character(TextBuffer *buffer, char character)
{
    text_buffer_append_bytes(buffer, &character, 1);
}

void text_buffer_format(TextBuffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    make_room(buffer, length);

    va_start(arguments, format);
    vsnprintf(buffer->data + buffer->length, length + 1, format, arguments);
    va_end(arguments);
    buffer->length += length;
}
