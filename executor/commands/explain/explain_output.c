/* explain_output.c: VERBOSE's list of what a node yields. */
#include "executor/commands/explain/explain_writer.h"

/* Of a table, only the columns that the statement reads. */
static void add_columns(PlanWriter *writer, int slot)
{
    const Source *source = plan_source(writer->execution->plan, slot);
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

void explain_outputs(PlanWriter *writer, const char *title)
{
    writer->has_outputs_to_show = false;
    if (writer->outputs.count == 0 || strcmp(title, "Append") == 0 ||
        strcmp(title, "Merge Append") == 0) {
        return;
    }
    writer->omits_qualifiers = reads_one_relation(writer->execution->plan->statement);
    TextBuffer text = text_buffer(writer->arena);
    list_for_each (const Expression, output, &writer->outputs) {
        text_buffer_format(&text, "%s%s", text.length == 0 ? "" : ", ",
                           explain_expression(writer, output));
    }
    writer->omits_qualifiers = false;
    explain_detail(writer, "Output: %s", text.data);
}
