/*
 * cached_statement.c: keeps a statement's analysis current, and hears of invalidations.
 *
 * An invalidation can arrive at any lock, even in the middle of planning or running. So it only
 * marks, and frees nothing: whoever uses an analysis or a plan has pinned it. A change to a named
 * table drops the analysis and its plan. A change to a partition spoils the plan, or just that
 * entry of it. A plan listens from before its first lock, or it would miss what that lock reads.
 */
#include "planner/cache/cached_statement.h"

#include "engine/transaction/transaction.h"
#include "planner/parse/parse_nodes.h"

#include <utlist.h>

/* A custom plan listens too: it may have left a partition for its execution to lock. */
typedef struct LivePlan {
    Plan plan;
    Backend *backend;
    struct LivePlan *prev; /* utlist's names. */
    struct LivePlan *next;
} LivePlan;

typedef struct PlanCache {
    CachedStatement *statements;
    LivePlan *plans;
} PlanCache;

static bool names_relation(const Statement *statement, Oid relation)
{
    list_for_each (const Source, source, &statement->sources) {
        if (source->kind == SOURCE_TABLE && source->table->oid == relation) {
            return true;
        }
    }
    return oid_list_contains(&statement->other_relations, relation);
}

static void invalidate(Backend *backend, Oid relation)
{
    CachedStatement *cached;
    DL_FOREACH (backend->plan_cache->statements, cached) {
        if (cached->statement != NULL &&
            (relation == INVALID_OID || names_relation(cached->statement, relation))) {
            cached->statement = NULL;
        }
        if (cached->generic_plan != NULL && cached->statement == NULL) {
            cached->generic_plan->is_valid = false;
        }
    }
    LivePlan *live;
    DL_FOREACH (backend->plan_cache->plans, live) {
        if (relation == INVALID_OID ||
            !range_table_survives_change(&live->plan.range_table, relation)) {
            live->plan.is_valid = false;
        }
    }
}

static void forget_plan(void *resource)
{
    LivePlan *live = resource;
    DL_DELETE(live->backend->plan_cache->plans, live);
}

Plan *cached_statement_new_plan(CachedStatement *cached, Arena *arena)
{
    LivePlan *live = ARENA_NEW(arena, LivePlan);
    live->backend = cached->backend;
    arena_on_reset(arena, forget_plan, live);
    DL_APPEND(cached->backend->plan_cache->plans, live);
    return &live->plan;
}

void plan_cache_discard_plans(Backend *backend)
{
    invalidate(backend, INVALID_OID);
}

void plan_cache_attach(Backend *backend)
{
    backend->plan_cache = ARENA_NEW(backend->connection_arena, PlanCache);
    relation_set_listener(backend, invalidate);
}

static bool has_stale_table(const Statement *statement)
{
    list_for_each (const Source, source, &statement->sources) {
        if (source->kind == SOURCE_TABLE && source->table->is_stale) {
            return true;
        }
    }
    return false;
}

/* Returns the analysis, which may be stale already if a later table's lock had to be waited for. */
static const Statement *analyze(CachedStatement *cached, const PgQuery__Node *tree,
                                const DeclaredParameters *parameters)
{
    cached->statement = NULL;
    cached->generic_plan = NULL;
    arena_reset(cached->plan_holder);
    arena_reset(cached->statement_holder);

    Backend *backend = cached->backend;
    cached->statement_arena = arena_create(backend);
    arena_pin(cached->statement_arena, cached->statement_holder);
    cached->planning_epoch = backend->settings.planning_epoch;
    return analyze_statement(backend, cached->statement_arena, tree, parameters);
}

static StatementDescription describe(Arena *arena, const Statement *statement)
{
    NamedType *columns = arena_copy(arena, statement->result_columns,
                                    statement->result_column_count * sizeof(NamedType));
    for (int i = 0; i < statement->result_column_count; i++) {
        columns[i].name = arena_copy_string(arena, columns[i].name);
    }
    return (StatementDescription){
        .kind = statement->kind,
        .writes = statement->kind != STATEMENT_SELECT || statement->has_writing_with,
        .parameter_types = arena_copy(arena, statement->parameter_types,
                                      statement->parameter_count * sizeof(TypeId)),
        .parameter_count = statement->parameter_count,
        .result_columns = columns,
        .result_column_count = statement->result_column_count,
        .returns_rows = statement->returns_rows,
    };
}

