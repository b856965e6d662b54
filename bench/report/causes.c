#include "bench/report/causes.h"

#include "bench/report/table.h"
#include "engine/base/text_buffer.h"

#include <math.h>

#define IN(phase) (1U << PHASE_##phase)

/* After the greatest cause, those with a smaller share than this go unmentioned. */
static const double WORTH_MENTIONING = 0.15;

/* The colours are Paul Tol's, which colour-blind readers can tell apart. */
const Cause CAUSES[CAUSE_COUNT] = {
    {"locks", "taking and releasing locks", "#CC6677", false, IN(LOCK) | IN(RELEASE)},
    {"waiting", "waiting for another connection's lock", "#882255", true, IN(WAIT)},
    {"planning", "planning", "#332288", true, IN(PLAN) | IN(INVALIDATION)},
    {"parsing", "parsing", "#6699CC", false, IN(PARSE)},
    {"permissions", "checking permissions", "#AA4499", true, IN(PERMISSIONS)},
    {"pruning", "pruning and setting up run state", "#999933", false, IN(PRUNE)},
    {"result relations", "building result relations", "#DDCC77", false, IN(RESULT_RELATIONS)},
    {"start and end", "starting and ending the plan", "#88CCEE", false, IN(START) | IN(END)},
    {"running", "running the statement", "#117733", true, IN(RUN)},
    {"commit", "committing", "#44AA99", false, IN(COMMIT)},
    {"client", "spent in the client and on its parameters", "#BBBBBB", false, IN(CLIENT)},
};

/* What a phase's work is counted in. Counts that matter take the place of the activity. */
static const struct {
    Phase phase;
    const char *counter;
    const char *verb;
    const char *noun;
} EVIDENCE[] = {
    {PHASE_LOCK, "locks_acquired", "taking and releasing", "lock"},
    {PHASE_RELEASE, "lock_slots_scanned", "scanning", "lock slot"},
    {PHASE_PLAN, "plans_built", "planning, which builds", "plan"},
    {PHASE_PERMISSIONS, "permission_entries_checked", "checking the permissions of", "relation"},
    {PHASE_RESULT_RELATIONS, "result_relations_built", "building", "result relation"},
    {PHASE_START, "subplans_started", "starting and ending", "subplan"},
    {PHASE_RUN, "scans_run", "running", "scan"},
    {PHASE_RUN, "rows_scanned", "scanning", "row"},
    {PHASE_RUN, "rows_sorted", "sorting", "row"},
    {PHASE_RUN, "ancestor_probes", "probing for", "index ancestor"},
    {PHASE_RUN, "constraint_rows_read", "reading", "constraint row"},
    {PHASE_COMMIT, "buffer_headers_scanned", "committing, which scans", "buffer header"},
};

double causes_time(const Cause *cause, const Curve *curve, int size)
{
    double sum = 0;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        const Estimate *time = curve_estimate(curve, size, FIRST_PHASE_METRIC + (int)phase);
        if ((cause->phases & (1U << phase)) != 0) {
            sum += time != NULL ? time->value : NAN;
        }
    }
    return sum;
}

/* One round has no interval, but noise does not treble a time. */
static bool is_known_to_grow(const Curve *curve, int last)
{
    const Estimate *ratio = curve_estimate(curve, last, METRIC_TIME_RATIO);
    return ratio != NULL && ratio->value > 1 &&
           (statistics_judge(*ratio) == VERDICT_DIFFERENT || ratio->value > 3);
}

/* A count is quoted if it has grown along with the time. Even a few plans are worth quoting. */
static const char *describe_work(Arena *arena, const Curve *curve, const CurveSpan *span,
                                 const Cause *cause)
{
    TextBuffer work = text_buffer(arena);
    for (int i = 0; i < ARRAY_LENGTH(EVIDENCE); i++) {
        int metric = metric_find(EVIDENCE[i].counter);
        const Estimate *estimate = metric >= 0 ? curve_estimate(curve, span->last, metric) : NULL;
        if ((cause->phases & (1U << EVIDENCE[i].phase)) == 0 || estimate == NULL) {
            continue;
        }
        double count = estimate->value;
        double rise = count;
        if (span->first >= 0) {
            rise -= curve_estimate(curve, span->first, metric)->value;
        }
        bool is_telling =
            EVIDENCE[i].phase == PHASE_PLAN ? count > 0 : rise > 2 && rise > count / 2;
        if (is_telling) {
            text_buffer_format(&work, "%s%s %s %s%s", work.length == 0 ? "" : " and ",
                               EVIDENCE[i].verb, table_format_count(arena, count), EVIDENCE[i].noun,
                               count == 1 ? "" : "s");
            text_buffer_append(&work, count < 1 ? " per operation" : "");
        }
    }
    return work.length > 0 ? work.data : cause->activity;
}

static int find_greatest(const double *times)
{
    int greatest = 0;
    for (int cause = 1; cause < CAUSE_COUNT; cause++) {
        greatest = times[cause] > times[greatest] ? cause : greatest;
    }
    return greatest;
}

const char *causes_describe(Arena *arena, const Sweep *sweep, const Curve *curve)
{
    CurveSpan span = curve_span(sweep, curve, FIRST_PHASE_METRIC);
    if (span.last < 0) {
        return NULL;
    }
    /* Without a first size, the shares are of all the time at the last. */
    span.first = is_known_to_grow(curve, span.last) ? span.first : -1;

    double times[CAUSE_COUNT];
    double total = 0;
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        double before = span.first >= 0 ? causes_time(&CAUSES[cause], curve, span.first) : 0;
        times[cause] = fmax(causes_time(&CAUSES[cause], curve, span.last) - before, 0);
        total += times[cause];
    }
    if (total == 0) {
        return NULL;
    }

    TextBuffer text = text_buffer(arena);
    const char *whole = span.first >= 0 ? " of the added time" : " of the time";
    for (int cause = find_greatest(times);
         text.length == 0 || times[cause] >= WORTH_MENTIONING * total;
         cause = find_greatest(times)) {
        bool is_first = text.length == 0;
        text_buffer_format(&text, "%s%.0f%%%s is %s", is_first ? "" : "; ",
                           100 * times[cause] / total, is_first ? whole : "",
                           describe_work(arena, curve, &span, &CAUSES[cause]));
        times[cause] = 0;
    }
    return text.data;
}

List causes_list(Arena *arena, const Sweep *sweep)
{
    List causes = {0};
    list_for_each (const Curve, curve, &sweep->curves) {
        const char *text = causes_describe(arena, sweep, curve);
        if (text != NULL) {
            definition_add(arena, &causes, curve->variant->name, arena_format(arena, "%s.", text));
        }
    }
    return causes;
}
