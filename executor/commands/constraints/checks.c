#include "executor/commands/constraints/checks.h"

#include "executor/commands/constraints/constraint_ddl.h"
#include "executor/commands/tables/columns.h"

static const Expression *condition_of(Backend *backend, const ConstraintRow *check)
{
    return expression_deserialize(backend, backend->arena, check->condition);
}

void checks_validate(Backend *backend, const ClassRow *table, const ConstraintRow *check)
{
    const Expression *condition =
        check->kind == CONSTRAINT_CHECK ? condition_of(backend, check) : NULL;
    TableReader *reader = table_reader_open(backend, table);
    while (table_reader_next(reader)) {
        if (condition != NULL) {
            Value verdict = expression_evaluate(condition, &reader->evaluation);
            if (!verdict.is_null && !value_is_true(verdict)) {
                report_violation(
                    backend, SQLSTATE_CHECK_VIOLATION,
                    names_error_subject(backend, table->schema, table->name, NULL, check->name),
                    NULL, "check constraint \"%s\" of relation \"%s\" is violated by some row",
                    check->name, table->name);
            }
        } else if (reader->row[check->columns.numbers[0]].is_null) {
            const char *name = reader->relation->shape->columns[check->columns.numbers[0]].name;
            report_violation(backend, SQLSTATE_NOT_NULL_VIOLATION,
                             names_error_subject(backend, table->schema, table->name, name, NULL),
                             NULL, "column \"%s\" of relation \"%s\" contains null values", name,
                             table->name);
        }
    }
}

/* Stores a new constraint, and hands it to the table's partitions. */
static void establish(Backend *backend, const ClassRow *table, ConstraintRow *constraint)
{
    if (constraint->is_validated) {
        checks_validate(backend, table, constraint);
    }
    if (constraint->kind == CONSTRAINT_NOT_NULL) {
        AttributeRow *column = rows_column(backend, table->oid, constraint->columns.numbers[0]);
        column->is_not_null = true;
        catalog_update(backend, PG_ATTRIBUTE, column);
    } else {
        columns_record_dependencies(backend, constraint->oid, NO_COLUMN,
                                    condition_of(backend, constraint));
    }
    catalog_insert(backend, PG_CONSTRAINT, constraint);

    List edges = inheritance_below(backend, table, LOCK_ACCESS_EXCLUSIVE);
    list_for_each (const Inheritance, edge, &edges) {
        checks_inherit(backend, edge, constraint);
    }
}

static const Expression *condition_for_partition(Backend *backend, const Inheritance *edge,
                                                 const ConstraintRow *check)
{
    return expression_relocate(backend->arena, condition_of(backend, check), 0, edge->column_map);
}

ConstraintRow *checks_find_not_null(Backend *backend, Oid table, int column)
{
    if (!rows_column(backend, table, column)->is_not_null) {
        return NULL;
    }
    List constraints = rows_list(backend, CONSTRAINT_BY_TABLE, table);
    list_for_each (ConstraintRow, constraint, &constraints) {
        if (constraint->kind == CONSTRAINT_NOT_NULL && constraint->columns.numbers[0] == column) {
            return constraint;
        }
    }
    return NULL;
}

/* A NOT NULL is known by its column, and a CHECK by its name. */
static ConstraintRow *find_counterpart(Backend *backend, const Inheritance *edge,
                                       const ConstraintRow *original)
{
    if (original->kind == CONSTRAINT_NOT_NULL) {
        int column = edge->column_map[original->columns.numbers[0]];
        return checks_find_not_null(backend, edge->partition->oid, column);
    }
    return rows_find_constraint(backend, edge->partition->oid, original->name);
}

static bool has_condition(Backend *backend, const ConstraintRow *constraint,
                          const Expression *condition)
{
    return constraint->kind == CONSTRAINT_CHECK &&
           expression_equal(condition_of(backend, constraint), condition);
}

