/* interval.h: spans of time, and the units in which they are written. */
#pragma once

#include "engine/types/datetime.h"

/* For comparing intervals, and for fractions of a month. */
enum {
    DAYS_PER_MONTH = 30
};

/* The three stay apart, since months and days have no fixed length. */
typedef struct Interval {
    int64_t microseconds;
    int32_t days;
    int32_t months;
} Interval;

Interval interval_from_value(Value value);
Value interval_to_value(Arena *arena, Interval interval);

/* All of these raise 22008 for a result out of range. */
Interval interval_make(Backend *backend, WideInteger months, WideInteger days,
                       WideInteger microseconds);
Interval interval_add(Backend *backend, Interval left, Interval right);
Interval interval_negate(Backend *backend, Interval interval);

/* Multiplies, then divides. What is left of a month becomes days, and of a day, time. */
Interval interval_scale(Backend *backend, Interval interval, double factor, double divisor);

int64_t interval_add_to_timestamp(Backend *backend, int64_t timestamp, Interval interval);

/* The length in microseconds, by which intervals compare. */
WideInteger interval_span(Interval interval);

typedef enum TimeUnit {
    UNIT_MICROSECOND,
    UNIT_MILLISECOND,
    UNIT_SECOND,
    UNIT_MINUTE,
    UNIT_HOUR,
    UNIT_DAY,
    UNIT_WEEK,
    UNIT_MONTH,
    UNIT_QUARTER,
    UNIT_YEAR,
    UNIT_DECADE,
    UNIT_CENTURY,
    UNIT_MILLENNIUM,
    /* From here on they have no length, and can only be extracted. */
    UNIT_EPOCH,
    UNIT_DAY_OF_WEEK,
    UNIT_ISO_DAY_OF_WEEK,
    UNIT_DAY_OF_YEAR,
    UNIT_ISO_YEAR,
    UNIT_NONE,
} TimeUnit;

/* By any of its spellings, in any letter case. */
TimeUnit time_unit_by_name(Value name);
Interval time_unit_length(TimeUnit unit);
