#include "executor/commands/common/key_expressions.h"

#include "engine/expression/tree.h"
#include "executor/commands/common/rows.h"
#include "planner/analyze/name_lookup.h"

static bool takes_or_gives(const Function *function, TypeId type)
{
    for (int i = 0; i < function_declared_count(function); i++) {
        if (function->arguments[i] == type) {
            return true;
        }
    }
    return function->result == type;
}

/*
 * Whether PostgreSQL's result depends on the time zone or the locale. Both are fixed here, so such
 * functions count as immutable elsewhere. But a key that PostgreSQL refuses should not work here.
 */
static bool reads_settings(const Expression *node, void *context UNUSED)
{
    static const char *const ZONE_FREE[] = {"timezone", "date_bin", "isfinite"};
    if (node->kind == EXPRESSION_COMPARE) {
        return (node->arguments[0]->type.id == TYPE_TIMESTAMPTZ) !=
               (node->arguments[1]->type.id == TYPE_TIMESTAMPTZ);
    }
    if (node->kind != EXPRESSION_FUNCTION || node->argument_count == 0) {
        return false;
    }
    const Function *function = node->function;
    TypeId first = node->arguments[0]->type.id;
    if (function_is_cast(function)) {
        return (first == TYPE_TIMESTAMPTZ) != (node->type.id == TYPE_TIMESTAMPTZ);
    }
    if (strcmp(function->name, "to_char") == 0 || strcmp(function->name, "to_date") == 0) {
        return true;
    }
    bool is_difference = function->result == TYPE_INTERVAL;
    bool is_from_epoch = first == TYPE_FLOAT8;
    return takes_or_gives(function, TYPE_TIMESTAMPTZ) && !is_difference && !is_from_epoch &&
           !name_is_among(function->name, ZONE_FREE, ARRAY_LENGTH(ZONE_FREE));
}

const Expression *key_expressions_analyze(Backend *backend, const ClassRow *table,
                                          RowExpressionUse use, const PgQuery__Node *tree)
{
    List columns = rows_list(backend, ATTRIBUTE_BY_TABLE, table->oid);
    NamedType *types = ARENA_NEW_ARRAY(backend->arena, NamedType, columns.count);
    list_for_each (const AttributeRow, column, &columns) {
        types[column->number] = (NamedType){column->is_dropped ? NULL : column->name, column->type};
    }
    const Expression *expression = analyze_row_expression(backend, backend->arena, use, tree,
                                                          table->name, types, columns.count);
    if (use == ROW_EXPRESSION_CHECK) {
        return expression;
    }

    /* Opening the table simplifies it again, and must not be the first to meet an error. */
    const Expression *simplified = expression_simplify(backend, backend->arena, expression, NULL);
    if (expression_volatility(simplified) != VOLATILITY_IMMUTABLE ||
        expression_visit(expression, reads_settings, NULL)) {
        error_raise(backend, SQLSTATE_INVALID_OBJECT_DEFINITION,
                    "functions in %s must be marked IMMUTABLE", row_expression_use_name(use));
    }
    if (use == ROW_EXPRESSION_PARTITION_KEY && simplified->kind == EXPRESSION_CONSTANT) {
        error_raise(backend, SQLSTATE_INVALID_OBJECT_DEFINITION,
                    "cannot use constant expression as partition key");
    }
    return expression;
}

void key_expressions_require_order(Backend *backend, TypeId type)
{
    if (type == TYPE_UNKNOWN || type_comparator(type, type) == NULL) {
        error_raise(backend, SQLSTATE_UNDEFINED_OBJECT,
                    "data type %s has no default operator class for access method \"btree\"",
                    type_name(type));
    }
}

/* Text is ordered by its bytes, so a key may name a collation or operator class that does so. */
static void check_order(Backend *backend, TypeId type, const PgQuery__IndexElem *element)
{
    static const char *const BY_BYTES[] = {"text_ops", "text_pattern_ops", "varchar_ops",
                                           "varchar_pattern_ops"};
    key_expressions_require_order(backend, type);
    bool is_text = type == TYPE_TEXT || type == TYPE_VARCHAR;
    if (element->n_collation > 0) {
        analyze_collation_name(backend, element->collation, element->n_collation);
        if (!is_text && type != TYPE_BPCHAR) {
            error_raise(backend, SQLSTATE_DATATYPE_MISMATCH,
                        "collations are not supported by type %s", type_name(type));
        }
    }
    if (element->n_opclass == 0) {
        return;
    }
    const char *name = node_qualified_name(backend, element->opclass, element->n_opclass).name;
    if (!is_text || !name_is_among(name, BY_BYTES, ARRAY_LENGTH(BY_BYTES))) {
        error_unsupported(backend, "the operator class \"%s\" for type %s", name, type_name(type));
    }
}

/* An element of PARTITION BY says a part of what one of an index can. */
static PgQuery__IndexElem as_index_element(const PgQuery__Node *node)
{
    if (NODE_IS(node, INDEX_ELEM)) {
        return *node->index_elem;
    }
    const PgQuery__PartitionElem *part = node->partition_elem;
    return (PgQuery__IndexElem){.name = part->name,
                                .expr = part->expr,
                                .collation = part->collation,
                                .n_collation = part->n_collation,
                                .opclass = part->opclass,
                                .n_opclass = part->n_opclass};
}

/* Returns a column node for a column, and else the expression. */
static const Expression *read_part(Backend *backend, const ClassRow *table, RowExpressionUse use,
                                   const PgQuery__IndexElem *element)
{
    if (element->expr != NULL) {
        return key_expressions_analyze(backend, table, use, element->expr);
    }
    const AttributeRow *column = rows_find_column(backend, table->oid, element->name);
    if (column == NULL) {
        error_raise(backend, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\"%s does not exist",
                    element->name,
                    use == ROW_EXPRESSION_PARTITION_KEY ? " named in partition key" : "");
    }
    return expression_column(backend->arena, column->type, 0, column->number);
}

Value key_expressions_read(Backend *backend, const ClassRow *table, RowExpressionUse use,
                           PgQuery__Node *const *nodes, int count, ColumnList *columns)
{
    Arena *arena = backend->arena;
    int *numbers = ARENA_NEW_ARRAY(arena, int, count);
    List computed = {0};
    for (int i = 0; i < count; i++) {
        PgQuery__IndexElem element = as_index_element(nodes[i]);
        const Expression *part = read_part(backend, table, use, &element);
        TypeId type = part->type.id;
        check_order(backend, type, &element);
        if (use == ROW_EXPRESSION_PARTITION_KEY && type_element_of(type) != TYPE_INVALID) {
            error_unsupported(backend, "a partition key of type %s", type_name(type));
        }

        /* A column in parentheses is still a column, unless a cast has changed its type's name. */
        bool is_column = part->kind == EXPRESSION_COLUMN &&
                         rows_column(backend, table->oid, part->column.number)->type.id == type;
        numbers[i] = is_column ? part->column.number : NO_COLUMN;
        if (!is_column) {
            list_append(arena, &computed, part);
        }
    }
    *columns = (ColumnList){numbers, count};
    if (computed.count == 0) {
        return value_null();
    }
    return expression_serialize(
        backend, arena,
        expression_of_list(arena, EXPRESSION_ARRAY, type_plain(TYPE_VOID), &computed));
}
