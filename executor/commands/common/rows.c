#include "executor/commands/common/rows.h"

#include "engine/catalog/partition_bounds.h"
#include "engine/catalog/partition_tree.h"
#include "engine/catalog/relation.h"

void *rows_find(Backend *backend, SystemIndex index, Oid oid)
{
    return catalog_find(backend, backend->arena, key_oid(index, oid));
}

void *rows_get(Backend *backend, SystemIndex index, Oid oid)
{
    return catalog_get(backend, backend->arena, key_oid(index, oid));
}

List rows_list(Backend *backend, SystemIndex index, Oid oid)
{
    /* Every walk down a partition tree comes through here. */
    backend_check_stack(backend);
    backend_check_interrupts(backend);
    return catalog_list(backend, backend->arena, key_oid(index, oid));
}

ClassRow *rows_class(Backend *backend, Oid relation)
{
    return rows_get(backend, CLASS_BY_OID, relation);
}

ClassRow *rows_lock_class(Backend *backend, Oid relation, LockMode mode)
{
    lock_relation(backend, relation, mode);
    return rows_find(backend, CLASS_BY_OID, relation);
}

ConstraintRow *rows_lock_constraint(Backend *backend, const ConstraintRow *listed, Oid table,
                                    LockMode mode)
{
    lock_relation(backend, table, mode);
    return rows_find(backend, CONSTRAINT_BY_OID, listed->oid);
}

ClassRow *rows_find_class(Backend *backend, Oid schema, const char *name)
{
    return catalog_find(backend, backend->arena, key_oid_name(CLASS_BY_SCHEMA, schema, name));
}

ConstraintRow *rows_find_constraint(Backend *backend, Oid table, const char *name)
{
    return catalog_find(backend, backend->arena, key_oid_name(CONSTRAINT_BY_TABLE, table, name));
}

AttributeRow *rows_column(Backend *backend, Oid table, int number)
{
    return catalog_get(backend, backend->arena, key_oid_number(ATTRIBUTE_BY_TABLE, table, number));
}

AttributeRow *rows_pick_column(const List *columns, const char *name)
{
    list_for_each (AttributeRow, column, columns) {
        if (!column->is_dropped && strcmp(column->name, name) == 0) {
            return column;
        }
    }
    return NULL;
}

AttributeRow *rows_find_column(Backend *backend, Oid table, const char *name)
{
    List columns = rows_list(backend, ATTRIBUTE_BY_TABLE, table);
    return rows_pick_column(&columns, name);
}

AttributeRow *rows_require_column(Backend *backend, const ClassRow *table, const char *name)
{
    AttributeRow *column = rows_find_column(backend, table->oid, name);
    if (column == NULL) {
        error_raise(backend, SQLSTATE_UNDEFINED_COLUMN,
                    "column \"%s\" of relation \"%s\" does not exist", name, table->name);
    }
    return column;
}

bool rows_has_partitions(Backend *backend, const ClassRow *table)
{
    return table->kind == RELATION_PARTITIONED_TABLE &&
           rows_find(backend, INHERITS_BY_PARENT, table->oid) != NULL;
}

List rows_tree(Backend *backend, const ClassRow *table, LockMode mode)
{
    assert(lock_is_held(backend, table->oid));
    List tree = {0};
    list_append(backend->arena, &tree, table);
    if (table->kind == RELATION_PARTITIONED_TABLE) {
        OidList members = partition_tree_members(backend, backend->arena, table->oid, mode);
        for (int i = 1; i < members.count; i++) {
            list_append(backend->arena, &tree, rows_class(backend, members.items[i]));
        }
    }
    return tree;
}

bool column_list_contains(ColumnList list, int column)
{
    for (int i = 0; i < list.count; i++) {
        if (list.numbers[i] == column) {
            return true;
        }
    }
    return false;
}

bool column_list_equal(ColumnList left, ColumnList right)
{
    return left.count == right.count &&
           (left.count == 0 || memcmp(left.numbers, right.numbers, left.count * sizeof(int)) == 0);
}

int column_list_find_missing(ColumnList list, ColumnList wanted)
{
    for (int i = 0; i < wanted.count; i++) {
        if (!column_list_contains(list, wanted.numbers[i])) {
            return i;
        }
    }
    return -1;
}

int column_list_find_repeat(ColumnList list)
{
    for (int i = 0; i < list.count; i++) {
        if (column_list_contains((ColumnList){list.numbers, i}, list.numbers[i])) {
            return i;
        }
    }
    return -1;
}

Oid rows_lock_default_partition(Backend *backend, Oid parent)
{
    /* Bounds that stayed pinned would have to be copied to take the coming change. */
    Arena *pins = arena_create_nested(backend->arena);
    const PartitionBounds *bounds =
        relation_bounds(backend, pins, relation_open(backend, pins, parent, LOCK_NONE));
    int position = partition_bounds_default(bounds);
    Oid oid = position == NO_PARTITION ? INVALID_OID : partition_bounds_oid(bounds, position);
    arena_reset(pins);

    if (oid != INVALID_OID) {
        lock_relation(backend, oid, LOCK_ACCESS_EXCLUSIVE);
    }
    return oid;
}
