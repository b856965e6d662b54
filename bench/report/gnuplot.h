/* gnuplot.h: has gnuplot turn a script into an SVG file. */
#pragma once

#include "engine/base/arena.h"

#include <stdio.h>

typedef enum PlotOutcome {
    PLOT_DRAWN,
    PLOT_EMPTY, /* There was nothing to draw. */
    PLOT_NO_GNUPLOT,
} PlotOutcome;

/* In pixels. */
typedef struct Canvas {
    int width;
    int height;
} Canvas;

typedef struct Drawing {
    FILE *script;
    const char *script_path;
} Drawing;

Drawing gnuplot_begin(Arena *arena, Canvas canvas);
PlotOutcome gnuplot_finish(Arena *arena, Drawing drawing, const char *path);

/* Users' text as a string that gnuplot only prints. */
void gnuplot_write_string(FILE *script, const char *text);

/* About how much of the canvas that many characters take. */
double gnuplot_share_of_width(Canvas canvas, int characters);
