/* copy_from.c: COPY FROM STDIN, from records to stored rows. In PostgreSQL: copyfrom.c. */
#include "engine/types/text.h"
#include "executor/commands/copy/copy_job.h"
#include "executor/write/row_writer.h"

typedef struct Load {
    const CopyJob *job;
    RowWriter *writer;
    CopyReader *reader;
    CopyRecord record;
    int field; /* The one being read, for errors. */
    Value *row;
    const Expression **defaults; /* Of the columns that the data lacks; NULL for the others. */
    bool expects_header;
    bool may_follow_title; /* The line skipped as the header did not name the columns. */
    uint64_t row_count;
} Load;

static void check_encoding(Load *load)
{
    const CopyRecord *record = &load->record;
    for (int field = 0; field < record->field_count; field++) {
        Value text = record->fields[field];
        load->field = field < load->job->column_count ? field : NO_FIELD;
        if (!text.is_null) {
            text_check_encoding(load->job->backend, text.bytes, text.length);
        }
    }
    load->field = NO_FIELD;
}

static void match_header(const Load *load)
{
    const CopyJob *job = load->job;
    const CopyRecord *record = &load->record;
    if (record->field_count != job->column_count) {
        error_raise(job->backend, SQLSTATE_BAD_COPY_FILE_FORMAT,
                    "wrong number of fields in header line: got %d, expected %d",
                    record->field_count, job->column_count);
    }
    for (int field = 0; field < job->column_count; field++) {
        const char *name = copy_job_column(job, field)->name;
        if (!value_is_identical(record->fields[field], value_from_string(name))) {
            error_raise(job->backend, SQLSTATE_BAD_COPY_FILE_FORMAT,
                        "column name mismatch in header line field %d: expected \"%s\"", field + 1,
                        name);
        }
    }
}

/* PostgreSQL skips the first line unread, and so would load the columns crosswise. */
static void skip_header(Load *load)
{
    if (load->job->format.header_must_match) {
        match_header(load);
    }
    Naming naming = copy_diagnosis_naming(load->job, &load->record);
    if (naming == NAMES_REORDERED) {
        report_error(load->job->backend, SQLSTATE_BAD_COPY_FILE_FORMAT, NULL,
                     "List the columns after the table's name, in the order of the header.",
                     "the header names the columns in another order");
    }
    load->expects_header = false;
    load->may_follow_title = naming == NAMES_NOT_ALL;
}

/* Columns of text would take the names as data without complaint. */
static void check_for_second_header(const Load *load)
{
    if (load->may_follow_title && load->row_count < MAX_TITLE_ROWS &&
        copy_diagnosis_naming(load->job, &load->record) != NAMES_NOT_ALL) {
        error_raise(load->job->backend, SQLSTATE_BAD_COPY_FILE_FORMAT,
                    "the header is not the first line");
    }
}

/* With one column, a blank line is how COPY TO writes an empty text or, in CSV, a NULL. */
static bool blank_line_is_row(const CopyJob *job)
{
    if (job->column_count != 1) {
        return job->column_count == 0;
    }
    const Column *column = copy_job_column(job, 0);
    if (job->format.null_text.length == 0) {
        return !column->is_not_null;
    }
    TypeId type = column->type.id;
    return type == TYPE_TEXT || type == TYPE_VARCHAR;
}

static void read_fields(Load *load, Arena *arena)
{
    const CopyJob *job = load->job;
    const CopyRecord *record = &load->record;
    if (record->field_count > job->column_count && record->text.length > 0) {
        error_raise(job->backend, SQLSTATE_BAD_COPY_FILE_FORMAT,
                    "extra data after last expected column");
    }

    for (int field = 0; field < job->column_count; field++) {
        const Column *column = copy_job_column(job, field);
        if (field == record->field_count) {
            error_raise(job->backend, SQLSTATE_BAD_COPY_FILE_FORMAT,
                        "missing data for column \"%s\"", column->name);
        }
        Value text = record->fields[field];
        load->field = field;
        load->row[job->columns[field]] =
            text.is_null
                ? text
                : type_read_text(job->backend, arena, column->type, text.bytes, text.length);
        load->field = NO_FIELD;
    }
}

static void load_row(Load *load)
{
    const CopyJob *job = load->job;
    Arena *arena = load->writer->context->row_arena;
    arena_reset(arena);
    read_fields(load, arena);

    Evaluation evaluation = {.backend = job->backend, .arena = arena};
    for (int column = 0; column < job->table->shape->column_count; column++) {
        if (load->defaults[column] != NULL) {
            load->row[column] = expression_evaluate(load->defaults[column], &evaluation);
        }
    }
    row_writer_insert(load->writer, load->row);
    load->row_count++;
}

static void load_records(Load *load)
{
    const CopyJob *job = load->job;
    while (copy_reader_next(load->reader)) {
        backend_check_interrupts(job->backend);
        check_encoding(load);
        if (load->expects_header) {
            skip_header(load);
        } else if (!load->record.is_trailing_blank || blank_line_is_row(job)) {
            check_for_second_header(load);
            load_row(load);
        }
    }
}

static Load *create_load(const CopyJob *job, WriteContext *context)
{
    Backend *backend = job->backend;
    int column_count = job->table->shape->column_count;
    Load *load = ARENA_NEW(backend->arena, Load);
    *load = (Load){.job = job,
                   .writer = row_writer_create(context, job->table, "COPY FROM"),
                   .field = NO_FIELD,
                   .row = ARENA_NEW_ARRAY(backend->arena, Value, column_count),
                   .defaults = ARENA_NEW_ARRAY(backend->arena, const Expression *, column_count),
                   .expects_header = job->format.has_header};
    load->reader =
        copy_reader_create(backend, backend->arena, &job->format, job->channel, &load->record);

    for (int column = 0; column < column_count; column++) {
        load->row[column] = value_null();
        load->defaults[column] = job->table->defaults[column];
    }
    for (int field = 0; field < job->column_count; field++) {
        load->defaults[job->columns[field]] = NULL;
    }
    return load;
}

uint64_t copy_from_client(const CopyJob *job)
{
    Backend *backend = job->backend;
    snapshot_for_statement(backend, backend->arena);
    WriteContext *context =
        write_context_begin(backend, backend->arena, arena_create_nested(backend->arena));
    Load *load = create_load(job, context);
    job->channel->begin(job->channel->context, true, job->column_count);

    ErrorTrap trap;
    error_trap_push(backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        copy_diagnosis_raise(job, &load->record, load->field);
    }
    load_records(load);
    error_trap_pop(backend, &trap);
    write_context_finish(context);
    return load->row_count;
}
