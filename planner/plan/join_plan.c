/*
 * join_plan.c: joins in written order, with no statistics. Each condition goes as far down as it
 * can. The inner side is scanned for each outer row where an index or a partition key serves, and
 * is otherwise stored in a hash table.
 */
#include "planner/plan/planner.h"

/* The conditions of one join, by where they are applied. */
typedef struct JoinParts {
    Bitset left_slots;
    Bitset right_slots;
    List on_left;
    List on_right;
    List on_pair;
    List after; /* A left join applies these after it has added its rows of NULLs. */
} JoinParts;

void planner_add_slots(Planner *planner, const FromItem *item, Bitset *slots)
{
    if (item->source != NULL) {
        bitset_add(planner->arena, slots, item->source->slot);
    } else {
        planner_add_slots(planner, item->left, slots);
        planner_add_slots(planner, item->right, slots);
    }
}

static bool reads_any(Planner *planner, const Expression *expression, const Bitset *slots)
{
    Bitset reads = planner_slots_read(planner, expression);
    return bitset_overlaps(&reads, slots);
}

/* Whether one side alone can apply the condition, given the slots of the other side. */
static bool can_do_without(Planner *planner, const Expression *expression, const Bitset *slots)
{
    return !reads_any(planner, expression, slots) && !planner_is_volatile(planner, expression);
}

static List derive_equalities(Planner *planner, const JoinParts *parts, const List *known,
                              const List *links)
{
    Bitset slots = {0};
    bitset_add_all(planner->arena, &slots, &parts->left_slots);
    bitset_add_all(planner->arena, &slots, &parts->right_slots);
    return planner_derive_equalities(planner, known, links, &slots);
}

static void split_inner_join(Planner *planner, JoinParts *parts, const List *on, const List *where)
{
    List all = {0};
    list_append_all(planner->arena, &all, on);
    list_append_all(planner->arena, &all, where);
    List derived = derive_equalities(planner, parts, &all, &all);
    list_append_all(planner->arena, &all, &derived);

    list_for_each (const Expression, condition, &all) {
        if (can_do_without(planner, condition, &parts->right_slots)) {
            list_append(planner->arena, &parts->on_left, condition);
        } else if (can_do_without(planner, condition, &parts->left_slots)) {
            list_append(planner->arena, &parts->on_right, condition);
        } else {
            list_append(planner->arena, &parts->on_pair, condition);
        }
    }
}

/* ON never removes a left row, and WHERE never decides which right rows match. */
static void split_left_join(Planner *planner, JoinParts *parts, const List *on, const List *where)
{
    list_for_each (const Expression, condition, where) {
        bool is_left = can_do_without(planner, condition, &parts->right_slots);
        list_append(planner->arena, is_left ? &parts->on_left : &parts->after, condition);
    }
    list_for_each (const Expression, condition, on) {
        bool is_right = can_do_without(planner, condition, &parts->left_slots);
        list_append(planner->arena, is_right ? &parts->on_right : &parts->on_pair, condition);
    }

    List derived = derive_equalities(planner, parts, &parts->on_left, on);
    list_for_each (const Expression, condition, &derived) {
        if (can_do_without(planner, condition, &parts->left_slots)) {
            list_append(planner->arena, &parts->on_right, condition);
        }
    }
}

static void find_hash_keys(Planner *planner, const JoinParts *parts, JoinPlan *join)
{
    list_for_each (const Expression, condition, &parts->on_pair) {
        if (condition->kind != EXPRESSION_COMPARE ||
            condition->compare.comparison != COMPARE_EQUAL) {
            continue;
        }
        for (int side = 0; side < 2; side++) {
            const Expression *outer = condition->arguments[side];
            const Expression *inner = condition->arguments[1 - side];
            if (can_do_without(planner, outer, &parts->right_slots) &&
                can_do_without(planner, inner, &parts->left_slots) &&
                type_hashes_alike(outer->type.id, inner->type.id)) {
                list_append(planner->arena, &join->outer_keys, outer);
                list_append(planner->arena, &join->inner_keys, inner);
                break;
            }
        }
    }
}

static bool leads_a_key(const Relation *table, int column)
{
    for (int i = 0; i < table->index_count; i++) {
        if (table->indexes[i].tree.key->columns[0].column == column) {
            return true;
        }
    }
    return table->partition_key != NULL && table->partition_key->columns[0] == column;
}

static bool should_scan_for_each_row(const FromItem *inner, const JoinPlan *join)
{
    if (inner->source == NULL || inner->source->kind != SOURCE_TABLE) {
        return false;
    }
    list_for_each (const Expression, key, &join->inner_keys) {
        if (key->kind == EXPRESSION_COLUMN &&
            leads_a_key(inner->source->table, key->column.number)) {
            return true;
        }
    }
    return join->inner_keys.count == 0 && join->conditions.count > 0;
}

static void plan_inner_side(Planner *planner, const FromItem *item, JoinParts *parts,
                            PlanNode *node)
{
    JoinPlan *join = &node->join;
    join->conditions = parts->on_pair;
    find_hash_keys(planner, parts, join);
    if (should_scan_for_each_row(item, join)) {
        list_append_all(planner->arena, &parts->on_right, &parts->on_pair);
        join->conditions = (List){0};
    }
    node->inner = planner_plan_from(planner, item, &parts->on_right);
    join->stores_inner = !bitset_overlaps(&node->inner->reads, &parts->left_slots);

    bitset_add_all(planner->arena, &node->slots, &node->inner->slots);
    bitset_add_all(planner->arena, &node->reads, &node->inner->reads);
    bitset_remove_all(&node->reads, &node->slots);
    planner_note_reads(planner, node, &join->conditions);
}

/* A constant that is left among conditions is not true, so then the right side is not needed. */
static void pass_on_constants(Planner *planner, JoinParts *parts)
{
    list_for_each (const Expression, condition, &parts->on_left) {
        if (condition->kind == EXPRESSION_CONSTANT) {
            list_append(planner->arena, &parts->on_right, condition);
        }
    }
}

static PlanNode *plan_join(Planner *planner, const FromItem *item, const List *where)
{
    JoinParts parts = {0};
    planner_add_slots(planner, item->left, &parts.left_slots);
    planner_add_slots(planner, item->right, &parts.right_slots);
    List on = {0};
    planner_add_conditions(planner, item->condition, &on);

    JoinKind kind = planner_rejects_null_rows(where, &parts.right_slots) ? JOIN_INNER : item->join;
    if (kind == JOIN_INNER) {
        split_inner_join(planner, &parts, &on, where);
    } else {
        split_left_join(planner, &parts, &on, where);
    }
    pass_on_constants(planner, &parts);

    const PlanNode *outer = planner_plan_from(planner, item->left, &parts.on_left);
    PlanNode *node = planner_new_node(planner, NODE_JOIN, outer);
    node->join.kind = kind;
    plan_inner_side(planner, item->right, &parts, node);
    planner_add_filter(planner, node, &parts.after);
    return node;
}

PlanNode *planner_plan_from(Planner *planner, const FromItem *from, const List *conditions)
{
    backend_check_stack(planner->backend);
    if (from == NULL) {
        PlanNode *node = planner_new_node(planner, NODE_ONE_ROW, NULL);
        planner_add_filter(planner, node, conditions);
        return node;
    }
    if (from->source != NULL) {
        return planner_plan_source(planner, from->source, conditions);
    }
    return plan_join(planner, from, conditions);
}
