#include "executor/commands/common/reporting.h"

/* Sets `message` from the arguments of the variadic function that this stands in. */
#define FORMAT_ARGUMENTS(message, format)                                                          \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        (message) = arena_format_list(backend->arena, format, arguments);                          \
        va_end(arguments);                                                                         \
    } while (0)

void report_error(Backend *backend, const char *sqlstate, const char *detail, const char *hint,
                  const char *format, ...)
{
    ErrorReport report = {.sqlstate = sqlstate, .detail = detail, .hint = hint};
    FORMAT_ARGUMENTS(report.message, format);
    error_raise_report(backend, &report);
}

static void raise_or_skip(Backend *backend, bool may_skip, ErrorReport *report)
{
    if (!may_skip) {
        error_raise_report(backend, report);
    }
    report->message = arena_format(backend->arena, "%s, skipping", report->message);
    error_notify(backend, SEVERITY_NOTICE, report);
}

void report_missing(Backend *backend, bool may_skip, const char *sqlstate, const char *format, ...)
{
    ErrorReport report = {.sqlstate = may_skip ? SQLSTATE_SUCCESSFUL_COMPLETION : sqlstate};
    FORMAT_ARGUMENTS(report.message, format);
    raise_or_skip(backend, may_skip, &report);
}

void report_duplicate(Backend *backend, bool may_skip, const char *sqlstate, const char *format,
                      ...)
{
    ErrorReport report = {.sqlstate = sqlstate};
    FORMAT_ARGUMENTS(report.message, format);
    raise_or_skip(backend, may_skip, &report);
}

void report_warning(Backend *backend, const char *sqlstate, const char *format, ...)
{
    ErrorReport report = {.sqlstate = sqlstate};
    FORMAT_ARGUMENTS(report.message, format);
    error_notify(backend, SEVERITY_WARNING, &report);
}

void report_violation(Backend *backend, const char *sqlstate, ErrorSubject subject,
                      const char *detail, const char *format, ...)
{
    ErrorReport report = {.sqlstate = sqlstate, .detail = detail, .subject = subject};
    FORMAT_ARGUMENTS(report.message, format);
    error_raise_report(backend, &report);
}
