/*
 * error.h: errors that unwind to the nearest trap, and notices. In PostgreSQL: ereport.
 *
 * Traps nest like calls. Push one, then call setjmp on its buffer, and pop it before the function
 * returns: a trap left behind would send the next error into a dead stack frame. A raise pops the
 * trap itself, leaves its report in backend->error until the next raise, and jumps. Nothing on the
 * way is released, so whatever is held across a raise needs an owner, such as an arena. A local
 * that changes after setjmp and is read after the jump must be volatile.
 */
#pragma once

#include "engine/base/identifiers.h"
#include "engine/base/sqlstate.h"

#include <setjmp.h>

/* What an error is about, for drivers that act on it. Any of the names may be NULL. */
typedef struct ErrorSubject {
    const char *schema;
    const char *table;
    const char *column;
    const char *constraint;
} ErrorSubject;

/* Only `sqlstate` and `message` are required. */
typedef struct ErrorReport {
    const char *sqlstate;
    const char *message;
    const char *detail;
    const char *hint;
    const char *context;
    ErrorSubject subject;
    int position; /* One more than the byte offset in the SQL text; 0 for none. */
} ErrorReport;

typedef struct ErrorTrap {
    jmp_buf jump_buffer;
    struct ErrorTrap *outer;
} ErrorTrap;

typedef void (*NoticeHandler)(Backend *backend, Severity severity, const ErrorReport *report);

void error_trap_push(Backend *backend, ErrorTrap *trap);
void error_trap_pop(Backend *backend, ErrorTrap *trap);

_Noreturn void error_raise(Backend *backend, const char *sqlstate, const char *format, ...)
    PRINTF_FORMAT(3, 4);

/* Points at `location`, a byte offset in the SQL text as the parser gives it (-1 for none). */
_Noreturn void error_raise_at(Backend *backend, int location, const char *sqlstate,
                              const char *format, ...) PRINTF_FORMAT(4, 5);

/* Copies the report, which may be a changed copy of backend->error. */
_Noreturn void error_raise_report(Backend *backend, const ErrorReport *report);

/* Raises 0A000: "<what> is not supported". */
_Noreturn void error_unsupported(Backend *backend, const char *what_format, ...)
    PRINTF_FORMAT(2, 3);

/* Stops the process, for a fault after which going on could lose data. */
_Noreturn void error_panic(const char *format, ...) PRINTF_FORMAT(1, 2);

/* Both send nothing below client_min_messages. */
void error_notice(Backend *backend, const char *format, ...) PRINTF_FORMAT(2, 3);
void error_notify(Backend *backend, Severity severity, const ErrorReport *report);
