/*
 * interval_input.c: reads "1 year 2 days 03:04:05 ago", "1-2" and ISO 8601's "P1Y2DT3H".
 * In PostgreSQL: DecodeInterval and DecodeISO8601Interval.
 */
#include "engine/types/datetime_input.h"
#include "engine/types/interval.h"
#include "engine/types/scan.h"

#include <math.h>

typedef struct IntervalReader {
    const Input *input;
    const char *cursor;
    WideInteger months;
    WideInteger days;
    WideInteger microseconds;
    unsigned seen_units; /* Each may appear once. */
} IntervalReader;

typedef struct Amount {
    int sign;
    int64_t whole;
    double fraction;
} Amount;

_Noreturn static void raise_field_overflow(const Input *input)
{
    error_raise(input->backend, SQLSTATE_INTERVAL_FIELD_OVERFLOW,
                "interval field value out of range: \"%s\"", input->bytes);
}

static Amount scan_amount(IntervalReader *reader)
{
    Amount amount = {.sign = scan_sign(&reader->cursor) ? -1 : 1};
    scan_spaces(&reader->cursor);
    if (scan_digits(&reader->cursor, &amount.whole) == 0 && *reader->cursor != '.') {
        datetime_raise_syntax_error(reader->input);
    }
    amount.fraction = scan_fraction(&reader->cursor);
    return amount;
}

static void note_unit(IntervalReader *reader, TimeUnit unit)
{
    if (unit >= UNIT_EPOCH || unit == UNIT_QUARTER || (reader->seen_units & 1U << unit) != 0) {
        datetime_raise_syntax_error(reader->input);
    }
    reader->seen_units |= 1U << unit;
}

/* A fraction of a year is rounded to months. Any other spills into days and then time. */
static void add_amount(IntervalReader *reader, Amount amount, TimeUnit unit)
{
    note_unit(reader, unit);
    Interval length = time_unit_length(unit);
    WideInteger whole = (WideInteger)amount.sign * amount.whole;
    double fraction = amount.sign * amount.fraction;
    reader->months += whole * length.months;
    reader->days += whole * length.days;
    reader->microseconds += whole * length.microseconds;
    if (unit >= UNIT_YEAR) {
        reader->months += llrint(fraction * length.months);
    } else if (unit >= UNIT_DAY) {
        double days = fraction * (length.months * DAYS_PER_MONTH + length.days);
        reader->days += (int64_t)days;
        reader->microseconds += llrint(fmod(days, 1) * MICROSECONDS_PER_DAY);
    } else {
        reader->microseconds += llrint(fraction * (double)length.microseconds);
    }
}

static void scan_clock(IntervalReader *reader, Amount hours)
{
    int64_t rest = datetime_scan_minutes(reader->input, &reader->cursor);
    if (rest < 0) {
        raise_field_overflow(reader->input);
    }
    add_amount(reader, hours, UNIT_HOUR);
    note_unit(reader, UNIT_MINUTE);
    note_unit(reader, UNIT_SECOND);
    reader->microseconds += hours.sign * rest;
}

static void scan_years_and_months(IntervalReader *reader, Amount years)
{
    Amount months = {.sign = years.sign};
    if (scan_digits(&reader->cursor, &months.whole) == 0 || months.whole >= 12) {
        raise_field_overflow(reader->input);
    }
    add_amount(reader, years, UNIT_YEAR);
    add_amount(reader, months, UNIT_MONTH);
}

/* A number without a unit is seconds at the end, and days before a time. */
static TimeUnit scan_unit(IntervalReader *reader)
{
    scan_spaces(&reader->cursor);
    const char *start = reader->cursor;
    while (ascii_is_letter(*reader->cursor)) {
        reader->cursor++;
    }
    if (reader->cursor > start) {
        return time_unit_by_name(value_from_bytes(start, reader->cursor - start));
    }
    if (*start == '\0') {
        return UNIT_SECOND;
    }
    return start[strspn(start, "+-0123456789")] == ':' ? UNIT_DAY : UNIT_NONE;
}

/* Returns whether it ended in "ago". */
static bool scan_parts(IntervalReader *reader)
{
    scan_character(&reader->cursor, '@');
    scan_spaces(&reader->cursor);
    do {
        Amount amount = scan_amount(reader);
        if (*reader->cursor == ':') {
            scan_clock(reader, amount);
        } else if (scan_character(&reader->cursor, '-')) {
            scan_years_and_months(reader, amount);
        } else {
            add_amount(reader, amount, scan_unit(reader));
        }
        scan_character(&reader->cursor, ',');
        scan_spaces(&reader->cursor);
    } while (*reader->cursor != '\0' && !ascii_is_letter(*reader->cursor));
    return scan_word(&reader->cursor, "ago");
}

static void scan_iso_parts(IntervalReader *reader)
{
    bool is_time = false;
    do {
        is_time = is_time || scan_character(&reader->cursor, 'T');
        Amount amount = scan_amount(reader);
        TimeUnit unit = time_unit_by_name(value_from_bytes(reader->cursor, 1));
        if (unit == UNIT_MINUTE && !is_time) {
            unit = UNIT_MONTH;
        }
        add_amount(reader, amount, (unit < UNIT_DAY) == is_time ? unit : UNIT_NONE);
        reader->cursor++;
    } while (!scan_is_finished(reader->cursor));
}

Value interval_read(const Input *input)
{
    IntervalReader reader = {.input = input, .cursor = input->bytes};
    scan_spaces(&reader.cursor);
    if (strcasestr(reader.cursor, "infinity") != NULL) {
        error_unsupported(input->backend, "an infinite interval");
    }
    int sign = 1;
    if (scan_character(&reader.cursor, 'P')) {
        scan_iso_parts(&reader);
    } else if (scan_parts(&reader)) {
        sign = -1;
    }
    if (!scan_is_finished(reader.cursor)) {
        datetime_raise_syntax_error(input);
    }
    if (!integer_fits(TYPE_INT4, reader.days) || !integer_fits(TYPE_INT8, reader.microseconds)) {
        raise_field_overflow(input);
    }
    Interval interval = interval_make(input->backend, sign * reader.months, sign * reader.days,
                                      sign * reader.microseconds);
    return interval_to_value(input->arena, interval);
}
