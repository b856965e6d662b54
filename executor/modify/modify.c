/*
 * modify.c: a Modify node is made before the snapshot, since its result relations take locks, and
 * makes all its changes when it is first asked for a row.
 *
 * A change is tried on the version that the scan saw. If another transaction got there first, the
 * newest version is locked, put into the slot and tested again, and the change is computed anew
 * from it. Without that, one of two concurrent updates would be lost. Foreign keys are checked
 * last, when every Modify node of the statement has run.
 */
#include "executor/modify/modify.h"

#include "executor/modify/merge_actions.h"
#include "executor/modify/result_relations.h"
#include "executor/modify/result_setup.h"
#include "executor/modify/upsert.h"
#include "executor/nodes/leaf_scan.h"
#include "executor/write/row_checks.h"
#include "executor/write/row_conflict.h"

static const char *const COMMAND_NAMES[] = {
    [STATEMENT_INSERT] = "INSERT",
    [STATEMENT_UPDATE] = "UPDATE",
    [STATEMENT_DELETE] = "DELETE",
    [STATEMENT_MERGE] = "MERGE",
};

static Node *create_modify(Execution *execution, const PlanNode *node)
{
    const ModifyPlan *plan = node->modify;
    Modify *modify = (Modify *)node_create(execution, node);
    WriteContext *context =
        write_context_begin(execution->backend, execution->arena, modify->node.evaluation.arena);
    modify->plan = plan;
    modify->slot = plan->source->slot;
    modify->writer = row_writer_create(context, plan->source->table, COMMAND_NAMES[plan->kind]);
    modify->new_values = execution_create_row(execution, execution->arena, modify->slot);

    execution_open_relation(execution, plan->target);
    if (plan->target_scan != NULL) {
        result_relations_start(modify);
    }
    return &modify->node;
}

void modify_create_all(Execution *execution)
{
    assert(execution->snapshot == NULL);
    const List *nodes = &execution->plan->modifications;
    execution->modifications = arena_allocate(execution->arena, nodes->count * sizeof(Node *));
    for (int i = 0; i < nodes->count; i++) {
        execution->modifications[i] = create_modify(execution, nodes->items[i]);
    }
}

static void start_modify(Node *node)
{
    const List *subplans = &node->plan->modify->subplans;
    node->branches = arena_allocate(node->execution->arena, subplans->count * sizeof(Node *));
    for (int i = 0; i < subplans->count; i++) {
        node->branches[i] = node_start(node->execution, subplans->items[i]);
    }
}

void modify_compute_row(Modify *modify, const Value *old_values, const List *assignments,
                        Value *new_values)
{
    for (int i = 0; i < modify->writer->table->shape->column_count; i++) {
        new_values[i] = old_values != NULL ? old_values[i] : value_null();
    }
    list_for_each (const Assignment, assignment, assignments) {
        new_values[assignment->column] = node_evaluate(&modify->node, assignment->value);
    }
}

static void fill_version(Modify *modify, const Source *version, const Value *values)
{
    Execution *execution = modify->node.execution;
    if (version == NULL) {
        return;
    }
    if (values == NULL && modify->missing_row == NULL) {
        modify->missing_row = execution_create_row(execution, execution->arena, modify->slot);
    }
    execution->slots[version->slot] = values != NULL ? values : modify->missing_row;
}

/* Either row may be NULL. `setup` is that of the leaf which held the old one, or NULL. */
static void compute_returning(Modify *modify, const Value *old_values, const Value *new_values,
                              const ResultSetup *setup)
{
    Execution *execution = modify->node.execution;
    const List *returning = &modify->plan->returning;
    execution->slots[modify->slot] = new_values != NULL ? new_values : old_values;
    fill_version(modify, modify->plan->old_row, old_values);
    fill_version(modify, modify->plan->new_row, new_values);
    Value *row = ARENA_NEW_ARRAY(execution->arena, Value, returning->count);
    if (setup != NULL && setup->returning != NULL) {
        program_run(setup->returning, &modify->node.evaluation, row);
    } else {
        node_evaluate_list(&modify->node, returning, row);
    }
    for (int i = 0; i < returning->count; i++) {
        row[i] = value_copy(execution->arena, row[i]);
    }
    list_append(execution->arena, &modify->returned, row);
}

static void check_views(Modify *modify, const Value *new_values)
{
    modify->node.execution->slots[modify->slot] = new_values;
    list_for_each (const ViewCheck, check, &modify->plan->view_checks) {
        if (!value_is_true(node_evaluate(&modify->node, check->condition))) {
            row_checks_raise_outside_view(modify->writer, check->view, new_values);
        }
    }
}

static void report_stored_row(Modify *modify, const Relation *leaf, const Value *old_values,
                              Value *new_values, const ResultSetup *setup)
{
    modify->row_count++;
    if (!modify->plan->returns_rows && modify->plan->view_checks.count == 0) {
        return;
    }
    new_values[COLUMN_TABLE_OID] = value_from_integer(leaf->oid);
    new_values[COLUMN_ROW_ID] = value_from_integer((int64_t)modify->writer->last_stored);
    check_views(modify, new_values);
    if (modify->plan->returns_rows) {
        compute_returning(modify, old_values, new_values, setup);
    }
}

