/*
 * pull_up.c: makes the tables of simple subqueries part of the enclosing query's joins, so that
 * they are ordered, sorted and locked with its own. In PostgreSQL: prepjointree.c.
 *
 * A subquery in FROM gives way to its own FROM, and from then on planner_prepare puts its select
 * list in place of its columns. IN and EXISTS among the conditions become semi-joins.
 */
#include "engine/expression/tree.h"
#include "planner/plan/planner.h"

enum {
    MAX_OUTPUT_NODES = 100, /* It is copied to each place that reads it, at every level. */
    MAX_SEMI_JOINS = 100,   /* In one statement. Further ones stay subqueries. */
};

static const FromItem *pull_up_item(Planner *planner, const FromItem *item, bool is_nullable);

const Expression *planner_pulled_up_column(const Planner *planner, const Expression *node)
{
    if (planner->pulled_up == NULL || node->kind != EXPRESSION_COLUMN) {
        return NULL;
    }
    const List *outputs = &planner->pulled_up[node->column.slot].outputs;
    return outputs->count == 0 ? NULL : outputs->items[node->column.number];
}

static const Expression *replace_column(const Expression *node, void *planner)
{
    return planner_pulled_up_column(planner, node);
}

const Expression *planner_resolve_columns(Planner *planner, const Expression *expression)
{
    if (planner->pulled_up == NULL) {
        return expression;
    }
    return expression_replace(planner->arena, expression, replace_column, planner);
}

static const FromItem *new_join(Planner *planner, JoinKind kind, const FromItem *left,
                                const FromItem *right, const Expression *condition)
{
    FromItem join = {.join = kind, .left = left, .right = right, .condition = condition};
    return arena_copy(planner->arena, &join, sizeof(join));
}

static const Expression *both(Planner *planner, const Expression *left, const Expression *right)
{
    if (left == NULL || right == NULL) {
        return left == NULL ? right : left;
    }
    return expression_binary(planner->arena, EXPRESSION_AND, type_plain(TYPE_BOOL), left, right);
}

static bool can_merge(Planner *planner, const Query *query)
{
    return query->from != NULL && planner_is_transparent(query) && !query->is_fenced &&
           query->order_by.count == 0 &&
           !planner_expression_footprint(planner, query->where).is_volatile;
}

/* Where a left join may put NULLs in the subquery's place, only its tables' columns follow suit. */
static bool define_columns(Planner *planner, const Query *query, bool is_nullable)
{
    Bitset slots = {0};
    planner_add_slots(planner, query->from, &slots);
    List outputs = {0};
    list_for_each (const Expression, written, &query->outputs) {
        const Expression *output = planner_resolve_columns(planner, written);
        bool is_own_column =
            output->kind == EXPRESSION_COLUMN && bitset_contains(&slots, output->column.slot);
        Footprint footprint = planner_expression_footprint(planner, output);
        if ((is_nullable && !is_own_column) || footprint.is_volatile ||
            footprint.size > MAX_OUTPUT_NODES) {
            return false;
        }
        list_append(planner->arena, &outputs, output);
    }
    planner->pulled_up[query->output_slot].outputs = outputs;
    return true;
}

/* The query with its own subqueries pulled up, or NULL if it must be planned by itself. */
static const Query *merge_query(Planner *planner, const Query *query, bool is_nullable)
{
    if (!can_merge(planner, query)) {
        return NULL;
    }
    if (planner->pulled_up == NULL) {
        planner->pulled_up =
            ARENA_NEW_ARRAY(planner->arena, PulledUp, planner->statement->sources.count);
    }
    query = planner_pull_up(planner, query);
    planner->pulled_up[query->output_slot].query = query;
    return define_columns(planner, query, is_nullable) ? query : NULL;
}

static bool reads_item(Planner *planner, Footprint footprint, const FromItem *item)
{
    Bitset slots = {0};
    planner_add_slots(planner, item, &slots);
    return bitset_overlaps(&footprint.reads, &slots);
}

/* A LIMIT that lets one row through does not change whether there is any. */
static const Query *drop_idle_limit(Planner *planner, const Query *query)
{
    if (planner_constant_limit(planner, query) < 1) {
        return query;
    }
    Query *unlimited = arena_copy(planner->arena, query, sizeof(Query));
    unlimited->limit = NULL;
    return unlimited;
}