/* The partition's own constraint stands for the parent's from now on. */
static void link_counterpart(Backend *backend, const Inheritance *edge,
                             const ConstraintRow *original, ConstraintRow *counterpart)
{
    if (original->is_validated && !counterpart->is_validated) {
        error_raise(backend, SQLSTATE_INVALID_OBJECT_DEFINITION,
                    "constraint \"%s\" conflicts with NOT VALID constraint on child table \"%s\"",
                    original->name, edge->partition->name);
    }
    inheritance_link_constraint(backend, counterpart, original->oid);
}

void checks_inherit(Backend *backend, const Inheritance *edge, const ConstraintRow *original)
{
    ConstraintRow *counterpart = find_counterpart(backend, edge, original);
    if (counterpart == NULL) {
        establish(backend, edge->partition, inheritance_copy_constraint(backend, edge, original));
        return;
    }
    if (original->kind == CONSTRAINT_NOT_NULL) {
        /* It stays local, and so outlives the parent's. */
        counterpart->parent = original->oid;
        catalog_update(backend, PG_CONSTRAINT, counterpart);
        return;
    }
    if (!has_condition(backend, counterpart, condition_for_partition(backend, edge, original))) {
        naming_check_constraint(backend, edge->partition, original->name);
    }
    link_counterpart(backend, edge, original, counterpart);
    error_notice(backend, "merging constraint \"%s\" with inherited definition", original->name);
}

void checks_adopt(Backend *backend, const Inheritance *edge, const ConstraintRow *original)
{
    ConstraintRow *counterpart = find_counterpart(backend, edge, original);
    if (original->kind == CONSTRAINT_NOT_NULL) {
        if (counterpart == NULL) {
            error_raise(backend, SQLSTATE_DATATYPE_MISMATCH,
                        "column \"%s\" in child table \"%s\" must be marked NOT NULL",
                        rows_column(backend, original->table, original->columns.numbers[0])->name,
                        edge->partition->name);
        }
    } else if (counterpart == NULL || counterpart->kind != CONSTRAINT_CHECK) {
        error_raise(backend, SQLSTATE_DATATYPE_MISMATCH, "child table is missing constraint \"%s\"",
                    original->name);
    } else if (!has_condition(backend, counterpart,
                              condition_for_partition(backend, edge, original))) {
        error_raise(backend, SQLSTATE_DATATYPE_MISMATCH,
                    "child table \"%s\" has different definition for check constraint \"%s\"",
                    edge->partition->name, original->name);
    }
    link_counterpart(backend, edge, original, counterpart);
}

Oid checks_imitate(Backend *backend, const Inheritance *edge, const ConstraintRow *original)
{
    ConstraintRow *copy = inheritance_copy_constraint(backend, edge, original);
    copy->parent = INVALID_OID;
    copy->is_local = true;
    copy->is_validated = true;
    establish(backend, edge->partition, copy);
    return copy->oid;
}

void checks_add_not_null(Backend *backend, const ClassRow *table, int column, const char *name)
{
    ConstraintRow *existing = checks_find_not_null(backend, table->oid, column);
    if (existing != NULL) {
        if (!existing->is_local) {
            existing->is_local = true;
            catalog_update(backend, PG_CONSTRAINT, existing);
        }
        return;
    }
    ColumnList columns = {arena_copy(backend->arena, &column, sizeof(column)), 1};
    if (name == NULL) {
        name = naming_choose(backend, table, columns, "not_null", NAME_OF_CONSTRAINT);
    }
    establish(backend, table,
              constraint_ddl_propose(backend, table, CONSTRAINT_NOT_NULL, name, columns));
}

void checks_declare_not_null(Backend *backend, const ClassRow *table, int column, const char *name)
{
    ConstraintRow *inherited = checks_find_not_null(backend, table->oid, column);
    if (inherited != NULL && (name == NULL || strcmp(name, inherited->name) != 0)) {
        inherited->name = name != NULL ? name
                                       : naming_choose(backend, table, inherited->columns,
                                                       "not_null", NAME_OF_CONSTRAINT);
        naming_check_constraint(backend, table, inherited->name);
        catalog_update(backend, PG_CONSTRAINT, inherited);
    }
    checks_add_not_null(backend, table, column, name);
}

