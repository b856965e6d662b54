/* builtins.h: the built-in functions, a set for each file. A new one is a row in its file's set. */
#pragma once

#include "engine/expression/expression.h"
#include "engine/types/array.h"
#include "engine/types/decimal.h"
#include "engine/types/interval.h"
#include "engine/types/scan.h"
#include "engine/types/text.h"

typedef struct FunctionSet {
    const Function *functions;
    int count;
} FunctionSet;

extern const FunctionSet aggregate_functions;
extern const FunctionSet array_functions;
extern const FunctionSet cast_functions;
extern const FunctionSet datetime_field_functions;
extern const FunctionSet datetime_functions;
extern const FunctionSet float_functions;
extern const FunctionSet format_functions;
extern const FunctionSet general_functions;
extern const FunctionSet integer_functions;
extern const FunctionSet json_functions;
extern const FunctionSet numeric_functions;
extern const FunctionSet pattern_functions;
extern const FunctionSet series_functions;
extern const FunctionSet text_functions;

/* For the end of a row. A row with nothing to call gets 0A000, rather than another overload. */
#define STABLE .volatility = VOLATILITY_STABLE
#define VOLATILE .volatility = VOLATILITY_VOLATILE
#define TAKES_NULL .accepts_null = true
#define TAKES_MANY .accepts_null = true, .is_variadic = true

static inline const Function *call_function(const FunctionCall *call)
{
    return call->expression->function;
}

static inline TypeId call_result_type(const FunctionCall *call)
{
    return call->expression->type.id;
}

static inline TypeId call_argument_type(const FunctionCall *call, int position)
{
    return call->expression->arguments[position]->type.id;
}

static inline Value call_first_argument(const FunctionCall *call)
{
    return call->arguments[0];
}

/* An argument of any type, as a cast to text gives it. */
Value call_argument_as_text(const FunctionCall *call, int position);

/* Raises 42883 for a type without an order, as json is. */
Comparator call_comparator(const FunctionCall *call, TypeId type);

/* Rounds to the call's type. Raises 22003 if that is infinite although neither operand is. */
Value float_checked(const FunctionCall *call, double result, double left, double right);

/* The cast to real. */
Value float_narrow(const FunctionCall *call);

/* Raises 22023. */
#define CALL_RAISE_INVALID(call, ...)                                                              \
    error_raise((call)->backend, SQLSTATE_INVALID_PARAMETER_VALUE, __VA_ARGS__)
