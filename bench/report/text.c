#include "bench/report/text.h"

#include "bench/report/findings.h"
#include "bench/report/sweep_tables.h"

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
    write_as_markdown(output, text);
    fputs("\n\n", output);
}

void text_write_markdown(Arena *arena, FILE *output, const Sweep *sweep)
{
    write_paragraph(output, sweep_heading(arena, sweep));
    ShownMetrics shown = sweep_shown_metrics(sweep);
    for (int i = 0; i < shown.count; i++) {
        write_paragraph(output, sweep_caption(arena, sweep, shown.metrics[i]));
        Table table = sweep_metric_table(arena, sweep, shown.metrics[i], DETAIL_GROWTH);
        table_write_markdown(output, &table);
    }
}

/* The counters go below the tables, since a baseline's would not fit a terminal's line. */
void text_write_plain(Arena *arena, FILE *output, const Sweep *sweep)
{
    fprintf(output, "%s\n", sweep_heading(arena, sweep));
    ShownMetrics shown = sweep_shown_metrics(sweep);
    for (int i = 0; i < shown.count; i++) {
        fprintf(output, "%s\n\n", sweep_caption(arena, sweep, shown.metrics[i]));
        Table table = sweep_metric_table(arena, sweep, shown.metrics[i], DETAIL_BARE);
        table_write_plain(output, &table, 0);
    }

    List growing = {0};
    list_for_each (const Curve, curve, &sweep->curves) {
        const char *counters = sweep_growing_counters(arena, sweep, curve);
        if (strcmp(counters, "-") != 0) {
            list_append(arena, &growing,
                        definition_create(arena, curve->variant->name, counters, NULL));
        }
    }
    if (growing.count > 0) {
        fputs("Counters that still grow:\n\n", output);
        write_definitions(output, arena, &growing);
    }
}

static void write_mail_sweep(FILE *output, Arena *arena, const Sweep *sweep)
{
    write_wrapped(output, sweep_heading(arena, sweep), 0);
    fputc('\n', output);
    ShownMetrics shown = sweep_shown_metrics(sweep);
    for (int i = 0; i < shown.count; i++) {
        write_wrapped(output, sweep_caption(arena, sweep, shown.metrics[i]), 0);
        fputc('\n', output);
        Table table = sweep_metric_table(arena, sweep, shown.metrics[i], DETAIL_BARE);
        list_for_each (List, row, &table.rows) {
            const char *name = row->items[0];
            row->items[0] = arena_copy_substring(arena, name, cut_to_fit(name, LONGEST_MAIL_NAME));
        }
        table_write_plain(output, &table, MAIL_WIDTH);
    }

    List findings = {0};
    list_for_each (const Curve, curve, &sweep->curves) {
        list_append(arena, &findings,
                    definition_create(arena, curve->variant->name,
                                      findings_describe(arena, sweep, curve), NULL));
    }
    write_definitions(output, arena, &findings);
}

void text_write_mail(FILE *output, const Report *report)
{
    list_for_each (const Sweep, sweep, report->sweeps) {
        write_mail_sweep(output, report->arena, sweep);
    }
    fputs("Races with concurrent DDL\n\n", output);
    write_definitions(output, report->arena, &report->verdicts);
    write_definitions(output, report->arena, &report->provenance);
}
