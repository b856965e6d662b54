#include "executor/commands/common/key_expressions.h"

#include "engine/catalog/computed_keys.h"
#include "engine/expression/tree.h"
#include "engine/types/scan.h"
#include "executor/commands/common/rows.h"
#include "planner/analyze/name_lookup.h"

static_assert((int)PARTITION_MAX_KEY_COLUMNS <= (int)INDEX_MAX_COLUMNS, "a draft holds either key");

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

static TypeId add_column(KeyDraft *draft, const char *name)
{
    const AttributeRow *column = rows_find_column(draft->backend, draft->table->oid, name);
    if (column == NULL) {
        error_raise(draft->backend, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\"%s does not exist",
                    name,
                    draft->use == ROW_EXPRESSION_PARTITION_KEY ? " named in partition key" : "");
    }
    draft->numbers[draft->count++] = column->number;
    return column->type.id;
}

static TypeId add_expression(KeyDraft *draft, const PgQuery__Node *tree)
{
    Backend *backend = draft->backend;
    const Expression *expression = key_expressions_analyze(backend, draft->table, draft->use, tree);

    /* A column in parentheses is still a column, unless a cast has only changed its type's name. */
    if (expression->kind == EXPRESSION_COLUMN) {
        const AttributeRow *column =
            rows_column(backend, draft->table->oid, expression->column.number);
        if (column->type.id == expression->type.id) {
            return add_column(draft, column->name);
        }
    }
    draft->numbers[draft->count++] = NO_COLUMN;
    list_append(backend->arena, &draft->expressions, expression);
    return expression->type.id;
}

TypeId key_draft_add(KeyDraft *draft, const char *name, const PgQuery__Node *tree)
{
    assert(draft->count < INDEX_MAX_COLUMNS);
    TypeId type = tree == NULL ? add_column(draft, name) : add_expression(draft, tree);
    key_expressions_require_order(draft->backend, type);
    return type;
}

void key_expressions_check_order(Backend *backend, TypeId type, PgQuery__Node *const *collation,
                                 size_t collation_parts, PgQuery__Node *const *class,
                                 size_t class_parts)
{
    static const char *const BY_BYTES[] = {"text_ops", "text_pattern_ops", "varchar_ops",
                                           "varchar_pattern_ops"};
    bool is_text = type == TYPE_TEXT || type == TYPE_VARCHAR;
    if (collation_parts > 0) {
        analyze_collation_name(backend, collation, collation_parts);
        if (!is_text && type != TYPE_BPCHAR) {
            error_raise(backend, SQLSTATE_DATATYPE_MISMATCH,
                        "collations are not supported by type %s", type_name(type));
        }
    }
    const char *name =
        class_parts == 0 ? NULL : node_qualified_name(backend, class, class_parts).name;
    if (name != NULL && !(is_text && name_is_among(name, BY_BYTES, ARRAY_LENGTH(BY_BYTES)))) {
        error_unsupported(backend, "the operator class \"%s\" for type %s", name, type_name(type));
    }
}

void key_expressions_require_order(Backend *backend, TypeId type)
{
    if (type == TYPE_UNKNOWN || type_comparator(type, type) == NULL) {
        error_raise(backend, SQLSTATE_UNDEFINED_OBJECT,
                    "data type %s has no default operator class for access method \"btree\"",
                    type_name(type));
    }
}

ColumnList key_draft_columns(const KeyDraft *draft)
{
    size_t size = draft->count * sizeof(int);
    return (ColumnList){arena_copy(draft->backend->arena, draft->numbers, size), draft->count};
}

Value key_draft_expressions(const KeyDraft *draft)
{
    if (draft->expressions.count == 0) {
        return value_null();
    }
    Arena *arena = draft->backend->arena;
    return expression_serialize(
        draft->backend, arena,
        expression_of_list(arena, EXPRESSION_ARRAY, type_plain(TYPE_VOID), &draft->expressions));
}

/* The heading that a select list would give it, or NULL. */
static const char *name_expression(Backend *backend, Oid table, const Expression *node)
{
    switch (node->kind) {
    case EXPRESSION_COLUMN:
        return rows_column(backend, table, node->column.number)->name;
    case EXPRESSION_COALESCE:
        return "coalesce";
    case EXPRESSION_CASE:
        return "case";
    case EXPRESSION_FUNCTION:
        if (function_is_cast(node->function)) {
            const char *inner = name_expression(backend, table, node->arguments[0]);
            return inner != NULL ? inner : type_short_name(node->type.id);
        }
        return ascii_is_letter(node->function->name[0]) ? node->function->name : NULL;
    default:
        return NULL;
    }
}

/* A name that is in the list already gets a number, as in t_expr_expr1_idx. */
static void append_distinct(Arena *arena, List *names, const char *name)
{
    const char *distinct = name;
    for (int number = 1; name_is_among(distinct, (const char *const *)names->items, names->count);
         number++) {
        distinct = arena_format(arena, "%s%d", name, number);
    }
    list_append(arena, names, distinct);
}

List key_expressions_name_parts(Backend *backend, const IndexRow *index)
{
    Arena *arena = backend->arena;
    const Expression **expressions =
        computed_keys_read(backend, arena, index->columns, index->expressions);
    List names = {0};
    for (int i = 0; i < index->columns.count; i++) {
        int column = index->columns.numbers[i];
        const char *name = column == NO_COLUMN
                               ? name_expression(backend, index->table, expressions[i])
                               : rows_column(backend, index->table, column)->name;
        append_distinct(arena, &names, name == NULL ? "expr" : name);
    }
    for (int i = 0; i < index->included.count; i++) {
        append_distinct(arena, &names,
                        rows_column(backend, index->table, index->included.numbers[i])->name);
    }
    return names;
}
