#include "executor/commands/tables/alter_column.h"

#include "engine/transaction/transaction.h"
#include "executor/commands/constraints/checks.h"
#include "executor/commands/constraints/constraint_ddl.h"
#include "executor/commands/constraints/index_ddl.h"
#include "executor/commands/objects/removal.h"
#include "executor/commands/objects/sequence_ddl.h"
#include "executor/commands/tables/columns.h"

static bool leaves_out_partitions(const Alteration *alteration)
{
    return !alteration->recurses && rows_has_partitions(alteration->backend, alteration->table);
}

static AttributeRow *named_column(const Alteration *alteration)
{
    return rows_require_column(alteration->backend, alteration->table, alteration->command->name);
}

/* For an ONLY that would leave the partitions unlike their parent. */
_Noreturn static void raise_needless_only(Backend *backend, const char *message)
{
    report_error(backend, SQLSTATE_INVALID_TABLE_DEFINITION, NULL,
                 "Do not specify the ONLY keyword.", "%s", message);
}

/* Raises "column ... of relation ... <state>". */
_Noreturn static void raise_column_state(const Alteration *alteration, const char *sqlstate,
                                         const char *state)
{
    error_raise(alteration->backend, sqlstate, "column \"%s\" of relation \"%s\" %s",
                alteration->command->name, alteration->table->name, state);
}

/* Copies the rows to new files, each with a value of its own for the column. */
static void rewrite_table(Backend *backend, const AttributeRow *column, const Expression *value)
{
    TableReader *reader = table_reader_open(backend, rows_class(backend, column->table));
    relation_ddl_replace_files(backend, column->table);
    if (reader->relation == NULL) {
        return;
    }
    const ClassRow *table = rows_class(backend, column->table);
    Heap new_heap = reader->relation->heap;
    new_heap.file = table->file;
    while (table_reader_next(reader)) {
        reader->row[column->number] = expression_evaluate(value, &reader->evaluation);
        heap_insert(backend, &new_heap, reader->row);
    }
    transaction_next_command(backend);

    List indexes = rows_list(backend, INDEX_BY_TABLE, table->oid);
    list_for_each (const IndexRow, index, &indexes) {
        index_ddl_build(backend, table, index->oid);
    }
}

/* A default that is the same for every row is stored once, and the rows stay as they are. */
static void fill_new_column(Backend *backend, const List *columns)
{
    const Expression *value = columns_default(backend, columns->items[0]);
    if (value == NULL) {
        return;
    }
    if (expression_volatility(value) == VOLATILITY_VOLATILE) {
        list_for_each (const AttributeRow, column, columns) {
            rewrite_table(backend, column, value);
        }
        return;
    }
    Evaluation evaluation = {.backend = backend, .arena = backend->arena};
    Value missing = expression_evaluate(value, &evaluation);
    list_for_each (AttributeRow, column, columns) {
        if (table_has_pages(backend, rows_class(backend, column->table))) {
            column->missing = catalog_pack_value(backend->arena, column->type.id, missing);
            catalog_update(backend, PG_ATTRIBUTE, column);
        }
    }
}

void alter_column_add(const Alteration *alteration)
{
    Backend *backend = alteration->backend;
    const ClassRow *table = alteration->table;
    const PgQuery__ColumnDef *node = alteration->command->def->column_def;
    if (table->is_partition) {
        error_raise(backend, SQLSTATE_WRONG_OBJECT_TYPE, "cannot add column to a partition");
    }
    if (rows_find_column(backend, table->oid, node->colname) != NULL) {
        report_duplicate(backend, alteration->command->missing_ok, SQLSTATE_DUPLICATE_COLUMN,
                         "column \"%s\" of relation \"%s\" already exists", node->colname,
                         table->name);
        return;
    }
    if (leaves_out_partitions(alteration)) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "column must be added to child tables too");
    }
    List clauses = {0};
    const ColumnDefinition *definition = columns_read_definition(backend, table, node, &clauses);
    List tree = rows_tree(backend, table, LOCK_ACCESS_EXCLUSIVE);
    list_for_each (const ClassRow, member, &tree) {
        int number = rows_list(backend, ATTRIBUTE_BY_TABLE, member->oid).count;
        columns_insert(backend, member->oid, number, definition->name, definition->type);
    }
    columns_apply_default(backend, table, definition);
    List columns = columns_in_tree(backend, table, definition->name);
    fill_new_column(backend, &columns);

    table = rows_class(backend, table->oid); /* It may have a new file. */
    constraint_ddl_add_checks(backend, table, &clauses, alteration->recurses, false);
    if (definition->is_not_null) {
        const AttributeRow *column = columns.items[0];
        checks_add_not_null(backend, table, column->number, definition->not_null_name);
    }
    constraint_ddl_add_keys(backend, table, &clauses, alteration->recurses, false);
}

