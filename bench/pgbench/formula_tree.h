/* formula_tree.h: what the parser of formulas hands to their evaluator. */
#pragma once

#include "bench/pgbench/formula.h"

typedef enum Operation {
    OPERATION_CONSTANT,
    OPERATION_VARIABLE,
    OPERATION_CASE, /* condition, then, else */
    OPERATION_OR,
    OPERATION_AND,
    OPERATION_EQUAL,
    OPERATION_NOT_EQUAL,
    OPERATION_LESS,
    OPERATION_LESS_OR_EQUAL,
    OPERATION_GREATER,
    OPERATION_GREATER_OR_EQUAL,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_MODULO,
    OPERATION_LEAST,
    OPERATION_GREATEST,
    OPERATION_ABS,
    OPERATION_INT,
    OPERATION_DOUBLE,
    OPERATION_SQRT,
    OPERATION_RANDOM,
    OPERATION_RANDOM_EXPONENTIAL,
    OPERATION_RANDOM_GAUSSIAN,
} Operation;

enum {
    MOST_OPERANDS = 3
};

struct Formula {
    Operation operation;
    Number constant;
    Variable *variable;
    const Formula *operands[MOST_OPERANDS];
};
