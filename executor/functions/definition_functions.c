/*
 * definition_functions.c: the SQL that would make a part of a table again. Each function gives NULL
 * for an object that has gone. In PostgreSQL: ruleutils.c.
 */
#include "engine/catalog/computed_keys.h"
#include "engine/expression/builder.h"
#include "engine/expression/builtins/casts.h"
#include "engine/expression/tree.h"
#include "engine/types/quote.h"
#include "engine/types/scan.h"
#include "executor/functions/function_groups.h"
#include "planner/plan/conditions/partition_constraint.h"

/* Prints one table's columns, and the expressions that are stored with it. */
typedef struct TablePrinter {
    Backend *backend;
    Arena *arena;
    List columns; /* AttributeRow, by number. */
    const ClassRow *table;
    bool is_pretty;
} TablePrinter;

/* NULL if the table has gone. It takes no lock, since pg_indexes asks about every table. */
static const TablePrinter *create_printer(const FunctionCall *call, Oid table)
{
    TablePrinter *printer = ARENA_NEW(call->arena, TablePrinter);
    *printer = (TablePrinter){call->backend, call->arena, .is_pretty = call_is_pretty(call)};

    /* In this order, the columns are all there if the table still is. */
    printer->columns = call_list(call, ATTRIBUTE_BY_TABLE, table);
    printer->table = call_find(call, CLASS_BY_OID, table);
    return printer->table == NULL ? NULL : printer;
}

static const TablePrinter *lock_for_printer(const FunctionCall *call, Oid table)
{
    return call_open_table(call, table) == NULL ? NULL : create_printer(call, table);
}

static const char *print_table(const TablePrinter *printer)
{
    if (printer->is_pretty && names_is_visible(printer->backend, printer->table)) {
        return quote_name(printer->arena, printer->table->name);
    }
    return names_format_qualified(printer->backend, printer->arena, printer->table);
}

static void name_column(const Expression *node, void *context, TextBuffer *output)
{
    const TablePrinter *printer = context;
    const AttributeRow *column = printer->columns.items[node->column.number];
    expression_print_column(node, quote_name(printer->arena, column->name), column->type.id,
                            printer->is_pretty, output);
}

static const char *print_expression(const TablePrinter *printer, const Expression *tree)
{
    TextBuffer text = text_buffer(printer->arena);
    (printer->is_pretty ? expression_print_pretty : expression_print)(
        printer->backend, tree, name_column, (void *)printer, &text);
    return text.data;
}

static const char *print_stored(const TablePrinter *printer, Value stored)
{
    return print_expression(printer,
                            expression_deserialize(printer->backend, printer->arena, stored));
}

/* The parts of a key as Expression: each is a column, or the next of the stored expressions. */
static List key_parts(const TablePrinter *printer, ColumnList columns, Value stored)
{
    Arena *arena = printer->arena;
    const Expression **computed = computed_keys_read(printer->backend, arena, columns, stored);
    List parts = {0};
    for (int i = 0; i < columns.count; i++) {
        if (columns.numbers[i] == NO_COLUMN) {
            list_append(arena, &parts, computed[i]);
        } else {
            const AttributeRow *column = printer->columns.items[columns.numbers[i]];
            list_append(arena, &parts, expression_column(arena, column->type, 0, column->number));
        }
    }
    return parts;
}

static const char *print_key_part(const TablePrinter *printer, const Expression *part)
{
    bool is_call = part->kind == EXPRESSION_FUNCTION && ascii_is_letter(part->function->name[0]);
    bool is_bare = is_call || part->kind == EXPRESSION_COLUMN || part->kind == EXPRESSION_COALESCE;
    return arena_format(printer->arena, is_bare ? "%s" : "(%s)", print_expression(printer, part));
}

static bool is_listed(ColumnList places, int place)
{
    for (int i = 0; i < places.count; i++) {
        if (places.numbers[i] == place) {
            return true;
        }
    }
    return false;
}

/* The parts in brackets. An IndexRow stands for any key, since it has all that one can show. */
static const char *print_key(const TablePrinter *printer, const IndexRow *key)
{
    List parts = key_parts(printer, key->columns, key->expressions);
    TextBuffer text = text_buffer(printer->arena);
    for (int i = 0; i < parts.count; i++) {
        bool descends = is_listed(key->descending, i);
        text_buffer_format(&text, "%s%s%s", i == 0 ? "" : ", ",
                           print_key_part(printer, parts.items[i]), descends ? " DESC" : "");
        if (is_listed(key->nulls_first, i) != descends) {
            text_buffer_append(&text, descends ? " NULLS LAST" : " NULLS FIRST");
        }
    }
    return arena_format(printer->arena, "(%s)", text.data);
}

