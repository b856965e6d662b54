/* writeup.c: results as text, for a terminal, for Markdown and for a mail. */
#include "bench/report/figures.h"
#include "bench/report/findings.h"
#include "bench/report/report.h"

#include <string.h>

enum {
    MAIL_WIDTH = 72,
    MAIL_INDENT = 4,
    LONGEST_MAIL_NAME = 32
};

/* The most bytes of the text that fit, ending at a character. */
static int cut_to_fit(const char *text, int room)
{
    int length = (int)strnlen(text, room);
    while ((text[length] & 0xC0) == 0x80) {
        length--;
    }
    return length;
}

/* Lines after the first are indented by `indent`. */
static void write_wrapped(FILE *output, const char *text, int indent)
{
    for (int margin = 0; *text != '\0'; margin = indent) {
        int length = cut_to_fit(text, MAIL_WIDTH - margin);
        const char *space = text[length] == '\0' ? NULL : memrchr(text, ' ', length + 1);
        length = space != NULL && space > text ? (int)(space - text) : length;
        fprintf(output, "%*s%.*s\n", margin, "", length, text);
        text += length + strspn(text + length, " ");
    }
}

static void write_definitions(FILE *output, Arena *arena, const List *definitions)
{
    list_for_each (const Definition, definition, definitions) {
        write_wrapped(output, arena_format(arena, "%s: %s", definition->name, definition->value),
                      MAIL_INDENT);
    }
    fputc('\n', output);
}

static void write_paragraph(FILE *output, const char *text)
{
    table_escape_markdown(output, text);
    fputs("\n\n", output);
}

static void write_sentences(FILE *output, const List *sentences)
{
    list_for_each (const char, sentence, sentences) {
        write_wrapped(output, sentence, MAIL_INDENT / 2);
    }
    fputs(sentences->count > 0 ? "\n" : "", output);
}

/* Each Table that every form of text has. */
static List list_tables(Arena *arena, const Sweep *sweep, TableDetail detail)
{
    List tables = {0};
    figures_add_metrics(arena, &tables, sweep, detail);
    figures_add_latencies(arena, &tables, sweep);
    figures_add_functions(arena, &tables, sweep);
    return tables;
}

static List list_sentences(Arena *arena, const Sweep *sweep, const List *verdicts)
{
    List sentences = findings_list(arena, sweep, verdicts);
    if (figures_form_ladder(sweep)) {
        list_append(arena, &sentences, figures_ladder_legend(arena, sweep));
    }
    return sentences;
}

void writeup_markdown(Arena *arena, FILE *output, const Sweep *sweep)
{
    write_paragraph(output, figures_heading(arena, sweep));
    List tables = list_tables(arena, sweep, DETAIL_GROWTH);
    list_for_each (const Table, table, &tables) {
        write_paragraph(output, table->caption);
        table_write_markdown(output, table);
    }
    List sentences = list_sentences(arena, sweep, NULL);
    list_for_each (const char, sentence, &sentences) {
        write_paragraph(output, sentence);
    }
}

/* The counters go below the tables, since a baseline's would not fit a terminal's line. */
void writeup_plain(Arena *arena, FILE *output, const Sweep *sweep)
{
    fprintf(output, "%s\n", figures_heading(arena, sweep));
    List tables = list_tables(arena, sweep, DETAIL_BARE);
    list_for_each (const Table, table, &tables) {
        fprintf(output, "%s\n\n", table->caption);
        table_write_plain(output, table, 0);
    }
    List sentences = list_sentences(arena, sweep, NULL);
    write_sentences(output, &sentences);

    /* A ladder has many rungs, and the long lists of its first would push it off the screen. */
    bool is_ladder = figures_form_ladder(sweep);
    List growing = {0};
    list_for_each (const Curve, curve, &sweep->curves) {
        const char *counters = figures_growing_counters(arena, sweep, curve);
        bool fits_line =
            strlen(curve->variant->name) + strlen(": ") + strlen(counters) <= MAIL_WIDTH;
        if (strcmp(counters, "-") != 0 && (fits_line || !is_ladder)) {
            definition_add(arena, &growing, curve->variant->name, counters);
        }
    }
    if (growing.count > 0) {
        fprintf(output, "Counters that still grow%s:\n\n", is_ladder ? ", where they are few" : "");
        write_definitions(output, arena, &growing);
    }
}

static void write_mail_sweep(Arena *arena, FILE *output, const Sweep *sweep, const List *verdicts)
{
    write_wrapped(output, figures_heading(arena, sweep), 0);
    fputc('\n', output);
    List sentences = list_sentences(arena, sweep, verdicts);
    write_sentences(output, &sentences);

    List tables = list_tables(arena, sweep, DETAIL_BARE);
    list_for_each (const Table, table, &tables) {
        write_wrapped(output, table->caption, 0);
        fputc('\n', output);
        list_for_each (List, row, &table->rows) {
            const char *name = row->items[0];
            row->items[0] = arena_copy_substring(arena, name, cut_to_fit(name, LONGEST_MAIL_NAME));
        }
        table_write_plain(output, table, MAIL_WIDTH);
    }
    List causes = findings_list_causes(arena, sweep);
    if (causes.count > 1) {
        fputs("Where the time goes, at the largest size\n\n", output);
        write_definitions(output, arena, &causes);
    }
}

void writeup_mail(Arena *arena, FILE *output, const List *sweeps, const List *verdicts,
                  const List *provenance)
{
    list_for_each (const Sweep, sweep, sweeps) {
        write_mail_sweep(arena, output, sweep, verdicts);
    }
    fputs("Races with concurrent DDL\n\n", output);
    write_definitions(output, arena, verdicts);
    write_definitions(output, arena, provenance);
}
