#include "bench/report/plot.h"

#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "bench/report/figures.h"
#include "bench/report/findings.h"
#include "engine/base/text_buffer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In pixels. */
enum {
    WIDEST_FOR_SMALL_FONT = 600,
    LEAST_HEIGHT = 400,
    FRAME_HEIGHT = 100,
    LABEL_HEIGHT = 15,

    /* For the chart of phases, whose coordinates are pixels too, from the top left. */
    MARGIN = 4,
    LINE_HEIGHT = 20,
    ROW_HEIGHT = 26,
    BAR_HEIGHT = 19,
    SWATCH_SIZE = 12,
    KEY_WIDTH = 132,
    ROOM_FOR_A_SHARE = 38,
    CHARACTERS_OF_A_TIME = 9,
};

typedef struct Plot {
    Arena *arena;
    int metric;
    int width; /* In pixels, as is the height. */
    int height;
    const char *script_path;
    FILE *script; /* NULL until there is something to draw. */

    double lowest; /* For curves: the ends of the axis of values. */
    double highest;

    int size; /* From here on, for the chart of phases. */
    List curves;
    bool is_in_key[CAUSE_COUNT];
    double bar_start;
    double bar_length; /* The same for all, since the times can be a thousandfold apart. */
} Plot;

static int font_size(const Plot *plot)
{
    return plot->width <= WIDEST_FOR_SMALL_FONT ? 12 : 14;
}

static void begin_script(Plot *plot)
{
    plot->script_path =
        arena_format(plot->arena, "%s/plot.gnuplot", tool_temporary_folder(plot->arena));
    plot->script = io_begin(plot->script_path);
    fprintf(plot->script,
            "set encoding utf8\nset terminal svg size %d,%d dynamic noenhanced "
            "font 'sans-serif,%d' background 'white'\n",
            plot->width, plot->height, font_size(plot));
}

/* Users' text, all in octal escapes: gnuplot misreads a doubled quote at the start of a string. */
static void write_string(FILE *script, const char *text)
{
    fputc('"', script);
    for (const unsigned char *byte = (const unsigned char *)text; *byte != '\0'; byte++) {
        fprintf(script, "\\%03o", *byte < ' ' ? ' ' : *byte);
    }
    fputc('"', script);
}

/* About how much of the width that many characters take. */
static double share_of_width(const Plot *plot, int characters)
{
    return 0.56 * font_size(plot) * characters / plot->width;
}

/* Okabe and Ito's palette, which colour-blind readers can tell apart, less its yellow. */
static const char *const COLOURS[] = {"#D55E00", "#0072B2", "#E69F00", "#3A9BD0",
                                      "#CC79A7", "#7F7F7F", "#000000", "#009E73"};

/* gnuplot's filled and hollow shapes. There are not as many as colours, so the pairs differ. */
static const int MARKS[] = {7, 5, 9, 13, 11, 6, 4};

/* Curves are set apart sideways by this share of the axis in all, so that none hides another. */
static const double SPREAD = 0.04;

/* A log axis has no zero, so size 0 is drawn one step to the left of the next. */
static double place_of_size(const Sweep *sweep, int size)
{
    if (sweep->sizes[size] > 0) {
        return sweep->sizes[size];
    }
    if (sweep->size_count < 3) {
        return sweep->size_count == 2 ? sweep->sizes[1] / 10 : 1;
    }
    return sweep->sizes[1] * sweep->sizes[1] / sweep->sizes[2];
}

/* The factor that moves a point along the log axis by a share of its length. */
static double shift_by(const Sweep *sweep, double share)
{
    double length = place_of_size(sweep, sweep->size_count - 1) / place_of_size(sweep, 0);
    return pow(fmax(length, 2), share);
}

static void choose_value_range(Plot *plot, const Sweep *sweep)
{
    plot->lowest = INFINITY;
    list_for_each (const Point, point, &sweep->points) {
        const Estimate *estimate = curve_estimate(point->curve, point->size, plot->metric);
        if (estimate != NULL && estimate->value > 0) {
            double value = figures_shown_value(plot->metric, estimate->value);
            plot->lowest = fmin(plot->lowest, value / 2);
            plot->highest = fmax(plot->highest, value * 2);
        }
    }
}

