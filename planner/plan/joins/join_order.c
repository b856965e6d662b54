/*
 * join_order.c: starts a join from its most constrained input and follows keys from there. Each
 * input that can come first is tried, the others follow cheapest first, and costs are the fixed
 * guesses of guesses.c. Since those are rough, the written order stands unless it clearly loses.
 */
#include "planner/plan/joins/join_inputs.h"

enum {
    CLEAR_GAIN = 2,        /* By this factor a later choice must be cheaper than an earlier one. */
    MAX_STARTS_TRIED = 12, /* With more inputs than this, the first is simply the cheapest. */
    ROWS_UNDER_LIMIT = 100,
    SMALL_PRODUCT = 10, /* A cross product with so few rows may lead to the key of a third table. */
};

typedef struct Candidate {
    List inputs;
    Guess guess;
    bool stops_early; /* Its rows come in the wanted order, and a LIMIT follows. */
} Candidate;

static bool is_within(const Bitset *needs, const Bitset *placed, const Bitset *own)
{
    for (int slot = bitset_next(needs, -1); slot >= 0; slot = bitset_next(needs, slot)) {
        if (!bitset_contains(placed, slot) && !bitset_contains(own, slot)) {
            return false;
        }
    }
    return true;
}

/* If the condition equates something of the input with something of the others, notes the two. */
static bool add_hash_key(Planner *planner, JoinStep *step, const JoinInput *input,
                         const Bitset *others, const Expression *condition)
{
    if (!planner_is_equality(condition) || planner_is_volatile(planner, condition)) {
        return false;
    }
    for (int side = 0; side < 2; side++) {
        const Expression *outer = condition->arguments[side];
        const Expression *inner = condition->arguments[1 - side];
        Bitset outer_reads = planner_slots_read(planner, outer);
        Bitset inner_reads = planner_slots_read(planner, inner);
        if (!bitset_overlaps(&outer_reads, &input->slots) &&
            !bitset_overlaps(&inner_reads, others) &&
            type_hashes_alike(outer->type.id, inner->type.id)) {
            list_append(planner->arena, &step->outer_keys, outer);
            list_append(planner->arena, &step->input_keys, inner);
            return true;
        }
    }
    return false;
}

/*
 * A semi-join that comes first must not match a row twice. So it has at most one row, or it is tied
 * to the rest by equalities alone, and can be made distinct on those.
 */
static bool can_come_first(Planner *planner, const JoinInput *input)
{
    if (input->kind != JOIN_SEMI || input->is_lateral) {
        return input->kind == JOIN_INNER && !input->is_lateral;
    }
    JoinStep step = {0};
    bool has_only_equalities = true;
    list_for_each (const JoinCondition, condition, &input->on) {
        if (!bitset_overlaps(&condition->needs, &input->needs)) {
            list_append(planner->arena, &step.on_input, condition->expression);
        } else if (bitset_overlaps(&condition->needs, &input->slots)) {
            has_only_equalities &=
                add_hash_key(planner, &step, input, &input->needs, condition->expression);
        }
    }
    return (has_only_equalities && step.input_keys.count > 0) ||
           planner_is_single_row(planner_guess(planner, input->item, &step.on_input));
}

static void split_conditions(Planner *planner, const JoinProgress *progress, const JoinInput *input,
                             JoinStep *step)
{
    bool is_first = bitset_is_empty(&progress->slots);
    list_for_each (const JoinCondition, condition, &input->on) {
        bool is_own = bitset_is_subset(&condition->needs, &input->slots);
        list_append(planner->arena, is_own ? &step->on_input : &step->on_pair,
                    condition->expression);
    }
    list_for_each (const JoinCondition, condition, &progress->conditions) {
        List *place = NULL;
        if (bitset_is_empty(&condition->needs)) {
            /* A constant that is left among conditions is not true, so no input is needed. */
            bool is_constant = condition->expression->kind == EXPRESSION_CONSTANT;
            place = is_first || is_constant ? &step->on_input : NULL;
        } else if (!bitset_overlaps(&condition->needs, &input->slots) ||
                   !is_within(&condition->needs, &progress->slots, &input->slots)) {
            continue;
        } else if (input->kind != JOIN_INNER && !is_first) {
            place = &step->after;
        } else {
            bool is_own = bitset_is_subset(&condition->needs, &input->slots);
            place = is_own ? &step->on_input : &step->on_pair;
        }
        if (place != NULL) {
            list_append(planner->arena, place, condition->expression);
        }
    }
}

