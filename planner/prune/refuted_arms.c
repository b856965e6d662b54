/* refuted_arms.c: an OR as one partition sees it. In PostgreSQL: predicate_refuted_by. */
#include "planner/prune/prune.h"

typedef struct Refutation {
    PruneRequest request;
    const PartitionBounds *bounds;
    int position;
    Evaluation *evaluation;
    Arena *scratch;
} Refutation;

static bool may_hold(const Refutation *refutation, const Expression *arm)
{
    arena_reset(refutation->scratch);
    List conditions = {0};
    list_append(refutation->scratch, &conditions, arm);
    PruneRequest request = refutation->request;
    request.conditions = &conditions;
    request.moment = PRUNE_AT_PLANNING;
    const PruneSteps *steps = prune_steps_build(refutation->scratch, &request);
    if (steps == NULL) {
        return true;
    }
    Evaluation evaluation = *refutation->evaluation;
    evaluation.arena = refutation->scratch;
    PartitionSet kept = prune_partitions(steps, refutation->bounds, &evaluation);
    for (int i = 0; i < kept.run_count; i++) {
        if (kept.runs[i].first <= refutation->position && refutation->position < kept.runs[i].end) {
            return true;
        }
    }
    return false;
}

static const Expression *drop_arms(const Refutation *refutation, const Expression *condition)
{
    if (condition->kind != EXPRESSION_AND && condition->kind != EXPRESSION_OR) {
        return condition;
    }
    backend_check_stack(refutation->evaluation->backend);
    Arena *arena = refutation->evaluation->arena;
    List kept = {0};
    for (int i = 0; i < condition->argument_count; i++) {
        const Expression *part = condition->arguments[i];
        if (condition->kind == EXPRESSION_AND || may_hold(refutation, part)) {
            list_append(arena, &kept, drop_arms(refutation, part));
        }
    }
    return expression_of_list(arena, condition->kind, condition->type, &kept);
}

void prune_drop_refuted_arms(const PruneRequest *parent, const PartitionBounds *parent_bounds,
                             int position, Evaluation *evaluation, List *conditions)
{
    Refutation refutation = {*parent, parent_bounds, position, evaluation, NULL};
    for (int i = 0; i < conditions->count; i++) {
        const Expression *condition = conditions->items[i];
        if (condition->kind != EXPRESSION_OR) {
            continue;
        }
        if (refutation.scratch == NULL) {
            refutation.scratch = arena_create_nested(evaluation->arena);
        }
        conditions->items[i] = (void *)drop_arms(&refutation, condition);
    }
}
