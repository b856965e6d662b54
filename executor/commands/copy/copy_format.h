/* copy_format.h: how COPY spells rows, in and out. In PostgreSQL: CopyFormatOptions. */
#pragma once

#include "engine/types/value.h"

typedef struct CopyFormat {
    bool is_csv;
    bool has_header;
    bool header_must_match;
    char delimiter;
    char quote; /* These two for CSV alone. */
    char escape;
    Value null_text;
    bool spaces_are_blank; /* A line of spaces alone cannot be a row. */
} CopyFormat;

/* In the text format, a backslash and each of the letters stands for the character below it. */
#define COPY_ESCAPE_LETTERS "bfnrtv"
#define COPY_ESCAPED_CHARACTERS "\b\f\n\r\t\v"

/* A line that ends the data. */
#define COPY_END_MARKER "\\."

/* Whether a field, as it is written, stands for NULL. */
static inline bool copy_format_is_null(const CopyFormat *format, Value written)
{
    return written.length == format->null_text.length &&
           memcmp(written.bytes, format->null_text.bytes, written.length) == 0;
}
