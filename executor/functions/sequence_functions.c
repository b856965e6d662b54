/* sequence_functions.c: sequences, as SQL calls them. */
#include "engine/catalog/sequence.h"
#include "executor/functions/function_groups.h"

/* nextval_identity is the default of an identity column. In PostgreSQL: NextValueExpr. */
static Value call_nextval(const FunctionCall *call)
{
    bool is_identity = call->expression->function->variant;
    return value_from_integer(
        sequence_next(call->backend, call->arena, call_oid(call, 0), is_identity));
}

static Value call_currval(const FunctionCall *call)
{
    return value_from_integer(sequence_current(call->backend, call->arena, call_oid(call, 0)));
}

static Value call_lastval(const FunctionCall *call)
{
    return value_from_integer(sequence_last(call->backend, call->arena));
}

static Value call_setval(const FunctionCall *call)
{
    SequenceState state = {
        .last_value = call->arguments[1].integer,
        .is_called = call->argument_count == 2 || value_is_true(call->arguments[2]),
    };
    sequence_set(call->backend, call->arena, call_oid(call, 0), state);
    return call->arguments[1];
}

static Value call_get_serial_sequence(const FunctionCall *call)
{
    Backend *backend = call->backend;
    RelationName name = names_parse(backend, call->arena, call_string(call, 0));
    const Relation *table = names_open_relation(backend, call->arena, &name, LOCK_ACCESS_SHARE);
    int column = relation_find_column(table, call_string(call, 1));
    if (column < 0) {
        error_raise(backend, SQLSTATE_UNDEFINED_COLUMN,
                    "column \"%s\" of relation \"%s\" does not exist", call_string(call, 1),
                    table->name);
    }
    const SequenceRow *sequence =
        catalog_find(backend, call->arena, key_oid_number(SEQUENCE_BY_TABLE, table->oid, column));
    if (sequence == NULL) {
        return value_null();
    }
    const ClassRow *class = catalog_get(backend, call->arena, key_oid(CLASS_BY_OID, sequence->oid));
    return value_from_string(names_format_qualified(backend, call->arena, class));
}

static const NamedType STATE_COLUMNS[] = {
    {OUTPUT_COLUMN("last_value", TYPE_INT8)},
    {OUTPUT_COLUMN("log_cnt", TYPE_INT8)},
    {OUTPUT_COLUMN("is_called", TYPE_BOOL)},
};

/* What a sequence stands for in FROM. No values are logged ahead, so log_cnt is 0. */
static void *list_state(const FunctionCall *call)
{
    SequenceState state = sequence_select(call->backend, call->arena, call_oid(call, 0));
    Value row[] = {
        value_from_integer(state.last_value),
        value_from_integer(0),
        value_from_boolean(state.is_called),
    };
    RowSet *set = row_set_create(call);
    row_set_add(set, row);
    return set;
}

const Function SEQUENCE_FUNCTIONS[] = {
    {"sequence_state", TYPE_VOID, {TYPE_REGCLASS}, ROWS_FROM(list_state, STATE_COLUMNS)},
    {"nextval", TYPE_INT8, {TYPE_REGCLASS}, VOLATILE(call_nextval)},
    {"nextval_identity", TYPE_INT8, {TYPE_REGCLASS}, VOLATILE(call_nextval), .variant = true},
    {"currval", TYPE_INT8, {TYPE_REGCLASS}, VOLATILE(call_currval)},
    {"lastval", TYPE_INT8, {0}, VOLATILE(call_lastval)},
    {"setval", TYPE_INT8, {TYPE_REGCLASS, TYPE_INT8}, VOLATILE(call_setval)},
    {"setval", TYPE_INT8, {TYPE_REGCLASS, TYPE_INT8, TYPE_BOOL}, VOLATILE(call_setval)},
    {"pg_get_serial_sequence", TYPE_TEXT, {TYPE_TEXT, TYPE_TEXT}, STABLE(call_get_serial_sequence)},
    {0},
};
