/*
 * partitions.c: PARTITION BY, PARTITION OF and ATTACH. In PostgreSQL: ATExecAttachPartition.
 *
 * ATTACH leaves the parent open to readers and writers. Its lock there only keeps other commands
 * from changing the bounds, so two new bounds cannot both be found to fit. It then locks the
 * default partition and the new table, each with all below it, against everybody. Only under those
 * locks does it check their rows: a row written after the check could lie where pruning never
 * looks for it. No other sibling is visited, so the cost is the same however many there are.
 */
#include "executor/commands/partitions/partitions.h"

#include "engine/catalog/bounds_cache.h"
#include "engine/transaction/lock_late.h"
#include "executor/commands/constraints/checks.h"
#include "executor/commands/constraints/foreign_key_ddl.h"
#include "executor/commands/constraints/index_ddl.h"
#include "executor/commands/tables/columns.h"
#include "executor/commands/tables/triggers.h"
#include "planner/analyze/standalone.h"

#include <strings.h>

static const char *const METHOD_NAMES[] = {
    [PARTITION_BY_RANGE] = "range", [PARTITION_BY_LIST] = "list", [PARTITION_BY_HASH] = "hash"};

static PartitionMethod read_method(Backend *backend, const char *name)
{
    for (int method = 0; method < ARRAY_LENGTH(METHOD_NAMES); method++) {
        if (METHOD_NAMES[method] != NULL && strcasecmp(name, METHOD_NAMES[method]) == 0) {
            return (PartitionMethod)method;
        }
    }
    error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                "unrecognized partitioning strategy \"%s\"", name);
}

void partitions_store_key(Backend *backend, const ClassRow *table,
                          const PgQuery__PartitionSpec *clause)
{
    PartitionMethod method = read_method(backend, clause->strategy);
    int count = (int)clause->n_part_params;
    if (count > PARTITION_MAX_KEY_COLUMNS) {
        error_raise(backend, SQLSTATE_TOO_MANY_COLUMNS,
                    "cannot partition using more than %d columns", PARTITION_MAX_KEY_COLUMNS);
    }
    if (method == PARTITION_BY_LIST && count > 1) {
        error_raise(backend, SQLSTATE_INVALID_OBJECT_DEFINITION,
                    "cannot use \"list\" partition strategy with more than one column");
    }
    PartitionedTableRow key = {.table = table->oid, .method = method};
    key.expressions = key_expressions_read(backend, table, ROW_EXPRESSION_PARTITION_KEY,
                                           clause->part_params, count, &key.columns);
    catalog_insert(backend, PG_PARTITIONED_TABLE, &key);
}

static Value read_value(Backend *backend, const Relation *parent, int key_position,
                        const PgQuery__Node *tree)
{
    const PartitionKey *key = parent->partition_key;
    const char *name = computed_keys_describe(backend, parent, key->columns[key_position],
                                              partition_key_expression(key, key_position));
    return analyze_bound_value(backend, backend->arena, tree,
                               &(NamedType){name, key->types[key_position]});
}

/* The grammar takes MINVALUE and MAXVALUE for the names of columns. */
static RangeEdgeKind edge_kind(const PgQuery__Node *tree)
{
    const char *name = node_bare_name(tree);
    if (name == NULL) {
        return RANGE_EDGE_VALUE;
    }
    if (strcmp(name, "minvalue") == 0) {
        return RANGE_EDGE_MINVALUE;
    }
    return strcmp(name, "maxvalue") == 0 ? RANGE_EDGE_MAXVALUE : RANGE_EDGE_VALUE;
}

static const RangeEdge *read_edge(Backend *backend, const Relation *parent, const char *keyword,
                                  PgQuery__Node *const *trees, size_t count)
{
    if ((int)count != parent->partition_key->column_count) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "%s must specify exactly one value per partitioning column", keyword);
    }
    RangeEdge *edges = ARENA_NEW_ARRAY(backend->arena, RangeEdge, count);
    for (size_t i = 0; i < count; i++) {
        edges[i].kind = edge_kind(trees[i]);
        if (edges[i].kind == RANGE_EDGE_VALUE) {
            edges[i].value = read_value(backend, parent, (int)i, trees[i]);
        }
        if (edges[i].value.is_null) {
            error_raise(backend, SQLSTATE_INVALID_OBJECT_DEFINITION,
                        "cannot specify NULL in range bound");
        }
        if (i > 0 && edges[i - 1].kind != RANGE_EDGE_VALUE && edges[i].kind != edges[i - 1].kind) {
            const char *name = edges[i - 1].kind == RANGE_EDGE_MINVALUE ? "MINVALUE" : "MAXVALUE";
            error_raise_at(backend, node_location(trees[i]), SQLSTATE_DATATYPE_MISMATCH,
                           "every bound following %s must also be %s", name, name);
        }
    }
    return edges;
}

static BoundClause read_list(Backend *backend, const Relation *parent,
                             const PgQuery__PartitionBoundSpec *clause)
{
    Value *values = ARENA_NEW_ARRAY(backend->arena, Value, clause->n_listdatums);
    int count = 0;
    for (size_t i = 0; i < clause->n_listdatums; i++) {
        backend_check_interrupts(backend);
        values[count] = read_value(backend, parent, 0, clause->listdatums[i]);
        int first = 0;
        while (!value_is_identical(values[first], values[count]) && first < count) {
            first++;
        }
        if (first == count) {
            count++;
        }
    }
    return (BoundClause){.values = values, .value_count = count};
}

static BoundClause read_hash(Backend *backend, const PgQuery__PartitionBoundSpec *clause)
{
    if (clause->modulus <= 0) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "modulus for hash partition must be an integer value greater than zero");
    }
    if (clause->remainder >= clause->modulus) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "remainder for hash partition must be less than modulus");
    }
    return (BoundClause){.modulus = clause->modulus, .remainder = clause->remainder};
}

