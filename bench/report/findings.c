#include "bench/report/findings.h"

#include "bench/report/table.h"
#include "engine/base/text_buffer.h"

#include <math.h>
#include <string.h>

static const char RACE_FOUND[] = "RACE FOUND";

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

double findings_cause_time(const Cause *cause, const Curve *curve, int size)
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

/*
 * The greatest causes at the curve's last size: "86% of the added time is taking and releasing
 * 1,002 locks". Where the time is not known to grow, the shares are of all of it. NULL if the
 * phases were not timed.
 */
static const char *describe_shares(Arena *arena, const Sweep *sweep, const Curve *curve)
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
        double before =
            span.first >= 0 ? findings_cause_time(&CAUSES[cause], curve, span.first) : 0;
        times[cause] = fmax(findings_cause_time(&CAUSES[cause], curve, span.last) - before, 0);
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

List findings_list_causes(Arena *arena, const Sweep *sweep)
{
    List causes = {0};
    list_for_each (const Curve, curve, &sweep->curves) {
        const char *text = describe_shares(arena, sweep, curve);
        if (text != NULL) {
            definition_add(arena, &causes, curve->variant->name, arena_format(arena, "%s.", text));
        }
    }
    return causes;
}

static double time_of(const Point *point)
{
    return point->metrics[METRIC_TIME].value;
}

static bool is_slower(const Point *one, const Point *other)
{
    Estimate ratio = point_ratio(one, other);
    return statistics_judge(ratio) == VERDICT_DIFFERENT && ratio.value > 1;
}

const char *findings_compare(Arena *arena, const Point *one, const Point *other)
{
    Estimate ratio = point_ratio(one, other);
    switch (statistics_judge(ratio)) {
    case VERDICT_TOO_NOISY:
        return "too noisy to tell";
    case VERDICT_SAME:
        return arena_format(arena, "the same within %d%%", PERCENT_SAME_IN_SWEEP);
    case VERDICT_DIFFERENT:
        break;
    }
    const char *direction = ratio.value > 1 ? "slower" : "faster";

    /* A time less its control can be zero or below, and then has no ratio. */
    if (time_of(one) <= 0 || time_of(other) <= 0 || ratio.value <= 0) {
        return direction;
    }
    return arena_format(arena, "%sx %s",
                        table_format_number(arena, fmax(ratio.value, 1 / ratio.value)), direction);
}

/* "1.12x [1.08, 1.15]" */
static const char *show_ratio(Arena *arena, Estimate ratio)
{
    const char *value = table_format_number(arena, ratio.value);
    if (ratio.low == ratio.high) {
        return arena_format(arena, "%sx", value);
    }
    return arena_format(arena, "%sx [%s, %s]", value, table_format_number(arena, ratio.low),
                        table_format_number(arena, ratio.high));
}

static void describe_ratio(TextBuffer *text, const Curve *curve, int last)
{
    Estimate ratio = *curve_estimate(curve, last, METRIC_TIME_RATIO);
    const char *name = curve->variant->name;
    const char *figures = show_ratio(text->arena, ratio);
    switch (statistics_judge(ratio)) {
    case VERDICT_DIFFERENT:
        text_buffer_format(text, "%s %s %s", name, ratio.value > 1 ? "grows" : "falls to", figures);
        break;
    case VERDICT_SAME:
        text_buffer_format(text, "%s stays the same within %d%%", name, PERCENT_SAME_IN_SWEEP);
        break;
    case VERDICT_TOO_NOISY:
        text_buffer_format(text, "%s changes by %s, which is too noisy to tell", name, figures);
        break;
    }
}

