/* functions.c: the registration of this folder's functions, and rows made ahead of their use. */
#include "executor/functions/functions.h"

#include "engine/expression/expression.h"
#include "executor/functions/function_groups.h"

struct RowSet {
    Arena *arena;
    size_t row_size;
    List rows;
    int position;
};

void functions_start(Backend *boot)
{
    check_function_register(boot->engine);
    connection_functions_register(boot->engine);
    definition_functions_register(boot->engine);
    object_functions_register(boot->engine);
    sequence_functions_register(boot->engine);
    system_views_register(boot->engine);
}

RowSet *row_set_create(const FunctionCall *call)
{
    RowSet *set = ARENA_NEW(call->arena, RowSet);
    set->arena = call->arena;
    set->row_size = call->expression->function->table->column_count * sizeof(Value);
    return set;
}

void row_set_add(RowSet *set, const Value *row)
{
    list_append(set->arena, &set->rows, arena_copy(set->arena, row, set->row_size));
}

bool row_set_next(void *state, Value *row)
{
    RowSet *set = state;
    if (set->position == set->rows.count) {
        return false;
    }
    memcpy(row, set->rows.items[set->position++], set->row_size);
    return true;
}
