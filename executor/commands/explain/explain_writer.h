/* explain_writer.h: PostgreSQL's layout of a plan: indented headings, details and expressions. */
#pragma once

#include "executor/nodes/node.h"

typedef struct PlanWriter {
    Execution *execution;
    Backend *backend;
    const Plan *plan;
    Arena *arena;
    List *lines;
    bool has_run;
    int indent;               /* Where the next detail, or the arrow of a child, begins. */
    const List **definitions; /* By slot: the expressions behind a computed slot's columns. */
    const List **aggregates;  /* The same for an aggregate slot: AggregateCall. */
    NumberMap aliases;        /* By position: a leaf's name that no other relation shown has. */
    const char **qualifiers;  /* By slot: the same for a named table, and else NULL. */
    int own_slot;             /* Its columns are printed without the table's name. */

    bool is_verbose;
    List outputs; /* Expression: if verbose, what the node that is being written yields. */
    bool has_outputs_to_show;
    bool omits_qualifiers;
} PlanWriter;

typedef struct RowCounts {
    uint64_t passes;
    uint64_t rows;
    uint64_t rows_filtered;
} RowCounts;

/* Writes a node's first line, and indents for its details and children. */
void explain_heading(PlanWriter *writer, const char *title, RowCounts counts);

/* explain_plan.c: appends the lines for a started execution, with its row counts if `has_run`. */
void explain_plan(Execution *execution, bool has_run, bool is_verbose, List *lines);

/* Notes what a node yields, for its heading to show under VERBOSE. */
void explain_note_outputs(PlanWriter *writer, const PlanNode *plan);

void explain_detail(PlanWriter *writer, const char *format, ...) PRINTF_FORMAT(2, 3);

const char *explain_expression(PlanWriter *writer, const Expression *expression);

/* A list of Expression, with commas. */
const char *explain_expressions(PlanWriter *writer, const List *expressions);

/* A list of SortKey, as ORDER BY has it. */
const char *explain_sort_keys(PlanWriter *writer, const List *keys);

/* "InitPlan 1" for a subquery that runs only once, and else "SubPlan 1". */
const char *explain_subquery_label(const PlanWriter *writer, int number);

/* Both write nothing for an empty list. */
void explain_conditions(PlanWriter *writer, const char *label, const List *conditions);
void explain_filter(PlanWriter *writer, const List *conditions, RowCounts counts);
