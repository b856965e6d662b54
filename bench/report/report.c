#include "bench/report/report.h"

#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "bench/races/study_verdicts.h"
#include "bench/report/csv.h"
#include "bench/report/figures.h"
#include "bench/report/findings.h"
#include "bench/report/plot.h"
#include "engine/base/text_buffer.h"
#include "frontend/execlab.h"
#include "frontend/shell_word.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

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

#ifdef NDEBUG
static const char BUILD[] = "release";
#else
static const char BUILD[] = "with assertions, so its times mean little";
#endif

enum {
    WIDE_PIXELS = 900,
    NARROW_PIXELS = 400, /* A phone gets a drawing of its own, so that the text stays readable. */
};

/* report.html, which needs no other file, as it is being written. */
typedef struct HtmlPage {
    Arena *arena;
    const char *folder;
    const List *sweeps;
    List provenance; /* Definition, as are the verdicts: a variant's name, and a sentence. */
    List verdicts;
    FILE *output;
    bool lacks_gnuplot;
} HtmlPage;

static void write_element(const HtmlPage *page, const char *tag, const char *text)
{
    fprintf(page->output, "<%s>", tag);
    table_escape_html(page->output, text);
    fprintf(page->output, "</%s>\n", tag);
}

/* The number keeps apart two names that differ only in what a file name cannot hold. */
static const char *name_plot(const HtmlPage *page, int number, int metric)
{
    const Sweep *sweep = page->sweeps->items[number];
    char *name = arena_format(page->arena, "%.60s", sweep->experiment->name);
    for (char *character = name; *character != '\0'; character++) {
        *character = isalnum((unsigned char)*character) ? *character : '-';
    }
    return arena_format(page->arena, "%s/%d-%s-%s.svg", page->folder, number + 1, name,
                        metric_is_phase(metric) ? "phases" : metric_name(metric));
}

static PlotOutcome write_drawing(const HtmlPage *page, const Sweep *sweep, int metric, int width,
                                 const char *path)
{
    PlotOutcome outcome = plot_draw(page->arena, sweep, metric, width, path);
    if (outcome == PLOT_DRAWN) {
        fprintf(page->output, "<div class=\"%s\">%s</div>\n",
                width == WIDE_PIXELS ? "wide" : "narrow",
                strstr(io_read_text(page->arena, path), "<svg"));
    }
    return outcome;
}

/* Leaves the wide drawing in the report's folder, and copies both into the page. */
static void write_plot(HtmlPage *page, int number, int metric)
{
    const Sweep *sweep = page->sweeps->items[number];
    const char *path = name_plot(page, number, metric);
    PlotOutcome outcome = write_drawing(page, sweep, metric, WIDE_PIXELS, path);
    if (outcome == PLOT_DRAWN) {
        path = arena_format(page->arena, "%s/narrow.svg", tool_temporary_folder(page->arena));
        write_drawing(page, sweep, metric, NARROW_PIXELS, path);
    } else if (outcome == PLOT_NO_GNUPLOT && !page->lacks_gnuplot) {
        write_element(page, "p", "There are no plots, because gnuplot is not installed or failed.");
        page->lacks_gnuplot = true;
    }
}

static void write_answer(const HtmlPage *page, const Sweep *sweep)
{
    List sentences = findings_list(page->arena, sweep, &page->verdicts);
    fputs("<section class=\"answer\" aria-label=\"Findings\">\n", page->output);
    list_for_each (const char, sentence, &sentences) {
        write_element(page, "p", sentence);
    }
    fputs("</section>\n", page->output);
}

static void write_folded_definitions(const HtmlPage *page, const char *summary,
                                     const List *definitions)
{
    if (definitions->count == 0) {
        return;
    }
    fputs("<details>", page->output);
    write_element(page, "summary", summary);
    fputs("<dl>\n", page->output);
    list_for_each (const Definition, definition, definitions) {
        write_element(page, "dt", definition->name);
        write_element(page, "dd", definition->value);
    }
    fputs("</dl>\n</details>\n", page->output);
}

/* They are folded under the summary, unless that is NULL. */
static void write_tables(const HtmlPage *page, const char *summary, const Sweep *sweep,
                         void (*add_tables)(Arena *, List *, const Sweep *))
{
    List tables = {0};
    add_tables(page->arena, &tables, sweep);
    bool is_folded = summary != NULL && tables.count > 0;
    if (is_folded) {
        fputs("<details>", page->output);
        write_element(page, "summary", summary);
    }
    list_for_each (const Table, table, &tables) {
        write_element(page, "p", table->caption);
        table_write_html(page->output, table);
    }
    fputs(is_folded ? "</details>\n" : "", page->output);
}

static void add_figures(Arena *arena, List *tables, const Sweep *sweep)
{
    figures_add_metrics(arena, tables, sweep, DETAIL_INTERVALS);
}

