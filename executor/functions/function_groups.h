/* function_groups.h: what the files of this folder share. */
#pragma once

#include "engine/base/list.h"
#include "engine/expression/function.h"

/* Each file registers its own functions. */
void advisory_functions_register(Engine *engine);
void check_function_register(Engine *engine);
void connection_functions_register(Engine *engine);
void definition_functions_register(Engine *engine);
void index_definitions_register(Engine *engine);
void object_functions_register(Engine *engine);
void partition_constraint_register(Engine *engine);
void privilege_functions_register(Engine *engine);
void sequence_functions_register(Engine *engine);
void size_functions_register(Engine *engine);
void system_views_register(Engine *engine);
void view_definitions_register(Engine *engine);

static inline Oid call_oid(const FunctionCall *call, int argument)
{
    return (Oid)call->arguments[argument].integer;
}

static inline const char *call_string(const FunctionCall *call, int argument)
{
    return value_to_string(call->arena, call->arguments[argument]);
}

static inline Value string_or_null(const char *string)
{
    return string == NULL ? value_null() : value_from_string(string);
}

static inline Value oid_or_null(Oid oid)
{
    return oid == INVALID_OID ? value_null() : value_from_integer(oid);
}

/* The state of a table function that makes all of its rows at the start. */
typedef struct RowSet RowSet;

RowSet *row_set_create(const FunctionCall *call);

/* Copies the values, one for each of the function's columns, but not what they point to. */
void row_set_add(RowSet *set, const Value *row);
bool row_set_next(void *state, Value *row);

/* The methods of such a function, given its start and its array of NamedType. */
#define ROW_SET_METHODS(start_function, named_types)                                               \
    .columns = (named_types), .column_count = ARRAY_LENGTH(named_types),                           \
    .start = (start_function), .next = row_set_next

/* An element of that array. */
#define OUTPUT_COLUMN(column_name, type_id)                                                        \
    .name = (column_name), .type.id = (type_id), .type.modifier = NO_MODIFIER

/* The end of a Function's initializer. */
#define STABLE(function) .call = (function), .volatility = VOLATILITY_STABLE
#define VOLATILE(function) .call = (function), .volatility = VOLATILITY_VOLATILE
#define ROWS_OF(methods) .table = &(methods), .volatility = VOLATILITY_VOLATILE
