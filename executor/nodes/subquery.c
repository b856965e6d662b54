#include "executor/nodes/subquery.h"

#include "engine/expression/tree.h"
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

static Value run_scalar(Node *node, Arena *arena)
{
    node_rewind(node);
    if (!node_next(node)) {
        return value_null();
    }
    Value value = value_copy(arena, node->execution->slots[node->plan->slot][0]);
    if (node_next(node)) {
        error_raise(node->execution->backend, SQLSTATE_CARDINALITY_VIOLATION,
                    "more than one row returned by a subquery used as an expression");
    }
    return value;
}

static Value run_exists(Node *node)
{
    node_rewind(node);
    return value_from_boolean(node_next(node));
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

static bool reads_slot(const Expression *node, void *slot)
{
    return node->kind == EXPRESSION_COLUMN && node->column.slot == *(const int *)slot;
}

/* "= ANY" and "<> ALL" both ask whether the left value is among the rows. */
static bool is_membership_test(const Expression *expression, int slot)
{
    const Expression *test = expression->arguments[0];
    Comparison wanted =
        expression->subquery.kind == SUBQUERY_ANY ? COMPARE_EQUAL : COMPARE_NOT_EQUAL;
    return test->kind == EXPRESSION_COMPARE && test->compare.comparison == wanted &&
           !expression_visit(test->arguments[0], reads_slot, &slot) &&
           type_hashes_alike(test->arguments[0]->type.id, test->arguments[1]->type.id);
}

static void hash_rows(Subquery *subquery, const Expression *test)
{
    Node *node = subquery->node;
    List sought = {(void **)&test->arguments[0], 1, 1};
    List stored = {(void **)&test->arguments[1], 1, 1};
    subquery->hashed = row_table_create(node->execution->arena, &stored, &sought);
    while (node_next(node)) {
        Value value = node_evaluate(node, test->arguments[1]);
        subquery->has_null |= value.is_null;
        if (!value.is_null) {
            row_table_enter(subquery->hashed, &value);
        }
    }
}

static void keep_rows(Subquery *subquery, const Expression *expression)
{
    Node *node = subquery->node;
    Arena *arena = node->execution->arena;
    node_rewind(node);
    if (is_membership_test(expression, node->plan->slot)) {
        hash_rows(subquery, expression->arguments[0]);
        return;
    }
    while (node_next(node)) {
        list_append(arena, &subquery->rows,
                    saved_row_create(node->execution, arena, &node->plan->slots));
    }
}

static Value evaluate_quantified(Subquery *subquery, const Expression *expression,
                                 Evaluation *evaluation)
{
    if (!bitset_is_empty(&subquery->node->plan->reads)) {
        return test_fresh_rows(subquery->node, expression, evaluation);
    }
    if (!subquery->has_run) {
        keep_rows(subquery, expression);
        subquery->has_run = true;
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

    Node *node = subquery->node;
    if (!subquery->has_run) {
        subquery->has_run = bitset_is_empty(&node->plan->reads);
        Arena *arena = subquery->has_run ? execution->arena : evaluation->arena;
        subquery->result = kind == SUBQUERY_SCALAR ? run_scalar(node, arena) : run_exists(node);
    }
    return subquery->result;
}
