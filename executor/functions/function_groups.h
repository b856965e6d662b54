/* function_groups.h: the SQL functions that need the catalog or the connection's state. */
#pragma once

#include "engine/catalog/catalog.h"
#include "engine/catalog/names.h"
#include "engine/catalog/privileges.h"
#include "engine/catalog/relation.h"

/* Each file's functions end with one that has no name. */
extern const Function ADVISORY_FUNCTIONS[];
extern const Function CHECK_FUNCTIONS[];
extern const Function CONNECTION_FUNCTIONS[];
extern const Function DEFINITION_FUNCTIONS[];
extern const Function OBJECT_FUNCTIONS[];
extern const Function PRIVILEGE_FUNCTIONS[];
extern const Function SEQUENCE_FUNCTIONS[];
extern const Function SYSTEM_VIEWS[];
extern const Function VIEW_FUNCTIONS[];

/* Adds them all to the engine's registry, after function_registry_create. */
void functions_start(Backend *boot);

/* By the OID at the head of an index, in the call's arena: the row or NULL, and all of them. */
void *call_find(const FunctionCall *call, SystemIndex index, Oid oid);
List call_list(const FunctionCall *call, SystemIndex index, Oid oid);

/* The table, locked so that its definition holds still. NULL if it is gone, or is an index. */
const Relation *call_open_table(const FunctionCall *call, Oid oid);

/* A last argument of true asks a pg_get_* function for no needless brackets or schemas. */
bool call_is_pretty(const FunctionCall *call);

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

/* The state of a table function that makes all of its rows at the start. */
typedef struct RowSet RowSet;

RowSet *row_set_create(const FunctionCall *call);

/* Copies the values, one for each of the function's columns, but not what they point to. */
void row_set_add(RowSet *set, const Value *row);
bool row_set_next(void *state, Value *row);

/* An element of the array of NamedType that describes such a function's columns. */
#define OUTPUT_COLUMN(column_name, type_id)                                                        \
    .name = (column_name), .type.id = (type_id), .type.modifier = NO_MODIFIER

/* The end of a Function's initializer. */
#define STABLE(function) .call = (function), .volatility = VOLATILITY_STABLE
#define VOLATILE(function) .call = (function), .volatility = VOLATILITY_VOLATILE
#define ROWS_FROM(start, columns) ROW_SET(start, columns, false)
#define VIEW_FROM(start, columns) ROW_SET(start, columns, true)
// clang-format off
#define ROW_SET(start_function, named_types, as_view)                                              \
    .volatility = VOLATILITY_VOLATILE,                                                             \
    .table = &(const TableFunctionMethods){named_types, ARRAY_LENGTH(named_types),                 \
        .is_view = (as_view), .start = (start_function), .next = row_set_next}

/* Two rows of a table of functions: one without a last argument `pretty`, and one with it. */
#define PLAIN_OR_PRETTY(name, function, ...)                                                       \
    {name, TYPE_TEXT, {__VA_ARGS__}, STABLE(function)},                                            \
    {name, TYPE_TEXT, {__VA_ARGS__, TYPE_BOOL}, STABLE(function)}
// clang-format on
