/* interval.c: the type interval and its arithmetic. In PostgreSQL: timestamp.c. */
#include "engine/types/interval.h"

#include "engine/types/methods.h"

#include <math.h>
#include <strings.h>

static const struct {
    const char *spellings;
    Interval length;
} UNITS[UNIT_NONE] = {
    [UNIT_MICROSECOND] = {"microsecond microseconds us usec usecs", {.microseconds = 1}},
    [UNIT_MILLISECOND] = {"millisecond milliseconds ms msec msecs", {.microseconds = 1000}},
    [UNIT_SECOND] = {"second seconds s sec secs", {.microseconds = MICROSECONDS_PER_SECOND}},
    [UNIT_MINUTE] = {"minute minutes m min mins", {.microseconds = MICROSECONDS_PER_MINUTE}},
    [UNIT_HOUR] = {"hour hours h hr hrs", {.microseconds = MICROSECONDS_PER_HOUR}},
    [UNIT_DAY] = {"day days d", {.days = 1}},
    [UNIT_WEEK] = {"week weeks w", {.days = 7}},
    [UNIT_MONTH] = {"month months mon mons", {.months = 1}},
    [UNIT_QUARTER] = {"quarter qtr", {.months = 3}},
    [UNIT_YEAR] = {"year years y yr yrs", {.months = 12}},
    [UNIT_DECADE] = {"decade decades dec decs", {.months = 120}},
    [UNIT_CENTURY] = {"century centuries c cent", {.months = 1200}},
    [UNIT_MILLENNIUM] = {"millennium millennia mil mils", {.months = 12000}},
    [UNIT_EPOCH] = {.spellings = "epoch"},
    [UNIT_DAY_OF_WEEK] = {.spellings = "dow"},
    [UNIT_ISO_DAY_OF_WEEK] = {.spellings = "isodow"},
    [UNIT_DAY_OF_YEAR] = {.spellings = "doy"},
    [UNIT_ISO_YEAR] = {.spellings = "isoyear"},
};

TimeUnit time_unit_by_name(Value name)
{
    for (TimeUnit unit = 0; unit < UNIT_NONE; unit++) {
        const char *spelling = UNITS[unit].spellings;
        while (*spelling != '\0') {
            size_t length = strcspn(spelling, " ");
            if (length == name.length && strncasecmp(spelling, name.bytes, length) == 0) {
                return unit;
            }
            spelling += length + strspn(spelling + length, " ");
        }
    }
    return UNIT_NONE;
}

Interval time_unit_length(TimeUnit unit)
{
    return UNITS[unit].length;
}

Interval interval_from_value(Value value)
{
    Interval interval;
    memcpy(&interval, value.bytes, sizeof interval);
    return interval;
}

Value interval_to_value(Arena *arena, Interval interval)
{
    return value_copy(arena, value_from_bytes(&interval, sizeof interval));
}

_Noreturn static void raise_out_of_range(Backend *backend)
{
    error_raise(backend, SQLSTATE_DATETIME_FIELD_OVERFLOW, "interval out of range");
}

Interval interval_make(Backend *backend, WideInteger months, WideInteger days,
                       WideInteger microseconds)
{
    if (!integer_fits(TYPE_INT4, months) || !integer_fits(TYPE_INT4, days) ||
        !integer_fits(TYPE_INT8, microseconds)) {
        raise_out_of_range(backend);
    }
    return (Interval){(int64_t)microseconds, (int32_t)days, (int32_t)months};
}

Interval interval_add(Backend *backend, Interval left, Interval right)
{
    return interval_make(backend, (WideInteger)left.months + right.months,
                         (WideInteger)left.days + right.days,
                         (WideInteger)left.microseconds + right.microseconds);
}

Interval interval_negate(Backend *backend, Interval interval)
{
    return interval_make(backend, -(WideInteger)interval.months, -(WideInteger)interval.days,
                         -(WideInteger)interval.microseconds);
}

/* Hides the error of binary fractions, so that a third of a month is exactly ten days. */
static double round_to_millionths(double number)
{
    return rint(number * 1e6) / 1e6;
}

