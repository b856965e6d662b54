/* datetime_input.h: reads dates, timestamps and intervals from text. */
#pragma once

#include "engine/types/methods.h"

Value interval_read(const Input *input);

/*
 * After a number of hours, takes ":MM" and any ":SS.fraction", and returns their microseconds.
 * Raises 22007 if they are malformed, and returns -1 if a field is too large.
 */
int64_t datetime_scan_minutes(const Input *input, const char **cursor);

_Noreturn void datetime_raise_syntax_error(const Input *input);
