#include "bench/report/text.h"

#include "bench/report/findings.h"
#include "bench/report/sweep_tables.h"

#include <string.h>

enum {
    MAIL_WIDTH = 72,
    MAIL_INDENT = 4,
    LONGEST_MAIL_NAME = 32
};

static void write_line(FILE *output, const char *text, bool is_markdown)
{
    if (is_markdown) {
        write_as_markdown(output, text);
        fputs("\n\n", output);
    } else {
        fprintf(output, "%s\n", text);
    }
}

void text_write_sweep(Arena *arena, FILE *output, const Sweep *sweep, bool is_markdown)
{
    write_line(output, sweep_heading(arena, sweep), is_markdown);
    ShownMetrics shown = sweep_shown_metrics(sweep);
    for (int i = 0; i < shown.count; i++) {
        write_line(output, sweep_caption(arena, sweep, shown.metrics[i]), is_markdown);
        Table table = sweep_metric_table(arena, sweep, shown.metrics[i], DETAIL_GROWTH);
        if (is_markdown) {
            table_write_markdown(output, &table);
        } else {
            fputc('\n', output);
            table_write_plain(output, &table, 0);
        }
    }
}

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
