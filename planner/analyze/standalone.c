/* standalone.c: defaults, checks, bounds and arguments. In PostgreSQL: cookDefault and others. */
#include "planner/analyze/standalone.h"

#include "planner/analyze/expression_analysis.h"

static Scope *scope_without_query(Backend *backend, Arena *arena, Clause clause)
{
    Scope *scope = scope_create(analyzer_create(backend, arena), NULL);
    scope->clause = clause;
    return scope;
}

const Expression *analyze_default(Backend *backend, Arena *arena, const PgQuery__Node *tree,
                                  const NamedType *column)
{
    Clause clause = {
        .name = "DEFAULT expressions",
        .refuses_subqueries = "DEFAULT expression",
        .refuses_columns = "DEFAULT expression",
    };
    Scope *scope = scope_without_query(backend, arena, clause);
    return analyze_assigned_value(scope, analyze_expression(scope, tree), column,
                                  "default expression");
}

const char *row_expression_use_name(RowExpressionUse use)
{
    static const char *const NAMES[] = {
        [ROW_EXPRESSION_CHECK] = "check constraint",
        [ROW_EXPRESSION_INDEX_PREDICATE] = "index predicate",
        [ROW_EXPRESSION_INDEX_KEY] = "index expression",
        [ROW_EXPRESSION_PARTITION_KEY] = "partition key expression",
    };
    return NAMES[use];
}

const Expression *analyze_row_expression(Backend *backend, Arena *arena, RowExpressionUse use,
                                         const PgQuery__Node *tree, const char *table_name,
                                         const NamedType *columns, int column_count)
{
    const char *name = row_expression_use_name(use);
    Clause clause = {.name = arena_format(arena, "%ss", name), .refuses_subqueries = name};
    Scope *scope = scope_without_query(backend, arena, clause);
    Source *row = analyzer_add_source(scope->analyzer, SOURCE_COMPUTED, table_name);
    row->columns = columns;
    row->column_count = column_count;
    scope_add_source(scope, row, false);
    if (use == ROW_EXPRESSION_CHECK || use == ROW_EXPRESSION_INDEX_PREDICATE) {
        return analyze_condition(scope, clause, use == ROW_EXPRESSION_CHECK ? "CHECK" : "WHERE",
                                 tree);
    }
    return analyze_expression(scope, tree);
}

static Value evaluate_as(Scope *scope, const Expression *value, Type type)
{
    Evaluation evaluation = {.backend = scope->backend, .arena = scope->arena};
    const Expression *converted = builder_cast(scope->builder, value, type, CAST_ASSIGNMENT);
    return expression_evaluate(converted, &evaluation);
}

Value analyze_bound_value(Backend *backend, Arena *arena, const PgQuery__Node *tree,
                          const NamedType *key_column)
{
    Clause clause = {
        .name = "partition bound",
        .refuses_subqueries = "partition bound",
        .refuses_columns = "partition bound expression",
    };
    Scope *scope = scope_without_query(backend, arena, clause);
    const Expression *value = analyze_expression(scope, tree);
    if (!cast_exists(value->type.id, key_column->type.id, CAST_ASSIGNMENT)) {
        error_raise_at(backend, analyze_start_of(value), SQLSTATE_DATATYPE_MISMATCH,
                       "specified value cannot be cast to type %s for column \"%s\"",
                       type_name(key_column->type.id), key_column->name);
    }
    return evaluate_as(scope, value, key_column->type);
}

Value analyze_execute_argument(Backend *backend, Arena *arena, const PgQuery__Node *tree,
                               int parameter, TypeId type)
{
    Clause clause = {.name = "EXECUTE parameters", .refuses_subqueries = "EXECUTE parameter"};
    Scope *scope = scope_without_query(backend, arena, clause);
    const Expression *value = analyze_expression(scope, tree);
    if (!cast_exists(value->type.id, type, CAST_ASSIGNMENT)) {
        scope_raise_with_hint(scope, analyze_start_of(value), SQLSTATE_DATATYPE_MISMATCH,
                              "You will need to rewrite or cast the expression.",
                              "parameter $%d of type %s cannot be coerced to the expected type %s",
                              parameter + 1, type_name(value->type.id), type_name(type));
    }
    return evaluate_as(scope, value, type_plain(type));
}