/* In the types of the parent's key. It is not yet compared with the other partitions' bounds. */
static BoundClause read_bound(Backend *backend, const Relation *parent,
                              const PgQuery__PartitionBoundSpec *clause)
{
    PartitionMethod method = parent->partition_key->method;
    if (clause->is_default) {
        if (method == PARTITION_BY_HASH) {
            error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                        "a hash-partitioned table may not have a default partition");
        }
        return (BoundClause){.is_default = true};
    }
    if ((PartitionMethod)clause->strategy[0] != method) {
        error_raise_at(backend, clause->location, SQLSTATE_INVALID_TABLE_DEFINITION,
                       "invalid bound specification for a %s partition", METHOD_NAMES[method]);
    }
    if (method == PARTITION_BY_LIST) {
        return read_list(backend, parent, clause);
    }
    if (method == PARTITION_BY_HASH) {
        return read_hash(backend, clause);
    }
    BoundClause bound = {0};
    bound.lower = read_edge(backend, parent, "FROM", clause->lowerdatums, clause->n_lowerdatums);
    bound.upper = read_edge(backend, parent, "TO", clause->upperdatums, clause->n_upperdatums);
    return bound;
}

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
    BoundClause bound = read_bound(backend, parent, clause);
    check_fits(backend, relation_bounds(backend, pins, parent), name, &bound);
    const PartitionBounds *departing = bounds_cache_get_departing(backend, parent);
    if (departing != NULL) {
        check_fits(backend, departing, name, &bound);
    }
    Value stored = bound_clause_serialize(backend->arena, parent->partition_key, &bound);
    arena_reset(pins);
    return stored;
}

static void check_rows_in_bounds(Backend *backend, const ClassRow *table, bool is_default)
{
    List tree = rows_tree(backend, table, LOCK_ACCESS_EXCLUSIVE);
    list_for_each (const ClassRow, leaf, &tree) {
        TableReader *reader = table_reader_open(backend, leaf);
        while (table_reader_next(reader)) {
            if (!relation_partition_accepts(backend, reader->relation, reader->row)) {
                report_violation(
                    backend, SQLSTATE_CHECK_VIOLATION,
                    names_error_subject(backend, leaf->schema, leaf->name, NULL, NULL), NULL,
                    is_default ? "updated partition constraint for default partition \"%s\" would "
                                 "be violated by some row"
                               : "partition constraint of relation \"%s\" is violated by some row",
                    leaf->name);
            }
        }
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
            columns_store_default(backend, column, identity, value);
        }
    }
}

static void link_partition(Backend *backend, const ClassRow *parent, const ClassRow *table,
                           Value bound, Oid default_partition, bool is_new)
{
    assert(lock_is_held(backend, parent->oid) && lock_is_held(backend, table->oid));
    partition_tree_set_parent(backend, table->oid, parent->oid, bound);
    partitions_share_identities(backend, parent, table, true);

    Inheritance edge = inheritance_between(backend, parent, table);
    List constraints = rows_list(backend, CONSTRAINT_BY_TABLE, parent->oid);
    list_for_each (ConstraintRow, constraint, &constraints) {
        if (constraint_is_check(constraint) && is_new) {
            /* An empty table satisfies even a constraint that is NOT VALID on its parent. */
            constraint->is_validated = true;
            checks_inherit(backend, &edge, constraint);
        } else if (constraint_is_check(constraint)) {
            checks_adopt(backend, &edge, constraint);
        }
    }
    List indexes = rows_list(backend, INDEX_BY_TABLE, parent->oid);
    list_for_each (const IndexRow, index, &indexes) {
        lock_relation(backend, index->oid, LOCK_SHARE_UPDATE_EXCLUSIVE);
        index_ddl_inherit(backend, &edge, index, true);
    }
    List triggers = rows_list(backend, TRIGGER_BY_TABLE, parent->oid);
    list_for_each (const TriggerRow, trigger, &triggers) {
        triggers_inherit(backend, &edge, trigger);
    }
    check_rows_in_bounds(backend, table, false);
    if (default_partition != INVALID_OID) {
        check_rows_in_bounds(backend, rows_class(backend, default_partition), true);
    }
    foreign_key_ddl_inherit(backend, &edge);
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
    link_partition(backend, parent, table, bound, default_partition, true);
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

void partitions_attach(Backend *backend, const ClassRow *parent,
                       const PgQuery__PartitionCmd *command)
{
    lock_announce_bounds(backend, parent->oid);
    Oid default_partition = rows_lock_default_partition(backend, parent->oid);
    const ClassRow *table =
        target_lock(backend, command->name, (Target){TARGET_TABLE, .mode = LOCK_ACCESS_EXCLUSIVE});
    if (table->is_partition) {
        error_raise(backend, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is already a partition",
                    table->name);
    }
    OidList members =
        partition_tree_members(backend, backend->arena, table->oid, LOCK_ACCESS_EXCLUSIVE);
    if (oid_list_contains(&members, parent->oid)) {
        const char *detail = arena_format(backend->arena, "\"%s\" is already a child of \"%s\".",
                                          parent->name, table->name);
        report_error(backend, SQLSTATE_DUPLICATE_TABLE, detail, NULL,
                     "circular inheritance not allowed");
    }
    partitions_check_persistence(backend, parent, table, "attach");
    check_no_extra_columns(backend, parent, table);
    Value bound = make_bound(backend, parent->oid, table->name, command->bound);
    check_has_all_columns(backend, parent, table);
    link_partition(backend, parent, table, bound, default_partition, false);
}
