/* insert.c: the rows of an INSERT, and their columns. In PostgreSQL: transformInsertStmt. */
#include "planner/analyze/clauses.h"

typedef struct Insertion {
    Scope *scope; /* The target's. The rows cannot see it. */
    const PgQuery__InsertStmt *insert;
    Source *target;
    int *columns; /* The target's column for each value of a row. */
    int column_count;
    Bitset supplied; /* The target's columns for which some row has other than DEFAULT. */
} Insertion;

static void list_columns(Insertion *insertion)
{
    Scope *scope = insertion->scope;
    Arena *scratch = scope->analyzer->scratch;
    const Source *target = insertion->target;
    insertion->columns = ARENA_NEW_ARRAY(scratch, int, target->column_count);
    if (insertion->insert->n_cols == 0) {
        for (int column = 0; column < target->column_count; column++) {
            if (target->columns[column].name != NULL) {
                insertion->columns[insertion->column_count++] = column;
            }
        }
        return;
    }

    Bitset listed = {0};
    for (size_t i = 0; i < insertion->insert->n_cols; i++) {
        const PgQuery__ResTarget *name = insertion->insert->cols[i]->res_target;
        int column = analyze_target_column(scope, name);
        if (bitset_contains(&listed, column)) {
            scope_raise(scope, name->location, SQLSTATE_DUPLICATE_COLUMN,
                        "column \"%s\" specified more than once", name->name);
        }
        bitset_add(scratch, &listed, column);
        insertion->columns[insertion->column_count++] = column;
    }
}

/* Without a column list, short rows fill the first columns. */
static void fit_row_length(Insertion *insertion, int length, int surplus_location)
{
    if (length > insertion->column_count) {
        scope_raise(insertion->scope, surplus_location, SQLSTATE_SYNTAX_ERROR,
                    "INSERT has more expressions than target columns");
    }
    if (length < (int)insertion->insert->n_cols) {
        scope_raise(insertion->scope, node_location(insertion->insert->cols[length]),
                    SQLSTATE_SYNTAX_ERROR, "INSERT has more target columns than expressions");
    }
    insertion->column_count = length;
}

static bool is_overridden(const Insertion *insertion, int column)
{
    return insertion->insert->override == PG_QUERY__OVERRIDING_KIND__OVERRIDING_USER_VALUE &&
           insertion->target->table->shape->columns[column].identity != IDENTITY_NONE;
}

static const Expression *convert(Insertion *insertion, int position, const Expression *value)
{
    int column = insertion->columns[position];
    bitset_add(insertion->scope->analyzer->scratch, &insertion->supplied, column);
    return analyze_assigned_value(insertion->scope, value, &insertion->target->columns[column],
                                  "expression");
}

static const Expression **analyze_row(Insertion *insertion, Scope *rows, const PgQuery__List *row)
{
    const Expression **values =
        ARENA_NEW_ARRAY(rows->analyzer->arena, const Expression *, row->n_items);
    for (int i = 0; i < insertion->column_count; i++) {
        int column = insertion->columns[i];
        if (!NODE_IS(row->items[i], SET_TO_DEFAULT)) {
            values[i] = convert(insertion, i, analyze_expression(rows, row->items[i]));
        } else if (is_overridden(insertion, column)) {
            /* The assignment will take the next number, so the row must not take one too. */
            Type type = insertion->target->columns[column].type;
            values[i] = expression_constant(rows->analyzer->arena, type, value_null());
        } else {
            values[i] = analyze_column_default(rows, column);
        }
    }
    return values;
}

/* Here each value is converted straight to its column's type, with no common type between rows. */
static Scope *analyze_listed_rows(Insertion *insertion, const PgQuery__SelectStmt *select)
{
    Analyzer *analyzer = insertion->scope->analyzer;
    const PgQuery__List *first = select->values_lists[0]->list;
    int length = (int)first->n_items;
    bool has_surplus = length > insertion->column_count;
    fit_row_length(insertion, length,
                   has_surplus ? node_location(first->items[insertion->column_count]) : -1);
    NamedType *columns = ARENA_NEW_ARRAY(analyzer->arena, NamedType, length);
    for (int i = 0; i < length; i++) {
        columns[i] = insertion->target->columns[insertion->columns[i]];
    }

    Scope *rows = analyze_empty_query(analyzer, NULL);
    rows->clause = (Clause){.name = "VALUES", .allows_set_function = select->n_values_lists == 1};
    if (select->n_values_lists == 1) {
        const Expression **values = analyze_row(insertion, rows, first);
        for (int i = 0; i < length; i++) {
            analyze_add_output(rows, values[i], columns[i].name);
        }
        return rows;
    }

    Source *source = analyzer_add_source(analyzer, SOURCE_VALUES, "*VALUES*");
    source->columns = columns;
    source->column_count = length;
    for (size_t i = 0; i < select->n_values_lists; i++) {
        const PgQuery__List *row = analyze_values_row(rows, select, i);
        list_append(analyzer->arena, &source->rows, analyze_row(insertion, rows, row));
    }
    analyze_select_all(rows, source);
    return rows;
}

