/* workload.h: a point's clients, each on a connection of its own, running a script. */
#pragma once

#include "bench/sweep/stage.h"

typedef struct Workload Workload;
typedef struct Background Background;

/*
 * `settings` (Definition) apply to the connections; one that is refused fails the point. The
 * workload ends with the stage.
 */
Workload *workload_create(Stage *stage, Point *point, const List *settings, const char *path,
                          int client_count);

/* The script that runs beside a point's clients at a steady rate. It too ends with the stage. */
Background *workload_create_background(Stage *stage, Point *point);

/* Each client stops after `passes`, or else once the time is up. */
typedef struct Ration {
    int64_t passes;
    int64_t nanoseconds;
    int64_t least_passes; /* For these, a client takes up to ten times the time. */
    uint64_t seed;        /* The same seed gives the same keys. */
    bool counts_instructions;
    bool times_phases;
    bool counts_locks;
    Background *background; /* The time is then whole periods of it, and latencies are kept. */
} Ration;

/* The sample is empty after an interrupt, or if the point has failed, now or before. */
Sample workload_run(Workload *workload, Ration ration);
