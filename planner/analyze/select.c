/* select.c: a query's clauses, in PostgreSQL's order. In PostgreSQL: transformSelectStmt. */
#include "engine/expression/tree.h"
#include "planner/analyze/clauses.h"

void analyze_check_column_count(Scope *scope, int count)
{
    if (count > QUERY_MAX_COLUMNS) {
        scope_raise(scope, -1, SQLSTATE_TOO_MANY_COLUMNS,
                    "target lists can have at most %d entries", QUERY_MAX_COLUMNS);
    }
}

bool analyze_is_star(const PgQuery__Node *node)
{
    return NODE_IS(node, COLUMN_REF) &&
           NODE_IS(node->column_ref->fields[node->column_ref->n_fields - 1], A_STAR);
}

void analyze_target_list(Scope *scope, PgQuery__Node *const *targets, size_t count, List *values,
                         List *names)
{
    for (size_t i = 0; i < count; i++) {
        const PgQuery__ResTarget *target = targets[i]->res_target;
        if (analyze_is_star(target->val)) {
            scope_expand_star(scope, target->val->column_ref, values, names);
        } else {
            list_append(scope->arena, values, analyze_expression(scope, target->val));
            const char *alias = node_optional_string(target->name);
            list_append(scope->scratch, names,
                        alias != NULL ? alias : analyze_column_name(scope, target->val));
        }
        analyze_check_column_count(scope, values->count);
    }
}

NamedType *analyze_named_types(Analyzer *analyzer, const List *values, const List *names)
{
    NamedType *columns = ARENA_NEW_ARRAY(analyzer->arena, NamedType, values->count);
    for (int i = 0; i < values->count; i++) {
        const Expression *value = values->items[i];
        columns[i].type = value->type;
        if (i < names->count) {
            columns[i].name = arena_copy_string(analyzer->arena, names->items[i]);
        }
    }
    return columns;
}

Scope *analyze_empty_query(Analyzer *analyzer, Scope *outer)
{
    Scope *scope = scope_create(analyzer, outer);
    scope->output = analyzer_add_source(analyzer, SOURCE_COMPUTED, NULL);
    scope->query->output_slot = scope->output->slot;
    return scope;
}

void analyze_add_output(Scope *scope, const Expression *value, const char *name)
{
    list_append(scope->arena, &scope->query->outputs, value);
    list_append(scope->scratch, &scope->output_names, name);
    scope->query->visible_output_count++;
}

void analyze_select_all(Scope *scope, Source *source)
{
    analyze_join_source(scope, source);
    const ScopeItem *item = scope_add_source(scope, source, true);
    list_for_each (const ScopeColumn, column, &item->columns) {
        analyze_add_output(scope, scope_read_column(scope, column, -1), column->name);
    }
}

void analyze_fence_query(Analyzer *analyzer, Query *query)
{
    if (query->offset == NULL) {
        query->offset =
            expression_constant(analyzer->arena, type_plain(TYPE_INT8), value_from_integer(0));
    }
}

void analyze_check_comparable(Scope *scope, const Expression *value, const char *operator_kind)
{
    if (type_comparator(value->type.id, value->type.id) == NULL) {
        scope_raise(scope, analyze_start_of(value), SQLSTATE_UNDEFINED_FUNCTION,
                    "could not identify an %s operator for type %s", operator_kind,
                    type_name(value->type.id));
    }
}

SortKey *analyze_sort_key(Scope *scope, const PgQuery__SortBy *order, const Expression *value)
{
    analyze_check_comparable(scope, value, "ordering");
    SortKey *key = ARENA_NEW(scope->arena, SortKey);
    key->expression = value;
    key->is_descending = order->sortby_dir == PG_QUERY__SORT_BY_DIR__SORTBY_DESC;
    key->nulls_first = order->sortby_nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_DEFAULT
                           ? key->is_descending
                           : order->sortby_nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_FIRST;
    return key;
}