static void lead(Planner *planner, JoinProgress *progress, const JoinInput *input, JoinStep *step)
{
    List pool = {0};
    list_append_all(planner->arena, &pool, &progress->conditions);
    list_for_each (const JoinCondition, condition, &input->on) {
        if (bitset_overlaps(&condition->needs, &input->needs)) {
            list_append(planner->arena, &pool, condition);
        }
        if (bitset_overlaps(&condition->needs, &input->needs) &&
            bitset_overlaps(&condition->needs, &input->slots)) {
            add_hash_key(planner, step, input, &input->needs, condition->expression);
        }
    }
    progress->conditions = pool;
    step->guess = planner_guess(planner, input->item, &step->on_input);
    step->keeps_order = input->kind == JOIN_INNER;
}

/* Rescanning pays if the outer row leads to a key, if there is just one, or if nothing hashes. */
static bool should_rescan(const JoinProgress *progress, const JoinInput *input,
                          const JoinStep *step, bool is_narrowed)
{
    const Source *source = input->item->source;
    bool is_table = source != NULL && source->kind == SOURCE_TABLE;
    if (input->is_lateral || (input->is_volatile && !is_table)) {
        return input->is_lateral;
    }
    return is_narrowed || planner_is_single_row(progress->guess) ||
           (is_table && step->input_keys.count == 0);
}

static void follow(Planner *planner, const JoinProgress *progress, const JoinInput *input,
                   JoinStep *step)
{
    List all = {0};
    List volatiles = {0};
    list_append_all(planner->arena, &all, &step->on_input);
    list_for_each (const Expression, condition, &step->on_pair) {
        add_hash_key(planner, step, input, &progress->slots, condition);
        list_append(planner->arena, planner_is_volatile(planner, condition) ? &volatiles : &all,
                    condition);
    }
    Guess alone = planner_guess(planner, input->item, &step->on_input);
    Guess matched = planner_guess(planner, input->item, &all);
    Guess outer = progress->guess;

    double cost = alone.cost + alone.rows + outer.rows;
    bool reads_outer = input->is_lateral || all.count > step->on_input.count;
    if (reads_outer && should_rescan(progress, input, step, matched.cost < alone.cost)) {
        *step = (JoinStep){.on_input = all, .on_pair = volatiles, .after = step->after};
        step->is_rescanned = true;
        step->keeps_order = input->kind == JOIN_INNER && planner_is_single_row(outer);
        cost = outer.rows * matched.cost;

        /* A leaf that pruning picks again and again hashes itself, and is then read no more. */
        const Source *source = input->item->source;
        if (source != NULL && planner_is_partitioned(source) && matched.cost < alone.cost &&
            cost > alone.cost) {
            cost = alone.cost;
        }
    }
    step->guess.rows = outer.rows * (input->kind == JOIN_SEMI ? 1 : matched.rows);
    step->guess.cost = outer.cost + cost + step->guess.rows;
}

JoinStep join_order_advance(Planner *planner, JoinProgress *progress, const JoinInput *input)
{
    JoinStep step = {0};
    split_conditions(planner, progress, input, &step);
    if (bitset_is_empty(&progress->slots)) {
        lead(planner, progress, input, &step);
    } else {
        follow(planner, progress, input, &step);
    }
    Bitset slots = {0};
    bitset_add_all(planner->arena, &slots, &progress->slots);
    bitset_add_all(planner->arena, &slots, &input->slots);
    progress->slots = slots;
    progress->guess = step.guess;
    return step;
}

static bool can_come_next(Planner *planner, const JoinProgress *progress, const JoinInput *input)
{
    if (bitset_is_empty(&progress->slots)) {
        return can_come_first(planner, input);
    }
    return !bitset_overlaps(&input->slots, &progress->slots) &&
           bitset_is_subset(&input->needs, &progress->slots);
}

