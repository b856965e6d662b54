/*
 * system_tables.h: the system tables, each row as a struct. In PostgreSQL: include/catalog/pg_*.h.
 * system_schema.c gives each field its column name. Every struct starts with the row's place,
 * which reading or writing it fills in. Columns count from 0 here; SQL shows them from 1.
 */
#pragma once

#include "engine/access/index.h"
#include "engine/catalog/partition_bounds.h"

typedef enum SystemTable {
    PG_CLASS,
    PG_ATTRIBUTE,
    PG_INDEX,
    PG_INHERITS,
    PG_PARTITIONED_TABLE,
    PG_CONSTRAINT,
    PG_TRIGGER,
    PG_SEQUENCE,
    PG_DEPEND,
    PG_NAMESPACE,
    PG_AUTHID,
    PG_AUTH_MEMBERS,
    PG_GRANT,
    PG_DESCRIPTION,
    PG_VIEW_QUERY,
    PG_ENUM_TYPE,
    PG_ENUM,
    SYSTEM_TABLE_COUNT,
} SystemTable;

typedef enum SystemIndex {
#define PLAIN_INDEX(identifier, ...) identifier,
#define UNIQUE_INDEX PLAIN_INDEX
#include "engine/catalog/system_indexes.def"
#undef PLAIN_INDEX
#undef UNIQUE_INDEX
    SYSTEM_INDEX_COUNT,
} SystemIndex;

/* One counter numbers every kind of object, so an OID alone says which is meant. */
enum {
    PUBLIC_ROLE = 0,
    BOOTSTRAP_SUPERUSER = 10,
    CATALOG_SCHEMA = 11,
    PUBLIC_SCHEMA = 2200,
};

enum {
    NO_COLUMN = -1, /* In place of a column's number: the relation as a whole. */
    DEFAULT_FILL_FACTOR = 100,
    CATALOG_MAX_KEY_COLUMNS = 3,
};

typedef struct ColumnList {
    const int *numbers;
    int count;
} ColumnList;

/* As pg_class.relkind. */
typedef enum RelationKind {
    RELATION_TABLE = 'r',
    RELATION_PARTITIONED_TABLE = 'p',
    RELATION_INDEX = 'i',
    RELATION_PARTITIONED_INDEX = 'I',
    RELATION_SEQUENCE = 'S',
    RELATION_VIEW = 'v',
} RelationKind;

static inline bool relation_kind_is_index(RelationKind kind)
{
    return kind == RELATION_INDEX || kind == RELATION_PARTITIONED_INDEX;
}

typedef enum Persistence {
    PERSISTENCE_PERMANENT = 'p',
    PERSISTENCE_UNLOGGED = 'u', /* Only as declared: it is logged all the same. */
    PERSISTENCE_TEMPORARY = 't',
} Persistence;

typedef enum OnCommitAction {
    ON_COMMIT_PRESERVE_ROWS = 0,
    ON_COMMIT_DELETE_ROWS = 'r',
    ON_COMMIT_DROP = 'd',
} OnCommitAction;

/* In all rows, a Value field that is zeroed or NULL is stored as NULL, and reads back as NULL. */

/* pg_class: every table, view, index and sequence. */
typedef struct ClassRow {
    RowId row_id;
    Oid oid;
    const char *name;
    Oid schema;
    Oid owner;
    RelationKind kind;
    Persistence persistence;
    OnCommitAction on_commit;
    FileNumber file; /* 0 for a view, and for a partitioned table or index. */
    int fill_factor; /* 0 for the default. */
    bool is_partition;
    Value bound; /* From bound_clause_serialize. It changes only with the pg_inherits row. */
} ClassRow;

typedef enum IdentityKind {
    IDENTITY_NONE = 0,
    IDENTITY_ALWAYS = 'a',
    IDENTITY_BY_DEFAULT = 'd',
} IdentityKind;

/* pg_attribute: the columns of tables and views, dropped ones included. */
typedef struct AttributeRow {
    RowId row_id;
    Oid table;
    int number;
    const char *name;
    Type type;
    bool is_not_null;
    bool is_dropped;
    IdentityKind identity;
    Value default_value; /* From expression_serialize. An identity column has its nextval. */
    Value missing;       /* From catalog_pack_value: what rows older than the column show. */
} AttributeRow;

/* pg_index. The index's name and file are in its pg_class row. */
typedef struct IndexRow {
    RowId row_id;
    Oid oid;
    Oid table;
    bool is_unique;
    bool is_primary;
    bool is_valid;
    ColumnList columns;  /* NO_COLUMN stands for the next of the expressions. */
    Value expressions;   /* From expression_serialize: an ARRAY node over them. */
    Value predicate;     /* A partial index's WHERE, likewise. */
    ColumnList included; /* INCLUDE */

    /* Places in the key, kept only to show the index as it was declared. Every tree ascends. */
    ColumnList descending;
    ColumnList nulls_first;
} IndexRow;

/* pg_inherits: the parent of a partition, or of a partition's index. */
typedef struct InheritsRow {
    RowId row_id;
    Oid child;
    Oid parent;
    bool is_detach_pending; /* DETACH CONCURRENTLY has begun, and has not finished. */
} InheritsRow;

/* pg_partitioned_table */
typedef struct PartitionedTableRow {
    RowId row_id;
    Oid table;
    PartitionMethod method;
    ColumnList columns; /* With `expressions`, as in an IndexRow. */
    Value expressions;
} PartitionedTableRow;

typedef enum ConstraintKind {
    CONSTRAINT_CHECK = 'c',
    CONSTRAINT_FOREIGN_KEY = 'f',
    CONSTRAINT_NOT_NULL = 'n',
    CONSTRAINT_PRIMARY_KEY = 'p',
    CONSTRAINT_UNIQUE = 'u',
} ConstraintKind;

