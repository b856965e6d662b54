/* table.h: a table of text, written as plain text, Markdown or HTML. */
#pragma once

#include "engine/base/list.h"

#include <stdio.h>

/* The first row is the heading. */
typedef struct Table {
    Arena *arena;
    const char *caption; /* For whoever writes the table to put above it. */
    int first_number; /* The columns from this one up to `end_of_numbers` are set to the right. */
    int end_of_numbers;
    List rows;
} Table;

/* `headings` are separated by commas. More can be added, as the cells of any row are. */
Table table_create(Arena *arena, const char *headings, int first_number, int end_of_numbers);
void table_begin_row(Table *table, const char *first_cell);
void table_add(Table *table, const char *format, ...) PRINTF_FORMAT(2, 3);
void table_add_number(Table *table, double number); /* A dash for NAN. */

/* Three significant figures, or two below 1, and no exponent. The second is for prose: 1,002. */
const char *table_format_number(Arena *arena, double number);
const char *table_format_count(Arena *arena, double count);

/* A table that is wider than `width`, unless that is 0, continues below with its first column. */
void table_write_plain(FILE *output, const Table *table, int width);
void table_write_markdown(FILE *output, const Table *table);
void table_write_html(FILE *output, const Table *table);

/* Both keep users' text from being read as markup. */
void table_escape_markdown(FILE *output, const char *text);
void table_escape_html(FILE *output, const char *text);