void modify_report_new_row(Modify *modify, const Relation *leaf, const Value *old_values)
{
    report_stored_row(modify, leaf, old_values, modify->new_values, NULL);
}

void modify_insert_row(Modify *modify, const List *assignments)
{
    modify_compute_row(modify, NULL, assignments, modify->new_values);
    if (modify->plan->on_conflict != NULL) {
        on_conflict_insert(modify);
    } else {
        modify_report_new_row(modify, row_writer_insert(modify->writer, modify->new_values), NULL);
    }
}

RowOutcome modify_try_update(Modify *modify, RowChange *change, const List *assignments)
{
    Value *new_values = modify->new_values;
    if (change->result->setup != NULL && modify->plan->kind == STATEMENT_UPDATE) {
        new_values = result_setup_project(modify, change->result);
    } else {
        modify_compute_row(modify, change->old_values, assignments, new_values);
    }
    change->new_values = new_values;
    change->keeps_partition_key = !modify->plan->target_scan->may_move_rows;
    RowOutcome outcome = row_writer_update(change);
    if (outcome == ROW_DONE && change->new_leaf != NULL) {
        report_stored_row(modify, change->new_leaf, change->old_values, new_values,
                          change->result->setup);
    }
    return outcome;
}

RowOutcome modify_try_delete(Modify *modify, RowChange *change)
{
    RowOutcome outcome = row_writer_delete(change);
    if (outcome == ROW_DONE) {
        modify->row_count++;
        if (modify->plan->returns_rows) {
            compute_returning(modify, change->old_values, NULL, change->result->setup);
        }
    }
    return outcome;
}

/* The other tables' slots still hold the rows that were joined. In PostgreSQL: EvalPlanQual. */
bool modify_recheck(Modify *modify, RowChange *change)
{
    Execution *execution = modify->node.execution;
    leaf_scan_reread(execution, modify->node.evaluation.arena, modify->slot, change->row);
    change->old_values = execution->slots[modify->slot];
    const List *own =
        &execution_relation_at(execution, (int)change->old_values[COLUMN_LEAF_ORDINAL].integer)
             ->recheck;
    return node_accepts(&modify->node, own->count > 0 ? own : &modify->plan->recheck);
}

static void change_row(Modify *modify, bool is_update)
{
    Execution *execution = modify->node.execution;
    const Value *scanned = execution->slots[modify->slot];
    RowChange change = {
        .result = result_relations_find(modify, scanned),
        .row = (RowId)scanned[COLUMN_ROW_ID].integer,
        .old_values = scanned,
    };
    RowLockMode mode = is_update ? ROW_LOCK_NO_KEY_UPDATE : ROW_LOCK_UPDATE;
    RowOutcome outcome;
    do {
        outcome = is_update ? modify_try_update(modify, &change, &modify->plan->assignments)
                            : modify_try_delete(modify, &change);
    } while (outcome != ROW_DONE &&
             row_conflict_follow(execution->backend, &change.result->leaf->heap, &change.row,
                                 outcome, mode) == ROW_DONE &&
             modify_recheck(modify, &change));

    /* A join may have more rows to pair with the version that it scanned. */
    execution->slots[modify->slot] = scanned;
}

static void make_all_changes(Modify *modify)
{
    StatementKind kind = modify->plan->kind;
    assert(!modify->has_run && modify->node.execution->snapshot != NULL);
    modify->has_run = true;
    for (int i = 0; i < modify->plan->subplans.count; i++) {
        Node *subplan = modify->node.branches[i];
        node_rewind(subplan);
        while (node_next(subplan)) {
            modify->node.execution->can_start_again = false;
            if (kind == STATEMENT_INSERT) {
                modify_insert_row(modify, &modify->plan->assignments);
            } else if (kind == STATEMENT_MERGE) {
                merge_actions_run(modify);
            } else {
                change_row(modify, kind == STATEMENT_UPDATE);
            }
            arena_reset(modify->node.evaluation.arena);
        }
    }
}

static void rewind_modify(Node *node)
{
    ((Modify *)node)->next_returned = 0;
}

static bool next_modify(Node *node)
{
    Modify *modify = (Modify *)node;
    if (!modify->has_run) {
        make_all_changes(modify);
    }
    if (modify->next_returned == modify->returned.count) {
        return false;
    }
    node->execution->slots[node->plan->slot] = modify->returned.items[modify->next_returned++];
    return true;
}

const NodeMethods MODIFY_METHODS = {
    .size = sizeof(Modify), .start = start_modify, .rewind = rewind_modify, .next = next_modify};

void modify_finish_all(Execution *execution)
{
    int count = execution->plan->modifications.count;
    for (int i = 0; i < count; i++) {
        Modify *modify = (Modify *)execution->modifications[i];
        if (!modify->has_run) {
            make_all_changes(modify);
        }
    }
    for (int i = 0; i < count; i++) {
        write_context_finish(((Modify *)execution->modifications[i])->writer->context);
    }
}
