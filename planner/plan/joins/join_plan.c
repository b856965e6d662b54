/*
 * join_plan.c: takes a FROM list apart into inputs and conditions, and builds the joins in the
 * order that join_order.c gives. The inner side of each is scanned for every outer row, or else
 * stored.
 */
#include "planner/plan/joins/join_inputs.h"

typedef struct Gathering {
    Planner *planner;
    JoinSet set;
    List known; /* Expression: the pool as it is, for deriving equalities. */
    List above; /* Expression: a stack of those that the current item's rows go on to meet. */
} Gathering;

static Bitset only_inputs(const Gathering *gathering, const Bitset *slots)
{
    Bitset kept = {0};
    for (int slot = bitset_next(slots, -1); slot >= 0; slot = bitset_next(slots, slot)) {
        if (bitset_contains(&gathering->set.slots, slot)) {
            bitset_add(gathering->planner->arena, &kept, slot);
        }
    }
    return kept;
}

/* `place` is the join in which the conditions stand. */
static void add_conditions(Gathering *gathering, List *list, const List *conditions,
                           const FromItem *place)
{
    Planner *planner = gathering->planner;
    list_for_each (const Expression, expression, conditions) {
        Bitset reads = planner_slots_read(planner, expression);
        if (planner_is_volatile(planner, expression)) {
            planner_add_slots(planner, place, &reads);
        }
        JoinCondition condition = {expression, only_inputs(gathering, &reads)};
        list_append(planner->arena, list,
                    arena_copy(planner->arena, &condition, sizeof(condition)));
    }
}

static void add_to_pool(Gathering *gathering, const List *conditions, const FromItem *place)
{
    add_conditions(gathering, &gathering->set.conditions, conditions, place);
    list_append_all(gathering->planner->arena, &gathering->known, conditions);
}

static JoinInput *add_input(Gathering *gathering, const FromItem *item, JoinKind kind)
{
    Planner *planner = gathering->planner;
    JoinInput *input = ARENA_NEW(planner->arena, JoinInput);
    Footprint footprint = planner_item_footprint(planner, item);
    input->item = item;
    input->kind = kind;
    planner_add_slots(planner, item, &input->slots);
    input->needs = only_inputs(gathering, &footprint.reads);
    bitset_remove_all(&input->needs, &input->slots);
    input->is_lateral = !bitset_is_empty(&input->needs);
    input->is_volatile = footprint.is_volatile;
    list_append(planner->arena, &gathering->set.inputs, input);
    return input;
}

/* The right side of a left join or a semi-join stays together, with its conditions. */
static void add_dependent_input(Gathering *gathering, const FromItem *join, const List *on)
{
    JoinInput *input = add_input(gathering, join->right, join->join);
    add_conditions(gathering, &input->on, on, join);
    list_for_each (const JoinCondition, condition, &input->on) {
        bitset_add_all(gathering->planner->arena, &input->needs, &condition->needs);
    }
    bitset_remove_all(&input->needs, &input->slots);
}

static void gather(Gathering *gathering, const FromItem *item)
{
    Planner *planner = gathering->planner;
    backend_check_stack(planner->backend);
    if (item->source != NULL) {
        add_input(gathering, item, JOIN_INNER);
        return;
    }
    List on = {0};
    planner_add_conditions(planner, item->condition, &on);
    Bitset right_slots = {0};
    planner_add_slots(planner, item->right, &right_slots);
    bool is_inner =
        item->join == JOIN_INNER || planner_rejects_null_rows(&gathering->above, &right_slots);

    int depth = gathering->above.count;
    if (is_inner || item->join == JOIN_SEMI) {
        list_append_all(planner->arena, &gathering->above, &on);
    }
    gather(gathering, item->left);
    if (is_inner && item->right != NULL) {
        gather(gathering, item->right);
    }
    gathering->above.count = depth;
    if (is_inner) {
        add_to_pool(gathering, &on, item);
    } else {
        add_dependent_input(gathering, item, &on);
    }
}

/* A value that pins one side of an equality pins the other, on the right of a left join too. */
static void add_equalities(Gathering *gathering)
{
    Planner *planner = gathering->planner;
    const List *known = &gathering->known;
    List derived = planner_derive_equalities(planner, known, known, &gathering->set.slots);
    add_to_pool(gathering, &derived, NULL);

    list_for_each (JoinInput, input, &gathering->set.inputs) {
        List links = {0};
        list_for_each (const JoinCondition, condition, &input->on) {
            list_append(planner->arena, &links, condition->expression);
        }
        derived = planner_derive_equalities(planner, known, &links, &gathering->set.slots);
        List own = {0};
        list_for_each (const Expression, equality, &derived) {
            if (bitset_contains(&input->slots, equality->arguments[0]->column.slot)) {
                list_append(planner->arena, &own, equality);
            }
        }
        add_conditions(gathering, &input->on, &own, NULL);
    }
}

