#include "bench/report/report.h"

#include "bench/base/files.h"
#include "bench/base/program.h"
#include "bench/races/exploration.h"
#include "bench/report/csv.h"
#include "bench/report/html.h"
#include "bench/report/provenance.h"
#include "bench/report/text.h"
#include "engine/base/text_buffer.h"
#include "frontend/shell_word.h"

#include <string.h>

/* Only the explorer gives a verdict. A strategy's unsafe mark is a claim, and plays no part. */
static const char *explore(Arena *arena, const Curve *curve)
{
    if (curve->variant->server != SERVER_EXECLAB) {
        return "Not explored: it is another server.";
    }
    List strategies = {0};
    TextBuffer options = text_buffer(arena);
    list_for_each (const Definition, setting, &curve->settings) {
        if (strchr(setting->name, '.') != NULL) {
            list_append(arena, &strategies, setting);
            const char *assignment = arena_format(arena, "%s=%s", setting->name, setting->value);
            text_buffer_format(&options, " --set %s", shell_word(arena, assignment));
        }
    }
    program_progress("exploring races for %s", curve->variant->name);

    /* The quick set, since the full one takes twenty times as long for each variant. */
    Selection selection = {strategies, .scenarios = scenario_read_built_in(arena),
                           .is_quick = true};
    Exploration verdict = exploration_run(arena, &selection);
    switch (verdict.finding) {
    case RACES_SAFE:
        return arena_format(arena, "No race in the %d schedules of races --quick.",
                            verdict.schedule_count);
    case RACES_FOUND:
        return arena_format(
            arena, "RACE FOUND, in %d of %d schedules. To see it: execlab-bench races --quick%s",
            verdict.race_count, verdict.schedule_count, options.data);
    default:
        return arena_format(arena, "Not explored: %s.", verdict.trouble);
    }
}

static List gather_verdicts(Arena *arena, const List *sweeps)
{
    List verdicts = {0};
    list_for_each (const Sweep, sweep, sweeps) {
        list_for_each (const Curve, curve, &sweep->curves) {
            const char *name = curve->variant->name;
            if (definition_find(&verdicts, name) == NULL) {
                list_append(arena, &verdicts,
                            definition_create(arena, name, explore(arena, curve), NULL));
            }
        }
    }
    program_clear_progress();
    return verdicts;
}

void report_write_results(Arena *arena, const char *folder, const List *sweeps)
{
    const char *path = arena_format(arena, "%s/results.csv", folder);
    FILE *file = files_begin(path);
    csv_write_header(file);
    list_for_each (const Sweep, sweep, sweeps) {
        csv_write_sweep(file, sweep);
    }
    files_finish(file, path);
}

static void write_file(const Report *report, const char *name,
                       void (*write)(FILE *, const Report *))
{
    const char *path = arena_format(report->arena, "%s/%s", report->folder, name);
    FILE *file = files_begin(path);
    write(file, report);
    files_finish(file, path);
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
    report.verdicts = gather_verdicts(arena, sweeps);
    write_file(&report, "report.txt", text_write_mail);
    write_file(&report, "report.html", html_write);
    fprintf(stderr, "Wrote %s/report.html, report.txt and results.csv.\n", folder);
}
