#include "executor/nodes/subquery.h"

#include "engine/types/array.h"
#include "executor/nodes/saved_row.h"

void subquery_start_all(Execution *execution)
{
    int count = execution->plan->statement->subqueries.count;
    if (count > 0) {
        execution->subqueries = ARENA_NEW_ARRAY(execution->arena, Subquery, count);
    }
    for (int i = 0; i < count; i++) {
        if (execution->plan->subqueries[i] != NULL) {
            execution->subqueries[i].node = node_start(execution, execution->plan->subqueries[i]);
        }
    }
}

static void run_scalar(Subquery *subquery, Arena *arena)
{
    Node *node = subquery->node;
    Execution *execution = node->execution;
    int width = plan_source(execution->plan, node->plan->slot)->column_count;
    node_rewind(node);
    bool has_row = node_next(node);
    subquery->fields = ARENA_NEW_ARRAY(arena, Value, width);
    for (int i = 0; i < width; i++) {
        subquery->fields[i] =
            has_row ? value_copy(arena, execution->slots[node->plan->slot][i]) : value_null();
    }
    if (has_row && node_next(node)) {
        error_raise(execution->backend, SQLSTATE_CARDINALITY_VIOLATION,
                    "more than one row returned by a subquery used as an expression");
    }
}

/* ANY is true at the first true test and ALL false at the first false one. */
static bool settles(const Expression *expression, Evaluation *evaluation, Value *result)
{
    Value test = expression_evaluate(expression->arguments[0], evaluation);
    bool is_decisive =
        !test.is_null && value_is_true(test) == (expression->subquery.kind == SUBQUERY_ANY);
    if (test.is_null || is_decisive) {
        *result = test;
    }
    return is_decisive;
}

static Value result_for_no_rows(const Expression *expression)
{
    return value_from_boolean(expression->subquery.kind == SUBQUERY_ALL);
}

static Value test_fresh_rows(Node *node, const Expression *expression, Evaluation *evaluation)
{
    Value result = result_for_no_rows(expression);
    bool is_settled = false;
    node_rewind(node);
    while (!is_settled && node_next(node)) {
        is_settled = settles(expression, evaluation, &result);
    }
    return result;
}

static Value test_kept_rows(Subquery *subquery, const Expression *expression,
                            Evaluation *evaluation)
{
    Node *node = subquery->node;
    Value result = result_for_no_rows(expression);
    list_for_each (const SavedRow, row, &subquery->rows) {
        backend_check_interrupts(evaluation->backend);
        saved_row_restore(node->execution, row, &node->plan->slots);
        if (settles(expression, evaluation, &result)) {
            break;
        }
    }
    return result;
}

static Value test_hashed_rows(Subquery *subquery, const Expression *expression,
                              Evaluation *evaluation)
{
    Value result = result_for_no_rows(expression);
    if (subquery->node->rows == 0) {
        return result;
    }
    Value sought = expression_evaluate(expression->arguments[0]->arguments[0], evaluation);
    if (!sought.is_null && row_table_find(subquery->hashed, &sought) != NULL) {
        return value_from_boolean(!value_is_true(result));
    }
    return sought.is_null || subquery->has_null ? value_null() : result;
}

static void collect_members(Subquery *subquery, const Expression *member)
{
    if (subquery->has_run) {
        return;
    }
    Node *node = subquery->node;
    Arena *arena = node->execution->arena;
    Value *values = NULL;
    int count = 0;
    int capacity = 0;
    node_rewind(node);
    while (node_next(node)) {
        Value value = node_evaluate(node, member);
        subquery->has_null |= value.is_null;
        if (!value.is_null) {
            values = arena_grow_array(arena, values, count, &capacity, sizeof(Value));
            values[count++] = value_copy(arena, value);
        }
    }
    subquery->members = values;
    subquery->member_count = count;
    subquery->has_run = true;
}

static void hash_members(Subquery *subquery, const Expression *test)
{
    collect_members(subquery, test->arguments[1]);
    List sought = {(void **)&test->arguments[0], 1, 1};
    List stored = {(void **)&test->arguments[1], 1, 1};
    subquery->hashed = row_table_create(subquery->node->execution->arena, &stored, &sought);
    for (int i = 0; i < subquery->member_count; i++) {
        row_table_enter(subquery->hashed, &subquery->members[i]);
    }
}

static void keep_rows(Subquery *subquery)
{
    Node *node = subquery->node;
    Arena *arena = node->execution->arena;
    node_rewind(node);
    while (node_next(node)) {
        list_append(arena, &subquery->rows,
                    saved_row_create(node->execution, arena, &node->plan->slots));
    }
    subquery->has_run = true;
}

static Value evaluate_quantified(Subquery *subquery, const Expression *expression,
                                 Evaluation *evaluation)
{
    const PlanNode *plan = subquery->node->plan;
    if (!bitset_is_empty(&plan->reads)) {
        return test_fresh_rows(subquery->node, expression, evaluation);
    }
    if (subquery->hashed == NULL && plan_is_membership_test(expression, plan)) {
        hash_members(subquery, expression->arguments[0]);
    } else if (!subquery->has_run) {
        keep_rows(subquery);
    }
    return subquery->hashed != NULL ? test_hashed_rows(subquery, expression, evaluation)
                                    : test_kept_rows(subquery, expression, evaluation);
}

Value subquery_evaluate(const Expression *expression, Evaluation *evaluation)
{
    Execution *execution = ((Node *)evaluation)->execution;
    Subquery *subquery = &execution->subqueries[expression->subquery.number];
    SubqueryKind kind = expression->subquery.kind;
    backend_check_stack(execution->backend);
    if (kind == SUBQUERY_ANY || kind == SUBQUERY_ALL) {
        return evaluate_quantified(subquery, expression, evaluation);
    }
    if (kind == SUBQUERY_MEMBERS) {
        const Expression *member = expression->arguments[0];
        collect_members(subquery, member);
        return array_build(evaluation->arena, member->type.id, subquery->members,
                           subquery->member_count);
    }

    if (!subquery->has_run && expression->subquery.field == 0) {
        subquery->has_run = bitset_is_empty(&subquery->node->plan->reads);
        if (kind == SUBQUERY_SCALAR) {
            run_scalar(subquery, subquery->has_run ? execution->arena : evaluation->arena);
        } else {
            node_rewind(subquery->node);
            subquery->exists = value_from_boolean(node_next(subquery->node));
        }
    }
    return kind == SUBQUERY_SCALAR ? subquery->fields[expression->subquery.field]
                                   : subquery->exists;
}
