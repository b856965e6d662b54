#include "executor/functions/function_groups.h"

#include "engine/types/quote.h"
#include "planner/analyze/name_lookup.h"

static Oid find_regnamespace(Backend *backend, const char *text)
{
    List names = {0};
    if (!names_split(backend->arena, text, '.', &names) || names.count != 1) {
        error_raise(backend, SQLSTATE_INVALID_NAME, "invalid name syntax");
    }
    return schema_find(backend, names.items[0], false);
}

static const char *describe_regnamespace(Backend *backend, Arena *arena, Oid schema)
{
    const char *name = schema_name(backend, arena, schema);
    return name == NULL ? NULL : quote_name(arena, name);
}

/* A type's name has a grammar of its own, so the parser reads it as the type of a cast. */
static Oid find_regtype(Backend *backend, const char *text)
{
    const char *sql = arena_format(backend->arena, "SELECT CAST(NULL AS %s\n)", text);
    List statements = parse_sql(backend, backend->arena, sql);
    const PgQuery__SelectStmt *select = ((ParsedStatement *)statements.items[0])->tree->select_stmt;
    const PgQuery__Node *cast =
        select->n_target_list == 1 ? select->target_list[0]->res_target->val : NULL;
    if (statements.count > 1 || select->n_from_clause > 0 || !NODE_IS(cast, TYPE_CAST) ||
        !NODE_IS(cast->type_cast->arg, A_CONST)) {
        error_raise(backend, SQLSTATE_SYNTAX_ERROR, "invalid type name \"%s\"", text);
    }
    parse_refuse_unsupported(backend, cast);
    return analyze_type_name(backend, cast->type_cast->type_name).id;
}

static const char *describe_regtype(Backend *backend, Arena *arena, Oid type)
{
    return type_exists(type) ? type_format(backend, arena, type_plain(type)) : NULL;
}

void functions_start(Backend *boot)
{
    static const Function *const GROUPS[] = {
        ADVISORY_FUNCTIONS,   CHECK_FUNCTIONS,  CONNECTION_FUNCTIONS,
        DEFINITION_FUNCTIONS, OBJECT_FUNCTIONS, PRIVILEGE_FUNCTIONS,
        SEQUENCE_FUNCTIONS,   SYSTEM_VIEWS,     VIEW_FUNCTIONS};
    for (int i = 0; i < ARRAY_LENGTH(GROUPS); i++) {
        for (const Function *function = GROUPS[i]; function->name != NULL; function++) {
            function_register(boot->engine, function, 1);
        }
    }
    static const ObjectNames REGNAMESPACE = {find_regnamespace, describe_regnamespace};
    static const ObjectNames REGTYPE = {find_regtype, describe_regtype};
    boot->engine->schema_names = &REGNAMESPACE;
    boot->engine->type_names = &REGTYPE;
}

void *call_find(const FunctionCall *call, SystemIndex index, Oid oid)
{
    return catalog_find(call->backend, call->arena, key_oid(index, oid));
}

List call_list(const FunctionCall *call, SystemIndex index, Oid oid)
{
    return catalog_list(call->backend, call->arena, key_oid(index, oid));
}

const Relation *call_open_table(const FunctionCall *call, Oid oid)
{
    const ClassRow *class = call_find(call, CLASS_BY_OID, oid);
    if (class == NULL || relation_kind_is_index(class->kind)) {
        return NULL;
    }
    return relation_try_open(call->backend, call->arena, oid, LOCK_ACCESS_SHARE);
}

bool call_is_pretty(const FunctionCall *call)
{
    int last = call->argument_count - 1;
    return call->expression->arguments[last]->type.id == TYPE_BOOL &&
           value_is_true(call->arguments[last]);
}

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
