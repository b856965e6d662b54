/*
 * prune.c: runs the steps. In PostgreSQL: get_matching_partitions.
 *
 * Each step is run within a box: the interval to which the ANDs around it confine each key column.
 * It appends to one list the cells where it may hold, as runs that do not overlap.
 */
#include "engine/types/array.h"
#include "planner/prune/cells.h"
#include "planner/prune/steps.h"

typedef struct Pruning {
    const PartitionBounds *bounds;
    Evaluation *evaluation;
    Arena *arena;
    RunList cells;
} Pruning;

static void run_step(Pruning *pruning, const Step *step, KeyInterval *box);

/* `inward` is 1 for a lower limit, and -1 for an upper one. */
static void tighten(KeyLimit *limit, const KeyLimit *candidate, int inward)
{
    int order = limit->comparator == NULL ? inward : key_limit_compare(candidate, limit);
    if (order == 0) {
        limit->is_inclusive &= candidate->is_inclusive;
    } else if ((order > 0) == (inward > 0)) {
        *limit = *candidate;
    }
}

static bool limits_cross(const KeyLimit *lower, const KeyLimit *upper)
{
    if (lower->comparator == NULL || upper->comparator == NULL) {
        return false;
    }
    int order = key_limit_compare(lower, upper);
    return order > 0 || (order == 0 && !(lower->is_inclusive && upper->is_inclusive));
}

/* Any comparison but <>, which leaves two intervals. */
static void narrow_to_value(KeyInterval *interval, const Step *step, Comparison comparison,
                            Value value)
{
    interval->excludes_null = true;
    if (value.is_null) {
        interval->excludes_values = true;
        return;
    }
    KeyLimit limit = {
        .value = value,
        .type = step->value_type,
        .comparator = step->comparator,
        .is_inclusive = comparison_holds(comparison, 0),
    };
    if (!comparison_holds(comparison, -1)) {
        tighten(&interval->lower, &limit, 1);
    }
    if (!comparison_holds(comparison, 1)) {
        tighten(&interval->upper, &limit, -1);
    }
    interval->excludes_values |= limits_cross(&interval->lower, &interval->upper);
}

/* Whether what the step allows is itself a box. */
static bool is_box(const Step *step)
{
    if (step->kind == STEP_COMPARE || (step->kind == STEP_COMPARE_ARRAY && step->needs_all)) {
        return step->comparison != COMPARE_NOT_EQUAL;
    }
    return step->kind == STEP_IS_NULL || step->kind == STEP_IS_NOT_NULL;
}

static void narrow(Pruning *pruning, const Step *step, KeyInterval *box)
{
    KeyInterval *interval = &box[step->column];
    if (step->kind == STEP_IS_NULL) {
        interval->excludes_values = true;
        return;
    }
    if (step->kind == STEP_IS_NOT_NULL) {
        interval->excludes_null = true;
        return;
    }
    Value value = expression_evaluate(step->value, pruning->evaluation);
    if (step->kind == STEP_COMPARE || value.is_null) {
        narrow_to_value(interval, step, step->comparison, value);
        return;
    }
    for (int i = 0; i < array_length(value); i++) {
        narrow_to_value(interval, step, step->comparison, array_element(value, i));
    }
}

static void run_box(Pruning *pruning, const Step *step, KeyInterval *box)
{
    KeyInterval saved = box[step->column];
    narrow(pruning, step, box);
    cells_add_box(pruning->arena, pruning->bounds, box, &pruning->cells);
    box[step->column] = saved;
}

static void run_comparison(Pruning *pruning, const Step *step, Comparison comparison, Value value,
                           KeyInterval *box)
{
    if (comparison == COMPARE_NOT_EQUAL) {
        int start = pruning->cells.count;
        run_comparison(pruning, step, COMPARE_LESS, value, box);
        run_comparison(pruning, step, COMPARE_GREATER, value, box);
        runs_combine(pruning->arena, &pruning->cells, start, 1);
        return;
    }
    KeyInterval saved = box[step->column];
    narrow_to_value(&box[step->column], step, comparison, value);
    cells_add_box(pruning->arena, pruning->bounds, box, &pruning->cells);
    box[step->column] = saved;
}

