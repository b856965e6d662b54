#include "executor/nodes/node.h"

#include "executor/nodes/subquery.h"

static const NodeMethods *const METHODS[] = {
#define PLAN_NODE(kind, methods, name) [kind] = &(methods),
#include "planner/plan/plan_nodes.def"
#undef PLAN_NODE
};

Node *node_create(Execution *execution, const PlanNode *plan)
{
    const NodeMethods *methods = METHODS[plan->kind];
    Node *node = arena_allocate_zeroed(execution->arena, methods->size);
    node->evaluation = (Evaluation){
        .backend = execution->backend,
        .arena = arena_create_nested(execution->arena),
        .parameters = execution->parameters,
        .slots = execution->slots,
        .evaluate_subquery = subquery_evaluate,
    };
    node->execution = execution;
    node->plan = plan;
    node->methods = methods;

    /* A Modify node keeps nothing for the length of a pass. */
    node->pass_arena =
        plan->kind == NODE_MODIFY ? node->evaluation.arena : arena_create_nested(execution->arena);
    return node;
}

/* A Modify node exists already, because its result relations take locks before the snapshot. */
Node *node_start(Execution *execution, const PlanNode *plan)
{
    assert(execution->snapshot != NULL);
    Node *node = plan->kind == NODE_MODIFY ? execution->modifications[plan->modify->number]
                                           : node_create(execution, plan);
    if (plan->input != NULL) {
        backend_check_stack(execution->backend);
        node->input = node_start(execution, plan->input);
    }
    if (plan->inner != NULL) {
        node->inner = node_start(execution, plan->inner);
    }
    if (node->methods->start != NULL) {
        node->methods->start(node);
    }
    return node;
}

void node_rewind(Node *node)
{
    if (node->passes++ > 0) {
        arena_reset(node->pass_arena);
    }
    if (node->input != NULL && !node->methods->rewinds_input) {
        node_rewind(node->input);
    }
    if (node->methods->rewind != NULL) {
        node->methods->rewind(node);
    }
}

bool node_next(Node *node)
{
    assert(node->passes > 0);
    arena_reset(node->evaluation.arena);
    while (node->methods->next(node)) {
        if (node_accepts(node, &node->plan->filter)) {
            node->rows++;
            return true;
        }
        node->rows_filtered++;
    }
    return false;
}

Value node_evaluate_for_pass(Node *node, const Expression *expression)
{
    return value_copy(node->pass_arena, node_evaluate(node, expression));
}

bool node_evaluate_list(Node *node, const List *expressions, Value *values)
{
    bool has_null = false;
    for (int i = 0; i < expressions->count; i++) {
        values[i] = node_evaluate(node, expressions->items[i]);
        has_null |= values[i].is_null;
    }
    return !has_null;
}

bool node_accepts(Node *node, const List *conditions)
{
    backend_check_interrupts(node->evaluation.backend);
    if (conditions->count == 0 || expression_all_true(conditions, &node->evaluation)) {
        return true;
    }
    arena_reset(node->evaluation.arena);
    return false;
}

Value *node_create_row(Node *node)
{
    return execution_create_row(node->execution, node->execution->arena, node->plan->slot);
}

void node_fill_with_nulls(Execution *execution, const Bitset *slots)
{
    for (int slot = bitset_next(slots, -1); slot >= 0; slot = bitset_next(slots, slot)) {
        execution->slots[slot] = execution_create_row(execution, execution->arena, slot);
    }
}

void node_copy_slots(const Value **to, const Value *const *from, const Bitset *slots)
{
    for (int slot = bitset_next(slots, -1); slot >= 0; slot = bitset_next(slots, slot)) {
        to[slot] = from[slot];
    }
}
