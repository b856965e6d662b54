/* datetime.c: the calendar, date and the timestamps. In PostgreSQL: date.c and timestamp.c. */
#include "engine/types/datetime.h"

#include "engine/types/methods.h"

#include <inttypes.h>
#include <time.h>

enum {
    FIRST_YEAR = -4713,
    LAST_YEAR = 5874897,
    FIRST_DATE = -2451545,       /* 4714-11-24 BC */
    DATE_LIMIT = 2145031949,     /* The day after the last year. */
    TIMESTAMP_LIMIT = 106751983, /* 294277-01-01, as a date. */
    DAYS_PER_400_YEARS = 146097,
    MONTHS_PER_400_YEARS = 4800,
    FIRST_OF_MARCH = 60, /* In 2000, as a date. */
    MAX_PRECISION = 6,
};

int calendar_month_length(int64_t year, int64_t month)
{
    int64_t first_date = calendar_to_date((CalendarDay){year, month, 1});
    return (int)(calendar_to_date((CalendarDay){year, month + 1, 1}) - first_date);
}

const char *calendar_month_name(int64_t month)
{
    static const char *const NAMES[] = {
        "january", "february", "march",     "april",   "may",      "june",
        "july",    "august",   "september", "october", "november", "december",
    };
    return NAMES[month - 1];
}

bool calendar_is_valid(CalendarDay day)
{
    return day.year >= FIRST_YEAR && day.year <= LAST_YEAR && day.month >= 1 && day.month <= 12 &&
           day.day >= 1 && day.day <= calendar_month_length(day.year, day.month) &&
           calendar_to_date(day) >= FIRST_DATE;
}

/* Years count from March, so that a leap day comes last, and every five months have 153 days. */
int64_t calendar_to_date(CalendarDay day)
{
    int64_t months = (day.year - 2000) * 12 + day.month - 3;
    int64_t years = floor_divide(months, 12);
    int64_t leap_days =
        floor_divide(years, 4) - floor_divide(years, 100) + floor_divide(years, 400);
    int64_t days_of_months = (153 * floor_remainder(months, 12) + 2) / 5;
    return FIRST_OF_MARCH + years * 365 + leap_days + days_of_months + day.day - 1;
}

CalendarDay calendar_from_date(int64_t date)
{
    /* The mean length of a month gives an estimate that is at most one off. */
    int64_t months = floor_divide(date * MONTHS_PER_400_YEARS, DAYS_PER_400_YEARS) + 1;
    int64_t day;
    while ((day = date - calendar_to_date((CalendarDay){2000, months + 1, 0})) < 1) {
        months--;
    }
    return (CalendarDay){2000 + floor_divide(months, 12), floor_remainder(months, 12) + 1, day};
}

int64_t timestamp_date(int64_t timestamp)
{
    return floor_divide(timestamp, MICROSECONDS_PER_DAY);
}

int64_t timestamp_time_of_day(int64_t timestamp)
{
    return floor_remainder(timestamp, MICROSECONDS_PER_DAY);
}

int64_t date_checked(Backend *backend, int64_t date)
{
    if (date < FIRST_DATE || date >= DATE_LIMIT) {
        error_raise(backend, SQLSTATE_DATETIME_FIELD_OVERFLOW, "date out of range");
    }
    return date;
}

int64_t timestamp_checked(Backend *backend, WideInteger timestamp)
{
    if (timestamp < FIRST_DATE * MICROSECONDS_PER_DAY ||
        timestamp >= TIMESTAMP_LIMIT * MICROSECONDS_PER_DAY) {
        error_raise(backend, SQLSTATE_DATETIME_FIELD_OVERFLOW, "timestamp out of range");
    }
    return (int64_t)timestamp;
}

/* A date beyond every finite timestamp still comes before infinity. */
static int64_t nearest_timestamp(int64_t date)
{
    if (!date_is_finite(date)) {
        return date < 0 ? INT64_MIN : INT64_MAX;
    }
    return (date < TIMESTAMP_LIMIT ? date : TIMESTAMP_LIMIT) * MICROSECONDS_PER_DAY;
}

int64_t timestamp_from_date(Backend *backend, int64_t date)
{
    if (date_is_finite(date) && date >= TIMESTAMP_LIMIT) {
        error_raise(backend, SQLSTATE_DATETIME_FIELD_OVERFLOW, "date out of range for timestamp");
    }
    return nearest_timestamp(date);
}

