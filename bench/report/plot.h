/* plot.h: one metric of a sweep as curves on log axes, each named where it ends. */
#pragma once

#include "bench/report/gnuplot.h"
#include "bench/sweep/sweep.h"

/* Writes an SVG file that is `width` pixels wide. */
PlotOutcome plot_draw(Arena *arena, const Sweep *sweep, int metric, int width, const char *path);
