/* index_definitions.c: the CREATE INDEX that would make an index again, and its columns. */
#include "engine/types/quote.h"
#include "engine/types/scan.h"
#include "executor/functions/definition_writer.h"

/* A writer for the table of the index that is the first argument. NULL if either has gone. */
static DefinitionWriter *find_index(const FunctionCall *call, const IndexRow **index)
{
    *index = catalog_find(call->backend, call->arena, key_oid(INDEX_BY_OID, call_oid(call, 0)));
    return *index == NULL ? NULL : definition_writer_create(call, (*index)->table);
}

/* The key, and then what INCLUDE adds. */
static List all_parts(const DefinitionWriter *writer, const IndexRow *index)
{
    List parts = definition_key(writer, index->columns, index->expressions);
    List included = definition_key(writer, index->included, value_null());
    list_append_all(writer->arena, &parts, &included);
    return parts;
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

static void write_ordered_key(DefinitionWriter *writer, const IndexRow *index)
{
    List parts = definition_key(writer, index->columns, index->expressions);
    for (int i = 0; i < parts.count; i++) {
        bool descends = is_listed(index->descending, i);
        definition_write(writer, i == 0 ? "(" : ", ");
        definition_write_key_part(writer, parts.items[i]);
        definition_write(writer, descends ? " DESC" : "");
        if (is_listed(index->nulls_first, i) != descends) {
            definition_write(writer, descends ? " NULLS LAST" : " NULLS FIRST");
        }
    }
    definition_write(writer, ")");
}

static void write_statement(DefinitionWriter *writer, const IndexRow *index, const ClassRow *class)
{
    text_buffer_format(&writer->output, "CREATE %sINDEX %s ON %s",
                       index->is_unique ? "UNIQUE " : "", quote_name(writer->arena, class->name),
                       class->kind == RELATION_PARTITIONED_INDEX ? "ONLY " : "");
    definition_write_table_name(writer);
    definition_write(writer, " USING btree ");
    write_ordered_key(writer, index);
    if (index->included.count > 0) {
        definition_write(writer, " INCLUDE ");
        definition_write_key(writer, index->included, value_null());
    }
    if (class->fill_factor != 0) {
        text_buffer_format(&writer->output, " WITH (fillfactor='%d')", class->fill_factor);
    }
    if (!index->predicate.is_null) {
        definition_write(writer, " WHERE ");
        definition_write_stored(writer, index->predicate);
    }
}

/* A second argument other than 0 asks for one column alone. */
static Value call_get_indexdef(const FunctionCall *call)
{
    const IndexRow *index = NULL;
    DefinitionWriter *writer = find_index(call, &index);
    const ClassRow *class =
        catalog_find(call->backend, call->arena, key_oid(CLASS_BY_OID, call_oid(call, 0)));
    if (writer == NULL || class == NULL) {
        return value_null();
    }
    int64_t position = call->argument_count > 1 ? call->arguments[1].integer : 0;
    List parts = all_parts(writer, index);
    if (position == 0) {
        write_statement(writer, index, class);
    } else if (position > 0 && position <= parts.count) {
        definition_write_key_part(writer, parts.items[position - 1]);
    }
    return definition_finish(writer);
}

/* As a select list would name it. */
static const char *name_of_part(const DefinitionWriter *writer, const Expression *part)
{
    while (part->kind == EXPRESSION_FUNCTION && function_is_cast(part->function)) {
        part = part->arguments[0];
    }
    if (part->kind == EXPRESSION_COLUMN) {
        return ((const AttributeRow *)writer->columns.items[part->column.number])->name;
    }
    if (part->kind == EXPRESSION_FUNCTION && ascii_is_letter(part->function->name[0])) {
        return part->function->name;
    }
    return part->kind == EXPRESSION_COALESCE ? "coalesce" : "expr";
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
    const IndexRow *index = NULL;
    const DefinitionWriter *writer = find_index(call, &index);
    List parts = writer == NULL ? (List){0} : all_parts(writer, index);
    const char **names = ARENA_NEW_ARRAY(call->arena, const char *, parts.count);
    for (int i = 0; i < parts.count; i++) {
        const Expression *part = parts.items[i];
        const char *stem = name_of_part(writer, part);
        names[i] = stem;
        for (int suffix = 1; name_is_among(names[i], names, i); suffix++) {
            names[i] = arena_format(call->arena, "%s%d", stem, suffix);
        }
        Value row[] = {
            value_from_integer(i + 1),
            value_from_string(names[i]),
            value_from_integer(part->type.id),
            value_from_integer(part->type.modifier),
        };
        row_set_add(set, row);
    }
    return set;
}

static const TableFunctionMethods COLUMNS = {ROW_SET_METHODS(list_columns, COLUMN_COLUMNS)};

static const Function FUNCTIONS[] = {
    {"pg_get_indexdef", TYPE_TEXT, {TYPE_OID}, STABLE(call_get_indexdef)},
    {"pg_get_indexdef", TYPE_TEXT, {TYPE_OID, TYPE_INT4, TYPE_BOOL}, STABLE(call_get_indexdef)},
    {"execlab_index_columns", TYPE_VOID, {TYPE_OID}, ROWS_OF(COLUMNS)},
};

void index_definitions_register(Engine *engine)
{
    function_register(engine, FUNCTIONS, ARRAY_LENGTH(FUNCTIONS));
}
