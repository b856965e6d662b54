/*
 * table_scan_plan.c: expands a named table into the partitions that constants do not rule out,
 * and prepares the pruning that must wait for run time. In PostgreSQL: inherit.c.
 */
#include "planner/plan/planner.h"

typedef struct Expansion {
    Planner *planner;
    const Source *source;
    const List *conditions;
    const List *pruning_conditions; /* The same, and more that only pruning gains from. */
    Bitset unusable_subqueries;
    bool may_prune_at_run_time;
    TableScanPlan *scan;
    PositionList examples; /* One leaf of each shape met so far. */
} Expansion;

/* A partition with the tables above it, for what their bounds say about its rows. */
typedef struct Ancestry {
    const struct Ancestry *parent;
    const PartitionBounds *bounds;
    PruneRequest request;
    int child; /* The place in `bounds` through which the expansion went down. */
} Ancestry;

int planner_add_relation(Planner *planner, const Source *source, const Relation *relation)
{
    int position = planner->plan->relation_count++;
    planner->relations = arena_grow_array(planner->arena, planner->relations, position,
                                          &planner->relation_capacity, sizeof(PlanRelation));
    planner->relations[position] = (PlanRelation){
        .relation = relation,
        .heap = relation->heap,
        .oid = relation->oid,
        .slot = source->slot,
        .lock_mode = source->lock_mode,
        .is_named = relation == source->table,
    };
    bitset_add(planner->arena, &planner->scanned_slots, source->slot);
    return position;
}

static bool have_same_shape(const Relation *left, const Relation *right)
{
    if (left->shape != right->shape || left->index_count != right->index_count) {
        return false;
    }
    for (int i = 0; i < left->index_count; i++) {
        if (left->indexes[i].tree.key != right->indexes[i].tree.key) {
            return false;
        }
    }
    return true;
}

static const ScanMethod *share_scan_method(Expansion *expansion, int position)
{
    Planner *planner = expansion->planner;
    const Relation *leaf = planner->relations[position].relation;
    for (int i = 0; i < expansion->examples.count; i++) {
        const PlanRelation *example = &planner->relations[expansion->examples.items[i]];
        if (have_same_shape(example->relation, leaf)) {
            return example->method;
        }
    }
    position_list_append(planner->arena, &expansion->examples, position);
    return planner_choose_scan_method(planner, expansion->source, leaf, expansion->conditions);
}

static void plan_leaf(Expansion *expansion, int position)
{
    PlanRelation *entry = &expansion->planner->relations[position];
    const Relation *leaf = entry->relation;
    for (int i = 0; i < leaf->index_count; i++) {
        lock_relation(expansion->planner->backend, leaf->indexes[i].oid, entry->lock_mode);
    }
    entry->method = share_scan_method(expansion, position);
    if (entry->method->index != NO_INDEX) {
        entry->index = leaf->indexes[entry->method->index].oid;
        entry->tree = leaf->indexes[entry->method->index].tree;
    }
}

static PruneRequest describe_pruning(Expansion *expansion, const Relation *parent)
{
    Arena *arena = expansion->planner->arena;
    const PartitionKey *key = parent->partition_key;
    const int *to_named = relation_column_map(arena, expansion->source->table, parent);
    int *key_columns = ARENA_NEW_ARRAY(arena, int, key->column_count);
    for (int i = 0; i < key->column_count; i++) {
        key_columns[i] = to_named == NULL ? key->columns[i] : to_named[key->columns[i]];
    }
    return (PruneRequest){
        .key = key,
        .slot = expansion->source->slot,
        .key_columns = key_columns,
        .conditions = expansion->pruning_conditions,
        .unusable_subqueries = &expansion->unusable_subqueries,
    };
}

