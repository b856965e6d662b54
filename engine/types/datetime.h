/* datetime.h: dates and timestamps. The only time zone is UTC. */
#pragma once

#include "engine/types/integer.h"

/* A date counts days, and a timestamp microseconds, from the start of 2000. */
#define MICROSECONDS_PER_SECOND INT64_C(1000000)
#define MICROSECONDS_PER_MINUTE (60 * MICROSECONDS_PER_SECOND)
#define MICROSECONDS_PER_HOUR (60 * MICROSECONDS_PER_MINUTE)
#define MICROSECONDS_PER_DAY (24 * MICROSECONDS_PER_HOUR)

enum {
    UNIX_EPOCH_DATE = -10957,
    NAME_WIDTH = 9, /* Of the longest name of a month or a day. */
    ABBREVIATION_WIDTH = 3,
};

/* The largest and smallest numbers of each type stand for infinity and -infinity. */
static inline bool date_is_finite(int64_t date)
{
    return date != INT32_MAX && date != INT32_MIN;
}

static inline bool timestamp_is_finite(int64_t timestamp)
{
    return timestamp != INT64_MAX && timestamp != INT64_MIN;
}

/* In the Gregorian calendar, extended backward. The year 0 is 1 BC. */
typedef struct CalendarDay {
    int64_t year;
    int64_t month;
    int64_t day;
} CalendarDay;

/* Whether there is such a day, in the range of date. */
bool calendar_is_valid(CalendarDay day);
int calendar_month_length(int64_t year, int64_t month);
const char *calendar_month_name(int64_t month);

/* Takes a month's name, cut to `width` letters, in any letter case. */
bool calendar_scan_month(const char **cursor, int width, int64_t *month);

/* These four are for finite values. A month outside 1 to 12 carries into the year. */
int64_t calendar_to_date(CalendarDay day);
CalendarDay calendar_from_date(int64_t date);
int64_t timestamp_date(int64_t timestamp);
int64_t timestamp_time_of_day(int64_t timestamp);

/* These raise 22008 for a result out of range. */
int64_t date_checked(Backend *backend, int64_t date);
int64_t timestamp_checked(Backend *backend, WideInteger timestamp);
int64_t timestamp_from_date(Backend *backend, int64_t date);

int64_t date_from_timestamp(int64_t timestamp);
int date_compare_with_timestamp(Value date, Value timestamp);
int timestamp_compare_with_date(Value timestamp, Value date);

/* The wall clock. */
int64_t timestamp_now(void);

/* What now() gives. Whoever ends a transaction sets backend->transaction_time to 0. */
int64_t timestamp_of_transaction(Backend *backend);

/* Prints a duration as HH:MM:SS, with any fraction. */
void datetime_write_clock(uint64_t microseconds, TextBuffer *output);
