/* command_compare.c: execlab-bench compare OLD.csv NEW.csv. */
#include "bench/base/program.h"
#include "bench/commands.h"
#include "bench/report/csv.h"
#include "bench/report/table.h"

/* A machine drifts between two runs by more than either run's intervals show. */
static const double MARGIN_FOR_TIMES = 0.15;
static const double MARGIN_FOR_COUNTS = 0.02;

/* An event that comes once in many operations falls into one run and not into the next. */
static const double NEGLIGIBLE_COUNT = 0.5;

static bool lacks_interval(const CsvRow *row)
{
    return row->estimate.low == row->estimate.high;
}

static bool are_alike(const CsvRow *old, const CsvRow *new)
{
    int metric = metric_find(new->metric);
    if (metric >= 0 && metric_is_time(metric)) {
        return statistics_are_alike(old->estimate, new->estimate, MARGIN_FOR_TIMES);
    }
    Estimate widened = new->estimate;
    widened.low -= NEGLIGIBLE_COUNT;
    widened.high += NEGLIGIBLE_COUNT;
    return statistics_are_alike(old->estimate, widened, MARGIN_FOR_COUNTS);
}

static void add_row(Table *table, const CsvRow *old, const CsvRow *new, const char *verdict)
{
    Arena *arena = table->arena;
    table_begin_row(table);
    table_add(table, "%s/%s", new->study, new->experiment);
    table_add(table, "%s", new->variant);
    table_add(table, "%s", new->metric);
    table_add(table, "%.0f", new->size);
    table_add(table, "%s", table_format_number(arena, old->estimate.value));
    table_add(table, "%s", table_format_number(arena, new->estimate.value));
    if (old->estimate.value > 0) {
        table_add(table, "%.2fx", new->estimate.value / old->estimate.value);
    } else {
        table_add(table, "-");
    }
    table_add(table, "%s", verdict);
}

/* Time and instructions are always shown, and a counter only if it has changed. Returns whether. */
static bool compare_row(Table *table, const CsvRow *old, const CsvRow *new)
{
    int metric = metric_find(new->metric);
    bool has_risen = new->estimate.value > old->estimate.value;
    if (metric >= 0 && metric_is_time(metric) && (lacks_interval(old) || lacks_interval(new))) {
        if (metric == METRIC_TIME) {
            add_row(table, old, new, "one round cannot tell");
        }
        return false;
    }
    if (are_alike(old, new)) {
        if (metric == METRIC_TIME || metric == METRIC_INSTRUCTIONS) {
            add_row(table, old, new, "no different");
        }
        return false;
    }
    if (metric == METRIC_TIME) {
        add_row(table, old, new, has_risen ? "slower" : "faster");
    } else {
        add_row(table, old, new, has_risen ? "more" : "less");
    }
    return true;
}

static Table start_table(Arena *arena)
{
    static const char *const HEADINGS[] = {"experiment", "variant", "metric", "n",
                                           "old",        "new",     "ratio",  "change"};
    Table table = {.arena = arena, .first_number = 3, .end_of_numbers = 7};
    table_begin_row(&table);
    for (int i = 0; i < ARRAY_LENGTH(HEADINGS); i++) {
        table_add(&table, "%s", HEADINGS[i]);
    }
    return table;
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
        program_warn("%d of the %s file's figures cannot be compared, such as \"%s\" of %s at %.0f",
                     count, side, example->metric, example->variant, example->size);
    }
}

int command_compare(Arena *arena, int argument_count, char **arguments)
{
    if (argument_count != 3) {
        program_fail("compare takes two files: OLD.csv NEW.csv");
    }
    List old_rows = csv_read(arena, arguments[1]);
    List new_rows = csv_read(arena, arguments[2]);
    Table table = start_table(arena);
    int shared_count = 0;
    int changed_count = 0;
    list_for_each (const CsvRow, new, &new_rows) {
        const CsvRow *old = csv_find(&old_rows, new);
        if (old != NULL) {
            shared_count++;
            changed_count += compare_row(&table, old, new);
        }
    }
    if (shared_count == 0) {
        program_fail("%s and %s have no study, experiment, variant and size in common",
                     arguments[1], arguments[2]);
    }

    table_write_plain(stdout, &table, 0);
    printf("%d of %d figures changed. The others are inside the noise.\n", changed_count,
           shared_count);
    note_unmatched(&old_rows, &new_rows, "old");
    note_unmatched(&new_rows, &old_rows, "new");
    return 0;
}
