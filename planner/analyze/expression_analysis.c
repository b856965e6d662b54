/* expression_analysis.c: literals, casts, tests and CASE. In PostgreSQL: parse_expr.c. */
#include "planner/analyze/expression_analysis.h"

#include "planner/analyze/name_lookup.h"
#include "planner/analyze/view_expansion.h"

#include <errno.h>
#include <stdlib.h>

int analyze_start_of(const Expression *expression)
{
    int start = expression->location;
    while (expression->argument_count > 0) {
        expression = expression->arguments[0];
        if (expression->location >= 0 && (start < 0 || expression->location < start)) {
            start = expression->location;
        }
    }
    return start;
}

const Expression *analyze_argument_of(Scope *scope, const char *construct, const Expression *value,
                                      TypeId type)
{
    if (!cast_exists(value->type.id, type, CAST_ASSIGNMENT)) {
        scope_raise(scope, analyze_start_of(value), SQLSTATE_DATATYPE_MISMATCH,
                    "argument of %s must be type %s, not type %s", construct,
                    type_describe(scope->backend, type),
                    type_describe(scope->backend, value->type.id));
    }
    return builder_cast(scope->builder, value, type_plain(type), CAST_ASSIGNMENT);
}

const Expression *analyze_in_clause(Scope *scope, Clause clause, const PgQuery__Node *node)
{
    Clause enclosing = scope->clause;
    scope->clause = clause;
    const Expression *value = analyze_expression(scope, node);
    scope->clause = enclosing;
    return value;
}

const Expression *analyze_condition(Scope *scope, Clause clause, const char *construct,
                                    const PgQuery__Node *node)
{
    if (node == NULL) {
        return NULL;
    }
    return analyze_argument_of(scope, construct, analyze_in_clause(scope, clause, node), TYPE_BOOL);
}

const Expression *analyze_assigned_value(Scope *scope, const Expression *value,
                                         const NamedType *column, const char *what)
{
    if (!cast_exists(value->type.id, column->type.id, CAST_ASSIGNMENT)) {
        scope_raise_with_hint(scope, analyze_start_of(value), SQLSTATE_DATATYPE_MISMATCH,
                              "You will need to rewrite or cast the expression.",
                              "column \"%s\" is of type %s but %s is of type %s", column->name,
                              type_describe(scope->backend, column->type.id), what,
                              type_describe(scope->backend, value->type.id));
    }
    return builder_cast(scope->builder, value, column->type, CAST_ASSIGNMENT);
}

const Expression *analyze_unknown_as_text(Scope *scope, const Expression *value)
{
    if (value->type.id != TYPE_UNKNOWN) {
        return value;
    }
    return builder_cast(scope->builder, value, type_plain(TYPE_TEXT), CAST_IMPLICIT);
}

/* Converts the values in place to their common type. `construct` is as in "CASE types ...". */
static Type analyze_common_type(Scope *scope, const char *construct, List *values)
{
    Type type = builder_common_type(scope->builder, construct, values);
    for (int i = 0; i < values->count; i++) {
        values->items[i] =
            (void *)builder_cast(scope->builder, values->items[i], type, CAST_IMPLICIT);
    }
    return type;
}

const Expression *analyze_null(const Scope *scope, Type type)
{
    return expression_constant(scope->arena, type, value_null());
}

const Expression *analyze_boolean(const Scope *scope, bool truth)
{
    return expression_constant(scope->arena, type_plain(TYPE_BOOL), value_from_boolean(truth));
}

Expression *analyze_test(const Scope *scope, ExpressionKind kind, const Expression *argument)
{
    return expression_unary(scope->arena, kind, type_plain(TYPE_BOOL), argument);
}

const Expression *analyze_negation(const Scope *scope, const Expression *condition)
{
    return analyze_test(scope, EXPRESSION_NOT, condition);
}

const Expression *analyze_junction(const Scope *scope, ExpressionKind kind, const List *conditions)
{
    if (conditions->count == 1) {
        return conditions->items[0];
    }
    return expression_of_list(scope->arena, kind, type_plain(TYPE_BOOL), conditions);
}

