#include "bench/report/html.h"

#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "bench/report/causes.h"
#include "bench/report/detail_tables.h"
#include "bench/report/findings.h"
#include "bench/report/ladder.h"
#include "bench/report/phase_chart.h"
#include "bench/report/plot.h"
#include "bench/report/sweep_tables.h"

#include <ctype.h>
#include <string.h>

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<style>\n"
    "body { font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 60em; margin: 2em auto;"
    " padding: 0 1em; overflow-wrap: break-word }\n"
    "h1 { font-size: min(1.6em, 5.5vw); line-height: 1.25 }\n"
    "h2 { font-size: 1.1em; margin-top: 1.5em; border-top: 1px solid #ccc; padding-top: 1em }\n"
    ".answer { background: #f3f6f9; border-left: 4px solid #0072B2; padding: .3em 1em }\n"
    ".answer p { margin: .6em 0 }\n"
    ".note { color: #555; font-size: 14px }\n"
    "svg { width: 100%; height: auto; display: block }\n"
    ".wide, .narrow { margin-top: 1.5em }\n"
    ".narrow { display: none }\n"
    "@media (max-width: 640px) { .wide { display: none } .narrow { display: block } }\n"
    "details { border-top: 1px solid #e4e4e4; padding: .5em 0 }\n"
    "summary { cursor: pointer; font-weight: 600 }\n"
    ".table { overflow-x: auto }\n"
    "table { border-collapse: collapse; font-size: 14px }\n"
    "th, td { padding: .3em .5em; border-bottom: 1px solid #ddd; text-align: left;"
    " vertical-align: top; white-space: nowrap }\n"
    ".number { text-align: right }\n"
    "td.number { white-space: pre; color: #666; font-size: 12px }\n"
    "td.number::first-line { color: #222; font-size: 14px }\n"
    "dd { margin-left: 1em }\n"
    "dt { font-weight: 600; margin-top: .5em }\n"
    "</style>\n";

enum {
    WIDE_PIXELS = 900,
    NARROW_PIXELS = 400, /* A phone gets a drawing of its own, so that the text stays readable. */
};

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
                        metric_is_phase(metric) ? "phases" : metric_name(metric));
}

static PlotOutcome write_drawing(const Page *page, const Sweep *sweep, int metric, int width,
                                 const char *path)
{
    Arena *arena = page->report->arena;
    PlotOutcome outcome = metric_is_phase(metric) ? phase_chart_draw(arena, sweep, width, path)
                                                  : plot_draw(arena, sweep, metric, width, path);
    if (outcome == PLOT_DRAWN) {
        fprintf(page->output, "<div class=\"%s\">%s</div>\n",
                width == WIDE_PIXELS ? "wide" : "narrow",
                strstr(io_read_text(arena, path), "<svg"));
    }
    return outcome;
}

/* Any phase's metric stands for the chart of them all. */
static void write_plot(Page *page, int number, int metric)
{
    const Report *report = page->report;
    const Sweep *sweep = report->sweeps->items[number];
    const char *path = name_plot(report, number, metric);
    PlotOutcome outcome = write_drawing(page, sweep, metric, WIDE_PIXELS, path);
    if (outcome == PLOT_DRAWN) {
        path = arena_format(report->arena, "%s/narrow.svg", tool_temporary_folder(report->arena));
        write_drawing(page, sweep, metric, NARROW_PIXELS, path);
    } else if (outcome == PLOT_NO_GNUPLOT && !page->lacks_gnuplot) {
        write_element(page, "p", "There are no plots, because gnuplot is not installed or failed.");
        page->lacks_gnuplot = true;
    }
}

static void write_answer(const Page *page, const Sweep *sweep)
{
    Arena *arena = page->report->arena;
    List sentences = findings_list(arena, sweep, &page->report->verdicts);
    List failures = findings_list_failures(arena, sweep);
    list_append_all(arena, &sentences, &failures);
    fputs("<section class=\"answer\" aria-label=\"Findings\">\n", page->output);
    list_for_each (const char, sentence, &sentences) {
        write_element(page, "p", sentence);
    }
    fputs("</section>\n", page->output);
}

static void begin_fold(const Page *page, const char *summary)
{
    fputs("<details>", page->output);
    write_element(page, "summary", summary);
}

