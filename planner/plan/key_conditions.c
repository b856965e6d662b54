/* key_conditions.c: the conditions that an index can search by. In PostgreSQL: indxpath.c. */
#include "engine/expression/tree.h"
#include "planner/plan/planner.h"

/* Whether it is one of the slot's own columns, its ctid, or something that an index could compute.
 */
static bool may_be_indexed(const Expression *operand, int slot)
{
    if (operand->kind == EXPRESSION_COLUMN) {
        return operand->column.slot == slot &&
               (operand->column.number >= 0 || operand->column.number == COLUMN_ROW_ID);
    }
    return operand->argument_count > 0;
}

static bool is_fixed(Planner *planner, const Expression *value, int slot)
{
    Bitset reads = planner_slots_read(planner, value);
    return !bitset_contains(&reads, slot) && !planner_is_volatile(planner, value);
}

/* Each of these fills in `key`, or returns false. */

static bool match_comparison(Planner *planner, int slot, const Expression *condition,
                             KeyCondition *key)
{
    for (int side = 0; side < 2 && condition->kind == EXPRESSION_COMPARE; side++) {
        key->column = condition->arguments[side];
        key->value = condition->arguments[1 - side];
        Comparison written = condition->compare.comparison;
        key->comparison = side == 0 ? written : comparison_mirror(written);
        if (may_be_indexed(key->column, slot) && is_fixed(planner, key->value, slot)) {
            return true;
        }
    }
    return false;
}

static bool match_list(Planner *planner, int slot, const Expression *condition, KeyCondition *key)
{
    key->column = condition->arguments[0];
    key->value = condition->arguments[1];
    key->is_list = true;
    return !condition->compare.needs_all && condition->compare.comparison == COMPARE_EQUAL &&
           may_be_indexed(key->column, slot) && is_fixed(planner, key->value, slot);
}

/* `a = 1 OR a = 2` is a list too. */
static bool match_equalities(Planner *planner, int slot, const Expression *either,
                             KeyCondition *key)
{
    List values = {0};
    for (int i = 0; i < either->argument_count; i++) {
        KeyCondition arm = {0};
        if (!match_comparison(planner, slot, either->arguments[i], &arm) ||
            arm.comparison != COMPARE_EQUAL) {
            return false;
        }
        if (i == 0) {
            key->column = arm.column;
            key->value = arm.value;
        }
        if (!expression_equal(arm.column, key->column) ||
            arm.value->type.id != key->value->type.id) {
            return false;
        }
        list_append(planner->arena, &values, arm.value);
    }
    TypeId array_type = type_array_of(key->value->type.id);
    if (array_type == TYPE_INVALID) {
        return false;
    }
    const Expression *array =
        expression_of_list(planner->arena, EXPRESSION_ARRAY, type_plain(array_type), &values);
    key->value = expression_simplify(planner->backend, planner->arena, array, NULL);
    key->is_list = true;
    return true;
}

/* An index sorts NULL last, so IS NOT NULL asks for what is less than NULL. */
static bool match_test(Planner *planner, int slot, const Expression *condition, KeyCondition *key)
{
    bool is_negated = condition->kind == EXPRESSION_NOT;
    const Expression *test = is_negated ? condition->arguments[0] : condition;
    if (test->kind == EXPRESSION_IS_NULL) {
        key->column = test->arguments[0];
        key->comparison = is_negated ? COMPARE_LESS : COMPARE_EQUAL;
    } else if (test->kind != EXPRESSION_COLUMN) {
        return false;
    } else {
        key->column = test;
        key->value = expression_constant(planner->arena, type_plain(TYPE_BOOL),
                                         value_from_boolean(!is_negated));
    }
    return may_be_indexed(key->column, slot);
}

static bool match(Planner *planner, int slot, const Expression *condition, KeyCondition *key)
{
    switch (condition->kind) {
    case EXPRESSION_COMPARE:
        return match_comparison(planner, slot, condition, key);
    case EXPRESSION_COMPARE_ARRAY:
        return match_list(planner, slot, condition, key);
    case EXPRESSION_OR:
        return match_equalities(planner, slot, condition, key);
    default:
        return match_test(planner, slot, condition, key);
    }
}

List planner_key_conditions(Planner *planner, int slot, const List *conditions)
{
    List keys = {0};
    list_for_each (const Expression, condition, conditions) {
        KeyCondition key = {.condition = condition, .comparison = COMPARE_EQUAL};
        if (!match(planner, slot, condition, &key)) {
            continue;
        }
        TypeId type = key.value == NULL ? key.column->type.id : key.value->type.id;
        key.comparator =
            type_comparator(key.column->type.id, key.is_list ? type_element_of(type) : type);
        if (key.comparator != NULL) {
            list_append(planner->arena, &keys, arena_copy(planner->arena, &key, sizeof(key)));
        }
    }
    return keys;
}

ColumnFacts planner_column_facts(Planner *planner, int slot, const List *conditions)
{
    ColumnFacts facts = {0};
    List keys = planner_key_conditions(planner, slot, conditions);
    list_for_each (const KeyCondition, key, &keys) {
        if (key->column->kind != EXPRESSION_COLUMN || key->column->column.number < 0) {
            continue;
        }
        if (key->comparison == COMPARE_EQUAL && !key->is_list) {
            bitset_add(planner->arena, &facts.pinned, key->column->column.number);
        }
        if (key->value != NULL || key->comparison != COMPARE_EQUAL) {
            bitset_add(planner->arena, &facts.not_null, key->column->column.number);
        }
    }
    return facts;
}
