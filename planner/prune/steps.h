/* steps.h: the part of a scan's conditions that speaks of the partition key. */
#pragma once

#include "planner/prune/prune.h"

typedef enum StepKind {
    STEP_COMPARE,       /* column op value */
    STEP_COMPARE_ARRAY, /* column op ANY (value), or ALL */
    STEP_IS_NULL,
    STEP_IS_NOT_NULL,
    STEP_AND, /* None of its children is an AND. */
    STEP_OR,  /* With no children it is false. */
} StepKind;

/* A condition on the key alone. The rules for making one are at the top of steps.c. */
typedef struct Step {
    StepKind kind;
    int column; /* In the key. */
    Comparison comparison;
    bool needs_all;
    const Expression *value;
    TypeId value_type;     /* For an array, that of its elements. */
    Comparator comparator; /* The key's type on the left, and the value's on the right. */
    List children;

    PruneMoment moment;          /* When the last of its values becomes known. */
    uint32_t restricted_columns; /* A bit for each key column that it always restricts. */
} Step;

struct PruneSteps {
    /* Set if all there is to do is to route this value as if it were a row's key. */
    const Expression *only_key;

    const Step *root;
};
