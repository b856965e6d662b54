/*
 * view_printing.c: pg_get_viewdef. A SELECT over tables, views and their joins is printed from
 * its analysis, in PostgreSQL's layout and with today's names. Any other is given as it was
 * written.
 */
#include "engine/expression/tree.h"
#include "engine/types/quote.h"
#include "engine/types/scan.h"
#include "executor/functions/function_groups.h"
#include "planner/analyze/clauses.h"
#include "planner/analyze/view_expansion.h"

typedef struct ViewWriter {
    Backend *backend;
    TextBuffer *output;
    List columns; /* AttributeRow: the view's own. */
    bool is_pretty;
    Analyzer *analyzer;
    const Query *query;
    bool qualifies_columns;
    bool has_failed; /* The query has a part that is not printed here. */
} ViewWriter;

static void put(ViewWriter *writer, const char *text)
{
    text_buffer_append(writer->output, text);
}

static const char *quoted(const ViewWriter *writer, const char *name)
{
    return quote_name(writer->output->arena, name);
}

/* The table or the view, or NULL for any other kind of FROM item. */
static const Relation *relation_of(const Source *source)
{
    return source->view != NULL ? source->view->table : source->table;
}

/* The table's column that the node reads, or NULL. */
static const Column *column_of(const ViewWriter *writer, const Expression *node)
{
    if (node->kind != EXPRESSION_COLUMN || node->column.number < 0) {
        return NULL;
    }
    const Relation *relation = relation_of(analyzer_source(writer->analyzer, node->column.slot));
    return relation == NULL ? NULL : &relation->shape->columns[node->column.number];
}

static void write_expression(ViewWriter *writer, const char *before, const Expression *tree);

static void name_node(const Expression *node, void *context, TextBuffer *output)
{
    ViewWriter *writer = context;
    const Column *column = column_of(writer, node);
    if (column != NULL) {
        const char *name = quoted(writer, column->name);
        if (writer->qualifies_columns) {
            const char *alias = analyzer_source(writer->analyzer, node->column.slot)->alias;
            name = arena_format(output->arena, "%s.%s", quoted(writer, alias), name);
        }
        expression_print_column(node, name, column->type.id, writer->is_pretty, output);
    } else if (node->kind == EXPRESSION_COLUMN &&
               node->column.slot == writer->query->aggregate_slot) {
        const AggregateCall *call = writer->query->aggregates.items[node->column.number];
        writer->has_failed |= call->is_distinct || call->filter != NULL || call->order.count > 0;
        write_expression(writer, "", call->call);
    } else {
        writer->has_failed = true;
    }
}

/* Writes nothing for NULL. */
static void write_expression(ViewWriter *writer, const char *before, const Expression *tree)
{
    if (tree != NULL) {
        put(writer, before);
        (writer->is_pretty ? expression_print_pretty : expression_print)(
            writer->backend, tree, name_node, writer, writer->output);
    }
}

static void write_outputs(ViewWriter *writer)
{
    for (int i = 0; i < writer->query->visible_output_count; i++) {
        const Expression *output = writer->query->outputs.items[i];
        const AttributeRow *own = writer->columns.items[i];
        const Column *column = column_of(writer, output);
        write_expression(writer, i == 0 ? " " : ",\n    ", output);
        if (column == NULL || strcmp(column->name, own->name) != 0) {
            text_buffer_format(writer->output, " AS %s", quoted(writer, own->name));
        }
    }
}

static void write_relation(ViewWriter *writer, const Source *source)
{
    const Relation *relation = source == NULL ? NULL : relation_of(source);
    if (relation == NULL || source->has_row_lock || writer->query->is_fenced) {
        writer->has_failed = true;
        return;
    }
    put(writer, source->is_only ? "ONLY " : "");
    put(writer, names_format_relation(writer->backend, writer->output->arena, relation->oid));
    if (strcmp(source->alias, relation->name) != 0) {
        text_buffer_format(writer->output, " %s", quoted(writer, source->alias));
    }
}

/* Commas join the top `list_length` items. */
static void write_from(ViewWriter *writer, const FromItem *item, size_t list_length)
{
    bool is_pretty = writer->is_pretty;
    if (list_length > 1) {
        write_from(writer, item->left, list_length - 1);
        put(writer, ",\n    ");
        write_from(writer, item->right, 1);
    } else if (item->source != NULL) {
        write_relation(writer, item->source);
    } else {
        const char *inner = item->condition == NULL ? "\n     CROSS JOIN " : "\n     JOIN ";
        writer->has_failed |= item->join == JOIN_LEFT && item->condition == NULL;
        put(writer, is_pretty ? "" : "(");
        write_from(writer, item->left, 1);
        put(writer, item->join == JOIN_LEFT ? "\n     LEFT JOIN " : inner);
        write_relation(writer, item->right->source);
        write_expression(writer, is_pretty ? " ON " : " ON (", item->condition);
        put(writer, is_pretty || item->condition == NULL ? "" : ")");
        put(writer, is_pretty ? "" : ")");
    }
}