static void check_not_in_partition_key(Backend *backend, const AttributeRow *column)
{
    const PartitionedTableRow *key = rows_find(backend, PARTITIONED_TABLE_BY_OID, column->table);
    if (key == NULL) {
        return;
    }
    Bitset read = computed_keys_columns(backend, backend->arena, key->columns, key->expressions);
    if (bitset_contains(&read, column->number)) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "cannot drop column \"%s\" because it is part of the partition key of relation "
                    "\"%s\"",
                    column->name, rows_class(backend, column->table)->name);
    }
}

/* The column keeps its place and its type, since stored rows still have it. */
static void mark_dropped(Backend *backend, AttributeRow *column)
{
    column->name =
        arena_format(backend->arena, "........pg.dropped.%d........", column->number + 1);
    column->is_dropped = true;
    column->is_not_null = false;
    column->missing = value_null();
    columns_store_default(backend, column, IDENTITY_NONE, NULL);
}

void alter_column_drop(const Alteration *alteration)
{
    Backend *backend = alteration->backend;
    const ClassRow *table = alteration->table;
    const char *name = alteration->command->name;
    const AttributeRow *named = rows_find_column(backend, table->oid, name);
    if (named == NULL) {
        report_missing(backend, alteration->command->missing_ok, SQLSTATE_UNDEFINED_COLUMN,
                       "column \"%s\" of relation \"%s\" does not exist", name, table->name);
        return;
    }
    if (table->is_partition) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "cannot drop inherited column \"%s\"", name);
    }
    if (leaves_out_partitions(alteration)) {
        raise_needless_only(
            backend, "cannot drop column from only the partitioned table when partitions exist");
    }
    const char *subject = removal_describe_column(backend, table->oid, named->number);
    Removal removal = {.backend = backend, .cascades = alteration->cascades};
    List columns = columns_in_tree(backend, table, name);
    list_for_each (AttributeRow, column, &columns) {
        check_not_in_partition_key(backend, column);
        removal_strip_column(&removal, column);
        mark_dropped(backend, column);
    }
    removal_finish(&removal, columns.count == 1 ? subject : NULL);
}

void alter_column_set_default(const Alteration *alteration)
{
    Backend *backend = alteration->backend;
    AttributeRow *named = named_column(alteration);
    const Expression *value = columns_analyze_default(backend, named, alteration->command->def);
    List columns = {0};
    if (alteration->recurses) {
        columns = columns_in_tree(backend, alteration->table, named->name);
    } else {
        list_append(backend->arena, &columns, named);
    }
    list_for_each (AttributeRow, column, &columns) {
        if (column->identity != IDENTITY_NONE) {
            raise_column_state(alteration, SQLSTATE_SYNTAX_ERROR, "is an identity column");
        }
        columns_store_default(backend, column, IDENTITY_NONE, value);
    }
}

void alter_column_set_not_null(const Alteration *alteration)
{
    const AttributeRow *column = named_column(alteration);
    if (!column->is_not_null && leaves_out_partitions(alteration)) {
        raise_needless_only(alteration->backend, "constraint must be added to child tables too");
    }
    checks_add_not_null(alteration->backend, alteration->table, column->number, NULL);
}