static Value read_text(const Scope *scope, TypeId type, const char *text)
{
    return type_read_text(scope->backend, scope->arena, type_plain(type), text, strlen(text));
}

/* The parser calls any number a Float that is no plain 32-bit integer. */
static Value read_number(const Scope *scope, const char *digits, TypeId *type)
{
    char *end = NULL;
    errno = 0;
    int64_t integer = strtoll(digits, &end, 10);
    if (*end != '\0' || errno != 0) {
        *type = TYPE_NUMERIC;
        return read_text(scope, TYPE_NUMERIC, digits);
    }
    *type = integer >= INT32_MIN && integer <= INT32_MAX ? TYPE_INT4 : TYPE_INT8;
    return value_from_integer(integer);
}

static const Expression *analyze_literal(Scope *scope, const PgQuery__AConst *literal)
{
    Expression *constant =
        expression_constant(scope->arena, type_plain(TYPE_UNKNOWN), value_null());
    constant->location = literal->location;
    switch (literal->val_case) {
    case PG_QUERY__A__CONST__VAL_IVAL:
        constant->type.id = TYPE_INT4;
        constant->constant = value_from_integer(literal->ival->ival);
        break;
    case PG_QUERY__A__CONST__VAL_FVAL:
        constant->constant = read_number(scope, literal->fval->fval, &constant->type.id);
        break;
    case PG_QUERY__A__CONST__VAL_BOOLVAL:
        constant->type.id = TYPE_BOOL;
        constant->constant = value_from_boolean(literal->boolval->boolval);
        break;
    case PG_QUERY__A__CONST__VAL_SVAL:
        constant->constant = value_copy(
            scope->arena, value_from_string(view_expansion_literal(scope->analyzer, literal)));
        break;
    default:
        assert(literal->isnull);
    }
    return constant;
}

static const Expression *analyze_array(Scope *scope, const PgQuery__AArrayExpr *array,
                                       TypeId element_type)
{
    List elements = analyze_expressions(scope, array->elements, array->n_elements);
    return builder_array(scope->builder, &elements, element_type, array->location);
}

static const Expression *analyze_subscript(Scope *scope, const PgQuery__AIndirection *access)
{
    int location = node_location(access->arg);
    if (access->n_indirection > 1 || !NODE_IS(access->indirection[0], A_INDICES)) {
        scope_unsupported(scope, location, "a field of a value, or a second subscript,");
    }
    const Expression *array = analyze_expression(scope, access->arg);
    if (type_element_of(array->type.id) == TYPE_INVALID) {
        scope_raise(scope, location, SQLSTATE_DATATYPE_MISMATCH,
                    "cannot subscript type %s because it does not support subscripting",
                    type_describe(scope->backend, array->type.id));
    }
    const Expression *position = analyze_expression(scope, access->indirection[0]->a_indices->uidx);
    position = analyze_argument_of(scope, "a subscript", position, TYPE_INT4);
    List arguments = {0};
    list_append(scope->scratch, &arguments, array);
    list_append(scope->scratch, &arguments, position);
    return builder_call(scope->builder, "[]", &arguments, location);
}

static bool is_literal(const PgQuery__Node *node, PgQuery__AConst__ValCase kind)
{
    return NODE_IS(node, A_CONST) && node->a_const->val_case == kind;
}

static const Expression *analyze_cast_operand(Scope *scope, const PgQuery__Node *node, TypeId type)
{
    if (NODE_IS(node, A_ARRAY_EXPR)) {
        return analyze_array(scope, node->a_array_expr, type_element_of(type));
    }
    /* A number such as 1e100 fits no numeric here, so a float with an exponent is read as text. */
    if (type_hashes_alike(type, TYPE_FLOAT8) && is_literal(node, PG_QUERY__A__CONST__VAL_FVAL) &&
        strpbrk(node->a_const->fval->fval, "eE") != NULL) {
        return expression_constant(scope->arena, type_plain(TYPE_UNKNOWN),
                                   value_from_string(node->a_const->fval->fval));
    }
    return analyze_expression(scope, node);
}

