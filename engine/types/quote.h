/* quote.h: names and text written so that SQL reads them back. In PostgreSQL: quote.c. */
#pragma once

#include "engine/base/text_buffer.h"
#include "engine/types/value.h"

/* Gives `name` itself unless it needs double quotes. */
const char *quote_name(Arena *arena, const char *name);

/* Appends `text` as a string literal. */
void quote_text(Value text, TextBuffer *output);
