/* scan_method.c: chooses the index for a leaf by rule: the one whose key is pinned the most. */
#include "planner/plan/planner.h"

static const KeyCondition *as_key_condition(Planner *planner, int slot, const Expression *condition,
                                            int column_side)
{
    const Expression *column = condition->arguments[column_side];
    const Expression *value = condition->arguments[1 - column_side];
    if (column->kind != EXPRESSION_COLUMN || column->column.slot != slot ||
        column->column.number < 0) {
        return NULL;
    }
    Bitset reads = planner_slots_read(planner, value);
    if (bitset_contains(&reads, slot) || planner_is_volatile(planner, value)) {
        return NULL;
    }

    Comparison comparison = condition->compare.comparison;
    bool is_list = condition->kind == EXPRESSION_COMPARE_ARRAY;
    KeyCondition key = {
        .condition = condition,
        .column = column,
        .value = value,
        .comparison = column_side == 0 ? comparison : comparison_mirror(comparison),
        .comparator = type_comparator(column->type.id,
                                      is_list ? type_element_of(value->type.id) : value->type.id),
    };
    return key.comparator == NULL ? NULL : arena_copy(planner->arena, &key, sizeof(key));
}

static bool is_equal_to_any(const Expression *condition)
{
    return condition->kind == EXPRESSION_COMPARE_ARRAY && !condition->compare.needs_all &&
           condition->compare.comparison == COMPARE_EQUAL;
}

static List find_key_conditions(Planner *planner, int slot, const List *conditions)
{
    List keys = {0};
    list_for_each (const Expression, condition, conditions) {
        const KeyCondition *key = NULL;
        if (condition->kind == EXPRESSION_COMPARE || is_equal_to_any(condition)) {
            key = as_key_condition(planner, slot, condition, 0);
        }
        if (key == NULL && condition->kind == EXPRESSION_COMPARE) {
            key = as_key_condition(planner, slot, condition, 1);
        }
        if (key != NULL) {
            list_append(planner->arena, &keys, key);
        }
    }
    return keys;
}

/* Sorts the conditions on one leaf column into the method. Returns its equality, if it has one. */
static const KeyCondition *match_column(ScanMethod *method, const List *keys, int leaf_column)
{
    list_for_each (const KeyCondition, key, keys) {
        int column = key->column->column.number;
        if ((method->from_leaf == NULL ? column : method->from_leaf[column]) != leaf_column) {
            continue;
        }
        if (key->condition->kind == EXPRESSION_COMPARE_ARRAY) {
            method->any_of = key;
        } else if (key->comparison == COMPARE_EQUAL) {
            method->any_of = method->lower = method->upper = NULL;
            return key;
        } else if (key->comparison < COMPARE_EQUAL) {
            method->upper = key;
        } else if (key->comparison != COMPARE_NOT_EQUAL) {
            method->lower = key;
        }
    }
    if (method->any_of != NULL) {
        method->lower = method->upper = NULL;
    }
    return NULL;
}

/* Fills in what the index can use, and returns a score that is 0 if that is nothing. */
static int match_index(Planner *planner, ScanMethod *method, const KeyLayout *layout,
                       const List *keys)
{
    for (int i = 0; i < layout->column_count; i++) {
        const KeyCondition *equality = match_column(method, keys, layout->columns[i].column);
        if (equality == NULL) {
            int limits = (method->lower != NULL) + (method->upper != NULL);
            return 4 * i + (method->any_of != NULL ? 3 : limits);
        }
        list_append(planner->arena, &method->equalities, equality);
    }
    return layout->is_unique ? INT32_MAX : 4 * layout->column_count;
}

static bool is_from(const KeyCondition *key, const Expression *condition)
{
    return key != NULL && key->condition == condition;
}

static bool index_settles(const ScanMethod *method, const Expression *condition)
{
    list_for_each (const KeyCondition, key, &method->equalities) {
        if (is_from(key, condition)) {
            return true;
        }
    }
    return is_from(method->any_of, condition) || is_from(method->lower, condition) ||
           is_from(method->upper, condition);
}

static void find_hash_keys(Planner *planner, ScanMethod *method, const List *keys)
{
    list_for_each (const KeyCondition, key, keys) {
        Bitset reads = planner_slots_read(planner, key->value);
        if (key->condition->kind == EXPRESSION_COMPARE && key->comparison == COMPARE_EQUAL &&
            !bitset_is_empty(&reads) &&
            type_hashes_alike(key->column->type.id, key->value->type.id)) {
            list_append(planner->arena, &method->equalities, key);
        }
    }
}

const ScanMethod *planner_choose_scan_method(Planner *planner, const Source *source,
                                             const Relation *leaf, const List *conditions)
{
    List keys = find_key_conditions(planner, source->slot, conditions);
    const int *from_leaf = relation_column_map(planner->arena, leaf, source->table);
    ScanMethod best = {.from_leaf = from_leaf, .index = NO_INDEX};
    int best_score = 0;
    for (int i = 0; i < leaf->index_count; i++) {
        ScanMethod candidate = {.from_leaf = from_leaf, .index = i};
        int score = match_index(planner, &candidate, leaf->indexes[i].tree.key, &keys);
        if (score > best_score) {
            best = candidate;
            best_score = score;
        }
    }

    list_for_each (const Expression, condition, conditions) {
        if (!index_settles(&best, condition)) {
            list_append(planner->arena, &best.filter, condition);
        }
    }
    if (best.index == NO_INDEX) {
        find_hash_keys(planner, &best, &keys);
    }
    return arena_copy(planner->arena, &best, sizeof(best));
}
