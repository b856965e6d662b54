/* insert.c: the rows of an INSERT, and their columns. In PostgreSQL: transformInsertStmt. */
#include "planner/analyze/clauses.h"
#include "planner/analyze/write_target.h"

typedef struct Insertion {
    Scope *scope;                /* The target's. */
    PgQuery__Node *const *names; /* The column list, if there is one. */
    int name_count;
    PgQuery__OverridingKind override;
    List listed;  /* ScopeColumn: what the list names, or else every column. */
    int *columns; /* The table's column for each value of a row. */
    int column_count;
    Bitset supplied; /* The table's columns for which some row has other than DEFAULT. */
} Insertion;

static Insertion start_insertion(Scope *scope, PgQuery__Node *const *names, size_t count,
                                 PgQuery__OverridingKind override)
{
    Insertion insertion = {
        .scope = scope, .names = names, .name_count = (int)count, .override = override};
    if (count == 0) {
        insertion.listed = scope->target->item->columns;
    }
    Bitset seen = {0};
    for (size_t i = 0; i < count; i++) {
        const PgQuery__ResTarget *name = names[i]->res_target;
        const ScopeColumn *column = write_target_find_column(scope, name, PRIVILEGE_INSERT);
        if (bitset_contains(&seen, column->number)) {
            scope_raise(scope, name->location, SQLSTATE_DUPLICATE_COLUMN,
                        "column \"%s\" specified more than once", name->name);
        }
        bitset_add(scope->scratch, &seen, column->number);
        list_append(scope->scratch, &insertion.listed, column);
    }
    return insertion;
}

/* Without a column list, short rows fill the first columns. NULL in `row` stands for DEFAULT. */
static void match_columns(Insertion *insertion, const List *row, int length)
{
    Scope *scope = insertion->scope;
    if (length > insertion->listed.count) {
        const Expression *surplus = row->items[insertion->listed.count];
        scope_raise(scope, surplus == NULL ? -1 : analyze_start_of(surplus), SQLSTATE_SYNTAX_ERROR,
                    "INSERT has more expressions than target columns");
    }
    if (length < insertion->name_count) {
        scope_raise(scope, node_location(insertion->names[length]), SQLSTATE_SYNTAX_ERROR,
                    "INSERT has more target columns than expressions");
    }

    insertion->columns = ARENA_NEW_ARRAY(scope->scratch, int, length);
    insertion->column_count = length;
    Bitset claimed = {0}; /* A view can show one column twice. */
    for (int i = 0; i < length; i++) {
        int column = write_target_claim_column(scope, insertion->listed.items[i], PRIVILEGE_INSERT);
        if (bitset_contains(&claimed, column)) {
            scope_raise(scope, -1, SQLSTATE_SYNTAX_ERROR,
                        "multiple assignments to same column \"%s\"",
                        scope->target->columns[column].name);
        }
        bitset_add(scope->scratch, &claimed, column);
        insertion->columns[i] = column;
    }
}

static bool is_overridden(const Insertion *insertion, int column)
{
    return insertion->override == PG_QUERY__OVERRIDING_KIND__OVERRIDING_USER_VALUE &&
           insertion->scope->target->columns[column].identity != IDENTITY_NONE;
}

static NamedType listed_column(const Insertion *insertion, int position)
{
    const ScopeColumn *column = insertion->listed.items[position];
    return (NamedType){.name = column->name, .type = column->type};
}

static const Expression *convert(Insertion *insertion, int position, const Expression *value)
{
    NamedType column = listed_column(insertion, position);
    bitset_add(insertion->scope->scratch, &insertion->supplied, insertion->columns[position]);
    return analyze_assigned_value(insertion->scope, value, &column, "expression");
}

/* Converts the values in place, and fills in the defaults. */
static void complete_row(Insertion *insertion, List *row)
{
    for (int i = 0; i < row->count; i++) {
        int column = insertion->columns[i];
        const Expression *value = row->items[i];
        if (value != NULL) {
            value = convert(insertion, i, value);
        } else if (is_overridden(insertion, column)) {
            /* The assignment will take the next number, so the row must not take one too. */
            value = analyze_null(insertion->scope, insertion->scope->target->columns[column].type);
        } else {
            value = write_target_default(insertion->scope, column);
        }
        row->items[i] = (void *)value;
    }
}

