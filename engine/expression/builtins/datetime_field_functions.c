/* datetime_field_functions.c: extract, date_part, date_trunc and date_bin. */
#include "engine/expression/builtins/builtins.h"

#include "engine/types/decimal.h"
#include "engine/types/interval.h"

/* All but date_bin take the unit first, and then the value. */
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

int64_t timestamp_whole_field(int64_t timestamp, TimeUnit unit)
{
    if (unit >= UNIT_DAY) {
        return date_field(timestamp_date(timestamp), unit);
    }
    int64_t time = timestamp_time_of_day(timestamp);
    if (unit > UNIT_SECOND) {
        return (int64_t)time_field(time, unit).coefficient;
    }
    return time % MICROSECONDS_PER_MINUTE / time_unit_length(unit).microseconds;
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

static Value truncate_interval(const FunctionCall *call)
{
    TimeUnit unit = unit_of(call);
    if (unit >= UNIT_EPOCH || unit == UNIT_WEEK) {
        raise_bad_unit(call, unit == UNIT_WEEK);
    }
    Interval interval = interval_from_value(call->arguments[1]);
    Interval length = time_unit_length(unit);
    interval.microseconds -=
        unit < UNIT_DAY ? interval.microseconds % length.microseconds : interval.microseconds;
    if (unit > UNIT_DAY) {
        interval.days = 0;
        interval.months -= interval.months % length.months;
    }
    return interval_to_value(call->arena, interval);
}

static Value date_bin(const FunctionCall *call)
{
    Interval stride = interval_from_value(call->arguments[0]);
    int64_t timestamp = call->arguments[1].integer;
    int64_t origin = call->arguments[2].integer;
    if (!timestamp_is_finite(timestamp)) {
        return call->arguments[1];
    }
    if (stride.months != 0) {
        error_raise(call->backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "timestamps cannot be binned into intervals containing months or years");
    }
    WideInteger length = interval_span(stride);
    if (length <= 0 || !timestamp_is_finite(origin)) {
        error_raise(call->backend, SQLSTATE_DATETIME_FIELD_OVERFLOW,
                    length <= 0 ? "stride must be greater than zero" : "origin out of range");
    }
    WideInteger excess = (((WideInteger)timestamp - origin) % length + length) % length;
    return value_from_integer(timestamp_checked(call->backend, timestamp - excess));
}

static const Function FUNCTIONS[] = {
    {"extract", TYPE_NUMERIC, {TYPE_TEXT, TYPE_DATE}, .call = extract},
    {"extract", TYPE_NUMERIC, {TYPE_TEXT, TYPE_TIMESTAMPTZ}, .call = extract},
    {"extract", TYPE_NUMERIC, {TYPE_TEXT, TYPE_INTERVAL}, .call = extract},
    {"date_part", TYPE_FLOAT8, {TYPE_TEXT, TYPE_TIMESTAMPTZ}, .call = date_part},
    {"date_part", TYPE_FLOAT8, {TYPE_TEXT, TYPE_INTERVAL}, .call = date_part},
    {"date_trunc", TYPE_TIMESTAMP, {TYPE_TEXT, TYPE_TIMESTAMP}, .call = date_trunc},
    {"date_trunc", TYPE_TIMESTAMPTZ, {TYPE_TEXT, TYPE_TIMESTAMPTZ}, .call = date_trunc},
    {"date_trunc", TYPE_INTERVAL, {TYPE_TEXT, TYPE_INTERVAL}, .call = truncate_interval},
    {"date_bin", TYPE_TIMESTAMP, {TYPE_INTERVAL, TYPE_TIMESTAMP, TYPE_TIMESTAMP}, .call = date_bin},
    {"date_bin",
     TYPE_TIMESTAMPTZ,
     {TYPE_INTERVAL, TYPE_TIMESTAMPTZ, TYPE_TIMESTAMPTZ},
     .call = date_bin},
};

const FunctionSet datetime_field_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
