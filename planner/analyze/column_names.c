/* column_names.c: the heading of a column without an alias. In PostgreSQL: FigureColname. */
#include "planner/analyze/expression_analysis.h"

static const char *last_name(PgQuery__Node *const *parts, size_t count)
{
    return NODE_IS(parts[count - 1], STRING) ? node_string(parts[count - 1]) : NULL;
}

/* SVFOP_CURRENT_TIMESTAMP_N gives current_timestamp. */
static const char *keyword_name(const Scope *scope, const PgQuery__SQLValueFunction *keyword)
{
    const ProtobufCEnumValue *value = protobuf_c_enum_descriptor_get_value(
        &pg_query__sqlvalue_function_op__descriptor, keyword->op);
    const char *words = value->name + strlen("SVFOP_");
    size_t length = strlen(words) - (keyword->typmod < 0 ? 0 : strlen("_N"));
    char *name = arena_copy_substring(scope->analyzer->scratch, words, length);
    for (char *letter = name; *letter != '\0'; letter++) {
        *letter = *letter == '_' ? '_' : *letter - 'A' + 'a';
    }
    return name;
}

static const char *subquery_name(const Scope *scope, const PgQuery__SubLink *link)
{
    if (link->sub_link_type == PG_QUERY__SUB_LINK_TYPE__EXISTS_SUBLINK) {
        return "exists";
    }
    if (link->sub_link_type == PG_QUERY__SUB_LINK_TYPE__ARRAY_SUBLINK) {
        return "array";
    }
    if (link->sub_link_type != PG_QUERY__SUB_LINK_TYPE__EXPR_SUBLINK) {
        return NULL;
    }
    const List *scopes = &scope->analyzer->subquery_scopes;
    for (int i = scopes->count - 1;; i--) {
        const Scope *inner = scopes->items[i];
        if (inner->select == link->subselect->select_stmt) {
            return inner->output_names.items[0];
        }
    }
}

/* A name that an enclosing cast or CASE passes on, or NULL. */
static const char *strong_name(const Scope *scope, const PgQuery__Node *node)
{
    switch (node->node_case) {
    case PG_QUERY__NODE__NODE_COLUMN_REF:
        return last_name(node->column_ref->fields, node->column_ref->n_fields);
    case PG_QUERY__NODE__NODE_FUNC_CALL:
        return last_name(node->func_call->funcname, node->func_call->n_funcname);
    case PG_QUERY__NODE__NODE_SQLVALUE_FUNCTION:
        return keyword_name(scope, node->sqlvalue_function);
    case PG_QUERY__NODE__NODE_SUB_LINK:
        return subquery_name(scope, node->sub_link);
    case PG_QUERY__NODE__NODE_A_EXPR:
        return node->a_expr->kind == PG_QUERY__A__EXPR__KIND__AEXPR_NULLIF ? "nullif" : NULL;
    case PG_QUERY__NODE__NODE_A_ARRAY_EXPR:
        return "array";
    case PG_QUERY__NODE__NODE_COALESCE_EXPR:
        return "coalesce";
    case PG_QUERY__NODE__NODE_MIN_MAX_EXPR:
        return node->min_max_expr->op == PG_QUERY__MIN_MAX_OP__IS_GREATEST ? "greatest" : "least";
    case PG_QUERY__NODE__NODE_A_INDIRECTION:
        return strong_name(scope, node->a_indirection->arg);
    case PG_QUERY__NODE__NODE_TYPE_CAST:
        return strong_name(scope, node->type_cast->arg);
    case PG_QUERY__NODE__NODE_COLLATE_CLAUSE:
        return strong_name(scope, node->collate_clause->arg);
    case PG_QUERY__NODE__NODE_CASE_EXPR:
        return node->case_expr->defresult ? strong_name(scope, node->case_expr->defresult) : NULL;
    default:
        return NULL;
    }
}

static const char *weak_name(const PgQuery__Node *node)
{
    switch (node->node_case) {
    case PG_QUERY__NODE__NODE_TYPE_CAST:
        return last_name(node->type_cast->type_name->names, node->type_cast->type_name->n_names);
    case PG_QUERY__NODE__NODE_CASE_EXPR:
        return "case";
    case PG_QUERY__NODE__NODE_A_INDIRECTION:
        return weak_name(node->a_indirection->arg);
    case PG_QUERY__NODE__NODE_COLLATE_CLAUSE:
        return weak_name(node->collate_clause->arg);
    default:
        return "?column?";
    }
}

const char *analyze_column_name(const Scope *scope, const PgQuery__Node *node)
{
    const char *name = strong_name(scope, node);
    return name != NULL ? name : weak_name(node);
}
