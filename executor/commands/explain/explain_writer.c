#include "executor/commands/explain/explain_writer.h"

#include "engine/expression/tree.h"
#include "engine/types/quote.h"

#include <inttypes.h>

/* Of a table, only the columns that the statement reads. */
static void add_columns(PlanWriter *writer, int slot)
{
    const Source *source = plan_source(writer->plan, slot);
    for (int i = 0; i < source->column_count; i++) {
        if (source->kind != SOURCE_TABLE || bitset_contains(&source->columns_read, i)) {
            list_append(writer->arena, &writer->outputs,
                        expression_column(writer->arena, source->columns[i].type, slot, i));
        }
    }
}

void explain_note_outputs(PlanWriter *writer, const PlanNode *plan)
{
    /* A projection has no line of its own, so the node below it shows its columns. */
    if (!writer->is_verbose || writer->has_outputs_to_show) {
        return;
    }
    writer->has_outputs_to_show = true;
    writer->outputs = (List){0};
    if (plan->kind == NODE_MODIFY) {
        writer->outputs = plan->modify->returning;
        return;
    }
    for (int slot = bitset_next(&plan->slots, -1); slot >= 0;
         slot = bitset_next(&plan->slots, slot)) {
        add_columns(writer, slot);
    }
}

/* As in PostgreSQL, outputs need no qualifier if the statement reads only one relation. */
static bool reads_one_relation(const Statement *statement)
{
    int count = 0;
    list_for_each (const Source, source, &statement->sources) {
        count += source->kind == SOURCE_COMPUTED ? 0 : 1;
        count += source->table != NULL && source->table->partition_key != NULL ? 1 : 0;
    }
    return count == 1;
}

static void write_outputs(PlanWriter *writer, const char *title)
{
    writer->has_outputs_to_show = false;
    if (writer->outputs.count == 0 || strcmp(title, "Append") == 0 ||
        strcmp(title, "Merge Append") == 0) {
        return;
    }
    writer->omits_qualifiers = reads_one_relation(writer->plan->statement);
    explain_detail(writer, "Output: %s", explain_expressions(writer, &writer->outputs));
    writer->omits_qualifiers = false;
}

