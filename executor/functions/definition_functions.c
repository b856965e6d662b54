/* definition_functions.c: the SQL that would make an object again. In PostgreSQL: ruleutils.c. */
#include "engine/catalog/catalog.h"
#include "engine/catalog/names.h"
#include "engine/expression/builder.h"
#include "engine/expression/tree.h"
#include "engine/types/quote.h"
#include "engine/types/text.h"
#include "executor/functions/function_groups.h"

/* NULL if it is gone, or is an index. */
static const Relation *open_table(const FunctionCall *call, Oid oid)
{
    Backend *backend = call->backend;
    const ClassRow *class = catalog_find(backend, call->arena, key_oid(CLASS_BY_OID, oid));
    if (class == NULL || relation_kind_is_index(class->kind)) {
        return NULL;
    }
    return relation_try_open(backend, call->arena, oid, LOCK_ACCESS_SHARE);
}

static void print_column(const Relation *table, int column, TextBuffer *output)
{
    const char *name = column < 0 ? "tableoid" : table->shape->columns[column].name;
    text_buffer_append(output, quote_name(output->arena, name));
}

static void print_columns(const Relation *table, ColumnList columns, TextBuffer *output)
{
    for (int i = 0; i < columns.count; i++) {
        text_buffer_append(output, i == 0 ? "(" : ", ");
        print_column(table, columns.numbers[i], output);
    }
    text_buffer_append_character(output, ')');
}

static void name_column(const Expression *node, void *table, TextBuffer *output)
{
    print_column(table, node->column.number, output);
}

/* A cast that assigning to the column would add again by itself. */
static bool is_implied_cast(const Expression *node)
{
    return node->kind == EXPRESSION_FUNCTION && function_is_cast(node->function) &&
           node->type.modifier == NO_MODIFIER &&
           cast_exists(node->arguments[0]->type.id, node->type.id, CAST_ASSIGNMENT);
}

static void print_stored(Backend *backend, const Relation *table, Value stored, TextBuffer *output)
{
    const Expression *tree = expression_deserialize(backend, output->arena, stored);
    if (is_implied_cast(tree)) {
        tree = tree->arguments[0];
    }
    expression_print(backend, tree, name_column, (void *)table, output);
}

static const char *qualified_name(const FunctionCall *call, Oid relation)
{
    const ClassRow *class =
        catalog_get(call->backend, call->arena, key_oid(CLASS_BY_OID, relation));
    return names_format_qualified(call->backend, call->arena, class);
}

/* It takes no lock, since pg_indexes asks about every table, and so any row may have gone. */
Value definition_of_index(const FunctionCall *call, Oid index)
{
    Backend *backend = call->backend;
    Arena *arena = call->arena;
    const IndexRow *row = catalog_find(backend, arena, key_oid(INDEX_BY_OID, index));
    if (row == NULL) {
        return value_null();
    }
    List columns = catalog_list(backend, arena, key_oid(ATTRIBUTE_BY_TABLE, row->table));
    const ClassRow *table = catalog_find(backend, arena, key_oid(CLASS_BY_OID, row->table));
    const ClassRow *relation = catalog_find(backend, arena, key_oid(CLASS_BY_OID, index));
    if (table == NULL || relation == NULL) {
        return value_null();
    }

    TextBuffer output = text_buffer(arena);
    text_buffer_format(&output, "CREATE %sINDEX %s ON %s%s USING btree ",
                       row->is_unique ? "UNIQUE " : "", quote_name(arena, relation->name),
                       table->kind == RELATION_PARTITIONED_TABLE ? "ONLY " : "",
                       names_format_qualified(backend, arena, table));
    for (int i = 0; i < row->columns.count; i++) {
        const AttributeRow *column = columns.items[row->columns.numbers[i]];
        text_buffer_format(&output, "%s%s", i == 0 ? "(" : ", ", quote_name(arena, column->name));
    }
    text_buffer_append_character(&output, ')');
    return text_from_buffer(&output);
}

static Value call_get_indexdef(const FunctionCall *call)
{
    return definition_of_index(call, call_oid(call, 0));
}

static void print_action(const char *event, ReferentialAction action, TextBuffer *output)
{
    static const char *const NAMES[] = {
        [REFERENTIAL_RESTRICT] = "RESTRICT",
        [REFERENTIAL_CASCADE] = "CASCADE",
        [REFERENTIAL_SET_NULL] = "SET NULL",
        [REFERENTIAL_SET_DEFAULT] = "SET DEFAULT",
    };
    if (action != REFERENTIAL_NO_ACTION) {
        text_buffer_format(output, " ON %s %s", event, NAMES[action]);
    }
}

static void print_foreign_key(const FunctionCall *call, const Relation *table,
                              const ConstraintRow *key, TextBuffer *output)
{
    const Relation *referenced =
        relation_open(call->backend, call->arena, key->referenced_table, LOCK_ACCESS_SHARE);
    text_buffer_append(output, "FOREIGN KEY ");
    print_columns(table, key->columns, output);
    text_buffer_format(output, " REFERENCES %s",
                       names_format_relation(call->backend, call->arena, referenced->oid));
    print_columns(referenced, key->referenced_columns, output);
    text_buffer_append(output, key->is_match_full ? " MATCH FULL" : "");
    print_action("UPDATE", key->on_update, output);
    print_action("DELETE", key->on_delete, output);
    if (key->columns_set_on_delete.count > 0) {
        text_buffer_append_character(output, ' ');
        print_columns(table, key->columns_set_on_delete, output);
    }
}