/* The standard's interval '90' day, as '90 day'. NULL for any other cast. */
static const char *spell_out_interval(Arena *arena, const PgQuery__TypeCast *cast)
{
    /* The parser gives the field as one bit. */
    static const char *const UNITS[] = {
        [1] = "month", [2] = "year", [3] = "day", [10] = "hour", [11] = "minute", [12] = "second",
    };
    const PgQuery__TypeName *type = cast->type_name;
    if (type->n_typmods != 1 || type->n_names != 2 || type->n_array_bounds > 0 ||
        strcmp(node_string(type->names[1]), "interval") != 0 ||
        !is_literal(type->typmods[0], PG_QUERY__A__CONST__VAL_IVAL) ||
        !is_literal(cast->arg, PG_QUERY__A__CONST__VAL_SVAL)) {
        return NULL;
    }
    const char *amount = cast->arg->a_const->sval->sval;
    const char *digits = amount + (*amount == '-' || *amount == '+' ? 1 : 0);
    if (digits[strspn(digits, "0123456789")] != '\0') {
        return NULL;
    }
    for (int bit = 0; bit < ARRAY_LENGTH(UNITS); bit++) {
        if (UNITS[bit] != NULL && type->typmods[0]->a_const->ival->ival == 1 << bit) {
            return arena_format(arena, "%s %s", amount, UNITS[bit]);
        }
    }
    return NULL;
}

static const Expression *analyze_cast(Scope *scope, const PgQuery__TypeCast *cast)
{
    const char *span = spell_out_interval(scope->arena, cast);
    if (span != NULL) {
        Value interval = read_text(scope, TYPE_INTERVAL, span);
        return expression_constant(scope->arena, type_plain(TYPE_INTERVAL), interval);
    }
    Type type = view_expansion_type(scope->analyzer, cast->type_name);
    const Expression *value = analyze_cast_operand(scope, cast->arg, type.id);
    if (!cast_exists(value->type.id, type.id, CAST_EXPLICIT)) {
        scope_raise(scope, cast->location, SQLSTATE_CANNOT_COERCE, "cannot cast type %s to %s",
                    type_describe(scope->backend, value->type.id),
                    type_describe(scope->backend, type.id));
    }
    return builder_cast(scope->builder, value, type, CAST_EXPLICIT);
}

static const Expression *analyze_collation(Scope *scope, const PgQuery__CollateClause *clause)
{
    const Expression *value = analyze_expression(scope, clause->arg);
    TypeId type = value->type.id;
    TypeId element = type_element_of(type);
    if (type != TYPE_UNKNOWN &&
        type_category(element == TYPE_INVALID ? type : element) != CATEGORY_STRING) {
        scope_raise(scope, clause->location, SQLSTATE_DATATYPE_MISMATCH,
                    "collations are not supported by type %s", type_describe(scope->backend, type));
    }
    analyze_collation_name(scope->backend, clause->collname, clause->n_collname);
    return value;
}

static const Expression *analyze_connective(Scope *scope, const PgQuery__BoolExpr *connective)
{
    ExpressionKind kind = EXPRESSION_NOT;
    const char *keyword = "NOT";
    if (connective->boolop == PG_QUERY__BOOL_EXPR_TYPE__AND_EXPR) {
        kind = EXPRESSION_AND;
        keyword = "AND";
    } else if (connective->boolop == PG_QUERY__BOOL_EXPR_TYPE__OR_EXPR) {
        kind = EXPRESSION_OR;
        keyword = "OR";
    }
    Expression *result =
        expression_new(scope->arena, kind, type_plain(TYPE_BOOL), connective->n_args);
    result->location = connective->location;
    for (size_t i = 0; i < connective->n_args; i++) {
        result->arguments[i] =
            analyze_condition(scope, scope->clause, keyword, connective->args[i]);
    }
    return result;
}

/* A row is NULL if all its fields are, and NOT NULL if none is. */
static const Expression *analyze_null_test(Scope *scope, const PgQuery__NullTest *test)
{
    List tests = analyze_tested_fields(scope, test->arg);
    bool is_negated = test->nulltesttype == PG_QUERY__NULL_TEST_TYPE__IS_NOT_NULL;
    for (int i = 0; i < tests.count; i++) {
        Expression *is_null = analyze_test(scope, EXPRESSION_IS_NULL, tests.items[i]);
        tests.items[i] = is_negated ? analyze_test(scope, EXPRESSION_NOT, is_null) : is_null;
    }
    return analyze_junction(scope, EXPRESSION_AND, &tests);
}

