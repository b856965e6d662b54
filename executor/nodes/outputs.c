/* outputs.c: the nodes that shape a query's result: select list, DISTINCT and LIMIT. */
#include "executor/nodes/node.h"
#include "executor/nodes/row_table.h"

typedef struct Project {
    Node node;
    Value *values;
} Project;

static void start_project(Node *node)
{
    ((Project *)node)->values = node_create_row(node);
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

const NodeMethods PROJECT_METHODS = {
    .size = sizeof(Project), .start = start_project, .next = next_project};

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

const NodeMethods DISTINCT_METHODS = {
    .size = sizeof(Distinct), .rewind = rewind_distinct, .next = next_distinct};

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

/* In PostgreSQL: ExecSetTupleBound. It goes no further than a node that may drop rows. */
static void announce_limit(const Limit *limit)
{
    Node *input = limit->node.input;
    if (input->plan->kind == NODE_PROJECT && input->plan->filter.count == 0) {
        input = input->input;
    }
    int64_t wanted;
    bool overflows = __builtin_add_overflow(limit->to_skip, limit->to_yield, &wanted);
    input->rows_wanted = overflows || input->plan->filter.count > 0 ? 0 : wanted;
}

/* Under LIMIT 0 nothing below may be evaluated, so the input is not even rewound. */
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
        announce_limit(limit);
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

const NodeMethods LIMIT_METHODS = {
    .size = sizeof(Limit), .rewind = rewind_limit, .next = next_limit, .rewinds_input = true};