/* Appends nothing if there are no columns. */
static void add_columns(TextBuffer *text, const TablePrinter *printer, const char *before,
                        ColumnList columns)
{
    if (columns.count > 0) {
        IndexRow key = {.columns = columns, .expressions = value_null()};
        text_buffer_format(text, "%s%s", before, print_key(printer, &key));
    }
}

static void add_action(TextBuffer *text, const char *event, ReferentialAction action)
{
    static const char *const NAMES[] = {
        [REFERENTIAL_RESTRICT] = "RESTRICT",
        [REFERENTIAL_CASCADE] = "CASCADE",
        [REFERENTIAL_SET_NULL] = "SET NULL",
        [REFERENTIAL_SET_DEFAULT] = "SET DEFAULT",
    };
    if (action != REFERENTIAL_NO_ACTION) {
        text_buffer_format(text, " ON %s %s", event, NAMES[action]);
    }
}

static Value call_get_constraintdef(const FunctionCall *call)
{
    const ConstraintRow *row = call_find(call, CONSTRAINT_BY_OID, call_oid(call, 0));
    const TablePrinter *printer = row == NULL ? NULL : lock_for_printer(call, row->table);
    if (printer == NULL) {
        return value_null();
    }
    TextBuffer text = text_buffer(call->arena);
    if (row->kind == CONSTRAINT_CHECK) {
        text_buffer_format(&text, "CHECK (%s)", print_stored(printer, row->condition));
    } else if (row->kind == CONSTRAINT_NOT_NULL) {
        const AttributeRow *column = printer->columns.items[row->columns.numbers[0]];
        text_buffer_format(&text, "NOT NULL %s", quote_name(call->arena, column->name));
    } else if (row->kind == CONSTRAINT_FOREIGN_KEY) {
        const TablePrinter *referenced = lock_for_printer(call, row->referenced_table);
        if (referenced == NULL) {
            return value_null();
        }
        add_columns(&text, printer, "FOREIGN KEY ", row->columns);
        text_buffer_format(
            &text, " REFERENCES %s",
            names_format_relation(call->backend, call->arena, row->referenced_table));
        add_columns(&text, referenced, "", row->referenced_columns);
        text_buffer_append(&text, row->is_match_full ? " MATCH FULL" : "");
        add_action(&text, "UPDATE", row->on_update);
        add_action(&text, "DELETE", row->on_delete);
        add_columns(&text, printer, " ", row->columns_set_on_delete);
    } else {
        add_columns(&text, printer, row->kind == CONSTRAINT_UNIQUE ? "UNIQUE " : "PRIMARY KEY ",
                    row->columns);
        const IndexRow *index = call_find(call, INDEX_BY_OID, row->index);
        add_columns(&text, printer, " INCLUDE ", index == NULL ? (ColumnList){0} : index->included);
    }
    text_buffer_append(&text, row->is_validated ? "" : " NOT VALID");
    return value_from_string(text.data);
}

static Value call_get_partkeydef(const FunctionCall *call)
{
    static const char *const METHODS[] = {
        [PARTITION_BY_RANGE] = "RANGE", [PARTITION_BY_LIST] = "LIST", [PARTITION_BY_HASH] = "HASH"};
    const TablePrinter *printer = lock_for_printer(call, call_oid(call, 0));
    const PartitionedTableRow *row = call_find(call, PARTITIONED_TABLE_BY_OID, call_oid(call, 0));
    if (printer == NULL || row == NULL) {
        return value_null();
    }
    IndexRow key = {.columns = row->columns, .expressions = row->expressions};
    return value_from_string(
        arena_format(call->arena, "%s %s", METHODS[row->method], print_key(printer, &key)));
}

static const char *join_with_and(Arena *arena, const List *conditions)
{
    TextBuffer text = text_buffer(arena);
    list_for_each (const char, condition, conditions) {
        text_buffer_format(&text, "%s%s", text.length > 0 ? " AND " : "", condition);
    }
    return conditions->count > 1 ? arena_format(arena, "(%s)", text.data) : text.data;
}

