#include "executor/commands/partitions/partitions.h"

#include "engine/catalog/bounds_cache.h"
#include "engine/catalog/names.h"
#include "engine/catalog/partition_tree.h"
#include "engine/transaction/lock_late.h"
#include "executor/commands/common/reporting.h"
#include "executor/commands/common/rows.h"
#include "executor/commands/common/table_reader.h"
#include "executor/commands/common/target.h"
#include "executor/commands/constraints/checks.h"
#include "executor/commands/constraints/foreign_key_ddl.h"
#include "executor/commands/constraints/index_ddl.h"
#include "executor/commands/partitions/partition_clauses.h"
#include "executor/commands/tables/columns.h"
#include "executor/commands/tables/triggers.h"

static void check_fits(Backend *backend, const PartitionBounds *bounds, const char *name,
                       const BoundClause *bound)
{
    partition_bounds_check_new(backend, bounds, name, bound);
    int overlap = partition_bounds_find_overlap(bounds, bound);
    if (overlap != NO_PARTITION) {
        error_raise(backend, SQLSTATE_INVALID_OBJECT_DEFINITION, "partition \"%s\" %s \"%s\"", name,
                    bound->is_default ? "conflicts with existing default partition"
                                      : "would overlap partition",
                    rows_class(backend, partition_bounds_oid(bounds, overlap))->name);
    }
}

/* The bound in its stored form, once it is known to fit among the others. */
static Value make_bound(Backend *backend, Oid parent_oid, const char *name,
                        const PgQuery__PartitionBoundSpec *clause)
{
    Arena *pins = arena_create_nested(backend->arena);
    const Relation *parent = relation_open(backend, pins, parent_oid, LOCK_NONE);
    BoundClause bound = partition_clauses_read_bound(backend, parent, clause);
    check_fits(backend, relation_bounds(backend, pins, parent), name, &bound);
    const PartitionBounds *departing = bounds_cache_get_departing(backend, parent);
    if (departing != NULL) {
        check_fits(backend, departing, name, &bound);
    }
    Value stored = bound_clause_serialize(backend->arena, parent->partition_key, &bound);
    arena_reset(pins);
    return stored;
}

/* The first leaf of the subtree that holds a row outside its bounds, or NULL. */
static const ClassRow *find_misplaced_row(Backend *backend, const ClassRow *table)
{
    List tree = rows_tree(backend, table, LOCK_ACCESS_EXCLUSIVE);
    list_for_each (const ClassRow, leaf, &tree) {
        TableReader *reader = table_reader_open(backend, leaf);
        while (table_reader_next(reader)) {
            if (!relation_partition_accepts(backend, reader->relation, reader->row)) {
                return leaf;
            }
        }
    }
    return NULL;
}

static void validate_bounds(Backend *backend, const ClassRow *table, Oid default_partition)
{
    const ClassRow *leaf = find_misplaced_row(backend, table);
    if (leaf != NULL) {
        report_violation(backend, SQLSTATE_CHECK_VIOLATION,
                         names_error_subject(backend, leaf->schema, leaf->name, NULL, NULL), NULL,
                         "partition constraint of relation \"%s\" is violated by some row",
                         leaf->name);
    }
    if (default_partition == INVALID_OID) {
        return;
    }
    leaf = find_misplaced_row(backend, rows_class(backend, default_partition));
    if (leaf != NULL) {
        report_violation(
            backend, SQLSTATE_CHECK_VIOLATION,
            names_error_subject(backend, leaf->schema, leaf->name, NULL, NULL), NULL,
            "updated partition constraint for default partition \"%s\" would be violated "
            "by some row",
            leaf->name);
    }
}

void partitions_share_identities(Backend *backend, const ClassRow *parent, const ClassRow *table,
                                 bool is_attached)
{
    List parent_columns = rows_list(backend, ATTRIBUTE_BY_TABLE, parent->oid);
    list_for_each (const AttributeRow, original, &parent_columns) {
        if (original->identity == IDENTITY_NONE) {
            continue;
        }
        IdentityKind identity = is_attached ? original->identity : IDENTITY_NONE;
        const Expression *value = is_attached ? columns_default(backend, original) : NULL;
        List columns = columns_in_tree(backend, table, original->name);
        list_for_each (AttributeRow, column, &columns) {
            columns_store_identity(backend, column, identity, value);
        }
    }
}

typedef void (*CheckHandler)(Backend *backend, const Inheritance *edge,
                             const ConstraintRow *original);

static void link_partition(Backend *backend, const ClassRow *parent, const ClassRow *table,
                           Value bound, Oid default_partition, CheckHandler pass_on_check)
{
    partition_tree_set_parent(backend, table->oid, parent->oid, bound);
    partitions_share_identities(backend, parent, table, true);

    Inheritance edge = inheritance_between(backend, parent, table);
    List constraints = rows_list(backend, CONSTRAINT_BY_TABLE, parent->oid);
    list_for_each (const ConstraintRow, constraint, &constraints) {
        if (constraint->kind == CONSTRAINT_CHECK || constraint->kind == CONSTRAINT_NOT_NULL) {
            pass_on_check(backend, &edge, constraint);
        }
    }
    List indexes = rows_list(backend, INDEX_BY_TABLE, parent->oid);
    list_for_each (const IndexRow, index, &indexes) {
        lock_relation(backend, index->oid, LOCK_SHARE_UPDATE_EXCLUSIVE);
        indexes_inherit(backend, &edge, index, true);
    }
    List triggers = rows_list(backend, TRIGGER_BY_TABLE, parent->oid);
    list_for_each (const TriggerRow, trigger, &triggers) {
        triggers_inherit(backend, &edge, trigger);
    }
    validate_bounds(backend, table, default_partition);
    foreign_keys_inherit(backend, &edge);
}