/* Every power of ten, with 2 and 5 between them where there is room. */
static void write_value_ticks(FILE *script, const Plot *plot)
{
    static const int MULTIPLES[] = {1, 2, 5};
    int multiple_count = plot->highest / plot->lowest < 1e4 ? ARRAY_LENGTH(MULTIPLES) : 1;
    const char *separator = "set ytics nomirror (";
    for (int power = (int)floor(log10(plot->lowest)); power <= log10(plot->highest); power++) {
        for (int i = 0; i < multiple_count; i++) {
            double tick = MULTIPLES[i] * pow(10, power);
            fprintf(script, "%s'%.10g' %e", separator, tick, tick);
            separator = ", ";
        }
    }
    fputs(")\n", script);
}

static void write_axes(FILE *script, const Plot *plot, const Sweep *sweep)
{
    fputs("set logscale xy\nset border 3\nset grid linetype 1 linecolor '#e4e4e4'\n"
          "set errorbars 0.5 linewidth 1 dashtype 1\nunset key\nset xlabel ",
          script);
    write_string(script, sweep->experiment->axis_label);
    fputs("\nset label at screen 0, 1 offset 0.5, -0.9 ", script);
    write_string(script, figures_metric_label(plot->arena, plot->metric));
    fprintf(script, "\nset yrange [%e:%e]\nset xrange [%e:%e]\n", plot->lowest, plot->highest,
            place_of_size(sweep, 0) / shift_by(sweep, SPREAD),
            place_of_size(sweep, sweep->size_count - 1) * shift_by(sweep, SPREAD));
    write_value_ticks(script, plot);
    for (int size = 0; size < sweep->size_count; size++) {
        fprintf(script, "%s'%.0f' %e", size == 0 ? "set xtics nomirror (" : ", ",
                sweep->sizes[size], place_of_size(sweep, size));
    }
    fputs(")\n", script);
}

/* Where a curve ends, and where its name goes. The heights are shares of the axis. */
typedef struct CurveLabel {
    const char *text;
    const char *colour;
    double end_place; /* 0 if the curve has no point to draw. */
    double end_height;
    double height;
} CurveLabel;

static CurveLabel write_data(FILE *script, const Plot *plot, const Sweep *sweep, int number)
{
    int metric = plot->metric;
    CurveLabel label = {.colour = COLOURS[number % ARRAY_LENGTH(COLOURS)]};
    double shift = shift_by(sweep, SPREAD * ((number + 0.5) / sweep->curves.count - 0.5));
    fprintf(script, "$curve%d << END\n", number);
    for (int size = 0; size < sweep->size_count; size++) {
        const Estimate *estimate = curve_estimate(sweep->curves.items[number], size, metric);
        if (estimate != NULL && estimate->value > 0) {
            double value = figures_shown_value(metric, estimate->value);
            label.end_place = place_of_size(sweep, size) * shift;
            label.end_height = log(value / plot->lowest) / log(plot->highest / plot->lowest);
            fprintf(script, "%e %e %e %e\n", label.end_place, value,
                    fmax(figures_shown_value(metric, estimate->low), plot->lowest),
                    figures_shown_value(metric, estimate->high));
        }
    }
    fputs("END\n", script);
    return label;
}

static int compare_labels(const void *left, const void *right)
{
    double difference =
        ((const CurveLabel *)left)->end_height - ((const CurveLabel *)right)->end_height;
    return (difference > 0) - (difference < 0);
}

/* Pushes the labels up until none overlaps the one below, then back down from the top. */
static void write_labels(FILE *script, CurveLabel *labels, int count, double gap)
{
    qsort(labels, count, sizeof(CurveLabel), compare_labels);
    for (int i = 0; i < count; i++) {
        labels[i].height = fmax(labels[i].end_height, i > 0 ? labels[i - 1].height + gap : gap / 2);
    }
    for (int i = count - 1; i >= 0; i--) {
        CurveLabel *label = &labels[i];
        label->height = fmin(label->height, i < count - 1 ? labels[i + 1].height - gap : 1);
        fprintf(script, "set label at graph 1.05, %f textcolor '%s' ", label->height,
                label->colour);
        write_string(script, label->text);
        fputc('\n', script);
        if (label->end_place > 0) {
            fprintf(script,
                    "set arrow from first %e, graph %f to graph 1.04, %f nohead linewidth 0.7 "
                    "dashtype 3 linecolor '%s'\n",
                    label->end_place, label->end_height, label->height, label->colour);
        }
    }
}