/* The printed conditions of the ancestors' bounds, from the top down, and then of its own. */
static List print_bounds(const FunctionCall *call, const Relation *partition)
{
    Backend *backend = call->backend;
    Arena *arena = call->arena;
    backend_check_stack(backend);
    if (partition == NULL || partition->parent == INVALID_OID) {
        return (List){0};
    }
    const Relation *parent = relation_open(backend, arena, partition->parent, LOCK_ACCESS_SHARE);
    List all = print_bounds(call, parent);

    const TablePrinter *printer = create_printer(call, parent->oid);
    const PartitionedTableRow *key = call_find(call, PARTITIONED_TABLE_BY_OID, parent->oid);
    const Expression **keys =
        (const Expression **)key_parts(printer, key->columns, key->expressions).items;
    bool is_default = false;
    List own = partition_constraint_show(backend, arena, parent, keys, partition->oid, &is_default);
    List negated = {0};
    list_for_each (const Expression, condition, &own) {
        list_append(arena, is_default ? &negated : &all, print_expression(printer, condition));
    }
    if (negated.count > 0) {
        list_append(arena, &all, arena_format(arena, "(NOT %s)", join_with_and(arena, &negated)));
    }
    return all;
}

static Value call_get_bounds(const FunctionCall *call)
{
    List all = print_bounds(call, call_open_table(call, call_oid(call, 0)));
    return string_or_null(all.count == 0 ? NULL : join_with_and(call->arena, &all));
}

