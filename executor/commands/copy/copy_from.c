/*
 * copy_from.c: COPY FROM STDIN, from records to stored rows. An error gets the line and column, and
 * a hint at its likely cause. In PostgreSQL: copyfrom.c.
 */
#include "engine/types/scan.h"
#include "engine/types/text.h"
#include "executor/commands/common/reporting.h"
#include "executor/commands/copy/copy_job.h"
#include "executor/write/row_writer.h"

#include <strings.h>

enum {
    NO_FIELD = -1,
    MAX_TITLE_ROWS = 5, /* How far down the data a title is suspected. */
    SHOWN_CHARACTERS = 100,
};

/* How the fields of a record compare with the names of the columns, in any letter case. */
typedef enum Naming {
    NAMES_NOT_ALL,
    NAMES_IN_ORDER,
    NAMES_REORDERED,
} Naming;

static bool spells(Value field, const char *word)
{
    return !field.is_null && field.length == strlen(word) &&
           strncasecmp(field.bytes, word, field.length) == 0;
}

static Naming compare_with_names(const CopyJob *job, const CopyRecord *record)
{
    if (record->field_count != job->column_count) {
        return NAMES_NOT_ALL;
    }
    Naming naming = NAMES_IN_ORDER;
    for (int field = 0; field < job->column_count; field++) {
        const char *name = copy_job_column(job, field)->name;
        if (spells(record->fields[field], name)) {
            continue;
        }
        naming = NAMES_NOT_ALL;
        for (int other = 0; other < record->field_count; other++) {
            naming = spells(record->fields[other], name) ? NAMES_REORDERED : naming;
        }
        if (naming == NAMES_NOT_ALL) {
            break;
        }
    }
    return naming;
}

static int count_outside_quotes(Value line, char separator)
{
    int count = 0;
    bool is_quoted = false;
    for (size_t i = 0; i < line.length; i++) {
        is_quoted ^= line.bytes[i] == '"';
        count += !is_quoted && line.bytes[i] == separator ? 1 : 0;
    }
    return count;
}

static const char *separator_hint(const CopyJob *job, Value line)
{
    static const struct {
        char separator;
        const char *hint;
    } USUAL[] = {
        {'\t', "The fields seem to be separated by tabs. Use DELIMITER E'\\t'."},
        {';', "The fields seem to be separated by semicolons. Use DELIMITER ';'."},
        {'|', "The fields seem to be separated by vertical bars. Use DELIMITER '|'."},
        {',', "The fields seem to be separated by commas. Use FORMAT csv and DELIMITER ','."},
    };
    for (int i = 0; i < ARRAY_LENGTH(USUAL) && job->column_count > 1; i++) {
        if (USUAL[i].separator != job->format.delimiter &&
            count_outside_quotes(line, USUAL[i].separator) == job->column_count - 1) {
            return USUAL[i].hint;
        }
    }
    return NULL;
}

static const char *field_count_hint(const CopyJob *job, const CopyRecord *record)
{
    const char *hint = separator_hint(job, record->text);
    if (hint != NULL) {
        return hint;
    }

    const char *cause = "It may be cut short, or be a comment or a total.";
    if (record->field_count > job->column_count) {
        cause = "A value may hold the delimiter, or the data may have more columns.";
    } else if (record->line_number <= MAX_TITLE_ROWS) {
        cause = "If it is a title row, remove it. If the data has fewer columns, list them.";
    }
    return arena_format(job->backend->arena, "Expected %d fields, but this line has %d. %s",
                        job->column_count, record->field_count, cause);
}