static void draw_curves(Arena *arena, Plot *plot, const Sweep *sweep)
{
    choose_value_range(plot, sweep);
    if (plot->highest == 0) {
        return;
    }
    plot->height = (int)fmax(LEAST_HEIGHT, FRAME_HEIGHT + 2 * LABEL_HEIGHT * sweep->curves.count);
    begin_script(plot);
    FILE *script = plot->script;
    write_axes(script, plot, sweep);

    int count = sweep->curves.count;
    CurveLabel *labels = ARENA_NEW_ARRAY(arena, CurveLabel, count);
    TextBuffer plots = text_buffer(arena);
    int longest = 0;
    for (int i = 0; i < count; i++) {
        const Curve *curve = sweep->curves.items[i];
        labels[i] = write_data(script, plot, sweep, i);
        labels[i].text = arena_format(arena, "%s%s", figures_curve_name(arena, curve),
                                      labels[i].end_place > 0 ? "" : ": none");
        longest = (int)fmax(longest, (double)strlen(labels[i].text));
        if (labels[i].end_place > 0) {
            text_buffer_format(&plots,
                               "%s$curve%d with yerrorlines linewidth 2 linecolor '%s' dashtype %d "
                               "pointtype %d pointsize 0.6",
                               plots.length == 0 ? "" : ", ", i, labels[i].colour,
                               1 + i / ARRAY_LENGTH(COLOURS), MARKS[i % ARRAY_LENGTH(MARKS)]);
        }
    }
    double label_width = fmin(0.45, 0.04 + share_of_width(plot, longest));
    fprintf(script, "set tmargin 2.2\nset rmargin at screen %f\n", 1 - label_width);
    write_labels(script, labels, count, (double)LABEL_HEIGHT / (plot->height - FRAME_HEIGHT));
    fprintf(script, "plot %s\n", plots.data);
}

static const double SMALLEST_SHARE_IN_KEY = 0.01;

static double share_of(const Cause *cause, const Curve *curve, int size)
{
    double total = 0;
    for (int i = 0; i < CAUSE_COUNT; i++) {
        total += fmax(findings_cause_time(&CAUSES[i], curve, size), 0);
    }
    return total > 0 ? fmax(findings_cause_time(cause, curve, size), 0) / total : 0;
}

static void write_box(const Plot *plot, double left, double middle, double width, double height,
                      const char *colour)
{
    fprintf(plot->script,
            "set object rectangle from %f, %f to %f, %f fillcolor '%s' fillstyle solid noborder\n",
            left, middle - height / 2, left + width, middle + height / 2, colour);
}

static void write_text(const Plot *plot, double place, double middle, const char *style,
                       const char *text)
{
    fprintf(plot->script, "set label at %f, %f front %s ", place, middle, style);
    write_string(plot->script, text);
    fputc('\n', plot->script);
}

static void write_bar(const Plot *plot, const Curve *curve, double middle)
{
    Arena *arena = plot->arena;
    write_text(plot, plot->bar_start - 2 * MARGIN, middle, "right",
               figures_curve_name(arena, curve));
    double left = plot->bar_start;
    for (const Cause *cause = CAUSES; cause < CAUSES + CAUSE_COUNT; cause++) {
        double share = share_of(cause, curve, plot->size);
        double length = share * plot->bar_length;
        write_box(plot, left, middle, length, BAR_HEIGHT, cause->colour);
        if (length >= ROOM_FOR_A_SHARE) {
            write_text(plot, left + length / 2, middle,
                       cause->is_dark ? "center textcolor 'white'" : "center",
                       arena_format(arena, "%.0f%%", 100 * share));
        }
        left += length;
    }
    double time = curve_estimate(curve, plot->size, METRIC_TIME)->value / 1000;
    write_text(plot, plot->width - MARGIN, middle, "right",
               arena_format(arena, "%s µs", table_format_count(arena, time)));
}

