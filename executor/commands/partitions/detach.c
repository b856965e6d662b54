/*
 * detach.c: a partition becomes a table of its own. In PostgreSQL: ATExecDetachPartition.
 *
 * CONCURRENTLY never blocks the parent's readers or writers, and takes two transactions. The first
 * marks the link as pending, which takes the partition out of the parent's bounds for every later
 * snapshot (see bounds_cache.c). The second waits for all who held a lock on the parent, since
 * their plans and routes may still name the partition, and only then locks it and cuts the link.
 * It holds no lock on the partition while it waits, or those whom it waits for might wait for it.
 * If the second fails or is cancelled the mark stays, and FINALIZE does its work.
 */
#include "executor/commands/partitions/detach.h"

#include "engine/catalog/bounds_cache.h"
#include "engine/transaction/lock_late.h"
#include "engine/transaction/transaction.h"
#include "executor/commands/constraints/checks.h"
#include "executor/commands/constraints/foreign_key_ddl.h"
#include "executor/commands/constraints/index_ddl.h"
#include "executor/commands/partitions/partitions.h"
#include "executor/commands/tables/triggers.h"

static const char FINALIZE_HINT[] =
    "Use ALTER TABLE ... DETACH PARTITION ... FINALIZE to complete the pending detach operation.";

static const ClassRow *lock_partition(Backend *backend, const ClassRow *parent,
                                      const PgQuery__RangeVar *name, LockMode mode)
{
    Target target = {.kind = TARGET_TABLE, .mode = mode, .is_open_to_all = true};
    const ClassRow *table = target_lock(backend, name, target);
    if (partition_tree_parent(backend, table->oid) != parent->oid) {
        error_raise(backend, SQLSTATE_UNDEFINED_TABLE,
                    "relation \"%s\" is not a partition of relation \"%s\"", table->name,
                    parent->name);
    }
    return table;
}

/* The partition and its own partitions are locked. All that it inherited becomes its own. */
static void cut_link(Backend *backend, const ClassRow *parent, const ClassRow *table)
{
    assert(lock_is_held(backend, parent->oid) && lock_is_held(backend, table->oid));
    foreign_key_ddl_detach_referenced(backend, table);
    partition_tree_set_parent(backend, table->oid, INVALID_OID, value_null());
    partitions_share_identities(backend, parent, table, false);
    List constraints = rows_list(backend, CONSTRAINT_BY_TABLE, table->oid);
    list_for_each (ConstraintRow, constraint, &constraints) {
        if (constraint_is_check(constraint) && constraint->parent != INVALID_OID) {
            inheritance_link_constraint(backend, constraint, INVALID_OID);
        }
    }
    index_ddl_detach(backend, table->oid);
    triggers_detach(backend, table->oid);
    foreign_key_ddl_detach_referencing(backend, table);
}

void detach_refuse_pending(Backend *backend, const ClassRow *table)
{
    if (table->is_partition && partition_tree_is_departing(backend, table->oid)) {
        report_error(backend, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE, NULL, FINALIZE_HINT,
                     "cannot alter partition \"%s\" with an incomplete detach", table->name);
    }
}

void detach_at_once(const Alteration *alteration)
{
    Backend *backend = alteration->backend;
    const ClassRow *parent = alteration->table;
    const PgQuery__PartitionCmd *command = alteration->command->def->partition_cmd;
    assert(!command->concurrent);
    const ClassRow *table = lock_partition(backend, parent, command->name, LOCK_ACCESS_EXCLUSIVE);
    if (partition_tree_is_departing(backend, table->oid)) {
        report_error(backend, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE, NULL, FINALIZE_HINT,
                     "cannot detach partition \"%s\"", table->name);
    }
    rows_lock_default_partition(backend, parent->oid);
    partition_tree_members(backend, backend->arena, table->oid, LOCK_ACCESS_EXCLUSIVE);
    cut_link(backend, parent, table);
}

static bool is_under_hash(Backend *backend, Oid table)
{
    OidList ancestors = partition_tree_ancestors(backend, backend->arena, table);
    for (int i = 0; i < ancestors.count; i++) {
        const PartitionedTableRow *key =
            rows_get(backend, PARTITIONED_TABLE_BY_OID, ancestors.items[i]);
        if (key->method == PARTITION_BY_HASH) {
            return true;
        }
    }
    return false;
}

static const PgQuery__Node *parse_expression(Backend *backend, const char *text)
{
    List parsed =
        parse_sql(backend, backend->arena, arena_format(backend->arena, "SELECT %s", text));
    const ParsedStatement *statement = parsed.items[0];
    return statement->tree->select_stmt->target_list[0]->res_target->val;
}

/* As in PostgreSQL, the table keeps its bounds as a CHECK, in the words that psql shows. */
static void keep_bounds_as_check(Backend *backend, const ClassRow *table)
{
    if (is_under_hash(backend, table->oid)) {
        return;
    }
    Arena *arena = backend->arena;
    const char *call =
        arena_format(arena, "pg_catalog.pg_get_partition_constraintdef('%u')", table->oid);
    Value text =
        analyze_execute_argument(backend, arena, parse_expression(backend, call), 0, TYPE_TEXT);
    if (!text.is_null) {
        const PgQuery__Node *tree = parse_expression(backend, value_to_string(arena, text));
        checks_add_known(backend, table,
                         key_expressions_analyze(backend, table, ROW_EXPRESSION_CHECK, tree));
    }
}

