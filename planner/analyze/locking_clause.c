/* locking_clause.c: FOR UPDATE and its kin. In PostgreSQL: transformLockingClause. */
#include "planner/analyze/clauses.h"

static const struct {
    const char *keywords;
    RowLockMode mode;
} STRENGTHS[] = {
    [PG_QUERY__LOCK_CLAUSE_STRENGTH__LCS_FORKEYSHARE] = {"FOR KEY SHARE", ROW_LOCK_KEY_SHARE},
    [PG_QUERY__LOCK_CLAUSE_STRENGTH__LCS_FORSHARE] = {"FOR SHARE", ROW_LOCK_SHARE},
    [PG_QUERY__LOCK_CLAUSE_STRENGTH__LCS_FORNOKEYUPDATE] = {"FOR NO KEY UPDATE",
                                                            ROW_LOCK_NO_KEY_UPDATE},
    [PG_QUERY__LOCK_CLAUSE_STRENGTH__LCS_FORUPDATE] = {"FOR UPDATE", ROW_LOCK_UPDATE},
};

static bool covers(const PgQuery__LockingClause *clause, const char *name)
{
    for (size_t i = 0; i < clause->n_locked_rels; i++) {
        if (strcmp(clause->locked_rels[i]->range_var->relname, name) == 0) {
            return true;
        }
    }
    return clause->n_locked_rels == 0;
}

bool analyze_locks_rows_of(const Scope *scope, const char *name)
{
    for (size_t i = 0; scope->select != NULL && i < scope->select->n_locking_clause; i++) {
        if (covers(scope->select->locking_clause[i]->locking_clause, name)) {
            return true;
        }
    }
    return false;
}

/* What keeps the query's rows from standing for rows of tables, or NULL. */
static const char *obstacle_in_query(const Query *query)
{
    if (query->distinct.count > 0) {
        return "DISTINCT clause";
    }
    if (query->group_by.count > 0) {
        return "GROUP BY clause";
    }
    if (query->having != NULL) {
        return "HAVING clause";
    }
    return query->is_grouped ? "aggregate functions" : NULL;
}

static const char *obstacle(const Scope *scope)
{
    if (scope->select->op != PG_QUERY__SET_OPERATION__SETOP_NONE) {
        return "UNION/INTERSECT/EXCEPT";
    }
    if (scope->select->n_values_lists > 0) {
        return "VALUES";
    }
    if (scope->set_function != NULL) {
        return "set-returning functions in the target list";
    }
    return obstacle_in_query(scope->query);
}

static void refuse_obstacle(Scope *scope, const char *keywords, const char *found)
{
    if (found != NULL) {
        scope_raise(scope, -1, SQLSTATE_FEATURE_NOT_SUPPORTED, "%s is not allowed with %s",
                    keywords, found);
    }
}

static const char *unlockable_kind(const Source *source)
{
    if (source == NULL) {
        return "join";
    }
    if (source->kind == SOURCE_WITH_QUERY) {
        return "WITH query";
    }
    return source->kind == SOURCE_FUNCTION ? "function" : NULL;
}

static void check_locked_name(Scope *scope, const PgQuery__RangeVar *name, const char *keywords)
{
    if (node_optional_string(name->schemaname) != NULL) {
        scope_raise(scope, name->location, SQLSTATE_SYNTAX_ERROR,
                    "%s must specify unqualified relation names", keywords);
    }
    list_for_each (const ScopeItem, item, &scope->all_items) {
        if (item->name == NULL || strcmp(item->name, name->relname) != 0) {
            continue;
        }
        const char *unlockable = unlockable_kind(item->source);
        if (unlockable != NULL) {
            scope_raise(scope, name->location, SQLSTATE_FEATURE_NOT_SUPPORTED,
                        "%s cannot be applied to a %s", keywords, unlockable);
        }
        return;
    }
    scope_raise(scope, name->location, SQLSTATE_UNDEFINED_TABLE,
                "relation \"%s\" in %s clause not found in FROM clause", name->relname, keywords);
}

