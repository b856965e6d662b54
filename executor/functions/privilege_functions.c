/*
 * privilege_functions.c: has_table_privilege and its kin. Each may start with a role's name, and
 * ends with a list such as 'SELECT, UPDATE', of which any one will do. In PostgreSQL: acl.c.
 */
#include "engine/catalog/roles.h"
#include "engine/types/array.h"
#include "engine/types/quote.h"
#include "engine/types/scan.h"
#include "executor/functions/function_groups.h"

typedef struct Question {
    Oid role;
    int object; /* Which argument names it. */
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
        question.object = 1;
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

static Value call_has_table_privilege(const FunctionCall *call)
{
    Question question = read_question(call, 2, PRIVILEGES_OF_TABLE);
    const ClassRow *table = call_find(call, CLASS_BY_OID, call_oid(call, question.object));
    return table == NULL ? value_null()
                         : answer(call, question, table->oid, table->owner, NO_COLUMN);
}

static Value call_has_sequence_privilege(const FunctionCall *call)
{
    Question question = read_question(call, 2, PRIVILEGES_OF_SEQUENCE);
    const ClassRow *sequence = call_find(call, CLASS_BY_OID, call_oid(call, question.object));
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
    const ClassRow *table = call_find(call, CLASS_BY_OID, call_oid(call, question.object));
    if (table == NULL) {
        return value_null();
    }
    const char *name = call_string(call, question.object + 1);
    List columns = call_list(call, ATTRIBUTE_BY_TABLE, table->oid);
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
    Oid oid = schema_find(call->backend, call_string(call, question.object), false);
    const NamespaceRow *schema = call_find(call, NAMESPACE_BY_OID, oid);
    return schema == NULL ? value_null() : answer(call, question, oid, schema->owner, NO_COLUMN);
}

/* Anybody may connect to the one database and make temporary tables, but not schemas. */
static Value call_may_use_database(const FunctionCall *call)
{
    const char *name = call_string(call, 1);
    if (strcasecmp(name, "CREATE") == 0) {
        return value_from_boolean(role_is_superuser(call->backend));
    }
    if (strcasecmp(name, "CONNECT") != 0 && strcasecmp(name, "TEMP") != 0 &&
        strcasecmp(name, "TEMPORARY") != 0) {
        error_unsupported(call->backend, "the database privilege \"%s\"", name);
    }
    return value_from_boolean(true);
}

static Value call_has_role(const FunctionCall *call)
{
    Backend *backend = call->backend;
    Oid role = role_find(backend, call_string(call, 0), false);
    const char *name = call_string(call, 1);
    if (strcasecmp(name, "USAGE") == 0) {
        return value_from_boolean(role_has_rights_of(backend, role));
    }
    if (strcasecmp(name, "MEMBER") != 0) {
        error_unsupported(backend, "the role privilege \"%s\"", name);
    }
    return value_from_boolean(role_is_superuser(backend) ||
                              role_is_member(backend, backend->settings.role, role));
}

static const char *name_in_acl(const FunctionCall *call, Oid role)
{
    const char *name = role == PUBLIC_ROLE ? NULL : role_name(call->backend, call->arena, role);
    if (name == NULL) {
        return "";
    }
    for (const char *letter = name; *letter != '\0'; letter++) {
        if (!ascii_is_letter(*letter) && !ascii_is_digit(*letter) && *letter != '_') {
            return quote_string(call->arena, name, '"');
        }
    }
    return name;
}

/* As in "reader=ar/owner". Grants do not record who made them, so the owner stands for all. */
static void add_acl_item(const FunctionCall *call, ArrayBuilder *items, Oid grantee, unsigned held)
{
    static const char LETTERS[] = "arwdDxtUCm"; /* In the order of Privilege's bits. */
    if (held == 0) {
        return;
    }
    TextBuffer item = text_buffer(call->arena);
    text_buffer_format(&item, "%s=", name_in_acl(call, grantee));
    for (unsigned rest = held; rest != 0; rest &= rest - 1) {
        text_buffer_append_character(&item, LETTERS[__builtin_ctz(rest)]);
    }
    text_buffer_format(&item, "/%s", name_in_acl(call, call_oid(call, 1)));
    array_builder_add(items, value_from_string(item.data));
}

/*
 * execlab_acl(object, owner, column or 0, relkind or 'n' for a schema): the rows of pg_grant in the
 * form of relacl. NULL if there are none, which leaves the owner with everything.
 */
static Value call_acl(const FunctionCall *call)
{
    Oid owner = call_oid(call, 1);
    int64_t column = call->arguments[2].integer - 1;
    char kind = call_string(call, 3)[0];
    unsigned possible = kind == RELATION_SEQUENCE ? PRIVILEGES_OF_SEQUENCE : PRIVILEGES_OF_TABLE;
    possible = kind == 'n' ? PRIVILEGES_OF_SCHEMA : possible;
    List grants = catalog_list(call->backend, call->arena,
                               key_oid_number(GRANT_BY_OBJECT, call_oid(call, 0), column));
    if (grants.count == 0) {
        return value_null();
    }

    unsigned of_owner = column == NO_COLUMN ? possible : 0;
    list_for_each (const GrantRow, grant, &grants) {
        of_owner = grant->grantee == owner ? grant->privileges : of_owner;
    }
    ArrayBuilder items = {.arena = call->arena};
    add_acl_item(call, &items, owner, of_owner & possible);
    list_for_each (const GrantRow, grant, &grants) {
        if (grant->grantee != owner) {
            add_acl_item(call, &items, grant->grantee, grant->privileges & possible);
        }
    }
    return array_builder_finish(&items, TYPE_TEXT);
}

/* One overload for the current role, and one that starts with a role's name. */
// clang-format off
#define FOR_ANY_ROLE(name, ...)                                                                    \
    {#name, TYPE_BOOL, {__VA_ARGS__}, STABLE(call_##name)},                                        \
    {#name, TYPE_BOOL, {TYPE_TEXT, __VA_ARGS__}, STABLE(call_##name)}
// clang-format on

const Function PRIVILEGE_FUNCTIONS[] = {
    FOR_ANY_ROLE(has_table_privilege, TYPE_REGCLASS, TYPE_TEXT),
    FOR_ANY_ROLE(has_sequence_privilege, TYPE_REGCLASS, TYPE_TEXT),
    FOR_ANY_ROLE(has_column_privilege, TYPE_REGCLASS, TYPE_TEXT, TYPE_TEXT),
    FOR_ANY_ROLE(has_schema_privilege, TYPE_TEXT, TYPE_TEXT),
    {"has_database_privilege", TYPE_BOOL, {TYPE_TEXT, TYPE_TEXT}, STABLE(call_may_use_database)},
    {"pg_has_role", TYPE_BOOL, {TYPE_TEXT, TYPE_TEXT}, STABLE(call_has_role)},
    {"execlab_acl", TYPE_TEXT_ARRAY, {TYPE_OID, TYPE_OID, TYPE_INT4, TYPE_TEXT}, STABLE(call_acl)},
    {0},
};
