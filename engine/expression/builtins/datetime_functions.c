/* datetime_functions.c: the clock, and arithmetic on time. In PostgreSQL: timestamp.c, date.c. */
#include "engine/expression/builtins/builtins.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

static Value transaction_time(const FunctionCall *call)
{
    int64_t now = timestamp_of_transaction(call->backend);
    return value_from_integer(call_result_type(call) == TYPE_DATE ? timestamp_date(now) : now);
}

static Value clock_timestamp(const FunctionCall *call UNUSED)
{
    return value_from_integer(timestamp_now());
}

/* For an operator that takes its sides in either order: the place of the one declared as `type`. */
static int side_of(const FunctionCall *call, TypeId type)
{
    return call_function(call)->arguments[0] == type ? 0 : 1;
}

static Interval interval_at(const FunctionCall *call, int position)
{
    return interval_from_value(call->arguments[position]);
}

static Value new_interval(const FunctionCall *call, WideInteger months, WideInteger days,
                          WideInteger microseconds)
{
    return interval_to_value(call->arena, interval_make(call->backend, months, days, microseconds));
}

/* The interval at `position`, negated if the operator is a minus. */
static Interval signed_interval_at(const FunctionCall *call, int position)
{
    Interval interval = interval_at(call, position);
    bool is_minus = call_function(call)->name[0] == '-';
    return is_minus ? interval_negate(call->backend, interval) : interval;
}

static Value move_date(const FunctionCall *call)
{
    int side = side_of(call, TYPE_DATE);
    int64_t date = call->arguments[side].integer;
    int64_t days = call->arguments[1 - side].integer;
    int64_t moved = call_function(call)->name[0] == '-' ? date - days : date + days;
    return value_from_integer(date_is_finite(date) ? date_checked(call->backend, moved) : date);
}

static Value subtract_dates(const FunctionCall *call)
{
    int64_t left = call->arguments[0].integer;
    int64_t right = call->arguments[1].integer;
    if (!date_is_finite(left) || !date_is_finite(right)) {
        error_raise(call->backend, SQLSTATE_DATETIME_FIELD_OVERFLOW,
                    "cannot subtract infinite dates");
    }
    return value_from_integer(left - right);
}

static Value move_moment(const FunctionCall *call)
{
    int side = 1 - side_of(call, TYPE_INTERVAL);
    Interval interval = signed_interval_at(call, 1 - side);
    int64_t moment = call->arguments[side].integer;
    if (call_argument_type(call, side) == TYPE_DATE) {
        moment = timestamp_from_date(call->backend, moment);
    }
    return value_from_integer(interval_add_to_timestamp(call->backend, moment, interval));
}

static void refuse_infinite_difference(Backend *backend, int64_t left, int64_t right)
{
    if (!timestamp_is_finite(left) || !timestamp_is_finite(right)) {
        error_unsupported(backend, "an infinite interval");
    }
}

static Value subtract_timestamps(const FunctionCall *call)
{
    int64_t left = call->arguments[0].integer;
    int64_t right = call->arguments[1].integer;
    refuse_infinite_difference(call->backend, left, right);
    int64_t span = interval_make(call->backend, 0, 0, (WideInteger)left - right).microseconds;
    return new_interval(call, 0, span / MICROSECONDS_PER_DAY, span % MICROSECONDS_PER_DAY);
}

/* Subtracts field by field, and borrows days from the earlier moment's month. */
static Interval calendar_difference(int64_t later, int64_t earlier)
{
    CalendarDay to = calendar_from_date(timestamp_date(later));
    CalendarDay from = calendar_from_date(timestamp_date(earlier));
    Interval result = {
        .microseconds = timestamp_time_of_day(later) - timestamp_time_of_day(earlier),
        .days = (int32_t)(to.day - from.day),
        .months = (int32_t)((to.year - from.year) * 12 + to.month - from.month),
    };
    if (result.microseconds < 0) {
        result.microseconds += MICROSECONDS_PER_DAY;
        result.days--;
    }
    if (result.days < 0) {
        result.days += calendar_month_length(from.year, from.month);
        result.months--;
    }
    return result;
}

static Value age(const FunctionCall *call)
{
    int64_t left = call->arguments[0].integer;
    if (call->argument_count == 1) {
        left = timestamp_date(timestamp_of_transaction(call->backend)) * MICROSECONDS_PER_DAY;
    }
    int64_t right = call->arguments[call->argument_count - 1].integer;
    refuse_infinite_difference(call->backend, left, right);
    Interval difference = left >= right
                              ? calendar_difference(left, right)
                              : interval_negate(call->backend, calendar_difference(right, left));
    return interval_to_value(call->arena, difference);
}

static Value add_intervals(const FunctionCall *call)
{
    Interval sum = interval_add(call->backend, interval_at(call, 0), signed_interval_at(call, 1));
    return interval_to_value(call->arena, sum);
}

static Value negate_interval(const FunctionCall *call)
{
    return interval_to_value(call->arena, signed_interval_at(call, 0));
}

