/*
 * join_inputs.h: a FROM list as a set of inputs and a pool of conditions. Each input in turn is
 * joined to all before it, and a condition is applied as soon as the slots that it needs are there.
 */
#pragma once

#include "planner/plan/planner.h"

typedef struct JoinCondition {
    const Expression *expression;
    Bitset needs; /* Among the inputs' slots. A volatile one needs all of the join it stands in. */
} JoinCondition;

/* A source, or the whole right side of a left join or a semi-join. */
typedef struct JoinInput {
    const FromItem *item;
    JoinKind kind;
    List on; /* JoinCondition. Those of inner joins are in the pool. */
    Bitset slots;
    Bitset needs; /* The other inputs' slots that must come before it. */
    bool is_lateral;
    bool is_volatile;
} JoinInput;

typedef struct JoinSet {
    List inputs;     /* JoinInput, in written order. */
    List conditions; /* JoinCondition */
    Bitset slots;
} JoinSet;

/* The inputs that have been joined so far. */
typedef struct JoinProgress {
    List conditions; /* JoinCondition: the pool, with those of a semi-join that came first. */
    Bitset slots;
    Guess guess;
} JoinProgress;

/* How one more input is joined. The lists are of Expression. */
typedef struct JoinStep {
    bool is_rescanned; /* For each outer row, which on_input may then read. */
    bool keeps_order;  /* It makes one pass, so the order of its rows is that of the whole join. */
    List on_input;
    List on_pair;
    List after;  /* For the rows that a left join or a semi-join yields. */
    Guess guess; /* For all inputs up to this one. */

    /*
     * What on_pair equates, to hash by. A semi-join that comes first is made distinct on its
     * input_keys, and from there on is an inner join.
     */
    List input_keys;
    List outer_keys;
} JoinStep;

/* join_order.c */

/* The inputs in the order in which to join them. `wanted` may be NULL. */
List join_order_choose(Planner *planner, const JoinSet *set, const WantedOrder *wanted);

/* Joins the input, and moves `progress` on. */
JoinStep join_order_advance(Planner *planner, JoinProgress *progress, const JoinInput *input);
