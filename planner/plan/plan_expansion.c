/*
 * plan_expansion.c: the setting execlab.plan_expansion, and the planning of each partition that
 * constants do not rule out. In PostgreSQL: inherit.c, which expands them all while planning.
 *
 * A partition is planned under its own lock and its ancestors', taken from the top down as DDL
 * takes them. So its entry is current when it is made, and the plan hears of any later change. The
 * shape of a plan never depends on a partition, which is why one can be planned late, or again.
 */
#include "engine/base/strategies.h"
#include "engine/expression/tree.h"
#include "planner/plan/conditions/partition_constraint.h"
#include "planner/plan/planner.h"

/* A partitioned table with those above it, for what their bounds say about a partition's rows. */
typedef struct Ancestry {
    Expansion *expansion;
    const struct Ancestry *parent;
    int place; /* In the parent's bounds. */
    const PlanRelation *entry;
    const PartitionBounds *bounds;
    PruneRequest request;
} Ancestry;

typedef struct ShapeExample {
    const Relation *leaf;
    const ScanMethod *method;
} ShapeExample;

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

static const ScanMethod *share_scan_method(Expansion *expansion, const Relation *leaf)
{
    Planner *planner = expansion->planner;
    list_for_each (const ShapeExample, example, &expansion->examples) {
        if (have_same_shape(example->leaf, leaf)) {
            return example->method;
        }
    }
    ShapeExample *first = ARENA_NEW(planner->arena, ShapeExample);
    first->leaf = leaf;
    first->method = planner_choose_scan_method(planner, expansion->source, leaf,
                                               expansion->conditions, expansion->scan->order);
    list_append(planner->arena, &expansion->examples, first);
    return first->method;
}

static void plan_leaf(Expansion *expansion, PlanRelation *entry)
{
    const Relation *leaf = entry->relation;
    entry->method = share_scan_method(expansion, leaf);
    bool has_index = entry->method->index != NO_INDEX;
    entry->index = has_index ? leaf->indexes[entry->method->index].oid : INVALID_OID;
    entry->tree = has_index ? leaf->indexes[entry->method->index].tree : (Btree){0};
}

static PruneRequest describe_pruning(Expansion *expansion, const Relation *parent)
{
    Arena *arena = expansion->planner->arena;
    const PartitionKey *key = parent->partition_key;
    const int *to_named = relation_column_map(arena, expansion->source->table, parent);
    int *key_columns = ARENA_NEW_ARRAY(arena, int, key->column_count);
    const Expression **key_expressions =
        key->expressions == NULL ? NULL
                                 : ARENA_NEW_ARRAY(arena, const Expression *, key->column_count);
    for (int i = 0; i < key->column_count; i++) {
        key_columns[i] = key->columns[i];
        if (key_expressions != NULL && key->expressions[i] != NULL) {
            key_expressions[i] =
                expression_relocate(arena, key->expressions[i], expansion->source->slot, to_named);
        } else if (to_named != NULL) {
            key_columns[i] = to_named[key->columns[i]];
        }
    }
    return (PruneRequest){
        .key = key,
        .slot = expansion->source->slot,
        .key_columns = key_columns,
        .key_expressions = key_expressions,
        .conditions = expansion->pruning_conditions,
        .unusable_subqueries = &expansion->unusable_subqueries,
    };
}

static const Expression *key_expression(Arena *arena, const PruneRequest *request, int part)
{
    if (request->key_columns[part] == COMPUTED_KEY_COLUMN) {
        return request->key_expressions[part];
    }
    return expression_column(arena, request->key->types[part], request->slot,
                             request->key_columns[part]);
}

