/* analyze.c: one statement, with its parameters. In PostgreSQL: parse_analyze_varparams. */
#include "planner/analyze/analyze.h"

#include "planner/analyze/clauses.h"

bool analyze_is_plannable(const PgQuery__Node *tree)
{
    return NODE_IS(tree, SELECT_STMT) || NODE_IS(tree, INSERT_STMT) || NODE_IS(tree, UPDATE_STMT) ||
           NODE_IS(tree, DELETE_STMT) || NODE_IS(tree, MERGE_STMT);
}

static void declare_parameters(Analyzer *analyzer, const DeclaredParameters *declared)
{
    TypeId *types = ARENA_NEW_ARRAY(analyzer->arena, TypeId, declared->count);
    for (int i = 0; i < declared->count; i++) {
        types[i] = declared->types[i] == TYPE_INVALID ? TYPE_UNKNOWN : declared->types[i];
    }
    analyzer->builder.parameter_types = types;
    analyzer->statement->parameter_count = declared->count;
    analyzer->parameter_capacity = declared->count;
    analyzer->parameter_names = declared->names;
    analyzer->allows_more_parameters = declared->allows_more;
}

static const Expression *read_parameter(const Scope *scope, int number, int location)
{
    Type type = type_plain(scope->builder->parameter_types[number]);
    Expression *parameter = expression_new(scope->arena, EXPRESSION_PARAMETER, type, 0);
    parameter->parameter = number;
    parameter->location = location;
    return parameter;
}

const Expression *analyze_parameter(Scope *scope, const PgQuery__ParamRef *reference)
{
    Analyzer *analyzer = scope->analyzer;
    int *count = &analyzer->statement->parameter_count;
    int highest = analyzer->allows_more_parameters ? STATEMENT_MAX_PARAMETERS : *count;
    if (reference->number < 1 || reference->number > highest || analyzer->parameter_names != NULL) {
        scope_raise(scope, reference->location, SQLSTATE_UNDEFINED_PARAMETER,
                    "there is no parameter $%d", reference->number);
    }
    TypeId **types = &analyzer->builder.parameter_types;
    while (*count < reference->number) {
        *types = arena_grow_array(scope->arena, *types, *count, &analyzer->parameter_capacity,
                                  sizeof(TypeId));
        (*types)[(*count)++] = TYPE_UNKNOWN;
    }
    return read_parameter(scope, reference->number - 1, reference->location);
}

/* The parameter that stands for a DO block's variable, or -1. `qualifier` may be NULL. */
static int find_variable(const Analyzer *analyzer, const char *qualifier, const char *name)
{
    const ParameterName *names = analyzer->expansion == NULL ? analyzer->parameter_names : NULL;
    for (int i = analyzer->statement->parameter_count - 1; names != NULL && i >= 0; i--) {
        bool fits = qualifier == NULL
                        ? !names[i].needs_qualifier
                        : names[i].qualifier != NULL && strcmp(names[i].qualifier, qualifier) == 0;
        if (fits && strcmp(names[i].name, name) == 0) {
            return i;
        }
    }
    return -1;
}

const Expression *analyze_variable(Scope *scope, const PgQuery__ColumnRef *reference)
{
    int location = reference->location;
    const char *qualifier = reference->n_fields == 1 ? NULL : node_string(reference->fields[0]);
    const char *name = node_string(reference->fields[reference->n_fields - 1]);
    int number = find_variable(scope->analyzer, qualifier, name);
    if (number < 0) {
        if (qualifier != NULL && find_variable(scope->analyzer, NULL, qualifier) >= 0 &&
            !scope_has_name(scope, qualifier, name, location)) {
            scope_raise(scope, location, SQLSTATE_UNDEFINED_COLUMN,
                        "record \"%s\" has no field \"%s\"", qualifier, name);
        }
        return NULL;
    }
    if (scope_has_name(scope, qualifier, name, location)) {
        scope_raise_with_hint(scope, location, SQLSTATE_AMBIGUOUS_COLUMN,
                              "It could refer to either a variable or a table column.",
                              "column reference \"%s\" is ambiguous", name);
    }
    if (scope->builder->parameter_types[number] == TYPE_VOID) {
        scope_unsupported(scope, location, "a whole record as a value");
    }
    return read_parameter(scope, number, location);
}

const Statement *analyze_statement(Backend *backend, Arena *arena, const PgQuery__Node *tree,
                                   const DeclaredParameters *parameters)
{
    assert(analyze_is_plannable(tree));
    Analyzer *analyzer = analyzer_create(backend, arena);
    Statement *statement = analyzer->statement;
    declare_parameters(analyzer, parameters);
    if (NODE_IS(tree, SELECT_STMT)) {
        const Scope *scope = analyze_query(analyzer, NULL, tree->select_stmt);
        statement->kind = STATEMENT_SELECT;
        statement->query = scope->query;
        statement->returns_rows = true;
        statement->result_columns = scope->output->columns;
        statement->result_column_count = scope->query->visible_output_count;
    } else {
        analyze_write(analyzer, NULL, statement, tree);
    }
    analyze_settle_with_queries(analyzer);

    statement->parameter_types = analyzer->builder.parameter_types;
    for (int i = 0; i < statement->parameter_count; i++) {
        if (statement->parameter_types[i] == TYPE_UNKNOWN) {
            error_raise(backend, SQLSTATE_INDETERMINATE_DATATYPE,
                        "could not determine data type of parameter $%d", i + 1);
        }
    }
    return statement;
}
