/*
 * expression.h: typed expression trees. A tree is read-only once built and is evaluated as it
 * stands, so any number of partitions and executions can share one.
 */
#pragma once

#include "engine/base/bitset.h"
#include "engine/base/list.h"
#include "engine/expression/function.h"

typedef enum ExpressionKind {
    EXPRESSION_CONSTANT,
    EXPRESSION_PARAMETER,
    EXPRESSION_COLUMN,
    EXPRESSION_FUNCTION,      /* Also operators other than comparisons, and casts. */
    EXPRESSION_COMPARE,       /* left, right */
    EXPRESSION_COMPARE_ARRAY, /* left, array: "op ANY", "op ALL" and IN lists */
    EXPRESSION_IS_DISTINCT,   /* left, right */
    EXPRESSION_AND,           /* any number of arguments, as for OR */
    EXPRESSION_OR,
    EXPRESSION_NOT, /* Also the negative forms of the IS tests. */
    EXPRESSION_IS_NULL,
    EXPRESSION_IS_TRUE,
    EXPRESSION_IS_FALSE,
    EXPRESSION_CASE, /* condition, result, ..., otherwise */
    EXPRESSION_LET,  /* value, body: evaluates `value` once, for the OPERANDs in `body` */
    EXPRESSION_OPERAND,
    EXPRESSION_COALESCE,
    EXPRESSION_ARRAY,
    EXPRESSION_SUBQUERY, /* ANY and ALL: one argument, the test of the subquery's output slot */
    EXPRESSION_PROGRAM,  /* Compiled for one execution, and only ever evaluated. */
} ExpressionKind;

typedef struct Program Program;

typedef enum Comparison {
    COMPARE_LESS,
    COMPARE_LESS_OR_EQUAL,
    COMPARE_EQUAL,
    COMPARE_GREATER_OR_EQUAL,
    COMPARE_GREATER,
    COMPARE_NOT_EQUAL,
} Comparison;

typedef enum SubqueryKind {
    SUBQUERY_SCALAR,
    SUBQUERY_EXISTS,
    SUBQUERY_ANY,
    SUBQUERY_ALL,
    SUBQUERY_MEMBERS, /* For pruning: the array of what an IN compares with, its one argument. */
} SubqueryKind;

/* Columns count from 0. A table's row has these before its first one. */
enum {
    COLUMN_TABLE_OID = -1,
    COLUMN_ROW_ID = -2,
    COLUMN_LEAF_ORDINAL = -3,
    SYSTEM_COLUMN_COUNT = 3,
};

struct Expression {
    ExpressionKind kind;
    Type type;
    int location; /* Byte offset in the SQL text, or -1. */
    int argument_count;
    const Expression **arguments;
    union {
        Value constant;
        int parameter; /* $1 is 0. */
        struct {
            int slot; /* Whose current row: see Evaluation. A stored CHECK uses slot 0. */
            int number;
        } column;
        const Function *function;
        const Program *program;
        struct {
            Comparison comparison;
            Comparator comparator;
            bool needs_all; /* For an array: ALL rather than ANY. */
            bool is_sorted; /* The array is a constant in order, with its NULLs last. */
        } compare;
        struct {
            SubqueryKind kind;
            int number; /* Its place among the statement's subqueries. */
            int field;  /* Of a scalar one's row. Field 0 runs it, and so is evaluated first. */
        } subquery;
    };
};

typedef struct Evaluation Evaluation;

/* What an expression reads. */
struct Evaluation {
    Backend *backend;
    Arena *arena; /* For results. The executor resets it between rows. */
    const Value *parameters;
    const Value **slots; /* The current row of each FROM item in the statement. */
    Value operand;
    Value (*evaluate_subquery)(const Expression *subquery, Evaluation *evaluation);
};

/* The result may borrow from a row, a parameter, the tree or evaluation->arena. */
Value expression_evaluate(const Expression *expression, Evaluation *evaluation);

/* Whether every expression in the list is true. Stops at the first that is not. */
bool expression_all_true(const List *conditions, Evaluation *evaluation);

/* A node with room for its arguments, which the caller fills in. */
Expression *expression_new(Arena *arena, ExpressionKind kind, Type type, int argument_count);
Expression *expression_constant(Arena *arena, Type type, Value value);
Expression *expression_column(Arena *arena, Type type, int slot, int number);

/* A node of a kind that has one argument, or two, and no other field. */
Expression *expression_unary(Arena *arena, ExpressionKind kind, Type type, const Expression *only);
Expression *expression_binary(Arena *arena, ExpressionKind kind, Type type, const Expression *left,
                              const Expression *right);

/* The same with any number of arguments. */
Expression *expression_of_list(Arena *arena, ExpressionKind kind, Type type, const List *arguments);

/* A copy of one node, with its own array of the same arguments. */
Expression *expression_copy_node(Arena *arena, const Expression *node);

/* The two types must have a type_comparator. */
Expression *expression_compare(Arena *arena, Comparison comparison, const Expression *left,
                               const Expression *right);

/* The comparison with its sides exchanged, and its opposite. */
Comparison comparison_mirror(Comparison comparison);
Comparison comparison_negate(Comparison comparison);

/* Between a comparison and its operator. The second returns false for any other operator. */
const char *comparison_symbol(Comparison comparison);
bool comparison_from_symbol(const char *symbol, Comparison *comparison);

/* Whether a comparator's result satisfies the comparison. */
bool comparison_holds(Comparison comparison, int order);
