/* equalities.c: lets a value that pins one side of a join prune the other side too. */
#include "engine/expression/tree.h"
#include "planner/plan/planner.h"

static bool is_link(const Expression *condition)
{
    return planner_is_equality(condition) && condition->arguments[0]->kind == EXPRESSION_COLUMN &&
           condition->arguments[1]->kind == EXPRESSION_COLUMN;
}

static bool is_fixed(Planner *planner, const Expression *value, const Bitset *slots)
{
    Bitset reads = planner_slots_read(planner, value);
    return !bitset_overlaps(&reads, slots) && !planner_is_volatile(planner, value);
}

/* The value that one of the conditions pins `column` to, or NULL. */
static const Expression *find_value(Planner *planner, const List *conditions,
                                    const Expression *column, const Bitset *slots)
{
    list_for_each (const Expression, condition, conditions) {
        for (int side = 0; side < 2 && planner_is_equality(condition); side++) {
            const Expression *other = condition->arguments[1 - side];
            if (expression_equal(condition->arguments[side], column) &&
                is_fixed(planner, other, slots)) {
                return other;
            }
        }
    }
    return NULL;
}

/* Appends to `all` what the link adds to it, and returns whether there was anything. */
static bool follow_link(Planner *planner, const Expression *link, List *all, const Bitset *slots)
{
    const Expression *left_value = find_value(planner, all, link->arguments[0], slots);
    const Expression *right_value = find_value(planner, all, link->arguments[1], slots);
    if ((left_value == NULL) == (right_value == NULL)) {
        return false;
    }
    const Expression *column = link->arguments[left_value == NULL ? 0 : 1];
    const Expression *value = left_value == NULL ? right_value : left_value;
    if (!bitset_contains(slots, column->column.slot) ||
        type_comparator(column->type.id, value->type.id) == NULL) {
        return false;
    }
    list_append(planner->arena, all,
                expression_compare(planner->arena, COMPARE_EQUAL, column, value));
    return true;
}

List planner_derive_equalities(Planner *planner, const List *known, const List *links,
                               const Bitset *slots)
{
    List all = {0};
    list_append_all(planner->arena, &all, known);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        list_for_each (const Expression, link, links) {
            backend_check_interrupts(planner->backend);
            has_grown |= is_link(link) && follow_link(planner, link, &all, slots);
        }
    }

    List derived = {0};
    for (int i = known->count; i < all.count; i++) {
        list_append(planner->arena, &derived, all.items[i]);
    }
    return derived;
}
