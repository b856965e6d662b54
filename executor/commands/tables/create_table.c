/* create_table.c: CREATE TABLE. In PostgreSQL: transformCreateStmt and DefineRelation. */
#include "engine/catalog/privileges.h"
#include "executor/commands/common/relation_ddl.h"
#include "executor/commands/common/rows.h"
#include "executor/commands/common/target.h"
#include "executor/commands/constraints/checks.h"
#include "executor/commands/constraints/constraint_ddl.h"
#include "executor/commands/constraints/index_ddl.h"
#include "executor/commands/objects/sequence_ddl.h"
#include "executor/commands/partitions/partition_clauses.h"
#include "executor/commands/partitions/partitions.h"
#include "executor/commands/statements.h"
#include "executor/commands/tables/columns.h"
#include "executor/commands/tables/oid_spacing.h"

/* The parser's bits for LIKE ... INCLUDING. The others name nothing that exists. */
enum {
    LIKE_COMMENTS = 1 << 0,
    LIKE_CONSTRAINTS = 1 << 2,
    LIKE_DEFAULTS = 1 << 3,
    LIKE_IDENTITY = 1 << 5,
    LIKE_INDEXES = 1 << 6,
};

typedef struct LikeClause {
    const ClassRow *source;
    unsigned options;
} LikeClause;

typedef struct NewTable {
    Backend *backend;
    ClassRow *table;
    List columns;     /* AttributeRow, as inserted. */
    List definitions; /* ColumnDefinition */
    List constraints; /* ConstraintClause */
    List likes;       /* LikeClause */
} NewTable;

static AttributeRow *append_column(NewTable *draft, const char *name, Type type)
{
    return columns_append(draft->backend, draft->table->oid, &draft->columns, name, type);
}

static void copy_comment(Backend *backend, DescriptionRow from, DescriptionRow to)
{
    CatalogKey key = key_oid_number(DESCRIPTION_BY_OBJECT, from.object, from.column);
    const DescriptionRow *original = catalog_find(backend, backend->arena, key);
    if (original != NULL) {
        to.text = original->text;
        catalog_insert(backend, PG_DESCRIPTION, &to);
    }
}

static DescriptionRow whole_object(Oid oid)
{
    return (DescriptionRow){.object = oid, .column = NO_COLUMN};
}

static DescriptionRow one_column(const AttributeRow *column)
{
    return (DescriptionRow){.object = column->table, .column = column->number};
}

static void copy_columns(NewTable *draft, const ClassRow *source, unsigned options)
{
    Backend *backend = draft->backend;
    List originals = rows_list(backend, ATTRIBUTE_BY_TABLE, source->oid);
    list_for_each (const AttributeRow, original, &originals) {
        if (original->is_dropped) {
            continue;
        }
        AttributeRow *column = append_column(draft, original->name, original->type);
        if ((options & LIKE_COMMENTS) != 0) {
            copy_comment(backend, one_column(original), one_column(column));
        }
        if (original->identity != IDENTITY_NONE) {
            if ((options & LIKE_IDENTITY) != 0) {
                const Expression *value =
                    sequences_imitate_identity(backend, draft->table, column, original);
                columns_store_identity(backend, column, original->identity, value);
            }
        } else if ((options & LIKE_DEFAULTS) != 0 && !original->default_value.is_null) {
            columns_store_default(backend, column, columns_default(backend, original));
        }
    }
}

static void read_like(NewTable *draft, const PgQuery__TableLikeClause *clause)
{
    Backend *backend = draft->backend;
    Target target = {
        .kind = TARGET_TABLE,
        .mode = LOCK_ACCESS_SHARE,
        .allows_view = true,
        .privileges = PRIVILEGE_SELECT,
    };
    LikeClause *like = ARENA_NEW(backend->arena, LikeClause);
    like->source = target_lock(backend, target_name(backend, clause->relation), target);
    like->options = clause->options;
    if (like->source->oid == draft->table->oid) {
        error_raise(backend, SQLSTATE_UNDEFINED_TABLE, "relation \"%s\" does not exist",
                    like->source->name);
    }
    copy_columns(draft, like->source, like->options);
    list_append(backend->arena, &draft->likes, like);
}

static void finish_like(Backend *backend, const ClassRow *table, const LikeClause *like)
{
    bool copies_comments = (like->options & LIKE_COMMENTS) != 0;
    Inheritance edge = inheritance_between(backend, like->source, table);
    List constraints = rows_list(backend, CONSTRAINT_BY_TABLE, like->source->oid);
    list_for_each (const ConstraintRow, constraint, &constraints) {
        if (constraint->kind == CONSTRAINT_NOT_NULL ||
            (constraint->kind == CONSTRAINT_CHECK && (like->options & LIKE_CONSTRAINTS) != 0)) {
            Oid copy = checks_imitate(backend, &edge, constraint);
            if (copies_comments) {
                copy_comment(backend, whole_object(constraint->oid), whole_object(copy));
            }
        }
    }
    if ((like->options & LIKE_INDEXES) != 0) {
        List indexes = rows_list(backend, INDEX_BY_TABLE, like->source->oid);
        list_for_each (const IndexRow, index, &indexes) {
            IndexDefinition definition = indexes_translate(backend, &edge, index);
            Oid copy = indexes_create(backend, table, &definition);
            if (copies_comments) {
                copy_comment(backend, whole_object(index->oid), whole_object(copy));
            }
        }
    }
}

