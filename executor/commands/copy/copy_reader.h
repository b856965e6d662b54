/*
 * copy_reader.h: cuts COPY's input into records and fields. It knows nothing of tables, types or
 * encodings. In PostgreSQL: copyfromparse.c.
 */
#pragma once

#include "engine/types/value.h"
#include "executor/commands/copy/copy_statement.h"

/* How rows are spelled, in and out. In PostgreSQL: CopyFormatOptions. */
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

enum {
    COPY_MAX_RECORD_BYTES = 1 << 20
};

typedef struct CopyRecord {
    int64_t line_number; /* Where it starts, from 1, as an editor counts. */
    Value text;          /* As written, without its line ending. */
    Value *fields;       /* Without quotes and escapes. There is always one at least. */
    int field_count;
    bool is_trailing_blank; /* It is empty, and so is every line after it. */
} CopyRecord;

typedef struct CopyReader CopyReader;

/*
 * Reads into `record`, which after an error also says where that was. A byte-order mark is skipped,
 * a line may end in LF, CRLF or (if the first does) CR, and the last needs no ending.
 */
CopyReader *copy_reader_create(Backend *backend, Arena *arena, const CopyFormat *format,
                               const CopyChannel *channel, CopyRecord *record);

/* The record lasts until the next call. False once the channel has been read to its end. */
bool copy_reader_next(CopyReader *reader);
