/*
 * node.h: the running form of a plan node, from which rows are pulled. In PostgreSQL: PlanState.
 *
 * A node is started once, after the snapshot is taken. Each pass over its rows begins with a rewind
 * and ends when `next` returns false, or when its reader loses interest. A row lasts until the next
 * call of either, so a node that holds rows back must copy them. Nothing ever ends a node: what it
 * holds belongs to the execution's arena.
 */
#pragma once

#include "executor/startup/execution.h"

typedef struct Node Node;

typedef struct NodeMethods {
    size_t size;                /* Of the node's own struct, which begins with a Node. */
    void (*start)(Node *node);  /* Once. May be NULL. */
    void (*rewind)(Node *node); /* Before each pass over its rows. May be NULL. */
    bool (*next)(Node *node);
    bool rewinds_input; /* It decides for itself when its input begins a pass, if ever. */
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

/* Room for a row of the node's own slot, for as long as the execution lasts. */
Value *node_create_row(Node *node);
void node_fill_with_nulls(Execution *execution, const Bitset *slots);

/* Both arrays are by slot. Copies where the rows are, and not their values. */
void node_copy_slots(const Value **to, const Value *const *from, const Bitset *slots);

#define PLAN_NODE(kind, methods, name) extern const NodeMethods methods;
#include "planner/plan/plan_nodes.def"
#undef PLAN_NODE
