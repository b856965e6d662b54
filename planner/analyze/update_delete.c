/* update_delete.c: UPDATE, DELETE, and what all writes share. In PostgreSQL: analyze.c. */
#include "planner/analyze/clauses.h"
#include "planner/analyze/write_target.h"

static List analyze_assigned_row(Scope *scope, const PgQuery__Node *row)
{
    if (NODE_IS(row, ROW_EXPR)) {
        return analyze_row_items(scope, row->row_expr->args, row->row_expr->n_args, true);
    }
    if (!NODE_IS(row, SUB_LINK) ||
        row->sub_link->sub_link_type != PG_QUERY__SUB_LINK_TYPE__EXPR_SUBLINK) {
        scope_unsupported(scope, node_location(row),
                          "assigning anything but a row or a subquery to a list of columns");
    }
    return analyze_row_subquery(scope, row->sub_link);
}

/*
 * The value as written, or NULL for DEFAULT. In SET (a, b) = ..., each column refers to the whole
 * row, and `row_fields` lasts from its first column to its last.
 */
static const Expression *analyze_assigned(Scope *scope, const PgQuery__Node *node, List *row_fields)
{
    if (!NODE_IS(node, MULTI_ASSIGN_REF)) {
        return NODE_IS(node, SET_TO_DEFAULT) ? NULL : analyze_expression(scope, node);
    }
    const PgQuery__MultiAssignRef *part = node->multi_assign_ref;
    const PgQuery__Node *row = part->source;
    if (part->colno == 1) {
        *row_fields = analyze_assigned_row(scope, row);
        if (row_fields->count != part->ncolumns) {
            scope_raise(scope, node_location(row), SQLSTATE_SYNTAX_ERROR,
                        "number of columns does not match number of values");
        }
    }
    return row_fields->items[part->colno - 1];
}