/* True only if the table's valid CHECKs say all that the condition does. */
static bool is_implied(Backend *backend, const ClassRow *table, const Expression *condition)
{
    Arena *arena = backend->arena;
    const Relation *relation = relation_open(backend, arena, table->oid, LOCK_NONE);
    const Expression *wanted = expression_simplify(backend, arena, condition, NULL);
    List known = {0};
    List constraints = rows_list(backend, CONSTRAINT_BY_TABLE, table->oid);
    list_for_each (const ConstraintRow, check, &constraints) {
        if (check->kind != CONSTRAINT_CHECK || !check->is_validated) {
            continue;
        }
        /* A row also passes a CHECK that is NULL, so one on nullable columns proves only itself. */
        const Expression *own =
            expression_simplify(backend, arena, condition_of(backend, check), NULL);
        Bitset read = {0};
        expression_add_columns(arena, own, &read);
        if (bitset_is_subset(&read, &relation->shape->not_null_columns) ||
            expression_equal(own, wanted)) {
            list_append(arena, &known, own);
        }
    }
    return expression_is_implied(backend, &known, wanted);
}

static bool note_column(const Expression *node, void *context)
{
    ColumnList *read = context;
    if (node->kind == EXPRESSION_COLUMN && node->column.number >= 0 &&
        !column_list_contains(*read, node->column.number)) {
        ((int *)read->numbers)[read->count++] = node->column.number;
    }
    return false;
}

/* In the order in which it first reads them. */
static ColumnList columns_read(Backend *backend, const Expression *condition)
{
    ColumnList read = {ARENA_NEW_ARRAY(backend->arena, int, MOST_COLUMNS), 0};
    expression_visit(condition, note_column, &read);
    return read;
}

/* An unnamed CHECK is named after its column, if it reads only one. */
static const char *choose_name(Backend *backend, const ClassRow *table, ColumnList columns)
{
    ColumnList in_name = columns.count == 1 ? columns : (ColumnList){0};
    return naming_choose(backend, table, in_name, "check", NAME_OF_CONSTRAINT);
}

static void store_in_tree(Backend *backend, const ClassRow *table, ConstraintRow *check)
{
    catalog_insert(backend, PG_CONSTRAINT, check);
    List edges = inheritance_below(backend, table, LOCK_SHARE_UPDATE_EXCLUSIVE);
    list_for_each (const Inheritance, edge, &edges) {
        store_in_tree(backend, edge->partition, inheritance_copy_constraint(backend, edge, check));
    }
}

void checks_add_known(Backend *backend, const ClassRow *table, const Expression *condition)
{
    if (is_implied(backend, table, condition)) {
        return;
    }
    ColumnList columns = columns_read(backend, condition);
    ConstraintRow *check = constraint_ddl_propose(backend, table, CONSTRAINT_CHECK,
                                                  choose_name(backend, table, columns), columns);
    check->condition = expression_serialize(backend, backend->arena, condition);
    store_in_tree(backend, table, check);
}

void checks_add(Backend *backend, const ClassRow *table, const PgQuery__Constraint *clause,
                bool recurses, bool is_new_table)
{
    const Expression *condition =
        key_expressions_analyze(backend, table, ROW_EXPRESSION_CHECK, clause->raw_expr);
    ColumnList columns = columns_read(backend, condition);
    const char *name = node_optional_string(clause->conname);
    if (name == NULL) {
        name = choose_name(backend, table, columns);
    }
    const ConstraintRow *namesake = rows_find_constraint(backend, table->oid, name);
    if (is_new_table && namesake != NULL && !namesake->is_local &&
        has_condition(backend, namesake, condition)) {
        error_notice(backend, "merging constraint \"%s\" with inherited definition", name);
        return;
    }
    ConstraintRow *check = constraint_ddl_propose(backend, table, CONSTRAINT_CHECK, name, columns);
    if (!recurses && rows_has_partitions(backend, table)) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "constraint must be added to child tables too");
    }
    check->condition = expression_serialize(backend, backend->arena, condition);
    check->is_validated = is_new_table || !clause->skip_validation;
    establish(backend, table, check);
}
