#include "bench/report/plot.h"

#include "bench/base/files.h"
#include "bench/base/program.h"
#include "bench/report/sweep_tables.h"

#include <math.h>
#include <unistd.h>

/* Okabe and Ito's palette, which colour-blind readers can tell apart, less its yellow. */
static const char *const COLOURS[] = {"#D55E00", "#0072B2", "#E69F00", "#56B4E9",
                                      "#CC79A7", "#7F7F7F", "#000000", "#009E73"};

/* gnuplot's filled and hollow shapes. There are not as many as colours, so the pairs differ. */
static const int MARKS[] = {7, 5, 9, 13, 11, 6, 4};

/* Curves are set apart sideways by this share of the axis in all, so that none hides another. */
static const double SPREAD = 0.04;

/* Every byte is an octal escape: gnuplot misreads a doubled quote at the start of a string. */
static void write_string(FILE *script, const char *text)
{
    fputc('"', script);
    for (const unsigned char *byte = (const unsigned char *)text; *byte != '\0'; byte++) {
        fprintf(script, "\\%03o", *byte < ' ' ? ' ' : *byte);
    }
    fputc('"', script);
}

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
    fputs(
        "set encoding utf8\n"
        "set terminal svg size 900,480 dynamic noenhanced font 'sans-serif,14' background 'white'\n"
        "set logscale xy\nset border 3\nset grid linetype 1 linecolor '#e4e4e4'\n"
        "set errorbars 0.5 linewidth 1 dashtype 1\n"
        "set key outside right center Left reverse spacing 1.3\nset xlabel ",
        script);
    write_string(script, sweep->experiment->axis_label);
    fputs("\nset ylabel ", script);
    write_string(script, sweep_metric_label(arena, metric));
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

/* Returns whether the curve has a point to draw. */
static bool write_data(FILE *script, const Sweep *sweep, int number, int metric, Extent extent)
{
    bool has_points = false;
    double shift = shift_by(sweep, SPREAD * ((number + 0.5) / sweep->curves.count - 0.5));
    fprintf(script, "$curve%d << END\n", number);
    for (int size = 0; size < sweep->size_count; size++) {
        const Estimate *estimate = curve_estimate(sweep->curves.items[number], size, metric);
        if (estimate != NULL && estimate->value > 0) {
            fprintf(script, "%e %e %e %e\n", place_of_size(sweep, size) * shift,
                    sweep_shown_value(metric, estimate->value),
                    fmax(sweep_shown_value(metric, estimate->low), extent.lowest),
                    sweep_shown_value(metric, estimate->high));
            has_points = true;
        }
    }
    fputs("END\n", script);
    return has_points;
}

static void write_curves(FILE *script, Arena *arena, const Sweep *sweep, int metric, Extent extent)
{
    bool *has_points = ARENA_NEW_ARRAY(arena, bool, sweep->curves.count);
    for (int i = 0; i < sweep->curves.count; i++) {
        has_points[i] = write_data(script, sweep, i, metric, extent);
    }
    for (int i = 0; i < sweep->curves.count; i++) {
        const char *name = sweep_curve_name(arena, sweep->curves.items[i]);
        fputs(i == 0 ? "plot " : ", ", script);
        if (has_points[i]) {
            fprintf(script, "$curve%d", i);
        } else {
            fputs("keyentry", script);
            name = arena_format(arena, "%s: none", name);
        }
        fprintf(script,
                " with yerrorlines linewidth 2 linecolor '%s' dashtype %d pointtype %d "
                "pointsize 0.8 title ",
                COLOURS[i % ARRAY_LENGTH(COLOURS)], 1 + i / ARRAY_LENGTH(COLOURS),
                MARKS[i % ARRAY_LENGTH(MARKS)]);
        write_string(script, name);
    }
    fputc('\n', script);
}

PlotOutcome plot_draw(Arena *arena, const Sweep *sweep, int metric, const char *path)
{
    Extent extent = measure_extent(sweep, metric);
    if (extent.highest == 0) {
        return PLOT_EMPTY;
    }
    const char *script_path =
        arena_format(arena, "%s/plot.gnuplot", program_temporary_folder(arena));
    FILE *script = files_begin(script_path);
    write_axes(script, arena, sweep, metric, extent);
    write_curves(script, arena, sweep, metric, extent);
    files_finish(script, script_path);

    List command = {0};
    list_append(arena, &command, "gnuplot");
    list_append(arena, &command, "--default-settings");
    list_append(arena, &command, script_path);
    if (files_write_output_of(arena, &command, path) != 0) {
        unlink(path);
        return PLOT_NO_GNUPLOT;
    }
    return PLOT_DRAWN;
}
