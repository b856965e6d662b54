/* plot.h: has gnuplot draw one metric of a sweep. */
#pragma once

#include "bench/sweep/sweep.h"

typedef enum PlotOutcome {
    PLOT_DRAWN,
    PLOT_EMPTY, /* There was nothing to draw. */
    PLOT_NO_GNUPLOT,
} PlotOutcome;

/*
 * Writes an SVG file that is `width` pixels wide, of curves on log axes, each named where it ends.
 * Any phase's metric stands for a chart of them all, with a bar of shares for each variant.
 */
PlotOutcome plot_draw(Arena *arena, const Sweep *sweep, int metric, int width, const char *path);