static void write_folded_definitions(const Page *page, const char *summary, const List *definitions)
{
    if (definitions->count > 0) {
        begin_fold(page, summary);
        write_definitions(page, definitions);
        fputs("</details>\n", page->output);
    }
}

static void write_tables(const Page *page, const List *tables)
{
    list_for_each (const CaptionedTable, table, tables) {
        write_element(page, "p", table->caption);
        table_write_html(page->output, &table->table);
    }
}

static void write_folded_tables(const Page *page, const char *summary, const Sweep *sweep,
                                void (*add_tables)(Arena *, List *, const Sweep *))
{
    List tables = {0};
    add_tables(page->report->arena, &tables, sweep);
    if (tables.count > 0) {
        begin_fold(page, summary);
        write_tables(page, &tables);
        fputs("</details>\n", page->output);
    }
}

static void add_figures(Arena *arena, List *tables, const Sweep *sweep)
{
    ShownMetrics shown = sweep_shown_metrics(sweep);
    for (int i = 0; i < shown.count; i++) {
        const char *caption = sweep_caption(arena, sweep, shown.metrics[i]);
        if (shown.metrics[i] == METRIC_TIME && ladder_is_shown(sweep)) {
            caption = arena_format(arena, "%s %s", caption, ladder_legend(arena, sweep));
        }
        detail_add(tables, caption,
                   sweep_metric_table(arena, sweep, shown.metrics[i], DETAIL_INTERVALS));
    }
}

static List describe_variants(Arena *arena, const Sweep *sweep)
{
    List descriptions = {0};
    list_for_each (const Curve, curve, &sweep->curves) {
        if (curve->variant->description != NULL) {
            list_append(arena, &descriptions,
                        definition_create(arena, sweep_curve_name(arena, curve),
                                          curve->variant->description, NULL));
        }
    }
    return descriptions;
}

static void write_sweep(Page *page, int number)
{
    Arena *arena = page->report->arena;
    const Sweep *sweep = page->report->sweeps->items[number];
    fprintf(page->output, "<a id=\"experiment-%d\"></a>\n", number + 1);
    write_element(page, "h2", sweep_heading(arena, sweep));
    write_answer(page, sweep);
    write_plot(page, number, FIRST_PHASE_METRIC);
    ShownMetrics shown = sweep_shown_metrics(sweep);
    for (int i = 0; i < shown.count; i++) {
        write_plot(page, number, shown.metrics[i]);
    }
    fputs("<p class=\"note\">Bars and brackets are 95% intervals. The curves' axes are "
          "logarithmic, so a figure of 0 or less is not drawn.</p>\n",
          page->output);
    List latencies = {0};
    detail_add_latencies(arena, &latencies, sweep);
    write_tables(page, &latencies);

    List descriptions = describe_variants(arena, sweep);
    List causes = causes_list(arena, sweep);
    write_folded_definitions(page, "What each variant is", &descriptions);
    write_folded_tables(page, "The figures, with their intervals", sweep, add_figures);
    write_folded_definitions(page, "The causes for each variant, at its largest size", &causes);
    write_folded_tables(page, "The time in each phase", sweep, detail_add_phases);
    write_folded_tables(page, "The functions that grow most", sweep, detail_add_functions);
    write_folded_tables(page, "The growth of each counter", sweep, detail_add_counters);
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
    fputs("</ul>\n", page->output);
}

void html_write(FILE *output, const Report *report)
{
    const Study *study = ((const Sweep *)report->sweeps->items[0])->study;
    Page page = {output, report, false};
    fputs(HEAD, output);
    write_element(&page, "title", arena_format(report->arena, "execlab: %s", study->name));
    write_element(&page, "h1", study->title);
    if (report->sweeps->count > 1) {
        write_contents(&page);
    }
    for (int number = 0; number < report->sweeps->count; number++) {
        write_sweep(&page, number);
    }
    write_folded_definitions(&page, "Races with concurrent DDL", &report->verdicts);
    write_folded_definitions(&page, "How this was measured", &report->provenance);
    fputs("</html>\n", output);
    if (page.lacks_gnuplot) {
        tool_warn("the report has no plots, because gnuplot is not installed or failed");
    }
}