void explain_heading(PlanWriter *writer, const char *title, RowCounts counts)
{
    TextBuffer line = text_buffer(writer->arena);
    text_buffer_format(&line, "%*s%s", writer->indent, "", writer->indent == 0 ? "" : "->  ");
    writer->indent = (int)line.length + 2;
    text_buffer_append(&line, title);
    if (writer->has_run && counts.passes == 0) {
        text_buffer_append(&line, " (never executed)");
    } else if (writer->has_run) {
        text_buffer_format(&line, " (actual rows=%.2f loops=%" PRIu64 ")",
                           (double)counts.rows / (double)counts.passes, counts.passes);
    }
    list_append(writer->arena, writer->lines, line.data);
    write_outputs(writer, title);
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

const char *explain_expressions(PlanWriter *writer, const List *expressions)
{
    TextBuffer text = text_buffer(writer->arena);
    list_for_each (const Expression, expression, expressions) {
        text_buffer_format(&text, "%s%s", text.length == 0 ? "" : ", ",
                           explain_expression(writer, expression));
    }
    return text.data;
}

const char *explain_sort_keys(PlanWriter *writer, const List *keys)
{
    TextBuffer text = text_buffer(writer->arena);
    list_for_each (const SortKey, key, keys) {
        text_buffer_format(&text, "%s%s%s", text.length == 0 ? "" : ", ",
                           explain_expression(writer, key->expression),
                           key->is_descending ? " DESC" : "");
        if (key->nulls_first != key->is_descending) {
            text_buffer_append(&text, key->nulls_first ? " NULLS FIRST" : " NULLS LAST");
        }
    }
    return text.data;
}

static void name_aggregate(PlanWriter *writer, const AggregateCall *aggregate, TextBuffer *output)
{
    const Expression *call = aggregate->call;
    List arguments = {.items = (void **)call->arguments, .count = call->argument_count};
    text_buffer_format(output, "%s(%s%s", call->function->name,
                       aggregate->is_distinct ? "DISTINCT " : "",
                       arguments.count == 0 ? "*" : explain_expressions(writer, &arguments));
    if (aggregate->order.count > 0) {
        text_buffer_format(output, " ORDER BY %s", explain_sort_keys(writer, &aggregate->order));
    }
    text_buffer_append(output, ")");
    if (aggregate->filter != NULL) {
        text_buffer_format(output, " FILTER (WHERE %s)",
                           explain_expression(writer, aggregate->filter));
    }
}

static void name_column(PlanWriter *writer, int slot, int number, TextBuffer *output)
{
    const Source *source = plan_source(writer->plan, slot);
    if (writer->aggregates[slot] != NULL) {
        name_aggregate(writer, writer->aggregates[slot]->items[number], output);
        return;
    }

    if (writer->definitions[slot] != NULL) {
        text_buffer_append(output,
                           explain_expression(writer, writer->definitions[slot]->items[number]));
        return;
    }
    const char *qualifier =
        writer->qualifiers[slot] != NULL ? writer->qualifiers[slot] : source->alias;
    bool is_bare = writer->is_verbose ? writer->omits_qualifiers : slot == writer->own_slot;
    if (!is_bare && qualifier != NULL) {
        text_buffer_format(output, "%s.", quote_name(writer->arena, qualifier));
    }
    const char *name = source_column_name(source, number);
    text_buffer_append(output, name != NULL ? quote_name(writer->arena, name) : "?column?");
}

const char *explain_subquery_label(const PlanWriter *writer, int number)
{
    const Query *query = writer->plan->statement->subqueries.items[number];
    if (query->with_name != NULL) {
        return arena_format(writer->arena, "CTE %s", query->with_name);
    }
    const PlanNode *subquery = writer->plan->subqueries[number];
    bool runs_once = bitset_is_empty(&subquery->reads);
    return arena_format(writer->arena, "%s %d", runs_once ? "InitPlan" : "SubPlan", number + 1);
}

static void name_subquery(PlanWriter *writer, const Expression *node, TextBuffer *output)
{
    const char *label = explain_subquery_label(writer, node->subquery.number);
    const PlanNode *subquery = writer->plan->subqueries[node->subquery.number];
    SubqueryKind kind = node->subquery.kind;
    if (kind == SUBQUERY_ANY || kind == SUBQUERY_ALL) {
        text_buffer_format(output, "(%s %s)", kind == SUBQUERY_ANY ? "ANY" : "ALL",
                           explain_expression(writer, node->arguments[0]));
    } else if (bitset_is_empty(&subquery->reads)) {
        text_buffer_format(output, "(%s).col1", label);
    } else {
        text_buffer_format(output, "%s(%s)", kind == SUBQUERY_EXISTS ? "EXISTS" : "", label);
    }
}

/* The subquery whose rows an ANY or ALL is testing through this slot, or -1. */
static int find_tested_subquery(const PlanWriter *writer, int slot)
{
    const Plan *plan = writer->plan;
    for (int i = 0; writer->definitions[slot] == NULL && i < plan->statement->subqueries.count;
         i++) {
        if (plan->subqueries[i] != NULL && bitset_contains(&plan->subqueries[i]->slots, slot) &&
            plan_source(plan, slot)->kind == SOURCE_COMPUTED) {
            return i;
        }
    }
    return -1;
}

static void name_node(const Expression *node, void *context, TextBuffer *output)
{
    PlanWriter *writer = context;
    if (node->kind == EXPRESSION_SUBQUERY) {
        name_subquery(writer, node, output);
        return;
    }
    int tested = find_tested_subquery(writer, node->column.slot);
    if (tested >= 0) {
        text_buffer_format(output, "(%s).col%d", explain_subquery_label(writer, tested),
                           node->column.number + 1);
    } else {
        name_column(writer, node->column.slot, node->column.number, output);
    }
}

const char *explain_expression(PlanWriter *writer, const Expression *expression)
{
    TextBuffer text = text_buffer(writer->arena);
    expression_print(writer->backend, expression, name_node, writer, &text);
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
        explain_detail(writer, "Rows Removed by Filter: %.0f",
                       (double)counts.rows_filtered / (double)counts.passes);
    }
}
