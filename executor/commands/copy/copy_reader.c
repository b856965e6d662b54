/* copy_reader.c: the lines and fields of COPY's text and CSV formats. */
#include "executor/commands/copy/copy_reader.h"

#include "engine/base/text_buffer.h"
#include "engine/types/scan.h"
#include "executor/commands/common/reporting.h"

enum {
    END_OF_INPUT = -1
};

struct CopyReader {
    Backend *backend;
    Arena *arena;
    const CopyFormat *format;
    const CopyChannel *channel;
    CopyRecord *record;

    TextBuffer input;
    size_t start; /* Of the unread part. */
    bool is_drained;
    bool lines_end_in_return;
    int64_t next_line_number;

    /* Blank lines are held back until it is known whether anything follows them. */
    int64_t blank_lines;
    Value line;          /* What follows them, or NULL at the end. */
    int64_t line_number; /* Of that. 0 when it is yet to be read. */

    TextBuffer unescaped;
    int field_capacity;
};

CopyReader *copy_reader_create(Backend *backend, Arena *arena, const CopyFormat *format,
                               const CopyChannel *channel, CopyRecord *record)
{
    CopyReader *reader = ARENA_NEW(arena, CopyReader);
    *reader = (CopyReader){.backend = backend,
                           .arena = arena,
                           .format = format,
                           .channel = channel,
                           .record = record,
                           .input = text_buffer(arena),
                           .next_line_number = 1,
                           .unescaped = text_buffer(arena)};
    *record = (CopyRecord){.text = value_null()};
    return reader;
}

_Noreturn static void raise_bad_format(const CopyReader *reader, const char *message,
                                       const char *hint)
{
    report_error(reader->backend, SQLSTATE_BAD_COPY_FILE_FORMAT, NULL, hint, "%s", message);
}

/* Moves the unread part to the front, and adds the client's next piece. */
static void refill(CopyReader *reader)
{
    backend_check_interrupts(reader->backend);
    TextBuffer *input = &reader->input;
    if (reader->start > 0) {
        input->length -= reader->start;
        memmove(input->data, input->data + reader->start, input->length);
        reader->start = 0;
    }

    const char *data = NULL;
    ptrdiff_t length = reader->channel->read(reader->channel->context, &data);
    if (length < 0) {
        error_raise(reader->backend, SQLSTATE_QUERY_CANCELED, "COPY from stdin failed: %s", data);
    }
    if (length == 0) {
        reader->is_drained = true;
    } else {
        text_buffer_append_bytes(input, data, (size_t)length);
    }
}

/* The unread byte at `offset`. */
static inline int peek(CopyReader *reader, size_t offset)
{
    while (UNLIKELY(reader->start + offset >= reader->input.length)) {
        if (reader->is_drained) {
            return END_OF_INPUT;
        }
        refill(reader);
    }
    return (unsigned char)reader->input.data[reader->start + offset];
}

/* Given the offset after an opening quote, returns that after the closing one. */
static size_t skip_quoted(CopyReader *reader, size_t offset)
{
    const CopyFormat *format = reader->format;
    for (;; offset++) {
        int byte = peek(reader, offset);
        if (byte == END_OF_INPUT || offset > COPY_MAX_RECORD_BYTES) {
            raise_bad_format(reader, "unterminated CSV quoted field",
                             "A quote on this line is never closed. A field that holds a quote "
                             "must be quoted itself, with the inner quote doubled.");
        }
        int next = byte == format->escape ? peek(reader, offset + 1) : END_OF_INPUT;
        if (next == format->quote || next == format->escape) {
            offset++;
        } else if (byte == format->quote) {
            return offset + 1;
        } else if (byte == (reader->lines_end_in_return ? '\r' : '\n')) {
            reader->next_line_number++;
        }
    }
}

/* The length of the next line, up to an ending that is neither quoted nor escaped. */
static size_t measure_line(CopyReader *reader)
{
    bool is_csv = reader->format->is_csv;
    int special = is_csv ? reader->format->quote : '\\';
    for (size_t length = 0;;) {
        if (UNLIKELY(length > COPY_MAX_RECORD_BYTES)) {
            error_raise(reader->backend, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                        "COPY line is longer than %d bytes", COPY_MAX_RECORD_BYTES);
        }
        int byte = peek(reader, length);
        if (byte == '\n' || byte == '\r' || byte == END_OF_INPUT) {
            return length;
        }
        length++;
        if (byte == special && is_csv) {
            length = skip_quoted(reader, length);
        } else if (byte == special && peek(reader, length) != END_OF_INPUT) {
            reader->next_line_number += peek(reader, length) == '\n' ? 1 : 0;
            length++;
        }
    }
}

static size_t measure_ending(CopyReader *reader, size_t offset)
{
    int byte = peek(reader, offset);
    if (byte != '\r') {
        return byte == '\n' ? 1 : 0;
    }
    int next = peek(reader, offset + 1);
    if (next == '\n') {
        return 2;
    }

    reader->lines_end_in_return |= reader->line_number == 1;
    if (!reader->lines_end_in_return && next != END_OF_INPUT) {
        if (reader->format->is_csv) {
            raise_bad_format(reader, "unquoted carriage return found in data",
                             "Use quoted CSV field to represent carriage return.");
        }
        raise_bad_format(reader, "literal carriage return found in data",
                         "Use \"\\r\" to represent carriage return.");
    }
    return 1;
}

