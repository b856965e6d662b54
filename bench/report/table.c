/* table.c: a sweep as a table, in plain text or Markdown. */
#include "bench/report/formats.h"
#include "engine/base/text_buffer.h"

#include <math.h>
#include <string.h>

/* Three figures at least, and no exponent. */
static const char *format_number(Arena *arena, double number)
{
    double size = fabs(number);
    return arena_format(arena, "%.*f", size >= 100 ? 0 : size >= 10 ? 1 : 2, number);
}

static const char *list_growing_counters(Arena *arena, const Sweep *sweep, const Curve *curve)
{
    TextBuffer names = text_buffer(arena);
    for (int counter = 0; counter < link_counter_count(); counter++) {
        const char *name = execlab_counter_name(counter);
        Growth growth = sweep_fit_counter(sweep, curve, counter);
        if (growth != GROWTH_CONSTANT && strcmp(name, "checkpointer_ns") != 0) {
            text_buffer_format(&names, "%s%s%s", names.length == 0 ? "" : ", ", name,
                               growth == GROWTH_QUADRATIC ? " (quadratic)" : "");
        }
    }
    return names.length == 0 ? "none" : names.data;
}

static List heading_cells(Arena *arena, const Sweep *sweep)
{
    List cells = {0};
    list_append(arena, &cells, "variant");
    for (int size = 0; size < sweep->size_count; size++) {
        list_append(arena, &cells,
                    arena_format(arena, "%.0f%s", sweep->sizes[size], sweep->experiment->unit));
    }
    list_append(arena, &cells, "ratio");
    list_append(arena, &cells, "ns/added");
    list_append(arena, &cells, "counters that still grow");
    return cells;
}

static List curve_cells(Arena *arena, const Sweep *sweep, const Curve *curve)
{
    List cells = {0};
    list_append(arena, &cells,
                arena_format(arena, "%s%s", curve->variant->name,
                             curve->is_marked_unsafe ? " (unsafe)" : ""));
    for (int size = 0; size < sweep->size_count; size++) {
        const Measurement *measurement = &curve->measurements[size];
        const char *time = format_number(arena, measurement->nanoseconds.value / 1000);
        list_append(arena, &cells, measurement->round_count > 0 ? time : "-");
    }

    int first;
    int last;
    bool has_range = sweep_measured_range(sweep, curve, &first, &last) && first < last;
    const char *summary[] = {"-", "-", "-"};
    if (has_range) {
        double before = curve->measurements[first].nanoseconds.value;
        double after = curve->measurements[last].nanoseconds.value;
        summary[0] =
            before > 0 ? arena_format(arena, "%sx", format_number(arena, after / before)) : "-";
        summary[1] =
            format_number(arena, (after - before) / (sweep->sizes[last] - sweep->sizes[first]));
    }
    if (has_range && curve->measurements[last].has_counters) {
        summary[2] = list_growing_counters(arena, sweep, curve);
    }
    for (int i = 0; i < ARRAY_LENGTH(summary); i++) {
        list_append(arena, &cells, summary[i]);
    }
    return cells;
}

/* Names at the two ends are set to the left, and the numbers between them to the right. */
static void write_plain_row(FILE *output, const List *cells, const int *widths)
{
    int last = cells->count - 1;
    for (int i = 0; i < last; i++) {
        fprintf(output, "%*s  ", i == 0 ? -widths[i] : widths[i], (const char *)cells->items[i]);
    }
    fprintf(output, "%s\n", (const char *)cells->items[last]);
}

static void write_markdown_text(FILE *output, const char *text)
{
    for (; *text != '\0'; text++) {
        fprintf(output, "%s%c", strchr("\\|<>&*`[]", *text) != NULL ? "\\" : "", *text);
    }
}

static void write_markdown_row(FILE *output, const List *cells, bool is_heading)
{
    list_for_each (const char, cell, cells) {
        fputs("| ", output);
        write_markdown_text(output, cell);
        fputc(' ', output);
    }
    fputs("|\n", output);
    for (int i = 0; is_heading && i < cells->count; i++) {
        bool is_last = i == cells->count - 1;
        fputs(i == 0 ? "| --- " : is_last ? "| --- |\n" : "| ---: ", output);
    }
}

static void write_caption(Arena *arena, FILE *output, const Sweep *sweep, bool is_markdown)
{
    const Experiment *experiment = sweep->experiment;
    const char *caption = arena_format(
        arena,
        "%s/%s: %s\nMicroseconds per operation by %s: the median of %d rounds, %d client%s, %s.\n"
        "The ratio, and the nanoseconds for each one added, compare the last size with the "
        "first.\n\n",
        sweep->study->name, experiment->name, experiment->title, experiment->axis_label,
        sweep->rounds, sweep->clients, sweep->clients == 1 ? "" : "s",
        sweep->options->postgres != NULL ? "over a socket" : "in process");
    if (is_markdown) {
        write_markdown_text(output, caption);
    } else {
        fputs(caption, output);
    }
}

void report_write_table(Arena *arena, FILE *output, const Sweep *sweep, bool is_markdown)
{
    int row_count = 1 + sweep->curves.count;
    List *rows = ARENA_NEW_ARRAY(arena, List, row_count);
    rows[0] = heading_cells(arena, sweep);
    int *widths = ARENA_NEW_ARRAY(arena, int, rows[0].count);
    for (int row = 0; row < row_count; row++) {
        if (row > 0) {
            rows[row] = curve_cells(arena, sweep, sweep->curves.items[row - 1]);
        }
        for (int i = 0; i < rows[row].count; i++) {
            widths[i] = (int)fmax(widths[i], (double)strlen(rows[row].items[i]));
        }
    }

    write_caption(arena, output, sweep, is_markdown);
    for (int row = 0; row < row_count; row++) {
        if (is_markdown) {
            write_markdown_row(output, &rows[row], row == 0);
        } else {
            write_plain_row(output, &rows[row], widths);
        }
    }
    fputc('\n', output);
}
