#include "bench/report/plot.h"

#include "bench/report/sweep_tables.h"
#include "engine/base/text_buffer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In pixels. */
enum {
    LEAST_HEIGHT = 400,
    FRAME_HEIGHT = 100,
    LINE_HEIGHT = 15,
};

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

typedef struct Extent {
    double lowest;
    double highest;
} Extent;

static Extent measure_extent(const Sweep *sweep, int metric)
{
    Extent extent = {INFINITY, 0};
    list_for_each (const Curve, curve, &sweep->curves) {
        for (int size = 0; size < sweep->size_count; size++) {
            const Estimate *estimate = curve_estimate(curve, size, metric);
            if (estimate != NULL && estimate->value > 0) {
                extent.lowest = fmin(extent.lowest, sweep_shown_value(metric, estimate->value));
                extent.highest = fmax(extent.highest, sweep_shown_value(metric, estimate->value));
            }
        }
    }
    return (Extent){extent.lowest / 2, extent.highest * 2};
}

/* Every power of ten, with 2 and 5 between them where there is room. */
static void write_value_ticks(FILE *script, Extent extent)
{
    static const int MULTIPLES[] = {1, 2, 5};
    int multiple_count = extent.highest / extent.lowest < 1e4 ? ARRAY_LENGTH(MULTIPLES) : 1;
    const char *separator = "set ytics nomirror (";
    for (int power = (int)floor(log10(extent.lowest)); power <= log10(extent.highest); power++) {
        for (int i = 0; i < multiple_count; i++) {
            double tick = MULTIPLES[i] * pow(10, power);
            fprintf(script, "%s'%.10g' %e", separator, tick, tick);
            separator = ", ";
        }
    }
    fputs(")\n", script);
}

static void write_axes(FILE *script, Arena *arena, const Sweep *sweep, int metric, Extent extent)
{
    fputs("set logscale xy\nset border 3\nset grid linetype 1 linecolor '#e4e4e4'\n"
          "set errorbars 0.5 linewidth 1 dashtype 1\nunset key\nset xlabel ",
          script);
    gnuplot_write_string(script, sweep->experiment->axis_label);
    fputs("\nset label at screen 0, 1 offset 0.5, -0.9 ", script);
    gnuplot_write_string(script, sweep_metric_label(arena, metric));
    fprintf(script, "\nset yrange [%e:%e]\nset xrange [%e:%e]\n", extent.lowest, extent.highest,
            place_of_size(sweep, 0) / shift_by(sweep, SPREAD),
            place_of_size(sweep, sweep->size_count - 1) * shift_by(sweep, SPREAD));
    write_value_ticks(script, extent);
    for (int size = 0; size < sweep->size_count; size++) {
        fprintf(script, "%s'%.0f' %e", size == 0 ? "set xtics nomirror (" : ", ",
                sweep->sizes[size], place_of_size(sweep, size));
    }
    fputs(")\n", script);
}

/* Where a curve ends, and where its name goes. The heights are shares of the axis. */
typedef struct Label {
    const char *text;
    const char *colour;
    double end_place; /* 0 if the curve has no point to draw. */
    double end_height;
    double height;
} Label;

static Label write_data(FILE *script, const Sweep *sweep, int number, int metric, Extent extent)
{
    Label label = {.colour = COLOURS[number % ARRAY_LENGTH(COLOURS)]};
    double shift = shift_by(sweep, SPREAD * ((number + 0.5) / sweep->curves.count - 0.5));
    fprintf(script, "$curve%d << END\n", number);
    for (int size = 0; size < sweep->size_count; size++) {
        const Estimate *estimate = curve_estimate(sweep->curves.items[number], size, metric);
        if (estimate != NULL && estimate->value > 0) {
            double value = sweep_shown_value(metric, estimate->value);
            label.end_place = place_of_size(sweep, size) * shift;
            label.end_height = log(value / extent.lowest) / log(extent.highest / extent.lowest);
            fprintf(script, "%e %e %e %e\n", label.end_place, value,
                    fmax(sweep_shown_value(metric, estimate->low), extent.lowest),
                    sweep_shown_value(metric, estimate->high));
        }
    }
    fputs("END\n", script);
    return label;
}

static int compare_labels(const void *left, const void *right)
{
    double difference = ((const Label *)left)->end_height - ((const Label *)right)->end_height;
    return (difference > 0) - (difference < 0);
}

/* Pushes the labels up until none overlaps the one below, then back down from the top. */
static void write_labels(FILE *script, Label *labels, int count, double gap)
{
    qsort(labels, count, sizeof(Label), compare_labels);
    for (int i = 0; i < count; i++) {
        labels[i].height = fmax(labels[i].end_height, i > 0 ? labels[i - 1].height + gap : gap / 2);
    }
    for (int i = count - 1; i >= 0; i--) {
        Label *label = &labels[i];
        label->height = fmin(label->height, i < count - 1 ? labels[i + 1].height - gap : 1);
        fprintf(script, "set label at graph 1.05, %f textcolor '%s' ", label->height,
                label->colour);
        gnuplot_write_string(script, label->text);
        fputc('\n', script);
        if (label->end_place > 0) {
            fprintf(script,
                    "set arrow from first %e, graph %f to graph 1.04, %f nohead linewidth 0.7 "
                    "dashtype 3 linecolor '%s'\n",
                    label->end_place, label->end_height, label->height, label->colour);
        }
    }
}

static void write_curves(FILE *script, Arena *arena, const Sweep *sweep, int metric, Extent extent,
                         Canvas canvas)
{
    int count = sweep->curves.count;
    Label *labels = ARENA_NEW_ARRAY(arena, Label, count);
    TextBuffer plots = text_buffer(arena);
    int longest = 0;
    for (int i = 0; i < count; i++) {
        const Curve *curve = sweep->curves.items[i];
        labels[i] = write_data(script, sweep, i, metric, extent);
        labels[i].text = arena_format(arena, "%s%s", sweep_curve_name(arena, curve),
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
    double label_width = fmin(0.45, 0.04 + gnuplot_share_of_width(canvas, longest));
    fprintf(script, "set tmargin 2.2\nset rmargin at screen %f\n", 1 - label_width);
    write_labels(script, labels, count, (double)LINE_HEIGHT / (canvas.height - FRAME_HEIGHT));
    fprintf(script, "plot %s\n", plots.data);
}

PlotOutcome plot_draw(Arena *arena, const Sweep *sweep, int metric, int width, const char *path)
{
    Extent extent = measure_extent(sweep, metric);
    if (extent.highest == 0) {
        return PLOT_EMPTY;
    }
    int height = (int)fmax(LEAST_HEIGHT, FRAME_HEIGHT + 2 * LINE_HEIGHT * sweep->curves.count);
    Canvas canvas = {width, height};
    Drawing drawing = gnuplot_begin(arena, canvas);
    write_axes(drawing.script, arena, sweep, metric, extent);
    write_curves(drawing.script, arena, sweep, metric, extent, canvas);
    return gnuplot_finish(arena, drawing, path);
}
