/* command_compare.c: execlab-bench compare OLD.csv NEW.csv. */
#include "bench/base/tool.h"
#include "bench/report/csv.h"
#include "bench/report/table.h"
#include "bench/subcommands.h"

#include <math.h>
#include <string.h>

static const double MARGIN_FOR_COUNTS = 0.02;

/* An event that comes once in many operations falls into one run and not into the next. */
static const double NEGLIGIBLE_COUNT = 0.5;

/* How far a machine is taken to drift between two sweeps, when nothing in the files tells. */
static const double MOST_DRIFT = 2;

typedef struct CsvComparison {
    Table table;
    List old_rows;
    List new_rows;
    int verdict_counts[VERDICT_DIFFERENT + 1];
} CsvComparison;

static bool has_interval(const CsvRow *row)
{
    return row != NULL && row->estimate.low > 0 && row->estimate.low < row->estimate.high;
}

/* Drift falls on all points of a sweep alike, so the others show it, unless all have changed. */
static Estimate drift_from_other_points(const CsvComparison *comparison, const CsvRow *row)
{
    double *ratios = ARENA_NEW_ARRAY(comparison->table.arena, double, comparison->new_rows.count);
    int count = 0;
    list_for_each (const CsvRow, newer, &comparison->new_rows) {
        bool is_other = newer != row && strcmp(newer->metric, row->metric) == 0 &&
                        strcmp(newer->experiment, row->experiment) == 0 && has_interval(newer);
        const CsvRow *older = is_other ? csv_find(&comparison->old_rows, newer) : NULL;
        if (has_interval(older)) {
            ratios[count++] = newer->estimate.value / older->estimate.value;
        }
    }
    if (count == 0) {
        return (Estimate){1, 1 / MOST_DRIFT, MOST_DRIFT};
    }
    double drift = fmin(fmax(statistics_estimate(ratios, count).value, 1 / MOST_DRIFT), MOST_DRIFT);
    return (Estimate){drift, drift, drift};
}

/* Other code may feel a slow machine more than the yardstick does, so its bounds count twice. */
static Estimate find_drift(const CsvComparison *comparison, const CsvRow *row)
{
    CsvRow wanted = *row;
    wanted.metric = metric_name(METRIC_YARDSTICK);
    const CsvRow *older = csv_find(&comparison->old_rows, &wanted);
    const CsvRow *newer = csv_find(&comparison->new_rows, &wanted);
    if (!has_interval(older) || !has_interval(newer)) {
        return drift_from_other_points(comparison, row);
    }
    Estimate drift = statistics_divide(newer->estimate, older->estimate);
    double twice = drift.value * drift.value;
    return (Estimate){drift.value, fmin(drift.low, twice), fmax(drift.high, twice)};
}

static Verdict judge_times(const CsvComparison *comparison, const CsvRow *older,
                           const CsvRow *newer, const char **words)
{
    *words = "too noisy to tell";
    if (older->estimate.low == older->estimate.high ||
        newer->estimate.low == newer->estimate.high) {
        *words = "one round cannot tell";
    }
    if (!has_interval(older) || !has_interval(newer)) {
        return VERDICT_TOO_NOISY;
    }
    Estimate ratio = statistics_divide(newer->estimate, older->estimate);
    Verdict verdict = statistics_judge_across(ratio, find_drift(comparison, newer));
    if (verdict == VERDICT_DIFFERENT) {
        *words = ratio.value > 1 ? "slower" : "faster";
    } else if (verdict == VERDICT_SAME) {
        *words = arena_format(comparison->table.arena, "the same within %d%%",
                              PERCENT_SAME_BETWEEN_SWEEPS);
    } else if (statistics_judge_across(ratio, (Estimate){1, 1, 1}) == VERDICT_DIFFERENT) {
        *words = "too noisy to tell: the machine may have drifted";
    }
    return verdict;
}