static int output_by_name(Scope *scope, const char *name, const char *clause, int location)
{
    const List *outputs = &scope->query->outputs;
    int found = -1;
    for (int i = 0; i < scope->output_names.count; i++) {
        if (strcmp(scope->output_names.items[i], name) != 0) {
            continue;
        }
        if (found < 0) {
            found = i;
        } else if (!expression_equal(outputs->items[found], outputs->items[i])) {
            scope_raise(scope, location, SQLSTATE_AMBIGUOUS_COLUMN, "%s \"%s\" is ambiguous",
                        clause, name);
        }
    }
    return found;
}

static int output_by_position(Scope *scope, const PgQuery__AConst *literal, const char *clause)
{
    if (literal->val_case != PG_QUERY__A__CONST__VAL_IVAL) {
        scope_raise(scope, literal->location, SQLSTATE_SYNTAX_ERROR, "non-integer constant in %s",
                    clause);
    }
    int position = literal->ival->ival;
    if (position < 1 || position > scope->query->visible_output_count) {
        scope_raise(scope, literal->location, SQLSTATE_INVALID_COLUMN_REFERENCE,
                    "%s position %d is not in select list", clause, position);
    }
    return position - 1;
}

int analyze_output_reference(Scope *scope, const PgQuery__Node *node, const char *clause)
{
    if (NODE_IS(node, A_CONST)) {
        return output_by_position(scope, node->a_const, clause);
    }
    const char *name = node_bare_name(node);
    return name == NULL ? -1 : output_by_name(scope, name, clause, node->column_ref->location);
}

/* The output that `node` names or equals, or else a new hidden one. */
static int find_or_add_output(Scope *scope, const PgQuery__Node *node, const char *clause)
{
    int named = analyze_output_reference(scope, node, clause);
    if (named >= 0) {
        return named;
    }
    List *outputs = &scope->query->outputs;
    const Expression *value = analyze_expression(scope, node);
    for (int i = 0; i < outputs->count; i++) {
        if (expression_equal(outputs->items[i], value)) {
            return i;
        }
    }
    list_append(scope->arena, outputs, value);
    analyze_check_column_count(scope, outputs->count);
    return outputs->count - 1;
}

/* Reads the output slot. Comparing an output settles its type. */
static const Expression *read_output(Scope *scope, int number, int location)
{
    Query *query = scope->query;
    const Expression *value = analyze_unknown_as_text(scope, query->outputs.items[number]);
    query->outputs.items[number] = (void *)value;
    Expression *column = expression_column(scope->arena, value->type, query->output_slot, number);
    column->location = location;
    return column;
}

void analyze_order_by(Scope *scope)
{
    Bitset sorted = {0};
    for (size_t i = 0; i < scope->select->n_sort_clause; i++) {
        const PgQuery__SortBy *order = scope->select->sort_clause[i]->sort_by;
        int number = find_or_add_output(scope, order->node, "ORDER BY");
        if (!bitset_contains(&sorted, number)) {
            bitset_add(scope->scratch, &sorted, number);
            const Expression *column = read_output(scope, number, node_location(order->node));
            list_append(scope->arena, &scope->query->order_by,
                        analyze_sort_key(scope, order, column));
        }
    }
}

static void add_distinct(Scope *scope, int number)
{
    const Expression *output = scope->query->outputs.items[number];
    const Expression *column = read_output(scope, number, analyze_start_of(output));
    analyze_check_comparable(scope, column, "equality");
    list_append(scope->arena, &scope->query->distinct, column);
}

void analyze_distinct_on_all(Scope *scope)
{
    const Query *query = scope->query;
    if (query->visible_output_count == 0) {
        scope_unsupported(scope, -1, "DISTINCT or UNION without columns");
    }
    if (query->outputs.count > query->visible_output_count) {
        scope_raise(scope, analyze_start_of(query->outputs.items[query->visible_output_count]),
                    SQLSTATE_INVALID_COLUMN_REFERENCE,
                    "for SELECT DISTINCT, ORDER BY expressions must appear in select list");
    }
    for (int i = 0; i < query->visible_output_count; i++) {
        add_distinct(scope, i);
    }
}

