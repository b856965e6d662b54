/* prepared.h: a connection's prepared statements. In PostgreSQL: prepare.c. */
#pragma once

#include "frontend/connection/connection.h"
#include "planner/cache/plan_cache.h"

#include <uthash.h>

struct ExeclabStatement {
    CachedStatement *cached; /* Of a plannable statement, also of one inside EXPLAIN. */
    bool is_plannable;
    bool is_block_exit;
    int references;         /* Its name, and each portal that runs it. */
    ParsedStatement parsed; /* Without a tree if the text was empty. */

    const TypeId *parameter_types;
    int parameter_count;
    const ExeclabColumn *columns;
    int column_count; /* -1 if it returns no rows. */

    /* These three are set if it has a name, even the empty one. */
    const char *text;
    int64_t prepare_time;
    bool is_from_sql;

    Arena *arena;
    char name[NAME_SIZE];
    UT_hash_handle hh;
};

/*
 * Checks and analyzes a statement, which goes with the scratch arena unless it is held before.
 * It borrows `parsed`, but a plannable one reads it no more.
 */
ExeclabStatement *prepared_create(ExeclabConnection *connection, const ParsedStatement *parsed,
                                  const DeclaredParameters *declared);

void prepared_hold(ExeclabStatement *statement);
void prepared_release(ExeclabStatement *statement);

/* Raises 26000 if there is none of that name. */
ExeclabStatement *prepared_find(ExeclabConnection *connection, const char *name);

/* PREPARE and DEALLOCATE. Each returns its tag. */
const char *prepared_run_prepare(ExeclabConnection *connection, const ParsedStatement *parsed);
const char *prepared_run_deallocate(ExeclabConnection *connection, const PgQuery__Node *tree);

/* Drops the named statements, and the unnamed one too. */
void prepared_drop_all(ExeclabConnection *connection);

/* Registers pg_prepared_statements. */
void prepared_register_view(Engine *engine);
