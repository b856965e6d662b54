/*
 * write_target.c: in PostgreSQL, setTargetTable and rewriteTargetView.
 *
 * A view that is written to leaves no query behind. Its own FROM item is opened as the target, and
 * its select list and WHERE are analyzed over that. So each of its columns is either a column of
 * the table or an expression over the table's row, whichever version of the row the slot holds.
 */
#include "planner/analyze/write_target.h"

#include "engine/catalog/relation.h"
#include "planner/analyze/clauses.h"
#include "planner/analyze/view_expansion.h"

static ScopeItem *open_layer(Scope *scope, WriteTarget *target, const PgQuery__RangeVar *name,
                             bool is_checked);

static void refuse_obstacle(const Scope *scope, const WriteTarget *target, const char *view,
                            const char *obstacle)
{
    static const char *const VERBS[] = {
        [STATEMENT_INSERT] = "insert into",
        [STATEMENT_UPDATE] = "update",
        [STATEMENT_DELETE] = "delete from",
        [STATEMENT_MERGE] = "merge into",
    };
    if (obstacle == NULL) {
        return;
    }
    ErrorReport report = {
        .sqlstate = SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
        .message = arena_format(scope->scratch, "cannot %s view \"%s\"",
                                VERBS[target->statement->kind], view),
        .detail =
            arena_format(scope->scratch, "Views %s are not automatically updatable.", obstacle),
    };
    error_raise_report(scope->backend, &report);
}

/* The column of `below` that the value merely repeats, if that is stored in the table. */
static const ScopeColumn *find_repeated(const ScopeItem *below, const Expression *value)
{
    list_for_each (const ScopeColumn, column, &below->columns) {
        const ScopeColumn *stored = scope_column_origin(column);
        if (value->kind == EXPRESSION_COLUMN && stored->value == NULL &&
            stored->number == value->column.number && stored->type.id == value->type.id) {
            return column;
        }
    }
    return NULL;
}

static void define_columns(Scope *scope, const WriteTarget *target, ScopeItem *item,
                           const ScopeItem *below, const List *outputs)
{
    bool has_stored_column = false;
    list_for_each (ScopeColumn, column, &item->columns) {
        const Expression *value = analyze_repeatable(scope, outputs->items[column->number]);
        column->below = find_repeated(below, value);
        column->value = column->below == NULL ? value : NULL;
        has_stored_column |= column->below != NULL;
    }
    StatementKind kind = target->statement->kind;
    if (!has_stored_column && (kind == STATEMENT_INSERT || kind == STATEMENT_UPDATE)) {
        refuse_obstacle(scope, target, item->relation->table->name,
                        "that have no updatable columns");
    }
}

static void add_condition(Analyzer *analyzer, WriteTarget *target, const Relation *view,
                          const Expression *condition, bool is_checked)
{
    if (condition == NULL) {
        return;
    }
    list_append(analyzer->scratch, &target->view_conditions, condition);
    if (is_checked) {
        ViewCheck check = {.view = view->name, .condition = condition};
        list_append(analyzer->arena, &target->statement->view_checks,
                    arena_copy(analyzer->arena, &check, sizeof(check)));
    }
}

/* `is_checked` says that a view above has a cascaded check option. */
static void look_through_view(Scope *scope, WriteTarget *target, ScopeItem *item, bool is_checked)
{
    Analyzer *analyzer = scope->analyzer;
    const Relation *view = item->relation->table;
    ViewCheckOption option = view->view->check_option;
    if (view->view->is_security_barrier) {
        scope_unsupported(scope, -1, "writing through a security_barrier view");
    }
    Scope *inner = analyze_empty_query(analyzer, NULL);
    inner->select = view_expansion_begin(analyzer, view);
    refuse_obstacle(scope, target, view->name, view_obstacle_in_text(inner->select));

    const ScopeItem *below = open_layer(inner, target, inner->select->from_clause[0]->range_var,
                                        is_checked || option == VIEW_CHECK_CASCADED);
    int first_subquery = analyzer->statement->subqueries.count;
    analyze_select_clauses(inner);
    analyze_close_query(inner);
    for (int i = first_subquery; i < analyzer->statement->subqueries.count; i++) {
        ((Query *)analyzer->statement->subqueries.items[i])->is_shared = true;
    }
    view_expansion_end(analyzer);
    refuse_obstacle(scope, target, view->name, view_obstacle_in_outputs(inner));

    define_columns(scope, target, item, below, &inner->query->outputs);
    add_condition(analyzer, target, view, inner->query->where,
                  is_checked || option != VIEW_CHECK_NONE);
}

static void check_writable(const Scope *scope, const Relation *table)
{
    if (table->kind == RELATION_SEQUENCE) {
        scope_raise(scope, -1, SQLSTATE_WRONG_OBJECT_TYPE, "cannot change sequence \"%s\"",
                    table->name);
    }
    if (table->is_system_table) {
        scope_raise(scope, -1, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                    "permission denied: \"%s\" is a system catalog", table->name);
    }
}

