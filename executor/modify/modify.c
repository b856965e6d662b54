#include "executor/modify/modify.h"

#include "executor/modify/on_conflict.h"
#include "executor/modify/result_lookup.h"
#include "executor/modify/result_relations.h"
#include "executor/nodes/leaf_scan.h"
#include "executor/write/row_conflict.h"

static const char *const COMMAND_NAMES[] = {
    [STATEMENT_INSERT] = "INSERT",
    [STATEMENT_UPDATE] = "UPDATE",
    [STATEMENT_DELETE] = "DELETE",
};

Modify *modify_create(Execution *execution)
{
    const Statement *statement = execution->plan->statement;
    WriteContext *context = write_context_begin(execution->backend, execution->arena);
    Modify *modify = ARENA_NEW(execution->arena, Modify);
    node_initialize(&modify->node, execution, context->row_arena);
    modify->plan = execution->plan->modify;
    modify->slot = statement->target->slot;
    modify->writer =
        row_writer_create(context, statement->target->table, COMMAND_NAMES[statement->kind]);
    modify->new_values = node_create_row(execution, modify->slot);

    execution_open_relation(execution, modify->plan->target);
    if (statement->kind != STATEMENT_INSERT) {
        result_relations_start(modify);
    }
    return modify;
}

void modify_start_subplans(Modify *modify)
{
    Execution *execution = modify->node.execution;
    const List *subplans = &modify->plan->subplans;
    modify->subplans = arena_allocate(execution->arena, subplans->count * sizeof(Node *));
    for (int i = 0; i < subplans->count; i++) {
        modify->subplans[i] = node_start(execution, subplans->items[i]);
    }
}

void modify_compute_row(Modify *modify, const Value *old_values, const List *assignments)
{
    for (int i = 0; i < modify->writer->table->shape->column_count; i++) {
        modify->new_values[i] = old_values != NULL ? old_values[i] : value_null();
    }
    list_for_each (const Assignment, assignment, assignments) {
        modify->new_values[assignment->column] = node_evaluate(&modify->node, assignment->value);
    }
}

static void report_row(Modify *modify, const Value *values)
{
    Execution *execution = modify->node.execution;
    const List *returning = &modify->plan->returning;
    execution->row_count++;
    if (!execution->plan->statement->returns_rows) {
        return;
    }

    execution->slots[modify->slot] = values;
    Value *row = ARENA_NEW_ARRAY(execution->arena, Value, returning->count);
    for (int i = 0; i < returning->count; i++) {
        row[i] = value_copy(execution->arena, node_evaluate(&modify->node, returning->items[i]));
    }
    list_append(execution->arena, &modify->returned, row);
}

void modify_report_new_row(Modify *modify, const Relation *leaf)
{
    modify->new_values[COLUMN_TABLE_OID] = value_from_integer(leaf->oid);
    report_row(modify, modify->new_values);
}

static void insert_row(Modify *modify)
{
    modify_compute_row(modify, NULL, &modify->plan->assignments);
    if (modify->plan->on_conflict != NULL) {
        on_conflict_insert(modify);
    } else {
        modify_report_new_row(modify, row_writer_insert(modify->writer, modify->new_values));
    }
}

static RowOutcome try_update(Modify *modify, RowChange *change)
{
    modify_compute_row(modify, change->old_values, &modify->plan->assignments);
    change->new_values = modify->new_values;
    change->keeps_partition_key = modify->plan->keeps_partition_key;
    RowOutcome outcome = row_writer_update(change);
    if (outcome == ROW_DONE && change->new_leaf != NULL) {
        modify_report_new_row(modify, change->new_leaf);
    }
    return outcome;
}

static RowOutcome try_delete(Modify *modify, RowChange *change)
{
    RowOutcome outcome = row_writer_delete(change);
    if (outcome == ROW_DONE) {
        report_row(modify, change->old_values);
    }
    return outcome;
}

/* The other tables' slots still hold the rows that were joined. In PostgreSQL: EvalPlanQual. */
static bool newest_version_matches(Modify *modify, RowChange *change, RowOutcome outcome,
                                   RowLockMode mode)
{
    Execution *execution = modify->node.execution;
    if (!row_lock_after_conflict(execution->backend, &change->result->leaf->heap, &change->row,
                                 outcome, mode)) {
        return false;
    }
    leaf_scan_reread(execution, modify->node.evaluation.arena, modify->slot, change->row);
    change->old_values = execution->slots[modify->slot];
    return node_accepts(&modify->node, &modify->plan->recheck);
}

static void change_row(Modify *modify, bool is_update)
{
    const Value **slots = modify->node.execution->slots;
    const Value *scanned = slots[modify->slot];
    RowChange change = {
        .result = result_lookup_find(modify, scanned),
        .row = (RowId)scanned[COLUMN_ROW_ID].integer,
        .old_values = scanned,
    };
    RowLockMode mode = is_update ? ROW_LOCK_NO_KEY_UPDATE : ROW_LOCK_UPDATE;
    RowOutcome outcome;
    do {
        outcome = is_update ? try_update(modify, &change) : try_delete(modify, &change);
    } while (outcome != ROW_DONE && newest_version_matches(modify, &change, outcome, mode));

    /* A join may have more rows to pair with the version that it scanned. */
    slots[modify->slot] = scanned;
}

static void make_all_changes(Modify *modify)
{
    StatementKind kind = modify->node.execution->plan->statement->kind;
    for (int i = 0; i < modify->plan->subplans.count; i++) {
        node_rewind(modify->subplans[i]);
        while (node_next(modify->subplans[i])) {
            if (kind == STATEMENT_INSERT) {
                insert_row(modify);
            } else {
                change_row(modify, kind == STATEMENT_UPDATE);
            }
            arena_reset(modify->node.evaluation.arena);
        }
    }
    write_context_finish(modify->writer->context);
}

const Value *modify_next_row(Modify *modify)
{
    if (!modify->has_run) {
        modify->has_run = true;
        make_all_changes(modify);
    }
    if (modify->next_returned == modify->returned.count) {
        return NULL;
    }
    return modify->returned.items[modify->next_returned++];
}
