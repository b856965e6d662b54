/*
 * prune.h: which partitions can hold rows that satisfy some conditions. It needs no executor:
 * steps, bounds and values go in, and survivors come out. In PostgreSQL: partprune.c.
 *
 * At planning, steps.c turns the conditions into steps. Each time that they run, prune.c evaluates
 * their values into an interval for each key column, and cells.c finds the partitions that those
 * reach. Pruning may keep a partition that has no matching row, but never drops one that can have.
 */
#pragma once

#include "engine/catalog/partition_bounds.h"
#include "engine/expression/expression.h"

/* When pruning runs, and so which values it may use. Each moment includes those before it. */
typedef enum PruneMoment {
    PRUNE_AT_PLANNING, /* Constants. */
    PRUNE_AT_START,    /* Parameters and stable functions. */
    PRUNE_AT_RESCAN,   /* Columns of other slots, and subqueries. */
} PruneMoment;

typedef struct PruneRequest {
    const PartitionKey *key;
    int slot;                           /* The scan's. */
    const int *key_columns;             /* Where the key's columns are in that slot's row. */
    const Expression **key_expressions; /* As the key has them, but reading that slot. */
    const List *conditions; /* Simplified expressions, all of which a row must satisfy. */
    PruneMoment moment;
    const Bitset *unusable_subqueries; /* By number: those that are volatile or read `slot`. */
} PruneRequest;

typedef struct PruneSteps PruneSteps;

/* NULL unless the conditions can prune by some value that first becomes known at that moment. */
const PruneSteps *prune_steps_build(Arena *arena, const PruneRequest *request);

/* Places in the bounds, from `first` up to but not including `end`. */
typedef struct PartitionRun {
    int first;
    int end;
} PartitionRun;

/* Ascending runs that do not touch, so its size follows the answer and not the table. */
typedef struct PartitionSet {
    PartitionRun *runs;
    int run_count;
} PartitionSet;

/*
 * If the steps only route one key, as a row's is routed, gives true and that key's place in the
 * bounds, which may be NO_PARTITION. That is what prune_partitions gives, without making a set.
 */
bool prune_to_one_place(const PruneSteps *steps, const PartitionBounds *bounds,
                        Evaluation *evaluation, int *place);

/* The result is in evaluation->arena. Raises what evaluating a value raises. */
PartitionSet prune_partitions(const PruneSteps *steps, const PartitionBounds *bounds,
                              Evaluation *evaluation);

/*
 * What a partition's place in its parent says about the first key column of its rows, as conditions
 * on `column`. A partition that is partitioned in turn, on that column too and with a default,
 * should add them to its own conditions for each such ancestor: its default cannot hold the keys
 * that never reach it. Takes time in proportion to the bounds, and borrows nothing from them.
 */
void prune_add_implied_conditions(Arena *arena, const PartitionBounds *parent_bounds, int place,
                                  const Expression *column, List *conditions);

/*
 * Takes out of each OR among `conditions` the arms that no row of one partition can satisfy, going
 * by constants and by its parent's request and bounds. The rest may then prune below it.
 */
void prune_drop_refuted_arms(const PruneRequest *parent, const PartitionBounds *parent_bounds,
                             int place, Evaluation *evaluation, List *conditions);
