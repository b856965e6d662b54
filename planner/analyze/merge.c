/* merge.c: MERGE, as a join of its source to its target. In PostgreSQL: parse_merge.c. */
#include "planner/analyze/clauses.h"
#include "planner/analyze/write_target.h"

/* What keeps a clause from seeing the target, which is the first item. */
static List without_target(const List *items)
{
    return (List){.items = items->items + 1, .count = items->count - 1};
}

static void analyze_change(Scope *scope, const PgQuery__MergeWhenClause *when, MergeAction *action)
{
    switch (when->command_type) {
    case PG_QUERY__CMD_TYPE__CMD_INSERT:
        action->kind = MERGE_INSERT;
        action->assignments = analyze_merge_insert(scope, when);
        write_target_require(scope, PRIVILEGE_INSERT);
        break;
    case PG_QUERY__CMD_TYPE__CMD_UPDATE:
        action->kind = MERGE_UPDATE;
        action->assignments = analyze_assignments(scope, when->target_list, when->n_target_list);
        write_target_require(scope, PRIVILEGE_UPDATE);
        break;
    case PG_QUERY__CMD_TYPE__CMD_DELETE:
        action->kind = MERGE_DELETE;
        write_target_require(scope, PRIVILEGE_DELETE);
        break;
    default:
        action->kind = MERGE_NOTHING;
        write_target_require(scope, PRIVILEGE_SELECT);
    }
}

static const MergeAction *analyze_action(Scope *scope, const PgQuery__MergeWhenClause *when)
{
    List items = scope->items;
    if (!when->matched) {
        scope->items = without_target(&items);
    }
    MergeAction *action = ARENA_NEW(scope->analyzer->arena, MergeAction);
    action->is_for_match = when->matched;
    action->condition = analyze_condition(scope, (Clause){.name = "MERGE WHEN conditions"}, "WHEN",
                                          when->condition);
    analyze_change(scope, when, action);
    scope->items = items;
    return action;
}

static void check_reachable(const Scope *scope, const PgQuery__MergeStmt *merge)
{
    bool is_settled[2] = {false, false}; /* Without a match, and with one. */
    for (size_t i = 0; i < merge->n_merge_when_clauses; i++) {
        const PgQuery__MergeWhenClause *when = merge->merge_when_clauses[i]->merge_when_clause;
        if (is_settled[when->matched != 0]) {
            scope_raise(scope, -1, SQLSTATE_SYNTAX_ERROR,
                        "unreachable WHEN clause specified after unconditional WHEN clause");
        }
        is_settled[when->matched != 0] = when->condition == NULL;
    }
}

Scope *analyze_merge(Scope *outer, Statement *statement, const PgQuery__MergeStmt *merge)
{
    Analyzer *analyzer = outer->analyzer;
    check_reachable(outer, merge);
    statement->kind = STATEMENT_MERGE;
    Scope *scope = write_target_open(outer, statement, merge->relation);

    FromItem *join = ARENA_NEW(analyzer->arena, FromItem);
    join->left = analyze_items_beside_target(scope, &merge->source_relation, 1);
    join->right = analyze_leaf(scope, statement->target);
    join->condition =
        write_target_restrict(scope, analyze_condition(scope, (Clause){.name = "JOIN conditions"},
                                                       "JOIN/ON", merge->join_condition));
    for (size_t i = 0; i < merge->n_merge_when_clauses; i++) {
        const MergeAction *action =
            analyze_action(scope, merge->merge_when_clauses[i]->merge_when_clause);
        list_append(analyzer->arena, &statement->merge_actions, action);
        if (action->kind == MERGE_INSERT) {
            join->join = JOIN_LEFT;
        }
    }
    scope->query->from = join;
    statement->query = scope->query;
    return scope;
}
