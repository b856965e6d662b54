/* comment.c: COMMENT ON. */
#include "executor/commands/constraints/constraint_ddl.h"
#include "executor/commands/handlers.h"
#include "executor/commands/tables/triggers.h"

/* A row without its text, for a column, a constraint or a trigger: the last part of the name. */
static DescriptionRow find_part_of_table(Backend *backend, PgQuery__ObjectType type,
                                         const PgQuery__List *parts)
{
    if (parts->n_items < 2) {
        error_raise(backend, SQLSTATE_SYNTAX_ERROR, "column name must be qualified");
    }
    bool is_column = type == PG_QUERY__OBJECT_TYPE__OBJECT_COLUMN;
    Target target = {
        .kind = TARGET_TABLE,
        .mode = is_column ? LOCK_SHARE_UPDATE_EXCLUSIVE : LOCK_ACCESS_SHARE,
        .allows_view = true,
    };
    const ClassRow *table = target_lock_name(
        backend, target_dotted_name(backend, parts->items, parts->n_items - 1), target);
    const char *name = node_string(parts->items[parts->n_items - 1]);

    DescriptionRow row = {.object = table->oid, .column = NO_COLUMN};
    if (is_column) {
        row.column = rows_require_column(backend, table, name)->number;
        return row;
    }
    row.object = type == PG_QUERY__OBJECT_TYPE__OBJECT_TRIGGER
                     ? triggers_require(backend, table, name, false)->oid
                     : constraint_ddl_require(backend, table, name, false)->oid;
    lock_object(backend, row.object, LOCK_SHARE_UPDATE_EXCLUSIVE);
    return row;
}

static DescriptionRow find_object(Backend *backend, const PgQuery__CommentStmt *statement)
{
    PgQuery__ObjectType type = statement->objtype;
    if (type == PG_QUERY__OBJECT_TYPE__OBJECT_SCHEMA) {
        const NamespaceRow *schema = target_lock_own_schema(backend, node_string(statement->object),
                                                            LOCK_SHARE_UPDATE_EXCLUSIVE, false);
        return (DescriptionRow){.object = schema->oid, .column = NO_COLUMN};
    }
    const PgQuery__List *parts = statement->object->list;
    if (type == PG_QUERY__OBJECT_TYPE__OBJECT_COLUMN ||
        type == PG_QUERY__OBJECT_TYPE__OBJECT_TABCONSTRAINT ||
        type == PG_QUERY__OBJECT_TYPE__OBJECT_TRIGGER) {
        return find_part_of_table(backend, type, parts);
    }
    Target target = {.kind = target_kind_of(type), .mode = LOCK_SHARE_UPDATE_EXCLUSIVE};
    const ClassRow *relation = target_lock_name(
        backend, target_dotted_name(backend, parts->items, parts->n_items), target);
    return (DescriptionRow){.object = relation->oid, .column = NO_COLUMN};
}

void command_comment(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__CommentStmt *statement = parsed->tree->comment_stmt;
    DescriptionRow row = find_object(backend, statement);
    catalog_delete_all(backend, key_oid_number(DESCRIPTION_BY_OBJECT, row.object, row.column));
    row.text = node_optional_string(statement->comment);
    if (row.text != NULL) {
        catalog_insert(backend, PG_DESCRIPTION, &row);
    }
}