static PlanNode *plan_first(Planner *planner, const JoinInput *input, const JoinStep *step,
                            WantedOrder *wanted)
{
    PlanNode *rows = planner_plan_from(planner, input->item, &step->on_input, wanted);
    if (step->input_keys.count == 0) {
        return rows;
    }
    PlanNode *node = planner_new_node(planner, NODE_DISTINCT, rows);
    node->distinct = step->input_keys;
    planner_note_reads(planner, node, &node->distinct);
    return node;
}

static PlanNode *plan_next(Planner *planner, const PlanNode *outer, const JoinInput *input,
                           const JoinStep *step, WantedOrder *wanted)
{
    bool was_repeated = planner->is_repeated;
    planner->is_repeated |= step->is_rescanned;
    const PlanNode *inner = planner_plan_from(planner, input->item, &step->on_input, wanted);
    planner->is_repeated = was_repeated;
    if (wanted != NULL && wanted->given_count > 0) {
        PlanNode *only_row = planner_new_node(planner, NODE_DRAIN, outer);
        only_row->expects_single_row = true;
        outer = only_row;
    }

    PlanNode *node = planner_new_node(planner, NODE_JOIN, outer);
    node->inner = inner;
    node->join = (JoinPlan){
        .kind = input->kind,
        .conditions = step->on_pair,
        .stores_inner = !bitset_overlaps(&inner->reads, &outer->slots),
        .outer_keys = step->outer_keys,
        .inner_keys = step->input_keys,
    };
    bitset_add_all(planner->arena, &node->slots, &inner->slots);
    bitset_add_all(planner->arena, &node->reads, &inner->reads);
    bitset_remove_all(&node->reads, &node->slots);
    planner_note_reads(planner, node, &step->on_pair);
    planner_add_filter(planner, node, &step->after);
    return node;
}

static bool locks_rows(const Planner *planner, const Source *source)
{
    if (source != NULL && source->kind == SOURCE_WITH_QUERY) {
        return ((const Query *)planner->statement->subqueries.items[source->subquery])->is_fenced;
    }
    return source != NULL && source->kind == SOURCE_SUBQUERY && source->query->is_fenced;
}

/* A batch is locked whole before any of it is changed, or its LIMIT would go on to other rows. */
static PlanNode *plan_lead(Planner *planner, const JoinSet *set, const JoinInput *input,
                           const JoinStep *step, WantedOrder *wanted)
{
    PlanNode *node = plan_first(planner, input, step, wanted);
    bool leads_write =
        planner->write != NULL && bitset_contains(&set->slots, planner->write->target->slot);
    if (leads_write && (input->kind == JOIN_SEMI || locks_rows(planner, input->item->source))) {
        return planner_new_node(planner, NODE_DRAIN, node);
    }
    return node;
}

static PlanNode *plan_joins(Planner *planner, const FromItem *from, const List *where,
                            WantedOrder *wanted)
{
    Gathering gathering = {.planner = planner};
    planner_add_slots(planner, from, &gathering.set.slots);
    list_append_all(planner->arena, &gathering.above, where);
    gather(&gathering, from);
    add_to_pool(&gathering, where, from);
    add_equalities(&gathering);

    List inputs = join_order_choose(planner, &gathering.set, wanted);
    JoinProgress progress = {.conditions = gathering.set.conditions};
    PlanNode *node = NULL;
    list_for_each (const JoinInput, input, &inputs) {
        JoinStep step = join_order_advance(planner, &progress, input);
        bool may_give_order = wanted != NULL && wanted->given_count == 0 && step.keeps_order;
        WantedOrder *asked = may_give_order ? wanted : NULL;
        node = node == NULL ? plan_lead(planner, &gathering.set, input, &step, asked)
                            : plan_next(planner, node, input, &step, asked);
        assert(!bitset_overlaps(&node->reads, &gathering.set.slots));
    }
    return node;
}

PlanNode *planner_plan_from(Planner *planner, const FromItem *from, const List *conditions,
                            WantedOrder *wanted)
{
    backend_check_stack(planner->backend);
    if (from == NULL) {
        PlanNode *node = planner_new_node(planner, NODE_ONE_ROW, NULL);
        planner_add_filter(planner, node, conditions);
        return node;
    }
    if (from->source == NULL) {
        return plan_joins(planner, from, conditions, wanted);
    }
    return planner_plan_source(planner, from->source, conditions, wanted);
}
