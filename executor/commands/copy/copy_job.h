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
