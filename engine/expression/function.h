/* function.h: SQL functions, operators, casts, aggregates and table functions. */
#pragma once

#include "engine/base/backend.h"
#include "engine/base/list.h"
#include "engine/types/type.h"

typedef struct Expression Expression;

typedef enum Volatility {
    VOLATILITY_IMMUTABLE, /* May be folded into a plan. */
    VOLATILITY_STABLE,    /* Fixed within a statement, so it may prune at start-up. */
    VOLATILITY_VOLATILE,
} Volatility;

typedef struct FunctionCall {
    Backend *backend;
    Arena *arena;                 /* For the result, which may also borrow from an argument. */
    const Expression *expression; /* The call itself: its type, and its arguments' types. */
    const Value *arguments;
    int argument_count;
} FunctionCall;

/* One aggregate's running value for one group. It starts zeroed. */
typedef struct AggregateState {
    Value value;
    int64_t count;
    void *more;
} AggregateState;

/* In both, call->arena lives as long as the state, and the arguments only for the call. */
typedef struct AggregateMethods {
    void (*add)(AggregateState *state, const FunctionCall *call);
    Value (*finish)(const AggregateState *state, const FunctionCall *call);
} AggregateMethods;

typedef struct NamedType {
    const char *name;
    Type type;
} NamedType;

typedef struct TableFunctionMethods {
    const NamedType *columns; /* NULL: one column of the call's type, named by the alias. */
    int column_count;
    bool zips_arrays; /* Instead, it has a column for the elements of each argument. */
    bool is_view;     /* Named in FROM without parentheses, as pg_locks is. */

    /* The state lives in call->arena, and so do the arguments. A row lasts until the next one. */
    void *(*start)(const FunctionCall *call);
    bool (*next)(void *state, Value *row);
} TableFunctionMethods;

enum {
    FUNCTION_MAX_DECLARED_ARGUMENTS = 7
};

/*
 * One of `call`, `aggregate` and `table` is set, unless the function is declared only so that it
 * can be refused. An operator is named by its symbol. A declaration with several names, as in
 * "power, pow, ^", is registered as one function for each.
 */
typedef struct Function {
    const char *name;
    TypeId result;
    TypeId arguments[FUNCTION_MAX_DECLARED_ARGUMENTS]; /* Ends at the first TYPE_INVALID. */
    Value (*call)(const FunctionCall *call);
    const AggregateMethods *aggregate;
    const TableFunctionMethods *table;
    Volatility volatility;
    bool accepts_null; /* Otherwise a NULL argument gives NULL, or is skipped, without a call. */
    bool is_variadic;  /* The last declared argument may repeat. */

    /* If set, the name has no overloads, and an argument may be named, or left out for 0. */
    const char *const *argument_names;

    /* Tells a C function that serves several declarations what this one wants of it. */
    union {
        int variant;
        double (*real_function)(double);
    };
} Function;

/* Makes the registry with the built-in functions. Higher layers add theirs, at start only. */
void function_registry_create(Engine *engine);
void function_register(Engine *engine, const Function *functions, int count);

/* The overloads of a name, as Function; NULL if there are none. */
const List *function_overloads(const Engine *engine, const char *name);

int function_declared_count(const Function *function);

/* Past the last declared argument, it is the type of that one, which a variadic call repeats. */
TypeId function_declared_type(const Function *function, int position);

/* How many columns a call of a table function gives. */
int function_column_count(const Expression *call);

/* Whether it is a cast, whose one argument is what is cast. */
bool function_is_cast(const Function *function);