/* In ORDER BY a bare name means an output first, so a column that one hides is qualified. */
static void write_key(ViewWriter *writer, const char *before, const Expression *key)
{
    const Column *column = column_of(writer, key);
    ViewWriter inner = *writer;
    list_for_each (const AttributeRow, own, &writer->columns) {
        inner.qualifies_columns |=
            column != NULL && strcmp(own->name, column->name) == 0 &&
            !expression_equal(writer->query->outputs.items[own->number], key);
    }
    put(writer, before);
    bool is_call = key->kind == EXPRESSION_FUNCTION && ascii_is_letter(key->function->name[0]);
    bool has_brackets =
        column == NULL && (writer->is_pretty || is_call || key->kind == EXPRESSION_COLUMN);
    write_expression(&inner, has_brackets ? "(" : "", key);
    put(writer, has_brackets ? ")" : "");
    writer->has_failed |= inner.has_failed || key->kind == EXPRESSION_CONSTANT;
}

static void write_order(ViewWriter *writer)
{
    const Query *query = writer->query;
    for (int i = 0; i < query->order_by.count; i++) {
        const SortKey *key = query->order_by.items[i];
        write_key(writer, i == 0 ? "\n  ORDER BY " : ", ",
                  query->outputs.items[key->expression->column.number]);
        put(writer, key->is_descending ? " DESC" : "");
        if (key->nulls_first != key->is_descending) {
            put(writer, key->nulls_first ? " NULLS FIRST" : " NULLS LAST");
        }
    }
}

/* Without the cast that made a bigint of it. */
static const Expression *count_as_written(const Expression *count)
{
    bool is_cast =
        count != NULL && count->kind == EXPRESSION_FUNCTION && function_is_cast(count->function);
    return is_cast && count->arguments[0]->type.id == TYPE_INT4 ? count->arguments[0] : count;
}

static void write_select(ViewWriter *writer, const PgQuery__SelectStmt *select)
{
    const Query *query = writer->query;
    put(writer, query->distinct.count > 0 ? " SELECT DISTINCT" : " SELECT");
    write_outputs(writer);
    if (query->from != NULL) {
        put(writer, "\n   FROM ");
        write_from(writer, query->from, select->n_from_clause);
    }
    write_expression(writer, "\n  WHERE ", query->where);
    for (int i = 0; i < query->group_by.count; i++) {
        write_key(writer, i == 0 ? "\n  GROUP BY " : ", ", query->group_by.items[i]);
    }
    write_expression(writer, "\n HAVING ", query->having);
    write_order(writer);
    write_expression(writer, "\n OFFSET ", count_as_written(query->offset));
    write_expression(writer, "\n LIMIT ", count_as_written(query->limit));
    put(writer, ";");
}

static Value call_get_viewdef(const FunctionCall *call)
{
    const Relation *view = call_open_table(call, call_oid(call, 0));
    if (view == NULL || view->kind != RELATION_VIEW) {
        return value_null();
    }
    Analyzer *analyzer = analyzer_create(call->backend, call->arena);
    const PgQuery__SelectStmt *select = view_expansion_begin(analyzer, view);
    const Scope *scope = analyze_query(analyzer, NULL, select);
    TextBuffer output = text_buffer(call->arena);
    ViewWriter writer = {
        .backend = call->backend,
        .output = &output,
        .columns = call_list(call, ATTRIBUTE_BY_TABLE, view->oid),
        .is_pretty = call_is_pretty(call),
        .analyzer = analyzer,
        .query = scope->query,
        .qualifies_columns = scope->from_item_count > 1,
        .has_failed = select->with_clause != NULL || scope->set_function != NULL ||
                      (select->n_distinct_clause > 0 && node_content(select->distinct_clause[0])),
    };
    if (!writer.has_failed) {
        write_select(&writer, select);
    }
    return value_from_string(
        writer.has_failed ? arena_format(call->arena, " %s;", view->view->query) : output.data);
}

const Function VIEW_FUNCTIONS[] = {
    PLAIN_OR_PRETTY("pg_get_viewdef", call_get_viewdef, TYPE_OID),
    {0},
};