static Value scale_interval(const FunctionCall *call)
{
    int side = side_of(call, TYPE_INTERVAL);
    bool divides = call_function(call)->name[0] == '/';
    double factor = divides ? 1 : call->arguments[1 - side].real;
    double divisor = divides ? call->arguments[1].real : 1;
    integer_check_divisor(call->backend, divisor == 0);
    Interval scaled = interval_scale(call->backend, interval_at(call, side), factor, divisor);
    return interval_to_value(call->arena, scaled);
}

/* The year -1 is 1 BC. */
static Value make_date(const FunctionCall *call)
{
    int64_t year = call->arguments[0].integer;
    CalendarDay day = {year < 0 ? year + 1 : year, call->arguments[1].integer,
                       call->arguments[2].integer};
    if (year == 0 || !calendar_is_valid(day)) {
        error_raise(call->backend, SQLSTATE_DATETIME_FIELD_OVERFLOW,
                    "date field value out of range: %" PRId64 "-%02" PRId64 "-%02" PRId64, year,
                    day.month, day.day);
    }
    return value_from_integer(calendar_to_date(day));
}

static Value from_unix_time(const FunctionCall *call)
{
    double seconds = call->arguments[0].real;
    if (isinf(seconds)) {
        return value_from_integer(seconds < 0 ? INT64_MIN : INT64_MAX);
    }
    double microseconds = rint((seconds + UNIX_EPOCH_DATE * 86400.0) * MICROSECONDS_PER_SECOND);
    WideInteger timestamp = fabs(microseconds) < 0x1p64 ? (WideInteger)microseconds : INT64_MAX;
    return value_from_integer(timestamp_checked(call->backend, timestamp));
}

static Value at_time_zone(const FunctionCall *call)
{
    const char *zone = value_to_string(call->arena, call->arguments[0]);
    if (strcasecmp(zone, "UTC") != 0 && strcasecmp(zone, "GMT") != 0) {
        error_unsupported(call->backend, "a time zone other than UTC");
    }
    return call->arguments[1];
}

static Value make_timestamp(const FunctionCall *call)
{
    int64_t date = make_date(call).integer;
    int64_t hours = call->arguments[3].integer;
    int64_t minutes = call->arguments[4].integer;
    double seconds = call->arguments[5].real;
    double rest = rint(seconds * MICROSECONDS_PER_SECOND);
    double time = (double)(hours * 60 + minutes) * MICROSECONDS_PER_MINUTE + rest;
    bool are_seconds_valid = rest >= 0 && rest <= (double)MICROSECONDS_PER_MINUTE;
    if (hours < 0 || minutes < 0 || minutes > 59 || !are_seconds_valid ||
        time > (double)MICROSECONDS_PER_DAY) {
        error_raise(call->backend, SQLSTATE_DATETIME_FIELD_OVERFLOW,
                    "time field value out of range: %" PRId64 ":%02" PRId64 ":%02g", hours, minutes,
                    seconds);
    }
    WideInteger timestamp = (WideInteger)date * MICROSECONDS_PER_DAY + (int64_t)time;
    return value_from_integer(timestamp_checked(call->backend, timestamp));
}

static const char *const INTERVAL_PARTS[] = {"years", "months", "weeks", "days",
                                             "hours", "mins",   "secs"};

static Value make_interval(const FunctionCall *call)
{
    const Value *parts = call->arguments;
    double fraction = rint(parts[6].real * MICROSECONDS_PER_SECOND);
    if (!(fabs(fraction) < 0x1p63)) {
        error_raise(call->backend, SQLSTATE_DATETIME_FIELD_OVERFLOW, "interval out of range");
    }
    WideInteger minutes = parts[4].integer * 60 + parts[5].integer;
    return new_interval(call, parts[0].integer * 12 + parts[1].integer,
                        parts[2].integer * 7 + parts[3].integer,
                        minutes * MICROSECONDS_PER_MINUTE + (int64_t)fraction);
}

static Value is_finite(const FunctionCall *call)
{
    int64_t moment = call->arguments[0].integer;
    bool is_date = call_argument_type(call, 0) == TYPE_DATE;
    return value_from_boolean(is_date ? date_is_finite(moment) : timestamp_is_finite(moment));
}

/* The three justify functions restate a span in larger units, and give those one sign. */
static Value justify_hours(const FunctionCall *call)
{
    Interval interval = interval_at(call, 0);
    WideInteger span = interval_span((Interval){interval.microseconds, interval.days, 0});
    return new_interval(call, interval.months, span / MICROSECONDS_PER_DAY,
                        span % MICROSECONDS_PER_DAY);
}

static Value justify_days(const FunctionCall *call)
{
    Interval interval = interval_at(call, 0);
    int64_t days = (int64_t)interval.months * DAYS_PER_MONTH + interval.days;
    return new_interval(call, days / DAYS_PER_MONTH, days % DAYS_PER_MONTH, interval.microseconds);
}

