/* node.h: the running form of a plan node, from which rows are pulled. In PostgreSQL: PlanState. */
#pragma once

#include "executor/startup/execution.h"

typedef struct Node Node;

typedef struct NodeMethods {
    size_t size;                /* Of the node's own struct, which begins with a Node. */
    void (*start)(Node *node);  /* Once. May be NULL. */
    void (*rewind)(Node *node); /* Before each pass over its rows. May be NULL. */
    bool (*next)(Node *node);
} NodeMethods;

struct Node {
    Evaluation evaluation; /* First, so that a subquery finds the node. Its arena lasts one row. */
    Execution *execution;
    const PlanNode *plan;
    const NodeMethods *methods;
    Node *input;
    Node *inner;
    Node **branches;
    Arena *pass_arena;   /* Reset by each rewind. */
    int64_t rows_wanted; /* If not 0, no more than so many will be asked for in this pass. */

    uint64_t passes;
    uint64_t rows;
    uint64_t rows_filtered;
};

/* A node that can evaluate expressions, but is not started. */
Node *node_create(Execution *execution, const PlanNode *plan);

/* Starts the node and those below it, which opens their relations. */
Node *node_start(Execution *execution, const PlanNode *plan);

/* Begins a pass, over this node and its input, with the outer rows as they now are. */
void node_rewind(Node *node);

/* Points the node's slots at its next row. Not to be called again once it has returned false. */
bool node_next(Node *node);

static inline Value node_evaluate(Node *node, const Expression *expression)
{
    return expression_evaluate(expression, &node->evaluation);
}

/* The same for a value that must last for the whole pass. */
Value node_evaluate_for_pass(Node *node, const Expression *expression);

/* Returns whether none of the values is NULL. */
bool node_evaluate_list(Node *node, const List *expressions, Value *values);

/* Whether the current rows satisfy the conditions. If not, it frees the node's row memory. */
bool node_accepts(Node *node, const List *conditions);

/* As execution_create_row, for as long as the execution lasts. */
Value *node_create_row(Execution *execution, int slot);
void node_fill_with_nulls(Execution *execution, const Bitset *slots);

/* Both arrays are by slot. Copies where the rows are, and not their values. */
void node_copy_slots(const Value **to, const Value *const *from, const Bitset *slots);

extern const NodeMethods ONE_ROW_METHODS;
extern const NodeMethods TABLE_SCAN_METHODS;
extern const NodeMethods FUNCTION_SCAN_METHODS;
extern const NodeMethods VALUES_METHODS;
extern const NodeMethods WITH_SCAN_METHODS;
extern const NodeMethods DRAIN_METHODS;
extern const NodeMethods UNION_ALL_METHODS;
extern const NodeMethods JOIN_METHODS;
extern const NodeMethods AGGREGATE_METHODS;
extern const NodeMethods PROJECT_METHODS;
extern const NodeMethods SORT_METHODS;
extern const NodeMethods DISTINCT_METHODS;
extern const NodeMethods LOCK_ROWS_METHODS;
extern const NodeMethods LIMIT_METHODS;
extern const NodeMethods MATERIAL_METHODS;
extern const NodeMethods MODIFY_METHODS;
