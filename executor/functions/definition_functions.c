/* definition_functions.c: the SQL that would make a part of a table again. */
#include "engine/catalog/names.h"
#include "engine/expression/builder.h"
#include "engine/expression/builtins/casts.h"
#include "engine/expression/tree.h"
#include "engine/types/quote.h"
#include "executor/functions/definition_writer.h"

static DefinitionWriter *open_writer(const FunctionCall *call, Oid table)
{
    return definition_open_table(call, table) == NULL ? NULL
                                                      : definition_writer_create(call, table);
}

static void write_columns(DefinitionWriter *writer, const char *before, ColumnList columns)
{
    if (columns.count > 0) {
        definition_write(writer, before);
        definition_write_key(writer, columns, value_null());
    }
}

static void write_action(DefinitionWriter *writer, const char *event, ReferentialAction action)
{
    static const char *const NAMES[] = {
        [REFERENTIAL_RESTRICT] = "RESTRICT",
        [REFERENTIAL_CASCADE] = "CASCADE",
        [REFERENTIAL_SET_NULL] = "SET NULL",
        [REFERENTIAL_SET_DEFAULT] = "SET DEFAULT",
    };
    if (action != REFERENTIAL_NO_ACTION) {
        text_buffer_format(&writer->output, " ON %s %s", event, NAMES[action]);
    }
}

/* False if the referenced table has gone. */
static bool write_foreign_key(const FunctionCall *call, DefinitionWriter *writer,
                              const ConstraintRow *key)
{
    DefinitionWriter *referenced = open_writer(call, key->referenced_table);
    if (referenced == NULL) {
        return false;
    }
    write_columns(referenced,
                  names_format_relation(call->backend, call->arena, key->referenced_table),
                  key->referenced_columns);
    write_columns(writer, "FOREIGN KEY ", key->columns);
    text_buffer_format(&writer->output, " REFERENCES %s%s", referenced->output.data,
                       key->is_match_full ? " MATCH FULL" : "");
    write_action(writer, "UPDATE", key->on_update);
    write_action(writer, "DELETE", key->on_delete);
    write_columns(writer, " ", key->columns_set_on_delete);
    return true;
}

static void write_unique_key(DefinitionWriter *writer, const ConstraintRow *key)
{
    write_columns(writer, key->kind == CONSTRAINT_UNIQUE ? "UNIQUE " : "PRIMARY KEY ",
                  key->columns);
    const IndexRow *index =
        catalog_find(writer->backend, writer->arena, key_oid(INDEX_BY_OID, key->index));
    if (index != NULL) {
        write_columns(writer, " INCLUDE ", index->included);
    }
}

static Value call_get_constraintdef(const FunctionCall *call)
{
    const ConstraintRow *row =
        catalog_find(call->backend, call->arena, key_oid(CONSTRAINT_BY_OID, call_oid(call, 0)));
    DefinitionWriter *writer = row == NULL ? NULL : open_writer(call, row->table);
    if (writer == NULL) {
        return value_null();
    }
    switch (row->kind) {
    case CONSTRAINT_CHECK:
        definition_write(writer, "CHECK (");
        definition_write_stored(writer, row->condition);
        definition_write(writer, ")");
        break;
    case CONSTRAINT_FOREIGN_KEY:
        if (!write_foreign_key(call, writer, row)) {
            return value_null();
        }
        break;
    case CONSTRAINT_NOT_NULL:
        definition_write(writer, "NOT NULL ");
        definition_write_key_part(writer,
                                  definition_key(writer, row->columns, value_null()).items[0]);
        break;
    case CONSTRAINT_PRIMARY_KEY:
    case CONSTRAINT_UNIQUE:
        write_unique_key(writer, row);
        break;
    }
    definition_write(writer, row->is_validated ? "" : " NOT VALID");
    return definition_finish(writer);
}

static Value call_get_partkeydef(const FunctionCall *call)
{
    static const char *const METHODS[] = {
        [PARTITION_BY_RANGE] = "RANGE ",
        [PARTITION_BY_LIST] = "LIST ",
        [PARTITION_BY_HASH] = "HASH ",
    };
    Oid table = call_oid(call, 0);
    DefinitionWriter *writer = open_writer(call, table);
    const PartitionedTableRow *key =
        catalog_find(call->backend, call->arena, key_oid(PARTITIONED_TABLE_BY_OID, table));
    if (writer == NULL || key == NULL) {
        return value_null();
    }
    definition_write(writer, METHODS[key->method]);
    definition_write_key(writer, key->columns, key->expressions);
    return definition_finish(writer);
}

static Value define_trigger(const FunctionCall *call, const TriggerRow *row)
{
    DefinitionWriter *writer = row == NULL ? NULL : open_writer(call, row->table);
    if (writer == NULL) {
        return value_null();
    }
    text_buffer_format(&writer->output, "CREATE TRIGGER %s BEFORE UPDATE ON ",
                       quote_name(call->arena, row->name));
    definition_write_table_name(writer);
    definition_write(writer, " FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()");
    return definition_finish(writer);
}

static Value call_get_named_triggerdef(const FunctionCall *call)
{
    CatalogKey key = key_oid_name(TRIGGER_BY_TABLE, call_oid(call, 0), call_string(call, 1));
    return define_trigger(call, catalog_find(call->backend, call->arena, key));
}