static void run_array_comparison(Pruning *pruning, const Step *step, KeyInterval *box)
{
    Value array = expression_evaluate(step->value, pruning->evaluation);
    if (array.is_null) {
        return;
    }
    int length = array_length(array);
    if (step->needs_all && length == 0) {
        cells_add_box(pruning->arena, pruning->bounds, box, &pruning->cells);
        return;
    }
    int start = pruning->cells.count;
    for (int i = 0; i < length; i++) {
        backend_check_interrupts(pruning->evaluation->backend);
        run_comparison(pruning, step, step->comparison, array_element(array, i), box);
    }
    runs_combine(pruning->arena, &pruning->cells, start, step->needs_all ? length : 1);
}

static void run_and(Pruning *pruning, const Step *step, const KeyInterval *outer_box)
{
    size_t box_size = sizeof(KeyInterval) * pruning->bounds->key.column_count;
    KeyInterval *box = arena_copy(pruning->arena, outer_box, box_size);
    list_for_each (const Step, child, &step->children) {
        if (is_box(child)) {
            narrow(pruning, child, box);
        }
    }
    int start = pruning->cells.count;
    int set_count = 0;
    list_for_each (const Step, child, &step->children) {
        if (!is_box(child)) {
            run_step(pruning, child, box);
            set_count++;
        }
    }
    if (set_count == 0) {
        cells_add_box(pruning->arena, pruning->bounds, box, &pruning->cells);
    } else if (set_count > 1) {
        runs_combine(pruning->arena, &pruning->cells, start, set_count);
    }
}

static void run_or(Pruning *pruning, const Step *step, KeyInterval *box)
{
    int start = pruning->cells.count;
    list_for_each (const Step, child, &step->children) {
        run_step(pruning, child, box);
    }
    runs_combine(pruning->arena, &pruning->cells, start, 1);
}

/* Leaves the box as it found it. */
static void run_step(Pruning *pruning, const Step *step, KeyInterval *box)
{
    backend_check_stack(pruning->evaluation->backend);
    backend_check_interrupts(pruning->evaluation->backend);
    if (is_box(step)) {
        run_box(pruning, step, box);
    } else if (step->kind == STEP_AND) {
        run_and(pruning, step, box);
    } else if (step->kind == STEP_OR) {
        run_or(pruning, step, box);
    } else if (step->kind == STEP_COMPARE_ARRAY) {
        run_array_comparison(pruning, step, box);
    } else {
        Value value = expression_evaluate(step->value, pruning->evaluation);
        run_comparison(pruning, step, step->comparison, value, box);
    }
}

bool prune_to_one_place(const PruneSteps *steps, const PartitionBounds *bounds,
                        Evaluation *evaluation, int *place)
{
    if (steps->only_key == NULL) {
        return false;
    }
    Value key = expression_evaluate(steps->only_key, evaluation);
    *place = key.is_null ? NO_PARTITION : partition_bounds_route(bounds, &key);
    return true;
}

PartitionSet prune_partitions(const PruneSteps *steps, const PartitionBounds *bounds,
                              Evaluation *evaluation)
{
    int place;
    if (prune_to_one_place(steps, bounds, evaluation, &place)) {
        PartitionRun run = {.first = place, .end = place + 1};
        return (PartitionSet){arena_copy(evaluation->arena, &run, sizeof(run)),
                              place == NO_PARTITION ? 0 : 1};
    }
    Pruning pruning = {.bounds = bounds, .evaluation = evaluation, .arena = evaluation->arena};
    KeyInterval *anything = ARENA_NEW_ARRAY(pruning.arena, KeyInterval, bounds->key.column_count);
    run_step(&pruning, steps->root, anything);
    return cells_to_partitions(pruning.arena, bounds, &pruning.cells);
}
