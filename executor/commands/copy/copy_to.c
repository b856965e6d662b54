/* copy_to.c: COPY TO STDOUT, of a table or a query. In PostgreSQL: copyto.c. */
#include "executor/commands/copy/copy_job.h"
#include "executor/run/run.h"

typedef struct CopyOutput {
    const CopyJob *job;
    const NamedType *columns;
    int column_count;
    TextBuffer line;
    TextBuffer field;
} CopyOutput;

static void append_escaped(CopyOutput *output, Value text)
{
    const char *escaped = COPY_ESCAPED_CHARACTERS;
    size_t copied = 0;
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.bytes[i];
        const char *known = byte > 0 && byte < ' ' ? strchr(escaped, byte) : NULL;
        if (known != NULL || byte == '\\' || byte == output->job->format.delimiter) {
            char escape[] = {'\\', known == NULL ? byte : COPY_ESCAPE_LETTERS[known - escaped]};
            text_buffer_append_bytes(&output->line, text.bytes + copied, i - copied);
            text_buffer_append_bytes(&output->line, escape, sizeof(escape));
            copied = i + 1;
        }
    }
    text_buffer_append_bytes(&output->line, text.bytes + copied, text.length - copied);
}

static bool needs_quotes(const CopyOutput *output, Value text)
{
    const CopyFormat *format = &output->job->format;
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.bytes[i];
        if (byte == format->delimiter || byte == format->quote || byte == '\n' || byte == '\r') {
            return true;
        }
    }
    bool ends_data =
        output->column_count == 1 && value_is_identical(text, value_from_string(COPY_END_MARKER));
    return ends_data || copy_format_is_null(format, text);
}

static void append_quoted(CopyOutput *output, Value text)
{
    const CopyFormat *format = &output->job->format;
    text_buffer_append_character(&output->line, format->quote);
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] == format->quote || text.bytes[i] == format->escape) {
            text_buffer_append_character(&output->line, format->escape);
        }
        text_buffer_append_character(&output->line, text.bytes[i]);
    }
    text_buffer_append_character(&output->line, format->quote);
}

static void append_field(CopyOutput *output, int field, Value text)
{
    const CopyFormat *format = &output->job->format;
    if (field > 0) {
        text_buffer_append_character(&output->line, format->delimiter);
    }
    if (text.is_null) {
        text_buffer_append_bytes(&output->line, format->null_text.bytes, format->null_text.length);
    } else if (!format->is_csv) {
        append_escaped(output, text);
    } else if (needs_quotes(output, text)) {
        append_quoted(output, text);
    } else {
        text_buffer_append_bytes(&output->line, text.bytes, text.length);
    }
}

static void send_line(CopyOutput *output)
{
    const CopyChannel *channel = output->job->channel;
    text_buffer_append_character(&output->line, '\n');
    if (!channel->write(channel->context, output->line.data, output->line.length)) {
        error_raise(output->job->backend, SQLSTATE_IO_ERROR, "could not write COPY data");
    }
    text_buffer_clear(&output->line);
}

static CopyOutput begin_output(const CopyJob *job, const NamedType *columns, int column_count)
{
    CopyOutput output = {.job = job,
                         .columns = columns,
                         .column_count = column_count,
                         .line = text_buffer(job->backend->arena),
                         .field = text_buffer(job->backend->arena)};
    job->channel->begin(job->channel->context, false, column_count);
    if (job->format.has_header) {
        for (int field = 0; field < column_count; field++) {
            append_field(&output, field, value_from_string(columns[field].name));
        }
        send_line(&output);
    }
    return output;
}

static void send_row(CopyOutput *output, const Value *values)
{
    for (int field = 0; field < output->column_count; field++) {
        Value text = values[field];
        if (!text.is_null) {
            text_buffer_clear(&output->field);
            type_write_text(output->job->backend, output->columns[field].type.id, values[field],
                            &output->field);
            text = value_from_bytes(output->field.data, output->field.length);
        }
        append_field(output, field, text);
    }
    send_line(output);
}

uint64_t copy_table_to_client(const CopyJob *job)
{
    Backend *backend = job->backend;
    Arena *arena = backend->arena;
    NamedType *columns = ARENA_NEW_ARRAY(arena, NamedType, job->column_count);
    for (int field = 0; field < job->column_count; field++) {
        const Column *column = copy_job_column(job, field);
        columns[field] = (NamedType){.name = column->name, .type = column->type};
    }
    int width = job->table->shape->column_count;
    Value *row = ARENA_NEW_ARRAY(arena, Value, width);
    Value *fields = ARENA_NEW_ARRAY(arena, Value, job->column_count);
    HeapScan *scan = heap_scan_create(backend, arena, snapshot_for_statement(backend, arena));
    heap_scan_start(scan, &job->table->heap);

    CopyOutput output = begin_output(job, columns, job->column_count);
    uint64_t count = 0;
    for (RowId id; heap_scan_next(scan, row, width, &id); count++) {
        for (int field = 0; field < job->column_count; field++) {
            fields[field] = row[job->columns[field]];
        }
        send_row(&output, fields);
    }
    return count;
}

uint64_t copy_query_to_client(const CopyJob *job, const ParsedStatement *parsed,
                              const PgQuery__Node *query)
{
    Backend *backend = job->backend;
    DeclaredParameters none = {0};
    CachedStatement *cached = plan_cache_create(backend, backend->arena, parsed, query, &none);
    const StatementDescription *description = plan_cache_describe(cached);
    if (!description->returns_rows) {
        error_raise(backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "COPY query must have a RETURNING clause");
    }

    Execution *execution = run_start(backend, backend->arena, cached, NULL);
    CopyOutput output =
        begin_output(job, description->result_columns, description->result_column_count);
    uint64_t count = 0;
    for (const Value *row; (row = run_next_row(execution)) != NULL; count++) {
        send_row(&output, row);
    }
    return count;
}
