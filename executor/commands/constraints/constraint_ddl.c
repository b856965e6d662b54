#include "executor/commands/constraints/constraint_ddl.h"

#include "executor/commands/constraints/checks.h"
#include "executor/commands/constraints/foreign_key_ddl.h"
#include "executor/commands/constraints/index_ddl.h"
#include "executor/commands/objects/removal.h"

ConstraintRow *constraint_ddl_propose(Backend *backend, const ClassRow *table, ConstraintKind kind,
                                      const char *name, ColumnList columns)
{
    naming_check_constraint(backend, table, name);
    ConstraintRow *constraint = ARENA_NEW(backend->arena, ConstraintRow);
    *constraint = (ConstraintRow){
        .oid = catalog_new_oid(backend),
        .name = name,
        .schema = table->schema,
        .kind = kind,
        .table = table->oid,
        .columns = columns,
        .is_local = true,
        .is_validated = true,
    };
    return constraint;
}

static IndexDraft *read_key(Backend *backend, const ClassRow *table,
                            const PgQuery__Constraint *clause, bool recurses)
{
    bool is_primary = clause->contype == PG_QUERY__CONSTR_TYPE__CONSTR_PRIMARY;
    List names = node_strings(backend->arena, clause->keys, clause->n_keys);
    ColumnList columns = index_ddl_find_columns(backend, table, &names, " named in key", 0);
    int repeat = column_list_find_repeat(columns);
    if (repeat >= 0) {
        error_raise_at(backend, clause->location, SQLSTATE_DUPLICATE_COLUMN,
                       "column \"%s\" appears twice in %s constraint",
                       (const char *)names.items[repeat], is_primary ? "primary key" : "unique");
    }
    relation_ddl_check_tablespace(backend, clause->indexspace,
                                  table->kind == RELATION_PARTITIONED_TABLE);
    List included = node_strings(backend->arena, clause->including, clause->n_including);
    IndexDraft *key = ARENA_NEW(backend->arena, IndexDraft);
    key->row = (IndexRow){.is_unique = true, .is_primary = is_primary, .columns = columns};
    key->row.expressions = key->row.predicate = value_null();
    key->row.included = index_ddl_find_columns(backend, table, &included, "", columns.count);
    key->name = node_optional_string(clause->conname);
    key->has_constraint = true;
    key->fill_factor = index_ddl_read_fill_factor(backend, clause->options, clause->n_options);
    key->recurses = recurses;
    return key;
}

/* A UNIQUE on the columns of an earlier key adds nothing, except perhaps a name. */
static void append_unique(Arena *arena, List *keys, const IndexDraft *key)
{
    list_for_each (IndexDraft, earlier, keys) {
        if (column_list_equal(earlier->row.columns, key->row.columns) &&
            column_list_equal(earlier->row.included, key->row.included)) {
            earlier->name = earlier->name == NULL ? key->name : earlier->name;
            return;
        }
    }
    list_append(arena, keys, key);
}

void constraint_ddl_add_checks(Backend *backend, const ClassRow *table, const List *clauses,
                               bool recurses, bool is_new_table)
{
    list_for_each (const PgQuery__Constraint, clause, clauses) {
        if (clause->contype == PG_QUERY__CONSTR_TYPE__CONSTR_CHECK) {
            checks_add(backend, table, clause, recurses, is_new_table);
        }
    }
}

void constraint_ddl_add_keys(Backend *backend, const ClassRow *table, const List *clauses,
                             bool recurses, bool is_new_table)
{
    List keys = {0};
    list_for_each (const PgQuery__Constraint, clause, clauses) {
        if (clause->contype == PG_QUERY__CONSTR_TYPE__CONSTR_PRIMARY) {
            list_append(backend->arena, &keys, read_key(backend, table, clause, recurses));
        }
    }
    list_for_each (const PgQuery__Constraint, clause, clauses) {
        if (clause->contype == PG_QUERY__CONSTR_TYPE__CONSTR_UNIQUE) {
            append_unique(backend->arena, &keys, read_key(backend, table, clause, recurses));
        }
    }
    list_for_each (const IndexDraft, key, &keys) {
        index_ddl_add_key(backend, table, key);
    }
    list_for_each (const PgQuery__Constraint, clause, clauses) {
        if (clause->contype == PG_QUERY__CONSTR_TYPE__CONSTR_FOREIGN) {
            foreign_key_ddl_add(backend, table, clause, recurses, is_new_table);
        }
    }
}