/* After PARTITION OF, a definition only adds to a column that the parent gave. */
static void check_refines_column(NewTable *draft, const ColumnDefinition *definition)
{
    if (definition->identity != NULL) {
        error_raise(draft->backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "identity columns are not supported on partitions");
    }
    if (rows_pick_column(&draft->columns, definition->name) == NULL) {
        error_raise(draft->backend, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\" does not exist",
                    definition->name);
    }
    list_for_each (const ColumnDefinition, earlier, &draft->definitions) {
        if (strcmp(earlier->name, definition->name) == 0) {
            columns_raise_repeated(draft->backend, definition->name);
        }
    }
}

static void read_element(NewTable *draft, const PgQuery__Node *element)
{
    Arena *arena = draft->backend->arena;
    if (NODE_IS(element, CONSTRAINT)) {
        constraints_append_clause(arena, &draft->constraints, element->constraint, NULL);
    } else if (NODE_IS(element, TABLE_LIKE_CLAUSE)) {
        read_like(draft, element->table_like_clause);
    } else {
        const ColumnDefinition *definition = columns_read_definition(
            draft->backend, draft->table, element->column_def, &draft->constraints);
        if (definition->type.id == TYPE_INVALID) {
            check_refines_column(draft, definition);
        } else {
            append_column(draft, definition->name, definition->type);
        }
        list_append(arena, &draft->definitions, definition);
    }
}

static OnCommitAction read_on_commit(Backend *backend, const ClassRow *table,
                                     PgQuery__OnCommitAction clause)
{
    if (clause != PG_QUERY__ON_COMMIT_ACTION__ONCOMMIT_NOOP &&
        table->persistence != PERSISTENCE_TEMPORARY) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "ON COMMIT can only be used on temporary tables");
    }
    if (clause == PG_QUERY__ON_COMMIT_ACTION__ONCOMMIT_DELETE_ROWS) {
        return ON_COMMIT_DELETE_ROWS;
    }
    return clause == PG_QUERY__ON_COMMIT_ACTION__ONCOMMIT_DROP ? ON_COMMIT_DROP
                                                               : ON_COMMIT_PRESERVE_ROWS;
}

/* NULL without PARTITION OF. */
static const ClassRow *lock_parent(Backend *backend, const ClassRow *table,
                                   const PgQuery__CreateStmt *statement)
{
    if (statement->n_inh_relations == 0) {
        return NULL;
    }
    if (statement->partbound == NULL) {
        error_unsupported(backend, "INHERITS");
    }
    const ClassRow *parent =
        target_lock_table(backend, statement->inh_relations[0]->range_var, LOCK_ACCESS_EXCLUSIVE);
    partitions_check_persistence(backend, parent, table, "create");
    return parent;
}

static void add_defaults_and_constraints(NewTable *draft)
{
    Backend *backend = draft->backend;
    list_for_each (const LikeClause, like, &draft->likes) {
        finish_like(backend, draft->table, like);
    }
    list_for_each (const ColumnDefinition, definition, &draft->definitions) {
        columns_apply_default(backend, draft->table, definition);
    }
    constraints_add_checks(backend, draft->table, &draft->constraints, true, true);
    list_for_each (const ColumnDefinition, definition, &draft->definitions) {
        if (definition->is_not_null) {
            int number = rows_pick_column(&draft->columns, definition->name)->number;
            checks_declare_not_null(backend, draft->table, number, definition->not_null_name);
        }
    }
    constraints_add_keys(backend, draft->table, &draft->constraints, true, true);
}

const ClassRow *command_create_table(Backend *backend, const PgQuery__CreateStmt *statement)
{
    RelationKind kind = statement->partspec == NULL ? RELATION_TABLE : RELATION_PARTITIONED_TABLE;
    ClassRow *table =
        relations_propose(backend, statement->relation, kind, statement->if_not_exists);
    if (table == NULL) {
        return NULL;
    }
    table->on_commit = read_on_commit(backend, table, statement->oncommit);
    relations_check_access_method(backend, statement->access_method, "heap");
    relations_check_tablespace(backend, statement->tablespacename, statement->partspec != NULL);
    relations_read_options(backend, table, statement->options, statement->n_options, false);
    const ClassRow *parent = lock_parent(backend, table, statement);
    relations_create(backend, table);

    NewTable draft = {.backend = backend, .table = table};
    if (parent != NULL) {
        copy_columns(&draft, parent, LIKE_DEFAULTS);
    }
    for (size_t i = 0; i < statement->n_table_elts; i++) {
        read_element(&draft, statement->table_elts[i]);
    }
    if (statement->partspec != NULL) {
        PartitionedTableRow key =
            partition_clauses_read_key(backend, table->oid, statement->partspec);
        catalog_insert(backend, PG_PARTITIONED_TABLE, &key);
    }
    if (parent != NULL) {
        partitions_link_new(backend, parent, table, statement->partbound);
    }
    add_defaults_and_constraints(&draft);
    oid_spacing_follow_table(backend, table);
    target_note_use(backend, table);
    return table;
}
