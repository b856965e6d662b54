/*
 * copy_reader.h: cuts COPY's input into records and fields. It knows nothing of tables, types or
 * encodings. In PostgreSQL: copyfromparse.c.
 */
#pragma once

#include "executor/commands/copy/copy_format.h"
#include "executor/commands/copy/copy_statement.h"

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