static Scope *analyze_selected_rows(Insertion *insertion, const PgQuery__SelectStmt *select)
{
    Scope *rows = analyze_open_query(insertion->scope->analyzer, NULL, select);
    List *outputs = &rows->query->outputs;
    int length = rows->query->visible_output_count;
    bool has_surplus = length > insertion->column_count;
    fit_row_length(insertion, length,
                   has_surplus ? analyze_start_of(outputs->items[insertion->column_count]) : -1);

    for (int i = 0; i < length; i++) {
        /* Other outputs keep their type, since the query may sort them. */
        const Expression *output = outputs->items[i];
        const Expression *converted = convert(insertion, i, output);
        if (output->type.id == TYPE_UNKNOWN) {
            outputs->items[i] = (void *)converted;
        }
    }
    return rows;
}

static Scope *analyze_rows(Insertion *insertion)
{
    if (insertion->insert->select_stmt == NULL) {
        insertion->column_count = 0;
        return analyze_empty_query(insertion->scope->analyzer, NULL);
    }
    const PgQuery__SelectStmt *select = insertion->insert->select_stmt->select_stmt;
    bool is_bare_values = select->n_values_lists > 0 && select->n_sort_clause == 0 &&
                          select->n_locking_clause == 0 && select->limit_count == NULL &&
                          select->limit_offset == NULL;
    return is_bare_values ? analyze_listed_rows(insertion, select)
                          : analyze_selected_rows(insertion, select);
}

static void check_identity(const Insertion *insertion, int column)
{
    const Column *definition = &insertion->target->table->shape->columns[column];
    if (definition->identity != IDENTITY_ALWAYS || !bitset_contains(&insertion->supplied, column) ||
        insertion->insert->override != PG_QUERY__OVERRIDING_KIND__OVERRIDING_NOT_SET) {
        return;
    }
    Analyzer *analyzer = insertion->scope->analyzer;
    ErrorReport report = {
        .sqlstate = SQLSTATE_GENERATED_ALWAYS,
        .message =
            arena_format(analyzer->scratch, "cannot insert a non-DEFAULT value into column \"%s\"",
                         definition->name),
        .detail = arena_format(analyzer->scratch,
                               "Column \"%s\" is an identity column defined as GENERATED ALWAYS.",
                               definition->name),
        .hint = "Use OVERRIDING SYSTEM VALUE to override.",
    };
    error_raise_report(analyzer->backend, &report);
}

/* In the order of the table's columns, each from the query's output or from its default. */
static List assign_columns(Insertion *insertion, const Source *output)
{
    Analyzer *analyzer = insertion->scope->analyzer;
    Source *target = insertion->target;
    const Expression **values =
        ARENA_NEW_ARRAY(analyzer->scratch, const Expression *, target->column_count);
    for (int i = 0; i < insertion->column_count; i++) {
        int column = insertion->columns[i];
        check_identity(insertion, column);
        bitset_add(analyzer->arena, &target->required.inserted_columns, column);
        if (!is_overridden(insertion, column)) {
            values[column] = convert(insertion, i, analyzer_column(analyzer, output, i));
        }
    }

    List assignments = {0};
    for (int column = 0; column < target->column_count; column++) {
        Assignment assignment = {.column = column, .value = values[column]};
        if (assignment.value == NULL) {
            assignment.value = target->table->defaults[column];
        }
        if (assignment.value != NULL) {
            list_append(analyzer->arena, &assignments,
                        arena_copy(analyzer->arena, &assignment, sizeof(assignment)));
        }
    }
    return assignments;
}

void analyze_insert(Analyzer *analyzer, const PgQuery__InsertStmt *insert)
{
    Statement *statement = analyzer->statement;
    statement->kind = STATEMENT_INSERT;
    Scope *scope = analyze_target(analyzer, insert->relation, PRIVILEGE_INSERT);
    Insertion insertion = {
        .scope = scope,
        .insert = insert,
        .target = analyzer_source(analyzer, statement->target->slot),
    };
    list_columns(&insertion);

    Scope *rows = analyze_rows(&insertion);
    analyze_close_query(rows);
    statement->query = rows->query;
    statement->assignments =
        assign_columns(&insertion, analyzer_source(analyzer, rows->query->output_slot));

    if (insert->on_conflict_clause != NULL) {
        statement->on_conflict = analyze_on_conflict(scope, insert->on_conflict_clause);
    }
    analyze_returning(scope, insert->returning_list, insert->n_returning_list);
}
