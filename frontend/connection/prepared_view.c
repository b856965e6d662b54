/* prepared_view.c: pg_prepared_statements. In PostgreSQL: prepare.c. */
#include "engine/types/array.h"
#include "executor/functions/function_groups.h"
#include "frontend/connection/statement.h"

static const NamedType PREPARED_COLUMNS[] = {
    {OUTPUT_COLUMN("name", TYPE_TEXT)},
    {OUTPUT_COLUMN("statement", TYPE_TEXT)},
    {OUTPUT_COLUMN("prepare_time", TYPE_TIMESTAMPTZ)},
    {OUTPUT_COLUMN("parameter_types", TYPE_REGTYPE_ARRAY)},
    {OUTPUT_COLUMN("result_types", TYPE_REGTYPE_ARRAY)},
    {OUTPUT_COLUMN("from_sql", TYPE_BOOL)},
    {OUTPUT_COLUMN("generic_plans", TYPE_INT8)},
    {OUTPUT_COLUMN("custom_plans", TYPE_INT8)},
};

static void add_prepared(Arena *arena, RowSet *set, const ExeclabStatement *statement)
{
    ArrayBuilder parameters = {.arena = arena};
    for (int i = 0; i < statement->parameter_count; i++) {
        array_builder_add(&parameters, value_from_integer(statement->parameter_types[i]));
    }
    ArrayBuilder results = {.arena = arena};
    for (int i = 0; i < statement->column_count; i++) {
        array_builder_add(&results, value_from_integer(statement->columns[i].type));
    }
    PlanUses uses = statement->is_plannable ? plan_cache_uses(statement->cached) : (PlanUses){0};
    Value row[] = {
        value_copy(arena, value_from_string(statement->name)),
        value_copy(arena, value_from_string(statement->text)),
        value_from_integer(statement->prepare_time),
        array_builder_finish(&parameters, TYPE_REGTYPE),
        statement->column_count < 0 ? value_null() : array_builder_finish(&results, TYPE_REGTYPE),
        value_from_boolean(statement->is_from_sql),
        value_from_integer(uses.generic),
        value_from_integer(uses.custom),
    };
    row_set_add(set, row);
}

static void *list_prepared(const FunctionCall *call)
{
    RowSet *set = row_set_create(call);
    const ExeclabStatement *statement = call->backend->connection->statements;
    for (; statement != NULL; statement = statement->hh.next) {
        if (statement->name[0] != '\0') {
            add_prepared(call->arena, set, statement);
        }
    }
    return set;
}

static const Function FUNCTIONS[] = {
    {"pg_prepared_statements", TYPE_VOID, {0}, VIEW_FROM(list_prepared, PREPARED_COLUMNS)},
};

void prepared_view_register(Engine *engine)
{
    function_register(engine, FUNCTIONS, ARRAY_LENGTH(FUNCTIONS));
}
