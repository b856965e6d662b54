/*
 * index_opening.c: the setting execlab.index_opening. In PostgreSQL: ExecOpenIndices, which
 * ExecInitModifyTable calls for every result relation up to 13, and ExecUpdate from 14.
 */
#include "executor/modify/index_opening.h"

#include "engine/base/strategies.h"

/* A DELETE leaves index entries behind, and so never opens one. */
static void open_with_result_relation(const Modify *modify, ResultRelation *result)
{
    if (modify->plan->kind != STATEMENT_DELETE) {
        result_relation_open_indexes(result);
    }
}

void index_opening_at_build(const Modify *modify, ResultRelation *result)
{
    const SettingValues *settings = &modify->node.execution->backend->settings;

    /* A subplan for each leaf comes with that leaf's indexes, whatever the setting says. */
    switch (modify->plan->has_subplan_per_leaf ? INDEX_OPENING_WITH_RESULT_RELATION
                                               : strategy_index_opening(settings)) {
    case INDEX_OPENING_WITH_RESULT_RELATION:
        open_with_result_relation(modify, result);
        break;
    case INDEX_OPENING_AT_FIRST_ROW:
        break;
    }
}