static const Expression *analyze_boolean_test(Scope *scope, const PgQuery__BooleanTest *test)
{
    static const struct {
        const char *keywords;
        ExpressionKind kind;
        bool is_negated;
    } FORMS[] = {
        [PG_QUERY__BOOL_TEST_TYPE__IS_TRUE] = {"IS TRUE", EXPRESSION_IS_TRUE, false},
        [PG_QUERY__BOOL_TEST_TYPE__IS_NOT_TRUE] = {"IS NOT TRUE", EXPRESSION_IS_TRUE, true},
        [PG_QUERY__BOOL_TEST_TYPE__IS_FALSE] = {"IS FALSE", EXPRESSION_IS_FALSE, false},
        [PG_QUERY__BOOL_TEST_TYPE__IS_NOT_FALSE] = {"IS NOT FALSE", EXPRESSION_IS_FALSE, true},
        [PG_QUERY__BOOL_TEST_TYPE__IS_UNKNOWN] = {"IS UNKNOWN", EXPRESSION_IS_NULL, false},
        [PG_QUERY__BOOL_TEST_TYPE__IS_NOT_UNKNOWN] = {"IS NOT UNKNOWN", EXPRESSION_IS_NULL, true},
    };
    const Expression *argument =
        analyze_condition(scope, scope->clause, FORMS[test->booltesttype].keywords, test->arg);
    const Expression *result = analyze_test(scope, FORMS[test->booltesttype].kind, argument);
    return FORMS[test->booltesttype].is_negated ? analyze_negation(scope, result) : result;
}

/* An expression that may never be evaluated, so that no set-returning function can stand in it. */
static const Expression *analyze_branch(Scope *scope, const PgQuery__Node *node)
{
    Clause clause = scope->clause;
    clause.allows_set_function = false;
    return analyze_in_clause(scope, clause, node);
}

static const Expression *analyze_when(Scope *scope, const PgQuery__CaseWhen *when,
                                      const Expression *tested)
{
    const Expression *condition = analyze_branch(scope, when->expr);
    if (tested == NULL) {
        return analyze_argument_of(scope, "CASE/WHEN", condition, TYPE_BOOL);
    }
    const Expression *operand = expression_new(scope->arena, EXPRESSION_OPERAND, tested->type, 0);
    return builder_compare(scope->builder, COMPARE_EQUAL, operand, condition, when->location);
}

static const Expression *analyze_case(Scope *scope, const PgQuery__CaseExpr *choice)
{
    const Expression *tested = NULL;
    if (choice->arg != NULL) {
        tested = analyze_unknown_as_text(scope, analyze_branch(scope, choice->arg));
    }

    /* As in PostgreSQL, ELSE has the first say in the type, although it is analyzed last. */
    List outcomes = {0};
    list_append(scope->scratch, &outcomes, analyze_null(scope, type_plain(TYPE_UNKNOWN)));
    int last = 2 * (int)choice->n_args;
    Expression *result = expression_new(scope->arena, EXPRESSION_CASE, (Type){0}, last + 1);
    result->location = choice->location;
    for (int i = 0; i < last; i += 2) {
        const PgQuery__CaseWhen *when = choice->args[i / 2]->case_when;
        result->arguments[i] = analyze_when(scope, when, tested);
        list_append(scope->scratch, &outcomes, analyze_branch(scope, when->result));
    }
    if (choice->defresult != NULL) {
        outcomes.items[0] = (void *)analyze_branch(scope, choice->defresult);
    }

    result->type = analyze_common_type(scope, "CASE", &outcomes);
    result->arguments[last] = outcomes.items[0];
    for (int i = 1; i < outcomes.count; i++) {
        result->arguments[2 * i - 1] = outcomes.items[i];
    }
    if (tested == NULL) {
        return result;
    }
    return expression_binary(scope->arena, EXPRESSION_LET, result->type, tested, result);
}

