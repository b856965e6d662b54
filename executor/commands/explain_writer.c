#include "executor/commands/explain_writer.h"

#include "engine/expression/tree.h"
#include "engine/types/quote.h"

#include <inttypes.h>

static uint64_t per_pass(uint64_t total, uint64_t passes)
{
    return (total + passes / 2) / passes;
}

int explain_heading(PlanWriter *writer, const char *title, RowCounts counts)
{
    TextBuffer line = text_buffer(writer->arena);
    int indent = writer->indent;
    text_buffer_format(&line, "%*s%s", indent, "", indent == 0 ? "" : "->  ");
    writer->indent = (int)line.length + 2;
    text_buffer_append(&line, title);
    if (writer->has_run && counts.passes == 0) {
        text_buffer_append(&line, " (never executed)");
    } else if (writer->has_run) {
        text_buffer_format(&line, " (actual rows=%" PRIu64 " loops=%" PRIu64 ")",
                           per_pass(counts.rows, counts.passes), counts.passes);
    }
    list_append(writer->arena, writer->lines, line.data);
    return indent;
}

void explain_detail(PlanWriter *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_format_list(writer->arena, format, arguments);
    va_end(arguments);
    list_append(writer->arena, writer->lines,
                arena_format(writer->arena, "%*s%s", writer->indent, "", text));
}

static void name_column(PlanWriter *writer, int slot, int number, TextBuffer *output)
{
    const Source *source = plan_source(writer->execution->plan, slot);
    if (writer->definitions[slot] != NULL) {
        text_buffer_append(output,
                           explain_expression(writer, writer->definitions[slot]->items[number]));
        return;
    }
    if (slot != writer->own_slot && source->alias != NULL) {
        text_buffer_format(output, "%s.", quote_name(writer->arena, source->alias));
    }
    const char *name = number < 0 ? "tableoid" : source->columns[number].name;
    text_buffer_append(output, name != NULL ? quote_name(writer->arena, name) : "?column?");
}

static void name_node(const Expression *node, void *context, TextBuffer *output)
{
    PlanWriter *writer = context;
    if (node->kind == EXPRESSION_COLUMN) {
        name_column(writer, node->column.slot, node->column.number, output);
        return;
    }
    const PlanNode *subquery = writer->execution->plan->subqueries[node->subquery.number];
    text_buffer_format(output, "(%s %d)",
                       bitset_is_empty(&subquery->reads) ? "InitPlan" : "SubPlan",
                       node->subquery.number + 1);
}

const char *explain_expression(PlanWriter *writer, const Expression *expression)
{
    TextBuffer text = text_buffer(writer->arena);
    expression_print(writer->execution->backend, expression, name_node, writer, &text);
    return text.data;
}

void explain_conditions(PlanWriter *writer, const char *label, const List *conditions)
{
    if (conditions->count == 0) {
        return;
    }
    const Expression *all = conditions->items[0];
    if (conditions->count > 1) {
        all = expression_of_list(writer->arena, EXPRESSION_AND, type_plain(TYPE_BOOL), conditions);
    }
    explain_detail(writer, "%s: %s", label, explain_expression(writer, all));
}

void explain_filter(PlanWriter *writer, const List *conditions, RowCounts counts)
{
    explain_conditions(writer, "Filter", conditions);
    if (counts.rows_filtered > 0) {
        explain_detail(writer, "Rows Removed by Filter: %" PRIu64,
                       per_pass(counts.rows_filtered, counts.passes));
    }
}
