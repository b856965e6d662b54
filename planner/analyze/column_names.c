/* column_names.c: the heading of a column without an alias. In PostgreSQL: FigureColname. */
#include "planner/analyze/expression_analysis.h"

/* SVFOP_CURRENT_TIMESTAMP_N gives current_timestamp. */
static const char *keyword_name(const Scope *scope, const PgQuery__SQLValueFunction *keyword)
{
    const ProtobufCEnumValue *value = protobuf_c_enum_descriptor_get_value(
        &pg_query__sqlvalue_function_op__descriptor, keyword->op);
    const char *words = value->name + strlen("SVFOP_");
    size_t length = strlen(words) - (keyword->typmod < 0 ? 0 : strlen("_N"));
    char *name = arena_copy_substring(scope->scratch, words, length);
    for (char *letter = name; *letter != '\0'; letter++) {
        *letter = *letter == '_' ? '_' : *letter - 'A' + 'a';
    }
    return name;
}

static const char *subquery_name(const Scope *scope, const PgQuery__SubLink *link, const char *weak)
{
    if (link->sub_link_type == PG_QUERY__SUB_LINK_TYPE__EXISTS_SUBLINK) {
        return "exists";
    }
    if (link->sub_link_type == PG_QUERY__SUB_LINK_TYPE__ARRAY_SUBLINK) {
        return "array";
    }
    if (link->sub_link_type != PG_QUERY__SUB_LINK_TYPE__EXPR_SUBLINK) {
        return weak;
    }
    const List *scopes = &scope->analyzer->subquery_scopes;
    for (int i = scopes->count - 1;; i--) {
        const Scope *inner = scopes->items[i];
        if (inner->select == link->subselect->select_stmt) {
            return inner->output_names.items[0];
        }
    }
}

/* `weak` is what the outermost cast or CASE would call itself if what is in it has no name. */
static const char *find_name(const Scope *scope, const PgQuery__Node *node, const char *weak)
{
    switch (node == NULL ? PG_QUERY__NODE__NODE__NOT_SET : node->node_case) {
    case PG_QUERY__NODE__NODE_COLUMN_REF:
        return node_string(node->column_ref->fields[node->column_ref->n_fields - 1]);
    case PG_QUERY__NODE__NODE_FUNC_CALL:
        return node_string(node->func_call->funcname[node->func_call->n_funcname - 1]);
    case PG_QUERY__NODE__NODE_SQLVALUE_FUNCTION:
        return keyword_name(scope, node->sqlvalue_function);
    case PG_QUERY__NODE__NODE_SUB_LINK:
        return subquery_name(scope, node->sub_link, weak);
    case PG_QUERY__NODE__NODE_A_EXPR:
        return node->a_expr->kind == PG_QUERY__A__EXPR__KIND__AEXPR_NULLIF ? "nullif" : weak;
    case PG_QUERY__NODE__NODE_A_ARRAY_EXPR:
        return "array";
    case PG_QUERY__NODE__NODE_COALESCE_EXPR:
        return "coalesce";
    case PG_QUERY__NODE__NODE_MIN_MAX_EXPR:
        return node->min_max_expr->op == PG_QUERY__MIN_MAX_OP__IS_GREATEST ? "greatest" : "least";
    case PG_QUERY__NODE__NODE_A_INDIRECTION:
        return find_name(scope, node->a_indirection->arg, weak);
    case PG_QUERY__NODE__NODE_COLLATE_CLAUSE:
        return find_name(scope, node->collate_clause->arg, weak);
    case PG_QUERY__NODE__NODE_CASE_EXPR:
        return find_name(scope, node->case_expr->defresult, weak != NULL ? weak : "case");
    case PG_QUERY__NODE__NODE_TYPE_CAST: {
        const PgQuery__TypeName *type = node->type_cast->type_name;
        weak = weak != NULL ? weak : node_string(type->names[type->n_names - 1]);
        return find_name(scope, node->type_cast->arg, weak);
    }
    default:
        return weak;
    }
}

const char *analyze_column_name(const Scope *scope, const PgQuery__Node *node)
{
    const char *name = find_name(scope, node, NULL);
    return name != NULL ? name : "?column?";
}
