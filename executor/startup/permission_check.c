/*
 * permission_check.c: the setting execlab.permission_check. In PostgreSQL: ExecCheckRTPerms up to
 * 15, and ExecCheckPermissions from 16. Only a table that the statement names needs any rights.
 */
#include "executor/startup/permission_check.h"

#include "engine/base/strategies.h"

/* `source` is NULL for an entry that requires nothing. */
static void check_entry(Execution *execution, const Source *source)
{
    backend_count(execution->backend, COUNTER_PERMISSION_ENTRIES_CHECKED, 1);
    if (source != NULL) {
        privileges_check(execution->backend, source->table, &source->required);
    }
}

static void check_range_table(Execution *execution)
{
    const Plan *plan = execution->plan;
    list_for_each (const PlanRelation, entry, &plan->range_table.entries) {
        check_entry(execution, entry->is_named ? plan_source(plan, entry->slot) : NULL);
    }
}

static void check_named_tables(Execution *execution)
{
    const Plan *plan = execution->plan;
    list_for_each (const PlanRelation, entry, &plan->named) {
        check_entry(execution, plan_source(plan, entry->slot));
    }
}

/* A leaf stands for the named table: testing its own grants would break those on the parent. */
static void check_once(Execution *execution, const PlanRelation *entry)
{
    if (!bitset_contains(&execution->checked_tables, entry->slot)) {
        check_entry(execution, plan_source(execution->plan, entry->slot));
        bitset_add(execution->arena, &execution->checked_tables, entry->slot);
    }
}

/* A table whose leaves were all pruned is never opened, and must be refused all the same. */
static void check_unopened_tables(Execution *execution)
{
    const Plan *plan = execution->plan;
    for (int i = 0; i < plan->named.count; i++) {
        check_once(execution, plan->named.items[i]);
    }
}

void permission_check_at_start(Execution *execution)
{
    switch (strategy_permission_check(&execution->backend->settings)) {
    case PERMISSION_CHECK_RANGE_TABLE:
        check_range_table(execution);
        break;
    case PERMISSION_CHECK_NAMED_ONLY:
        check_named_tables(execution);
        break;
    case PERMISSION_CHECK_DEFERRED:
        break;
    }
}

void permission_check_at_open(Execution *execution, const PlanRelation *entry)
{
    switch (strategy_permission_check(&execution->backend->settings)) {
    case PERMISSION_CHECK_RANGE_TABLE:
    case PERMISSION_CHECK_NAMED_ONLY:
        break;
    case PERMISSION_CHECK_DEFERRED:
        check_once(execution, entry);
        break;
    }
}

void permission_check_before_rows(Execution *execution)
{
    switch (strategy_permission_check(&execution->backend->settings)) {
    case PERMISSION_CHECK_RANGE_TABLE:
    case PERMISSION_CHECK_NAMED_ONLY:
        break;
    case PERMISSION_CHECK_DEFERRED:
        check_unopened_tables(execution);
        break;
    }
}
