/*
 * routing.c: a row goes down from the named table, and each partition is locked when the first row
 * reaches it. The bounds were read before that lock, and ATTACH does not wait for writers, so the
 * default partition may have lost the row's key meanwhile. It alone is checked again, and only if
 * the bounds have changed. From then on its lock keeps ATTACH from narrowing it.
 */
#include "executor/write/routing.h"

#include "engine/base/injection.h"
#include "engine/catalog/computed_keys.h"
#include "executor/startup/run_state.h"
#include "executor/write/row_checks.h"

/* A table that rows have been routed to or through. */
typedef struct Route {
    const Relation *table;
    const int *to_table; /* For each of its columns, the writer's table's; NULL if they agree. */
    bool must_check_bounds;
    ResultRelation *result; /* For a leaf. */
    const PartitionBounds *bounds;

    /* Most statements reach only one child, which then needs no table. */
    struct Route *first_child;
    int first_position;
    RunTable other_children; /* Route, by place in the bounds. */
} Route;

static Route *create_route(RowWriter *writer, const Relation *table)
{
    Backend *backend = writer->context->backend;
    Arena *arena = writer->context->arena;
    Route *route = ARENA_NEW(arena, Route);
    route->table = table;
    if (table->kind != RELATION_PARTITIONED_TABLE) {
        route->result = result_relation_create(writer, table);
        route->to_table = route->result->to_leaf;
        return route;
    }
    route->to_table = relation_column_map(arena, writer->table, table);
    route->bounds = relation_bounds(backend, arena, table);
    run_state_start_table(backend, arena, &route->other_children,
                          partition_bounds_count(route->bounds));
    return route;
}

static Route *open_child(RowWriter *writer, Route *parent, int position)
{
    Backend *backend = writer->context->backend;
    Arena *arena = writer->context->arena;
    injection_point(backend, INJECTION_AFTER_ROUTING);
    Oid oid = partition_bounds_oid(parent->bounds, position);
    Route *child = create_route(writer, relation_open(backend, arena, oid, LOCK_ROW_EXCLUSIVE));
    backend_count(backend, COUNTER_RELATIONS_OPENED, 1);

    child->must_check_bounds = position == partition_bounds_default(parent->bounds) &&
                               relation_bounds(backend, arena, parent->table) != parent->bounds;
    if (parent->first_child == NULL) {
        parent->first_child = child;
        parent->first_position = position;
    } else {
        run_table_add(backend, arena, &parent->other_children, position, child);
    }
    return child;
}

static void read_key(const RowWriter *writer, const Route *route, const Value *values,
                     Value *key_values)
{
    const PartitionKey *key = route->table->partition_key;
    if (UNLIKELY(key->expressions != NULL)) {
        computed_keys_evaluate(writer->context->backend, writer->context->row_arena, key,
                               row_writer_convert(writer, route->table, route->to_table, values),
                               key_values);
        return;
    }
    for (int i = 0; i < key->column_count; i++) {
        int column = key->columns[i];
        key_values[i] = values[route->to_table == NULL ? column : route->to_table[column]];
    }
}

static Route *step_down(RowWriter *writer, Route *route, const Value *values)
{
    Value key_values[PARTITION_MAX_KEY_COLUMNS];
    read_key(writer, route, values, key_values);
    int position = partition_bounds_route(route->bounds, key_values);
    if (position == NO_PARTITION) {
        row_checks_raise_no_partition(writer, route->table, key_values);
    }
    Route *child = position == route->first_position ? route->first_child : NULL;
    if (child == NULL) {
        child = run_table_get(&route->other_children, position);
    }
    return child != NULL ? child : open_child(writer, route, position);
}

static void check_bounds(const RowWriter *writer, const Route *route, const Value *values)
{
    const Value *own_values = row_writer_convert(writer, route->table, route->to_table, values);
    if (!relation_partition_accepts(writer->context->backend, route->table, own_values)) {
        row_checks_raise_outside_partition(writer, route->table, values);
    }
}

ResultRelation *routing_find_leaf(RowWriter *writer, const Value *values)
{
    if (writer->route == NULL) {
        writer->route = create_route(writer, writer->table);
        writer->route->must_check_bounds =
            writer->table->parent != INVALID_OID && writer->route->result == NULL;
    }
    for (Route *route = writer->route;; route = step_down(writer, route, values)) {
        if (route->must_check_bounds) {
            check_bounds(writer, route, values);
        }
        if (route->result != NULL) {
            return route->result;
        }
    }
}
