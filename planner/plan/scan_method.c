/*
 * scan_method.c: chooses the index for a leaf by rule: the one whose key is pinned the most, and
 * among nearly equal ones, one that gives the scan's order. An OR can take an index for each arm.
 */
#include "engine/expression/tree.h"
#include "planner/plan/planner.h"

/* An order that a LIMIT will cut short is worth more than one limit on a column, but not two. */
enum {
    RANK_FOR_PARTIAL_INDEX = 1,
    RANK_FOR_ORDER = 2,
    RANK_PER_SCORE = 4,
    RANK_FOR_LIMITED_ORDER = 6,
};

/* Each arm of an OR is planned with all the other conditions, so the work grows as their square. */
enum {
    MAX_CONDITIONS_TO_SPLIT = 32
};

typedef struct MethodSearch {
    Planner *planner;
    int slot;
    const Index *indexes;
    int index_count;
    const int *from_leaf;
    const int *to_named;    /* The other way round. */
    const ScanOrder *order; /* May be NULL. */
} MethodSearch;

static ScanMethod choose(const MethodSearch *search, const List *conditions, int first_to_split);

/* One part of an index's key, as the scan's conditions would have it. */
static const Expression *key_part(const MethodSearch *search, const KeyLayout *layout, int place)
{
    Arena *arena = search->planner->arena;
    const KeyColumn *part = &layout->columns[place];
    if (part->expression != NULL) {
        return expression_relocate(arena, part->expression, search->slot, search->to_named);
    }
    int number = search->to_named == NULL ? part->column : search->to_named[part->column];
    return expression_column(arena, type_plain(part->type), search->slot, number);
}

static const KeyCondition *find_equality(const List *keys, const Expression *column)
{
    list_for_each (const KeyCondition, key, keys) {
        if (key->comparison == COMPARE_EQUAL && !key->is_list &&
            expression_equal(key->column, column)) {
            return key;
        }
    }
    return NULL;
}

/* Takes a list or limits for the column after the equalities, and returns what they score. */
static int match_last_column(ScanMethod *method, const List *keys, const Expression *column)
{
    const KeyCondition *not_null = NULL;
    list_for_each (const KeyCondition, key, keys) {
        if (!expression_equal(key->column, column)) {
            continue;
        }
        if (key->is_list) {
            method->any_of = key;
        } else if (key->value == NULL) {
            not_null = key;
        } else if (key->comparison < COMPARE_EQUAL) {
            method->upper = key;
        } else if (key->comparison != COMPARE_NOT_EQUAL) {
            method->lower = key;
        }
    }
    if (method->any_of != NULL) {
        method->lower = method->upper = NULL;
        return SCORE_PER_EQUALITY - 1;
    }
    int score = (method->lower != NULL) + (method->upper != NULL);
    if (method->upper == NULL) {
        method->upper = not_null;
    }
    return score;
}

/* Fills in what the index can use, and returns its score. */
static int match_index(const MethodSearch *search, ScanMethod *method, const Index *index,
                       const List *keys)
{
    const KeyLayout *layout = index->tree.key;
    bool is_unique = layout->is_unique && index->is_valid;
    for (int i = 0; i < layout->column_count; i++) {
        const Expression *column = key_part(search, layout, i);
        const KeyCondition *equality = find_equality(keys, column);
        if (equality == NULL) {
            int last = match_last_column(method, keys, column);
            bool is_whole = is_unique && method->any_of != NULL && i == layout->column_count - 1;
            return is_whole ? SCORE_UNIQUE_LIST : SCORE_PER_EQUALITY * i + last;
        }
        is_unique &= equality->value != NULL;
        list_append(search->planner->arena, &method->equalities, equality);
    }
    return is_unique ? SCORE_UNIQUE : SCORE_PER_EQUALITY * layout->column_count;
}

/* Sets the direction if the index gives the order. Pinned columns count in neither of the two. */
static bool match_order(const MethodSearch *search, ScanMethod *method, const KeyLayout *layout,
                        const List *keys)
{
    int next = 0;
    bool has_direction = false;
    list_for_each (const SortKey, key, &search->order->keys) {
        if (find_equality(keys, key->expression) != NULL) {
            continue;
        }
        while (next < layout->column_count &&
               find_equality(keys, key_part(search, layout, next)) != NULL) {
            next++;
        }
        if (next == layout->column_count ||
            !expression_equal(key_part(search, layout, next++), key->expression) ||
            key->nulls_first != key->is_descending ||
            (has_direction && key->is_descending != method->is_backward)) {
            return false;
        }
        method->is_backward = key->is_descending;
        has_direction = true;
    }
    return true;
}

