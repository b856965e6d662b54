#include "bench/sweep/metric.h"

#include <string.h>

static const struct {
    const char *counter;
    const char *step;
} STEPS[] = {
    {"plans_built", "planning"},
    {"locks_acquired", "taking locks"},
    {"locks_in_shared_table", "taking locks"},
    {"lock_slots_scanned", "releasing locks"},
    {"permission_entries_checked", "checking permissions"},
    {"relations_opened", "opening relations"},
    {"indexes_opened", "opening indexes"},
    {"subplans_started", "starting subplans"},
    {"result_relations_built", "building result relations"},
    {"result_map_entries", "mapping OIDs to result relations"},
    {"run_state_bytes", "setting up run state"},
    {"ancestor_probes", "looking up index ancestors"},
    {"invalidations_sent", "sending invalidations"},
    {"constraint_rows_read", "looking up foreign keys"},
    {"buffer_headers_scanned", "searching the buffer pool"},
    {"sync_requests_sent", "sending sync requests"},
    {"sync_entries_scanned", "forgetting pending syncs"},
    {"pages_read", "reading pages"},
    {"pages_added", "adding pages"},
};

int metric_count(void)
{
    return FIRST_COUNTER_METRIC + link_counter_count();
}

const char *metric_name(int metric)
{
    if (metric >= FIRST_COUNTER_METRIC) {
        return execlab_counter_name(metric - FIRST_COUNTER_METRIC);
    }
    return metric == METRIC_TIME ? "ns_per_op" : "instructions";
}

int metric_find(const char *name)
{
    for (int metric = 0; metric < metric_count(); metric++) {
        if (strcmp(metric_name(metric), name) == 0) {
            return metric;
        }
    }
    return -1;
}

bool metric_is_time(int metric)
{
    return metric == METRIC_TIME || strcmp(metric_name(metric), "checkpointer_ns") == 0;
}

const char *metric_step(int metric)
{
    for (int i = 0; i < ARRAY_LENGTH(STEPS); i++) {
        if (strcmp(STEPS[i].counter, metric_name(metric)) == 0) {
            return STEPS[i].step;
        }
    }
    return metric_name(metric);
}
