#include "bench/report/table.h"

#include "bench/base/definition.h"
#include "engine/base/text_buffer.h"
#include "engine/types/text.h"

#include <math.h>
#include <string.h>

enum {
    COLUMN_GAP = 2,
    MOST_DECIMALS = 9
};

Table table_create(Arena *arena, const char *headings, int first_number, int end_of_numbers)
{
    Table table = {arena, .first_number = first_number, .end_of_numbers = end_of_numbers};
    list_append(arena, &table.rows, ARENA_NEW(arena, List));
    definition_split_list(arena, headings, table.rows.items[0]);
    return table;
}

void table_begin_row(Table *table, const char *first_cell)
{
    list_append(table->arena, &table->rows, ARENA_NEW(table->arena, List));
    table_add(table, "%s", first_cell);
}

void table_add(Table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    list_append(table->arena, table->rows.items[table->rows.count - 1],
                arena_format_list(table->arena, format, arguments));
    va_end(arguments);
}

void table_add_number(Table *table, double number)
{
    table_add(table, "%s", isnan(number) ? "-" : table_format_number(table->arena, number));
}

const char *table_format_number(Arena *arena, double number)
{
    int decimals = 2;
    for (double limit = 0.1; decimals < MOST_DECIMALS && fabs(number) < limit;) {
        decimals++;
        limit /= 10;
    }
    for (double limit = 10; decimals > 0 && fabs(number) >= limit;) {
        decimals--;
        limit *= 10;
    }
    return arena_format(arena, "%.*f", number == rint(number) ? 0 : decimals, number);
}

const char *table_format_count(Arena *arena, double count)
{
    const char *digits = table_format_number(arena, count);
    size_t whole_length = strspn(digits, "0123456789");
    TextBuffer text = text_buffer(arena);
    for (size_t i = 0; digits[i] != '\0'; i++) {
        bool starts_group = i > 0 && i < whole_length && (whole_length - i) % 3 == 0;
        text_buffer_format(&text, "%s%c", starts_group ? "," : "", digits[i]);
    }
    return text.data;
}

static bool is_number_column(const Table *table, int column)
{
    return column >= table->first_number && column < table->end_of_numbers;
}

static int count_characters(const char *text)
{
    return (int)text_character_count(value_from_bytes(text, strlen(text)));
}

static void write_plain_cell(FILE *output, const Table *table, const List *row, int column,
                             const int *widths, bool is_last)
{
    const char *text = row->items[column];
    int padding = widths[column] - count_characters(text);
    if (is_number_column(table, column)) {
        fprintf(output, "%*s%s", padding, "", text);
    } else {
        fprintf(output, "%s%*s", text, is_last ? 0 : padding, "");
    }
    fprintf(output, "%*s", is_last ? 1 : COLUMN_GAP, is_last ? "\n" : "");
}

void table_write_plain(FILE *output, const Table *table, int width)
{
    int count = ((const List *)table->rows.items[0])->count;
    int *widths = ARENA_NEW_ARRAY(table->arena, int, count);
    list_for_each (const List, row, &table->rows) {
        for (int column = 0; column < count; column++) {
            widths[column] = (int)fmax(widths[column], count_characters(row->items[column]));
        }
    }
    for (int first = 1, end = 1; first < count; first = end) {
        int used = widths[0];
        do {
            used += COLUMN_GAP + widths[end++];
        } while (end < count && (width == 0 || used + COLUMN_GAP + widths[end] <= width));

        list_for_each (const List, row, &table->rows) {
            write_plain_cell(output, table, row, 0, widths, false);
            for (int column = first; column < end; column++) {
                write_plain_cell(output, table, row, column, widths, column == end - 1);
            }
        }
        fputc('\n', output);
    }
}

void table_escape_markdown(FILE *output, const char *text)
{
    for (; *text != '\0'; text++) {
        fprintf(output, "%s%c", strchr("\\|<>&*`[]", *text) != NULL ? "\\" : "", *text);
    }
}

void table_write_markdown(FILE *output, const Table *table)
{
    list_for_each (const List, row, &table->rows) {
        list_for_each (const char, cell, row) {
            fputs("| ", output);
            table_escape_markdown(output, cell);
            fputc(' ', output);
        }
        fputs("|\n", output);
        for (int column = 0; row == table->rows.items[0] && column < row->count; column++) {
            fputs(is_number_column(table, column) ? "| ---: " : "| --- ", output);
            fputs(column == row->count - 1 ? "|\n" : "", output);
        }
    }
    fputc('\n', output);
}

void table_escape_html(FILE *output, const char *text)
{
    static const char *const ENTITIES[] = {
        ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;"};
    for (; *text != '\0'; text++) {
        if (strchr("<>&\"", *text) != NULL) {
            fputs(ENTITIES[(int)*text], output);
        } else {
            fputc(*text, output);
        }
    }
}

void table_write_html(FILE *output, const Table *table)
{
    fputs("<div class=\"table\"><table>\n", output);
    list_for_each (const List, row, &table->rows) {
        const char *tag = row == table->rows.items[0] ? "th" : "td";
        fputs("<tr>", output);
        for (int column = 0; column < row->count; column++) {
            fprintf(output, "<%s%s>", tag,
                    is_number_column(table, column) ? " class=\"number\"" : "");
            table_escape_html(output, row->items[column]);
            fprintf(output, "</%s>", tag);
        }
        fputs("</tr>\n", output);
    }
    fputs("</table></div>\n", output);
}
