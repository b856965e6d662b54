#include "bench/report/html.h"

#include "bench/base/files.h"
#include "bench/base/program.h"
#include "bench/report/findings.h"
#include "bench/report/plot.h"
#include "bench/report/sweep_tables.h"

#include <ctype.h>
#include <string.h>

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<style>\n"
    "body { font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 76em; margin: 2em auto;"
    " padding: 0 1em }\n"
    "h2 { margin-top: 2em; border-top: 1px solid #ccc; padding-top: 1em }\n"
    "svg { max-width: 900px; width: 100%; height: auto }\n"
    ".table { overflow-x: auto }\n"
    "table { border-collapse: collapse; font-size: 14px }\n"
    "th, td { padding: .3em .5em; border-bottom: 1px solid #ddd; text-align: left;"
    " vertical-align: top }\n"
    ".number { text-align: right }\n"
    "td.number { white-space: pre; color: #666; font-size: 12px }\n"
    "td.number::first-line { color: #222; font-size: 14px }\n"
    "p, dl { max-width: 56em }\n"
    "dt { font-weight: 600; margin-top: .5em }\n"
    "</style>\n";

typedef struct Page {
    FILE *output;
    const Report *report;
    bool lacks_gnuplot;
} Page;

static void write_element(const Page *page, const char *tag, const char *text)
{
    fprintf(page->output, "<%s>", tag);
    write_as_html(page->output, text);
    fprintf(page->output, "</%s>\n", tag);
}

static void write_definitions(const Page *page, const List *definitions)
{
    fputs("<dl>\n", page->output);
    list_for_each (const Definition, definition, definitions) {
        write_element(page, "dt", definition->name);
        write_element(page, "dd", definition->value);
    }
    fputs("</dl>\n", page->output);
}

/* The number keeps apart two names that differ only in what a file name cannot hold. */
static const char *name_plot(const Report *report, int number, int metric)
{
    const Sweep *sweep = report->sweeps->items[number];
    char *name = arena_format(report->arena, "%.60s", sweep->experiment->name);
    for (char *character = name; *character != '\0'; character++) {
        *character = isalnum((unsigned char)*character) ? *character : '-';
    }
    return arena_format(report->arena, "%s/%d-%s-%s.svg", report->folder, number + 1, name,
                        metric_name(metric));
}

static void write_plot(Page *page, int number, int metric)
{
    const Report *report = page->report;
    const char *path = name_plot(report, number, metric);
    PlotOutcome outcome = plot_draw(report->arena, report->sweeps->items[number], metric, path);
    if (outcome == PLOT_DRAWN) {
        fputs(strstr(files_read_text(report->arena, path), "<svg"), page->output);
    } else if (outcome == PLOT_NO_GNUPLOT) {
        write_element(page, "p", "There is no plot, because gnuplot is not installed or failed.");
        page->lacks_gnuplot = true;
    }
}

static void write_findings(const Page *page, const Sweep *sweep)
{
    Arena *arena = page->report->arena;
    List findings = {0};
    list_for_each (const Curve, curve, &sweep->curves) {
        const char *name = sweep_curve_name(arena, curve);
        if (curve->variant->description != NULL) {
            name = arena_format(arena, "%s: %s", name, curve->variant->description);
        }
        list_append(arena, &findings,
                    definition_create(arena, name, findings_describe(arena, sweep, curve), NULL));
    }
    write_element(page, "h3", "Findings");
    write_definitions(page, &findings);
}

static void write_sweep(Page *page, int number)
{
    Arena *arena = page->report->arena;
    const Sweep *sweep = page->report->sweeps->items[number];
    fprintf(page->output, "<a id=\"experiment-%d\"></a>\n", number + 1);
    write_element(page, "h2", sweep_heading(arena, sweep));
    ShownMetrics shown = sweep_shown_metrics(sweep);
    for (int i = 0; i < shown.count; i++) {
        write_element(page, "p", sweep_caption(arena, sweep, shown.metrics[i]));
        write_plot(page, number, shown.metrics[i]);
        Table table = sweep_metric_table(arena, sweep, shown.metrics[i], DETAIL_INTERVALS);
        table_write_html(page->output, &table);
    }

    write_findings(page, sweep);
    write_element(page, "h3", "Growth of each counter");
    write_element(page, "p", "The fit, and the count for one operation at the largest size.");
    Table growth = sweep_growth_table(arena, sweep);
    table_write_html(page->output, &growth);
}

static void write_contents(const Page *page)
{
    const Report *report = page->report;
    fputs("<ul>\n", page->output);
    for (int number = 0; number < report->sweeps->count; number++) {
        fprintf(page->output, "<li><a href=\"#experiment-%d\">", number + 1);
        write_as_html(page->output, sweep_heading(report->arena, report->sweeps->items[number]));
        fputs("</a>\n", page->output);
    }
    fputs(
        "<li><a href=\"#races\">Races with concurrent DDL, and how this was measured</a>\n</ul>\n",
        page->output);
}

void html_write(FILE *output, const Report *report)
{
    const Study *study = ((const Sweep *)report->sweeps->items[0])->study;
    Page page = {output, report, false};
    fputs(HEAD, output);
    write_element(&page, "title", arena_format(report->arena, "execlab: %s", study->name));
    write_element(&page, "h1", study->title);
    write_contents(&page);
    write_element(&page, "p",
                  "Bars and brackets are 95% intervals over the rounds. Both axes are logarithmic, "
                  "so a figure of 0 or less is not drawn. Curves are set slightly apart sideways.");
    for (int number = 0; number < report->sweeps->count; number++) {
        write_sweep(&page, number);
    }
    fputs("<h2 id=\"races\">Races with concurrent DDL</h2>\n", output);
    write_definitions(&page, &report->verdicts);
    write_element(&page, "h2", "How this was measured");
    write_definitions(&page, &report->provenance);
    fputs("</html>\n", output);
    if (page.lacks_gnuplot) {
        program_warn("the report has no plots, because gnuplot is not installed or failed");
    }
}
