/* survey.h: a scenario's tables, and what one statement does to each. It needs only SQL. */
#pragma once

#include "bench/races/venue.h"

typedef struct SurveyedColumn {
    const char *name; /* Quoted if need be, as all names here are. */
    const char *type;
    bool is_constrained; /* By a key, a CHECK or a foreign key. */
    bool is_key;         /* It has a unique index to itself. */
} SurveyedColumn;

typedef struct SurveyedTable {
    const char *name;
    const char *owner; /* NULL if that is no role of the scenario's. */
    bool is_view;
    const char *partition_key; /* "RANGE (id)", or NULL. */
    const char *bound;         /* "FOR VALUES ...", "DEFAULT" or NULL. */
    struct SurveyedTable *parent;
    List columns;               /* SurveyedColumn */
    List indexes;               /* Names of those that DROP INDEX can drop. */
    const char *key_constraint; /* The name of one that DROP CONSTRAINT can drop, or NULL. */

    /* Each row is a List of SQL literals. A parent has the rows of its partitions. */
    List before;
    List after; /* The statement. */

    bool is_locked; /* By the statement, or another table in its tree is. */
    bool is_needed; /* The statement's answer or effect depends on its rows. */
    unsigned relevance;
    List facts; /* Definition: the values of a pattern's {placeholders}. A missing one is empty. */
} SurveyedTable;

/* Reads the tables (SurveyedTable) in the order of their creation, but none of their rows. */
List survey_schema(Venue *venue, Arena *arena);

/* The rows of `table` for which the text after FROM holds, as "" or "WHERE ... LIMIT 2". */
List survey_rows(Venue *venue, Arena *arena, const SurveyedTable *table, const char *clauses);

/* Runs the statement on new tables to fill in the rest, and leaves the tables new. */
List survey_statement(Venue *venue, Arena *arena, const RaceStatement *statement);

/* The first of `rows` that is not among `others`, or NULL. */
const List *survey_find_new_row(Arena *arena, const List *rows, const List *others);