/* No index finds a trigger by its OID. */
static Value call_get_triggerdef(const FunctionCall *call)
{
    CatalogScan *scan = catalog_scan_table(call->backend, call->arena, PG_TRIGGER);
    const TriggerRow *row = catalog_scan_next(scan);
    while (row != NULL && row->oid != call_oid(call, 0)) {
        row = catalog_scan_next(scan);
    }
    return define_trigger(call, row);
}

/* A cast that assigning to the column would add again by itself. */
static bool is_implied_cast(const Expression *node)
{
    if (node->kind != EXPRESSION_FUNCTION || !function_is_cast(node->function)) {
        return false;
    }
    return node->type.modifier == NO_MODIFIER
               ? cast_exists(node->arguments[0]->type.id, node->type.id, CAST_ASSIGNMENT)
               : node->function == cast_to_modifier(CAST_ASSIGNMENT);
}

static bool write_default(DefinitionWriter *writer, Value stored)
{
    list_for_each (const AttributeRow, column, &writer->columns) {
        if (value_is_identical(column->default_value, stored)) {
            const Expression *tree = expression_deserialize(writer->backend, writer->arena, stored);
            if (is_implied_cast(tree) && tree->type.modifier != NO_MODIFIER) {
                tree = tree->arguments[0];
            }
            definition_write_expression(writer, is_implied_cast(tree) ? tree->arguments[0] : tree);
            return true;
        }
    }
    return false;
}

static bool is_condition_of(const DefinitionWriter *writer, Value stored)
{
    Oid table = writer->table->oid;
    List checks = catalog_list(writer->backend, writer->arena, key_oid(CONSTRAINT_BY_TABLE, table));
    list_for_each (const ConstraintRow, check, &checks) {
        if (value_is_identical(check->condition, stored)) {
            return true;
        }
    }
    List indexes = catalog_list(writer->backend, writer->arena, key_oid(INDEX_BY_TABLE, table));
    list_for_each (const IndexRow, index, &indexes) {
        if (value_is_identical(index->predicate, stored)) {
            return true;
        }
    }
    return false;
}

static bool is_key_of(const DefinitionWriter *writer, Value stored)
{
    Oid table = writer->table->oid;
    List indexes = catalog_list(writer->backend, writer->arena, key_oid(INDEX_BY_TABLE, table));
    list_for_each (const IndexRow, index, &indexes) {
        if (value_is_identical(index->expressions, stored)) {
            return true;
        }
    }
    const PartitionedTableRow *key =
        catalog_find(writer->backend, writer->arena, key_oid(PARTITIONED_TABLE_BY_OID, table));
    return key != NULL && value_is_identical(key->expressions, stored);
}

/* The bytes can be read only against their own table, so any others give NULL. */
static Value call_get_expr(const FunctionCall *call)
{
    Backend *backend = call->backend;
    Value stored = call->arguments[0];
    const Relation *table = definition_open_table(call, call_oid(call, 1));
    if (table == NULL) {
        return value_null();
    }
    DefinitionWriter *writer = definition_writer_create(call, table->oid);
    if (table->parent != INVALID_OID && value_is_identical(writer->table->bound, stored)) {
        const PartitionKey *key =
            relation_open(backend, call->arena, table->parent, LOCK_ACCESS_SHARE)->partition_key;
        BoundClause bound = bound_clause_deserialize(call->arena, key, stored);
        bound_clause_print(backend, key, &bound, &writer->output);
    } else if (is_condition_of(writer, stored)) {
        definition_write_stored(writer, stored);
    } else if (is_key_of(writer, stored)) {
        const Expression *parts = expression_deserialize(backend, call->arena, stored);
        for (int i = 0; i < parts->argument_count; i++) {
            definition_write(writer, i == 0 ? "" : ", ");
            definition_write_expression(writer, parts->arguments[i]);
        }
    } else if (!write_default(writer, stored)) {
        return value_null();
    }
    return definition_finish(writer);
}

/* There are no rules and no statistics objects, so every OID is that of a missing one. */
static Value call_get_missing(UNUSED const FunctionCall *call)
{
    return value_null();
}

static const Function FUNCTIONS[] = {
    PLAIN_OR_PRETTY("pg_get_constraintdef", call_get_constraintdef, TYPE_OID),
    PLAIN_OR_PRETTY("pg_get_expr", call_get_expr, TYPE_NODE_TREE, TYPE_OID),
    PLAIN_OR_PRETTY("pg_get_ruledef", call_get_missing, TYPE_OID),
    PLAIN_OR_PRETTY("pg_get_triggerdef", call_get_triggerdef, TYPE_OID),
    {"pg_get_triggerdef", TYPE_TEXT, {TYPE_OID, TYPE_TEXT}, STABLE(call_get_named_triggerdef)},
    {"pg_get_partkeydef", TYPE_TEXT, {TYPE_OID}, STABLE(call_get_partkeydef)},
    {"pg_get_statisticsobjdef_columns", TYPE_TEXT, {TYPE_OID}, STABLE(call_get_missing)},
};

void definition_functions_register(Engine *engine)
{
    function_register(engine, FUNCTIONS, ARRAY_LENGTH(FUNCTIONS));
}