/* Among those measured at both ends: the steepest for a sign of 1, and the flattest for -1. */
static const Curve *find_by_ratio(const Sweep *sweep, int sign)
{
    const Curve *found = NULL;
    double greatest = -INFINITY;
    list_for_each (const Curve, curve, &sweep->curves) {
        const Estimate *ratio = curve_estimate(curve, sweep->size_count - 1, METRIC_TIME_RATIO);
        if (ratio != NULL && curve->points[0].has[METRIC_TIME] && sign * ratio->value > greatest) {
            found = curve;
            greatest = sign * ratio->value;
        }
    }
    return found;
}

static const char *describe_growth(Arena *arena, const Sweep *sweep)
{
    const Curve *steepest = find_by_ratio(sweep, 1);
    const Curve *flattest = find_by_ratio(sweep, -1);
    if (steepest == NULL) {
        return NULL;
    }
    int last = sweep->size_count - 1;
    TextBuffer text = text_buffer(arena);
    text_buffer_format(&text, "From %.0f to %.0f %s, the time of ", sweep->sizes[0],
                       sweep->sizes[last], sweep->experiment->axis_label);
    describe_ratio(&text, steepest, last);
    if (flattest != steepest) {
        text_buffer_append(&text, ", and that of ");
        describe_ratio(&text, flattest, last);
    }
    text_buffer_append(&text, sweep->curves.count > 2 ? "; the others lie between." : ".");
    return text.data;
}

/* Of the slowest curve whose phases are known, since that is where there is most to gain. */
static const char *describe_cause(Arena *arena, const Sweep *sweep, int size)
{
    const Curve *slowest = NULL;
    list_for_each (const Curve, curve, &sweep->curves) {
        const Point *point = &curve->points[size];
        if (point->has[FIRST_PHASE_METRIC] &&
            (slowest == NULL || time_of(point) > time_of(&slowest->points[size]))) {
            slowest = curve;
        }
    }
    const char *causes = slowest != NULL ? describe_shares(arena, sweep, slowest) : NULL;
    return causes == NULL ? NULL
                          : arena_format(arena, "For %s at %.0f %s, %s.", slowest->variant->name,
                                         sweep->sizes[size], sweep->experiment->axis_label, causes);
}

/* An idea's price: the smallest size at which another variant beats the winner. */
static void describe_price(TextBuffer *text, const Sweep *sweep, const Curve *winner, int last)
{
    for (int size = 0; size < last; size++) {
        const Curve *rival = curve_find_least(sweep, size, METRIC_TIME, winner);
        const Point *own = &winner->points[size];
        if (rival != NULL && is_slower(own, &rival->points[size])) {
            text_buffer_format(
                text, "; it loses at %.0f, where it is %s than %s", sweep->sizes[size],
                findings_compare(text->arena, own, &rival->points[size]), rival->variant->name);
            return;
        }
    }
}

static const char *describe_winner(Arena *arena, const Sweep *sweep, const Curve *winner, int size)
{
    const Curve *second = curve_find_least(sweep, size, METRIC_TIME, winner);
    if (second == NULL) {
        return NULL;
    }
    const Point *own = &winner->points[size];
    const Point *other = &second->points[size];
    const char *comparison = findings_compare(arena, own, other);
    const char *time = table_format_number(arena, time_of(own) / 1000);
    TextBuffer text = text_buffer(arena);
    if (is_slower(other, own)) {
        Estimate ratio = point_ratio(own, other);
        if (time_of(own) > 0 && ratio.low > 0) {
            Estimate gain = {1 / ratio.value, 1 / ratio.high, 1 / ratio.low};
            comparison = arena_format(arena, "%s faster", show_ratio(arena, gain));
        }
        text_buffer_format(&text, "At %.0f, %s wins, with %s microseconds: %s than %s",
                           sweep->sizes[size], winner->variant->name, time, comparison,
                           second->variant->name);
    } else {
        text_buffer_format(&text,
                           "At %.0f there is no clear winner: %s has the least time, %s "
                           "microseconds, and beside %s it is %s",
                           sweep->sizes[size], winner->variant->name, time, second->variant->name,
                           comparison);
    }
    describe_price(&text, sweep, winner, size);
    text_buffer_append(&text, ".");
    return text.data;
}

