/* procedure.h: the PL/pgSQL of a DO block, as a tree of steps. In PostgreSQL: plpgsql.h. */
#pragma once

#include "planner/parse/parse.h"

enum {
    PROCEDURE_MAX_DEPTH = 32, /* Of blocks, loops and IFs, and of DO inside DO. */
    VARIABLE_FOUND = 0,       /* The number of that variable. */
};

/* SQL inside a step. An expression is given as a SELECT of it. */
typedef struct Embedded {
    const char *sql;
    int number; /* Below Procedure.embedded_count. */
} Embedded;

typedef struct Variable {
    const char *name;
    const char *label; /* Of its block or loop, or NULL. */
    int number;
    const Embedded *type;    /* A NULL of its type. A record has none. */
    const Embedded *initial; /* Optional. */
    bool is_not_null;
} Variable;

typedef enum DoStepKind {
    STEP_BLOCK,       /* variables, body */
    STEP_ASSIGN,      /* targets, query */
    STEP_IF,          /* condition, body, otherwise */
    STEP_LOOP,        /* condition for WHILE, body */
    STEP_FOR_NUMBERS, /* variables, arguments (first, last and any step), body */
    STEP_FOR_ROWS,    /* targets, query, body */
    STEP_FOREACH,     /* targets, query, body */
    STEP_EXIT,        /* condition; label is that of what it leaves */
    STEP_CONTINUE,    /* The same. */
    STEP_RETURN,
    STEP_QUERY, /* query, targets for INTO */
    STEP_PERFORM,
    STEP_ROW_COUNT, /* targets */
    STEP_RAISE,     /* message, arguments, options */
    STEP_ASSERT,    /* condition, query for the message */
} DoStepKind;

/* After USING in RAISE, as the library numbers them. */
typedef enum RaiseOption {
    RAISE_CODE,
    RAISE_MESSAGE,
    RAISE_DETAIL,
    RAISE_HINT,
    RAISE_OPTION_COUNT,
} RaiseOption;

typedef struct DoStep {
    DoStepKind kind;
    int line;
    const char *label;
    List variables; /* Variable: those that it declares. */
    List targets;   /* Variable: those that it assigns to. */
    const Embedded *condition;
    const Embedded *query;
    List arguments;  /* Embedded */
    List body;       /* DoStep */
    List otherwise;  /* DoStep. An ELSIF is an IF in here. */
    bool is_dynamic; /* EXECUTE: `query` gives the text, and `arguments` the parameters. */
    bool is_strict;
    bool is_reverse;

    Severity severity;
    const char *sqlstate;
    const char *message;
    const Embedded *options[RAISE_OPTION_COUNT];
} DoStep;

typedef struct Procedure {
    const DoStep *block;
    const Variable *variables;
    int variable_count;
    int embedded_count;
} Procedure;

/* Of a DO statement. Raises on a syntax error, and 0A000 for anything that the tree cannot hold. */
Procedure procedure_parse(Backend *backend, Arena *arena, const PgQuery__Node *statement);
