/* plot.h: one metric of a sweep as an SVG file, drawn by gnuplot on log axes. */
#pragma once

#include "bench/sweep/sweep.h"

typedef enum PlotOutcome {
    PLOT_DRAWN,
    PLOT_EMPTY, /* Log axes have no place for a metric that is always 0. */
    PLOT_NO_GNUPLOT,
} PlotOutcome;

PlotOutcome plot_draw(Arena *arena, const Sweep *sweep, int metric, const char *path);
