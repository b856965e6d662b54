/*
 * pushdown.c: hands conditions down to a query's tables, so that they prune. In PostgreSQL:
 * subquery_push_qual, and the move from HAVING to WHERE in subquery_planner.
 */
#include "engine/expression/tree.h"
#include "planner/plan/planner.h"

/* Putting computed outputs into a condition can double it at every level. */
enum {
    MAX_GROWN_NODES = 1000
};

typedef struct Pushdown {
    int slot;
    const Query *query;
    bool is_possible;
    bool has_grown;
} Pushdown;

/* A correlated subquery must stay where it is: its plan reads the slots that were there. */
static bool is_bound_to_its_place(const Expression *node, void *context)
{
    if (node->kind != EXPRESSION_SUBQUERY) {
        return false;
    }
    const Planner *planner = context;
    const PlanNode *plan = planner->plan->subqueries[node->subquery.number];
    return node->subquery.kind != SUBQUERY_SCALAR || plan == NULL || !bitset_is_empty(&plan->reads);
}

static bool can_apply_early(Planner *planner, const Query *query, const Expression *condition)
{
    if (expression_visit(condition, is_bound_to_its_place, planner) ||
        expression_volatility(condition) == VOLATILITY_VOLATILE) {
        return false;
    }
    if (!query->is_grouped) {
        return true;
    }

    /* What reads no aggregate keeps or drops whole groups. Without GROUP BY, none is dropped. */
    Bitset reads = planner_slots_read(planner, condition);
    return query->group_by.count > 0 && !bitset_contains(&reads, query->aggregate_slot);
}

static bool is_alike_in_duplicates(const Query *query, int output)
{
    list_for_each (const Expression, key, &query->distinct) {
        if (key->column.number == output) {
            return true;
        }
    }
    return query->distinct.count == 0;
}

static const Expression *replace_output(const Expression *node, void *context)
{
    Pushdown *pushdown = context;
    if (node->kind != EXPRESSION_COLUMN || node->column.slot != pushdown->slot) {
        return NULL;
    }
    pushdown->is_possible &= is_alike_in_duplicates(pushdown->query, node->column.number);
    const Expression *output = pushdown->query->outputs.items[node->column.number];
    pushdown->has_grown |= output->argument_count > 0;
    return output;
}

List planner_push_into_query(Planner *planner, const Query *query, int slot, const List *conditions)
{
    List pushed = {0};
    if (query->limit != NULL || query->offset != NULL) {
        return pushed;
    }
    list_for_each (const Expression, condition, conditions) {
        Pushdown pushdown = {.slot = slot, .query = query, .is_possible = true};
        const Expression *inside =
            expression_replace(planner->arena, condition, replace_output, &pushdown);
        bool is_too_large = pushdown.has_grown &&
                            planner_expression_footprint(planner, inside).size > MAX_GROWN_NODES;
        if (pushdown.is_possible && !is_too_large && can_apply_early(planner, query, inside)) {
            planner_add_conditions(planner, inside, &pushed);
        }
    }
    return pushed;
}

void planner_push_having(Planner *planner, const Query *query, const List *having, List *where)
{
    list_for_each (const Expression, condition, having) {
        if (condition->kind == EXPRESSION_CONSTANT || can_apply_early(planner, query, condition)) {
            list_append(planner->arena, where, condition);
        }
    }
}
