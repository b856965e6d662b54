#include "engine/base/error.h"

#include "engine/base/backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A report's memory cannot be refused, so one that quotes a huge value is cut short. */
enum {
    LONGEST_TEXT = 1024 * 1024
};

void error_trap_push(Backend *backend, ErrorTrap *trap)
{
    assert(backend->trap != trap); /* Its last use was not popped. */
    trap->outer = backend->trap;
    backend->trap = trap;
}

void error_trap_pop(Backend *backend, ErrorTrap *trap)
{
    assert(backend->trap == trap);
    backend->trap = trap->outer;
}

/* The new report may quote the one before, so each is built in an arena of its own. */
_Noreturn static void unwind(Backend *backend, Arena *arena, ErrorReport report)
{
    arena_destroy(backend->error_arena);
    backend->error_arena = arena;
    backend->error = report;

    ErrorTrap *trap = backend->trap;
    if (trap == NULL) {
        error_panic("error outside any trap: %s", report.message);
    }
    error_trap_pop(backend, trap);
    longjmp(trap->jump_buffer, 1);
}

static const char *copy_if_set(Arena *arena, const char *text)
{
    if (text == NULL) {
        return NULL;
    }
    size_t length = strnlen(text, LONGEST_TEXT);
    while (length > 0 && (text[length] & 0xC0) == 0x80) {
        length--; /* Not within a character. */
    }
    return arena_copy_substring(arena, text, length);
}

PRINTF_FORMAT(2, 0)
static const char *format_text(Arena *arena, const char *format, va_list arguments)
{
    va_list for_measuring;
    va_copy(for_measuring, arguments);
    size_t length = (size_t)vsnprintf(NULL, 0, format, for_measuring);
    va_end(for_measuring);

    size_t size = length <= LONGEST_TEXT ? length + 1 : LONGEST_TEXT + 2;
    char *text = arena_allocate(arena, size);
    vsnprintf(text, size, format, arguments);
    return length <= LONGEST_TEXT ? text : copy_if_set(arena, text);
}

void error_raise_report(Backend *backend, const ErrorReport *report)
{
    Arena *arena = arena_create(NULL);
    ErrorReport copy = {
        .sqlstate = arena_copy_string(arena, report->sqlstate),
        .message = copy_if_set(arena, report->message),
        .detail = copy_if_set(arena, report->detail),
        .hint = copy_if_set(arena, report->hint),
        .context = copy_if_set(arena, report->context),
        .subject.schema = copy_if_set(arena, report->subject.schema),
        .subject.table = copy_if_set(arena, report->subject.table),
        .subject.column = copy_if_set(arena, report->subject.column),
        .subject.constraint = copy_if_set(arena, report->subject.constraint),
        .position = report->position,
    };
    unwind(backend, arena, copy);
}

/* Sets `text` from the variadic arguments after `format`, which only a macro can reach. */
#define FORMAT_ARGUMENTS(text, arena, format)                                                      \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        (text) = format_text(arena, format, arguments);                                            \
        va_end(arguments);                                                                         \
    } while (0)

void error_raise(Backend *backend, const char *sqlstate, const char *format, ...)
{
    Arena *arena = arena_create(NULL);
    ErrorReport report = {.sqlstate = arena_copy_string(arena, sqlstate)};
    FORMAT_ARGUMENTS(report.message, arena, format);
    unwind(backend, arena, report);
}

void error_raise_at(Backend *backend, int location, const char *sqlstate, const char *format, ...)
{
    Arena *arena = arena_create(NULL);
    ErrorReport report = {.sqlstate = arena_copy_string(arena, sqlstate), .position = location + 1};
    FORMAT_ARGUMENTS(report.message, arena, format);
    unwind(backend, arena, report);
}

void error_unsupported(Backend *backend, const char *what_format, ...)
{
    const char *what;
    FORMAT_ARGUMENTS(what, backend->arena, what_format);
    error_raise(backend, SQLSTATE_FEATURE_NOT_SUPPORTED, "%s is not supported", what);
}

void error_panic(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("PANIC:  ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

void error_notice(Backend *backend, const char *format, ...)
{
    ErrorReport report = {.sqlstate = SQLSTATE_SUCCESSFUL_COMPLETION};
    FORMAT_ARGUMENTS(report.message, backend->arena, format);
    error_notify(backend, SEVERITY_NOTICE, &report);
}

void error_notify(Backend *backend, Severity severity, const ErrorReport *report)
{
    if (severity >= backend->settings.client_min_messages && backend->notice_handler != NULL) {
        backend->notice_handler(backend, severity, report);
    }
}
