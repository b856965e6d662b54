/* quote.h: names and text written so that SQL reads them back. In PostgreSQL: quote.c. */
#pragma once

#include "engine/base/text_buffer.h"
#include "engine/types/value.h"

/* Puts `string` between two of `quote`, and doubles each one inside it. */
char *quote_string(Arena *arena, const char *string, char quote);

/* Appends `text` between two of `quote`, with `escape` before each of either inside it. */
void quote_escaping(Value text, char quote, char escape, TextBuffer *output);

/* Gives `name` itself unless it needs double quotes. */
const char *quote_name(Arena *arena, const char *name);

/* Appends `text` as a string literal. */
void quote_text(Value text, TextBuffer *output);