void alter_column_drop_not_null(const Alteration *alteration)
{
    Backend *backend = alteration->backend;
    const AttributeRow *column = named_column(alteration);
    if (column->identity != IDENTITY_NONE) {
        raise_column_state(alteration, SQLSTATE_SYNTAX_ERROR, "is an identity column");
    }
    const ConstraintRow *constraint = checks_find_not_null(backend, column->table, column->number);
    if (constraint == NULL) {
        return;
    }
    if (constraint->parent != INVALID_OID) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "column \"%s\" is marked NOT NULL in parent table", column->name);
    }
    constraint_ddl_drop(backend, alteration->table, constraint, alteration->recurses, false);
}

/* A whole partition tree has an identity, or none of it does. `action` reads "add identity to". */
static AttributeRow *column_of_whole_tree(const Alteration *alteration, const char *action)
{
    Backend *backend = alteration->backend;
    if (alteration->table->kind == RELATION_PARTITIONED_TABLE && !alteration->recurses) {
        raise_needless_only(
            backend, arena_format(backend->arena, "cannot %s only the partitioned table", action));
    }
    if (alteration->table->is_partition) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION, "cannot %s a partition", action);
    }
    return named_column(alteration);
}

void alter_column_add_identity(const Alteration *alteration)
{
    const AttributeRow *column = column_of_whole_tree(alteration, "add identity to a column of");
    const char *sqlstate = SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE;
    if (!column->is_not_null) {
        raise_column_state(alteration, sqlstate,
                           "must be declared NOT NULL before identity can be added");
    }
    if (column->identity != IDENTITY_NONE) {
        raise_column_state(alteration, sqlstate, "is already an identity column");
    }
    if (!column->default_value.is_null) {
        raise_column_state(alteration, sqlstate, "already has a default value");
    }
    ColumnDefinition definition = {
        .name = column->name,
        .identity = alteration->command->def->constraint,
    };
    columns_apply_default(alteration->backend, alteration->table, &definition);
}

void alter_column_set_identity(const Alteration *alteration)
{
    Backend *backend = alteration->backend;
    const AttributeRow *named = column_of_whole_tree(alteration, "change identity column of");
    if (named->identity == IDENTITY_NONE) {
        raise_column_state(alteration, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                           "is not an identity column");
    }
    List sequence_options = {0};
    const PgQuery__List *options = alteration->command->def->list;
    for (size_t i = 0; i < options->n_items; i++) {
        const PgQuery__DefElem *option = options->items[i]->def_elem;
        if (strcmp(option->defname, "generated") == 0) {
            List columns = columns_in_tree(backend, alteration->table, named->name);
            list_for_each (AttributeRow, column, &columns) {
                column->identity = (IdentityKind)node_option_integer(backend, option);
                catalog_update(backend, PG_ATTRIBUTE, column);
            }
        } else {
            list_append(backend->arena, &sequence_options, options->items[i]);
        }
    }
    ClassRow *sequence = sequence_ddl_lock_identity(backend, named, LOCK_SHARE_ROW_EXCLUSIVE);
    sequence_ddl_alter(backend, sequence, (PgQuery__Node **)sequence_options.items,
                       sequence_options.count);
}

void alter_column_drop_identity(const Alteration *alteration)
{
    Backend *backend = alteration->backend;
    const AttributeRow *named = column_of_whole_tree(alteration, "drop identity from a column of");
    if (named->identity == IDENTITY_NONE) {
        report_missing(backend, alteration->command->missing_ok,
                       SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                       "column \"%s\" of relation \"%s\" is not an identity column", named->name,
                       alteration->table->name);
        return;
    }
    List columns = columns_in_tree(backend, alteration->table, named->name);
    list_for_each (AttributeRow, column, &columns) {
        columns_store_default(backend, column, IDENTITY_NONE, NULL);
    }
    const ClassRow *sequence = sequence_ddl_lock_identity(backend, named, LOCK_ACCESS_EXCLUSIVE);
    const char *subject = removal_describe_relation(backend, sequence);
    Removal removal = {.backend = backend};
    removal_drop_relation(&removal, sequence->oid);
    removal_finish(&removal, subject);
}
