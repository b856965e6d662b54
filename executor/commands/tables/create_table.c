/* create_table.c: CREATE TABLE and CREATE TABLE AS. In PostgreSQL: DefineRelation, createas.c. */
#include "engine/transaction/transaction.h"
#include "executor/commands/constraints/checks.h"
#include "executor/commands/constraints/constraint_ddl.h"
#include "executor/commands/constraints/index_ddl.h"
#include "executor/commands/handlers.h"
#include "executor/commands/objects/sequence_ddl.h"
#include "executor/commands/partitions/partitions.h"
#include "executor/commands/tables/columns.h"
#include "executor/run/run.h"
#include "executor/write/row_writer.h"

#include <inttypes.h>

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
    List constraints; /* PgQuery__Constraint */
    List likes;       /* LikeClause */
} NewTable;

static void copy_comment(Backend *backend, Oid from, int from_column, Oid to, int to_column)
{
    CatalogKey key = key_oid_number(DESCRIPTION_BY_OBJECT, from, from_column);
    const DescriptionRow *original = catalog_find(backend, backend->arena, key);
    if (original != NULL) {
        DescriptionRow copy = {.object = to, .column = to_column, .text = original->text};
        catalog_insert(backend, PG_DESCRIPTION, &copy);
    }
}

static void copy_columns(NewTable *draft, const ClassRow *source, unsigned options)
{
    Backend *backend = draft->backend;
    List originals = rows_list(backend, ATTRIBUTE_BY_TABLE, source->oid);
    list_for_each (const AttributeRow, original, &originals) {
        if (original->is_dropped) {
            continue;
        }
        AttributeRow *column = columns_append(draft->backend, draft->table->oid, &draft->columns,
                                              original->name, original->type);
        if ((options & LIKE_COMMENTS) != 0) {
            copy_comment(backend, source->oid, original->number, column->table, column->number);
        }
        if (original->identity != IDENTITY_NONE) {
            if ((options & LIKE_IDENTITY) != 0) {
                const Expression *value =
                    sequence_ddl_imitate_identity(backend, draft->table, column, original);
                columns_store_default(backend, column, original->identity, value);
            }
        } else if ((options & LIKE_DEFAULTS) != 0 && !original->default_value.is_null) {
            columns_store_default(backend, column, IDENTITY_NONE,
                                  columns_default(backend, original));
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
    like->source = target_lock(backend, clause->relation, target);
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
                copy_comment(backend, constraint->oid, NO_COLUMN, copy, NO_COLUMN);
            }
        }
    }
    if ((like->options & LIKE_INDEXES) != 0) {
        List indexes = rows_list(backend, INDEX_BY_TABLE, like->source->oid);
        list_for_each (const IndexRow, index, &indexes) {
            IndexDraft definition = index_ddl_translate(backend, &edge, index);
            Oid copy = index_ddl_create(backend, table, &definition);
            if (copies_comments) {
                copy_comment(backend, index->oid, NO_COLUMN, copy, NO_COLUMN);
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
        list_append(arena, &draft->constraints, element->constraint);
    } else if (NODE_IS(element, TABLE_LIKE_CLAUSE)) {
        read_like(draft, element->table_like_clause);
    } else {
        const ColumnDefinition *definition = columns_read_definition(
            draft->backend, draft->table, element->column_def, &draft->constraints);
        if (definition->type.id == TYPE_INVALID) {
            check_refines_column(draft, definition);
        } else {
            columns_append(draft->backend, draft->table->oid, &draft->columns, definition->name,
                           definition->type);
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
    const ClassRow *parent = target_lock(backend, statement->inh_relations[0]->range_var,
                                         (Target){TARGET_TABLE, .mode = LOCK_ACCESS_EXCLUSIVE});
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
    constraint_ddl_add_checks(backend, draft->table, &draft->constraints, true, true);
    list_for_each (const ColumnDefinition, definition, &draft->definitions) {
        if (definition->is_not_null) {
            int number = rows_pick_column(&draft->columns, definition->name)->number;
            checks_declare_not_null(backend, draft->table, number, definition->not_null_name);
        }
    }
    constraint_ddl_add_keys(backend, draft->table, &draft->constraints, true, true);
}

enum {
    ROW_TYPE_OIDS = 2,      /* The row type and its array type. */
    TOAST_OIDS = 2,         /* The TOAST table and its index. */
    TOAST_THRESHOLD = 2000, /* About the longest row that needs none. */
    BYTES_PER_CHARACTER = 4,
    MODIFIER_HEADER = 4,
};

/* A value with no bound counts as too long by itself. */
static int64_t longest_value(Type type)
{
    if (type_wire_length(type.id) > 0) {
        return type_wire_length(type.id);
    }
    if (type.modifier == NO_MODIFIER || type_category(type.id) == CATEGORY_ARRAY) {
        return TOAST_THRESHOLD + 1;
    }
    int64_t limit = type.modifier - MODIFIER_HEADER;
    return type.id == TYPE_NUMERIC ? (limit >> 16) / 2 : limit * BYTES_PER_CHARACTER;
}

/*
 * Passes over the OIDs of the objects that PostgreSQL 18 creates with a table, and we do not. A
 * lock's fast-path group is chosen by OID, so the distance between leaves decides how many groups
 * they can use: an odd one reaches all, 6 reaches half, and 4 a quarter.
 */
static void space_out_oids(Backend *backend, const ClassRow *table)
{
    int unused = ROW_TYPE_OIDS;
    int64_t longest_row = 0;
    List columns = rows_list(backend, ATTRIBUTE_BY_TABLE, table->oid);
    list_for_each (const AttributeRow, column, &columns) {
        longest_row += longest_value(column->type);
        if (!column->default_value.is_null && column->identity == IDENTITY_NONE) {
            unused++;
        }
    }
    if (table->kind == RELATION_TABLE && longest_row > TOAST_THRESHOLD) {
        unused += TOAST_OIDS;
    }
    for (int i = 0; i < unused; i++) {
        catalog_new_oid(backend);
    }
}

/* NULL if IF NOT EXISTS applies. */
static const ClassRow *create_table(Backend *backend, const PgQuery__CreateStmt *statement)
{
    RelationKind kind = statement->partspec == NULL ? RELATION_TABLE : RELATION_PARTITIONED_TABLE;
    ClassRow *table =
        relation_ddl_propose(backend, statement->relation, kind, statement->if_not_exists);
    if (table == NULL) {
        return NULL;
    }
    table->on_commit = read_on_commit(backend, table, statement->oncommit);
    relation_ddl_check_access_method(backend, statement->access_method, "heap");
    relation_ddl_check_tablespace(backend, statement->tablespacename, statement->partspec != NULL);
    relation_ddl_read_options(backend, table, statement->options, statement->n_options, false);
    const ClassRow *parent = lock_parent(backend, table, statement);
    relation_ddl_create(backend, table);

    NewTable draft = {.backend = backend, .table = table};
    if (parent != NULL) {
        copy_columns(&draft, parent, LIKE_DEFAULTS);
    }
    for (size_t i = 0; i < statement->n_table_elts; i++) {
        read_element(&draft, statement->table_elts[i]);
    }
    if (statement->partspec != NULL) {
        partitions_store_key(backend, table, statement->partspec);
    }
    if (parent != NULL) {
        partitions_link_new(backend, parent, table, statement->partbound);
    }
    add_defaults_and_constraints(&draft);
    space_out_oids(backend, table);
    target_note_use(backend, table);
    return table;
}

void command_create_table(Backend *backend, const ParsedStatement *parsed)
{
    create_table(backend, parsed->tree->create_stmt);
}

static void add_columns(Backend *backend, Oid table, const PgQuery__IntoClause *into,
                        const StatementDescription *query)
{
    if (into->n_col_names > (size_t)query->result_column_count) {
        error_raise(backend, SQLSTATE_SYNTAX_ERROR, "too many column names were specified");
    }
    List columns = {0};
    for (int i = 0; i < query->result_column_count; i++) {
        const NamedType *output = &query->result_columns[i];
        const char *name =
            (size_t)i < into->n_col_names ? node_string(into->col_names[i]) : output->name;
        columns_append(backend, table, &columns, name, output->type);
    }
}

static uint64_t fill(Backend *backend, Arena *arena, Oid table, CachedStatement *query)
{
    WriteContext *context = write_context_begin(backend, arena, arena_create_nested(arena));
    const Relation *relation = relation_open(backend, arena, table, LOCK_NONE);
    RowWriter *writer = row_writer_create(context, relation, "CREATE TABLE AS");
    Execution *execution = run_start(backend, arena, query, NULL);
    uint64_t count = 0;
    for (const Value *row; (row = run_next_row(execution)) != NULL; count++) {
        arena_reset(context->row_arena);
        row_writer_insert(writer, row);
    }
    write_context_finish(context);
    transaction_next_command(backend);
    return count;
}

/* Until it is full the table has another name, so that it cannot hide one that the query reads. */
static Oid create_under_other_name(Backend *backend, const PgQuery__IntoClause *into)
{
    PgQuery__RangeVar name = *into->rel;
    name.relname = arena_format(backend->arena, "pg_being_filled_%d", backend->process_id);
    PgQuery__CreateStmt definition = PG_QUERY__CREATE_STMT__INIT;
    definition.relation = &name;
    definition.access_method = into->access_method;
    definition.options = into->options;
    definition.n_options = into->n_options;
    definition.oncommit = into->on_commit;
    definition.tablespacename = into->table_space_name;
    return create_table(backend, &definition)->oid;
}

const char *command_create_table_as(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__CreateTableAsStmt *statement = parsed->tree->create_table_as_stmt;
    const PgQuery__IntoClause *into = statement->into;
    if (!NODE_IS(statement->query, SELECT_STMT)) {
        error_unsupported(backend, "CREATE TABLE AS EXECUTE");
    }
    Arena *arena = arena_create_child(backend->arena);
    CachedStatement *query =
        plan_cache_create(backend, arena, parsed, statement->query, &(DeclaredParameters){0});

    const char *tag = "CREATE TABLE AS";
    RelationName name = target_name(backend, into->rel);
    Persistence persistence = (Persistence)into->rel->relpersistence[0];
    Oid schema = schema_for_creation(backend, &name, &persistence);
    if (naming_is_free(backend, schema, name.name, statement->if_not_exists)) {
        Oid oid = create_under_other_name(backend, into);
        add_columns(backend, oid, into, plan_cache_describe(query));
        if (!into->skip_data) {
            tag = arena_format(backend->arena, "SELECT %" PRIu64, fill(backend, arena, oid, query));
        }
        ClassRow *table = rows_class(backend, oid);
        table->name = name.name;
        catalog_update(backend, PG_CLASS, table);
    }
    arena_destroy(arena);
    return tag;
}
