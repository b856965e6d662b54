/* table_scan_plan.c: sorts a table's conditions into those for pruning, each pass and each row. */
#include "planner/plan/planner.h"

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

PlanNode *planner_plan_table_scan(Planner *planner, const Source *source, const List *conditions,
                                  const ScanOrder *order)
{
    PlanNode *node = planner_new_node(planner, NODE_TABLE_SCAN, NULL);
    planner_fill_slot(planner, node, source->slot, false);
    planner_note_reads(planner, node, conditions);
    node->scan.order = order != NULL && order->keys.count > 0 ? order : NULL;
    conditions = add_equalities(planner, node, conditions);
    Expansion *expansion = ARENA_NEW(planner->arena, Expansion);
    *expansion = (Expansion){
        .planner = planner,
        .source = source,
        .conditions = split_off_gate(planner, &node->scan, conditions),
        .unusable_subqueries = find_unusable_subqueries(planner, source->slot),
        .may_prune_at_run_time = true,
        .scan = &node->scan,
    };
    planner_describe_target(planner, expansion);

    /* For a scan that runs once for each outer row, going through the values again is too dear. */
    if (bitset_is_empty(&node->reads)) {
        conditions = planner_add_memberships(planner, conditions);
    }
    expansion->pruning_conditions = planner_add_facts(planner, source->slot, conditions);
    planner_expand(expansion);
    list_append(planner->arena, &planner->plan->scans, &node->scan);
    return node;
}
