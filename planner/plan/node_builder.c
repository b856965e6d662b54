/* node_builder.c: makes plan nodes, and keeps track of the slots that they yield and read. */
#include "planner/plan/planner.h"

PlanNode *planner_new_node(Planner *planner, NodeKind kind, const PlanNode *input)
{
    PlanNode *node = ARENA_NEW(planner->arena, PlanNode);
    node->kind = kind;
    node->input = input;
    if (input != NULL) {
        node->slot = input->slot;
        bitset_add_all(planner->arena, &node->slots, &input->slots);
        bitset_add_all(planner->arena, &node->reads, &input->reads);
    }
    if (kind == NODE_LIMIT) {
        planner_note_early_stop(input);
    }
    return node;
}

static bool takes_all_input_first(const PlanNode *node)
{
    return (node->kind == NODE_AGGREGATE && node->aggregate.presorted.count == 0) ||
           (node->kind == NODE_SORT && node->presorted_count == 0);
}

void planner_note_early_stop(const PlanNode *node)
{
    for (; node != NULL && !takes_all_input_first(node); node = node->input) {
        if (node->kind == NODE_TABLE_SCAN) {
            ((PlanNode *)node)->scan.may_skip_leaves = true;
        }
        bool has_branches = node->kind == NODE_UNION_ALL || node->kind == NODE_UNION_MERGE;
        for (int i = 0; has_branches && i < node->branches.count; i++) {
            planner_note_early_stop(node->branches.items[i]);
        }
        planner_note_early_stop(node->inner);
    }
}

void planner_fill_slot(Planner *planner, PlanNode *node, int slot, bool keeps_input)
{
    if (!keeps_input) {
        node->slots = (Bitset){0};
    }
    node->slot = slot;
    bitset_add(planner->arena, &node->slots, slot);
}

void planner_note_read(Planner *planner, PlanNode *node, const Expression *expression)
{
    if (expression == NULL) {
        return;
    }
    Bitset slots = planner_slots_read(planner, expression);
    bitset_remove_all(&slots, &node->slots);
    bitset_add_all(planner->arena, &node->reads, &slots);
}

void planner_note_reads(Planner *planner, PlanNode *node, const List *expressions)
{
    list_for_each (const Expression, expression, expressions) {
        planner_note_read(planner, node, expression);
    }
}

void planner_add_filter(Planner *planner, PlanNode *node, const List *conditions)
{
    list_append_all(planner->arena, &node->filter, conditions);
    planner_note_reads(planner, node, conditions);
}

PlanNode *planner_add_sort(Planner *planner, PlanNode *input, List keys, int presorted_count)
{
    if (presorted_count >= keys.count) {
        return input;
    }
    PlanNode *node = planner_new_node(planner, NODE_SORT, input);
    node->sort_keys = keys;
    node->presorted_count = presorted_count;
    return node;
}