static Value call_get_constraintdef(const FunctionCall *call)
{
    const ConstraintRow *row =
        catalog_find(call->backend, call->arena, key_oid(CONSTRAINT_BY_OID, call_oid(call, 0)));
    const Relation *table = row == NULL ? NULL : open_table(call, row->table);
    if (table == NULL) {
        return value_null();
    }
    TextBuffer output = text_buffer(call->arena);
    switch (row->kind) {
    case CONSTRAINT_CHECK:
        text_buffer_append(&output, "CHECK (");
        print_stored(call->backend, table, row->condition, &output);
        text_buffer_append_character(&output, ')');
        break;
    case CONSTRAINT_FOREIGN_KEY:
        print_foreign_key(call, table, row, &output);
        break;
    case CONSTRAINT_NOT_NULL:
        text_buffer_append(&output, "NOT NULL ");
        print_column(table, row->columns.numbers[0], &output);
        break;
    case CONSTRAINT_PRIMARY_KEY:
    case CONSTRAINT_UNIQUE:
        text_buffer_append(&output, row->kind == CONSTRAINT_UNIQUE ? "UNIQUE " : "PRIMARY KEY ");
        print_columns(table, row->columns, &output);
        break;
    }
    text_buffer_append(&output, row->is_validated ? "" : " NOT VALID");
    return text_from_buffer(&output);
}

static Value call_get_partkeydef(const FunctionCall *call)
{
    static const char *const METHODS[] = {
        [PARTITION_BY_RANGE] = "RANGE ",
        [PARTITION_BY_LIST] = "LIST ",
        [PARTITION_BY_HASH] = "HASH ",
    };
    const Relation *table = open_table(call, call_oid(call, 0));
    if (table == NULL || table->partition_key == NULL) {
        return value_null();
    }
    const PartitionKey *key = table->partition_key;
    TextBuffer output = text_buffer(call->arena);
    text_buffer_append(&output, METHODS[key->method]);
    print_columns(table, (ColumnList){key->columns, key->column_count}, &output);
    return text_from_buffer(&output);
}

static Value call_get_triggerdef(const FunctionCall *call)
{
    CatalogKey key = key_oid_name(TRIGGER_BY_TABLE, call_oid(call, 0), call_string(call, 1));
    const TriggerRow *row = catalog_find(call->backend, call->arena, key);
    if (row == NULL || open_table(call, row->table) == NULL) {
        return value_null();
    }
    return value_from_string(arena_format(call->arena,
                                          "CREATE TRIGGER %s BEFORE UPDATE ON %s FOR EACH ROW "
                                          "EXECUTE FUNCTION suppress_redundant_updates_trigger()",
                                          quote_name(call->arena, row->name),
                                          qualified_name(call, row->table)));
}

static bool is_default_or_check_of(const FunctionCall *call, Oid table, Value stored)
{
    List columns = catalog_list(call->backend, call->arena, key_oid(ATTRIBUTE_BY_TABLE, table));
    list_for_each (const AttributeRow, column, &columns) {
        if (value_is_identical(column->default_value, stored)) {
            return true;
        }
    }
    List checks = catalog_list(call->backend, call->arena, key_oid(CONSTRAINT_BY_TABLE, table));
    list_for_each (const ConstraintRow, check, &checks) {
        if (value_is_identical(check->condition, stored)) {
            return true;
        }
    }
    return false;
}

/* The bytes can be read only against their own table, so any others give NULL. */
static Value call_get_expr(const FunctionCall *call)
{
    Backend *backend = call->backend;
    Value stored = call->arguments[0];
    const Relation *table = open_table(call, call_oid(call, 1));
    if (table == NULL) {
        return value_null();
    }
    TextBuffer output = text_buffer(call->arena);
    const ClassRow *class = catalog_get(backend, call->arena, key_oid(CLASS_BY_OID, table->oid));
    if (table->parent != INVALID_OID && value_is_identical(class->bound, stored)) {
        const PartitionKey *key =
            relation_open(backend, call->arena, table->parent, LOCK_ACCESS_SHARE)->partition_key;
        PartitionBound bound = partition_bound_deserialize(call->arena, key, stored);
        partition_bound_print(backend, key, &bound, &output);
    } else if (is_default_or_check_of(call, table->oid, stored)) {
        print_stored(backend, table, stored, &output);
    } else {
        return value_null();
    }
    return text_from_buffer(&output);
}

static const Function FUNCTIONS[] = {
    {"pg_get_indexdef", TYPE_TEXT, {TYPE_OID}, STABLE(call_get_indexdef)},
    {"pg_get_constraintdef", TYPE_TEXT, {TYPE_OID}, STABLE(call_get_constraintdef)},
    {"pg_get_partkeydef", TYPE_TEXT, {TYPE_OID}, STABLE(call_get_partkeydef)},
    {"pg_get_triggerdef", TYPE_TEXT, {TYPE_OID, TYPE_TEXT}, STABLE(call_get_triggerdef)},
    {"pg_get_expr", TYPE_TEXT, {TYPE_NODE_TREE, TYPE_OID}, STABLE(call_get_expr)},
};

void definition_functions_register(Engine *engine)
{
    function_register(engine, FUNCTIONS, ARRAY_LENGTH(FUNCTIONS));
}
