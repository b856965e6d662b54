/* phase_chart.c: the bars are of one length, since the times can be a thousandfold apart. */
#include "bench/report/phase_chart.h"

#include "bench/report/causes.h"
#include "bench/report/sweep_tables.h"

#include <math.h>
#include <string.h>

/* In pixels, which the script's coordinates are too, from the top left. */
enum {
    MARGIN = 4,
    LINE_HEIGHT = 20,
    ROW_HEIGHT = 26,
    BAR_HEIGHT = 19,
    SWATCH_SIZE = 12,
    KEY_WIDTH = 132,
    ROOM_FOR_A_SHARE = 38,
    CHARACTERS_OF_A_TIME = 9,
};

static const double SMALLEST_SHARE_IN_KEY = 0.01;

typedef struct Chart {
    Arena *arena;
    FILE *script;
    int size;
    List curves;
    bool is_in_key[CAUSE_COUNT];
    double bar_start;
    double bar_length;
} Chart;

static double share_of(const Cause *cause, const Curve *curve, int size)
{
    double total = 0;
    for (int i = 0; i < CAUSE_COUNT; i++) {
        total += fmax(cause_time(&CAUSES[i], curve, size), 0);
    }
    return total > 0 ? fmax(cause_time(cause, curve, size), 0) / total : 0;
}

static void write_box(const Chart *chart, double left, double middle, double width, double height,
                      const char *colour)
{
    fprintf(chart->script,
            "set object rectangle from %f, %f to %f, %f fillcolor '%s' fillstyle solid noborder\n",
            left, middle - height / 2, left + width, middle + height / 2, colour);
}

static void write_text(const Chart *chart, double place, double middle, const char *style,
                       const char *text)
{
    fprintf(chart->script, "set label at %f, %f front %s ", place, middle, style);
    gnuplot_write_string(chart->script, text);
    fputc('\n', chart->script);
}

static void write_bar(const Chart *chart, const Curve *curve, double middle, int width)
{
    Arena *arena = chart->arena;
    write_text(chart, chart->bar_start - 2 * MARGIN, middle, "right",
               sweep_curve_name(arena, curve));
    double left = chart->bar_start;
    for (const Cause *cause = CAUSES; cause < CAUSES + CAUSE_COUNT; cause++) {
        double share = share_of(cause, curve, chart->size);
        double length = share * chart->bar_length;
        write_box(chart, left, middle, length, BAR_HEIGHT, cause->colour);
        if (length >= ROOM_FOR_A_SHARE) {
            write_text(chart, left + length / 2, middle,
                       cause->is_dark ? "center textcolor 'white'" : "center",
                       arena_format(arena, "%.0f%%", 100 * share));
        }
        left += length;
    }
    double time = curve_estimate(curve, chart->size, METRIC_TIME)->value / 1000;
    write_text(chart, width - MARGIN, middle, "right",
               arena_format(arena, "%s µs", table_format_count(arena, time)));
}

/* Returns how many lines it takes, and writes them only if the script is open. */
static int write_key(const Chart *chart, int width, double top)
{
    int columns = width / KEY_WIDTH;
    int count = 0;
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        int line = count / columns;
        double left = MARGIN + count % columns * KEY_WIDTH;
        double middle = top + (line + 0.5) * LINE_HEIGHT;
        if (chart->is_in_key[cause] && chart->script != NULL) {
            write_box(chart, left, middle, SWATCH_SIZE, SWATCH_SIZE, CAUSES[cause].colour);
            write_text(chart, left + SWATCH_SIZE + MARGIN, middle, "left", CAUSES[cause].name);
        }
        count += chart->is_in_key[cause];
    }
    return (count + columns - 1) / columns;
}

/* Takes the curves whose phases are known at the largest size at which any are. */
static void choose_bars(Chart *chart, const Sweep *sweep, int width)
{
    int longest = 0;
    for (int size = sweep->size_count - 1; size >= 0 && chart->curves.count == 0; size--) {
        chart->size = size;
        list_for_each (const Curve, curve, &sweep->curves) {
            if (curve_estimate(curve, size, FIRST_PHASE_METRIC) != NULL) {
                list_append(chart->arena, &chart->curves, curve);
            }
        }
    }
    list_for_each (const Curve, curve, &chart->curves) {
        longest = (int)fmax(longest, (double)strlen(sweep_curve_name(chart->arena, curve)));
        for (int cause = 0; cause < CAUSE_COUNT; cause++) {
            chart->is_in_key[cause] |=
                share_of(&CAUSES[cause], curve, chart->size) >= SMALLEST_SHARE_IN_KEY;
        }
    }
    Canvas canvas = {.width = width};
    chart->bar_start = 3 * MARGIN + width * fmin(0.4, gnuplot_share_of_width(canvas, longest));
    chart->bar_length =
        width * (1 - gnuplot_share_of_width(canvas, CHARACTERS_OF_A_TIME)) - chart->bar_start;
}

PlotOutcome phase_chart_draw(Arena *arena, const Sweep *sweep, int width, const char *path)
{
    Chart chart = {.arena = arena};
    choose_bars(&chart, sweep, width);
    if (chart.curves.count == 0) {
        return PLOT_EMPTY;
    }
    int bars_top = LINE_HEIGHT + 2 * MARGIN;
    int key_top = bars_top + chart.curves.count * ROW_HEIGHT + 2 * MARGIN;
    int height = key_top + write_key(&chart, width, 0) * LINE_HEIGHT + MARGIN;

    Drawing drawing = gnuplot_begin(arena, (Canvas){width, height});
    chart.script = drawing.script;
    fprintf(chart.script,
            "set margins 0, 0, 0, 0\nunset border\nunset tics\nunset key\n"
            "set xrange [0:%d]\nset yrange [%d:0]\n",
            width, height);
    write_text(&chart, MARGIN, LINE_HEIGHT / 2.0 + MARGIN, "left",
               arena_format(arena, "Time by phase at %.0f %s", sweep->sizes[chart.size],
                            sweep->experiment->axis_label));
    for (int i = 0; i < chart.curves.count; i++) {
        write_bar(&chart, chart.curves.items[i], bars_top + (i + 0.5) * ROW_HEIGHT, width);
    }
    write_key(&chart, width, key_top);
    fputs("plot -1\n", chart.script); /* A line out of sight, since gnuplot needs one. */
    return gnuplot_finish(arena, drawing, path);
}
