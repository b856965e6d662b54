/*
 * command.c: chooses the function for a statement. In PostgreSQL: utility.c.
 *
 * A command changes nothing but system tables and pending files, so it may raise at any point, and
 * a rollback undoes it. It takes PostgreSQL's lock modes (alter_table.c has a table of them), and:
 *
 * 1. It locks an object before it reads the rows that it will rely on. A row that was listed before
 *    a wait is read again after it, since the holder may have changed or dropped the object.
 * 2. It locks from the top down, as queries do: a parent before its partitions, those in OID order,
 *    and a table before its indexes. The other order invites a deadlock with a running query.
 * 3. Where it can know the strongest mode that it will need, it takes that one at once. Two
 *    commands that each made a shared lock stronger would wait for each other.
 * 4. It keeps what it changed locked until its transaction has sent the invalidations. Whoever gets
 *    the lock next reads those first, and so never runs a plan that the command has outdated.
 */
#include "executor/commands/command.h"

#include "engine/transaction/snapshot.h"
#include "engine/transaction/transaction.h"
#include "executor/commands/handlers.h"

typedef struct Dispatch {
    CommandHandler *run;
    const char *tag; /* Or only its first word, if the kind of object gives the second. */
} Dispatch;

#define STATEMENT(kind) [PG_QUERY__NODE__NODE_##kind##_STMT]
#define OBJECT(kind) [PG_QUERY__OBJECT_TYPE__OBJECT_##kind]

static const Dispatch DEFINITIONS[] = {
    STATEMENT(CREATE) = {command_create_table, "CREATE TABLE"},
    STATEMENT(ALTER_TABLE) = {command_alter_table, "ALTER"},
    STATEMENT(RENAME) = {command_rename, "ALTER"},
    STATEMENT(ALTER_OBJECT_SCHEMA) = {command_set_schema, "ALTER"},
    STATEMENT(ALTER_OWNER) = {command_alter_owner, "ALTER"},
    STATEMENT(INDEX) = {command_create_index, "CREATE INDEX"},
    STATEMENT(VIEW) = {command_create_view, "CREATE VIEW"},
    STATEMENT(CREATE_SEQ) = {command_create_sequence, "CREATE SEQUENCE"},
    STATEMENT(ALTER_SEQ) = {command_alter_sequence, "ALTER SEQUENCE"},
    STATEMENT(CREATE_TRIG) = {command_create_trigger, "CREATE TRIGGER"},
    STATEMENT(CREATE_SCHEMA) = {command_create_schema, "CREATE SCHEMA"},
    STATEMENT(CREATE_ENUM) = {command_create_enum, "CREATE TYPE"},
    STATEMENT(ALTER_ENUM) = {command_alter_enum, "ALTER TYPE"},
    STATEMENT(COMMENT) = {command_comment, "COMMENT"},
    STATEMENT(DROP) = {command_drop, "DROP"},
    STATEMENT(DROP_OWNED) = {command_drop_owned, "DROP OWNED"},
    STATEMENT(TRUNCATE) = {command_truncate, "TRUNCATE TABLE"},
    STATEMENT(CREATE_ROLE) = {command_create_role, "CREATE ROLE"},
    STATEMENT(ALTER_ROLE) = {command_alter_role, "ALTER ROLE"},
    STATEMENT(DROP_ROLE) = {command_drop_role, "DROP ROLE"},
    STATEMENT(GRANT_ROLE) = {command_grant_role, "GRANT ROLE"},
    STATEMENT(GRANT) = {command_grant, "GRANT"},
    STATEMENT(CREATE_TABLE_AS) = {NULL, "CREATE TABLE AS"},
};

/* A table's columns and constraints count as the table. */
static const char *tag_for_object(Backend *backend, const char *verb, PgQuery__ObjectType type)
{
    static const char *const NAMES[] = {
        OBJECT(INDEX) = "INDEX",   OBJECT(VIEW) = "VIEW",       OBJECT(SEQUENCE) = "SEQUENCE",
        OBJECT(SCHEMA) = "SCHEMA", OBJECT(TRIGGER) = "TRIGGER", OBJECT(TYPE) = "TYPE",
    };
    bool has_name = (int)type < ARRAY_LENGTH(NAMES) && NAMES[type] != NULL;
    return arena_format(backend->arena, "%s %s", verb, has_name ? NAMES[type] : "TABLE");
}

static const char *tag_of_definition(Backend *backend, const PgQuery__Node *tree)
{
    if ((int)tree->node_case >= ARRAY_LENGTH(DEFINITIONS) ||
        DEFINITIONS[tree->node_case].tag == NULL) {
        error_unsupported(backend, "this statement");
    }
    const char *tag = DEFINITIONS[tree->node_case].tag;
    switch (tree->node_case) {
    case PG_QUERY__NODE__NODE_ALTER_TABLE_STMT:
        return tag_for_object(backend, tag, tree->alter_table_stmt->objtype);
    case PG_QUERY__NODE__NODE_RENAME_STMT: {
        const PgQuery__RenameStmt *rename = tree->rename_stmt;
        bool is_column = rename->rename_type == PG_QUERY__OBJECT_TYPE__OBJECT_COLUMN;
        return tag_for_object(backend, tag,
                              is_column ? rename->relation_type : rename->rename_type);
    }
    case PG_QUERY__NODE__NODE_ALTER_OBJECT_SCHEMA_STMT:
        return tag_for_object(backend, tag, tree->alter_object_schema_stmt->object_type);
    case PG_QUERY__NODE__NODE_ALTER_OWNER_STMT:
        return tag_for_object(backend, tag, tree->alter_owner_stmt->object_type);
    case PG_QUERY__NODE__NODE_DROP_STMT:
        return tag_for_object(backend, tag, tree->drop_stmt->remove_type);
    case PG_QUERY__NODE__NODE_GRANT_ROLE_STMT:
        return tree->grant_role_stmt->is_grant ? tag : "REVOKE ROLE";
    case PG_QUERY__NODE__NODE_GRANT_STMT:
        return tree->grant_stmt->is_grant ? tag : "REVOKE";
    default:
        return tag;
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
        DEFINITIONS[tree->node_case].run(backend, parsed);
    }
    arena_reset(snapshot_owner);
    return tag;
}