static const Expression *analyze_coalesce(Scope *scope, const PgQuery__CoalesceExpr *coalesce)
{
    List values = {0};
    for (size_t i = 0; i < coalesce->n_args; i++) {
        list_append(scope->scratch, &values, analyze_branch(scope, coalesce->args[i]));
    }
    Type type = analyze_common_type(scope, "COALESCE", &values);
    Expression *result = expression_of_list(scope->arena, EXPRESSION_COALESCE, type, &values);
    result->location = coalesce->location;
    return result;
}

static const Expression *analyze_extreme(Scope *scope, const PgQuery__MinMaxExpr *extreme)
{
    bool is_greatest = extreme->op == PG_QUERY__MIN_MAX_OP__IS_GREATEST;
    List values = analyze_expressions(scope, extreme->args, extreme->n_args);

    /* Types that do not match are 42804 here, rather than a function that does not exist. */
    builder_common_type(scope->builder, is_greatest ? "GREATEST" : "LEAST", &values);
    return builder_call(scope->builder, is_greatest ? "greatest" : "least", &values,
                        extreme->location);
}

const Expression *analyze_expression(Scope *scope, const PgQuery__Node *node)
{
    backend_check_stack(scope->backend);
    backend_check_interrupts(scope->backend);
    switch (node->node_case) {
    case PG_QUERY__NODE__NODE_A_CONST:
        return analyze_literal(scope, node->a_const);
    case PG_QUERY__NODE__NODE_COLUMN_REF:
        return scope_resolve_column(scope, node->column_ref);
    case PG_QUERY__NODE__NODE_PARAM_REF:
        return analyze_parameter(scope, node->param_ref);
    case PG_QUERY__NODE__NODE_A_EXPR:
        return analyze_operator(scope, node->a_expr);
    case PG_QUERY__NODE__NODE_FUNC_CALL:
        return analyze_call(scope, node->func_call);
    case PG_QUERY__NODE__NODE_SQLVALUE_FUNCTION:
        return analyze_value_keyword(scope, node);
    case PG_QUERY__NODE__NODE_SUB_LINK:
        return analyze_subquery(scope, node->sub_link);
    case PG_QUERY__NODE__NODE_TYPE_CAST:
        return analyze_cast(scope, node->type_cast);
    case PG_QUERY__NODE__NODE_COLLATE_CLAUSE:
        return analyze_collation(scope, node->collate_clause);
    case PG_QUERY__NODE__NODE_A_ARRAY_EXPR:
        return analyze_array(scope, node->a_array_expr, TYPE_INVALID);
    case PG_QUERY__NODE__NODE_A_INDIRECTION:
        return analyze_subscript(scope, node->a_indirection);
    case PG_QUERY__NODE__NODE_BOOL_EXPR:
        return analyze_connective(scope, node->bool_expr);
    case PG_QUERY__NODE__NODE_NULL_TEST:
        return analyze_null_test(scope, node->null_test);
    case PG_QUERY__NODE__NODE_BOOLEAN_TEST:
        return analyze_boolean_test(scope, node->boolean_test);
    case PG_QUERY__NODE__NODE_CASE_EXPR:
        return analyze_case(scope, node->case_expr);
    case PG_QUERY__NODE__NODE_COALESCE_EXPR:
        return analyze_coalesce(scope, node->coalesce_expr);
    case PG_QUERY__NODE__NODE_MIN_MAX_EXPR:
        return analyze_extreme(scope, node->min_max_expr);
    case PG_QUERY__NODE__NODE_SET_TO_DEFAULT:
        scope_raise(scope, node_location(node), SQLSTATE_SYNTAX_ERROR,
                    "DEFAULT is not allowed in this context");
    case PG_QUERY__NODE__NODE_ROW_EXPR:
        scope_unsupported(scope, node_location(node), "a row as a value");
    default:
        scope_unsupported(scope, node_location(node), "this kind of expression");
    }
}

List analyze_expressions(Scope *scope, PgQuery__Node *const *nodes, size_t count)
{
    List expressions = {0};
    for (size_t i = 0; i < count; i++) {
        list_append(scope->scratch, &expressions, analyze_expression(scope, nodes[i]));
    }
    return expressions;
}