/* NULL at the end. It lasts until the next peek. */
static Value read_line(CopyReader *reader)
{
    reader->line_number = reader->next_line_number++;
    reader->record->line_number = reader->line_number;
    if (reader->line_number == 1 && peek(reader, 0) == 0xEF && peek(reader, 1) == 0xBB &&
        peek(reader, 2) == 0xBF) {
        reader->start += 3;
    }
    if (peek(reader, 0) == END_OF_INPUT) {
        return value_null();
    }

    size_t length = measure_line(reader);
    size_t ending = measure_ending(reader, length);
    Value line = value_from_bytes(reader->input.data + reader->start, length);
    reader->start += length + ending;
    return line;
}

static bool is_blank(const CopyReader *reader, Value line)
{
    size_t spaces = 0;
    while (reader->format->spaces_are_blank && spaces < line.length && line.bytes[spaces] == ' ') {
        spaces++;
    }
    return spaces == line.length;
}

/* Reads on to a line that is not blank. In CSV, the end marker is data unless it comes last. */
static void read_ahead(CopyReader *reader)
{
    reader->line = read_line(reader);
    while (!reader->line.is_null && is_blank(reader, reader->line)) {
        reader->blank_lines++;
        reader->line = read_line(reader);
    }

    Value marker = value_from_string(COPY_END_MARKER);
    if (!value_is_identical(reader->line, marker)) {
        return;
    }
    if (reader->format->is_csv && peek(reader, 0) != END_OF_INPUT) {
        reader->line = marker;
        return;
    }
    reader->line = value_null();
    while (peek(reader, 0) != END_OF_INPUT) {
        reader->start = reader->input.length;
    }
}

/* One field on its way from the line to the buffer of unescaped text, where it never grows. */
typedef struct FieldCursor {
    const char *input;
    const char *end;
    char *output;
} FieldCursor;

static int digit_value(const FieldCursor *cursor, int base)
{
    int digit = cursor->input < cursor->end ? ascii_digit_value(*cursor->input) : -1;
    return digit < base ? digit : -1;
}

static char read_number(FieldCursor *cursor, int base, int max_digits)
{
    int number = 0;
    for (int i = 0; i < max_digits && digit_value(cursor, base) >= 0; i++) {
        number = number * base + digit_value(cursor, base);
        cursor->input++;
    }
    return (char)number;
}

/* Reads what follows a backslash. */
static char read_escape(const CopyReader *reader, FieldCursor *cursor)
{
    if (digit_value(cursor, 8) >= 0) {
        return read_number(cursor, 8, 3);
    }
    char letter = *cursor->input++;
    if (letter == 'x' && digit_value(cursor, 16) >= 0) {
        return read_number(cursor, 16, 2);
    }
    if (letter == '.') {
        raise_bad_format(reader, "end-of-copy marker is not alone on its line",
                         "A backslash in the data must be doubled.");
    }
    const char *letters = COPY_ESCAPE_LETTERS;
    const char *known = letter == '\0' ? NULL : strchr(letters, letter);
    return known == NULL ? letter : COPY_ESCAPED_CHARACTERS[known - letters];
}

static void read_text_field(const CopyReader *reader, FieldCursor *cursor)
{
    while (cursor->input < cursor->end && *cursor->input != reader->format->delimiter) {
        char byte = *cursor->input++;
        if (byte != '\\') {
            *cursor->output++ = byte;
        } else if (cursor->input < cursor->end) {
            *cursor->output++ = read_escape(reader, cursor);
        }
    }
}

static void read_csv_field(const CopyFormat *format, FieldCursor *cursor)
{
    bool is_quoted = false;
    while (cursor->input < cursor->end && (is_quoted || *cursor->input != format->delimiter)) {
        char byte = *cursor->input++;
        bool escapes_next = is_quoted && byte == format->escape && cursor->input < cursor->end &&
                            (*cursor->input == format->quote || *cursor->input == format->escape);
        if (escapes_next) {
            *cursor->output++ = *cursor->input++;
        } else if (byte == format->quote) {
            is_quoted = !is_quoted;
        } else {
            *cursor->output++ = byte;
        }
    }
}

static void split_fields(CopyReader *reader)
{
    CopyRecord *record = reader->record;
    text_buffer_clear(&reader->unescaped);
    text_buffer_append_bytes(&reader->unescaped, record->text.bytes, record->text.length);
    FieldCursor cursor = {.input = record->text.bytes,
                          .end = record->text.bytes + record->text.length,
                          .output = reader->unescaped.data};

    for (;; cursor.input++) {
        FieldCursor start = cursor;
        if (reader->format->is_csv) {
            read_csv_field(reader->format, &cursor);
        } else {
            read_text_field(reader, &cursor);
        }

        Value written = value_from_bytes(start.input, cursor.input - start.input);
        bool is_null = copy_format_is_null(reader->format, written);
        record->fields = arena_grow_array(reader->arena, record->fields, record->field_count,
                                          &reader->field_capacity, sizeof(Value));
        record->fields[record->field_count++] =
            is_null ? value_null() : value_from_bytes(start.output, cursor.output - start.output);
        if (cursor.input == cursor.end) {
            return;
        }
    }
}

bool copy_reader_next(CopyReader *reader)
{
    CopyRecord *record = reader->record;
    record->text = value_null();
    record->field_count = 0;
    if (reader->line_number == 0) {
        read_ahead(reader);
    }

    record->line_number = reader->line_number - reader->blank_lines;
    record->is_trailing_blank = reader->line.is_null;
    if (reader->blank_lines > 0) {
        reader->blank_lines--;
        record->text = value_from_string("");
    } else if (reader->line.is_null) {
        return false;
    } else {
        record->text = reader->line;
        reader->line_number = 0;
    }
    split_fields(reader);
    return true;
}
