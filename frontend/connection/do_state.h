/* do_state.h: the variables of a running DO block, and the statements that read them. */
#pragma once

#include "frontend/connection/portal.h"
#include "planner/parse/procedure.h"

typedef void (*UtilityRunner)(ExeclabPortal *portal);

typedef struct DoState {
    ExeclabConnection *connection;
    Backend *backend;
    UtilityRunner run_utility;
    Arena *arena;                /* Lasts as long as the block. */
    List in_scope;               /* Variable, the innermost last. */
    struct Contents *contents;   /* By a variable's number. */
    struct KeptStatement *kept;  /* By an Embedded's number. */
    uint64_t record_shape_count; /* Goes up when a record gets other fields. */
} DoState;

typedef struct TypedValue {
    Type type;
    Value value;
} TypedValue;

/* What a statement gave. */
typedef struct ResultRows {
    const ExeclabColumn *columns;
    int column_count; /* -1 if it returns no rows. */
    List rows;        /* Arrays of Value. */
    uint64_t count;   /* As in the command's tag. */
    bool is_plannable;
    bool is_select;
} ResultRows;

/* Where a statement's rows go, and how many. A SELECT stops there unless `runs_to_end`. */
typedef struct RowSink {
    Arena *arena;
    int limit;
    bool runs_to_end;
} RowSink;

/* Fills in the rest, given the first four fields, and declares FOUND. */
void do_state_start(DoState *state, const Procedure *procedure);

/* Gives a variable its first value and brings it into scope. Shorten `in_scope` to end that. */
void do_state_declare(DoState *state, const Variable *variable);

/* Converts the value, which must not borrow from the variable. */
void do_state_assign(DoState *state, const Variable *variable, TypedValue value);

/* Assigns to one record or to several variables. Without a row, they become NULL. */
void do_state_assign_row(DoState *state, const List *targets, const ResultRows *result,
                         const Value *row);

/* Runs a step's query, or with EXECUTE the statements in the text that it gives. */
ResultRows do_state_run(DoState *state, const Step *step, RowSink sink);

/* The results are in backend->arena. */
TypedValue do_state_evaluate(DoState *state, const Embedded *expression);
Value do_state_evaluate_as(DoState *state, const Embedded *expression, TypeId type);
