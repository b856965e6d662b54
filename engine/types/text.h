/* text.h: UTF-8, the only encoding, and the C collation. In PostgreSQL: varlena.c and mbutils.c. */
#pragma once

#include "engine/types/type.h"

/* The length of the longest prefix that is valid UTF-8 and has no zero byte. */
size_t text_valid_length(const char *bytes, size_t length);

/* Raises 22021 unless all of it is valid. */
void text_check_encoding(Backend *backend, const char *bytes, size_t length);

/* Raises 54000 for a gigabyte or more. Call it before building text that can outgrow its input. */
void text_check_length(Backend *backend, uint64_t length);

/* Appends a code point, or returns false if text cannot hold it. */
bool text_encode_character(uint32_t code, TextBuffer *output);

/* Byte by byte, as the C collation does. */
int text_compare(Value left, Value right);

/* The rest take valid text. */
size_t text_character_length(char first_byte);
uint32_t text_decode_character(const char *bytes);
size_t text_character_count(Value text);

/* The bytes in the first `characters` characters, or in all of them if there are fewer. */
size_t text_prefix_length(Value text, size_t characters);

Value text_without_padding(Value text);

static inline Value text_from_buffer(const TextBuffer *buffer)
{
    return value_from_bytes(buffer->data, buffer->length);
}

static inline Value text_slice(Value text, size_t start, size_t end)
{
    return value_from_bytes(text.bytes + start, end - start);
}
