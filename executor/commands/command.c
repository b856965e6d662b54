/*
 * command.c: chooses the function for a statement. In PostgreSQL: utility.c.
 *
 * All commands follow two rules. They lock an object first and read its rows afterwards, so what
 * they read stays true. And they change nothing but system tables and pending files, so a command
 * may raise at any point, and a rollback undoes it.
 */
#include "executor/commands/command.h"

#include "engine/transaction/snapshot.h"
#include "engine/transaction/transaction.h"
#include "executor/commands/objects/enum_ddl.h"
#include "executor/commands/statements.h"
#include "executor/commands/views/view_ddl.h"

static const char *tag_for_object(Backend *backend, const char *verb, PgQuery__ObjectType type)
{
    const char *object = "TABLE"; /* Also for a table's columns and constraints. */
    if (type == PG_QUERY__OBJECT_TYPE__OBJECT_INDEX) {
        object = "INDEX";
    } else if (type == PG_QUERY__OBJECT_TYPE__OBJECT_VIEW) {
        object = "VIEW";
    } else if (type == PG_QUERY__OBJECT_TYPE__OBJECT_SEQUENCE) {
        object = "SEQUENCE";
    } else if (type == PG_QUERY__OBJECT_TYPE__OBJECT_SCHEMA) {
        object = "SCHEMA";
    } else if (type == PG_QUERY__OBJECT_TYPE__OBJECT_TRIGGER) {
        object = "TRIGGER";
    } else if (type == PG_QUERY__OBJECT_TYPE__OBJECT_TYPE) {
        object = "TYPE";
    }
    return arena_format(backend->arena, "%s %s", verb, object);
}

static PgQuery__ObjectType renamed_object(const PgQuery__RenameStmt *statement)
{
    bool is_column = statement->rename_type == PG_QUERY__OBJECT_TYPE__OBJECT_COLUMN;
    return is_column ? statement->relation_type : statement->rename_type;
}

static const char *tag_of_definition(Backend *backend, const PgQuery__Node *tree)
{
    switch (tree->node_case) {
    case PG_QUERY__NODE__NODE_CREATE_STMT:
        return "CREATE TABLE";
    case PG_QUERY__NODE__NODE_CREATE_TABLE_AS_STMT:
        return "CREATE TABLE AS";
    case PG_QUERY__NODE__NODE_ALTER_TABLE_STMT:
        return tag_for_object(backend, "ALTER", tree->alter_table_stmt->objtype);
    case PG_QUERY__NODE__NODE_RENAME_STMT:
        return tag_for_object(backend, "ALTER", renamed_object(tree->rename_stmt));
    case PG_QUERY__NODE__NODE_ALTER_OBJECT_SCHEMA_STMT:
        return tag_for_object(backend, "ALTER", tree->alter_object_schema_stmt->object_type);
    case PG_QUERY__NODE__NODE_INDEX_STMT:
        return "CREATE INDEX";
    case PG_QUERY__NODE__NODE_VIEW_STMT:
        return "CREATE VIEW";
    case PG_QUERY__NODE__NODE_CREATE_SEQ_STMT:
        return "CREATE SEQUENCE";
    case PG_QUERY__NODE__NODE_ALTER_SEQ_STMT:
        return "ALTER SEQUENCE";
    case PG_QUERY__NODE__NODE_CREATE_TRIG_STMT:
        return "CREATE TRIGGER";
    case PG_QUERY__NODE__NODE_CREATE_SCHEMA_STMT:
        return "CREATE SCHEMA";
    case PG_QUERY__NODE__NODE_ALTER_OWNER_STMT:
        return tag_for_object(backend, "ALTER", tree->alter_owner_stmt->object_type);
    case PG_QUERY__NODE__NODE_CREATE_ENUM_STMT:
        return "CREATE TYPE";
    case PG_QUERY__NODE__NODE_ALTER_ENUM_STMT:
        return "ALTER TYPE";
    case PG_QUERY__NODE__NODE_COMMENT_STMT:
        return "COMMENT";
    case PG_QUERY__NODE__NODE_DROP_STMT:
        return tag_for_object(backend, "DROP", tree->drop_stmt->remove_type);
    case PG_QUERY__NODE__NODE_DROP_OWNED_STMT:
        return "DROP OWNED";
    case PG_QUERY__NODE__NODE_TRUNCATE_STMT:
        return "TRUNCATE TABLE";
    case PG_QUERY__NODE__NODE_CREATE_ROLE_STMT:
        return "CREATE ROLE";
    case PG_QUERY__NODE__NODE_ALTER_ROLE_STMT:
        return "ALTER ROLE";
    case PG_QUERY__NODE__NODE_DROP_ROLE_STMT:
        return "DROP ROLE";
    case PG_QUERY__NODE__NODE_GRANT_ROLE_STMT:
        return tree->grant_role_stmt->is_grant ? "GRANT ROLE" : "REVOKE ROLE";
    case PG_QUERY__NODE__NODE_GRANT_STMT:
        return tree->grant_stmt->is_grant ? "GRANT" : "REVOKE";
    default:
        error_unsupported(backend, "this statement");
    }
}

