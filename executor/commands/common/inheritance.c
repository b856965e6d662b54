#include "executor/commands/common/inheritance.h"

#include "engine/catalog/partition_tree.h"
#include "engine/expression/tree.h"
#include "executor/commands/common/naming.h"
#include "executor/commands/common/rows.h"

static Inheritance map_by_name(Backend *backend, const ClassRow *parent, const List *parent_columns,
                               const ClassRow *partition)
{
    List columns = rows_list(backend, ATTRIBUTE_BY_TABLE, partition->oid);
    int *map = ARENA_NEW_ARRAY(backend->arena, int, parent_columns->count);
    list_for_each (const AttributeRow, column, parent_columns) {
        const AttributeRow *namesake =
            column->is_dropped ? NULL : rows_pick_column(&columns, column->name);
        map[column->number] = namesake == NULL ? NO_COLUMN : namesake->number;
    }
    return (Inheritance){.parent = parent, .partition = partition, .column_map = map};
}

Inheritance inheritance_between(Backend *backend, const ClassRow *parent, const ClassRow *partition)
{
    List parent_columns = rows_list(backend, ATTRIBUTE_BY_TABLE, parent->oid);
    return map_by_name(backend, parent, &parent_columns, partition);
}

List inheritance_below(Backend *backend, const ClassRow *parent, LockMode mode)
{
    assert(lock_is_held(backend, parent->oid));
    List edges = {0};
    if (parent->kind != RELATION_PARTITIONED_TABLE) {
        return edges;
    }
    List parent_columns = rows_list(backend, ATTRIBUTE_BY_TABLE, parent->oid);
    OidList children = partition_tree_children(backend, backend->arena, parent->oid, mode);
    for (int i = 0; i < children.count; i++) {
        const ClassRow *partition = rows_class(backend, children.items[i]);
        Inheritance edge = map_by_name(backend, parent, &parent_columns, partition);
        list_append(backend->arena, &edges, arena_copy(backend->arena, &edge, sizeof(edge)));
    }
    return edges;
}

ColumnList inheritance_map_columns(Backend *backend, const Inheritance *edge, ColumnList columns)
{
    int *numbers = ARENA_NEW_ARRAY(backend->arena, int, columns.count);
    for (int i = 0; i < columns.count; i++) {
        int column = columns.numbers[i];
        numbers[i] = column == NO_COLUMN ? NO_COLUMN : edge->column_map[column];
    }
    return (ColumnList){numbers, columns.count};
}

Value inheritance_map_expression(Backend *backend, const Inheritance *edge, Value stored)
{
    if (stored.is_null) {
        return stored;
    }
    Arena *arena = backend->arena;
    const Expression *original = expression_deserialize(backend, arena, stored);
    return expression_serialize(backend, arena,
                                expression_relocate(arena, original, 0, edge->column_map));
}

ConstraintRow *inheritance_copy_constraint(Backend *backend, const Inheritance *edge,
                                           const ConstraintRow *original)
{
    ConstraintRow *copy = arena_copy(backend->arena, original, sizeof(ConstraintRow));
    copy->oid = catalog_new_oid(backend);
    int last_number = 0;
    copy->name = naming_choose_for_copy(backend, edge->partition, original->name, &last_number);
    copy->schema = edge->partition->schema;
    copy->table = edge->partition->oid;
    copy->columns = inheritance_map_columns(backend, edge, original->columns);
    copy->columns_set_on_delete =
        inheritance_map_columns(backend, edge, original->columns_set_on_delete);
    if (original->kind == CONSTRAINT_CHECK) {
        copy->condition = inheritance_map_expression(backend, edge, original->condition);
    }
    copy->parent = original->oid;
    copy->is_local = false;
    copy->is_check_disabled = false;
    copy->is_action_disabled = false;
    return copy;
}

void inheritance_link_constraint(Backend *backend, ConstraintRow *constraint, Oid parent)
{
    constraint->parent = parent;
    constraint->is_local = parent == INVALID_OID;
    catalog_update(backend, PG_CONSTRAINT, constraint);
}
