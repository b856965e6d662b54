/* phase_chart.h: where each variant's time goes at the largest size, as a bar of shares. */
#pragma once

#include "bench/report/gnuplot.h"
#include "bench/sweep/sweep.h"

/* Writes an SVG file that is `width` pixels wide. */
PlotOutcome phase_chart_draw(Arena *arena, const Sweep *sweep, int width, const char *path);
