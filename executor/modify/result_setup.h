/* result_setup.h: what a result relation of an UPDATE or DELETE has of its own. */
#pragma once

#include "engine/expression/program.h"
#include "executor/modify/modify.h"

typedef struct ResultSetup {
    Value *new_values;         /* Its own row. NULL until the projection is set up. */
    const Program *projection; /* Either is NULL if the shared trees are evaluated. */
    const Program *returning;
} ResultSetup;

/* Leaves result->setup NULL if the Modify node's own serve. Counts: result_constraints_copied. */
void result_setup_at_build(Modify *modify, ResultRelation *result, int position);

/* Computes an UPDATE's new row from the target slot's, for a leaf that has a setup. */
Value *result_setup_project(Modify *modify, const ResultRelation *result);