/* Without a LIMIT, to filter a whole table and sort what is left beats walking a whole index. */
static int rank_of(const MethodSearch *search, const ScanMethod *method, bool has_conditions)
{
    int rank = RANK_PER_SCORE * method->score;
    if (search->order == NULL || method->sorts) {
        return rank;
    }
    if (search->order->is_limited) {
        return rank + RANK_FOR_LIMITED_ORDER;
    }
    return method->score > 0 || !has_conditions ? rank + RANK_FOR_ORDER : rank;
}

/* A partial index serves only a scan that wants none of the rows which it leaves out. */
static bool covers_scan(const MethodSearch *search, const KeyLayout *layout, const List *conditions)
{
    Planner *planner = search->planner;
    return layout->predicate == NULL ||
           expression_is_implied(planner->backend, conditions,
                                 expression_relocate(planner->arena, layout->predicate,
                                                     search->slot, search->to_named));
}

static List find_hash_keys(Planner *planner, const List *keys)
{
    List equalities = {0};
    list_for_each (const KeyCondition, key, keys) {
        if (!planner_is_equality(key->condition)) {
            continue;
        }
        Bitset reads = planner_slots_read(planner, key->value);
        if (key->column->kind == EXPRESSION_COLUMN && !bitset_is_empty(&reads) &&
            type_hashes_alike(key->column->type.id, key->value->type.id)) {
            list_append(planner->arena, &equalities, key);
        }
    }
    return equalities;
}

/* A partial index wins a tie, and is worth reading whole unless the leaf can be hashed instead. */
static ScanMethod choose_index(const MethodSearch *search, const List *conditions, const List *keys)
{
    ScanMethod best = {
        .from_leaf = search->from_leaf,
        .index = NO_INDEX,
        .equalities = find_hash_keys(search->planner, keys),
        .sorts = search->order != NULL,
    };
    int best_rank = best.equalities.count > 0 ? RANK_FOR_PARTIAL_INDEX : 0;
    for (int i = 0; i < search->index_count; i++) {
        const KeyLayout *layout = search->indexes[i].tree.key;
        if (!covers_scan(search, layout, conditions)) {
            continue;
        }
        ScanMethod candidate = {.from_leaf = search->from_leaf, .index = i};
        candidate.score = match_index(search, &candidate, &search->indexes[i], keys);
        candidate.sorts = search->order != NULL && !match_order(search, &candidate, layout, keys);
        int rank = rank_of(search, &candidate, conditions->count > 0) +
                   (layout->predicate != NULL ? RANK_FOR_PARTIAL_INDEX : 0);
        if (rank > best_rank) {
            best = candidate;
            best_rank = rank;
        }
    }
    return best;
}

static bool is_from(const KeyCondition *key, const Expression *condition)
{
    return key != NULL && key->condition == condition;
}

static bool has_key_from(const List *keys, const Expression *condition)
{
    list_for_each (const KeyCondition, key, keys) {
        if (is_from(key, condition)) {
            return true;
        }
    }
    return false;
}

static bool index_settles(const ScanMethod *method, const Expression *condition)
{
    return has_key_from(&method->equalities, condition) || is_from(method->any_of, condition) ||
           is_from(method->lower, condition) || is_from(method->upper, condition);
}

/* Adds a scan for the rows that satisfy `arm` and the other conditions, or one for each of its. */
static void add_arm(const MethodSearch *search, ScanMethod *method, const Expression *arm)
{
    Arena *arena = search->planner->arena;
    List own = {0};
    for (int i = 0; i < (arm->kind == EXPRESSION_AND ? arm->argument_count : 1); i++) {
        list_append(arena, &own, arm->kind == EXPRESSION_AND ? arm->arguments[i] : arm);
    }
    List conditions = {0};
    list_append_all(arena, &conditions, &method->filter);
    list_append_all(arena, &conditions, &own);
    int first_new = method->arms.count;
    ScanMethod chosen = choose(search, &conditions, method->filter.count);
    method->score = chosen.score < method->score ? chosen.score : method->score;
    method->sorts |= chosen.sorts;
    if (chosen.arms.count > 0) {
        list_append_all(arena, &method->arms, &chosen.arms);
    } else {
        list_append(arena, &method->arms, arena_copy(arena, &chosen, sizeof(chosen)));
    }
    for (int i = first_new; i < method->arms.count; i++) {
        ScanMethod *added = method->arms.items[i];
        list_append_all(arena, &added->arm_conditions, &own);
    }
}

