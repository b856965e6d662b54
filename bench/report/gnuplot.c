#include "bench/report/gnuplot.h"

#include "bench/base/io.h"
#include "bench/base/tool.h"

#include <unistd.h>

enum {
    WIDEST_FOR_SMALL_FONT = 600
};

static int font_size(Canvas canvas)
{
    return canvas.width <= WIDEST_FOR_SMALL_FONT ? 12 : 14;
}

Drawing gnuplot_begin(Arena *arena, Canvas canvas)
{
    const char *path = arena_format(arena, "%s/plot.gnuplot", tool_temporary_folder(arena));
    FILE *script = io_begin(path);
    fprintf(script,
            "set encoding utf8\nset terminal svg size %d,%d dynamic noenhanced "
            "font 'sans-serif,%d' background 'white'\n",
            canvas.width, canvas.height, font_size(canvas));
    return (Drawing){script, path};
}

PlotOutcome gnuplot_finish(Arena *arena, Drawing drawing, const char *path)
{
    io_finish(drawing.script, drawing.script_path);
    List command = {0};
    io_append_words(arena, &command, "gnuplot", "--default-settings", drawing.script_path, NULL);
    if (io_write_output_of(arena, &command, path) != 0) {
        unlink(path);
        return PLOT_NO_GNUPLOT;
    }
    return PLOT_DRAWN;
}

/* Every byte is an octal escape: gnuplot misreads a doubled quote at the start of a string. */
void gnuplot_write_string(FILE *script, const char *text)
{
    fputc('"', script);
    for (const unsigned char *byte = (const unsigned char *)text; *byte != '\0'; byte++) {
        fprintf(script, "\\%03o", *byte < ' ' ? ' ' : *byte);
    }
    fputc('"', script);
}

double gnuplot_share_of_width(Canvas canvas, int characters)
{
    return 0.56 * font_size(canvas) * characters / canvas.width;
}
