/* function.c: the registry of functions, by name. In PostgreSQL: pg_proc and pg_operator. */
#include "engine/expression/builtins/builtins.h"

#include <uthash.h>

typedef struct FunctionName {
    List overloads;
    UT_hash_handle hh;
} FunctionName;

/* Read without a lock, since it does not change once the engine has started. */
struct FunctionRegistry {
    FunctionName *names;
};

static void free_table(void *resource)
{
    struct FunctionRegistry *registry = resource;
    HASH_CLEAR(hh, registry->names);
}

void function_registry_create(Engine *engine)
{
    static const FunctionSet *const SETS[] = {
        &aggregate_functions, &array_functions, &cast_functions,    &datetime_field_functions,
        &datetime_functions,  &float_functions, &format_functions,  &general_functions,
        &integer_functions,   &json_functions,  &numeric_functions, &pattern_functions,
        &series_functions,    &text_functions,
    };
    engine->functions = ARENA_NEW(engine->arena, struct FunctionRegistry);
    arena_on_reset(engine->arena, free_table, engine->functions);
    for (int i = 0; i < ARRAY_LENGTH(SETS); i++) {
        function_register(engine, SETS[i]->functions, SETS[i]->count);
    }
}

static FunctionName *find_name(const Engine *engine, const char *name)
{
    FunctionName *entry;
    HASH_FIND_STR(engine->functions->names, name, entry);
    return entry;
}

static void add_overload(Engine *engine, const Function *function)
{
    const char *name = function->name;
    FunctionName *entry = find_name(engine, name);
    if (entry == NULL) {
        entry = ARENA_NEW(engine->arena, FunctionName);
        HASH_ADD_KEYPTR(hh, engine->functions->names, name, strlen(name), entry);
    }
    list_append(engine->arena, &entry->overloads, function);
}

void function_register(Engine *engine, const Function *functions, int count)
{
    for (const Function *row = functions; row < functions + count; row++) {
        /* Functions are compared by address, and casts.c hands out those of its own rows. */
        if (strchr(row->name, ',') == NULL) {
            add_overload(engine, row);
            continue;
        }
        for (char *names = arena_copy_string(engine->arena, row->name); names != NULL;) {
            Function *copy = arena_copy(engine->arena, row, sizeof *row);
            names += strspn(names, " ");
            copy->name = strsep(&names, ",");
            add_overload(engine, copy);
        }
    }
}

const List *function_overloads(const Engine *engine, const char *name)
{
    const FunctionName *entry = find_name(engine, name);
    return entry == NULL ? NULL : &entry->overloads;
}

int function_declared_count(const Function *function)
{
    int count = 0;
    while (count < FUNCTION_MAX_DECLARED_ARGUMENTS && function->arguments[count] != TYPE_INVALID) {
        count++;
    }
    return count;
}

TypeId function_declared_type(const Function *function, int position)
{
    int last = function_declared_count(function) - 1;
    return function->arguments[position < last ? position : last];
}

int function_column_count(const Expression *call)
{
    const TableFunctionMethods *methods = call->function->table;
    if (methods->zips_arrays) {
        return call->argument_count;
    }
    return methods->columns != NULL ? methods->column_count : 1;
}

bool function_is_cast(const Function *function)
{
    return function->name[0] == ':';
}