/* Scores what its worst arm does. */
static ScanMethod split_or(const MethodSearch *search, const List *conditions,
                           const Expression *either)
{
    ScanMethod method = {
        .from_leaf = search->from_leaf, .index = NO_INDEX, .score = SCORE_UNIQUE_LIST};
    list_for_each (const Expression, condition, conditions) {
        if (condition != either) {
            list_append(search->planner->arena, &method.filter, condition);
        }
    }
    for (int i = 0; i < either->argument_count && method.score > 0; i++) {
        add_arm(search, &method, either->arguments[i]);
    }
    return method;
}

/* Of the ORs, only those from `first_to_split` on are tried, or each would split the others. */
static ScanMethod choose(const MethodSearch *search, const List *conditions, int first_to_split)
{
    Planner *planner = search->planner;
    backend_check_stack(planner->backend);
    backend_check_interrupts(planner->backend);
    List keys = planner_key_conditions(planner, search->slot, conditions);
    ScanMethod best = choose_index(search, conditions, &keys);
    list_for_each (const Expression, condition, conditions) {
        if (best.index == NO_INDEX || !index_settles(&best, condition)) {
            list_append(planner->arena, &best.filter, condition);
        }
    }

    bool may_split = search->index_count > 0 && conditions->count <= MAX_CONDITIONS_TO_SPLIT;
    for (int i = first_to_split; may_split && i < conditions->count; i++) {
        const Expression *condition = conditions->items[i];
        if (condition->kind != EXPRESSION_OR || has_key_from(&keys, condition) ||
            planner_is_volatile(planner, condition)) {
            continue;
        }
        ScanMethod split = split_or(search, conditions, condition);
        if (split.score > 0 && rank_of(search, &split, true) > rank_of(search, &best, true)) {
            best = split;
        }
    }
    return best;
}

static const KeyCondition *find_tid_key(const MethodSearch *search, const List *conditions)
{
    List keys = planner_key_conditions(search->planner, search->slot, conditions);
    list_for_each (const KeyCondition, key, &keys) {
        if (key->column->kind == EXPRESSION_COLUMN && key->column->column.number == COLUMN_ROW_ID &&
            key->comparison == COMPARE_EQUAL && key->value != NULL) {
            return key;
        }
    }
    return NULL;
}

static ScanMethod fetch_by_tid(const MethodSearch *search, const List *conditions,
                               const KeyCondition *key)
{
    ScanMethod method = {
        .from_leaf = search->from_leaf,
        .index = NO_INDEX,
        .by_tid = key,
        .sorts = search->order != NULL,
        .score = SCORE_UNIQUE_LIST,
    };
    list_for_each (const Expression, condition, conditions) {
        if (!is_from(key, condition)) {
            list_append(search->planner->arena, &method.filter, condition);
        }
    }
    return method;
}

const ScanMethod *planner_choose_scan_method(Planner *planner, const Source *source,
                                             const Relation *leaf, const List *conditions,
                                             const ScanOrder *order)
{
    MethodSearch search = {
        .planner = planner,
        .slot = source->slot,
        .indexes = leaf->indexes,
        .index_count = leaf->index_count,
        .from_leaf = relation_column_map(planner->arena, leaf, source->table),
        .to_named = relation_column_map(planner->arena, source->table, leaf),
        .order = order,
    };
    ScanMethod best = choose(&search, conditions, 0);
    const KeyCondition *tid = best.score == SCORE_UNIQUE ? NULL : find_tid_key(&search, conditions);
    if (tid != NULL) {
        best = fetch_by_tid(&search, conditions, tid);
    }
    return arena_copy(planner->arena, &best, sizeof(best));
}

int planner_score_partition_key(Planner *planner, const Source *source, const List *conditions)
{
    const PartitionKey *key = source->table->partition_key;
    KeyLayout *layout = arena_allocate_zeroed(
        planner->arena, sizeof(KeyLayout) + key->column_count * sizeof(KeyColumn));
    layout->column_count = key->column_count;
    for (int i = 0; i < key->column_count; i++) {
        layout->columns[i].column = key->columns[i];
        layout->columns[i].expression = partition_key_expression(key, i);
    }
    Index index = {.tree.key = layout};
    MethodSearch search = {
        .planner = planner, .slot = source->slot, .indexes = &index, .index_count = 1};
    return choose(&search, conditions, 0).score;
}
