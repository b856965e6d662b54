/*
 * row_writer.h: writes rows to a table, with routing, constraints, indexes and foreign keys. The
 * modify node, COPY and referential actions all write through it. Rows come and go in the layout
 * of the table that the writer was made for, whichever partition holds them.
 */
#pragma once

#include "engine/catalog/relation.h"

/* What all the writers of one statement share. */
typedef struct WriteContext {
    Backend *backend;
    Arena *arena;                         /* Lasts to the end of the statement. */
    Arena *row_arena;                     /* The caller resets it between rows. */
    struct ResultRelation *with_indexes;  /* Those whose indexes are open. */
    struct ForeignKeyQueue *foreign_keys; /* NULL until a change is noted. */
} WriteContext;

typedef struct RowWriter {
    WriteContext *context;
    const Relation *table;
    struct Route *route; /* Built as rows arrive. */
    RowId last_stored;   /* The version that its latest insert or update made. */
} RowWriter;

/* A leaf that is being written to. In PostgreSQL: ResultRelInfo. */
typedef struct ResultRelation {
    RowWriter *writer;
    const Relation *leaf;
    const int *to_leaf; /* For each of the leaf's columns, the table's; NULL if they agree. */
    bool has_open_indexes;
    struct ResultRelation *next_with_indexes;
    struct ResultSetup *setup; /* The Modify node's business. */
    List partition_constraint; /* Expression, on the table's row. If empty, the bounds are asked. */
    bool has_arbiters;
    List arbiters; /* Index: those that ON CONFLICT looks in. */
} ResultRelation;

/* A change to a row that the caller has read. */
typedef struct RowChange {
    ResultRelation *result;
    RowId row;
    const Value *old_values;
    const Value *new_values;  /* These two for an update. */
    bool keeps_partition_key; /* The caller knows that the row stays within its bounds. */

    /* Set by an update that gives ROW_DONE. */
    const Relation *new_leaf; /* NULL if a trigger suppressed the update. */
} RowChange;

WriteContext *write_context_begin(Backend *backend, Arena *arena, Arena *row_arena);

/* Runs the queued foreign-key checks and actions, and drops the locks for index maintenance. */
void write_context_finish(WriteContext *context);

/* The caller has locked and pinned `table`. Raises in a read-only transaction, naming `command`. */
RowWriter *row_writer_create(WriteContext *context, const Relation *table, const char *command);

/* For a leaf of the writer's table that the caller has locked. Counts: result_relations_built. */
ResultRelation *result_relation_create(RowWriter *writer, const Relation *leaf);

/* Locks the leaf's indexes for maintenance, if not done yet. Counts: indexes_opened. */
void result_relation_open_indexes(ResultRelation *result);

/* Both give the row in a partition's layout, in the row arena if that differs. */
const Value *row_writer_convert(const RowWriter *writer, const Relation *partition,
                                const int *to_partition, const Value *values);
const Value *result_relation_convert(const ResultRelation *result, const Value *values);

/* Reads a version that the caller has seen or locked, into the row arena. */
void result_relation_read(const ResultRelation *result, RowId row, Value *values);

/* Routes the row, checks it and stores it. Returns the leaf that took it. */
const Relation *row_writer_insert(RowWriter *writer, const Value *values);

/*
 * The two halves of that, for ON CONFLICT. The second returns false, having stored nothing, if a
 * row that one of the leaf's arbiters finds equal has appeared meanwhile.
 */
ResultRelation *row_writer_prepare_insert(RowWriter *writer, const Value *values);
bool row_writer_try_insert(ResultRelation *result, const Value *values);

/*
 * An update moves the row if it has left its partition's bounds. On any outcome but ROW_DONE
 * nothing was changed, and the caller decides: see row_conflict_follow.
 */
RowOutcome row_writer_update(RowChange *change);
RowOutcome row_writer_delete(RowChange *change);