/* A default partition cannot hold the keys that the tables above send elsewhere. */
static const List *add_implied_conditions(const Ancestry *own)
{
    Planner *planner = own->expansion->planner;
    if (own->parent == NULL || partition_bounds_default(own->bounds) == NO_PARTITION ||
        own->request.conditions->count == 0) {
        return own->request.conditions;
    }
    List *conditions = ARENA_NEW(planner->arena, List);
    list_append_all(planner->arena, conditions, own->request.conditions);
    Evaluation evaluation = {.backend = planner->backend, .arena = planner->arena};
    for (const Ancestry *below = own; below->parent != NULL; below = below->parent) {
        prune_drop_refuted_arms(&below->parent->request, below->parent->bounds, below->place,
                                &evaluation, conditions);
    }

    const Expression *column = key_expression(planner->arena, &own->request, 0);
    for (const Ancestry *below = own; below->parent != NULL; below = below->parent) {
        if (expression_equal(key_expression(planner->arena, &below->parent->request, 0), column)) {
            prune_add_implied_conditions(planner->arena, below->parent->bounds, below->place,
                                         column, conditions);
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
    return (PartitionSet){arena_copy(planner->arena, &all, sizeof(all)), all.end > 0 ? 1 : 0};
}

static bool assigns_to_key(Arena *arena, const List *assignments, const PruneRequest *request)
{
    for (int i = 0; assignments != NULL && i < request->key->column_count; i++) {
        Bitset read = {0};
        expression_add_columns(arena, key_expression(arena, request, i), &read);
        list_for_each (const Assignment, assignment, assignments) {
            if (bitset_contains(&read, assignment->column)) {
                return true;
            }
        }
    }
    return false;
}

static int kept_span(const PartitionLevel *level)
{
    return level->kept.runs[level->kept.run_count - 1].end - level->first_kept;
}

static void plan_level(Expansion *expansion, PlanRelation *entry, const Ancestry *above, int place)
{
    Planner *planner = expansion->planner;
    PartitionLevel *level = ARENA_NEW(planner->arena, PartitionLevel);
    level->bounds = relation_bounds(planner->backend, planner->arena, entry->relation);
    entry->is_partitioned = true;
    entry->level = level;
    if (expansion->source->is_only) {
        return;
    }

    PruneRequest request = describe_pruning(expansion, entry->relation);
    expansion->scan->may_move_rows |=
        assigns_to_key(planner->arena, expansion->assignments, &request);
    const ScanOrder *order = expansion->scan->order;
    level->follows_order =
        order != NULL && planner_partitions_follow(level->bounds, request.key_columns, order);
    level->ancestry = ARENA_NEW(planner->arena, Ancestry);
    *level->ancestry = (Ancestry){expansion, above, place, entry, level->bounds, request};
    request.conditions = add_implied_conditions(level->ancestry);
    level->start_steps = build_steps(expansion, request, PRUNE_AT_START);
    level->rescan_steps = build_steps(expansion, request, PRUNE_AT_RESCAN);
    level->kept = prune_on_constants(expansion, request, level->bounds);
    if (level->kept.run_count > 0) {
        level->first_kept = level->kept.runs[0].first;
        int block_count = (kept_span(level) + CHILDREN_PER_BLOCK - 1) / CHILDREN_PER_BLOCK;
        level->blocks = ARENA_NEW_ARRAY(planner->arena, PlanRelation *, block_count);
    }
}

static void plan_relation(Expansion *expansion, PlanRelation *entry, const Ancestry *above,
                          int place)
{
    backend_check_interrupts(expansion->planner->backend);
    if (entry->relation->kind == RELATION_PARTITIONED_TABLE) {
        plan_level(expansion, entry, above, place);
    } else {
        plan_leaf(expansion, entry);
    }
    entry->is_planned = true;
}

static PlanRelation *reserve_child(const PartitionLevel *level, int place)
{
    int offset = place - level->first_kept;
    PlanRelation **block = &level->blocks[offset / CHILDREN_PER_BLOCK];
    if (*block == NULL) {
        int count = kept_span(level) < CHILDREN_PER_BLOCK ? kept_span(level) : CHILDREN_PER_BLOCK;
        *block = range_table_allocate(level->ancestry->expansion->planner->arena, count);
    }
    return &(*block)[offset % CHILDREN_PER_BLOCK];
}

/* Gives NULL, and makes the plan stale, if the partition has been dropped or detached. */
static PlanRelation *plan_partition(const PartitionLevel *level, int place)
{
    Expansion *expansion = level->ancestry->expansion;
    Planner *planner = expansion->planner;
    assert(lock_is_held(planner->backend, level->ancestry->entry->oid));
    const Relation *partition =
        relation_try_open(planner->backend, planner->arena,
                          partition_bounds_oid(level->bounds, place), expansion->source->lock_mode);
    if (partition == NULL || partition->parent != level->ancestry->entry->oid) {
        planner->plan->is_valid = false;
        return NULL;
    }
    backend_count(planner->backend, COUNTER_PARTITIONS_PLANNED, 1);
    PlanRelation *entry = reserve_child(level, place);
    planner_enter_relation(planner, entry, expansion->source, partition);
    plan_relation(expansion, entry, level->ancestry, place);
    return entry;
}

static void lock_from_the_top(Backend *backend, const Ancestry *ancestry)
{
    backend_check_stack(backend);
    if (ancestry->parent != NULL) {
        lock_from_the_top(backend, ancestry->parent);
        lock_relation(backend, ancestry->entry->oid, ancestry->entry->lock_mode);
    }
}

const PlanRelation *plan_child_at_first_use(const PartitionLevel *level, int place)
{
    lock_from_the_top(level->ancestry->expansion->planner->backend, level->ancestry);
    PlanRelation *entry = plan_partition(level, place);
    if (entry != NULL) {
        entry->is_prunable = true;
        entry->is_replaceable = !entry->is_partitioned;
    }
    return entry;
}

/* The conditions of its own bound and of those above it, unless one is a default partition. */
static void note_constraint(const PlanRelation *leaf, const Ancestry *parent)
{
    Planner *planner = parent->expansion->planner;
    Arena *arena = planner->arena;
    List *conditions = ARENA_NEW(arena, List);
    for (const PlanRelation *child = leaf; parent != NULL; parent = parent->parent) {
        const Expression *keys[PARTITION_MAX_KEY_COLUMNS];
        for (int i = 0; i < parent->request.key->column_count; i++) {
            keys[i] = key_expression(arena, &parent->request, i);
        }
        const Expression *condition = partition_constraint_build(
            planner->backend, arena, parent->request.key, keys, child->oid);
        if (condition == NULL) {
            return;
        }
        list_append(arena, conditions, condition);
        child = parent->entry;
    }
    number_map_add(arena, &planner->plan->partition_constraints, leaf->position, conditions);
}

/* PostgreSQL's planner opens every index of a leaf, to see what it could use. */
static void lock_indexes(Backend *backend, const PlanRelation *leaf)
{
    for (int i = 0; i < leaf->relation->index_count; i++) {
        lock_relation(backend, leaf->relation->indexes[i].oid, leaf->lock_mode);
    }
}

static void expand_subtree(Expansion *expansion, const PlanRelation *entry)
{
    Planner *planner = expansion->planner;
    TableScanPlan *scan = expansion->scan;
    backend_check_stack(planner->backend);
    list_append(planner->arena, &scan->members, entry);
    if (!entry->is_partitioned) {
        lock_indexes(planner->backend, entry);
        return;
    }

    const PartitionLevel *level = entry->level;
    scan->prunes_at_start |= level->start_steps != NULL;
    scan->prunes_at_rescan |= level->rescan_steps != NULL;
    for (int run = 0; run < level->kept.run_count; run++) {
        for (int place = level->kept.runs[run].first; place < level->kept.runs[run].end; place++) {
            const PlanRelation *child = plan_partition(level, place);
            if (child == NULL) {
                continue;
            }
            if (expansion->keeps_constraints && !child->is_partitioned) {
                note_constraint(child, level->ancestry);
            }
            expand_subtree(expansion, child);
        }
    }
}

static void expand_at_planning(Expansion *expansion)
{
    expansion->scan->is_expanded = true;
    expand_subtree(expansion, expansion->scan->root);
}

static bool waits_for_rows(const Expression *node, void *own_slot)
{
    return node->kind == EXPRESSION_SUBQUERY ||
           (node->kind == EXPRESSION_COLUMN && node->column.slot != *(const int *)own_slot);
}

/* The keys of the levels below are unknown, so any value from another row may prune one. */
static void expand_at_first_use(Expansion *expansion)
{
    int slot = expansion->source->slot;
    expansion->scan->prunes_at_start = true;
    list_for_each (const Expression, condition, expansion->pruning_conditions) {
        expansion->scan->prunes_at_rescan |= expression_visit(condition, waits_for_rows, &slot);
    }
}

void planner_expand(Expansion *expansion)
{
    Planner *planner = expansion->planner;
    PlanRelation *root = planner_add_named_table(planner, expansion->source);
    plan_relation(expansion, root, NULL, NO_PARTITION);
    expansion->scan->root = root;

    bool can_wait = root->is_partitioned && expansion->may_prune_at_run_time;
    switch (can_wait ? strategy_plan_expansion(&planner->backend->settings)
                     : PLAN_EXPANSION_AT_PLANNING) {
    case PLAN_EXPANSION_AT_PLANNING:
        expand_at_planning(expansion);
        break;
    case PLAN_EXPANSION_AT_FIRST_USE:
        expand_at_first_use(expansion);
        break;
    }
}
