/* modify.c: UPDATE, DELETE, and what INSERT shares with them. In PostgreSQL: analyze.c. */
#include "planner/analyze/clauses.h"

static Source *target_of(const Scope *scope)
{
    return analyzer_source(scope->analyzer, scope->analyzer->statement->target->slot);
}

Scope *analyze_target(Analyzer *analyzer, const PgQuery__RangeVar *name, Privilege privilege)
{
    Scope *scope = scope_create(analyzer, NULL);
    if (analyze_is_view(scope, name)) {
        scope_raise(scope, -1, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                    "cannot change view \"%s\"", name->relname);
    }
    Source *target = analyze_table(scope, name, LOCK_ROW_EXCLUSIVE)->source;
    if (target->table->kind == RELATION_SEQUENCE) {
        scope_raise(scope, -1, SQLSTATE_WRONG_OBJECT_TYPE, "cannot change sequence \"%s\"",
                    name->relname);
    }
    if (target->table->is_system_table) {
        scope_raise(scope, -1, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                    "permission denied: \"%s\" is a system catalog", name->relname);
    }
    target->required.privileges = privilege;
    analyzer->statement->target = target;
    return scope;
}

int analyze_target_column(Scope *scope, const PgQuery__ResTarget *name)
{
    const Relation *table = target_of(scope)->table;
    int column = relation_find_column(table, name->name);
    if (column < 0 && strcmp(name->name, "tableoid") == 0 &&
        scope->analyzer->statement->kind == STATEMENT_UPDATE) {
        scope_raise(scope, name->location, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "cannot assign to system column \"tableoid\"");
    }
    if (column < 0) {
        scope_raise(scope, name->location, SQLSTATE_UNDEFINED_COLUMN,
                    "column \"%s\" of relation \"%s\" does not exist", name->name, table->name);
    }
    return column;
}

const Expression *analyze_column_default(Scope *scope, int column)
{
    const Source *target = target_of(scope);
    const Expression *value = target->table->defaults[column];
    if (value != NULL) {
        return value;
    }
    return expression_constant(scope->analyzer->arena, target->columns[column].type, value_null());
}

static void check_row_length(Scope *scope, const PgQuery__MultiAssignRef *part, size_t length)
{
    if (length != (size_t)part->ncolumns) {
        scope_raise(scope, node_location(part->source), SQLSTATE_SYNTAX_ERROR,
                    "number of columns does not match number of values");
    }
}

/*
 * The value as written, or NULL for DEFAULT. In SET (a, b) = ..., each column refers to the whole
 * row, and `subquery_fields` lasts from its first column to its last.
 */
static const Expression *analyze_assigned(Scope *scope, const PgQuery__Node *node,
                                          List *subquery_fields)
{
    if (!NODE_IS(node, MULTI_ASSIGN_REF)) {
        return NODE_IS(node, SET_TO_DEFAULT) ? NULL : analyze_expression(scope, node);
    }
    const PgQuery__MultiAssignRef *part = node->multi_assign_ref;
    const PgQuery__Node *row = part->source;
    if (NODE_IS(row, ROW_EXPR)) {
        check_row_length(scope, part, row->row_expr->n_args);
        return analyze_assigned(scope, row->row_expr->args[part->colno - 1], subquery_fields);
    }
    if (!NODE_IS(row, SUB_LINK) ||
        row->sub_link->sub_link_type != PG_QUERY__SUB_LINK_TYPE__EXPR_SUBLINK) {
        scope_unsupported(scope, node_location(row),
                          "assigning anything but a row or a subquery to a list of columns");
    }
    if (part->colno == 1) {
        *subquery_fields = analyze_row_subquery(scope, row->sub_link);
        check_row_length(scope, part, subquery_fields->count);
    }
    return subquery_fields->items[part->colno - 1];
}

static const Expression *analyze_new_value(Scope *scope, int column, const Expression *written)
{
    if (written == NULL) {
        return analyze_column_default(scope, column);
    }
    const Source *target = target_of(scope);
    const NamedType *named = &target->columns[column];
    const Expression *value = analyze_assigned_value(scope, written, named, "expression");
    if (target->table->shape->columns[column].identity == IDENTITY_ALWAYS) {
        Arena *scratch = scope->analyzer->scratch;
        ErrorReport report = {
            .sqlstate = SQLSTATE_GENERATED_ALWAYS,
            .message =
                arena_format(scratch, "column \"%s\" can only be updated to DEFAULT", named->name),
            .detail = arena_format(
                scratch, "Column \"%s\" is an identity column defined as GENERATED ALWAYS.",
                named->name),
        };
        error_raise_report(scope->analyzer->backend, &report);
    }
    return value;
}