static bool may_read_table(const FromItem *item)
{
    if (item == NULL) {
        return false;
    }
    if (item->source == NULL) {
        return may_read_table(item->left) || may_read_table(item->right);
    }
    if (item->source->kind == SOURCE_SUBQUERY) {
        return may_read_table(item->source->query->from);
    }
    return item->source->kind == SOURCE_TABLE || item->source->kind == SOURCE_UNION_ALL;
}

static void require_row_share(Scope *scope, Source *relation)
{
    lock_relation(scope->backend, relation->table->oid, LOCK_ROW_SHARE);
    relation->lock_mode = LOCK_ROW_SHARE;
    relation->required.privileges |= PRIVILEGE_UPDATE;
}

/* Of several clauses on one table, the strongest mode counts, and the least patient policy. */
static void mark_table(Source *table, const PgQuery__LockingClause *clause)
{
    RowLockMode mode = STRENGTHS[clause->strength].mode;
    if (!table->has_row_lock || mode > table->row_lock) {
        table->row_lock = mode;
    }
    table->has_row_lock = true;

    if (clause->wait_policy == PG_QUERY__LOCK_WAIT_POLICY__LockWaitError) {
        table->row_wait = ROW_NO_WAIT;
        table->skips_locked = false;
    } else if (clause->wait_policy == PG_QUERY__LOCK_WAIT_POLICY__LockWaitSkip &&
               table->row_wait == ROW_WAIT) {
        table->row_wait = ROW_NO_WAIT;
        table->skips_locked = true;
    }
}

static void mark_items(Scope *scope, const PgQuery__LockingClause *clause, const FromItem *item,
                       bool is_nullable)
{
    if (item->source == NULL) {
        mark_items(scope, clause, item->left, is_nullable);
        mark_items(scope, clause, item->right, is_nullable || item->join == JOIN_LEFT);
        return;
    }
    if (!covers(clause, item->source->alias) || !may_read_table(item)) {
        return;
    }
    const char *keywords = STRENGTHS[clause->strength].keywords;
    if (is_nullable) {
        scope_raise(scope, -1, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "%s cannot be applied to the nullable side of an outer join", keywords);
    }
    if (item->source->kind == SOURCE_UNION_ALL) {
        refuse_obstacle(scope, keywords, "UNION/INTERSECT/EXCEPT");
    }
    if (item->source->view != NULL) {
        require_row_share(scope, item->source->view);
    }
    if (item->source->kind == SOURCE_SUBQUERY) {
        /* The clause moves into the subquery, and there covers every table. */
        PgQuery__LockingClause whole = *clause;
        whole.n_locked_rels = 0;
        refuse_obstacle(scope, keywords, obstacle_in_query(item->source->query));
        mark_items(scope, &whole, item->source->query->from, false);
        return;
    }
    if (item->source->table->is_system_table) {
        scope_raise(scope, -1, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied for table %s",
                    item->source->table->name);
    }
    Source *table = analyzer_source(scope->analyzer, item->source->slot);
    require_row_share(scope, table);
    mark_table(table, clause);
}

void analyze_row_locks(Scope *scope)
{
    for (size_t i = 0; i < scope->select->n_locking_clause; i++) {
        const PgQuery__LockingClause *clause = scope->select->locking_clause[i]->locking_clause;
        const char *keywords = STRENGTHS[clause->strength].keywords;
        refuse_obstacle(scope, keywords, obstacle(scope));
        scope->query->is_fenced = true;
        scope->analyzer->effect_count++;
        for (size_t name = 0; name < clause->n_locked_rels; name++) {
            check_locked_name(scope, clause->locked_rels[name]->range_var, keywords);
        }
        if (scope->query->from != NULL) {
            mark_items(scope, clause, scope->query->from, false);
        }
    }
}
