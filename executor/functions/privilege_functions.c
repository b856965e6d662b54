/*
 * privilege_functions.c: has_table_privilege and its kin. Each may start with a role's name, and
 * ends with a list such as 'SELECT, UPDATE', of which any one will do. In PostgreSQL: acl.c.
 */
#include "engine/catalog/catalog.h"
#include "engine/catalog/names.h"
#include "engine/catalog/privileges.h"
#include "engine/catalog/roles.h"
#include "executor/functions/function_groups.h"

typedef struct Question {
    Oid role;
    int object_argument;
    unsigned wanted;
} Question;

/* `count` is the number of arguments without a role. */
static Question read_question(const FunctionCall *call, int count, unsigned possible)
{
    Question question = {.role = call->backend->settings.role};
    if (call->argument_count > count) {
        const char *name = call_string(call, 0);
        question.role =
            strcmp(name, "public") == 0 ? PUBLIC_ROLE : role_find(call->backend, name, false);
        question.object_argument = 1;
    }

    const char *text = call_string(call, call->argument_count - 1);
    List names = {0};
    bool is_valid = names_split(call->arena, text, ',', &names) && names.count > 0;
    list_for_each (const char, name, &names) {
        unsigned privilege = privilege_from_name(name) & possible;
        is_valid &= privilege != 0;
        question.wanted |= privilege;
    }
    if (!is_valid) {
        error_raise(call->backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "unrecognized privilege type: \"%s\"", text);
    }
    return question;
}

static Value answer(const FunctionCall *call, Question question, Oid object, Oid owner, int column)
{
    unsigned held = privileges_held_by(call->backend, question.role, object, owner, column);
    return value_from_boolean((held & question.wanted) != 0);
}

static const ClassRow *find_class(const FunctionCall *call, Question question)
{
    Oid relation = call_oid(call, question.object_argument);
    return catalog_find(call->backend, call->arena, key_oid(CLASS_BY_OID, relation));
}

static Value call_has_table_privilege(const FunctionCall *call)
{
    Question question = read_question(call, 2, PRIVILEGES_OF_TABLE);
    const ClassRow *table = find_class(call, question);
    return table == NULL ? value_null()
                         : answer(call, question, table->oid, table->owner, NO_COLUMN);
}

static Value call_has_sequence_privilege(const FunctionCall *call)
{
    Question question = read_question(call, 2, PRIVILEGES_OF_SEQUENCE);
    const ClassRow *sequence = find_class(call, question);
    if (sequence == NULL) {
        return value_null();
    }
    if (sequence->kind != RELATION_SEQUENCE) {
        error_raise(call->backend, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is not a sequence",
                    sequence->name);
    }
    return answer(call, question, sequence->oid, sequence->owner, NO_COLUMN);
}

static Value call_has_column_privilege(const FunctionCall *call)
{
    Question question = read_question(call, 3, PRIVILEGES_OF_COLUMN);
    const ClassRow *table = find_class(call, question);
    if (table == NULL) {
        return value_null();
    }
    const char *name = call_string(call, question.object_argument + 1);
    List columns =
        catalog_list(call->backend, call->arena, key_oid(ATTRIBUTE_BY_TABLE, table->oid));
    list_for_each (const AttributeRow, column, &columns) {
        if (!column->is_dropped && strcmp(column->name, name) == 0) {
            return answer(call, question, table->oid, table->owner, column->number);
        }
    }
    error_raise(call->backend, SQLSTATE_UNDEFINED_COLUMN,
                "column \"%s\" of relation \"%s\" does not exist", name, table->name);
}

static Value call_has_schema_privilege(const FunctionCall *call)
{
    Question question = read_question(call, 2, PRIVILEGES_OF_SCHEMA);
    Oid oid = schema_find(call->backend, call_string(call, question.object_argument), false);
    const NamespaceRow *schema =
        catalog_find(call->backend, call->arena, key_oid(NAMESPACE_BY_OID, oid));
    return schema == NULL ? value_null() : answer(call, question, oid, schema->owner, NO_COLUMN);
}

/* One overload for the current role, and one that starts with a role's name. */
#define FOR_ANY_ROLE(name, ...)                                                                    \
    {#name, TYPE_BOOL, {__VA_ARGS__}, STABLE(call_##name)},                                        \
    {                                                                                              \
#name, TYPE_BOOL, {TYPE_TEXT, __VA_ARGS__ }, STABLE(call_##name)                           \
    }

static const Function FUNCTIONS[] = {
    FOR_ANY_ROLE(has_table_privilege, TYPE_REGCLASS, TYPE_TEXT),
    FOR_ANY_ROLE(has_sequence_privilege, TYPE_REGCLASS, TYPE_TEXT),
    FOR_ANY_ROLE(has_column_privilege, TYPE_REGCLASS, TYPE_TEXT, TYPE_TEXT),
    FOR_ANY_ROLE(has_schema_privilege, TYPE_TEXT, TYPE_TEXT),
};

void privilege_functions_register(Engine *engine)
{
    function_register(engine, FUNCTIONS, ARRAY_LENGTH(FUNCTIONS));
}
