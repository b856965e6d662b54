/* writes.c: the four statements that write. In PostgreSQL: analyze.c and parse_merge.c. */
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
        written = analyze_null(scope, type_plain(TYPE_UNKNOWN));
    }
    NamedType named = {scope->target->columns[column].name, scope->target->columns[column].type};
    const Expression *value = analyze_assigned_value(scope, written, &named, "expression");
    write_target_check_identity(scope, column, PRIVILEGE_UPDATE);
    return value;
}

void analyze_add_assignment(Scope *scope, List *assignments, int column, const Expression *value)
{
    Assignment *assignment = ARENA_NEW(scope->arena, Assignment);
    *assignment = (Assignment){.column = column, .value = value};
    list_append(scope->arena, assignments, assignment);
}

List analyze_assignments(Scope *scope, PgQuery__Node *const *targets, size_t count)
{
    scope->clause = (Clause){.name = "UPDATE"};
    Bitset updated = {0};
    List assignments = {0};
    List row_fields = {0};
    for (size_t i = 0; i < count; i++) {
        const PgQuery__ResTarget *item = targets[i]->res_target;
        const ScopeColumn *named = write_target_find_column(scope, item, PRIVILEGE_UPDATE);
        int column = write_target_claim_column(scope, named, PRIVILEGE_UPDATE);
        const Expression *value = analyze_assigned(scope, item->val, &row_fields);
        analyze_add_assignment(scope, &assignments, column,
                               analyze_new_value(scope, column, value));
        if (bitset_contains(&updated, column)) {
            scope_raise(scope, -1, SQLSTATE_SYNTAX_ERROR,
                        "multiple assignments to same column \"%s\"", item->name);
        }
        bitset_add(scope->scratch, &updated, column);
    }

    /* The new version of a row need not carry what a dropped column held. */
    const Column *columns = scope->target->columns;
    for (int i = 0; i < scope->target->table->column_count; i++) {
        if (columns[i].is_dropped) {
            analyze_add_assignment(scope, &assignments, i, analyze_null(scope, columns[i].type));
        }
    }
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

static void analyze_returning(Scope *scope, PgQuery__Node *const *targets, size_t count)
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

/* The items of FROM or USING, joined to each other alone, or NULL. They may not read the target. */
static const FromItem *analyze_other_items(Scope *scope, PgQuery__Node *const *items, size_t count)
{
    scope->target->item->is_off_limits = true;
    analyze_from(scope, items, count);
    scope->target->item->is_off_limits = false;
    scope->target->statement->query = scope->query;
    return scope->query->from;
}

static void analyze_row_search(Scope *scope, PgQuery__Node *const *items, size_t count,
                               const PgQuery__Node *where)
{
    const FromItem *others = analyze_other_items(scope, items, count);
    const FromItem *target = analyze_leaf(scope, scope->target->table);
    scope->query->from = others == NULL ? target : analyze_pair(scope, JOIN_INNER, target, others);
    scope->query->where = write_target_restrict(
        scope, analyze_condition(scope, (Clause){.name = "WHERE"}, "WHERE", where));
}

static Scope *open_insert(Scope *with, Statement *statement, const PgQuery__InsertStmt *insert)
{
    analyze_with(with, insert->with_clause);
    Scope *scope = write_target_open(with, statement, STATEMENT_INSERT, insert->relation);
    write_target_require(scope, PRIVILEGE_INSERT);
    statement->assignments = analyze_insert(scope, insert);
    if (insert->on_conflict_clause != NULL) {
        statement->on_conflict = analyze_on_conflict(scope, insert->on_conflict_clause);
    }
    analyze_returning(scope, insert->returning_list, insert->n_returning_list);
    return scope;
}

static Scope *open_update(Scope *with, Statement *statement, const PgQuery__UpdateStmt *update)
{
    analyze_with(with, update->with_clause);
    Scope *scope = write_target_open(with, statement, STATEMENT_UPDATE, update->relation);
    write_target_require(scope, PRIVILEGE_UPDATE);
    analyze_row_search(scope, update->from_clause, update->n_from_clause, update->where_clause);
    analyze_returning(scope, update->returning_list, update->n_returning_list);
    statement->assignments = analyze_assignments(scope, update->target_list, update->n_target_list);
    return scope;
}

static Scope *open_delete(Scope *with, Statement *statement, const PgQuery__DeleteStmt *delete)
{
    analyze_with(with, delete->with_clause);
    Scope *scope = write_target_open(with, statement, STATEMENT_DELETE, delete->relation);
    write_target_require(scope, PRIVILEGE_DELETE);
    analyze_row_search(scope, delete->using_clause, delete->n_using_clause, delete->where_clause);
    analyze_returning(scope, delete->returning_list, delete->n_returning_list);
    return scope;
}

static void analyze_change(Scope *scope, const PgQuery__MergeWhenClause *when, MergeAction *action)
{
    switch (when->command_type) {
    case PG_QUERY__CMD_TYPE__CMD_INSERT:
        action->kind = MERGE_INSERT;
        action->assignments = analyze_merge_insert(scope, when);
        write_target_require(scope, PRIVILEGE_INSERT);
        break;
    case PG_QUERY__CMD_TYPE__CMD_UPDATE:
        action->kind = MERGE_UPDATE;
        action->assignments = analyze_assignments(scope, when->target_list, when->n_target_list);
        write_target_require(scope, PRIVILEGE_UPDATE);
        break;
    case PG_QUERY__CMD_TYPE__CMD_DELETE:
        action->kind = MERGE_DELETE;
        write_target_require(scope, PRIVILEGE_DELETE);
        break;
    default:
        action->kind = MERGE_NOTHING;
        write_target_require(scope, PRIVILEGE_SELECT);
    }
}

static const MergeAction *analyze_action(Scope *scope, const PgQuery__MergeWhenClause *when)
{
    List items = scope->items;
    if (!when->matched) {
        /* The clause cannot see the target, which is the first item. */
        scope->items = (List){.items = items.items + 1, .count = items.count - 1};
    }
    MergeAction *action = ARENA_NEW(scope->arena, MergeAction);
    action->is_for_match = when->matched;
    action->condition = analyze_condition(scope, (Clause){.name = "MERGE WHEN conditions"}, "WHEN",
                                          when->condition);
    analyze_change(scope, when, action);
    scope->items = items;
    return action;
}

static void check_reachable(const Scope *scope, const PgQuery__MergeStmt *merge)
{
    bool is_settled[2] = {false, false}; /* Without a match, and with one. */
    for (size_t i = 0; i < merge->n_merge_when_clauses; i++) {
        const PgQuery__MergeWhenClause *when = merge->merge_when_clauses[i]->merge_when_clause;
        if (is_settled[when->matched != 0]) {
            scope_raise(scope, -1, SQLSTATE_SYNTAX_ERROR,
                        "unreachable WHEN clause specified after unconditional WHEN clause");
        }
        is_settled[when->matched != 0] = when->condition == NULL;
    }
}

/* MERGE is a join of its source to its target, which keeps unmatched rows if they are inserted. */
static Scope *open_merge(Scope *with, Statement *statement, const PgQuery__MergeStmt *merge)
{
    analyze_with(with, merge->with_clause);
    check_reachable(with, merge);
    Scope *scope = write_target_open(with, statement, STATEMENT_MERGE, merge->relation);
    const FromItem *source = analyze_other_items(scope, &merge->source_relation, 1);
    FromItem *join =
        analyze_pair(scope, JOIN_INNER, source, analyze_leaf(scope, statement->target));
    Clause clause = {.name = "JOIN conditions"};
    join->condition = write_target_restrict(
        scope, analyze_condition(scope, clause, "JOIN/ON", merge->join_condition));
    for (size_t i = 0; i < merge->n_merge_when_clauses; i++) {
        const MergeAction *action =
            analyze_action(scope, merge->merge_when_clauses[i]->merge_when_clause);
        list_append(scope->arena, &statement->merge_actions, action);
        if (action->kind == MERGE_INSERT) {
            join->join = JOIN_LEFT;
        }
    }
    scope->query->from = join;
    return scope;
}

/* WITH has a level of its own, since the rows of an INSERT see it but not the target. */
void analyze_write(Analyzer *analyzer, Scope *outer, Statement *statement,
                   const PgQuery__Node *tree)
{
    Scope *with = scope_create(analyzer, outer);
    if (NODE_IS(tree, INSERT_STMT)) {
        write_target_close(open_insert(with, statement, tree->insert_stmt));
    } else if (NODE_IS(tree, UPDATE_STMT)) {
        write_target_close(open_update(with, statement, tree->update_stmt));
    } else if (NODE_IS(tree, DELETE_STMT)) {
        write_target_close(open_delete(with, statement, tree->delete_stmt));
    } else {
        write_target_close(open_merge(with, statement, tree->merge_stmt));
    }
}