/* Here each value is converted straight to its column's type, with no common type between rows. */
static Scope *analyze_listed_rows(Insertion *insertion, const PgQuery__SelectStmt *select)
{
    Analyzer *analyzer = insertion->scope->analyzer;
    Scope *rows = analyze_empty_query(analyzer, insertion->scope->outer);
    rows->clause = (Clause){.name = "VALUES", .allows_set_function = select->n_values_lists == 1};
    List listed = {0};
    for (size_t i = 0; i < select->n_values_lists; i++) {
        const PgQuery__List *items = analyze_values_row(rows, select, i);
        List row = analyze_row_items(rows, items->items, items->n_items, true);
        if (i == 0) {
            match_columns(insertion, &row, row.count);
        }
        complete_row(insertion, &row);
        list_append(analyzer->arena, &listed, row.items);
    }
    if (listed.count == 1) {
        const Expression **values = listed.items[0];
        for (int i = 0; i < insertion->column_count; i++) {
            analyze_add_output(rows, values[i], listed_column(insertion, i).name);
        }
        return rows;
    }

    NamedType *columns = ARENA_NEW_ARRAY(analyzer->arena, NamedType, insertion->column_count);
    for (int i = 0; i < insertion->column_count; i++) {
        columns[i] = listed_column(insertion, i);
    }
    Source *source = analyzer_add_source(analyzer, SOURCE_VALUES, "*VALUES*");
    source->columns = columns;
    source->column_count = insertion->column_count;
    source->rows = listed;
    analyze_select_all(rows, source);
    return rows;
}

static Scope *analyze_selected_rows(Insertion *insertion, const PgQuery__SelectStmt *select)
{
    Scope *rows = analyze_open_query(insertion->scope->analyzer, insertion->scope->outer, select);
    List *outputs = &rows->query->outputs;
    match_columns(insertion, outputs, rows->query->visible_output_count);
    for (int i = 0; i < insertion->column_count; i++) {
        /* Other outputs keep their type, since the query may sort them. */
        const Expression *output = outputs->items[i];
        const Expression *converted = convert(insertion, i, output);
        if (output->type.id == TYPE_UNKNOWN) {
            outputs->items[i] = (void *)converted;
        }
    }
    return rows;
}

static Scope *analyze_rows(Insertion *insertion, const PgQuery__Node *rows)
{
    if (rows == NULL) {
        return analyze_empty_query(insertion->scope->analyzer, NULL);
    }
    const PgQuery__SelectStmt *select = rows->select_stmt;
    bool is_bare_values = select->n_values_lists > 0 && select->with_clause == NULL &&
                          select->n_sort_clause == 0 && select->n_locking_clause == 0 &&
                          select->limit_count == NULL && select->limit_offset == NULL;
    return is_bare_values ? analyze_listed_rows(insertion, select)
                          : analyze_selected_rows(insertion, select);
}

/* In the order of the table's columns, each from the row or from its default. */
static List assign_columns(Insertion *insertion, const List *row)
{
    Scope *scope = insertion->scope;
    const Source *target = scope->target->table;
    const Expression **values =
        ARENA_NEW_ARRAY(scope->scratch, const Expression *, target->column_count);
    for (int i = 0; i < insertion->column_count; i++) {
        int column = insertion->columns[i];
        if (bitset_contains(&insertion->supplied, column) &&
            insertion->override == PG_QUERY__OVERRIDING_KIND__OVERRIDING_NOT_SET) {
            write_target_check_identity(scope, column, PRIVILEGE_INSERT);
        }
        if (!is_overridden(insertion, column)) {
            values[column] = convert(insertion, i, row->items[i]);
        }
    }

    List assignments = {0};
    for (int i = 0; i < target->column_count; i++) {
        const Expression *value = values[i] != NULL ? values[i] : target->table->defaults[i];
        if (value != NULL) {
            analyze_add_assignment(scope, &assignments, i, value);
        }
    }
    return assignments;
}

List analyze_merge_insert(Scope *scope, const PgQuery__MergeWhenClause *when)
{
    Insertion insertion =
        start_insertion(scope, when->target_list, when->n_target_list, when->override);
    scope->clause = (Clause){.name = "VALUES"};
    List row = analyze_row_items(scope, when->values, when->n_values, true);
    match_columns(&insertion, &row, row.count);
    complete_row(&insertion, &row);
    return assign_columns(&insertion, &row);
}

List analyze_insert(Scope *scope, const PgQuery__InsertStmt *insert)
{
    Insertion insertion = start_insertion(scope, insert->cols, insert->n_cols, insert->override);
    Scope *rows = analyze_rows(&insertion, insert->select_stmt);
    analyze_close_query(rows);
    scope->target->statement->query = rows->query;

    List row = {0};
    for (int i = 0; i < insertion.column_count; i++) {
        list_append(scope->scratch, &row, analyzer_column(scope->analyzer, rows->output, i));
    }
    return assign_columns(&insertion, &row);
}
