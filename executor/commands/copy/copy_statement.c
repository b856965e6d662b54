/* copy_statement.c: the options, table and columns of a COPY statement. In PostgreSQL: copy.c. */
#include "executor/commands/common/relation_ddl.h"
#include "executor/commands/common/reporting.h"
#include "executor/commands/copy/copy_job.h"
#include "planner/analyze/analyze.h"
#include "planner/analyze/name_lookup.h"

#include <strings.h>

/* In the order of OPTION_NAMES. */
enum {
    OPTION_FORMAT,
    OPTION_HEADER,
    OPTION_DELIMITER,
    OPTION_NULL,
    OPTION_QUOTE,
    OPTION_ESCAPE,
    OPTION_FREEZE,
    OPTION_ENCODING,
    OPTION_COUNT,
};

static const char *const OPTION_NAMES[OPTION_COUNT] = {"format", "header", "delimiter", "null",
                                                       "quote",  "escape", "freeze",    "encoding"};

static const char *read_string(Backend *backend, const PgQuery__DefElem *option,
                               const char *otherwise)
{
    return option == NULL ? otherwise : node_option_string(backend, option);
}

static bool read_is_csv(Backend *backend, const PgQuery__DefElem *option)
{
    const char *name = read_string(backend, option, "text");
    if (strcasecmp(name, "binary") == 0) {
        error_unsupported(backend, "COPY in binary format");
    }
    if (strcasecmp(name, "csv") != 0 && strcasecmp(name, "text") != 0) {
        error_raise_at(backend, option->location, SQLSTATE_INVALID_PARAMETER_VALUE,
                       "COPY format \"%s\" not recognized", name);
    }
    return strcasecmp(name, "csv") == 0;
}

static void read_header(Backend *backend, const PgQuery__DefElem *option, bool is_input,
                        CopyFormat *format)
{
    if (option == NULL) {
        return;
    }
    format->header_must_match =
        NODE_IS(option->arg, STRING) && strcasecmp(node_string(option->arg), "match") == 0;
    if (format->header_must_match && !is_input) {
        error_raise(backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "cannot use \"match\" with HEADER in COPY TO");
    }
    format->has_header = format->header_must_match || node_option_boolean(backend, option);
}

static char read_character(Backend *backend, const PgQuery__DefElem *option, char otherwise)
{
    if (option == NULL) {
        return otherwise;
    }
    const char *text = node_option_string(backend, option);
    if (strlen(text) != 1) {
        error_raise(backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "COPY %s must be a single one-byte character", option->defname);
    }
    if (text[0] == '\n' || text[0] == '\r') {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "COPY %s cannot be newline or carriage return", option->defname);
    }
    return text[0];
}

/* Refuses a format in which some row could not be told from another. */
static void check_format(Backend *backend, const CopyFormat *format)
{
    const char *null_text = format->null_text.bytes;
    const char *fault = NULL;
    if (strpbrk(null_text, "\r\n") != NULL) {
        fault = "COPY null representation cannot use newline or carriage return";
    } else if (!format->is_csv &&
               strchr("\\.abcdefghijklmnopqrstuvwxyz0123456789", format->delimiter) != NULL) {
        fault = arena_format(backend->arena, "COPY delimiter cannot be \"%c\"", format->delimiter);
    } else if (format->is_csv && format->delimiter == format->quote) {
        fault = "COPY delimiter and quote must be different";
    } else if (strchr(null_text, format->delimiter) != NULL) {
        fault = "COPY delimiter character must not appear in the NULL specification";
    } else if (format->is_csv && strchr(null_text, format->quote) != NULL) {
        fault = "CSV quote character must not appear in the NULL specification";
    }
    if (fault != NULL) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE, "%s", fault);
    }
}

static CopyFormat read_format(Backend *backend, const PgQuery__CopyStmt *statement)
{
    const PgQuery__DefElem **given = options_sort(backend, statement->options, statement->n_options,
                                                  OPTION_NAMES, OPTION_COUNT, "COPY");
    CopyFormat format = {.is_csv = read_is_csv(backend, given[OPTION_FORMAT])};
    if (!format.is_csv && (given[OPTION_QUOTE] != NULL || given[OPTION_ESCAPE] != NULL)) {
        error_raise(backend, SQLSTATE_FEATURE_NOT_SUPPORTED, "COPY %s requires CSV mode",
                    given[OPTION_QUOTE] != NULL ? "QUOTE" : "ESCAPE");
    }

    /* No row here ever needs freezing, so there is nothing more to do for it. */
    if (given[OPTION_FREEZE] != NULL && node_option_boolean(backend, given[OPTION_FREEZE]) &&
        !statement->is_from) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "COPY FREEZE cannot be used with COPY TO");
    }

    const char *encoding = read_string(backend, given[OPTION_ENCODING], "utf8");
    if (strcasecmp(encoding, "utf8") != 0 && strcasecmp(encoding, "utf-8") != 0) {
        error_unsupported(backend, "COPY in the encoding \"%s\"", encoding);
    }
    read_header(backend, given[OPTION_HEADER], statement->is_from, &format);
    format.delimiter = read_character(backend, given[OPTION_DELIMITER], format.is_csv ? ',' : '\t');
    format.quote = read_character(backend, given[OPTION_QUOTE], '"');
    format.escape = read_character(backend, given[OPTION_ESCAPE], format.quote);
    format.null_text =
        value_from_string(read_string(backend, given[OPTION_NULL], format.is_csv ? "" : "\\N"));
    check_format(backend, &format);
    return format;
}

