/* row_set.c: a table function's rows, all made at the start. In PostgreSQL: a tuplestore. */
#include "engine/expression/expression.h"
#include "executor/functions/function_groups.h"

struct RowSet {
    Arena *arena;
    size_t row_size;
    List rows;
    int position;
};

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
