/*
 * scan_order.c: whether a table scan should yield its rows in order, and whether a table's
 * partitions follow one another in that order. In PostgreSQL: pathkeys.c, partitions_are_ordered.
 *
 * The choice looks only at the named table's indexes and partition key. An ordered scan keeps its
 * promise whatever the partitions turn out to be: it merges those that overlap, and a leaf that has
 * no fitting index sorts its rows.
 */
#include "engine/catalog/partition_bound_table.h"
#include "planner/plan/planner.h"

/* The index of a column that cannot be NULL serves both NULLS FIRST and NULLS LAST. */
static const SortKey *normalize(Planner *planner, const Source *source, const SortKey *key,
                                const ColumnFacts *facts)
{
    SortKey *copy = arena_copy(planner->arena, key, sizeof(SortKey));
    int column = key->expression->column.number;
    if (source->table->shape->columns[column].is_not_null ||
        bitset_contains(&facts->not_null, column)) {
        copy->nulls_first = copy->is_descending;
    }
    return copy;
}

/* Whether it is one of the source's columns, to be sorted as its own type sorts. */
static bool is_plain_column(const Source *source, const Expression *key)
{
    if (!planner_is_own_column(source, key)) {
        return false;
    }
    TypeId stored = source->columns[key->column.number].type.id;
    return type_comparator(stored, stored) == type_comparator(key->type.id, key->type.id);
}

int planner_count_own_keys(const Source *source, const WantedOrder *wanted)
{
    int count = 0;
    while (count < wanted->keys.count && count < INDEX_MAX_COLUMNS &&
           is_plain_column(source, ((const SortKey *)wanted->keys.items[count])->expression)) {
        count++;
    }
    return count;
}

/* The first `count` wanted keys as an order of the table, or NULL if they are none. */
static ScanOrder *restate(Planner *planner, const Source *source, const WantedOrder *wanted,
                          int count, const ColumnFacts *facts)
{
    ScanOrder order = {
        .pinned = facts->pinned,
        .is_limited = wanted->is_limited && !wanted->is_incidental,
        .wanted_count = count,
    };
    for (int i = 0; i < count; i++) {
        const SortKey *key = wanted->keys.items[i];
        if (!bitset_contains(&facts->pinned, key->expression->column.number)) {
            list_append(planner->arena, &order.keys, normalize(planner, source, key, facts));
        }
    }
    if (order.keys.count == 0 && count < wanted->keys.count) {
        return NULL;
    }
    return arena_copy(planner->arena, &order, sizeof(order));
}

/* Whether the order and the key agree for as long as both last, leaving out pinned columns. */
static bool key_follows(const PartitionKey *key, const int *key_columns, const ScanOrder *order)
{
    const SortKey *first = order->keys.items[0];
    int matched = 0;
    for (int i = 0; i < key->column_count && matched < order->keys.count; i++) {
        if (bitset_contains(&order->pinned, key_columns[i])) {
            continue;
        }
        const SortKey *next = order->keys.items[matched++];
        if (key->method == PARTITION_BY_HASH || next->expression->column.number != key_columns[i] ||
            next->is_descending != first->is_descending) {
            return false;
        }
    }
    return true;
}

static bool lists_interleave(const PartitionBounds *bounds)
{
    int strays = (bounds->default_position != NO_PARTITION) + bounds->null_is_alone;
    if (bounds->entry_count == bounds->partition_count - strays) {
        return false; /* Each has one value. */
    }
    int previous = 0;
    for (int i = 0; i < bounds->entry_count; i++) {
        int owner = bounds->entries[i].owner;
        if (owner != bounds->null_position) {
            if (owner < previous) {
                return true;
            }
            previous = owner;
        }
    }
    return false;
}

bool planner_partitions_follow(const PartitionBounds *bounds, const int *key_columns,
                               const ScanOrder *order)
{
    return key_follows(&bounds->key, key_columns, order) &&
           (bounds->key.method != PARTITION_BY_LIST || !lists_interleave(bounds));
}

/*
 * The longest order in which both the partitions and an index run is the best. Next comes one that
 * lets a LIMIT stop after a few partitions, and last one for which all of them must be merged.
 */
const ScanOrder *planner_choose_order(Planner *planner, const Source *source,
                                      const List *conditions, const WantedOrder *wanted)
{
    if (source->kind != SOURCE_TABLE) {
        return NULL;
    }
    ColumnFacts facts = planner_column_facts(planner, source->slot, conditions);
    const PartitionKey *key = source->table->partition_key;
    const ScanOrder *by_bounds = NULL;
    const ScanOrder *by_index = NULL;
    for (int count = planner_count_own_keys(source, wanted); count > 0; count--) {
        const ScanOrder *order = restate(planner, source, wanted, count, &facts);
        if (order == NULL) {
            break;
        }
        if (order->keys.count == 0) {
            return order;
        }
        bool follows = key == NULL || key_follows(key, key->columns, order);
        bool is_indexed =
            !planner_choose_scan_method(planner, source, source->table, conditions, order)->sorts;
        if (follows && is_indexed) {
            return order;
        }
        if (by_bounds == NULL && follows && key != NULL && wanted->is_limited) {
            by_bounds = order;
        }
        if (by_index == NULL && is_indexed) {
            by_index = order;
        }
    }
    return by_bounds != NULL ? by_bounds : by_index;
}
