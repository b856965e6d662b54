/* datetime_field_functions.c: extract, date_part, date_trunc and to_char. */
#include "engine/expression/builtins/builtins.h"

#include "engine/types/decimal.h"
#include "engine/types/interval.h"
#include "engine/types/scan.h"
#include "engine/types/text.h"

#include <inttypes.h>
#include <strings.h>

/* All but to_char take the unit first, and then the value. */
_Noreturn static void raise_bad_unit(const FunctionCall *call, bool is_known)
{
    error_raise(call->backend,
                is_known ? SQLSTATE_FEATURE_NOT_SUPPORTED : SQLSTATE_INVALID_PARAMETER_VALUE,
                "unit \"%s\" not %s for type %s", value_to_string(call->arena, call->arguments[0]),
                is_known ? "supported" : "recognized", type_name(call_argument_type(call, 1)));
}

static TimeUnit unit_of(const FunctionCall *call)
{
    TimeUnit unit = time_unit_by_name(call->arguments[0]);
    if (unit == UNIT_NONE) {
        raise_bad_unit(call, false);
    }
    return unit;
}

static int64_t days_since_monday(int64_t date)
{
    return floor_remainder(date + 5, 7);
}

static int64_t day_of_year(int64_t date)
{
    return date - calendar_to_date((CalendarDay){calendar_from_date(date).year, 1, 1}) + 1;
}

/* An ISO week belongs to the year of its Thursday. */
static int64_t thursday_of(int64_t date)
{
    return date - days_since_monday(date) + 3;
}

/* Years, centuries and millennia count from 1 and from -1. */
static int64_t ordinal_period(int64_t year, int64_t length)
{
    int64_t period = floor_divide(year - 1, length);
    return period >= 0 ? period + 1 : period;
}

static int64_t date_field(int64_t date, TimeUnit unit)
{
    CalendarDay day = calendar_from_date(date);
    switch (unit) {
    case UNIT_DAY:
        return day.day;
    case UNIT_WEEK:
        return (day_of_year(thursday_of(date)) + 6) / 7;
    case UNIT_MONTH:
        return day.month;
    case UNIT_QUARTER:
        return (day.month + 2) / 3;
    case UNIT_DECADE:
        return floor_divide(day.year, 10);
    case UNIT_DAY_OF_WEEK:
        return (days_since_monday(date) + 1) % 7;
    case UNIT_ISO_DAY_OF_WEEK:
        return days_since_monday(date) + 1;
    case UNIT_DAY_OF_YEAR:
        return day_of_year(date);
    case UNIT_ISO_YEAR:
        return date_field(thursday_of(date), UNIT_YEAR);
    case UNIT_EPOCH:
        return (date - UNIX_EPOCH_DATE) * (MICROSECONDS_PER_DAY / MICROSECONDS_PER_SECOND);
    default:
        return ordinal_period(day.year, time_unit_length(unit).months / 12);
    }
}

static Decimal time_field(int64_t time, TimeUnit unit)
{
    if (unit == UNIT_HOUR) {
        return decimal_from_integer(time / MICROSECONDS_PER_HOUR);
    }
    if (unit == UNIT_MINUTE) {
        return decimal_from_integer(time / MICROSECONDS_PER_MINUTE % 60);
    }
    return (Decimal){time % MICROSECONDS_PER_MINUTE, 3 * (int)(unit - UNIT_MICROSECOND)};
}

static Decimal seconds_from(WideInteger microseconds)
{
    return (Decimal){microseconds, 6};
}

