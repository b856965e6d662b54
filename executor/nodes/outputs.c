/* outputs.c: the nodes that shape a query's result: select list, order, DISTINCT and LIMIT. */
#include "executor/nodes/row_table.h"
#include "executor/nodes/saved_row.h"
#include "executor/nodes/sorter.h"

typedef struct Project {
    Node node;
    Value *values;
} Project;

static void start_project(Node *node)
{
    ((Project *)node)->values = node_create_row(node->execution, node->plan->slot);
}

static bool next_project(Node *node)
{
    if (!node_next(node->input)) {
        return false;
    }
    Value *values = ((Project *)node)->values;
    node_evaluate_list(node, &node->plan->outputs, values);
    node->execution->slots[node->plan->slot] = values;
    return true;
}

const NodeMethods PROJECT_METHODS = {sizeof(Project), start_project, NULL, next_project};

typedef struct Sort {
    Node node;
    bool is_sorted;
    List entries;
    int next;
} Sort;

static void rewind_sort(Node *node)
{
    Sort *sort = (Sort *)node;
    sort->is_sorted = false;
    sort->entries = (List){0};
    sort->next = 0;
}

static bool next_sort(Node *node)
{
    Sort *sort = (Sort *)node;
    const Bitset *slots = &node->input->plan->slots;
    if (!sort->is_sorted) {
        while (node_next(node->input)) {
            sorter_add(node, &sort->entries, &node->plan->sort_keys,
                       saved_row_create(node->execution, node->pass_arena, slots));
        }
        sorter_sort(node->pass_arena, &sort->entries, &node->plan->sort_keys);
        sort->is_sorted = true;
    }
    if (sort->next == sort->entries.count) {
        return false;
    }
    const SortEntry *entry = sort->entries.items[sort->next++];
    saved_row_restore(node->execution, entry->row, slots);
    return true;
}

const NodeMethods SORT_METHODS = {sizeof(Sort), NULL, rewind_sort, next_sort};

typedef struct Distinct {
    Node node;
    RowTable *seen;
    Value *keys;
} Distinct;

static void rewind_distinct(Node *node)
{
    Distinct *distinct = (Distinct *)node;
    const List *keys = &node->plan->distinct;
    distinct->seen = row_table_create(node->pass_arena, keys, keys);
    distinct->keys = ARENA_NEW_ARRAY(node->pass_arena, Value, keys->count);
}

/* The first row with each key goes through, which after a sort is what DISTINCT ON asks for. */
static bool next_distinct(Node *node)
{
    Distinct *distinct = (Distinct *)node;
    while (node_next(node->input)) {
        node_evaluate_list(node, &node->plan->distinct, distinct->keys);
        List *earlier = row_table_enter(distinct->seen, distinct->keys);
        if (earlier->count == 0) {
            list_append(node->pass_arena, earlier, NULL);
            return true;
        }
    }
    return false;
}

const NodeMethods DISTINCT_METHODS = {sizeof(Distinct), NULL, rewind_distinct, next_distinct};

typedef struct Limit {
    Node node;
    int64_t to_skip;
    int64_t to_yield;
} Limit;

static int64_t evaluate_amount(Node *node, const Expression *amount, int64_t if_absent)
{
    Value value = amount == NULL ? value_null() : node_evaluate(node, amount);
    return value.is_null ? if_absent : value.integer;
}

static void rewind_limit(Node *node)
{
    Limit *limit = (Limit *)node;
    limit->to_skip = evaluate_amount(node, node->plan->limit.offset, 0);
    if (limit->to_skip < 0) {
        error_raise(node->execution->backend, SQLSTATE_INVALID_ROW_COUNT_IN_RESULT_OFFSET_CLAUSE,
                    "OFFSET must not be negative");
    }
    limit->to_yield = evaluate_amount(node, node->plan->limit.count, INT64_MAX);
    if (limit->to_yield < 0) {
        error_raise(node->execution->backend, SQLSTATE_INVALID_ROW_COUNT_IN_LIMIT_CLAUSE,
                    "LIMIT must not be negative");
    }
    if (limit->to_yield > 0) {
        node_rewind(node->input);
    }
}

static bool next_limit(Node *node)
{
    Limit *limit = (Limit *)node;
    if (limit->to_yield-- == 0) {
        return false;
    }
    for (; limit->to_skip > 0; limit->to_skip--) {
        if (!node_next(node->input)) {
            return false;
        }
    }
    return node_next(node->input);
}

const NodeMethods LIMIT_METHODS = {sizeof(Limit), NULL, rewind_limit, next_limit};
