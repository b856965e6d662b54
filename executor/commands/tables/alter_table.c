/* alter_table.c: ALTER TABLE, and the same forms for an index or a sequence. */
#include "executor/commands/constraints/constraint_ddl.h"
#include "executor/commands/constraints/index_ddl.h"
#include "executor/commands/handlers.h"
#include "executor/commands/partitions/detach.h"
#include "executor/commands/partitions/partitions.h"
#include "executor/commands/tables/alter_column.h"
#include "executor/commands/tables/triggers.h"

static void add_constraint(const Alteration *alteration)
{
    Backend *backend = alteration->backend;
    List clauses = {0};
    list_append(backend->arena, &clauses, alteration->command->def->constraint);
    constraint_ddl_add_checks(backend, alteration->table, &clauses, alteration->recurses, false);
    constraint_ddl_add_keys(backend, alteration->table, &clauses, alteration->recurses, false);
}

static void drop_constraint(const Alteration *alteration)
{
    const PgQuery__AlterTableCmd *command = alteration->command;
    rows_tree(alteration->backend, alteration->table, LOCK_ACCESS_EXCLUSIVE);
    const ConstraintRow *constraint = constraint_ddl_require(alteration->backend, alteration->table,
                                                             command->name, command->missing_ok);
    if (constraint != NULL) {
        constraint_ddl_drop(alteration->backend, alteration->table, constraint,
                            alteration->recurses, alteration->cascades);
    }
}

static void validate_constraint(const Alteration *alteration)
{
    Backend *backend = alteration->backend;
    ConstraintRow *constraint =
        constraint_ddl_require(backend, alteration->table, alteration->command->name, false);
    if (constraint->kind == CONSTRAINT_PRIMARY_KEY || constraint->kind == CONSTRAINT_UNIQUE) {
        report_error(backend, SQLSTATE_WRONG_OBJECT_TYPE,
                     "This operation is not supported for this type of constraint.", NULL,
                     "cannot validate constraint \"%s\" of relation \"%s\"", constraint->name,
                     alteration->table->name);
    }
    if (constraint->kind == CONSTRAINT_FOREIGN_KEY && !constraint->is_validated) {
        /* Writers obey the key already, and one snapshot shows both ends, so they may go on. */
        rows_tree(backend, alteration->table, LOCK_SHARE_UPDATE_EXCLUSIVE);
        lock_relation(backend, constraint->referenced_table, LOCK_ROW_SHARE);
        rows_tree(backend, rows_class(backend, constraint->referenced_table), LOCK_ACCESS_SHARE);
    }
    constraint_ddl_validate(backend, constraint);
}

static void attach_partition(const Alteration *alteration)
{
    const PgQuery__PartitionCmd *command = alteration->command->def->partition_cmd;
    if (class_is_index(alteration->table) != (command->bound == NULL)) {
        error_raise(alteration->backend, SQLSTATE_INVALID_OBJECT_DEFINITION,
                    "\"%s\" is not a partitioned table", alteration->table->name);
    }
    if (command->bound == NULL) {
        index_ddl_attach(alteration->backend, alteration->table, command->name);
    } else {
        partitions_attach(alteration->backend, alteration->table, command);
    }
}

static void change_owner(const Alteration *alteration)
{
    Backend *backend = alteration->backend;
    ClassRow *relation = alteration->table;
    Oid owner = target_new_owner(backend, alteration->command->newowner);
    if (owner == relation->owner) {
        return;
    }
    if (class_is_index(relation)) {
        report_warning(backend, SQLSTATE_WRONG_OBJECT_TYPE, "cannot change owner of index \"%s\"",
                       relation->name);
        return;
    }
    const SequenceRow *sequence = rows_find(backend, SEQUENCE_BY_OID, relation->oid);
    if (sequence != NULL && sequence->table != INVALID_OID) {
        const char *detail =
            arena_format(backend->arena, "Sequence \"%s\" is linked to table \"%s\".",
                         relation->name, rows_class(backend, sequence->table)->name);
        report_error(backend, SQLSTATE_FEATURE_NOT_SUPPORTED, detail, NULL,
                     "cannot change owner of sequence \"%s\"", relation->name);
    }
    if (!role_is_superuser(backend) && relation->persistence != PERSISTENCE_TEMPORARY) {
        const NamespaceRow *schema = rows_get(backend, NAMESPACE_BY_OID, relation->schema);
        unsigned held = privileges_held_by(backend, owner, schema->oid, schema->owner, NO_COLUMN);
        if ((held & PRIVILEGE_CREATE) == 0) {
            error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied for schema %s",
                        schema->name);
        }
    }
    relation_ddl_change_owner(backend, relation, owner);
}

static void change_options(const Alteration *alteration)
{
    const PgQuery__List *options = alteration->command->def->list;
    bool is_reset = alteration->command->subtype == PG_QUERY__ALTER_TABLE_TYPE__AT_ResetRelOptions;
    if (alteration->table->kind == RELATION_VIEW) {
        view_ddl_change_options(alteration->backend, alteration->table->oid, options, is_reset);
        return;
    }
    relation_ddl_read_options(alteration->backend, alteration->table, options->items,
                              options->n_items, is_reset);
    catalog_update(alteration->backend, PG_CLASS, alteration->table);
}

