/* scan_method.c: chooses the index for a leaf by rule: the one whose key is pinned the most. */
#include "engine/expression/tree.h"
#include "planner/plan/planner.h"

/* Whether it is one of the slot's own columns, or something that an index could compute. */
static bool may_be_indexed(const Expression *operand, int slot)
{
    if (operand->kind == EXPRESSION_COLUMN) {
        return operand->column.slot == slot && operand->column.number >= 0;
    }
    return operand->argument_count > 0;
}

static const KeyCondition *as_key_condition(Planner *planner, int slot, const Expression *condition,
                                            int column_side)
{
    const Expression *column = condition->arguments[column_side];
    const Expression *value = condition->arguments[1 - column_side];
    if (!may_be_indexed(column, slot)) {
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

/* One leaf of a scan, for which an index is being chosen. */
typedef struct Choice {
    Planner *planner;
    const Source *source;
    const Relation *leaf;
    const List *conditions;
    List keys; /* KeyCondition */
} Choice;

/* An index's expression or predicate, as the scan's conditions would have it. */
static const Expression *as_in_scan(const Choice *choice, const Expression *own)
{
    Arena *arena = choice->planner->arena;
    const int *to_named = relation_column_map(arena, choice->source->table, choice->leaf);
    return expression_relocate(arena, own, choice->source->slot, to_named);
}

static bool is_leaf_column(const ScanMethod *method, const Expression *operand, int leaf_column)
{
    if (operand->kind != EXPRESSION_COLUMN) {
        return false;
    }
    int column = operand->column.number;
    return (method->from_leaf == NULL ? column : method->from_leaf[column]) == leaf_column;
}

/* Sorts the conditions on one part of a key into the method. Returns its equality, if it has one.
 */
static const KeyCondition *match_column(const Choice *choice, ScanMethod *method,
                                        const KeyColumn *part)
{
    const Expression *computed =
        part->expression == NULL ? NULL : as_in_scan(choice, part->expression);
    list_for_each (const KeyCondition, key, &choice->keys) {
        if (computed != NULL ? !expression_equal(key->column, computed)
                             : !is_leaf_column(method, key->column, part->column)) {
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
static int match_index(const Choice *choice, ScanMethod *method, const KeyLayout *layout)
{
    for (int i = 0; i < layout->column_count; i++) {
        const KeyCondition *equality = match_column(choice, method, &layout->columns[i]);
        if (equality == NULL) {
            int limits = (method->lower != NULL) + (method->upper != NULL);
            return 4 * i + (method->any_of != NULL ? 3 : limits);
        }
        list_append(choice->planner->arena, &method->equalities, equality);
    }
    return layout->is_unique ? INT32_MAX : 4 * layout->column_count;
}

/* A partial index serves only a scan that wants none of the rows which it leaves out. */
static bool covers_scan(const Choice *choice, const KeyLayout *layout)
{
    return layout->predicate == NULL ||
           expression_is_implied(choice->planner->backend, choice->conditions,
                                 as_in_scan(choice, layout->predicate));
}

/* A partial index wins a tie, and is worth reading whole even if no condition narrows it. */
static ScanMethod choose_index(const Choice *choice, ScanMethod sequential)
{
    ScanMethod best = sequential;
    int64_t best_score = 0;
    for (int i = 0; i < choice->leaf->index_count; i++) {
        const KeyLayout *layout = choice->leaf->indexes[i].tree.key;
        if (!covers_scan(choice, layout)) {
            continue;
        }
        ScanMethod candidate = {.from_leaf = sequential.from_leaf, .index = i};
        int64_t score = 2 * (int64_t)match_index(choice, &candidate, layout);
        bool can_hash = sequential.equalities.count > 0;
        score += layout->predicate != NULL && (score > 0 || !can_hash);
        if (score > best_score) {
            best = candidate;
            best_score = score;
        }
    }
    return best;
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
            key->column->kind == EXPRESSION_COLUMN && !bitset_is_empty(&reads) &&
            type_hashes_alike(key->column->type.id, key->value->type.id)) {
            list_append(planner->arena, &method->equalities, key);
        }
    }
}

const ScanMethod *planner_choose_scan_method(Planner *planner, const Source *source,
                                             const Relation *leaf, const List *conditions)
{
    Choice choice = {planner, source, leaf, conditions,
                     find_key_conditions(planner, source->slot, conditions)};
    ScanMethod sequential = {
        .from_leaf = relation_column_map(planner->arena, leaf, source->table),
        .index = NO_INDEX,
    };
    find_hash_keys(planner, &sequential, &choice.keys);
    ScanMethod best = choose_index(&choice, sequential);
    list_for_each (const Expression, condition, conditions) {
        if (best.index == NO_INDEX || !index_settles(&best, condition)) {
            list_append(planner->arena, &best.filter, condition);
        }
    }
    return arena_copy(planner->arena, &best, sizeof(best));
}