/* The new version of a row need not carry what a dropped column held. */
static void clear_dropped_columns(Arena *arena, const TableShape *shape, List *assignments)
{
    for (int i = 0; i < shape->column_count; i++) {
        if (shape->columns[i].is_dropped) {
            Assignment clearing = {
                i, expression_constant(arena, shape->columns[i].type, value_null())};
            list_append(arena, assignments, arena_copy(arena, &clearing, sizeof(clearing)));
        }
    }
}

List analyze_assignments(Scope *scope, PgQuery__Node *const *targets, size_t count)
{
    Arena *arena = scope->analyzer->arena;
    Bitset *updated = &target_of(scope)->required.updated_columns;
    scope->clause = (Clause){.name = "UPDATE"};
    List assignments = {0};
    List subquery_fields = {0};
    for (size_t i = 0; i < count; i++) {
        const PgQuery__ResTarget *item = targets[i]->res_target;
        Assignment *assignment = ARENA_NEW(arena, Assignment);
        assignment->column = analyze_target_column(scope, item);
        assignment->value = analyze_new_value(scope, assignment->column,
                                              analyze_assigned(scope, item->val, &subquery_fields));
        if (bitset_contains(updated, assignment->column)) {
            scope_raise(scope, -1, SQLSTATE_SYNTAX_ERROR,
                        "multiple assignments to same column \"%s\"", item->name);
        }
        bitset_add(arena, updated, assignment->column);
        list_append(arena, &assignments, assignment);
    }
    clear_dropped_columns(arena, target_of(scope)->table->shape, &assignments);
    return assignments;
}

void analyze_returning(Scope *scope, PgQuery__Node *const *targets, size_t count)
{
    if (count == 0) {
        return;
    }
    Statement *statement = scope->analyzer->statement;
    List *values = &statement->returning;
    List names = {0};
    scope->clause = (Clause){.name = "RETURNING", .is_returning = true};
    analyze_target_list(scope, targets, count, values, &names);
    if (values->count == 0) {
        scope_raise(scope, node_location(targets[0]), SQLSTATE_SYNTAX_ERROR,
                    "RETURNING must have at least one column");
    }
    for (int i = 0; i < values->count; i++) {
        values->items[i] = (void *)analyze_unknown_as_text(scope, values->items[i]);
    }
    statement->returns_rows = true;
    statement->result_columns = analyze_named_types(scope->analyzer, values, &names);
    statement->result_column_count = values->count;
}

/* Joins the target to the items of FROM or USING, which may not read it. */
static void analyze_row_search(Scope *scope, PgQuery__Node *const *items, size_t count,
                               const PgQuery__Node *where)
{
    ScopeItem *target = scope->items.items[0];
    target->is_off_limits = true;
    analyze_from(scope, items, count);
    target->is_off_limits = false;

    Query *query = scope->query;
    const FromItem *others = query->from;
    query->from = NULL;
    analyze_join_source(scope, target->source);
    if (others != NULL) {
        FromItem join = {.join = JOIN_INNER, .left = query->from, .right = others};
        query->from = arena_copy(scope->analyzer->arena, &join, sizeof(join));
    }
    query->where = analyze_condition(scope, (Clause){.name = "WHERE"}, "WHERE", where);
    scope->analyzer->statement->query = query;
}

void analyze_update(Analyzer *analyzer, const PgQuery__UpdateStmt *update)
{
    analyzer->statement->kind = STATEMENT_UPDATE;
    Scope *scope = analyze_target(analyzer, update->relation, PRIVILEGE_UPDATE);
    analyze_row_search(scope, update->from_clause, update->n_from_clause, update->where_clause);
    analyze_returning(scope, update->returning_list, update->n_returning_list);
    analyzer->statement->assignments =
        analyze_assignments(scope, update->target_list, update->n_target_list);
}

void analyze_delete(Analyzer *analyzer, const PgQuery__DeleteStmt *delete)
{
    analyzer->statement->kind = STATEMENT_DELETE;
    Scope *scope = analyze_target(analyzer, delete->relation, PRIVILEGE_DELETE);
    analyze_row_search(scope, delete->using_clause, delete->n_using_clause, delete->where_clause);
    analyze_returning(scope, delete->returning_list, delete->n_returning_list);
}