/* Such a step waits while any other can be taken, however alike their guesses are. */
static bool is_large_product(const JoinProgress *before, const JoinStep *step)
{
    return !bitset_is_empty(&before->slots) && !step->is_rescanned && step->on_pair.count == 0 &&
           step->guess.rows > before->guess.rows * SMALL_PRODUCT;
}

/* `trial` is a copy of the planner whose arena can be reset. */
static const JoinInput *cheapest_next(Planner *trial, const JoinSet *set,
                                      const JoinProgress *progress)
{
    const JoinInput *best = NULL;
    double best_cost = 0;
    bool is_best_product = false;
    list_for_each (const JoinInput, input, &set->inputs) {
        backend_check_interrupts(trial->backend);
        arena_reset(trial->arena);
        if (!can_come_next(trial, progress, input)) {
            continue;
        }
        JoinProgress attempt = *progress;
        JoinStep step = join_order_advance(trial, &attempt, input);
        double cost = step.guess.cost - progress->guess.cost;
        bool is_product = is_large_product(progress, &step);
        bool wins = is_product == is_best_product ? cost * CLEAR_GAIN < best_cost : !is_product;
        if (best == NULL || wins) {
            best = input;
            is_best_product = is_product;
            best_cost = cost;
        }
    }
    assert(best != NULL); /* The first in written order that is not joined yet can be. */
    return best;
}

static bool stops_early(Planner *planner, const JoinInput *input, const JoinStep *step,
                        const WantedOrder *wanted)
{
    return wanted != NULL && wanted->is_limited && !wanted->is_incidental && step->keeps_order &&
           planner_choose_order(planner, input->item->source, &step->on_input, wanted) != NULL;
}

static Candidate start_from(Planner *planner, Planner *trial, const JoinSet *set,
                            const JoinInput *first, const WantedOrder *wanted)
{
    JoinProgress progress = {.conditions = set->conditions};
    Candidate candidate = {0};
    for (int i = 0; i < set->inputs.count; i++) {
        const JoinInput *next = i == 0 ? first : cheapest_next(trial, set, &progress);
        JoinStep step = join_order_advance(planner, &progress, next);
        candidate.stops_early |= stops_early(planner, next, &step, wanted);
        list_append(planner->arena, &candidate.inputs, next);
    }
    candidate.guess = progress.guess;
    return candidate;
}

/* All orders yield the same rows, and the lowest guess comes from the one that knew the most. */
static List cheapest_candidate(const Candidate *candidates, int count)
{
    double rows = candidates[0].guess.rows;
    for (int i = 1; i < count; i++) {
        rows = candidates[i].guess.rows < rows ? candidates[i].guess.rows : rows;
    }
    int best = 0;
    double best_cost = 0;
    for (int i = 0; i < count; i++) {
        double cost = candidates[i].guess.cost;
        if (candidates[i].stops_early && rows > ROWS_UNDER_LIMIT) {
            cost *= ROWS_UNDER_LIMIT / rows;
        }
        if (i == 0 || cost * CLEAR_GAIN < best_cost) {
            best = i;
            best_cost = cost;
        }
    }
    return candidates[best].inputs;
}

List join_order_choose(Planner *planner, const JoinSet *set, const WantedOrder *wanted)
{
    /* Only subqueries that were pulled up make more inputs than a FROM list may have. */
    if (set->inputs.count == 1 || set->inputs.count > QUERY_MAX_FROM_ITEMS) {
        return set->inputs;
    }
    Planner trial = *planner;
    trial.arena = arena_create_child(planner->arena);
    Candidate candidates[MAX_STARTS_TRIED];
    int count = 0;
    if (set->inputs.count > MAX_STARTS_TRIED) {
        JoinProgress nothing = {.conditions = set->conditions};
        const JoinInput *first = cheapest_next(&trial, set, &nothing);
        candidates[count++] = start_from(planner, &trial, set, first, wanted);
    } else {
        list_for_each (const JoinInput, input, &set->inputs) {
            if (can_come_first(planner, input)) {
                candidates[count++] = start_from(planner, &trial, set, input, wanted);
            }
        }
    }
    arena_destroy(trial.arena);
    assert(count > 0);
    return cheapest_candidate(candidates, count);
}