static Decimal interval_field(const FunctionCall *call, Interval interval, TimeUnit unit)
{
    if (unit < UNIT_DAY) {
        return time_field(interval.microseconds, unit);
    }
    int months = interval.months % 12;
    switch (unit) {
    case UNIT_DAY:
    case UNIT_WEEK:
        return decimal_from_integer(interval.days / time_unit_length(unit).days);
    case UNIT_MONTH:
        return decimal_from_integer(months);
    case UNIT_QUARTER:
        return decimal_from_integer(months / 3 + (interval.months < 0 ? -1 : 1));
    case UNIT_YEAR:
    case UNIT_DECADE:
    case UNIT_CENTURY:
    case UNIT_MILLENNIUM:
        return decimal_from_integer(interval.months / time_unit_length(unit).months);
    case UNIT_EPOCH:
        /* A year counts as 365.25 days, which is 126 hours more than its twelve months. */
        return seconds_from(interval_span(interval) +
                            (WideInteger)(interval.months / 12) * 126 * MICROSECONDS_PER_HOUR);
    default:
        raise_bad_unit(call, true);
    }
}

static Decimal field_of(const FunctionCall *call)
{
    TimeUnit unit = unit_of(call);
    TypeId type = call_argument_type(call, 1);
    if (type == TYPE_INTERVAL) {
        return interval_field(call, interval_from_value(call->arguments[1]), unit);
    }
    int64_t moment = call->arguments[1].integer;
    int64_t date = type == TYPE_DATE ? moment : date_from_timestamp(moment);
    if (!date_is_finite(date)) {
        error_unsupported(call->backend, "extracting a field from infinity");
    }
    if (unit == UNIT_EPOCH && type != TYPE_DATE) {
        return seconds_from((WideInteger)moment - UNIX_EPOCH_DATE * MICROSECONDS_PER_DAY);
    }
    if (unit >= UNIT_DAY) {
        return decimal_from_integer(date_field(date, unit));
    }
    if (type == TYPE_DATE) {
        raise_bad_unit(call, true);
    }
    return time_field(timestamp_time_of_day(moment), unit);
}

static Value extract(const FunctionCall *call)
{
    return decimal_to_value(call->arena, field_of(call));
}

static Value date_part(const FunctionCall *call)
{
    const char *text = type_to_string(call->backend, call->arena, TYPE_NUMERIC, extract(call));
    return type_read_text(call->backend, call->arena, type_plain(TYPE_FLOAT8), text, strlen(text));
}

static int64_t first_date_of_period(int64_t date, TimeUnit unit)
{
    if (unit <= UNIT_WEEK) {
        return unit == UNIT_WEEK ? date - days_since_monday(date) : date;
    }
    CalendarDay day = calendar_from_date(date);
    int64_t months = day.year * 12 + day.month - 1;
    int64_t origin = unit >= UNIT_CENTURY ? 12 : 0; /* The 21st century starts in 2001. */
    months -= floor_remainder(months - origin, time_unit_length(unit).months);
    day = (CalendarDay){floor_divide(months, 12), floor_remainder(months, 12) + 1, 1};
    return calendar_to_date(day);
}

static Value date_trunc(const FunctionCall *call)
{
    TimeUnit unit = unit_of(call);
    if (unit >= UNIT_EPOCH) {
        raise_bad_unit(call, false);
    }
    int64_t timestamp = call->arguments[1].integer;
    if (!timestamp_is_finite(timestamp)) {
        return call->arguments[1];
    }
    if (unit < UNIT_DAY) {
        int64_t length = time_unit_length(unit).microseconds;
        return value_from_integer(timestamp - floor_remainder(timestamp, length));
    }
    WideInteger date = first_date_of_period(timestamp_date(timestamp), unit);
    return value_from_integer(timestamp_checked(call->backend, date * MICROSECONDS_PER_DAY));
}

/* The numbers that to_char knows. A pattern comes before any other that it starts with. */
static const struct {
    const char *pattern;
    TimeUnit unit;
    int digits;
    int modulus; /* 0 to keep all digits. */
} NUMBER_PATTERNS[] = {
    {"YYYY", UNIT_YEAR, 4, 0},
    {"YYY", UNIT_YEAR, 3, 1000},
    {"YY", UNIT_YEAR, 2, 100},
    {"IYYY", UNIT_ISO_YEAR, 4, 0},
    {"IW", UNIT_WEEK, 2, 0},
    {"Q", UNIT_QUARTER, 1, 0},
    {"MM", UNIT_MONTH, 2, 0},
    {"DDD", UNIT_DAY_OF_YEAR, 3, 0},
    {"DD", UNIT_DAY, 2, 0},
    {"HH24", UNIT_HOUR, 2, 0},
    {"MI", UNIT_MINUTE, 2, 0},
    {"SS", UNIT_SECOND, 2, 0},
    {"MS", UNIT_MILLISECOND, 3, 1000},
    {"US", UNIT_MICROSECOND, 6, 1000000},
};