/* Returns how many lines it takes, and writes them only if the script is open. */
static int write_key(const Plot *plot, double top)
{
    int columns = plot->width / KEY_WIDTH;
    int count = 0;
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        int line = count / columns;
        double left = MARGIN + count % columns * KEY_WIDTH;
        double middle = top + (line + 0.5) * LINE_HEIGHT;
        if (plot->is_in_key[cause] && plot->script != NULL) {
            write_box(plot, left, middle, SWATCH_SIZE, SWATCH_SIZE, CAUSES[cause].colour);
            write_text(plot, left + SWATCH_SIZE + MARGIN, middle, "left", CAUSES[cause].name);
        }
        count += plot->is_in_key[cause];
    }
    return (count + columns - 1) / columns;
}

/* Takes the curves whose phases are known at the largest size at which any are. */
static void choose_bars(Plot *plot, const Sweep *sweep)
{
    int longest = 0;
    for (int size = sweep->size_count - 1; size >= 0 && plot->curves.count == 0; size--) {
        plot->size = size;
        list_for_each (const Curve, curve, &sweep->curves) {
            if (curve_estimate(curve, size, FIRST_PHASE_METRIC) != NULL) {
                list_append(plot->arena, &plot->curves, curve);
            }
        }
    }
    list_for_each (const Curve, curve, &plot->curves) {
        longest = (int)fmax(longest, (double)strlen(figures_curve_name(plot->arena, curve)));
        for (int cause = 0; cause < CAUSE_COUNT; cause++) {
            plot->is_in_key[cause] |=
                share_of(&CAUSES[cause], curve, plot->size) >= SMALLEST_SHARE_IN_KEY;
        }
    }
    int width = plot->width;
    plot->bar_start = 3 * MARGIN + width * fmin(0.4, share_of_width(plot, longest));
    plot->bar_length = width * (1 - share_of_width(plot, CHARACTERS_OF_A_TIME)) - plot->bar_start;
}

static void draw_phases(Arena *arena, Plot *plot, const Sweep *sweep)
{
    choose_bars(plot, sweep);
    if (plot->curves.count == 0) {
        return;
    }
    int bars_top = LINE_HEIGHT + 2 * MARGIN;
    int key_top = bars_top + plot->curves.count * ROW_HEIGHT + 2 * MARGIN;
    plot->height = key_top + write_key(plot, 0) * LINE_HEIGHT + MARGIN;

    begin_script(plot);
    fprintf(plot->script,
            "set margins 0, 0, 0, 0\nunset border\nunset tics\nunset key\n"
            "set xrange [0:%d]\nset yrange [%d:0]\n",
            plot->width, plot->height);
    write_text(plot, MARGIN, LINE_HEIGHT / 2.0 + MARGIN, "left",
               arena_format(arena, "Time by phase at %.0f %s", sweep->sizes[plot->size],
                            sweep->experiment->axis_label));
    for (int i = 0; i < plot->curves.count; i++) {
        write_bar(plot, plot->curves.items[i], bars_top + (i + 0.5) * ROW_HEIGHT);
    }
    write_key(plot, key_top);
    fputs("plot -1\n", plot->script); /* A line out of sight, since gnuplot needs one. */
}

PlotOutcome plot_draw(Arena *arena, const Sweep *sweep, int metric, int width, const char *path)
{
    Plot plot = {.arena = arena, .metric = metric, .width = width};
    if (metric_is_phase(metric)) {
        draw_phases(arena, &plot, sweep);
    } else {
        draw_curves(arena, &plot, sweep);
    }
    if (plot.script == NULL) {
        return PLOT_EMPTY;
    }
    io_finish(plot.script, plot.script_path);
    List command = {0};
    io_append_words(arena, &command, "gnuplot", "--default-settings", plot.script_path, NULL);
    if (io_run(arena, &command, path) != 0) {
        unlink(path);
        return PLOT_NO_GNUPLOT;
    }
    return PLOT_DRAWN;
}
