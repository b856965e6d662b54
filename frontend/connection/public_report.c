/* public_report.c: converts and copies reports. */
#include "frontend/connection/public_report.h"

#include "engine/types/text.h"

typedef struct OwnedReport {
    ExeclabReport report;
    Arena *arena;
} OwnedReport;

ExeclabReport report_convert(Severity severity, const ErrorReport *report, const char *sql)
{
    static const char *const NAMES[] = {
        [SEVERITY_DEBUG] = "DEBUG",     [SEVERITY_LOG] = "LOG",     [SEVERITY_NOTICE] = "NOTICE",
        [SEVERITY_WARNING] = "WARNING", [SEVERITY_ERROR] = "ERROR", [SEVERITY_INFO] = "INFO",
    };
    bool is_fatal = strcmp(report->sqlstate, SQLSTATE_ADMIN_SHUTDOWN) == 0;
    ExeclabReport converted = {
        .severity = is_fatal ? "FATAL" : NAMES[severity],
        .sqlstate = report->sqlstate,
        .message = report->message,
        .detail = report->detail,
        .hint = report->hint,
        .context = report->context,
        .schema_name = report->subject.schema,
        .table_name = report->subject.table,
        .column_name = report->subject.column,
        .constraint_name = report->subject.constraint,
    };
    if (sql != NULL && report->position > 0) {
        Value before = value_from_bytes(sql, strnlen(sql, report->position - 1));
        converted.position = (int)text_character_count(before) + 1;
    }
    return converted;
}

ExeclabReport *report_copy(Severity severity, const ErrorReport *report)
{
    Arena *arena = arena_create(NULL);
    OwnedReport *owned = ARENA_NEW(arena, OwnedReport);
    owned->arena = arena;

    ExeclabReport *copy = &owned->report;
    *copy = report_convert(severity, report, NULL);
    const char **texts[] = {&copy->sqlstate,   &copy->message,     &copy->detail,
                            &copy->hint,       &copy->context,     &copy->schema_name,
                            &copy->table_name, &copy->column_name, &copy->constraint_name};
    for (int i = 0; i < ARRAY_LENGTH(texts); i++) {
        if (*texts[i] != NULL) {
            *texts[i] = arena_copy_string(arena, *texts[i]);
        }
    }
    return copy;
}

void execlab_free_report(ExeclabReport *report)
{
    if (report != NULL) {
        arena_destroy(((OwnedReport *)report)->arena);
    }
}