/* Fills in the job's columns, and returns them as a set. */
static Bitset choose_columns(CopyJob *job, const PgQuery__CopyStmt *statement)
{
    Backend *backend = job->backend;
    const TableShape *shape = job->table->shape;
    job->columns = ARENA_NEW_ARRAY(backend->arena, int, shape->column_count);
    Bitset chosen = {0};
    for (size_t i = 0; i < statement->n_attlist; i++) {
        const char *name = node_string(statement->attlist[i]);
        int column = relation_find_column(job->table, name);
        if (column < 0) {
            error_raise(backend, SQLSTATE_UNDEFINED_COLUMN,
                        "column \"%s\" of relation \"%s\" does not exist", name, job->table->name);
        }
        if (bitset_contains(&chosen, column)) {
            error_raise(backend, SQLSTATE_DUPLICATE_COLUMN,
                        "column \"%s\" specified more than once", name);
        }
        bitset_add(backend->arena, &chosen, column);
        job->columns[job->column_count++] = column;
    }

    for (int column = 0; statement->n_attlist == 0 && column < shape->column_count; column++) {
        if (!shape->columns[column].is_dropped) {
            bitset_add(backend->arena, &chosen, column);
            job->columns[job->column_count++] = column;
        }
    }
    return chosen;
}

static void check_table_kind(Backend *backend, const Relation *table, bool is_input)
{
    if (table->kind == RELATION_SEQUENCE || table->kind == RELATION_VIEW) {
        error_raise(backend, SQLSTATE_WRONG_OBJECT_TYPE, "cannot copy %s %s \"%s\"",
                    is_input ? "to" : "from", relation_kind_name(table->kind), table->name);
    }
    if (is_input && table->is_system_table) {
        error_unsupported(backend, "COPY into a system table");
    }
    if (!is_input && table->kind == RELATION_PARTITIONED_TABLE) {
        report_error(backend, SQLSTATE_WRONG_OBJECT_TYPE, NULL,
                     "Try the COPY (SELECT ...) TO variant.",
                     "cannot copy from partitioned table \"%s\"", table->name);
    }
}

static void open_table(CopyJob *job, const PgQuery__CopyStmt *statement)
{
    Backend *backend = job->backend;
    bool is_input = statement->is_from;
    job->table = analyze_open_relation(backend, backend->arena, statement->relation,
                                       is_input ? LOCK_ROW_EXCLUSIVE : LOCK_ACCESS_SHARE);
    Bitset columns = choose_columns(job, statement);
    RequiredPrivileges required = {.privileges = is_input ? PRIVILEGE_INSERT : PRIVILEGE_SELECT};
    if (is_input) {
        required.inserted_columns = columns;
    } else {
        required.selected_columns = columns;
    }
    privileges_check(backend, job->table, &required);
    check_table_kind(backend, job->table, is_input);
}

uint64_t copy_run(Backend *backend, const ParsedStatement *parsed, const CopyChannel *channel)
{
    const PgQuery__CopyStmt *statement = parsed->tree->copy_stmt;
    if (statement->is_program || node_optional_string(statement->filename) != NULL) {
        report_error(backend, SQLSTATE_FEATURE_NOT_SUPPORTED, NULL,
                     "Use \\copy, which reads and writes the client's files.",
                     "COPY to or from a file or a program on the server is not supported");
    }
    CopyJob job = {
        .backend = backend, .channel = channel, .format = read_format(backend, statement)};
    if (statement->query != NULL) {
        if (!analyze_is_plannable(statement->query)) {
            error_unsupported(backend, "COPY of this kind of statement");
        }
        return copy_query_to_client(&job, parsed, statement->query);
    }

    open_table(&job, statement);
    job.format.spaces_are_blank = job.column_count > 1 && job.format.delimiter != ' ';
    return statement->is_from ? copy_from_client(&job) : copy_table_to_client(&job);
}
