/*
 * row_marks.c: the setting execlab.row_marks. In PostgreSQL: ExecRowMark and ExecBuildAuxRowMark.
 * Each leaf has a mark there, which opens the leaf and finds, by their names, the hidden columns
 * that say where a row is. Each row is then offered to every mark. From 18, pruned leaves get none.
 */
#include "executor/startup/row_marks.h"

#include "engine/base/strategies.h"
#include "planner/plan/survivors.h"

typedef struct RowMark {
    const OpenRelation *leaf;
    int table_column;
    int row_column;
} RowMark;

static int find_hidden_column(const Plan *plan, const char *name, int slot)
{
    for (int i = 0;; i++) {
        const HiddenColumn *hidden = plan->hidden_columns.items[i];
        if (hidden->slot == slot && strcmp(hidden->name, name) == 0) {
            return hidden->column;
        }
    }
}

static void build_marks(Execution *execution, const List *entries)
{
    const Plan *plan = execution->plan;
    if (execution->row_marks == NULL) {
        execution->row_marks =
            ARENA_NEW_ARRAY(execution->arena, List, plan->statement->sources.count);
    }
    list_for_each (const PlanRelation, entry, entries) {
        const OpenRelation *open = execution_open_relation(execution, entry);
        if (!entry->is_partitioned) {
            RowMark mark = {open, find_hidden_column(plan, "tableoid", entry->slot),
                            find_hidden_column(plan, "ctid", entry->slot)};
            list_append(execution->arena, &execution->row_marks[entry->slot],
                        arena_copy(execution->arena, &mark, sizeof(mark)));
            backend_count(execution->backend, COUNTER_ROW_MARKS_BUILT, 1);
        }
    }
}

static void mark_all_leaves(Execution *execution, const TableScanPlan *scan)
{
    build_marks(execution, survivors_of_planning(execution->backend, execution->arena, scan));
}

static void mark_unpruned_leaves(Execution *execution, const TableScanPlan *scan)
{
    build_marks(execution, run_state_unpruned(execution->backend, execution->arena, execution->plan,
                                              scan, execution_survivors(execution, scan)));
}

void row_marks_start(Execution *execution)
{
    list_for_each (const TableScanPlan, scan, &execution->plan->row_locking_scans) {
        switch (strategy_row_marks(&execution->backend->settings)) {
        case ROW_MARKS_ALL_LEAVES:
            mark_all_leaves(execution, scan);
            break;
        case ROW_MARKS_UNPRUNED:
            mark_unpruned_leaves(execution, scan);
            break;
        case ROW_MARKS_NONE:
            break;
        }
    }
}

static const OpenRelation *offer_to_every_mark(const List *marks, const Value *values, RowId *row)
{
    const OpenRelation *leaf = NULL;
    list_for_each (const RowMark, mark, marks) {
        if (values[mark->table_column].integer == mark->leaf->oid) {
            leaf = mark->leaf;
            *row = (RowId)values[mark->row_column].integer;
        }
    }
    assert(leaf != NULL);
    return leaf;
}

const OpenRelation *row_marks_find(const Execution *execution, int slot, RowId *row)
{
    const Value *values = execution->slots[slot];
    if (execution->row_marks != NULL) {
        return offer_to_every_mark(&execution->row_marks[slot], values, row);
    }
    *row = (RowId)values[COLUMN_ROW_ID].integer;
    return execution_relation_at(execution, (int)values[COLUMN_LEAF_ORDINAL].integer);
}
