/* datetime.h: dates, timestamps and intervals. The only time zone is UTC. */
#pragma once

#include "engine/types/type.h"

/* A date counts days, and a timestamp microseconds, from the start of 2000. */
#define MICROSECONDS_PER_SECOND INT64_C(1000000)
#define MICROSECONDS_PER_MINUTE (60 * MICROSECONDS_PER_SECOND)
#define MICROSECONDS_PER_HOUR (60 * MICROSECONDS_PER_MINUTE)
#define MICROSECONDS_PER_DAY (24 * MICROSECONDS_PER_HOUR)

/* The wall clock. */
int64_t timestamp_now(void);

/* What now() gives. Whoever ends a transaction sets backend->transaction_time to 0. */
int64_t timestamp_of_transaction(Backend *backend);