Interval interval_scale(Backend *backend, Interval interval, double factor, double divisor)
{
    const double seconds_per_day = 86400;
    double months = interval.months * factor / divisor;
    double days = interval.days * factor / divisor;
    double microseconds = (double)interval.microseconds * factor / divisor;
    if (!(fabs(months) + fabs(days) + fabs(microseconds) < 0x1p64)) {
        raise_out_of_range(backend);
    }
    double spilled_days = round_to_millionths(fmod(months, 1) * DAYS_PER_MONTH);
    double spilled_seconds =
        round_to_millionths((fmod(days, 1) + fmod(spilled_days, 1)) * seconds_per_day);
    days = trunc(days) + trunc(spilled_days) + trunc(spilled_seconds / seconds_per_day);
    microseconds += fmod(spilled_seconds, seconds_per_day) * MICROSECONDS_PER_SECOND;
    return interval_make(backend, (WideInteger)months, (WideInteger)days,
                         (WideInteger)rint(microseconds));
}

/* A day that the new month lacks becomes its last. */
static int64_t add_months(int64_t date, int64_t months)
{
    CalendarDay day = calendar_from_date(date);
    day.month += months;
    int last_day = calendar_month_length(day.year, day.month);
    day.day = day.day < last_day ? day.day : last_day;
    return calendar_to_date(day);
}

int64_t interval_add_to_timestamp(Backend *backend, int64_t timestamp, Interval interval)
{
    if (!timestamp_is_finite(timestamp)) {
        return timestamp;
    }
    WideInteger date = add_months(timestamp_date(timestamp), interval.months) + interval.days;
    return timestamp_checked(backend, date * MICROSECONDS_PER_DAY +
                                          timestamp_time_of_day(timestamp) + interval.microseconds);
}

WideInteger interval_span(Interval interval)
{
    WideInteger days = (WideInteger)interval.months * DAYS_PER_MONTH + interval.days;
    return days * MICROSECONDS_PER_DAY + interval.microseconds;
}

static void write_interval(const Output *output, Value value)
{
    static const char *const NAMES[] = {"year", "mon", "day"};
    Interval interval = interval_from_value(value);
    const int amounts[] = {interval.months / 12, interval.months % 12, interval.days};
    const char *separator = "";
    const char *plus = ""; /* A positive part shows its sign after a negative one. */
    for (int i = 0; i < ARRAY_LENGTH(amounts); i++) {
        if (amounts[i] != 0) {
            text_buffer_format(output->buffer, "%s%s%d %s%s", separator, amounts[i] > 0 ? plus : "",
                               amounts[i], NAMES[i], amounts[i] == 1 ? "" : "s");
            separator = " ";
            plus = amounts[i] < 0 ? "+" : "";
        }
    }
    int64_t time = interval.microseconds;
    if (time != 0 || *separator == '\0') {
        text_buffer_format(output->buffer, "%s%s", separator, time < 0 ? "-" : plus);
        datetime_write_clock(time < 0 ? -(uint64_t)time : (uint64_t)time, output->buffer);
    }
}

static Value read_binary_interval(Input *input)
{
    Interval interval;
    interval.microseconds = input_take_integer(input, 8);
    interval.days = (int32_t)input_take_integer(input, 4);
    interval.months = (int32_t)input_take_integer(input, 4);
    return interval_to_value(input->arena, interval);
}

static void write_binary_interval(const Output *output, Value value)
{
    Interval interval = interval_from_value(value);
    output_integer(output, interval.microseconds, 8);
    output_integer(output, interval.days, 4);
    output_integer(output, interval.months, 4);
}

static int compare_intervals(Value left, Value right)
{
    WideInteger left_span = interval_span(interval_from_value(left));
    WideInteger right_span = interval_span(interval_from_value(right));
    return THREE_WAY_COMPARE(left_span, right_span);
}

static uint64_t hash_interval(Value value, uint64_t seed)
{
    int64_t span = (int64_t)interval_span(interval_from_value(value));
    return hash_integer_value(value_from_integer(span), seed);
}

const TypeMethods interval_methods = {
    .read_text = interval_read,
    .write_text = write_interval,
    .read_binary = read_binary_interval,
    .write_binary = write_binary_interval,
    .compare = compare_intervals,
    .hash = hash_interval,
};
