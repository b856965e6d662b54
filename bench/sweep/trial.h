/* trial.h: a point as it is being measured, on the database and connections of one generation. */
#pragma once

#include "bench/sweep/workload.h"

typedef struct Effort {
    int generations;
    int repeated_rounds; /* In all of them. */
    int64_t slice_nanoseconds;
    int warm_up_slices; /* At most. */
    int quiet_slices;   /* A table is warm once it has not grown for this many. */
    double most_settle_seconds;
    double peer_settle_seconds;
    double budget_seconds;
} Effort;

typedef struct Trial {
    const Point *point;
    const Effort *effort;
    bool is_wanted; /* In this generation. */
    Workload *workload;
    Workload *control;
    struct Background *background;
} Trial;

/* For mode = repeat. Connects to one of the `stages` (Stage), or sets one up in `arena`. */
void trial_prepare(Trial *trial, Arena *arena, List *stages);

/* One round of a prepared trial, or in the other modes one on a database of its own. */
Sample trial_run(Trial *trial, uint64_t seed, bool is_first_round);