static const char *value_hint(const CopyJob *job, const CopyRecord *record, int field)
{
    static const char *const NULL_SPELLINGS[] = {"",    "null", "\\N",  "na",
                                                 "n/a", "#n/a", "none", "-"};
    Value text = record->fields[field];
    for (int i = 0; i < ARRAY_LENGTH(NULL_SPELLINGS); i++) {
        if (spells(text, NULL_SPELLINGS[i])) {
            return arena_format(job->backend->arena,
                                "If this stands for a missing value, use NULL '%.*s', unquoted in "
                                "the data.",
                                (int)text.length, text.bytes);
        }
    }

    TypeId type = copy_job_column(job, field)->type.id;
    bool is_number = type == TYPE_INT2 || type == TYPE_INT4 || type == TYPE_INT8 ||
                     type == TYPE_NUMERIC || type == TYPE_FLOAT4 || type == TYPE_FLOAT8;
    bool has_digit = strpbrk(value_to_string(job->backend->arena, text), "0123456789") != NULL;
    if (!job->format.is_csv && text.bytes[0] == '"') {
        return "The value is in quotes. Use FORMAT csv.";
    }
    bool looks_like_words = !has_digit || ascii_is_letter(text.bytes[0]);
    if (looks_like_words && (field == 0 || record->line_number <= MAX_TITLE_ROWS)) {
        return "If this line is a title row, a comment or a total, remove it.";
    }
    if (is_number && has_digit) {
        return "Write numbers without units or thousands separators, and with a decimal point only "
               "in a column that takes fractions.";
    }
    return NULL;
}

static const char *likely_cause(const CopyJob *job, const CopyRecord *record, int field,
                                const char *sqlstate)
{
    if (strcmp(sqlstate, SQLSTATE_CHARACTER_NOT_IN_REPERTOIRE) == 0) {
        return "The data is not UTF-8 text. Save it as UTF-8.";
    }
    if (record->text.length == 0) {
        return "This line is blank. Remove it: only blank lines at the end are ignored.";
    }
    bool is_matched_header = job->format.header_must_match && record->line_number == 1;
    if (!is_matched_header && compare_with_names(job, record) != NAMES_NOT_ALL) {
        return job->format.has_header
                   ? "This line names the columns. Remove any title row above it: HEADER skips "
                     "only the first line."
                   : "This line names the columns. Use HEADER, and remove any title row above it.";
    }
    if (record->field_count != job->column_count) {
        return field_count_hint(job, record);
    }
    if (record->text.length == (size_t)record->field_count - 1) {
        return "This line holds only delimiters, as a spreadsheet saves an empty row. Remove it.";
    }
    bool is_misspelled = strcmp(sqlstate, SQLSTATE_INVALID_TEXT_REPRESENTATION) == 0 ||
                         strcmp(sqlstate, SQLSTATE_INVALID_DATETIME_FORMAT) == 0;
    return is_misspelled && field != NO_FIELD ? value_hint(job, record, field) : NULL;
}

/* The start of the text, as far as it is valid. */
static void append_excerpt(TextBuffer *context, Value text)
{
    if (text.is_null) {
        return;
    }
    Value valid = text_slice(text, 0, text_valid_length(text.bytes, text.length));
    size_t length = text_prefix_length(valid, SHOWN_CHARACTERS);
    text_buffer_format(context, ": \"%.*s%s\"", (int)length, text.bytes,
                       length < text.length ? "..." : "");
}

/* Raises backend->error again, with the line and column, and a hint at the cause. */
_Noreturn static void raise_with_cause(const CopyJob *job, const CopyRecord *record, int field)
{
    Backend *backend = job->backend;
    ErrorReport report = backend->error;
    TextBuffer context = text_buffer(backend->arena);
    text_buffer_format(&context, "COPY %s, line %lld", job->table->name,
                       (long long)record->line_number);
    if (field == NO_FIELD) {
        append_excerpt(&context, record->text);
    } else {
        text_buffer_format(&context, ", column %s", copy_job_column(job, field)->name);
        append_excerpt(&context, record->fields[field]);
    }
    report.context = context.data;

    bool is_about_data = strncmp(report.sqlstate, "22", 2) == 0 ||
                         strcmp(report.sqlstate, SQLSTATE_NOT_NULL_VIOLATION) == 0;
    if (is_about_data && !record->text.is_null) {
        const char *cause = likely_cause(job, record, field, report.sqlstate);
        if (report.hint == NULL) {
            report.hint = cause;
        } else if (cause != NULL && field != NO_FIELD) {
            report.hint = arena_format(backend->arena, "%s %s", cause, report.hint);
        }
    }
    error_raise_report(backend, &report);
}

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
    Naming naming = compare_with_names(load->job, &load->record);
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
        compare_with_names(load->job, &load->record) != NAMES_NOT_ALL) {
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
        raise_with_cause(job, &load->record, load->field);
    }
    load_records(load);
    error_trap_pop(backend, &trap);
    write_context_finish(context);
    return load->row_count;
}
