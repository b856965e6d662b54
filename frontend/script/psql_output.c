/* psql_output.c: aligned tables, CSV and error reports, laid out as psql does. */
#include "frontend/script/psql_output.h"

#include "engine/types/quote.h"
#include "engine/types/text.h"

#include <string.h>
#include <wchar.h>

enum {
    TAB_STOP = 8,
    CARET_LINE_WIDTH = 60,
    CARET_MARGIN = 10,
    HEADER_ROW = -1,
};

/* Steps over one character, and returns how many columns a terminal gives it. */
static int step_character(const char **cursor)
{
    size_t length = strnlen(*cursor, text_character_length(**cursor));
    bool is_valid = text_valid_length(*cursor, length) == length;
    int width = is_valid ? wcwidth((wchar_t)text_decode_character(*cursor)) : 1;
    *cursor += is_valid ? length : 1;
    return width < 0 ? 1 : width;
}

/* Measures the first line of `text`, and shows it unless `output` is NULL. */
static int show_line(FILE *output, const char *text)
{
    int width = 0;
    while (*text != '\0' && *text != '\n') {
        const char *start = text;
        int character_width = step_character(&text);
        int length = (int)(text - start);
        char visible[TAB_STOP + 1];
        if (*start == '\t') {
            length = snprintf(visible, sizeof visible, "%*s", TAB_STOP - width % TAB_STOP, "");
        } else if (*start == '\r') {
            length = snprintf(visible, sizeof visible, "\\r");
        } else if ((unsigned char)*start < ' ' || *start == 0x7F) {
            length = snprintf(visible, sizeof visible, "\\x%02X", *start);
        } else {
            snprintf(visible, sizeof visible, "%.*s", length, start);
            length = character_width;
        }
        width += length;
        if (output != NULL) {
            fputs(visible, output);
        }
    }
    return width;
}

/* The text after the first line, or NULL if that is the only one. */
static const char *next_line(const char *text)
{
    const char *end = text != NULL ? strchr(text, '\n') : NULL;
    return end != NULL ? end + 1 : NULL;
}

static bool is_number(uint32_t type)
{
    return type == TYPE_INT2 || type == TYPE_INT4 || type == TYPE_INT8 || type == TYPE_FLOAT8 ||
           type == TYPE_FLOAT4 || type == TYPE_NUMERIC || type == TYPE_OID;
}

typedef struct Printout {
    FILE *output;
    const PrintStyle *style;
    const Result *result;
    int *widths;
    const char **unprinted; /* For each column, the lines of its cell that are still to come. */
} Printout;

static const char *cell_text(const Printout *table, int row, int column)
{
    if (row == HEADER_ROW) {
        return table->result->columns[column].name;
    }
    const char *text = result_cell(table->result, row, column);
    const char *null_text = table->style->null_text != NULL ? table->style->null_text : "";
    return text != NULL ? text : null_text;
}

/* Returns the width of the whole table. */
static int measure_columns(const Printout *table)
{
    int total = -1;
    for (int column = 0; column < table->result->column_count; column++) {
        int *widest = &table->widths[column];
        for (int row = HEADER_ROW; row < table->result->row_count; row++) {
            for (const char *line = cell_text(table, row, column); line; line = next_line(line)) {
                int width = show_line(NULL, line);
                *widest = width > *widest ? width : *widest;
            }
        }
        total += *widest + 3;
    }
    return total;
}

/* Prints the next line of a cell. A plus sign marks a cell that goes on below. */
static void print_cell_line(const Printout *table, int row, int column)
{
    const char *line = table->unprinted[column];
    const char *more = next_line(line);
    table->unprinted[column] = more;

    int room = table->widths[column] - (line != NULL ? show_line(NULL, line) : 0);
    int before = 0;
    if (row == HEADER_ROW) {
        before = room / 2;
    } else if (line != NULL && is_number(table->result->columns[column].type)) {
        before = room;
    }
    fprintf(table->output, "%s %*s", column > 0 ? "|" : "", before, "");
    show_line(table->output, line != NULL ? line : "");
    if (row == HEADER_ROW || more != NULL || column + 1 < table->result->column_count) {
        fprintf(table->output, "%*s%c", room - before, "", more != NULL ? '+' : ' ');
    }
}

static void print_aligned_row(const Printout *table, int row)
{
    int column_count = table->result->column_count;
    for (int column = 0; column < column_count; column++) {
        table->unprinted[column] = cell_text(table, row, column);
    }
    for (bool has_more = column_count > 0; has_more;) {
        has_more = false;
        for (int column = 0; column < column_count; column++) {
            print_cell_line(table, row, column);
            has_more |= table->unprinted[column] != NULL;
        }
        fputc('\n', table->output);
    }
}

