/* copy_job.h: a COPY statement whose options have been checked, and the files that run it. */
#pragma once

#include "engine/catalog/relation.h"
#include "executor/commands/copy/copy_reader.h"

typedef struct CopyJob {
    Backend *backend;
    const CopyChannel *channel;
    CopyFormat format;
    const Relation *table; /* Locked, with privileges checked. NULL for a query. */
    int *columns;          /* Of the table, in the order of the fields. */
    int column_count;
} CopyJob;

static inline const Column *copy_job_column(const CopyJob *job, int field)
{
    return &job->table->shape->columns[job->columns[field]];
}

/* Each returns the number of rows. */
uint64_t copy_from_client(const CopyJob *job);
uint64_t copy_table_to_client(const CopyJob *job);
uint64_t copy_query_to_client(const CopyJob *job, const ParsedStatement *parsed,
                              const PgQuery__Node *query);

enum {
    NO_FIELD = -1,
    MAX_TITLE_ROWS = 5, /* How far down the data a title is suspected. */
};

/* How the fields of a record compare with the names of the columns, in any letter case. */
typedef enum Naming {
    NAMES_NOT_ALL,
    NAMES_IN_ORDER,
    NAMES_REORDERED,
} Naming;

Naming copy_diagnosis_naming(const CopyJob *job, const CopyRecord *record);

/* Raises backend->error again, with the line and column, and a hint at the cause. */
_Noreturn void copy_diagnosis_raise(const CopyJob *job, const CopyRecord *record, int field);
