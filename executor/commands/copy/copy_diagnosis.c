/* copy_diagnosis.c: context and hints for errors in input. In PostgreSQL: CopyFromErrorCallback. */

#include "engine/types/scan.h"
#include "engine/types/text.h"
#include "executor/commands/copy/copy_job.h"

#include <strings.h>

enum {
    SHOWN_CHARACTERS = 100,
};

static bool spells(Value field, const char *word)
{
    return !field.is_null && field.length == strlen(word) &&
           strncasecmp(field.bytes, word, field.length) == 0;
}

Naming copy_diagnosis_naming(const CopyJob *job, const CopyRecord *record)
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
    if (!is_matched_header && copy_diagnosis_naming(job, record) != NAMES_NOT_ALL) {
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

void copy_diagnosis_raise(const CopyJob *job, const CopyRecord *record, int field)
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
