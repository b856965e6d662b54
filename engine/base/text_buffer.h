/* text_buffer.h: text or bytes built piece by piece in an arena. In PostgreSQL: StringInfo. */
#pragma once

#include "engine/base/arena.h"

/* Start with `TextBuffer buffer = text_buffer(arena)`. `data` always ends in a zero byte. */
typedef struct TextBuffer {
    Arena *arena;
    char *data;
    size_t length;
    size_t capacity;
} TextBuffer;

TextBuffer text_buffer(Arena *arena);
void text_buffer_clear(TextBuffer *buffer);
void text_buffer_append(TextBuffer *buffer, const char *string);
void text_buffer_append_bytes(TextBuffer *buffer, const void *bytes, size_t length);
void text_buffer_append_character(TextBuffer *buffer, char character);
void text_buffer_format(TextBuffer *buffer, const char *format, ...) PRINTF_FORMAT(2, 3);