static void print_rule(const Printout *table)
{
    fputc('-', table->output);
    for (int column = 0; column < table->result->column_count; column++) {
        fputs(column > 0 ? "-+-" : "", table->output);
        for (int dash = 0; dash < table->widths[column]; dash++) {
            fputc('-', table->output);
        }
    }
    fputs("-\n", table->output);
}

static void print_aligned(Printout *table, Arena *arena, const char *title)
{
    table->widths = ARENA_NEW_ARRAY(arena, int, table->result->column_count);
    table->unprinted = ARENA_NEW_ARRAY(arena, const char *, table->result->column_count);
    int width = measure_columns(table);
    if (!table->style->is_rows_only) {
        if (title != NULL) {
            int indent = (width - show_line(NULL, title)) / 2;
            fprintf(table->output, "%*s%s\n", indent > 0 ? indent : 0, "", title);
        }
        print_aligned_row(table, HEADER_ROW);
        print_rule(table);
    }
    for (int row = 0; row < table->result->row_count; row++) {
        print_aligned_row(table, row);
    }
}

static void print_separated(const Printout *table, Arena *scratch)
{
    bool is_csv = table->style->format == PRINT_CSV;
    const char *separator = is_csv ? "," : "|";
    int first_row = table->style->is_rows_only ? 0 : HEADER_ROW;
    for (int row = first_row; row < table->result->row_count; row++) {
        for (int column = 0; column < table->result->column_count; column++) {
            const char *text = cell_text(table, row, column);
            if (is_csv && (strpbrk(text, ",\"\r\n") != NULL || strcmp(text, "\\.") == 0)) {
                text = quote_string(scratch, text, '"');
            }
            fputs(column > 0 ? separator : "", table->output);
            fputs(text, table->output);
        }
        fputc('\n', table->output);
        arena_reset(scratch);
    }
}

void psql_output_result(FILE *output, const PrintStyle *style, const char *title,
                        const Result *result)
{
    Printout table = {.output = output, .style = style, .result = result};
    Arena *scratch = arena_create(NULL);
    if (style->format == PRINT_ALIGNED) {
        print_aligned(&table, scratch, title);
    } else {
        print_separated(&table, scratch);
    }
    arena_destroy(scratch);
    bool has_footer = style->format != PRINT_CSV && !style->is_rows_only;
    if (has_footer && result->footer != NULL) {
        fputs(result->footer, output);
    } else if (has_footer) {
        fprintf(output, "(%d row%s)\n", result->row_count, result->row_count == 1 ? "" : "s");
    }
    if (style->format == PRINT_ALIGNED) {
        fputc('\n', output);
    }
}

/* Shows the line that holds the position, cut down to fit around the caret. */
static void print_caret(FILE *output, const char *sql, int position)
{
    const char *line = sql;
    const char *caret = sql;
    int line_number = 1;
    int before = 0; /* The widths that are shown on each side of the caret. */
    int after = 0;
    for (int character = 1; character < position && *caret != '\0'; character++) {
        before += step_character(&caret);
        if (caret[-1] == '\n') {
            line = caret;
            line_number++;
            before = 0;
        }
    }

    const char *line_end = caret + strcspn(caret, "\r\n");
    const char *start = line;
    const char *end = caret;
    while (end < line_end && (after < CARET_MARGIN || before + after < CARET_LINE_WIDTH)) {
        after += step_character(&end);
    }
    while (before + after > CARET_LINE_WIDTH) {
        before -= step_character(&start);
    }

    int indent = fprintf(output, "LINE %d: %s", line_number, start > line ? "..." : "");
    for (; start < end; start++) {
        fputc(*start == '\t' ? ' ' : *start, output);
    }
    fprintf(output, "%s\n%*s^\n", end < line_end ? "..." : "", indent + before, "");
}

static void print_field(FILE *output, const char *label, const char *text)
{
    if (text != NULL) {
        fprintf(output, "%s:  %s\n", label, text);
    }
}

void psql_output_report(FILE *output, Verbosity verbosity, const ExeclabReport *report,
                        const char *sql)
{
    if (verbosity == VERBOSITY_SQLSTATE) {
        print_field(output, report->severity, report->sqlstate);
        return;
    }
    if (verbosity == VERBOSITY_VERBOSE) {
        fprintf(output, "%s:  %s: %s\n", report->severity, report->sqlstate, report->message);
    } else {
        print_field(output, report->severity, report->message);
    }
    if (verbosity == VERBOSITY_TERSE) {
        return;
    }
    if (report->position > 0 && sql != NULL) {
        print_caret(output, sql, report->position);
    }
    print_field(output, "DETAIL", report->detail);
    print_field(output, "HINT", report->hint);
    print_field(output, "CONTEXT", report->context);
}