/* There is one tablespace, so nothing moves. */
static void set_tablespace(const Alteration *alteration)
{
    relation_ddl_check_tablespace(alteration->backend, alteration->command->name, false);
}

/* Dumps tune statistics, compression and storage. None exists here, so only the name matters. */
static void tune_column(const Alteration *alteration)
{
    rows_require_column(alteration->backend, alteration->table, alteration->command->name);
    PgQuery__AlterTableType form = alteration->command->subtype;
    bool is_storage = form == PG_QUERY__ALTER_TABLE_TYPE__AT_SetStorage;
    if (alteration->recurses &&
        (is_storage || form == PG_QUERY__ALTER_TABLE_TYPE__AT_SetStatistics)) {
        rows_tree(alteration->backend, alteration->table,
                  is_storage ? LOCK_ACCESS_EXCLUSIVE : LOCK_SHARE_UPDATE_EXCLUSIVE);
    }
}

/* Likewise for CLUSTER and replication, which may name one of the table's indexes. */
static void tune_table(const Alteration *alteration)
{
    Backend *backend = alteration->backend;
    const PgQuery__AlterTableCmd *command = alteration->command;
    const char *name =
        command->def == NULL ? command->name : command->def->replica_identity_stmt->name;
    if (name[0] == '\0') {
        return;
    }
    const ClassRow *relation = rows_find_class(backend, alteration->table->schema, name);
    const IndexRow *index =
        relation == NULL ? NULL : rows_find(backend, INDEX_BY_OID, relation->oid);
    if (index == NULL || index->table != alteration->table->oid) {
        error_raise(backend,
                    relation == NULL ? SQLSTATE_UNDEFINED_OBJECT : SQLSTATE_WRONG_OBJECT_TYPE,
                    "index \"%s\" for table \"%s\" does not exist", name, alteration->table->name);
    }
    lock_relation(backend, index->oid,
                  command->def == NULL ? LOCK_SHARE_UPDATE_EXCLUSIVE : LOCK_SHARE);
}

/* As in PostgreSQL, subcommands run in this order, whatever order they were written in. */
typedef enum Pass {
    PASS_DROP,
    PASS_ADD_COLUMN,
    PASS_NOT_NULL,
    PASS_ADD_KEY,
    PASS_ADD_OTHER,
    PASS_LAST,
    PASS_COUNT,
} Pass;

typedef struct Form {
    void (*run)(const Alteration *alteration);
    const char *name;
    const char *kinds; /* The RelationKinds that it applies to. */
    Pass pass;
    LockMode mode;
} Form;

#define FORM(subtype) [PG_QUERY__ALTER_TABLE_TYPE__AT_##subtype]
#define STRONG LOCK_ACCESS_EXCLUSIVE
#define NO_WRITERS LOCK_SHARE_ROW_EXCLUSIVE
#define WEAK LOCK_SHARE_UPDATE_EXCLUSIVE