static const FromItem *join_exists(Planner *planner, const FromItem *left, const Query *query)
{
    query = drop_idle_limit(planner, query);
    if (!can_merge(planner, query) ||
        !reads_item(planner, planner_expression_footprint(planner, query->where), left)) {
        return NULL;
    }
    query = planner_pull_up(planner, query);
    return new_join(planner, JOIN_SEMI, left, query->from, query->where);
}

static const FromItem *join_any(Planner *planner, const FromItem *left, const Query *query,
                                const Expression *test)
{
    Footprint footprint = planner_expression_footprint(planner, test);
    if (footprint.is_volatile || !reads_item(planner, footprint, left)) {
        return NULL;
    }
    const Query *merged = merge_query(planner, query, false);
    if (merged != NULL) {
        return new_join(planner, JOIN_SEMI, left, merged->from, both(planner, merged->where, test));
    }
    const Source *output = planner->statement->sources.items[query->output_slot];
    Source *source = arena_copy(planner->arena, output, sizeof(Source));
    source->kind = SOURCE_SUBQUERY;
    source->query = query;
    FromItem *right = ARENA_NEW(planner->arena, FromItem);
    right->source = source;
    return new_join(planner, JOIN_SEMI, left, right, test);
}

/* Joins to *from the subqueries that the condition requires. Returns the rest of it, or NULL. */
static const Expression *add_semi_joins(Planner *planner, const FromItem **from,
                                        const Expression *condition)
{
    backend_check_stack(planner->backend);
    if (condition == NULL || !expression_contains(condition, EXPRESSION_SUBQUERY)) {
        return condition;
    }
    if (condition->kind == EXPRESSION_AND) {
        List rest = {0};
        for (int i = 0; i < condition->argument_count; i++) {
            const Expression *part = add_semi_joins(planner, from, condition->arguments[i]);
            if (part != NULL) {
                list_append(planner->arena, &rest, part);
            }
        }
        return rest.count == 0
                   ? NULL
                   : expression_of_list(planner->arena, EXPRESSION_AND, condition->type, &rest);
    }
    if (condition->kind != EXPRESSION_SUBQUERY || planner->semi_join_count >= MAX_SEMI_JOINS) {
        return condition;
    }

    const Query *query = planner->statement->subqueries.items[condition->subquery.number];
    if (query->is_shared) {
        return condition;
    }
    const FromItem *join = NULL;
    if (condition->subquery.kind == SUBQUERY_EXISTS) {
        join = join_exists(planner, *from, query);
    } else if (condition->subquery.kind == SUBQUERY_ANY) {
        join = join_any(planner, *from, query, condition->arguments[0]);
    }
    if (join == NULL) {
        return condition;
    }
    planner->semi_join_count++;
    *from = join;
    return NULL;
}

static const FromItem *pull_up_source(Planner *planner, const FromItem *item, bool is_nullable)
{
    if (item->source->kind != SOURCE_SUBQUERY) {
        return item;
    }
    const Query *merged = merge_query(planner, item->source->query, is_nullable);
    if (merged == NULL) {
        return item;
    }
    return merged->where == NULL ? merged->from
                                 : new_join(planner, JOIN_INNER, merged->from, NULL, merged->where);
}

static const FromItem *pull_up_item(Planner *planner, const FromItem *item, bool is_nullable)
{
    backend_check_stack(planner->backend);
    if (item->source != NULL) {
        return pull_up_source(planner, item, is_nullable);
    }
    const FromItem *left = pull_up_item(planner, item->left, is_nullable);
    const FromItem *right =
        pull_up_item(planner, item->right, is_nullable || item->join == JOIN_LEFT);
    if (item->join == JOIN_LEFT) {
        return new_join(planner, JOIN_LEFT, left, right, item->condition);
    }
    const FromItem *join = new_join(planner, JOIN_INNER, left, right, NULL);
    const Expression *rest = add_semi_joins(planner, &join, item->condition);
    return rest == NULL ? join : new_join(planner, JOIN_INNER, join, NULL, rest);
}

const Query *planner_pull_up(Planner *planner, const Query *query)
{
    if (query->from == NULL) {
        return query;
    }
    if (planner->pulled_up != NULL && query->output_slot != NO_SLOT &&
        planner->pulled_up[query->output_slot].query != NULL) {
        return planner->pulled_up[query->output_slot].query;
    }
    Query *copy = arena_copy(planner->arena, query, sizeof(Query));
    copy->from = pull_up_item(planner, query->from, false);
    copy->where = add_semi_joins(planner, &copy->from, query->where);
    return copy;
}
