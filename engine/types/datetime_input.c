/*
 * datetime_input.c: reads dates, timestamps and intervals. In PostgreSQL: datetime.c.
 *
 * A date starts with its year or names its month. PostgreSQL settles 03/04/2026 by its DateStyle
 * setting; here it is refused, since a wrong guess would go unnoticed.
 */
#include "engine/types/interval.h"
#include "engine/types/methods.h"

#include <math.h>

enum {
    MAX_ZONE_HOURS = 15
};

_Noreturn static void raise_syntax_error(const Input *input)
{
    const char *name = input->type == TYPE_TIMESTAMP ? "timestamp" : type_name(input->type);
    ErrorReport report = {
        .sqlstate = SQLSTATE_INVALID_DATETIME_FORMAT,
        .message = arena_format(input->arena, "invalid input syntax for type %s: \"%s\"", name,
                                input->bytes),
    };
    if (input->type != TYPE_INTERVAL) {
        report.hint =
            "Write 2026-04-03 or 2026-04-03 14:30:00, and any time zone as UTC or +02:00.";
    }
    error_raise_report(input->backend, &report);
}

_Noreturn static void raise_ambiguous(const Input *input)
{
    ErrorReport report = {
        .sqlstate = SQLSTATE_INVALID_DATETIME_FORMAT,
        .message =
            arena_format(input->arena, "ambiguous date \"%s\": the day or the month may come first",
                         input->bytes),
        .hint = "It is probably in a local format. Write the year first, as YYYY-MM-DD.",
    };
    error_raise_report(input->backend, &report);
}

_Noreturn static void raise_field_overflow(const Input *input)
{
    error_raise(input->backend, SQLSTATE_DATETIME_FIELD_OVERFLOW,
                "date/time field value out of range: \"%s\"", input->bytes);
}

static int expect_digits(const Input *input, const char **cursor, int64_t *number)
{
    int count = scan_digits(cursor, number);
    if (count == 0) {
        raise_syntax_error(input);
    }
    return count;
}

bool calendar_scan_month(const char **cursor, int width, int64_t *month)
{
    for (*month = 1; *month <= 12; (*month)++) {
        size_t length = strnlen(calendar_month_name(*month), width);
        if (strncasecmp(*cursor, calendar_month_name(*month), length) == 0) {
            *cursor += length;
            return true;
        }
    }
    return false;
}

typedef struct DateField {
    int64_t number;
    int digits; /* None for a month's name. */
} DateField;

static DateField scan_date_field(const Input *input, const char **cursor)
{
    DateField field = {0};
    bool is_named = ascii_is_letter(**cursor) &&
                    (calendar_scan_month(cursor, NAME_WIDTH, &field.number) ||
                     calendar_scan_month(cursor, ABBREVIATION_WIDTH, &field.number));
    if (!is_named || ascii_is_letter(**cursor)) {
        field.digits = expect_digits(input, cursor, &field.number);
    }
    return field;
}

static CalendarDay scan_day(const Input *input, const char **cursor)
{
    DateField first = scan_date_field(input, cursor);
    if (first.digits == (int)strlen("YYYYMMDD")) {
        return (CalendarDay){first.number / 10000, first.number / 100 % 100, first.number % 100};
    }
    const char *separators = "-/., ";
    *cursor += strspn(*cursor, separators);
    DateField second = scan_date_field(input, cursor);
    *cursor += strspn(*cursor, separators);
    DateField third = scan_date_field(input, cursor);
    if (first.digits > 2 && third.digits > 0) {
        return (CalendarDay){first.number, second.number, third.number};
    }
    if (first.digits > 0 && second.digits == 0 && third.digits > 2) {
        return (CalendarDay){third.number, second.number, first.number};
    }
    if (first.digits == 0 && second.digits > 0 && third.digits > 2) {
        return (CalendarDay){third.number, first.number, second.number};
    }
    raise_ambiguous(input);
}

/* After the hours, takes ":MM" and any ":SS.fraction". Gives microseconds, or -1 for too many. */
static int64_t scan_minutes(const Input *input, const char **cursor)
{
    int64_t minutes;
    int64_t seconds = 0;
    int64_t fraction = 0;
    if (!scan_character(cursor, ':')) {
        raise_syntax_error(input);
    }
    expect_digits(input, cursor, &minutes);
    if (scan_character(cursor, ':')) {
        expect_digits(input, cursor, &seconds);
        fraction = llrint(scan_fraction(cursor) * MICROSECONDS_PER_SECOND);
    }
    if (minutes > 59 || seconds > 60) {
        return -1;
    }
    return minutes * MICROSECONDS_PER_MINUTE + seconds * MICROSECONDS_PER_SECOND + fraction;
}

static int64_t scan_time_of_day(const Input *input, const char **cursor)
{
    scan_spaces(cursor);
    if (!scan_word(cursor, "t") && !ascii_is_digit(**cursor)) {
        return 0;
    }
    int64_t hours;
    expect_digits(input, cursor, &hours);
    int64_t rest = scan_minutes(input, cursor);
    scan_spaces(cursor);
    bool is_afternoon = scan_word(cursor, "pm");
    if (is_afternoon || scan_word(cursor, "am")) {
        if (hours > 12) {
            raise_field_overflow(input);
        }
        hours = hours % 12 + (is_afternoon ? 12 : 0);
    }
    if (rest < 0 || hours > 24 || hours * MICROSECONDS_PER_HOUR + rest > MICROSECONDS_PER_DAY) {
        raise_field_overflow(input);
    }
    return hours * MICROSECONDS_PER_HOUR + rest;
}