/* An empty table satisfies even a constraint that is NOT VALID on its parent. */
static void inherit_as_valid(Backend *backend, const Inheritance *edge,
                             const ConstraintRow *original)
{
    ConstraintRow valid = *original;
    valid.is_validated = true;
    checks_inherit(backend, edge, &valid);
}

void partitions_link_new(Backend *backend, const ClassRow *parent, const ClassRow *table,
                         const PgQuery__PartitionBoundSpec *clause)
{
    if (parent->kind != RELATION_PARTITIONED_TABLE) {
        error_raise(backend, SQLSTATE_INVALID_OBJECT_DEFINITION, "\"%s\" is not partitioned",
                    parent->name);
    }
    Oid default_partition = rows_lock_default_partition(backend, parent->oid);
    Value bound = make_bound(backend, parent->oid, table->name, clause);
    link_partition(backend, parent, table, bound, default_partition, inherit_as_valid);
}

void partitions_check_persistence(Backend *backend, const ClassRow *parent, const ClassRow *table,
                                  const char *verb)
{
    bool is_temporary = table->persistence == PERSISTENCE_TEMPORARY;
    if (is_temporary != (parent->persistence == PERSISTENCE_TEMPORARY)) {
        error_raise(backend, SQLSTATE_WRONG_OBJECT_TYPE,
                    "cannot %s a %s relation as partition of %s relation \"%s\"", verb,
                    is_temporary ? "temporary" : "permanent",
                    is_temporary ? "permanent" : "temporary", parent->name);
    }
}

static void check_no_extra_columns(Backend *backend, const ClassRow *parent, const ClassRow *table)
{
    List parent_columns = rows_list(backend, ATTRIBUTE_BY_TABLE, parent->oid);
    List columns = rows_list(backend, ATTRIBUTE_BY_TABLE, table->oid);
    list_for_each (const AttributeRow, column, &columns) {
        if (column->identity != IDENTITY_NONE) {
            report_error(backend, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                         "The new partition may not contain an identity column.", NULL,
                         "table \"%s\" being attached contains an identity column \"%s\"",
                         table->name, column->name);
        }
        if (!column->is_dropped && rows_pick_column(&parent_columns, column->name) == NULL) {
            report_error(backend, SQLSTATE_DATATYPE_MISMATCH,
                         "The new partition may contain only the columns present in parent.", NULL,
                         "table \"%s\" contains column \"%s\" not found in parent \"%s\"",
                         table->name, column->name, parent->name);
        }
    }
}

static void check_has_all_columns(Backend *backend, const ClassRow *parent, const ClassRow *table)
{
    List parent_columns = rows_list(backend, ATTRIBUTE_BY_TABLE, parent->oid);
    List columns = rows_list(backend, ATTRIBUTE_BY_TABLE, table->oid);
    list_for_each (const AttributeRow, wanted, &parent_columns) {
        if (wanted->is_dropped) {
            continue;
        }
        const AttributeRow *column = rows_pick_column(&columns, wanted->name);
        if (column == NULL) {
            error_raise(backend, SQLSTATE_DATATYPE_MISMATCH, "child table is missing column \"%s\"",
                        wanted->name);
        }
        if (column->type.id != wanted->type.id || column->type.modifier != wanted->type.modifier) {
            error_raise(backend, SQLSTATE_DATATYPE_MISMATCH,
                        "child table \"%s\" has different type for column \"%s\"", table->name,
                        wanted->name);
        }
    }
}

static void lock_subtree(Backend *backend, const ClassRow *table, const ClassRow *new_parent)
{
    OidList members =
        partition_tree_members(backend, backend->arena, table->oid, LOCK_ACCESS_EXCLUSIVE);
    if (oid_list_contains(&members, new_parent->oid)) {
        const char *detail = arena_format(backend->arena, "\"%s\" is already a child of \"%s\".",
                                          new_parent->name, table->name);
        report_error(backend, SQLSTATE_DUPLICATE_TABLE, detail, NULL,
                     "circular inheritance not allowed");
    }
}

void partitions_attach(Backend *backend, const ClassRow *parent,
                       const PgQuery__PartitionCmd *command)
{
    lock_announce_bounds(backend, parent->oid);
    Oid default_partition = rows_lock_default_partition(backend, parent->oid);
    const ClassRow *table = target_lock_table(backend, command->name, LOCK_ACCESS_EXCLUSIVE);
    if (table->is_partition) {
        error_raise(backend, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is already a partition",
                    table->name);
    }
    lock_subtree(backend, table, parent);
    partitions_check_persistence(backend, parent, table, "attach");
    check_no_extra_columns(backend, parent, table);
    Value bound = make_bound(backend, parent->oid, table->name, command->bound);
    check_has_all_columns(backend, parent, table);
    link_partition(backend, parent, table, bound, default_partition, checks_adopt);
}
