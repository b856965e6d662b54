/* builtins.h: the built-in functions, a set for each file. A new one is a row in its file's set. */
#pragma once

#include "engine/expression/expression.h"
#include "engine/types/interval.h"

typedef struct FunctionSet {
    const Function *functions;
    int count;
} FunctionSet;

extern const FunctionSet aggregate_functions;
extern const FunctionSet array_functions;
extern const FunctionSet bytea_functions;
extern const FunctionSet cast_functions;
extern const FunctionSet datetime_field_functions;
extern const FunctionSet datetime_format_functions;
extern const FunctionSet datetime_functions;
extern const FunctionSet float_functions;
extern const FunctionSet format_functions;
extern const FunctionSet general_functions;
extern const FunctionSet integer_functions;
extern const FunctionSet json_building_functions;
extern const FunctionSet json_functions;
extern const FunctionSet number_format_functions;
extern const FunctionSet numeric_functions;
extern const FunctionSet numeric_power_functions;
extern const FunctionSet pattern_functions;
extern const FunctionSet refused_functions;
extern const FunctionSet regular_expression_functions;
extern const FunctionSet series_functions;
extern const FunctionSet text_functions;
extern const FunctionSet variance_functions;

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

/* What extract gives for a finite timestamp, without any fraction. */
int64_t timestamp_whole_field(int64_t timestamp, TimeUnit unit);

/* Raises 42883 for a type without an order, as json is. */
Comparator call_comparator(const FunctionCall *call, TypeId type);

/* Rounds to the call's type. Raises 22003 if that is infinite although neither operand is. */
Value float_checked(const FunctionCall *call, double result, double left, double right);