static void write_sweep(HtmlPage *page, int number)
{
    Arena *arena = page->arena;
    const Sweep *sweep = page->sweeps->items[number];
    fprintf(page->output, "<a id=\"experiment-%d\"></a>\n", number + 1);
    write_element(page, "h2", figures_heading(arena, sweep));
    write_answer(page, sweep);
    write_plot(page, number, FIRST_PHASE_METRIC);
    int metrics[METRIC_COUNT];
    int count = figures_shown_metrics(sweep, metrics);
    for (int i = 0; i < count; i++) {
        write_plot(page, number, metrics[i]);
    }
    fputs("<p class=\"note\">Bars and brackets are 95% intervals. The curves' axes are "
          "logarithmic, so a figure of 0 or less is not drawn.</p>\n",
          page->output);
    write_tables(page, NULL, sweep, figures_add_latencies);

    List descriptions = {0};
    list_for_each (const Curve, curve, &sweep->curves) {
        if (curve->variant->description != NULL) {
            definition_add(arena, &descriptions, figures_curve_name(arena, curve),
                           curve->variant->description);
        }
    }
    List causes = findings_list_causes(arena, sweep);
    write_folded_definitions(page, "What each variant is", &descriptions);
    write_tables(page, "The figures, with their intervals", sweep, add_figures);
    write_folded_definitions(page, "The causes for each variant, at its largest size", &causes);
    write_tables(page, "The time in each phase", sweep, figures_add_phases);
    write_tables(page, "The functions that grow most", sweep, figures_add_functions);
    write_tables(page, "The growth of each counter", sweep, figures_add_counters);
}

static void write_contents(const HtmlPage *page)
{
    fputs("<ul>\n", page->output);
    for (int number = 0; number < page->sweeps->count; number++) {
        fprintf(page->output, "<li><a href=\"#experiment-%d\">", number + 1);
        table_escape_html(page->output, figures_heading(page->arena, page->sweeps->items[number]));
        fputs("</a>\n", page->output);
    }
    fputs("</ul>\n", page->output);
}

static void write_page(HtmlPage *page)
{
    const Study *study = ((const Sweep *)page->sweeps->items[0])->study;
    fputs(HEAD, page->output);
    write_element(page, "title", arena_format(page->arena, "execlab: %s", study->name));
    write_element(page, "h1", study->title);
    if (page->sweeps->count > 1) {
        write_contents(page);
    }
    for (int number = 0; number < page->sweeps->count; number++) {
        write_sweep(page, number);
    }
    write_folded_definitions(page, "Races with concurrent DDL", &page->verdicts);
    write_folded_definitions(page, "How this was measured", &page->provenance);
    fputs("</html>\n", page->output);
    if (page->lacks_gnuplot) {
        tool_warn("the report has no plots, because gnuplot is not installed or failed");
    }
}

static const char *describe_machine(Arena *arena)
{
    char processor[256] = "unknown processor";
    FILE *file = fopen("/proc/cpuinfo", "r");
    if (file != NULL) {
        bool is_found = false;
        for (char line[BUFSIZ]; !is_found && fgets(line, sizeof(line), file) != NULL;) {
            is_found = sscanf(line, "model name : %255[^\n]", processor) == 1;
        }
        fclose(file);
    }
    struct utsname system;
    uname(&system);
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return arena_format(arena, "%s, %ld cores, %.0f GiB, %s %s", processor,
                        sysconf(_SC_NPROCESSORS_ONLN), memory / (1 << 30), system.sysname,
                        system.release);
}

static const char *describe_command(Arena *arena, const List *arguments)
{
    TextBuffer command = text_buffer(arena);
    text_buffer_append(&command, "execlab-bench");
    list_for_each (const char, word, arguments) {
        text_buffer_format(&command, " %s", shell_word(arena, word));
    }
    return command.data;
}

/* What a reader needs to repeat a sweep, as Definitions. */
static List describe_provenance(Arena *arena, const SweepOptions *options, const List *arguments)
{
    char date[sizeof("YYYY-MM-DD")];
    time_t now = time(NULL);
    strftime(date, sizeof(date), "%Y-%m-%d", gmtime(&now));

    List facts = {0};
    definition_add(arena, &facts, "Command", describe_command(arena, arguments));
    definition_add(arena, &facts, "Seed", arena_format(arena, "%" PRIu64, options->seed));
    definition_add(arena, &facts, "Version", execlab_version());
    definition_add(arena, &facts, "Commit",
                   EXECLAB_COMMIT[0] != '\0' ? EXECLAB_COMMIT : "not known");
    definition_add(arena, &facts, "Build", BUILD);
    definition_add(arena, &facts, "Machine", describe_machine(arena));
    definition_add(arena, &facts, "Date", arena_copy_string(arena, date));
    list_for_each (const Peer, peer, &options->peers) {
        const char *name =
            peer->name != NULL ? arena_format(arena, "PostgreSQL of %s", peer->name) : "PostgreSQL";
        definition_add(arena, &facts, name, peer->version != NULL ? peer->version : "not known");
    }
    return facts;
}

void report_write_results(Arena *arena, const char *folder, const List *sweeps)
{
    const char *path = arena_format(arena, "%s/results.csv", folder);
    FILE *file = io_begin(path);
    csv_write_header(file);
    list_for_each (const Sweep, sweep, sweeps) {
        csv_write_sweep(arena, file, sweep);
    }
    io_finish(file, path);
}

void report_write(Arena *arena, const char *folder, const List *sweeps, const List *arguments)
{
    const Sweep *first = sweeps->items[0];
    HtmlPage page = {.arena = arena, .folder = folder, .sweeps = sweeps};
    page.provenance = describe_provenance(arena, first->options, arguments);
    page.verdicts = study_verdicts_gather(arena, sweeps, folder);

    const char *path = arena_format(arena, "%s/report.txt", folder);
    FILE *mail = io_begin(path);
    writeup_mail(arena, mail, sweeps, &page.verdicts, &page.provenance);
    io_finish(mail, path);

    path = arena_format(arena, "%s/report.html", folder);
    page.output = io_begin(path);
    write_page(&page);
    io_finish(page.output, path);
    fprintf(stderr, "Wrote %s/report.html, report.txt and results.csv.\n", folder);
}
