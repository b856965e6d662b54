/*
 * query.h: a statement with its names resolved and its types checked. Read-only once built.
 *
 * Every FROM item, aggregate list and query output in a statement has a slot, numbered across the
 * whole statement, and a column expression reads a slot's current row. So a correlated subquery or
 * the inner side of a join needs no parameters: it reads the outer slot.
 */
#pragma once

#include "engine/catalog/privileges.h"
#include "engine/catalog/relation.h"

typedef struct Query Query;
typedef struct Statement Statement;

enum {
    NO_SLOT = -1,
    QUERY_MAX_FROM_ITEMS = 256,
    QUERY_MAX_COLUMNS = 1664,
    STATEMENT_MAX_SLOTS = 20000,
    STATEMENT_MAX_PARAMETERS = 65535,
};

typedef enum SourceKind {
    SOURCE_TABLE, /* Also a view, which is only locked and checked: it is in no FROM list. */
    SOURCE_FUNCTION,
    SOURCE_VALUES,
    SOURCE_SUBQUERY,
    SOURCE_UNION_ALL,
    SOURCE_WITH_QUERY, /* One that runs once, and whose rows are kept for all its readers. */
    SOURCE_COMPUTED,   /* No FROM item: a query's output, its aggregates, EXCLUDED, OLD or NEW. */
} SourceKind;

/* What fills one slot. A function or a LATERAL subquery may read the items to its left. */
typedef struct Source {
    SourceKind kind;
    int slot;
    const char *alias;
    const NamedType *columns; /* A table's dropped columns keep their place, with no name. */
    int column_count;

    const Relation *table; /* Rows of any partition appear in this table's layout. */
    bool is_only;
    LockMode lock_mode;
    RequiredPrivileges required;
    Bitset columns_read;
    bool has_row_lock; /* FOR UPDATE and its kin. */
    RowLockMode row_lock;
    RowWaitPolicy row_wait;
    bool skips_locked;

    const Expression *call; /* SOURCE_FUNCTION */
    List rows;              /* SOURCE_VALUES: arrays of column_count expressions. */
    const Query *query;     /* SOURCE_SUBQUERY. Its output slot is this source's slot. */
    List branches;          /* SOURCE_UNION_ALL: Query, whose outputs have this source's types. */
    int subquery;           /* SOURCE_WITH_QUERY: its number among the statement's subqueries. */
    struct Source *view;    /* The one whose query this subquery is, if any. */
} Source;

static inline const char *source_column_name(const Source *source, int number)
{
    if (number < 0) {
        return number == COLUMN_ROW_ID ? "ctid" : "tableoid";
    }
    return source->columns[number].name;
}

typedef enum JoinKind {
    JOIN_INNER,
    JOIN_LEFT,
    JOIN_SEMI, /* Each left row that has a match, once. Only the planner makes these. */
} JoinKind;

/*
 * A source, or else a join. A comma is an inner join without a condition. The planner also makes
 * inner joins with no right side, to keep the WHERE of a subquery that it has pulled up.
 */
typedef struct FromItem {
    const Source *source;
    JoinKind join;
    const struct FromItem *left;
    const struct FromItem *right;
    const Expression *condition;
} FromItem;

typedef struct AggregateCall {
    const Expression *call; /* A FUNCTION node whose function is an aggregate. */
    const Expression *filter;
    bool is_distinct;
    List order; /* SortKey */
} AggregateCall;

typedef struct SortKey {
    const Expression *expression;
    bool is_descending;
    bool nulls_first;
} SortKey;

/* A SELECT, or the part of another statement that finds its rows. */
struct Query {
    const FromItem *from; /* NULL gives one row. */
    const Expression *where;

    /* After grouping, the FROM slots hold one row of the group, and aggregate_slot the results. */
    bool is_grouped;
    List group_by;      /* Expression */
    List aggregates;    /* AggregateCall, one for each column of aggregate_slot. */
    int aggregate_slot; /* NO_SLOT unless is_grouped. */
    const Expression *having;

    /* The select list, then whatever else ORDER BY and DISTINCT ON need. */
    List outputs; /* Expression, one for each column of output_slot. */
    int visible_output_count;
    int output_slot;

    List distinct;           /* Expression: columns of output_slot. Empty without DISTINCT. */
    List order_by;           /* SortKey on columns of output_slot. */
    const Expression *limit; /* Both are bigint, or NULL. */
    const Expression *offset;
    bool is_fenced; /* Not to be merged into an enclosing query: it has its own FOR UPDATE. */
    bool is_shared; /* As a subquery it may stand in several places, so it cannot become a join. */

    const char *with_name;  /* Of a WITH query whose rows are kept. */
    const Statement *write; /* If that writes, it has only this and an output slot for RETURNING. */
};

typedef struct Assignment {
    int column; /* In the target table. */
    const Expression *value;
} Assignment;

typedef struct OnConflict {
    bool updates;       /* DO UPDATE rather than DO NOTHING. */
    OidList arbiters;   /* Indexes of the target table. Empty: every unique index of the leaf. */
    bool lacks_arbiter; /* No index fits. As in PostgreSQL, planning fails and PREPARE does not. */
    int excluded_slot;  /* The proposed row. The target's slot holds the existing one. */
    List assignments;   /* Assignment */
    const Expression *where;
} OnConflict;

typedef enum MergeActionKind {
    MERGE_NOTHING,
    MERGE_INSERT,
    MERGE_UPDATE,
    MERGE_DELETE,
} MergeActionKind;

/* One WHEN clause. */
typedef struct MergeAction {
    MergeActionKind kind;
    bool is_for_match;
    const Expression *condition;
    List assignments; /* Assignment */
} MergeAction;

/* WITH CHECK OPTION: what a row must satisfy once it has been written through the view. */
typedef struct ViewCheck {
    const char *view;
    const Expression *condition;
} ViewCheck;

typedef enum StatementKind {
    STATEMENT_SELECT,
    STATEMENT_INSERT,
    STATEMENT_UPDATE,
    STATEMENT_DELETE,
    STATEMENT_MERGE,
} StatementKind;

/* A WITH query that writes is one too, but its slots and subqueries are the outermost one's. */
struct Statement {
    StatementKind kind;

    /*
     * For INSERT, the rows to insert. For UPDATE and DELETE, only `from` and `where` are set, and
     * the target is the left child of the top join, or all of `from`. For MERGE, `from` joins the
     * source to the target, by a left join if some action inserts.
     */
    const Query *query;
    const Source *target; /* A table, even if the statement names a view. */
    List assignments;     /* Assignment. For INSERT, one for each column that is not left NULL. */
    const OnConflict *on_conflict;
    List merge_actions; /* MergeAction */
    List view_checks;   /* ViewCheck, from the lowest view up. */
    List returning;     /* Expression. The target's slot holds the new row, or the deleted one. */
    const Source *old_row; /* For OLD and NEW in RETURNING. Either may be NULL. */
    const Source *new_row;

    List sources;    /* Source, by slot. */
    List subqueries; /* Query, by the number in a SUBQUERY expression. */
    bool has_writing_with;

    const TypeId *parameter_types;
    int parameter_count;
    const NamedType *result_columns; /* Of the select list or RETURNING. */
    int result_column_count;
    bool returns_rows;
    OidList other_relations; /* Named by a regclass constant. */
};