/* No other key may come before the last of the distinct ones, or equal rows would lie apart. */
static void check_order_fits_distinct(Scope *scope, const Bitset *distinct)
{
    int unsorted = scope->query->distinct.count;
    list_for_each (const SortKey, key, &scope->query->order_by) {
        if (bitset_contains(distinct, key->expression->column.number)) {
            unsorted--;
        } else if (unsorted > 0) {
            scope_raise(scope, node_location(scope->select->distinct_clause[0]),
                        SQLSTATE_INVALID_COLUMN_REFERENCE,
                        "SELECT DISTINCT ON expressions must match initial ORDER BY expressions");
        }
    }
}

static void analyze_distinct(Scope *scope)
{
    const PgQuery__SelectStmt *select = scope->select;
    if (select->n_distinct_clause == 0) {
        return;
    }
    /* The parser marks a plain DISTINCT by one empty item. */
    if (node_content(select->distinct_clause[0]) == NULL) {
        analyze_distinct_on_all(scope);
        return;
    }
    Bitset distinct = {0};
    for (size_t i = 0; i < select->n_distinct_clause; i++) {
        int number = find_or_add_output(scope, select->distinct_clause[i], "DISTINCT ON");
        if (!bitset_contains(&distinct, number)) {
            bitset_add(scope->scratch, &distinct, number);
            add_distinct(scope, number);
        }
    }
    check_order_fits_distinct(scope, &distinct);
}

static const Expression *analyze_row_count(Scope *scope, const char *keyword,
                                           const PgQuery__Node *node)
{
    if (node == NULL) {
        return NULL;
    }
    scope->clause = (Clause){.name = keyword};
    int earlier_references = scope->reference_count;
    const Expression *count =
        analyze_argument_of(scope, keyword, analyze_expression(scope, node), TYPE_INT8);
    if (scope->reference_count > earlier_references) {
        scope_raise(scope, analyze_start_of(count), SQLSTATE_INVALID_COLUMN_REFERENCE,
                    "argument of %s must not contain variables", keyword);
    }
    return count;
}

void analyze_select_clauses(Scope *scope)
{
    const PgQuery__SelectStmt *select = scope->select;
    Query *query = scope->query;
    scope->clause = (Clause){.allows_aggregates = true, .allows_set_function = true};
    analyze_target_list(scope, select->target_list, select->n_target_list, &query->outputs,
                        &scope->output_names);
    query->visible_output_count = query->outputs.count;

    query->where =
        analyze_condition(scope, (Clause){.name = "WHERE"}, "WHERE", select->where_clause);
    query->having = analyze_condition(scope, (Clause){.allows_aggregates = true}, "HAVING",
                                      select->having_clause);
    if (query->having != NULL) {
        analyze_mark_grouped(scope);
    }
    analyze_order_by(scope);
    analyze_group_by(scope);
    analyze_distinct(scope);
}

Scope *analyze_open_query(Analyzer *analyzer, Scope *outer, const PgQuery__SelectStmt *select)
{
    Scope *scope = analyze_empty_query(analyzer, outer);
    scope->select = select;
    analyze_with(scope, select->with_clause);
    if (select->op != PG_QUERY__SET_OPERATION__SETOP_NONE) {
        analyze_union(scope);
    } else if (select->n_values_lists > 0) {
        analyze_values(scope);
    } else {
        analyze_from(scope, select->from_clause, select->n_from_clause);
        analyze_select_clauses(scope);
    }
    scope->query->offset = analyze_row_count(scope, "OFFSET", select->limit_offset);
    scope->query->limit = analyze_row_count(scope, "LIMIT", select->limit_count);
    analyze_row_locks(scope);
    analyze_finish_grouping(scope);
    return scope;
}

void analyze_close_query(Scope *scope)
{
    List *outputs = &scope->query->outputs;
    for (int i = 0; i < outputs->count; i++) {
        outputs->items[i] = (void *)analyze_unknown_as_text(scope, outputs->items[i]);
    }
    scope->output->columns = analyze_named_types(scope->analyzer, outputs, &scope->output_names);
    scope->output->column_count = outputs->count;
}

Scope *analyze_query(Analyzer *analyzer, Scope *outer, const PgQuery__SelectStmt *select)
{
    Scope *scope = analyze_open_query(analyzer, outer, select);
    analyze_close_query(scope);
    return scope;
}