/* A default partition cannot hold the keys that the tables above send elsewhere. */
static const List *add_implied_conditions(Expansion *expansion, const Ancestry *level)
{
    Planner *planner = expansion->planner;
    if (level->parent == NULL || partition_bounds_default(level->bounds) == NO_PARTITION ||
        expansion->pruning_conditions->count == 0) {
        return expansion->pruning_conditions;
    }
    List *conditions = ARENA_NEW(planner->arena, List);
    list_append_all(planner->arena, conditions, expansion->pruning_conditions);
    Evaluation evaluation = {.backend = planner->backend, .arena = planner->arena};
    for (const Ancestry *above = level->parent; above != NULL; above = above->parent) {
        prune_drop_refuted_arms(&above->request, above->bounds, above->child, &evaluation,
                                conditions);
    }

    const PruneRequest *own = &level->request;
    const Expression *column =
        expression_column(planner->arena, own->key->types[0], own->slot, own->key_columns[0]);
    for (const Ancestry *above = level->parent; above != NULL; above = above->parent) {
        if (above->request.key_columns[0] == own->key_columns[0]) {
            prune_add_implied_conditions(planner->arena, above->bounds, above->child, column,
                                         conditions);
        }
    }
    return conditions;
}

static const PruneSteps *build_steps(Expansion *expansion, PruneRequest request, PruneMoment moment)
{
    Planner *planner = expansion->planner;
    bool is_allowed = moment == PRUNE_AT_PLANNING || expansion->may_prune_at_run_time;
    if (!is_allowed || !planner->backend->settings.enable_partition_pruning) {
        return NULL;
    }
    request.moment = moment;
    return prune_steps_build(planner->arena, &request);
}

static PartitionSet prune_on_constants(Expansion *expansion, PruneRequest request,
                                       const PartitionBounds *bounds)
{
    Planner *planner = expansion->planner;
    if (planner->backend->settings.enable_partition_pruning &&
        planner_finds_contradiction(planner, expansion->source, request.conditions)) {
        return (PartitionSet){0};
    }
    const PruneSteps *steps = build_steps(expansion, request, PRUNE_AT_PLANNING);
    if (steps != NULL) {
        Evaluation evaluation = {.backend = planner->backend, .arena = planner->arena};
        return prune_partitions(steps, bounds, &evaluation);
    }
    PartitionRun all = {.first = 0, .end = partition_bounds_count(bounds)};
    return (PartitionSet){arena_copy(planner->arena, &all, sizeof(all)), 1};
}

/* Needed only where run-time pruning names children, and not if they simply follow in order. */
static int *start_child_positions(Arena *arena, const PartitionLevel *level)
{
    if (level->start_steps == NULL && level->rescan_steps == NULL) {
        return NULL;
    }
    size_t size = partition_bounds_count(level->bounds) * sizeof(int);
    return memset(arena_allocate(arena, size), -1, size);
}

static int expand(Expansion *expansion, const Relation *relation, const Ancestry *above);

static void expand_children(Expansion *expansion, int position, PartitionLevel *level,
                            PartitionSet kept, Ancestry *ancestry)
{
    Planner *planner = expansion->planner;
    int *child_positions = start_child_positions(planner->arena, level);
    int children_in_order = 0;
    for (int run = 0; run < kept.run_count; run++) {
        for (int child = kept.runs[run].first; child < kept.runs[run].end; child++) {
            const Relation *partition = relation_open(planner->backend, planner->arena,
                                                      partition_bounds_oid(level->bounds, child),
                                                      expansion->source->lock_mode);
            ancestry->child = child;
            int child_position = expand(expansion, partition, ancestry);
            children_in_order += child_position == position + 1 + child;
            if (child_positions != NULL) {
                child_positions[child] = child_position;
            }
        }
    }
    level->end = planner->plan->relation_count;
    if (children_in_order < partition_bounds_count(level->bounds)) {
        level->child_positions = child_positions;
    }
}

