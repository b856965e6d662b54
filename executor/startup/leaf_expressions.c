/*
 * leaf_expressions.c: the setting execlab.leaf_expressions. In PostgreSQL: ExecInitQual,
 * ExecIndexBuildScanKeys and ExecBuildProjectionInfo, which each execution calls for each leaf.
 */
#include "executor/startup/leaf_expressions.h"

#include "engine/base/strategies.h"

static bool compiles_for_each_leaf(const Execution *execution)
{
    bool compiles = false;
    switch (strategy_leaf_expressions(&execution->backend->settings)) {
    case LEAF_EXPRESSIONS_COMPILED:
        compiles = true;
        break;
    case LEAF_EXPRESSIONS_SHARED:
        break;
    }
    return compiles;
}

static const KeyCondition *compile_key(Execution *execution, const KeyCondition *key)
{
    if (key == NULL || key->value == NULL) {
        return key;
    }
    KeyCondition *copy = arena_copy(execution->arena, key, sizeof(KeyCondition));
    TypeId sought = key->value->type.id;
    copy->comparator =
        type_comparator(key->column->type.id, key->is_list ? type_element_of(sought) : sought);
    copy->value = program_compile_expression(execution->backend, execution->arena, key->value);
    return copy;
}

static const ScanMethod *compile_method(Execution *execution, const ScanMethod *shared)
{
    Arena *arena = execution->arena;
    ScanMethod *method = arena_copy(arena, shared, sizeof(ScanMethod));
    method->equalities = (List){0};
    list_for_each (const KeyCondition, key, &shared->equalities) {
        list_append(arena, &method->equalities, compile_key(execution, key));
    }
    method->any_of = compile_key(execution, shared->any_of);
    method->by_tid = compile_key(execution, shared->by_tid);
    method->lower = compile_key(execution, shared->lower);
    method->upper = compile_key(execution, shared->upper);
    method->filter = (List){0};
    list_for_each (const Expression, condition, &shared->filter) {
        list_append(arena, &method->filter,
                    program_compile_expression(execution->backend, arena, condition));
    }
    method->arms = (List){0};
    list_for_each (const ScanMethod, arm, &shared->arms) {
        list_append(arena, &method->arms, compile_method(execution, arm));
    }
    return method;
}

static void project(Execution *execution, Program *program, const Expression *value, int place)
{
    program_add_output(program, value, place);
    backend_count(execution->backend, COUNTER_COLUMNS_PROJECTED, 1);
}

static void project_column(Execution *execution, Program *program, int slot, int number)
{
    Expression column = {.kind = EXPRESSION_COLUMN, .column = {slot, number}};
    project(execution, program, &column, number);
}

/* A condition of the filter has its program already. In PostgreSQL: indexqualorig. */
static const Expression *compile_for_recheck(Execution *execution, const Expression *condition,
                                             const ScanMethod *shared, const ScanMethod *own)
{
    for (int i = 0; i < shared->filter.count; i++) {
        if (shared->filter.items[i] == condition) {
            return own->filter.items[i];
        }
    }
    return program_compile_expression(execution->backend, execution->arena, condition);
}

void leaf_expressions_for_scan(Execution *execution, OpenRelation *leaf, const TableScanPlan *scan)
{
    if (!compiles_for_each_leaf(execution)) {
        return;
    }
    const ScanMethod *shared = leaf->method;
    leaf->method = compile_method(execution, shared);
    for (int i = 0; scan->recheck != NULL && i < scan->recheck->count; i++) {
        list_append(execution->arena, &leaf->recheck,
                    compile_for_recheck(execution, scan->recheck->items[i], shared, leaf->method));
    }

    int slot = scan->root->slot;
    Program *projection = program_create(execution->backend, execution->arena);
    for (int column = -SYSTEM_COLUMN_COUNT; column < execution->plan->slot_widths[slot]; column++) {
        project_column(execution, projection, slot, column);
    }
    leaf->projection = projection;
}

const Program *leaf_expressions_for_new_row(Execution *execution, int slot, const List *assignments)
{
    if (!compiles_for_each_leaf(execution)) {
        return NULL;
    }
    Program *program = program_create(execution->backend, execution->arena);
    Bitset assigned = {0};
    list_for_each (const Assignment, assignment, assignments) {
        project(execution, program, assignment->value, assignment->column);
        bitset_add(execution->arena, &assigned, assignment->column);
    }
    for (int column = 0; column < plan_source(execution->plan, slot)->column_count; column++) {
        if (!bitset_contains(&assigned, column)) {
            project_column(execution, program, slot, column);
        }
    }
    return program;
}

const Program *leaf_expressions_for_list(Execution *execution, const List *expressions)
{
    if (expressions->count == 0 || !compiles_for_each_leaf(execution)) {
        return NULL;
    }
    Program *program = program_create(execution->backend, execution->arena);
    for (int i = 0; i < expressions->count; i++) {
        project(execution, program, expressions->items[i], i);
    }
    return program;
}
