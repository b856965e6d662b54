#include "bench/report/report.h"

#include "bench/base/io.h"
#include "bench/races/study_verdicts.h"
#include "bench/report/csv.h"
#include "bench/report/html.h"
#include "bench/report/provenance.h"
#include "bench/report/writeup.h"

void report_write_results(Arena *arena, const char *folder, const List *sweeps)
{
    const char *path = arena_format(arena, "%s/results.csv", folder);
    FILE *file = io_begin(path);
    csv_write_header(file);
    list_for_each (const Sweep, sweep, sweeps) {
        csv_write_sweep(file, sweep);
    }
    io_finish(file, path);
}

static void write_file(const Report *report, const char *name,
                       void (*write)(FILE *, const Report *))
{
    const char *path = arena_format(report->arena, "%s/%s", report->folder, name);
    FILE *file = io_begin(path);
    write(file, report);
    io_finish(file, path);
}

void report_write(Arena *arena, const char *folder, const List *sweeps, const List *arguments)
{
    const Sweep *first = sweeps->items[0];
    Report report = {
        .arena = arena,
        .folder = folder,
        .sweeps = sweeps,
        .provenance = provenance_describe(arena, first->options, arguments),
    };
    report.verdicts = study_verdicts_gather(arena, sweeps, folder);
    write_file(&report, "report.txt", writeup_mail);
    write_file(&report, "report.html", html_write);
    fprintf(stderr, "Wrote %s/report.html, report.txt and results.csv.\n", folder);
}