/* supported_syntax.c lets only these through. */
static const Form FORMS[] = {
    FORM(DropColumn) = {alter_column_drop, "DROP COLUMN", "rp", PASS_DROP, STRONG},
    FORM(DropConstraint) = {drop_constraint, "DROP CONSTRAINT", "rp", PASS_DROP, STRONG},
    FORM(DropNotNull) = {alter_column_drop_not_null, "DROP NOT NULL", "rp", PASS_DROP, STRONG},
    FORM(DropIdentity) = {alter_column_drop_identity, "DROP IDENTITY", "rp", PASS_DROP, STRONG},
    FORM(AddColumn) = {alter_column_add, "ADD COLUMN", "rp", PASS_ADD_COLUMN, STRONG},
    FORM(SetNotNull) = {alter_column_set_not_null, "SET NOT NULL", "rp", PASS_NOT_NULL, STRONG},
    FORM(AddConstraint) = {add_constraint, "ADD CONSTRAINT", "rp", PASS_ADD_OTHER, STRONG},
    FORM(ColumnDefault) = {alter_column_set_default, "SET DEFAULT", "rp", PASS_ADD_OTHER, STRONG},
    FORM(AddIdentity) = {alter_column_add_identity, "ADD IDENTITY", "rp", PASS_ADD_OTHER, STRONG},
    FORM(SetIdentity) = {alter_column_set_identity, "SET IDENTITY", "rp", PASS_LAST, STRONG},
    FORM(ValidateConstraint) = {validate_constraint, "VALIDATE CONSTRAINT", "rp", PASS_LAST, WEAK},
    FORM(AttachPartition) = {attach_partition, "ATTACH PARTITION", "pI", PASS_LAST, WEAK},
    FORM(DetachPartition) = {detach_at_once, "DETACH PARTITION", "p", PASS_LAST, STRONG},
    FORM(DetachPartitionFinalize) = {detach_finalize, "DETACH PARTITION", "p", PASS_LAST, WEAK},
    FORM(ChangeOwner) = {change_owner, "OWNER TO", "rpviIS", PASS_LAST, STRONG},
    FORM(SetRelOptions) = {change_options, "SET", "rpvi", PASS_LAST, WEAK},
    FORM(ResetRelOptions) = {change_options, "RESET", "rpvi", PASS_LAST, WEAK},
    FORM(EnableTrig) = {triggers_switch, "ENABLE TRIGGER", "rp", PASS_LAST, NO_WRITERS},
    FORM(EnableTrigUser) = {triggers_switch, "ENABLE TRIGGER", "rp", PASS_LAST, NO_WRITERS},
    FORM(DisableTrig) = {triggers_switch, "DISABLE TRIGGER", "rp", PASS_LAST, NO_WRITERS},
    FORM(DisableTrigUser) = {triggers_switch, "DISABLE TRIGGER", "rp", PASS_LAST, NO_WRITERS},
    FORM(EnableTrigAll) = {triggers_switch, "ENABLE TRIGGER", "rp", PASS_LAST, NO_WRITERS},
    FORM(DisableTrigAll) = {triggers_switch, "DISABLE TRIGGER", "rp", PASS_LAST, NO_WRITERS},
    FORM(SetTableSpace) = {set_tablespace, "SET TABLESPACE", "rpiI", PASS_LAST, STRONG},
    FORM(SetStatistics) = {tune_column, "SET STATISTICS", "rp", PASS_LAST, WEAK},
    FORM(SetOptions) = {tune_column, "SET", "rp", PASS_LAST, WEAK},
    FORM(SetStorage) = {tune_column, "SET STORAGE", "rp", PASS_LAST, STRONG},
    FORM(SetCompression) = {tune_column, "SET COMPRESSION", "rp", PASS_LAST, STRONG},
    FORM(ClusterOn) = {tune_table, "CLUSTER ON", "r", PASS_LAST, WEAK},
    FORM(ReplicaIdentity) = {tune_table, "REPLICA IDENTITY", "rp", PASS_LAST, STRONG},
};

static Form form_of(const PgQuery__AlterTableCmd *command)
{
    Form form = FORMS[command->subtype];
    assert(form.run != NULL);
    if (command->subtype == PG_QUERY__ALTER_TABLE_TYPE__AT_ColumnDefault && command->def == NULL) {
        form.pass = PASS_DROP;
    }
    if (command->subtype == PG_QUERY__ALTER_TABLE_TYPE__AT_AddConstraint) {
        PgQuery__ConstrType type = command->def->constraint->contype;
        if (type == PG_QUERY__CONSTR_TYPE__CONSTR_FOREIGN) {
            form.mode = NO_WRITERS;
        } else if (type != PG_QUERY__CONSTR_TYPE__CONSTR_CHECK) {
            form.pass = PASS_ADD_KEY;
        }
    }
    return form;
}

static void run_subcommand(Backend *backend, const PgQuery__AlterTableStmt *statement, Oid relation,
                           const PgQuery__AlterTableCmd *command)
{
    Alteration alteration = {
        .backend = backend,
        .table = rows_class(backend, relation), /* As the subcommands before have left it. */
        .command = command,
        .recurses = statement->relation->inh,
        .cascades = command->behavior == PG_QUERY__DROP_BEHAVIOR__DROP_CASCADE,
    };
    Form form = form_of(command);
    if (alteration.table->kind == RELATION_VIEW && form.run == alter_column_set_default) {
        error_unsupported(backend, "a default for a view's column");
    }
    if (strchr(form.kinds, (int)alteration.table->kind) == NULL) {
        error_raise(backend, SQLSTATE_WRONG_OBJECT_TYPE,
                    "ALTER action %s cannot be performed on relation \"%s\"", form.name,
                    alteration.table->name);
    }
    form.run(&alteration);
}

void command_alter_table(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__AlterTableStmt *statement = parsed->tree->alter_table_stmt;
    TargetKind kind = target_kind_of(statement->objtype);
    Target target = {
        .kind = kind == TARGET_TABLE ? TARGET_ANY : kind,
        .is_optional = statement->missing_ok,
        .table_mode = LOCK_ACCESS_SHARE,
    };
    for (size_t i = 0; i < statement->n_cmds; i++) {
        LockMode mode = form_of(statement->cmds[i]->alter_table_cmd).mode;
        target.mode = mode > target.mode ? mode : target.mode;
    }
    const ClassRow *relation = target_lock_to_alter(backend, statement->relation, target);
    if (relation == NULL) {
        return;
    }
    detach_refuse_pending(backend, relation);
    for (Pass pass = 0; pass < PASS_COUNT; pass++) {
        for (size_t i = 0; i < statement->n_cmds; i++) {
            const PgQuery__AlterTableCmd *command = statement->cmds[i]->alter_table_cmd;
            if (form_of(command).pass == pass) {
                run_subcommand(backend, statement, relation->oid, command);
            }
        }
    }
}
