/*
 * merge_actions.c: the first WHEN clause that applies is run. If another transaction has changed
 * the matched row meanwhile, the choice is made again for the newest version. If that has gone or
 * no longer joins, the source's row counts as not matched. No other match is looked for.
 */
#include "executor/modify/merge_actions.h"

#include "executor/modify/result_relations.h"
#include "executor/write/row_conflict.h"

static const MergeAction *choose_action(Modify *modify, bool is_matched)
{
    list_for_each (const MergeAction, action, &modify->plan->merge_actions) {
        if (action->is_for_match == is_matched &&
            (action->condition == NULL ||
             value_is_true(node_evaluate(&modify->node, action->condition)))) {
            return action->kind == MERGE_NOTHING ? NULL : action;
        }
    }
    return NULL;
}

_Noreturn static void raise_second_change(Backend *backend)
{
    ErrorReport report = {
        .sqlstate = SQLSTATE_CARDINALITY_VIOLATION,
        .message = "MERGE command cannot affect row a second time",
        .hint = "Ensure that not more than one source row matches any one target row.",
    };
    error_raise_report(backend, &report);
}

/* Returns false if the row turned out to be no match after all. */
static bool change_matched_row(Modify *modify, const Value *scanned)
{
    Backend *backend = modify->node.execution->backend;
    RowChange change = {.row = (RowId)scanned[COLUMN_ROW_ID].integer, .old_values = scanned};
    for (;;) {
        const MergeAction *action = choose_action(modify, true);
        if (action == NULL) {
            return true;
        }
        change.result = result_relations_find(modify, scanned);
        bool is_update = action->kind == MERGE_UPDATE;
        RowOutcome outcome = is_update ? modify_try_update(modify, &change, &action->assignments)
                                       : modify_try_delete(modify, &change);
        if (outcome == ROW_DONE) {
            return true;
        }

        outcome = row_conflict_follow(backend, &change.result->leaf->heap, &change.row, outcome,
                                      is_update ? ROW_LOCK_NO_KEY_UPDATE : ROW_LOCK_UPDATE);
        if (outcome == ROW_CHANGED_BY_SELF) {
            raise_second_change(backend);
        }
        if (outcome != ROW_DONE || !modify_recheck(modify, &change)) {
            return false;
        }
    }
}

void merge_actions_run(Modify *modify)
{
    const Value **slots = modify->node.execution->slots;
    const Value *scanned = slots[modify->slot];
    if (scanned[COLUMN_ROW_ID].is_null || !change_matched_row(modify, scanned)) {
        const MergeAction *action = choose_action(modify, false);
        if (action != NULL) {
            modify_insert_row(modify, &action->assignments);
        }
    }
    slots[modify->slot] = scanned;
}