static void plan_level(Expansion *expansion, int position, const Ancestry *above)
{
    Planner *planner = expansion->planner;
    const Relation *parent = planner->relations[position].relation;
    PartitionLevel *level = ARENA_NEW(planner->arena, PartitionLevel);
    planner->relations[position].is_partitioned = true;
    planner->relations[position].level = level;
    level->bounds = relation_bounds(planner->backend, planner->arena, parent);
    level->end = position + 1;
    if (expansion->source->is_only) {
        return;
    }

    PruneRequest request = describe_pruning(expansion, parent);
    Ancestry ancestry = {.parent = above, .bounds = level->bounds, .request = request};
    request.conditions = add_implied_conditions(expansion, &ancestry);
    level->start_steps = build_steps(expansion, request, PRUNE_AT_START);
    level->rescan_steps = build_steps(expansion, request, PRUNE_AT_RESCAN);
    expansion->scan->prunes_at_start |= level->start_steps != NULL;
    expansion->scan->prunes_at_rescan |= level->rescan_steps != NULL;

    PartitionSet kept = prune_on_constants(expansion, request, level->bounds);
    expand_children(expansion, position, level, kept, &ancestry);
}

static int expand(Expansion *expansion, const Relation *relation, const Ancestry *above)
{
    backend_check_stack(expansion->planner->backend);
    backend_check_interrupts(expansion->planner->backend);
    int position = planner_add_relation(expansion->planner, expansion->source, relation);
    if (relation->kind == RELATION_PARTITIONED_TABLE) {
        plan_level(expansion, position, above);
    } else {
        plan_leaf(expansion, position);
    }
    return position;
}

static Bitset find_unusable_subqueries(Planner *planner, int slot)
{
    Bitset unusable = {0};
    bitset_add_all(planner->arena, &unusable, &planner->volatile_subqueries);
    for (int i = 0; i < planner->statement->subqueries.count; i++) {
        const PlanNode *subquery = planner->plan->subqueries[i];
        if (subquery != NULL && bitset_contains(&subquery->reads, slot)) {
            bitset_add(planner->arena, &unusable, i);
        }
    }
    return unusable;
}

/* With `a = b AND a = 1`, the table can be pruned on `b` too. */
static const List *add_equalities(Planner *planner, const PlanNode *scan, const List *conditions)
{
    List derived = planner_derive_equalities(planner, conditions, conditions, &scan->slots);
    List *all = ARENA_NEW(planner->arena, List);
    list_append_all(planner->arena, all, conditions);
    list_append_all(planner->arena, all, &derived);
    return all;
}

/* Returns the conditions that are left to test on each row. */
static const List *split_off_gate(Planner *planner, TableScanPlan *scan, const List *conditions)
{
    List *rest = ARENA_NEW(planner->arena, List);
    list_for_each (const Expression, condition, conditions) {
        Bitset reads = planner_slots_read(planner, condition);
        bool is_gate = bitset_is_empty(&reads) && !planner_is_volatile(planner, condition);
        list_append(planner->arena, is_gate ? &scan->gate : rest, condition);
    }
    return rest;
}

PlanNode *planner_plan_table_scan(Planner *planner, const Source *source, const List *conditions)
{
    PlanNode *node = planner_new_node(planner, NODE_TABLE_SCAN, NULL);
    planner_fill_slot(planner, node, source->slot, false);
    planner_note_reads(planner, node, conditions);
    conditions = add_equalities(planner, node, conditions);
    Expansion expansion = {
        .planner = planner,
        .source = source,
        .conditions = split_off_gate(planner, &node->scan, conditions),
        .unusable_subqueries = find_unusable_subqueries(planner, source->slot),
        .may_prune_at_run_time = planner_may_prune_at_run_time(planner, source),
        .scan = &node->scan,
    };

    /* For a scan that runs once for each outer row, going through the values again is too dear. */
    if (bitset_is_empty(&node->reads)) {
        conditions = planner_add_memberships(planner, conditions);
    }
    expansion.pruning_conditions = planner_add_facts(planner, source->slot, conditions);
    node->scan.root = expand(&expansion, source->table, NULL);
    node->scan.narrows_each_pass = node->scan.prunes_at_rescan || node->scan.gate.count > 0;

    if (node->scan.prunes_at_start) {
        node->scan.pruned_scan_number = planner->plan->pruned_scans.count;
        list_append(planner->arena, &planner->plan->pruned_scans, node);
        for (int i = node->scan.root + 1; i < planner->plan->relation_count; i++) {
            planner->relations[i].is_prunable = true;
        }
    }
    return node;
}