/* As pg_constraint.confupdtype and confdeltype. */
typedef enum ReferentialAction {
    REFERENTIAL_NO_ACTION = 'a',
    REFERENTIAL_RESTRICT = 'r',
    REFERENTIAL_CASCADE = 'c',
    REFERENTIAL_SET_NULL = 'n',
    REFERENTIAL_SET_DEFAULT = 'd',
} ReferentialAction;

/*
 * pg_constraint. Each partition has its own copy of an ancestor's constraint. As in PostgreSQL, a
 * foreign key is copied down both of its ends: once for each partition of the referencing table,
 * and once, with `is_referenced_copy`, for each partition of the referenced table. A copy differs
 * from its parent in that one end alone.
 */
typedef struct ConstraintRow {
    RowId row_id;
    Oid oid;
    const char *name;
    Oid schema;
    ConstraintKind kind;
    Oid table;
    ColumnList columns;
    Oid index;     /* The one that backs a key, or that a foreign key relies on. */
    Oid parent;    /* The constraint that this is a copy of. */
    bool is_local; /* Declared on the table itself, whether or not it is also inherited. */
    bool is_validated;
    Value condition; /* A CHECK's, from expression_serialize. */

    Oid referenced_table;
    ColumnList referenced_columns;
    ReferentialAction on_update;
    ReferentialAction on_delete;
    bool is_match_full;
    bool is_referenced_copy;
    ColumnList columns_set_on_delete; /* After SET NULL or SET DEFAULT. None stands for all. */
    bool is_check_disabled;           /* DISABLE TRIGGER ALL was run on the referencing table. */
    bool is_action_disabled;          /* The same on the referenced table. */
} ConstraintRow;

typedef enum TriggerState {
    TRIGGER_ENABLED = 'O',
    TRIGGER_DISABLED = 'D',
} TriggerState;

/* pg_trigger. Each runs suppress_redundant_updates_trigger before each row's UPDATE. */
typedef struct TriggerRow {
    RowId row_id;
    Oid oid;
    Oid table;
    const char *name;
    Oid parent; /* The partitioned table's trigger that this is a copy of. */
    TriggerState state;
} TriggerRow;

/* pg_sequence. The current value is in the sequence's file; see sequence.h. */
typedef struct SequenceRow {
    RowId row_id;
    Oid oid;
    TypeId type;
    int64_t start;
    int64_t increment;
    int64_t minimum;
    int64_t maximum;
    int64_t cache;
    bool cycles;
    Oid table; /* With `column`: OWNED BY, or INVALID_OID. */
    int column;
    bool is_identity;
} SequenceRow;

/* pg_depend: a column's default, a CHECK or a view names a relation, as nextval('s') does. */
typedef struct DependRow {
    RowId row_id;
    Oid object; /* The column's table, or with NO_COLUMN the constraint or the view. */
    int column;
    Oid referenced;
    int referenced_column; /* One that a view reads, or NO_COLUMN. */
} DependRow;

/* pg_namespace */
typedef struct NamespaceRow {
    RowId row_id;
    Oid oid;
    const char *name;
    Oid owner;
} NamespaceRow;

#define TEMPORARY_SCHEMA_PREFIX "pg_temp_"

static inline bool schema_name_is_temporary(const char *name)
{
    return strncmp(name, TEMPORARY_SCHEMA_PREFIX, strlen(TEMPORARY_SCHEMA_PREFIX)) == 0;
}

/* pg_authid */
typedef struct AuthidRow {
    RowId row_id;
    Oid oid;
    const char *name;
    bool is_superuser;
    bool inherits;
    bool can_create_roles;
    bool can_login;
} AuthidRow;

/* pg_auth_members */
typedef struct AuthMembersRow {
    RowId row_id;
    Oid role;
    Oid member;
} AuthMembersRow;

/* pg_grant: what PostgreSQL keeps in relacl, attacl and nspacl. privileges.h writes it. */
typedef struct GrantRow {
    RowId row_id;
    Oid object;
    int column; /* Or NO_COLUMN. */
    Oid grantee;
    unsigned privileges;
    bool is_on_schema;
} GrantRow;

/* pg_description: COMMENT ON. */
typedef struct DescriptionRow {
    RowId row_id;
    Oid object;
    int column; /* Or NO_COLUMN. */
    const char *text;
} DescriptionRow;

typedef enum ViewCheckOption {
    VIEW_CHECK_NONE = 0,
    VIEW_CHECK_LOCAL = 'l',
    VIEW_CHECK_CASCADED = 'c',
} ViewCheckOption;

/* pg_view_query: what a view selects. Its columns are in pg_attribute. */
typedef struct ViewRow {
    RowId row_id;
    Oid oid;
    const char *query; /* The SELECT as it was written. */
    Value bindings;    /* What the names in it meant when the view was made. */
    ViewCheckOption check_option;
    bool is_security_invoker;
    bool is_security_barrier;
} ViewRow;

/* pg_enum_type: CREATE TYPE ... AS ENUM. A column of the type has the OID as its Type.id. */
typedef struct EnumTypeRow {
    RowId row_id;
    Oid oid;
    const char *name;
    Oid schema;
    Oid owner;
    Oid array_type;
} EnumTypeRow;

/* pg_enum: one label. Positions leave gaps for ADD VALUE ... BEFORE, so that none ever changes. */
typedef struct EnumLabelRow {
    RowId row_id;
    Oid oid;
    Oid type;
    int64_t position;
    const char *name;
} EnumLabelRow;