/* Returns the length of the pattern that it found at `cursor`. */
static size_t print_pattern(const FunctionCall *call, const char *cursor, TextBuffer *output)
{
    int64_t timestamp = call->arguments[0].integer;
    for (int i = 0; i < ARRAY_LENGTH(NUMBER_PATTERNS); i++) {
        size_t length = strlen(NUMBER_PATTERNS[i].pattern);
        if (strncasecmp(cursor, NUMBER_PATTERNS[i].pattern, length) != 0 ||
            strncasecmp(cursor, "SSSS", strlen("SSSS")) == 0) {
            continue;
        }
        TimeUnit unit = NUMBER_PATTERNS[i].unit;
        Decimal field = unit < UNIT_DAY
                            ? time_field(timestamp_time_of_day(timestamp), unit)
                            : decimal_from_integer(date_field(timestamp_date(timestamp), unit));
        int64_t number =
            imaxabs((int64_t)decimal_round(call->backend, field, 0, ROUND_TOWARD_ZERO).coefficient);
        int modulus = NUMBER_PATTERNS[i].modulus;
        text_buffer_format(output, "%0*" PRId64, NUMBER_PATTERNS[i].digits,
                           modulus == 0 ? number : number % modulus);
        return length;
    }
    if (strncmp(cursor, "Mon", strlen("Mon")) != 0) {
        error_unsupported(call->backend, "the to_char pattern at \"%s\"", cursor);
    }
    const char *name = calendar_month_name(date_field(timestamp_date(timestamp), UNIT_MONTH));
    text_buffer_format(output, "%c%.2s", ascii_to_upper(name[0]), name + 1);
    return strlen("Mon");
}

static Value to_char(const FunctionCall *call)
{
    const char *cursor = value_to_string(call->arena, call->arguments[1]);
    if (*cursor == '\0' || !timestamp_is_finite(call->arguments[0].integer)) {
        return value_null();
    }
    TextBuffer output = text_buffer(call->arena);
    bool is_quoted = false;
    while (*cursor != '\0') {
        if (scan_character(&cursor, '"')) {
            is_quoted = !is_quoted;
        } else if (*cursor == '\\' || (!is_quoted && ascii_is_letter(*cursor))) {
            cursor += print_pattern(call, cursor, &output);
        } else {
            text_buffer_append_character(&output, *cursor++);
        }
    }
    return text_from_buffer(&output);
}

static const Function FUNCTIONS[] = {
    {"extract", TYPE_NUMERIC, {TYPE_TEXT, TYPE_DATE}, .call = extract},
    {"extract", TYPE_NUMERIC, {TYPE_TEXT, TYPE_TIMESTAMPTZ}, .call = extract},
    {"extract", TYPE_NUMERIC, {TYPE_TEXT, TYPE_INTERVAL}, .call = extract},
    {"date_part", TYPE_FLOAT8, {TYPE_TEXT, TYPE_TIMESTAMPTZ}, .call = date_part},
    {"date_part", TYPE_FLOAT8, {TYPE_TEXT, TYPE_INTERVAL}, .call = date_part},
    {"date_trunc", TYPE_TIMESTAMP, {TYPE_TEXT, TYPE_TIMESTAMP}, .call = date_trunc},
    {"date_trunc", TYPE_TIMESTAMPTZ, {TYPE_TEXT, TYPE_TIMESTAMPTZ}, .call = date_trunc},
    {"to_char", TYPE_TEXT, {TYPE_TIMESTAMPTZ, TYPE_TEXT}, .call = to_char},
};

const FunctionSet datetime_field_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
