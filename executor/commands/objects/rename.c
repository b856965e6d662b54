/* rename.c: ALTER ... RENAME, of relations, columns, constraints and schemas. */
#include "executor/commands/constraints/index_ddl.h"
#include "executor/commands/handlers.h"
#include "executor/commands/tables/columns.h"

static void set_constraint_name(Backend *backend, ConstraintRow *constraint, const char *name)
{
    naming_check_constraint(backend, rows_class(backend, constraint->table), name);
    constraint->name = name;
    catalog_update(backend, PG_CONSTRAINT, constraint);
}

/* An index and the key that it backs always share their name. */
static void rename_relation(Backend *backend, ClassRow *relation, const char *name)
{
    naming_is_free(backend, relation->schema, name, false);
    if (class_is_index(relation)) {
        relation = relation_ddl_reserve_row(backend, relation->oid);
        const IndexRow *index = rows_get(backend, INDEX_BY_OID, relation->oid);
        ConstraintRow *key = index_ddl_find_constraint(backend, index);
        if (key != NULL) {
            set_constraint_name(backend, key, name);
        }
    }
    relation->name = name;
    catalog_update(backend, PG_CLASS, relation);
}

static void rename_column(Backend *backend, const ClassRow *table,
                          const PgQuery__RenameStmt *statement)
{
    const char *old_name = statement->subname;
    if (!statement->relation->inh && rows_has_partitions(backend, table)) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "inherited column \"%s\" must be renamed in child tables too", old_name);
    }
    if (rows_find_column(backend, table->oid, old_name) == NULL) {
        error_raise(backend, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\" does not exist", old_name);
    }
    if (table->is_partition) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "cannot rename inherited column \"%s\"", old_name);
    }
    columns_check_name(backend, statement->newname);
    if (rows_find_column(backend, table->oid, statement->newname) != NULL) {
        error_raise(backend, SQLSTATE_DUPLICATE_COLUMN,
                    "column \"%s\" of relation \"%s\" already exists", statement->newname,
                    table->name);
    }
    List columns = columns_in_tree(backend, table, old_name);
    list_for_each (AttributeRow, column, &columns) {
        column->name = statement->newname;
        catalog_update(backend, PG_ATTRIBUTE, column);
    }
}

/* A partition's copy of a CHECK is known by its name, so all are renamed together. */
static void rename_check(Backend *backend, ConstraintRow *check, const char *name)
{
    set_constraint_name(backend, check, name);
    List copies = rows_list(backend, CONSTRAINT_BY_PARENT, check->oid);
    list_for_each (const ConstraintRow, copy, &copies) {
        lock_relation(backend, copy->table, LOCK_ACCESS_EXCLUSIVE);
        rename_check(backend, rows_get(backend, CONSTRAINT_BY_OID, copy->oid), name);
    }
}

static void rename_constraint(Backend *backend, const ClassRow *table,
                              const PgQuery__RenameStmt *statement)
{
    ConstraintRow *constraint = rows_find_constraint(backend, table->oid, statement->subname);
    if (constraint == NULL) {
        error_raise(backend, SQLSTATE_UNDEFINED_OBJECT,
                    "constraint \"%s\" for table \"%s\" does not exist", statement->subname,
                    table->name);
    }
    if (constraint->kind == CONSTRAINT_FOREIGN_KEY) {
        set_constraint_name(backend, constraint, statement->newname);
    } else if (constraint->index != INVALID_OID) {
        lock_relation(backend, constraint->index, LOCK_SHARE_UPDATE_EXCLUSIVE);
        rename_relation(backend, rows_class(backend, constraint->index), statement->newname);
    } else if (constraint->parent != INVALID_OID) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "cannot rename inherited constraint \"%s\"", constraint->name);
    } else if (!statement->relation->inh && rows_has_partitions(backend, table)) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "inherited constraint \"%s\" must be renamed in child tables too",
                    constraint->name);
    } else {
        rename_check(backend, constraint, statement->newname);
    }
}

static void rename_schema(Backend *backend, const PgQuery__RenameStmt *statement)
{
    NamespaceRow *schema =
        target_lock_own_schema(backend, statement->subname, LOCK_ACCESS_EXCLUSIVE, false);
    naming_schema_is_free(backend, statement->newname, false);
    schema->name = statement->newname;
    catalog_update(backend, PG_NAMESPACE, schema);
}

void command_rename(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__RenameStmt *statement = parsed->tree->rename_stmt;
    PgQuery__ObjectType type = statement->rename_type;
    if (type == PG_QUERY__OBJECT_TYPE__OBJECT_SCHEMA) {
        rename_schema(backend, statement);
        return;
    }
    /* ALTER TABLE and ALTER INDEX rename a relation of any kind. */
    bool takes_any_kind =
        type == PG_QUERY__OBJECT_TYPE__OBJECT_TABLE || type == PG_QUERY__OBJECT_TYPE__OBJECT_INDEX;
    Target target = {
        .kind = takes_any_kind ? TARGET_ANY : target_kind_of(type),
        .mode = type == PG_QUERY__OBJECT_TYPE__OBJECT_INDEX ? LOCK_SHARE_UPDATE_EXCLUSIVE
                                                            : LOCK_ACCESS_EXCLUSIVE,
        .allows_view = type == PG_QUERY__OBJECT_TYPE__OBJECT_COLUMN,
        .is_optional = statement->missing_ok,
    };
    ClassRow *relation = target_lock_to_alter(backend, statement->relation, target);
    if (relation == NULL) {
        return;
    }
    if (target.mode != LOCK_ACCESS_EXCLUSIVE && !class_is_index(relation)) {
        target.mode = LOCK_ACCESS_EXCLUSIVE;
        target.is_optional = false;
        relation = target_lock(backend, statement->relation, target);
    }
    if (type == PG_QUERY__OBJECT_TYPE__OBJECT_COLUMN) {
        rename_column(backend, relation, statement);
    } else if (type == PG_QUERY__OBJECT_TYPE__OBJECT_TABCONSTRAINT) {
        rename_constraint(backend, relation, statement);
    } else {
        privileges_check_schema(backend, relation->schema, PRIVILEGE_CREATE);
        rename_relation(backend, relation, statement->newname);
    }
}