static Value define_trigger(const FunctionCall *call, const TriggerRow *row)
{
    const TablePrinter *printer = row == NULL ? NULL : lock_for_printer(call, row->table);
    if (printer == NULL) {
        return value_null();
    }
    return value_from_string(arena_format(call->arena,
                                          "CREATE TRIGGER %s BEFORE UPDATE ON %s FOR EACH ROW "
                                          "EXECUTE FUNCTION suppress_redundant_updates_trigger()",
                                          quote_name(call->arena, row->name),
                                          print_table(printer)));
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

static const char *print_default(const TablePrinter *printer, Value stored)
{
    list_for_each (const AttributeRow, column, &printer->columns) {
        if (value_is_identical(column->default_value, stored)) {
            const Expression *tree =
                expression_deserialize(printer->backend, printer->arena, stored);
            if (is_implied_cast(tree) && tree->type.modifier != NO_MODIFIER) {
                tree = tree->arguments[0];
            }
            return print_expression(printer, is_implied_cast(tree) ? tree->arguments[0] : tree);
        }
    }
    return NULL;
}

/* The bytes can be read only against their own table, so any others give NULL. */
static Value call_get_expr(const FunctionCall *call)
{
    Backend *backend = call->backend;
    Value stored = call->arguments[0];
    const Relation *table = call_open_table(call, call_oid(call, 1));
    if (table == NULL) {
        return value_null();
    }
    const TablePrinter *printer = create_printer(call, table->oid);
    TextBuffer text = text_buffer(call->arena);
    if (table->parent != INVALID_OID && value_is_identical(printer->table->bound, stored)) {
        const PartitionKey *key =
            relation_open(backend, call->arena, table->parent, LOCK_ACCESS_SHARE)->partition_key;
        BoundClause bound = bound_clause_deserialize(call->arena, key, stored);
        bound_clause_print(backend, key, &bound, &text);
        return value_from_string(text.data);
    }

    const PartitionedTableRow *key = call_find(call, PARTITIONED_TABLE_BY_OID, table->oid);
    bool is_key = key != NULL && value_is_identical(key->expressions, stored);
    bool is_condition = false;
    List checks = call_list(call, CONSTRAINT_BY_TABLE, table->oid);
    list_for_each (const ConstraintRow, check, &checks) {
        is_condition |= value_is_identical(check->condition, stored);
    }
    List indexes = call_list(call, INDEX_BY_TABLE, table->oid);
    list_for_each (const IndexRow, index, &indexes) {
        is_condition |= value_is_identical(index->predicate, stored);
        is_key |= value_is_identical(index->expressions, stored);
    }
    if (!is_key) {
        return string_or_null(is_condition ? print_stored(printer, stored)
                                           : print_default(printer, stored));
    }
    const Expression *parts = expression_deserialize(backend, call->arena, stored);
    for (int i = 0; i < parts->argument_count; i++) {
        text_buffer_format(&text, "%s%s", i == 0 ? "" : ", ",
                           print_expression(printer, parts->arguments[i]));
    }
    return value_from_string(text.data);
}

/* The key, and then what INCLUDE adds. */
static List index_parts(const TablePrinter *printer, const IndexRow *index)
{
    List parts = key_parts(printer, index->columns, index->expressions);
    List included = key_parts(printer, index->included, value_null());
    list_append_all(printer->arena, &parts, &included);
    return parts;
}

/* A second argument other than 0 asks for one column alone. */
static Value call_get_indexdef(const FunctionCall *call)
{
    const IndexRow *index = call_find(call, INDEX_BY_OID, call_oid(call, 0));
    const TablePrinter *printer = index == NULL ? NULL : create_printer(call, index->table);
    const ClassRow *class = call_find(call, CLASS_BY_OID, call_oid(call, 0));
    if (printer == NULL || class == NULL) {
        return value_null();
    }
    int64_t position = call->argument_count > 1 ? call->arguments[1].integer : 0;
    if (position != 0) {
        List parts = index_parts(printer, index);
        bool exists = position > 0 && position <= parts.count;
        return value_from_string(exists ? print_key_part(printer, parts.items[position - 1]) : "");
    }
    TextBuffer text = text_buffer(call->arena);
    text_buffer_format(&text, "CREATE %sINDEX %s ON %s%s USING btree %s",
                       index->is_unique ? "UNIQUE " : "", quote_name(call->arena, class->name),
                       class->kind == RELATION_PARTITIONED_INDEX ? "ONLY " : "",
                       print_table(printer), print_key(printer, index));
    add_columns(&text, printer, " INCLUDE ", index->included);
    if (class->fill_factor != 0) {
        text_buffer_format(&text, " WITH (fillfactor='%d')", class->fill_factor);
    }
    if (!index->predicate.is_null) {
        text_buffer_format(&text, " WHERE %s", print_stored(printer, index->predicate));
    }
    return value_from_string(text.data);
}

static const NamedType COLUMN_COLUMNS[] = {
    {OUTPUT_COLUMN("attnum", TYPE_INT2)},
    {OUTPUT_COLUMN("attname", TYPE_TEXT)},
    {OUTPUT_COLUMN("atttypid", TYPE_OID)},
    {OUTPUT_COLUMN("atttypmod", TYPE_INT4)},
};

/* What PostgreSQL keeps in pg_attribute for an index. */
static void *list_columns(const FunctionCall *call)
{
    RowSet *set = row_set_create(call);
    const IndexRow *index = call_find(call, INDEX_BY_OID, call_oid(call, 0));
    const TablePrinter *printer = index == NULL ? NULL : create_printer(call, index->table);
    if (printer == NULL) {
        return set;
    }
    List parts = index_parts(printer, index);
    List names = computed_keys_name_parts(call->backend, call->arena, index, &printer->columns);
    for (int i = 0; i < parts.count; i++) {
        const Expression *part = parts.items[i];
        Value row[] = {
            value_from_integer(i + 1),
            value_from_string(names.items[i]),
            value_from_integer(part->type.id),
            value_from_integer(part->type.modifier),
        };
        row_set_add(set, row);
    }
    return set;
}

/* There are no rules and no statistics objects, so every OID is that of a missing one. */
static Value call_get_missing(UNUSED const FunctionCall *call)
{
    return value_null();
}

const Function DEFINITION_FUNCTIONS[] = {
    PLAIN_OR_PRETTY("pg_get_constraintdef", call_get_constraintdef, TYPE_OID),
    PLAIN_OR_PRETTY("pg_get_expr", call_get_expr, TYPE_NODE_TREE, TYPE_OID),
    PLAIN_OR_PRETTY("pg_get_ruledef", call_get_missing, TYPE_OID),
    PLAIN_OR_PRETTY("pg_get_triggerdef", call_get_triggerdef, TYPE_OID),
    {"pg_get_triggerdef", TYPE_TEXT, {TYPE_OID, TYPE_TEXT}, STABLE(call_get_named_triggerdef)},
    {"pg_get_partkeydef", TYPE_TEXT, {TYPE_OID}, STABLE(call_get_partkeydef)},
    {"pg_get_statisticsobjdef_columns", TYPE_TEXT, {TYPE_OID}, STABLE(call_get_missing)},
    {"pg_get_partition_constraintdef", TYPE_TEXT, {TYPE_OID}, STABLE(call_get_bounds)},
    {"pg_get_indexdef", TYPE_TEXT, {TYPE_OID}, STABLE(call_get_indexdef)},
    {"pg_get_indexdef", TYPE_TEXT, {TYPE_OID, TYPE_INT4, TYPE_BOOL}, STABLE(call_get_indexdef)},
    {"execlab_index_columns", TYPE_VOID, {TYPE_OID}, ROWS_FROM(list_columns, COLUMN_COLUMNS)},
    {0},
};