static Value justify_interval(const FunctionCall *call)
{
    WideInteger span = interval_span(interval_at(call, 0));
    WideInteger days = span / MICROSECONDS_PER_DAY;
    return new_interval(call, days / DAYS_PER_MONTH, days % DAYS_PER_MONTH,
                        span % MICROSECONDS_PER_DAY);
}

#define CALENDAR_AND_CLOCK TYPE_INT4, TYPE_INT4, TYPE_INT4, TYPE_INT4, TYPE_INT4, TYPE_FLOAT8

static const Function FUNCTIONS[] = {
    {"now, current_timestamp", TYPE_TIMESTAMPTZ, .call = transaction_time, STABLE},
    {"transaction_timestamp", TYPE_TIMESTAMPTZ, .call = transaction_time, STABLE},
    {"localtimestamp", TYPE_TIMESTAMP, .call = transaction_time, STABLE},
    {"current_date", TYPE_DATE, .call = transaction_time, STABLE},
    {"clock_timestamp", TYPE_TIMESTAMPTZ, .call = clock_timestamp, VOLATILE},
    {"+, -", TYPE_DATE, {TYPE_DATE, TYPE_INT4}, .call = move_date},
    {"+", TYPE_DATE, {TYPE_INT4, TYPE_DATE}, .call = move_date},
    {"-", TYPE_INT4, {TYPE_DATE, TYPE_DATE}, .call = subtract_dates},
    {"+, -", TYPE_TIMESTAMP, {TYPE_DATE, TYPE_INTERVAL}, .call = move_moment},
    {"+", TYPE_TIMESTAMP, {TYPE_INTERVAL, TYPE_DATE}, .call = move_moment},
    {"+, -", TYPE_TIMESTAMP, {TYPE_TIMESTAMP, TYPE_INTERVAL}, .call = move_moment},
    {"+", TYPE_TIMESTAMP, {TYPE_INTERVAL, TYPE_TIMESTAMP}, .call = move_moment},
    {"-", TYPE_INTERVAL, {TYPE_TIMESTAMP, TYPE_TIMESTAMP}, .call = subtract_timestamps},
    {"+, -", TYPE_TIMESTAMPTZ, {TYPE_TIMESTAMPTZ, TYPE_INTERVAL}, .call = move_moment},
    {"+", TYPE_TIMESTAMPTZ, {TYPE_INTERVAL, TYPE_TIMESTAMPTZ}, .call = move_moment},
    {"-", TYPE_INTERVAL, {TYPE_TIMESTAMPTZ, TYPE_TIMESTAMPTZ}, .call = subtract_timestamps},
    {"+, -", TYPE_INTERVAL, {TYPE_INTERVAL, TYPE_INTERVAL}, .call = add_intervals},
    {"-", TYPE_INTERVAL, {TYPE_INTERVAL}, .call = negate_interval},
    {"*, /", TYPE_INTERVAL, {TYPE_INTERVAL, TYPE_FLOAT8}, .call = scale_interval},
    {"*", TYPE_INTERVAL, {TYPE_FLOAT8, TYPE_INTERVAL}, .call = scale_interval},
    {"age", TYPE_INTERVAL, {TYPE_TIMESTAMPTZ, TYPE_TIMESTAMPTZ}, .call = age},
    {"age", TYPE_INTERVAL, {TYPE_TIMESTAMPTZ}, .call = age, STABLE},
    {"make_date", TYPE_DATE, {TYPE_INT4, TYPE_INT4, TYPE_INT4}, .call = make_date},
    {"to_timestamp", TYPE_TIMESTAMPTZ, {TYPE_FLOAT8}, .call = from_unix_time},
    {"timezone", TYPE_TIMESTAMP, {TYPE_TEXT, TYPE_TIMESTAMPTZ}, .call = at_time_zone},
    {"timezone", TYPE_TIMESTAMPTZ, {TYPE_TEXT, TYPE_TIMESTAMP}, .call = at_time_zone},
    {"make_timestamp", TYPE_TIMESTAMP, {CALENDAR_AND_CLOCK}, .call = make_timestamp},
    {"make_timestamptz", TYPE_TIMESTAMPTZ, {CALENDAR_AND_CLOCK}, .call = make_timestamp},
    {"make_interval",
     TYPE_INTERVAL,
     {TYPE_INT4, CALENDAR_AND_CLOCK},
     .call = make_interval,
     .argument_names = INTERVAL_PARTS},
    {"isfinite", TYPE_BOOL, {TYPE_DATE}, .call = is_finite},
    {"isfinite", TYPE_BOOL, {TYPE_TIMESTAMPTZ}, .call = is_finite},
    {"justify_hours", TYPE_INTERVAL, {TYPE_INTERVAL}, .call = justify_hours},
    {"justify_days", TYPE_INTERVAL, {TYPE_INTERVAL}, .call = justify_days},
    {"justify_interval", TYPE_INTERVAL, {TYPE_INTERVAL}, .call = justify_interval},
    {"overlaps", .arguments = {TYPE_ANY}, .is_variadic = true},
};

const FunctionSet datetime_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
