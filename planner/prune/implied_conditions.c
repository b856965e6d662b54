/*
 * implied_conditions.c: what a partition's place in its parent means for pruning its own
 * partitions. In PostgreSQL: partition_qual, and predicate_refuted_by.
 *
 * Say that a partition holds a from 0 to 10, and is divided by a again, with a default. Its own
 * bounds say that the default can hold a = 20, though no such row ever gets there. So the parent's
 * bounds are added as conditions. They may allow too much, but never too little, or rows are lost.
 */
#include "engine/catalog/partition_bound_table.h"
#include "planner/prune/prune.h"

typedef struct Implication {
    Arena *arena;
    const PartitionBounds *bounds;
    int place;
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

    /*
     * A gap in a list excludes both its ends. With more key columns, an edge such as (1, 5) has
     * keys with a = 1 on both sides of it, unless its second column is MINVALUE or MAXVALUE.
     */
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

/* Adds the cells that the partition owns, as cells.h describes them. A default owns the gaps. */
static void add_cells(Implication *implication)
{
    const PartitionBounds *bounds = implication->bounds;
    bool is_list = bounds->key.method == PARTITION_BY_LIST;
    int wanted = implication->place == bounds->default_position ? NO_PARTITION : implication->place;
    for (int index = 0; index <= bounds->entry_count; index++) {
        int span_owner = is_list || index == 0 ? NO_PARTITION : bounds->entries[index - 1].owner;
        if (span_owner == wanted) {
            add_span(implication, index);
        }
        if (is_list && index < bounds->entry_count && bounds->entries[index].owner == wanted) {
            add_alternative(implication, compare_with_entry(implication, COMPARE_EQUAL,
                                                            &bounds->entries[index]));
        }
    }
}

void prune_add_implied_conditions(Arena *arena, const PartitionBounds *parent_bounds, int place,
                                  const Expression *column, List *conditions)
{
    if (parent_bounds->key.method == PARTITION_BY_HASH) {
        return;
    }
    /* A NULL in a later column sends a row to the default, whatever its first column holds. */
    bool is_default = place == parent_bounds->default_position;
    if (is_default && parent_bounds->key.column_count > 1) {
        return;
    }
    Implication implication = {
        .arena = arena,
        .bounds = parent_bounds,
        .place = place,
        .column = column,
    };
    add_cells(&implication);
    if (partition_bounds_route_null(parent_bounds) == place) {
        add_alternative(&implication, null_test(&implication));
    }
    Type boolean = type_plain(TYPE_BOOL);
    list_append(arena, conditions,
                expression_of_list(arena, EXPRESSION_OR, boolean, &implication.alternatives));
}

typedef struct Refutation {
    PruneRequest request;
    const PartitionBounds *bounds;
    int place;
    Evaluation *evaluation;
    Arena *scratch;
} Refutation;

/* Prunes the parent by this arm alone, and sees whether the partition survives. */
static bool may_hold(const Refutation *refutation, const Expression *arm)
{
    arena_reset(refutation->scratch);
    List conditions = {0};
    list_append(refutation->scratch, &conditions, arm);
    PruneRequest request = refutation->request;
    request.conditions = &conditions;
    request.moment = PRUNE_AT_PLANNING;
    const PruneSteps *steps = prune_steps_build(refutation->scratch, &request);
    if (steps == NULL) {
        return true;
    }
    Evaluation evaluation = *refutation->evaluation;
    evaluation.arena = refutation->scratch;
    PartitionSet kept = prune_partitions(steps, refutation->bounds, &evaluation);
    for (int i = 0; i < kept.run_count; i++) {
        if (kept.runs[i].first <= refutation->place && refutation->place < kept.runs[i].end) {
            return true;
        }
    }
    return false;
}

static const Expression *drop_arms(const Refutation *refutation, const Expression *condition)
{
    if (condition->kind != EXPRESSION_AND && condition->kind != EXPRESSION_OR) {
        return condition;
    }
    backend_check_stack(refutation->evaluation->backend);
    Arena *arena = refutation->evaluation->arena;
    List kept = {0};
    for (int i = 0; i < condition->argument_count; i++) {
        const Expression *part = condition->arguments[i];
        if (condition->kind == EXPRESSION_AND || may_hold(refutation, part)) {
            list_append(arena, &kept, drop_arms(refutation, part));
        }
    }
    return expression_of_list(arena, condition->kind, condition->type, &kept);
}

/* In the partition for a < 10, (a = 20 AND b = 1) OR b = 2 comes down to b = 2. */
void prune_drop_refuted_arms(const PruneRequest *parent, const PartitionBounds *parent_bounds,
                             int place, Evaluation *evaluation, List *conditions)
{
    Refutation refutation = {*parent, parent_bounds, place, evaluation, NULL};
    for (int i = 0; i < conditions->count; i++) {
        const Expression *condition = conditions->items[i];
        if (condition->kind != EXPRESSION_OR) {
            continue;
        }
        if (refutation.scratch == NULL) {
            refutation.scratch = arena_create_nested(evaluation->arena);
        }
        conditions->items[i] = (void *)drop_arms(&refutation, condition);
    }
}
