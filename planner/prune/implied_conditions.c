/*
 * implied_conditions.c: a partition's place in its parent, as conditions that its own partitions
 * can be pruned by. In PostgreSQL: partition_qual.
 */
#include "engine/catalog/partition_bound_table.h"
#include "planner/prune/prune.h"

typedef struct Implication {
    Arena *arena;
    const PartitionBounds *bounds;
    int position;
    const Expression *column;
    List alternatives; /* Each row of the partition satisfies one of them. */
} Implication;

static const Expression *compare_with_entry(const Implication *implication, Comparison comparison,
                                            const BoundEntry *entry)
{
    Arena *arena = implication->arena;
    Value value = value_copy(arena, partition_bounds_edge(implication->bounds, entry, 0).value);
    const Expression *constant = expression_constant(arena, implication->column->type, value);
    return expression_compare(arena, comparison, implication->column, constant);
}

static void add_alternative(Implication *implication, const Expression *alternative)
{
    list_append(implication->arena, &implication->alternatives, alternative);
}

static const Expression *null_test(const Implication *implication)
{
    return expression_unary(implication->arena, EXPRESSION_IS_NULL, type_plain(TYPE_BOOL),
                            implication->column);
}

/* Adds the keys between entries `index - 1` and `index`, either of which may not exist. */
static void add_span(Implication *implication, int index)
{
    Arena *arena = implication->arena;
    const PartitionBounds *bounds = implication->bounds;
    const BoundEntry *lower = index > 0 ? &bounds->entries[index - 1] : NULL;
    const BoundEntry *upper = index < bounds->entry_count ? &bounds->entries[index] : NULL;
    if ((lower != NULL && lower->kind == RANGE_EDGE_MAXVALUE) ||
        (upper != NULL && upper->kind == RANGE_EDGE_MINVALUE)) {
        return;
    }
    Type boolean = type_plain(TYPE_BOOL);
    List limits = {0};
    list_append(arena, &limits,
                expression_unary(arena, EXPRESSION_NOT, boolean, null_test(implication)));

    bool has_more_columns = bounds->key.column_count > 1;
    if (lower != NULL && lower->kind == RANGE_EDGE_VALUE) {
        bool is_strict = bounds->key.method == PARTITION_BY_LIST ||
                         (has_more_columns && lower->edges[1].kind == RANGE_EDGE_MAXVALUE);
        Comparison above = is_strict ? COMPARE_GREATER : COMPARE_GREATER_OR_EQUAL;
        list_append(arena, &limits, compare_with_entry(implication, above, lower));
    }
    if (upper != NULL && upper->kind == RANGE_EDGE_VALUE) {
        bool is_strict = !has_more_columns || upper->edges[1].kind == RANGE_EDGE_MINVALUE;
        Comparison below = is_strict ? COMPARE_LESS : COMPARE_LESS_OR_EQUAL;
        list_append(arena, &limits, compare_with_entry(implication, below, upper));
    }
    add_alternative(implication, expression_of_list(arena, EXPRESSION_AND, boolean, &limits));
}

static void add_ranges(Implication *implication)
{
    const PartitionBounds *bounds = implication->bounds;
    bool is_default = implication->position == bounds->default_position;
    for (int index = 0; index <= bounds->entry_count; index++) {
        int owner = index == 0 ? NO_PARTITION : bounds->entries[index - 1].owner;
        if (owner == (is_default ? NO_PARTITION : implication->position)) {
            add_span(implication, index);
        }
    }
}

static void add_list_values(Implication *implication)
{
    const PartitionBounds *bounds = implication->bounds;
    if (implication->position == bounds->default_position) {
        for (int index = 0; index <= bounds->entry_count; index++) {
            add_span(implication, index);
        }
        return;
    }
    for (int index = 0; index < bounds->entry_count; index++) {
        const BoundEntry *entry = &bounds->entries[index];
        if (entry->owner == implication->position) {
            add_alternative(implication, compare_with_entry(implication, COMPARE_EQUAL, entry));
        }
    }
}

void prune_add_implied_conditions(Arena *arena, const PartitionBounds *parent_bounds, int position,
                                  const Expression *column, List *conditions)
{
    /* A NULL in a later column sends a row to the default, whatever its first column holds. */
    bool is_default = position == parent_bounds->default_position;
    if (is_default && parent_bounds->key.column_count > 1) {
        return;
    }
    Implication implication = {
        .arena = arena,
        .bounds = parent_bounds,
        .position = position,
        .column = column,
    };
    switch (parent_bounds->key.method) {
    case PARTITION_BY_RANGE:
        add_ranges(&implication);
        break;
    case PARTITION_BY_LIST:
        add_list_values(&implication);
        break;
    case PARTITION_BY_HASH:
        return;
    }
    if (partition_bounds_route_null(parent_bounds) == position) {
        add_alternative(&implication, null_test(&implication));
    }
    Type boolean = type_plain(TYPE_BOOL);
    list_append(arena, conditions,
                expression_of_list(arena, EXPRESSION_OR, boolean, &implication.alternatives));
}
