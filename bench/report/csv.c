/* csv.c: study,experiment,variant,n,metric,value,low,high. */
#include "bench/report/formats.h"

#include <string.h>

/* A spreadsheet would run a name that starts like a formula, so that gets an apostrophe first. */
static void write_name(FILE *output, const char *name)
{
    bool is_formula = *name != '\0' && strchr("=+-@\t\r", *name) != NULL;
    if (!is_formula && strpbrk(name, ",\"\r\n") == NULL) {
        fprintf(output, "%s,", name);
        return;
    }
    fputs(is_formula ? "\"'" : "\"", output);
    for (; *name != '\0'; name++) {
        fprintf(output, "%s%c", *name == '"' ? "\"" : "", *name);
    }
    fputs("\",", output);
}

static void write_row(FILE *output, const Sweep *sweep, const Curve *curve, int size,
                      const char *metric, Estimate estimate)
{
    write_name(output, sweep->study->name);
    write_name(output, sweep->experiment->name);
    write_name(output, curve->variant->name);
    fprintf(output, "%.0f,%s,%.10g,%.10g,%.10g\n", sweep->sizes[size], metric, estimate.value,
            estimate.low, estimate.high);
}

static void write_curve(FILE *output, const Sweep *sweep, const Curve *curve)
{
    for (int size = 0; size < sweep->size_count; size++) {
        const Measurement *measurement = &curve->measurements[size];
        if (measurement->round_count > 0) {
            write_row(output, sweep, curve, size, "ns_per_op", measurement->nanoseconds);
        }
        for (int counter = 0; measurement->has_counters && counter < link_counter_count();
             counter++) {
            write_row(output, sweep, curve, size, execlab_counter_name(counter),
                      measurement->counters[counter]);
        }
    }
}

void report_write_csv(FILE *output, const List *sweeps)
{
    fputs("study,experiment,variant,n,metric,value,low,high\n", output);
    list_for_each (const Sweep, sweep, sweeps) {
        list_for_each (const Curve, curve, &sweep->curves) {
            write_curve(output, sweep, curve);
        }
    }
}