int64_t date_from_timestamp(int64_t timestamp)
{
    if (!timestamp_is_finite(timestamp)) {
        return timestamp < 0 ? INT32_MIN : INT32_MAX;
    }
    return timestamp_date(timestamp);
}

int date_compare_with_timestamp(Value date, Value timestamp)
{
    return type_compare_integers(value_from_integer(nearest_timestamp(date.integer)), timestamp);
}

int timestamp_compare_with_date(Value timestamp, Value date)
{
    return -date_compare_with_timestamp(date, timestamp);
}

int64_t timestamp_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return UNIX_EPOCH_DATE * MICROSECONDS_PER_DAY + now.tv_sec * MICROSECONDS_PER_SECOND +
           now.tv_nsec / 1000;
}

int64_t timestamp_of_transaction(Backend *backend)
{
    if (backend->transaction_time == 0) {
        backend->transaction_time = timestamp_now();
    }
    return backend->transaction_time;
}

void datetime_write_clock(uint64_t microseconds, TextBuffer *output)
{
    uint64_t seconds = microseconds / MICROSECONDS_PER_SECOND;
    text_buffer_format(output, "%02" PRIu64 ":%02d:%02d", seconds / 3600, (int)(seconds / 60 % 60),
                       (int)(seconds % 60));
    int fraction = (int)(microseconds % MICROSECONDS_PER_SECOND);
    if (fraction == 0) {
        return;
    }
    int digits = MAX_PRECISION;
    for (; fraction % 10 == 0; fraction /= 10) {
        digits--;
    }
    text_buffer_format(output, ".%0*d", digits, fraction);
}

static void write_datetime(const Output *output, Value value)
{
    bool is_date = output->type == TYPE_DATE;
    int64_t date = is_date ? value.integer : date_from_timestamp(value.integer);
    if (!date_is_finite(date)) {
        text_buffer_append(output->buffer, date < 0 ? "-infinity" : "infinity");
        return;
    }
    CalendarDay day = calendar_from_date(date);
    text_buffer_format(output->buffer, "%04d-%02d-%02d",
                       (int)(day.year > 0 ? day.year : 1 - day.year), (int)day.month, (int)day.day);
    if (!is_date) {
        text_buffer_append_character(output->buffer, ' ');
        datetime_write_clock(timestamp_time_of_day(value.integer), output->buffer);
    }
    text_buffer_append(output->buffer, output->type == TYPE_TIMESTAMPTZ ? "+00" : "");
    text_buffer_append(output->buffer, day.year > 0 ? "" : " BC");
}

static Value read_binary_date(Input *input)
{
    int64_t date = input_take_integer(input, 4);
    return value_from_integer(date_is_finite(date) ? date_checked(input->backend, date) : date);
}

const TypeMethods date_methods = {
    .read_text = datetime_read,
    .write_text = write_datetime,
    .read_binary = read_binary_date,
    ORDERED_AS_INTEGER,
};

static Value read_binary_timestamp(Input *input)
{
    int64_t timestamp = input_take_integer(input, 8);
    if (timestamp_is_finite(timestamp)) {
        timestamp_checked(input->backend, timestamp);
    }
    return value_from_integer(timestamp);
}

static int32_t encode_precision(Backend *backend, TypeId id UNUSED, const int *numbers,
                                int count UNUSED)
{
    if (numbers[0] < 0) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "TIMESTAMP(%d) precision must not be negative", numbers[0]);
    }
    return numbers[0] < MAX_PRECISION ? numbers[0] : MAX_PRECISION;
}

static const char *format_timestamp(Arena *arena, Type type)
{
    return arena_format(arena, "timestamp(%d) %s time zone", type.modifier,
                        type.id == TYPE_TIMESTAMPTZ ? "with" : "without");
}

static Value round_to_precision(Backend *backend UNUSED, Arena *arena UNUSED, Type type,
                                Value value, bool is_explicit UNUSED)
{
    if (!timestamp_is_finite(value.integer)) {
        return value;
    }
    int64_t unit = 1;
    for (int digits = type.modifier; digits < MAX_PRECISION; digits++) {
        unit *= 10;
    }
    int64_t half = value.integer < 0 ? -unit / 2 : unit / 2;
    return value_from_integer((value.integer + half) / unit * unit);
}

const TypeMethods timestamp_methods = {
    .read_text = datetime_read,
    .write_text = write_datetime,
    .read_binary = read_binary_timestamp,
    ORDERED_AS_INTEGER,
    .encode_modifier = encode_precision,
    .format = format_timestamp,
    .apply_modifier = round_to_precision,
};
