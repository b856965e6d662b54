/* reporting.h: the shapes of error and notice that commands share. */
#pragma once

#include "engine/base/backend.h"

/* As error_raise. The detail and the hint may be NULL. */
_Noreturn void report_error(Backend *backend, const char *sqlstate, const char *detail,
                            const char *hint, const char *format, ...) PRINTF_FORMAT(5, 6);

/* As report_error, for a stored row that breaks a constraint. */
_Noreturn void report_violation(Backend *backend, const char *sqlstate, ErrorSubject subject,
                                const char *detail, const char *format, ...) PRINTF_FORMAT(5, 6);

/* Each raises, or under IF [NOT] EXISTS sends the message as a notice that ends in "skipping". */
void report_missing(Backend *backend, bool may_skip, const char *sqlstate, const char *format, ...)
    PRINTF_FORMAT(4, 5);
void report_duplicate(Backend *backend, bool may_skip, const char *sqlstate, const char *format,
                      ...) PRINTF_FORMAT(4, 5);

void report_warning(Backend *backend, const char *sqlstate, const char *format, ...)
    PRINTF_FORMAT(3, 4);