static const Expression *analyze_new_value(Scope *scope, int column, const Expression *written)
{
    if (written == NULL && scope->target->layers.count == 1) {
        return write_target_default(scope, column);
    }
    if (written == NULL) {
        /* As in PostgreSQL, this is the view's default rather than the table's, and it has none. */
        written =
            expression_constant(scope->analyzer->arena, type_plain(TYPE_UNKNOWN), value_null());
    }
    const Column *definition = &scope->target->table->table->shape->columns[column];
    const NamedType *named = &(NamedType){.name = definition->name, .type = definition->type};
    const Expression *value = analyze_assigned_value(scope, written, named, "expression");
    if (definition->identity == IDENTITY_ALWAYS) {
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
    Bitset updated = {0};
    scope->clause = (Clause){.name = "UPDATE"};
    List assignments = {0};
    List row_fields = {0};
    for (size_t i = 0; i < count; i++) {
        const PgQuery__ResTarget *item = targets[i]->res_target;
        Assignment *assignment = ARENA_NEW(arena, Assignment);
        const ScopeColumn *column = write_target_find_column(scope, item, PRIVILEGE_UPDATE);
        assignment->column = write_target_claim_column(scope, column, PRIVILEGE_UPDATE);
        assignment->value = analyze_new_value(scope, assignment->column,
                                              analyze_assigned(scope, item->val, &row_fields));
        if (bitset_contains(&updated, assignment->column)) {
            scope_raise(scope, -1, SQLSTATE_SYNTAX_ERROR,
                        "multiple assignments to same column \"%s\"", item->name);
        }
        bitset_add(scope->analyzer->scratch, &updated, assignment->column);
        list_append(arena, &assignments, assignment);
    }
    clear_dropped_columns(arena, scope->target->table->table->shape, &assignments);
    return assignments;
}

/* OLD or NEW, unless something else has the name. Neither `*` nor a bare column name reaches it. */
static const Source *add_version(Scope *scope, const char *name, bool may_be_missing)
{
    list_for_each (const ScopeItem, item, &scope->items) {
        if (item->name != NULL && strcmp(item->name, name) == 0) {
            return NULL;
        }
    }
    ScopeItem *version = write_target_add_version(scope, name);
    version->is_joined = true;
    version->is_nullable = may_be_missing;
    version->stored_row = version->source;
    return version->source;
}

void analyze_returning(Scope *scope, PgQuery__Node *const *targets, size_t count)
{
    if (count == 0) {
        return;
    }
    Statement *statement = scope->target->statement;
    int item_count = scope->items.count;
    statement->old_row = add_version(scope, "old", statement->kind == STATEMENT_INSERT);
    statement->new_row = add_version(scope, "new", statement->kind == STATEMENT_DELETE);
    List *values = &statement->returning;
    List names = {0};
    scope->clause = (Clause){.name = "RETURNING"};
    analyze_target_list(scope, targets, count, values, &names);
    scope->items.count = item_count;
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

const FromItem *analyze_items_beside_target(Scope *scope, PgQuery__Node *const *items, size_t count)
{
    ScopeItem *target = scope->target->item;
    target->is_off_limits = true;
    analyze_from(scope, items, count);
    target->is_off_limits = false;
    return scope->query->from;
}

static void analyze_row_search(Scope *scope, PgQuery__Node *const *items, size_t count,
                               const PgQuery__Node *where)
{
    Query *query = scope->query;
    const FromItem *others = analyze_items_beside_target(scope, items, count);
    query->from = analyze_leaf(scope, scope->target->table);
    if (others != NULL) {
        FromItem join = {.join = JOIN_INNER, .left = query->from, .right = others};
        query->from = arena_copy(scope->analyzer->arena, &join, sizeof(join));
    }
    query->where = write_target_restrict(
        scope, analyze_condition(scope, (Clause){.name = "WHERE"}, "WHERE", where));
    scope->target->statement->query = query;
}

static Scope *analyze_update(Scope *outer, Statement *statement, const PgQuery__UpdateStmt *update)
{
    statement->kind = STATEMENT_UPDATE;
    Scope *scope = write_target_open(outer, statement, update->relation);
    write_target_require(scope, PRIVILEGE_UPDATE);
    analyze_row_search(scope, update->from_clause, update->n_from_clause, update->where_clause);
    analyze_returning(scope, update->returning_list, update->n_returning_list);
    statement->assignments = analyze_assignments(scope, update->target_list, update->n_target_list);
    return scope;
}

static Scope *analyze_delete(Scope *outer, Statement *statement, const PgQuery__DeleteStmt *delete)
{
    statement->kind = STATEMENT_DELETE;
    Scope *scope = write_target_open(outer, statement, delete->relation);
    write_target_require(scope, PRIVILEGE_DELETE);
    analyze_row_search(scope, delete->using_clause, delete->n_using_clause, delete->where_clause);
    analyze_returning(scope, delete->returning_list, delete->n_returning_list);
    return scope;
}

/* WITH has a level of its own, since the rows of an INSERT see it but not the target. */
void analyze_write(Analyzer *analyzer, Scope *outer, Statement *statement,
                   const PgQuery__Node *tree)
{
    Scope *with = scope_create(analyzer, outer);
    bool is_top_level = outer == NULL;
    Scope *scope = NULL;
    if (NODE_IS(tree, INSERT_STMT)) {
        analyze_with(with, tree->insert_stmt->with_clause, is_top_level);
        scope = analyze_insert(with, statement, tree->insert_stmt);
    } else if (NODE_IS(tree, UPDATE_STMT)) {
        analyze_with(with, tree->update_stmt->with_clause, is_top_level);
        scope = analyze_update(with, statement, tree->update_stmt);
    } else if (NODE_IS(tree, DELETE_STMT)) {
        analyze_with(with, tree->delete_stmt->with_clause, is_top_level);
        scope = analyze_delete(with, statement, tree->delete_stmt);
    } else {
        analyze_with(with, tree->merge_stmt->with_clause, is_top_level);
        scope = analyze_merge(with, statement, tree->merge_stmt);
    }
    write_target_close(scope);
}