static void run_definition(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__Node *tree = parsed->tree;
    switch (tree->node_case) {
    case PG_QUERY__NODE__NODE_CREATE_STMT:
        command_create_table(backend, tree->create_stmt);
        break;
    case PG_QUERY__NODE__NODE_ALTER_TABLE_STMT:
        command_alter_table(backend, tree->alter_table_stmt);
        break;
    case PG_QUERY__NODE__NODE_RENAME_STMT:
        command_rename(backend, tree->rename_stmt);
        break;
    case PG_QUERY__NODE__NODE_ALTER_OBJECT_SCHEMA_STMT:
        command_set_schema(backend, tree->alter_object_schema_stmt);
        break;
    case PG_QUERY__NODE__NODE_INDEX_STMT:
        command_create_index(backend, tree->index_stmt);
        break;
    case PG_QUERY__NODE__NODE_VIEW_STMT:
        command_create_view(backend, parsed, tree->view_stmt);
        break;
    case PG_QUERY__NODE__NODE_CREATE_SEQ_STMT:
        command_create_sequence(backend, tree->create_seq_stmt);
        break;
    case PG_QUERY__NODE__NODE_ALTER_SEQ_STMT:
        command_alter_sequence(backend, tree->alter_seq_stmt);
        break;
    case PG_QUERY__NODE__NODE_CREATE_TRIG_STMT:
        command_create_trigger(backend, tree->create_trig_stmt);
        break;
    case PG_QUERY__NODE__NODE_CREATE_SCHEMA_STMT:
        command_create_schema(backend, parsed);
        break;
    case PG_QUERY__NODE__NODE_ALTER_OWNER_STMT:
        if (tree->alter_owner_stmt->object_type == PG_QUERY__OBJECT_TYPE__OBJECT_TYPE) {
            enum_ddl_alter_owner(backend, tree->alter_owner_stmt);
        } else {
            command_alter_schema_owner(backend, tree->alter_owner_stmt);
        }
        break;
    case PG_QUERY__NODE__NODE_CREATE_ENUM_STMT:
        enum_ddl_create(backend, tree->create_enum_stmt);
        break;
    case PG_QUERY__NODE__NODE_ALTER_ENUM_STMT:
        enum_ddl_alter(backend, tree->alter_enum_stmt);
        break;
    case PG_QUERY__NODE__NODE_COMMENT_STMT:
        command_comment(backend, tree->comment_stmt);
        break;
    case PG_QUERY__NODE__NODE_DROP_STMT:
        command_drop(backend, tree->drop_stmt);
        break;
    case PG_QUERY__NODE__NODE_DROP_OWNED_STMT:
        command_drop_owned(backend, tree->drop_owned_stmt);
        break;
    case PG_QUERY__NODE__NODE_TRUNCATE_STMT:
        command_truncate(backend, tree->truncate_stmt);
        break;
    case PG_QUERY__NODE__NODE_CREATE_ROLE_STMT:
        command_create_role(backend, tree->create_role_stmt);
        break;
    case PG_QUERY__NODE__NODE_ALTER_ROLE_STMT:
        command_alter_role(backend, tree->alter_role_stmt);
        break;
    case PG_QUERY__NODE__NODE_DROP_ROLE_STMT:
        command_drop_role(backend, tree->drop_role_stmt);
        break;
    case PG_QUERY__NODE__NODE_GRANT_ROLE_STMT:
        command_grant_role(backend, tree->grant_role_stmt);
        break;
    case PG_QUERY__NODE__NODE_GRANT_STMT:
        command_grant(backend, tree->grant_stmt);
        break;
    default:
        assert(false);
    }
}

const char *command_run(Backend *backend, const ParsedStatement *parsed, bool in_transaction_block)
{
    const PgQuery__Node *tree = parsed->tree;
    if (NODE_IS(tree, VACUUM_STMT)) {
        if (tree->vacuum_stmt->is_vacuumcmd && in_transaction_block) {
            error_raise(backend, SQLSTATE_ACTIVE_SQL_TRANSACTION,
                        "VACUUM cannot run inside a transaction block");
        }
        command_vacuum(backend, tree->vacuum_stmt, in_transaction_block);
        return tree->vacuum_stmt->is_vacuumcmd ? "VACUUM" : "ANALYZE";
    }
    if (NODE_IS(tree, LOCK_STMT)) {
        if (!in_transaction_block) {
            error_raise(backend, SQLSTATE_NO_ACTIVE_SQL_TRANSACTION,
                        "LOCK TABLE can only be used in transaction blocks");
        }
        command_lock(backend, tree->lock_stmt);
        return "LOCK TABLE";
    }
    if (NODE_IS(tree, CHECK_POINT_STMT)) {
        command_checkpoint(backend);
        return "CHECKPOINT";
    }

    const char *tag = tag_of_definition(backend, tree);
    transaction_require_writable(backend, tag);

    /* While a snapshot is held, no row that the command has read can give its place to another. */
    Arena *snapshot_owner = arena_create_nested(backend->arena);
    snapshot_for_statement(backend, snapshot_owner);
    if (NODE_IS(tree, CREATE_TABLE_AS_STMT)) {
        tag = command_create_table_as(backend, parsed);
    } else {
        run_definition(backend, parsed);
    }
    arena_reset(snapshot_owner);
    return tag;
}
