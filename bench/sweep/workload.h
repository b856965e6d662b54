/* workload.h: a point's clients, each on a connection of its own, running a script. */
#pragma once

#include "bench/database/database.h"
#include "bench/sweep/layout.h"

/* A database on which the set-up script has run. */
typedef struct Stage {
    const Point *point; /* The first that used it. */
    Database *database;
    Link *setup_link;
    int64_t operations; /* All that have run on it, for the experiment's check. */
} Stage;

/* Returns NULL if the program was interrupted. */
Stage *stage_set_up(Arena *owner, const Point *point);

/* Fails the program unless the experiment's check holds. */
void stage_check(Stage *stage);

typedef struct Workload Workload;

/* `settings` (Definition) apply to the connections. The workload ends with the stage. */
Workload *workload_create(Stage *stage, const Point *point, const List *settings, const char *path,
                          int client_count);

/* Each client stops after `passes`, or else once the time is up. */
typedef struct Ration {
    int64_t passes;
    int64_t nanoseconds;
    bool counts_instructions;
    uint64_t seed; /* The same seed gives the same keys. */
} Ration;

typedef struct Sample {
    int64_t operations;
    double metrics[MOST_METRICS]; /* For one operation. NAN for what was not measured. */
} Sample;

/* Fails the program if the script does. After an interrupt the sample means nothing. */
Sample workload_run(Workload *workload, Ration ration);
