/*
 * program.h: expressions compiled into a flat list of steps. In PostgreSQL: execExpr.c and
 * execExprInterp.c. A program holds its own intermediate values, so unlike a tree it cannot be
 * shared between executions, and has to be compiled for each.
 */
#pragma once

#include "engine/expression/expression.h"

Program *program_create(Backend *backend, Arena *arena);

/* Appends the steps that compute one output. Counts: expression_nodes_compiled. */
void program_add_output(Program *program, const Expression *tree, int place);

/* Stores each output at its place. They may borrow as the result of expression_evaluate does. */
void program_run(const Program *program, Evaluation *evaluation, Value *outputs);

/* A node that has the tree's value, and computes it by a program of its own. */
const Expression *program_compile_expression(Backend *backend, Arena *arena,
                                             const Expression *tree);