static ScopeItem *open_layer(Scope *scope, WriteTarget *target, const PgQuery__RangeVar *name,
                             bool is_checked)
{
    if (analyze_is_view(scope, name)) {
        scope_raise(scope, -1, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                    "cannot change view \"%s\"", name->relname);
    }
    ScopeItem *item = analyze_table(scope, name, LOCK_ROW_EXCLUSIVE);
    if (item->relation->table->kind == RELATION_VIEW) {
        look_through_view(scope, target, item, is_checked);
    } else {
        check_writable(scope, item->relation->table);
        target->table = item->relation;
        target->columns = target->table->table->shape->columns;
    }
    item->stored_row = target->table;
    list_append(scope->scratch, &target->layers, item->relation);
    return item;
}

Scope *write_target_open(Scope *outer, Statement *statement, StatementKind kind,
                         const PgQuery__RangeVar *name)
{
    statement->kind = kind;
    Scope *scope = scope_create(outer->analyzer, outer);
    WriteTarget *target = ARENA_NEW(scope->scratch, WriteTarget);
    target->statement = statement;
    target->item = open_layer(scope, target, name, false);
    statement->target = target->table;
    scope->target = target;
    return scope;
}

void write_target_require(const Scope *scope, Privilege privilege)
{
    scope->target->item->relation->required.privileges |= privilege;
}

void write_target_close(const Scope *scope)
{
    list_for_each (Source, layer, &scope->target->layers) {
        layer->required.privileges = scope->target->item->relation->required.privileges;
    }
}

const ScopeColumn *write_target_find_column(Scope *scope, const PgQuery__ResTarget *name,
                                            Privilege use)
{
    const ScopeItem *item = scope->target->item;
    list_for_each (const ScopeColumn, column, &item->columns) {
        if (strcmp(column->name, name->name) == 0) {
            return column;
        }
    }
    if (use == PRIVILEGE_UPDATE && scope_item_column(scope, item, name->name, -1) != NULL) {
        scope_raise(scope, name->location, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "cannot assign to system column \"%s\"", name->name);
    }
    scope_raise(scope, name->location, SQLSTATE_UNDEFINED_COLUMN,
                "column \"%s\" of relation \"%s\" does not exist", name->name,
                item->relation->table->name);
}

int write_target_claim_column(Scope *scope, const ScopeColumn *column, Privilege use)
{
    if (column->value != NULL) {
        scope_raise(scope, -1, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "cannot %s column \"%s\" of view \"%s\"",
                    use == PRIVILEGE_INSERT ? "insert into" : "update", column->name,
                    column->table->table->name);
    }
    for (const ScopeColumn *layer = column; layer != NULL; layer = layer->below) {
        RequiredPrivileges *required = &layer->table->required;
        Bitset *written =
            use == PRIVILEGE_INSERT ? &required->inserted_columns : &required->updated_columns;
        bitset_add(scope->arena, written, layer->number);
    }
    return scope_column_origin(column)->number;
}

void write_target_check_identity(const Scope *scope, int column, Privilege use)
{
    if (scope->target->columns[column].identity != IDENTITY_ALWAYS) {
        return;
    }
    const char *name = scope->target->columns[column].name;
    bool inserts = use == PRIVILEGE_INSERT;
    ErrorReport report = {
        .sqlstate = SQLSTATE_GENERATED_ALWAYS,
        .message = arena_format(scope->scratch,
                                inserts ? "cannot insert a non-DEFAULT value into column \"%s\""
                                        : "column \"%s\" can only be updated to DEFAULT",
                                name),
        .detail =
            arena_format(scope->scratch,
                         "Column \"%s\" is an identity column defined as GENERATED ALWAYS.", name),
        .hint = inserts ? "Use OVERRIDING SYSTEM VALUE to override." : NULL,
    };
    error_raise_report(scope->backend, &report);
}

const Expression *write_target_default(const Scope *scope, int column)
{
    const Expression *value = scope->target->table->table->defaults[column];
    return value != NULL ? value : analyze_null(scope, scope->target->columns[column].type);
}

const Expression *write_target_restrict(const Scope *scope, const Expression *condition)
{
    List all = {0};
    list_append_all(scope->scratch, &all, &scope->target->view_conditions);
    if (condition != NULL) {
        list_append(scope->scratch, &all, condition);
    }
    return all.count == 0 ? NULL : analyze_junction(scope, EXPRESSION_AND, &all);
}

/* Reading a version of the row takes the same privileges as reading the row itself. */
ScopeItem *write_target_add_version(Scope *scope, const char *name)
{
    const WriteTarget *target = scope->target;
    Source *row = analyzer_add_source(scope->analyzer, SOURCE_COMPUTED, name);
    row->columns = target->table->columns;
    row->column_count = target->table->column_count;

    ScopeItem *item = ARENA_NEW(scope->scratch, ScopeItem);
    *item = (ScopeItem){
        .name = name,
        .source = row,
        .relation = target->item->relation,
        .has_alias = true,
    };
    list_for_each (const ScopeColumn, column, &target->item->columns) {
        ScopeColumn *origin =
            arena_copy(scope->scratch, scope_column_origin(column), sizeof(ScopeColumn));
        origin->source = row;
        ScopeColumn *version = arena_copy(scope->scratch, column, sizeof(ScopeColumn));
        version->below = origin;
        list_append(scope->scratch, &item->columns, version);
    }
    scope_add_item(scope, item);
    return item;
}