/* How far the time zone is ahead of UTC. */
static int64_t scan_zone(const Input *input, const char **cursor)
{
    scan_spaces(cursor);
    if (scan_word(cursor, "z") || scan_word(cursor, "utc") || scan_word(cursor, "gmt") ||
        (**cursor != '+' && **cursor != '-')) {
        return 0;
    }
    int sign = scan_sign(cursor) ? -1 : 1;
    int64_t hours;
    int64_t rest = 0;
    if (expect_digits(input, cursor, &hours) > 2) {
        rest = hours % 100 < 60 ? hours % 100 * MICROSECONDS_PER_MINUTE : -1;
        hours /= 100;
    } else if (**cursor == ':') {
        rest = scan_minutes(input, cursor);
    }
    if (hours > MAX_ZONE_HOURS || rest < 0) {
        error_raise(input->backend, SQLSTATE_INVALID_TIME_ZONE_DISPLACEMENT_VALUE,
                    "time zone displacement out of range: \"%s\"", input->bytes);
    }
    return sign * (hours * MICROSECONDS_PER_HOUR + rest);
}

static bool scan_named_moment(Backend *backend, const char **cursor, int64_t *timestamp)
{
    static const char *const DAYS[] = {"yesterday", "today", "tomorrow"};
    for (int i = 0; i < ARRAY_LENGTH(DAYS); i++) {
        if (scan_word(cursor, DAYS[i])) {
            int64_t today = timestamp_date(timestamp_of_transaction(backend));
            *timestamp = (today + i - 1) * MICROSECONDS_PER_DAY;
            return true;
        }
    }
    if (scan_word(cursor, "now")) {
        *timestamp = timestamp_of_transaction(backend);
    } else if (scan_word(cursor, "epoch")) {
        *timestamp = UNIX_EPOCH_DATE * MICROSECONDS_PER_DAY;
    } else if (scan_word(cursor, "infinity") || scan_word(cursor, "+infinity")) {
        *timestamp = INT64_MAX;
    } else if (scan_word(cursor, "-infinity")) {
        *timestamp = INT64_MIN;
    } else {
        return false;
    }
    return true;
}

static void expect_end(const Input *input, const char *cursor)
{
    if (!scan_is_finished(cursor)) {
        raise_syntax_error(input);
    }
}

Value datetime_read(const Input *input)
{
    const char *cursor = input->bytes;
    scan_spaces(&cursor);
    int64_t named;
    if (!ascii_is_digit(*cursor) && scan_named_moment(input->backend, &cursor, &named)) {
        expect_end(input, cursor);
        return value_from_integer(input->type == TYPE_DATE ? date_from_timestamp(named) : named);
    }

    CalendarDay day = scan_day(input, &cursor);
    int64_t time = scan_time_of_day(input, &cursor);
    int64_t zone = scan_zone(input, &cursor);
    scan_spaces(&cursor);
    bool is_before_christ = !scan_word(&cursor, "ad") && scan_word(&cursor, "bc");
    expect_end(input, cursor);

    bool is_year_zero = day.year == 0;
    day.year = is_before_christ ? 1 - day.year : day.year;
    if (is_year_zero || !calendar_is_valid(day)) {
        raise_field_overflow(input);
    }
    int64_t date = calendar_to_date(day);
    if (input->type == TYPE_DATE) {
        return value_from_integer(date);
    }
    WideInteger timestamp = (WideInteger)date * MICROSECONDS_PER_DAY + time;
    timestamp -= input->type == TYPE_TIMESTAMPTZ ? zone : 0;
    return value_from_integer(timestamp_checked(input->backend, timestamp));
}

/* Reads "1 year 2 days 03:04:05 ago", "1-2" and ISO 8601's "P1Y2DT3H". */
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

_Noreturn static void raise_interval_overflow(const Input *input)
{
    error_raise(input->backend, SQLSTATE_INTERVAL_FIELD_OVERFLOW,
                "interval field value out of range: \"%s\"", input->bytes);
}

static Amount scan_amount(IntervalReader *reader)
{
    Amount amount = {.sign = scan_sign(&reader->cursor) ? -1 : 1};
    scan_spaces(&reader->cursor);
    if (scan_digits(&reader->cursor, &amount.whole) == 0 && *reader->cursor != '.') {
        raise_syntax_error(reader->input);
    }
    amount.fraction = scan_fraction(&reader->cursor);
    return amount;
}

static void note_unit(IntervalReader *reader, TimeUnit unit)
{
    if (unit >= UNIT_EPOCH || unit == UNIT_QUARTER || (reader->seen_units & 1U << unit) != 0) {
        raise_syntax_error(reader->input);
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
    int64_t rest = scan_minutes(reader->input, &reader->cursor);
    if (rest < 0) {
        raise_interval_overflow(reader->input);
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
        raise_interval_overflow(reader->input);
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
    expect_end(input, reader.cursor);
    if (!integer_fits(TYPE_INT4, reader.days) || !integer_fits(TYPE_INT8, reader.microseconds)) {
        raise_interval_overflow(input);
    }
    Interval interval = interval_make(input->backend, sign * reader.months, sign * reader.days,
                                      sign * reader.microseconds);
    return interval_to_value(input->arena, interval);
}