static Verdict judge_counts(Estimate older, Estimate newer, const char **words)
{
    double slack =
        NEGLIGIBLE_COUNT + MARGIN_FOR_COUNTS * fmin(fabs(older.value), fabs(newer.value));
    if (older.low <= newer.high + slack && newer.low <= older.high + slack) {
        *words = "the same within 2%";
        return VERDICT_SAME;
    }
    *words = newer.value > older.value ? "more" : "less";
    return VERDICT_DIFFERENT;
}

static void add_row(Table *table, const CsvRow *older, const CsvRow *newer, const char *verdict)
{
    table_begin_row(table, arena_format(table->arena, "%s/%s", newer->study, newer->experiment));
    table_add(table, "%s", newer->variant);
    table_add(table, "%s", newer->metric);
    table_add(table, "%.0f", newer->size);
    table_add_number(table, older->estimate.value);
    table_add_number(table, newer->estimate.value);
    if (older->estimate.value > 0) {
        table_add(table, "%.2fx", newer->estimate.value / older->estimate.value);
    } else {
        table_add(table, "-");
    }
    table_add(table, "%s", verdict);
}

/* Time and instructions are always shown, and the rest only if they have changed. */
static void compare_row(CsvComparison *comparison, const CsvRow *older, const CsvRow *newer)
{
    int metric = metric_find(newer->metric);
    if (metric_is_phase(metric) || metric == METRIC_TIME_RATIO || metric == METRIC_RATIO_TO_ABOVE ||
        metric == METRIC_YARDSTICK || metric == METRIC_BACKGROUND_RATE) {
        return; /* These explain a time, and have no verdict of their own. */
    }
    const char *words;
    Verdict verdict = metric >= 0 && metric_is_time(metric)
                          ? judge_times(comparison, older, newer, &words)
                          : judge_counts(older->estimate, newer->estimate, &words);
    bool is_shown =
        verdict == VERDICT_DIFFERENT || metric == METRIC_TIME || metric == METRIC_INSTRUCTIONS;
    if (is_shown) {
        add_row(&comparison->table, older, newer, words);
    }
    comparison->verdict_counts[is_shown ? verdict : VERDICT_SAME]++;
}

static void note_unmatched(const List *rows, const List *others, const char *side)
{
    const CsvRow *example = NULL;
    int count = 0;
    list_for_each (const CsvRow, row, rows) {
        if (csv_find(others, row) == NULL && count++ == 0) {
            example = row;
        }
    }
    if (example != NULL) {
        tool_warn("%d of the %s file's figures cannot be compared, such as \"%s\" of %s at %.0f",
                  count, side, example->metric, example->variant, example->size);
    }
}

int command_compare(Arena *arena, int argument_count, char **arguments)
{
    if (argument_count != 3) {
        tool_fail("compare takes two files: OLD.csv NEW.csv");
    }
    CsvComparison comparison = {
        .table =
            table_create(arena, "experiment, variant, metric, n, old, new, ratio, change", 3, 7)};
    comparison.old_rows = csv_read(arena, arguments[1]);
    comparison.new_rows = csv_read(arena, arguments[2]);
    list_for_each (const CsvRow, newer, &comparison.new_rows) {
        const CsvRow *older = csv_find(&comparison.old_rows, newer);
        if (older != NULL) {
            compare_row(&comparison, older, newer);
        }
    }
    const int *counts = comparison.verdict_counts;
    int shared_count = counts[VERDICT_DIFFERENT] + counts[VERDICT_SAME] + counts[VERDICT_TOO_NOISY];
    if (shared_count == 0) {
        tool_fail("%s and %s have no study, experiment, variant and size in common", arguments[1],
                  arguments[2]);
    }

    table_write_plain(stdout, &comparison.table, 0);
    printf("%d of %d figures changed.\n", counts[VERDICT_DIFFERENT], shared_count);
    if (counts[VERDICT_TOO_NOISY] > 0) {
        printf("Of the times, %d cannot tell. Use --instructions, or measure both in one sweep.\n",
               counts[VERDICT_TOO_NOISY]);
    }
    note_unmatched(&comparison.old_rows, &comparison.new_rows, "old");
    note_unmatched(&comparison.new_rows, &comparison.old_rows, "new");
    return 0;
}