static const char *describe_instructions(Arena *arena, const Sweep *sweep, int size)
{
    const Curve *first = curve_find_least(sweep, size, METRIC_INSTRUCTIONS, NULL);
    const Curve *second = curve_find_least(sweep, size, METRIC_INSTRUCTIONS, first);
    if (second == NULL) {
        return NULL;
    }
    return arena_format(
        arena, "In instructions there, %s takes %s and %s takes %s.", first->variant->name,
        table_format_count(arena, curve_estimate(first, size, METRIC_INSTRUCTIONS)->value),
        second->variant->name,
        table_format_count(arena, curve_estimate(second, size, METRIC_INSTRUCTIONS)->value));
}

static const char *describe_safety(Arena *arena, const Sweep *sweep, const Curve *winner,
                                   const List *verdicts)
{
    const char *name = winner->variant->name;
    if (verdicts == NULL) {
        return winner->is_marked_unsafe
                   ? arena_format(arena, "But %s uses a strategy that is declared unsafe.", name)
                   : NULL;
    }
    TextBuffer racing = text_buffer(arena);
    list_for_each (const Curve, curve, &sweep->curves) {
        const char *verdict = definition_find(verdicts, curve->variant->name);
        if (curve != winner && verdict != NULL &&
            strncmp(verdict, RACE_FOUND, strlen(RACE_FOUND)) == 0) {
            text_buffer_format(&racing, "%s%s", racing.length == 0 ? "" : ", ",
                               curve->variant->name);
        }
    }
    const char *verdict = definition_find(verdicts, name);
    const char *command = strstr(verdict, " To see it:");
    int length = command != NULL ? (int)(command - verdict) : (int)strlen(verdict);
    return arena_format(
        arena, "Is %s safe beside concurrent DDL? %.*s%s", name, length, verdict,
        racing.length == 0 ? "" : arena_format(arena, " A race was found under %s.", racing.data));
}

static void add_failures(Arena *arena, List *findings, const Sweep *sweep)
{
    list_for_each (const Curve, curve, &sweep->curves) {
        TextBuffer sizes = text_buffer(arena);
        for (int size = 0; size < sweep->size_count; size++) {
            const char *failure = curve->points[size].failure;
            if (failure == NULL) {
                continue;
            }
            text_buffer_format(&sizes, "%s%.0f", sizes.length == 0 ? "" : ", ", sweep->sizes[size]);
            const char *next =
                size + 1 < sweep->size_count ? curve->points[size + 1].failure : NULL;
            if (next == NULL || strcmp(next, failure) != 0) {
                list_append(
                    arena, findings,
                    arena_format(arena, "%s at %s %s.", curve->variant->name, sizes.data, failure));
                text_buffer_clear(&sizes);
            }
        }
    }
}

List findings_list(Arena *arena, const Sweep *sweep, const List *verdicts)
{
    List findings = {0};
    int size = sweep->size_count - 1;
    while (size >= 0 && curve_find_least(sweep, size, METRIC_TIME, NULL) == NULL) {
        size--;
    }
    if (size < 0) {
        add_failures(arena, &findings, sweep);
        return findings;
    }
    const Curve *winner = curve_find_least(sweep, size, METRIC_TIME, NULL);
    const char *sentences[] = {
        describe_growth(arena, sweep),
        describe_cause(arena, sweep, size),
        describe_winner(arena, sweep, winner, size),
        describe_instructions(arena, sweep, size),
        describe_safety(arena, sweep, winner, verdicts),
        sweep->was_busy ? "The machine was busy, so repeat this on an idle one." : NULL,
    };
    for (int i = 0; i < ARRAY_LENGTH(sentences); i++) {
        if (sentences[i] != NULL) {
            list_append(arena, &findings, sentences[i]);
        }
    }
    add_failures(arena, &findings, sweep);
    return findings;
}
