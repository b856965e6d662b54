/*
 * copy_reader.c: feeds COPY's reader any bytes, the first of which picks the format. Besides not
 * crashing, it must give the same records however the input is cut into pieces.
 */
#include "executor/commands/copy/copy_reader.h"

#include "engine/base/lifetime.h"
#include "engine/base/text_buffer.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct Source {
    const char *next;
    size_t left;
    size_t piece;
    bool has_ended;
} Source;

static ptrdiff_t read_piece(void *context, const char **data)
{
    Source *source = context;
    if (source->has_ended) {
        abort();
    }
    size_t length = source->left < source->piece ? source->left : source->piece;
    *data = source->next;
    source->next += length;
    source->left -= length;
    source->has_ended = length == 0;
    return (ptrdiff_t)length;
}

static void transcribe(CopyReader *reader, const CopyRecord *record, TextBuffer *transcript)
{
    while (copy_reader_next(reader)) {
        text_buffer_format(transcript, "\n%lld %d", (long long)record->line_number,
                           record->is_trailing_blank);
        for (int i = 0; i < record->field_count; i++) {
            Value field = record->fields[i];
            text_buffer_format(transcript, " %d %u:", field.is_null, field.length);
            text_buffer_append_bytes(transcript, field.bytes, field.length);
        }
    }
}

/* The records, and any error, as text. */
static const TextBuffer *read_all(Backend *backend, const CopyFormat *format, Source source)
{
    TextBuffer *transcript = ARENA_NEW(backend->arena, TextBuffer);
    *transcript = text_buffer(backend->arena);
    CopyChannel channel = {.context = &source, .read = read_piece};
    CopyRecord record;
    CopyReader *reader = copy_reader_create(backend, backend->arena, format, &channel, &record);

    ErrorTrap trap;
    error_trap_push(backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        text_buffer_append(transcript, backend->error.message);
        return transcript;
    }
    transcribe(reader, &record, transcript);
    error_trap_pop(backend, &trap);
    return transcript;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0) {
        return 0;
    }
    bool is_csv = (data[0] & 1) != 0;
    CopyFormat format = {.is_csv = is_csv,
                         .delimiter = is_csv ? ',' : '\t',
                         .quote = '"',
                         .escape = (data[0] & 2) != 0 ? '\\' : '"',
                         .null_text = value_from_string(is_csv ? "" : "\\N")};

    Engine *engine = engine_create();
    Backend *backend = backend_create(engine, 0);
    Source source = {.next = (const char *)data + 1, .left = size - 1, .piece = size};
    const TextBuffer *whole = read_all(backend, &format, source);
    source.piece = 1 + (data[0] >> 2) % 4;
    const TextBuffer *pieces = read_all(backend, &format, source);
    if (whole->length != pieces->length || memcmp(whole->data, pieces->data, whole->length) != 0) {
        abort();
    }
    backend_destroy(backend);
    engine_destroy(engine);
    return 0;
}