ConstraintRow *constraint_ddl_require(Backend *backend, const ClassRow *table, const char *name,
                                      bool may_skip)
{
    ConstraintRow *constraint = rows_find_constraint(backend, table->oid, name);
    if (constraint == NULL) {
        report_missing(backend, may_skip, SQLSTATE_UNDEFINED_OBJECT,
                       "constraint \"%s\" of relation \"%s\" does not exist", name, table->name);
    }
    return constraint;
}

void constraint_ddl_validate(Backend *backend, ConstraintRow *constraint)
{
    if (constraint->is_validated) {
        return;
    }
    const ClassRow *table = rows_class(backend, constraint->table);
    if (constraint->kind == CONSTRAINT_CHECK) {
        checks_validate(backend, table, constraint);
    } else if (!constraint->is_referenced_copy) {
        foreign_key_ddl_validate(backend, table, constraint);
    }
    constraint->is_validated = true;
    catalog_update(backend, PG_CONSTRAINT, constraint);

    List copies = rows_list(backend, CONSTRAINT_BY_PARENT, constraint->oid);
    list_for_each (const ConstraintRow, listed, &copies) {
        ConstraintRow *copy =
            rows_lock_constraint(backend, listed, listed->table, LOCK_SHARE_UPDATE_EXCLUSIVE);
        if (copy != NULL) {
            constraint_ddl_validate(backend, copy);
        }
    }
}

static void allow_nulls(Backend *backend, const ClassRow *table, int number)
{
    AttributeRow *column = rows_column(backend, table->oid, number);
    const IndexRow *primary_key = index_ddl_find_primary(backend, table->oid);
    if (primary_key != NULL && column_list_contains(primary_key->columns, number)) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION, "column \"%s\" is in a primary key",
                    column->name);
    }
    if (column->identity != IDENTITY_NONE) {
        error_raise(backend, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                    "column \"%s\" of relation \"%s\" is an identity column", column->name,
                    table->name);
    }
    column->is_not_null = false;
    catalog_update(backend, PG_ATTRIBUTE, column);
}

/* Drops a CHECK or a NOT NULL, and those of its copies that no partition declared itself. */
static void drop_check(Backend *backend, const ClassRow *table, const ConstraintRow *constraint,
                       bool recurses)
{
    if (constraint->kind == CONSTRAINT_NOT_NULL) {
        allow_nulls(backend, table, constraint->columns.numbers[0]);
    }
    List copies = rows_list(backend, CONSTRAINT_BY_PARENT, constraint->oid);
    list_for_each (const ConstraintRow, listed, &copies) {
        lock_relation(backend, listed->table, LOCK_ACCESS_EXCLUSIVE);
        ConstraintRow *copy = rows_get(backend, CONSTRAINT_BY_OID, listed->oid);
        if (recurses && !copy->is_local) {
            drop_check(backend, rows_class(backend, copy->table), copy, true);
        } else {
            inheritance_link_constraint(backend, copy, INVALID_OID);
        }
    }
    removal_drop_constraint(backend, constraint->oid);
}

static void drop_key(Backend *backend, const ConstraintRow *key, bool cascades)
{
    /* The key is the table's own, but a unique index above may have adopted its index. */
    Oid parent_index = partition_tree_parent(backend, key->index);
    if (parent_index != INVALID_OID) {
        removal_raise_required(
            backend, removal_describe_relation(backend, rows_class(backend, key->index)),
            removal_describe_relation(backend, rows_class(backend, parent_index)));
    }
    Removal removal = {.backend = backend, .cascades = cascades};
    removal_drop_index(&removal, key->index);
    removal_finish(&removal, removal_describe_constraint(backend, key));
}

void constraint_ddl_drop(Backend *backend, const ClassRow *table, const ConstraintRow *constraint,
                         bool recurses, bool cascades)
{
    if (constraint->parent != INVALID_OID) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "cannot drop inherited constraint \"%s\" of relation \"%s\"", constraint->name,
                    table->name);
    }
    if (constraint_is_check(constraint)) {
        drop_check(backend, table, constraint, recurses);
    } else if (constraint->kind == CONSTRAINT_FOREIGN_KEY) {
        removal_drop_constraint(backend, constraint->oid);
    } else {
        drop_key(backend, constraint, cascades);
    }
}