static void forget(void *resource)
{
    CachedStatement *cached = resource;
    DL_DELETE(cached->backend->plan_cache->statements, cached);
}

void cached_statement_fix_snapshot(Backend *backend, Arena *owner)
{
    const Transaction *transaction = backend->transaction;
    if (UNLIKELY(transaction->isolation == ISOLATION_REPEATABLE_READ) &&
        !transaction->has_snapshot) {
        snapshot_for_statement(backend, owner);
    }
}

CachedStatement *plan_cache_create(Backend *backend, Arena *owner, const ParsedStatement *parsed,
                                   const PgQuery__Node *tree, const DeclaredParameters *parameters)
{
    Arena *arena = arena_create(backend);
    arena_pin(arena, owner);
    CachedStatement *cached = ARENA_NEW(arena, CachedStatement);
    cached->backend = backend;
    cached->arena = arena;
    cached->sql = arena_copy_substring(arena, parsed->sql + parsed->offset, parsed->length);
    cached->statement_holder = arena_create_nested(arena);
    cached->plan_holder = arena_create_nested(arena);
    cached->generic_cost = -1;
    cached->parameter_names = parameters->names;
    DL_APPEND(backend->plan_cache->statements, cached);
    arena_on_reset(arena, forget, cached);

    cached_statement_fix_snapshot(backend, backend->arena);
    const Statement *statement = analyze(cached, tree, parameters);
    cached->description = describe(arena, statement);
    cached->statement = has_stale_table(statement) ? NULL : statement;
    return cached;
}

void plan_cache_pin(CachedStatement *cached, Arena *owner)
{
    arena_pin(cached->arena, owner);
}

const StatementDescription *plan_cache_describe(const CachedStatement *cached)
{
    return &cached->description;
}

static const PgQuery__Node *find_plannable(const PgQuery__Node *tree)
{
    if (NODE_IS(tree, PREPARE_STMT)) {
        return tree->prepare_stmt->query;
    }
    if (NODE_IS(tree, EXPLAIN_STMT)) {
        return tree->explain_stmt->query;
    }
    if (NODE_IS(tree, CREATE_TABLE_AS_STMT)) {
        return tree->create_table_as_stmt->query;
    }
    return NODE_IS(tree, COPY_STMT) ? tree->copy_stmt->query : tree;
}

static bool has_same_result(const StatementDescription *description, const Statement *statement)
{
    if (statement->result_column_count != description->result_column_count) {
        return false;
    }
    for (int i = 0; i < statement->result_column_count; i++) {
        const NamedType *before = &description->result_columns[i];
        const NamedType *now = &statement->result_columns[i];
        if (before->type.id != now->type.id || before->type.modifier != now->type.modifier ||
            strcmp(before->name, now->name) != 0) {
            return false;
        }
    }
    return true;
}

static void analyze_again(CachedStatement *cached)
{
    Backend *backend = cached->backend;
    Arena *scratch = arena_create_child(backend->arena);
    List statements = parse_sql(backend, scratch, cached->sql);
    const ParsedStatement *parsed = statements.items[0];
    DeclaredParameters parameters = {
        .types = cached->description.parameter_types,
        .count = cached->description.parameter_count,
        .names = cached->parameter_names,
    };
    const Statement *statement = analyze(cached, find_plannable(parsed->tree), &parameters);
    arena_destroy(scratch);

    if (!has_same_result(&cached->description, statement)) {
        error_raise(backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "cached plan must not change result type");
    }
    cached->statement = has_stale_table(statement) ? NULL : statement;
}

void cached_statement_revalidate(CachedStatement *cached)
{
    if (cached->planning_epoch != cached->backend->settings.planning_epoch) {
        cached->statement = NULL;
        cached->generic_cost = -1;
    }
    const Statement *statement = cached->statement;
    for (int slot = 0; cached->statement != NULL && slot < statement->sources.count; slot++) {
        const Source *source = statement->sources.items[slot];
        if (source->kind == SOURCE_TABLE) {
            lock_relation(cached->backend, source->table->oid, source->lock_mode);
        }
    }
    while (cached->statement == NULL) {
        analyze_again(cached);
    }
}
