/* planner.c: plans a whole statement and completes its range table. */
#include "planner/plan/planner.h"

/* Only a table's width is worth trimming, as its columns are decoded one by one. */
static int *start_slot_widths(Arena *arena, const Statement *statement)
{
    int *widths = ARENA_NEW_ARRAY(arena, int, statement->sources.count);
    list_for_each (const Source, source, &statement->sources) {
        if (source->kind != SOURCE_TABLE) {
            widths[source->slot] = source->column_count;
        }
    }
    return widths;
}

void planner_enter_relation(Planner *planner, PlanRelation *entry, const Source *source,
                            const Relation *relation)
{
    range_table_enter(planner->arena, &planner->plan->range_table, entry, relation);
    entry->slot = source->slot;
    entry->lock_mode = source->lock_mode;
}

PlanRelation *planner_add_named_table(Planner *planner, const Source *source)
{
    PlanRelation *entry = range_table_allocate(planner->arena, 1);
    planner_enter_relation(planner, entry, source, source->table);
    entry->is_named = true;
    list_append(planner->arena, &planner->plan->named, entry);
    bitset_add(planner->arena, &planner->scanned_slots, source->slot);
    return entry;
}

/* A table in a subquery that was simplified away is still locked and checked for permissions. */
static void add_unscanned_tables(Planner *planner)
{
    list_for_each (const Source, source, &planner->statement->sources) {
        if (source->kind == SOURCE_TABLE &&
            !bitset_contains(&planner->scanned_slots, source->slot)) {
            planner_add_named_table(planner, source);
        }
    }
}

static void add_hidden_column(Planner *planner, const char *name, int slot, int column)
{
    HiddenColumn *hidden = ARENA_NEW(planner->arena, HiddenColumn);
    *hidden = (HiddenColumn){name, slot, column};
    list_append(planner->arena, &planner->plan->hidden_columns, hidden);
}

static void finish_scan(Planner *planner, TableScanPlan *scan)
{
    Plan *plan = planner->plan;
    const Source *source = plan_source(plan, scan->root->slot);
    if (source->has_row_lock) {
        list_append(planner->arena, &plan->row_locking_scans, scan);
        add_hidden_column(planner, "ctid", source->slot, COLUMN_ROW_ID);
        add_hidden_column(planner, "tableoid", source->slot, COLUMN_TABLE_OID);
    }

    scan->may_skip_leaves |= scan->prunes_at_rescan;
    scan->may_skip_leaves &= scan->root->is_partitioned;
    scan->is_pruned = scan->prunes_at_start || scan->may_skip_leaves;
    if (scan->is_pruned) {
        scan->number = plan->pruned_scans.count;
        list_append(planner->arena, &plan->pruned_scans, scan);
        list_for_each (PlanRelation, member, &scan->members) {
            member->is_prunable = !member->is_named;
        }
    }
}

static void finish_plan(Planner *planner)
{
    Plan *plan = planner->plan;
    add_unscanned_tables(planner);
    for (int i = 0; i < planner->statement->subqueries.count; i++) {
        planner_note_early_stop(plan->subqueries[i]);
    }
    list_for_each (TableScanPlan, scan, &plan->scans) {
        finish_scan(planner, scan);
    }
    list_for_each (const PlanRelation, entry, &plan->range_table.entries) {
        if (!entry->is_prunable) {
            list_append(planner->arena, &plan->unprunable, entry);
        }
    }
    plan->is_volatile = planner->has_seen_volatile;
}

/* Those that nobody reads run after the root's first row: as in PostgreSQL, the last one first. */
static void plan_writing_with_queries(Planner *planner)
{
    const List *queries = &planner->statement->subqueries;
    for (int number = queries->count - 1; number >= 0; number--) {
        const Query *query = queries->items[number];
        if (query->write != NULL) {
            planner_plan_subquery(planner, number);
        }
    }
    if (planner->statement->kind == STATEMENT_SELECT) {
        planner->plan->root = planner_new_node(planner, NODE_DRAIN, planner->plan->root);
    }
}

void plan_build(Backend *backend, Arena *arena, const Statement *statement, const Value *parameters,
                Plan *plan)
{
    backend_count(backend, COUNTER_PLANS_BUILT, 1);
    Planner *planner = ARENA_NEW(arena, Planner);
    *planner = (Planner){
        .backend = backend,
        .arena = arena,
        .statement = statement,
        .parameters = parameters,
        .plan = plan,
        .slot_widths = start_slot_widths(arena, statement),
    };
    plan->is_valid = true;
    plan->statement = statement;
    plan->slot_widths = planner->slot_widths;
    plan->subqueries = ARENA_NEW_ARRAY(arena, const PlanNode *, statement->subqueries.count);

    if (statement->kind == STATEMENT_SELECT) {
        plan->root = planner_plan_query(planner, statement->query, &(List){0}, NULL);
    } else {
        plan->root = planner_plan_modification(planner, statement, statement->target->slot);
    }
    if (statement->has_writing_with) {
        plan_writing_with_queries(planner);
    }
    finish_plan(planner);
}