/* The parent is locked, and nobody who might still use the partition through it is left. */
static void complete(Backend *backend, Oid parent, Oid partition)
{
    lock_announce_bounds(backend, parent);
    lock_relation(backend, partition, LOCK_ACCESS_EXCLUSIVE);
    const InheritsRow *link = rows_find(backend, INHERITS_BY_CHILD, partition);
    if (link == NULL || link->parent != parent || !link->is_detach_pending) {
        error_raise(backend, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                    "the partition was dropped or detached concurrently");
    }
    partition_tree_members(backend, backend->arena, partition, LOCK_ACCESS_EXCLUSIVE);
    cut_link(backend, rows_class(backend, parent), rows_class(backend, partition));
}

void detach_finalize(const Alteration *alteration)
{
    Backend *backend = alteration->backend;
    const ClassRow *parent = alteration->table;
    const PgQuery__PartitionCmd *command = alteration->command->def->partition_cmd;
    const ClassRow *table = lock_partition(backend, parent, command->name, LOCK_ACCESS_SHARE);
    if (!partition_tree_is_departing(backend, table->oid)) {
        report_error(backend, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                     "There's no pending concurrent detach.", NULL,
                     "cannot complete detaching partition \"%s\"", table->name);
    }
    lock_release_relation(backend, table->oid, LOCK_ACCESS_SHARE);
    lock_wait_for_holders(backend, parent->oid);
    complete(backend, parent->oid, table->oid);
}

bool detach_is_concurrent(const PgQuery__Node *tree)
{
    if (!NODE_IS(tree, ALTER_TABLE_STMT)) {
        return false;
    }
    const PgQuery__AlterTableCmd *command = tree->alter_table_stmt->cmds[0]->alter_table_cmd;
    return command->subtype == PG_QUERY__ALTER_TABLE_TYPE__AT_DetachPartition &&
           command->def->partition_cmd->concurrent;
}

/* A default's constraint would change under its writers, and the bounds can omit only one table. */
static void check_may_begin(Backend *backend, const ClassRow *parent)
{
    if (parent->kind != RELATION_PARTITIONED_TABLE) {
        error_raise(backend, SQLSTATE_WRONG_OBJECT_TYPE,
                    "ALTER action DETACH PARTITION cannot be performed on relation \"%s\"",
                    parent->name);
    }
    detach_refuse_pending(backend, parent);
    const Relation *relation = relation_open(backend, backend->arena, parent->oid, LOCK_NONE);
    if (partition_bounds_default(relation_bounds(backend, backend->arena, relation)) !=
        NO_PARTITION) {
        error_raise(backend, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                    "cannot detach partitions concurrently when a default partition exists");
    }
    const PartitionBounds *departing = bounds_cache_get_departing(backend, relation);
    if (departing != NULL) {
        report_error(backend, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE, NULL, FINALIZE_HINT,
                     "partition \"%s\" already pending detach in partitioned table \"%s.%s\"",
                     rows_class(backend, partition_bounds_oid(departing, 0))->name,
                     schema_name(backend, backend->arena, parent->schema), parent->name);
    }
}

PendingDetach detach_begin(Backend *backend, const PgQuery__AlterTableStmt *statement)
{
    /* The snapshot is held as command.c holds one, so that the rows read keep their places. */
    transaction_require_writable(backend, "ALTER TABLE");
    snapshot_latest(backend, backend->arena);
    Target target = {.mode = LOCK_SHARE_UPDATE_EXCLUSIVE, .is_optional = statement->missing_ok};
    const ClassRow *parent = target_lock_to_alter(backend, statement->relation, target);
    if (parent == NULL) {
        return (PendingDetach){INVALID_OID, INVALID_OID};
    }
    check_may_begin(backend, parent);
    lock_announce_bounds(backend, parent->oid);
    const PgQuery__PartitionCmd *command = statement->cmds[0]->alter_table_cmd->def->partition_cmd;
    const ClassRow *table = lock_partition(backend, parent, command->name, target.mode);
    foreign_key_ddl_begin_detach(backend, table);
    keep_bounds_as_check(backend, table);

    InheritsRow *link = rows_get(backend, INHERITS_BY_CHILD, table->oid);
    link->is_detach_pending = true;
    catalog_update(backend, PG_INHERITS, link);
    return (PendingDetach){parent->oid, table->oid};
}

void detach_finish(Backend *backend, PendingDetach pending)
{
    if (pending.partition == INVALID_OID) {
        return;
    }
    assert(!lock_is_held(backend, pending.partition));
    lock_wait_for_holders(backend, pending.parent);
    lock_relation(backend, pending.parent, LOCK_SHARE_UPDATE_EXCLUSIVE);
    snapshot_latest(backend, backend->arena);
    complete(backend, pending.parent, pending.partition);
}
