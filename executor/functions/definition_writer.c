/* definition_writer.c: what the pg_get_* functions share. In PostgreSQL: ruleutils.c. */
#include "executor/functions/definition_writer.h"

#include "engine/catalog/names.h"
#include "engine/expression/tree.h"
#include "engine/types/quote.h"
#include "engine/types/scan.h"
#include "engine/types/text.h"

const Relation *definition_open_table(const FunctionCall *call, Oid oid)
{
    Backend *backend = call->backend;
    const ClassRow *class = catalog_find(backend, call->arena, key_oid(CLASS_BY_OID, oid));
    if (class == NULL || relation_kind_is_index(class->kind)) {
        return NULL;
    }
    return relation_try_open(backend, call->arena, oid, LOCK_ACCESS_SHARE);
}

DefinitionWriter *definition_writer_create(const FunctionCall *call, Oid table)
{
    DefinitionWriter *writer = ARENA_NEW(call->arena, DefinitionWriter);
    writer->backend = call->backend;
    writer->arena = call->arena;
    int last = call->argument_count - 1;
    writer->is_pretty = call->expression->arguments[last]->type.id == TYPE_BOOL &&
                        value_is_true(call->arguments[last]);
    writer->output = text_buffer(call->arena);

    /* In this order, the columns are all there if the table still is. */
    writer->columns = catalog_list(call->backend, call->arena, key_oid(ATTRIBUTE_BY_TABLE, table));
    writer->table = catalog_find(call->backend, call->arena, key_oid(CLASS_BY_OID, table));
    return writer->table == NULL ? NULL : writer;
}

void definition_write(DefinitionWriter *writer, const char *text)
{
    text_buffer_append(&writer->output, text);
}

void definition_write_table_name(DefinitionWriter *writer)
{
    const ClassRow *table = writer->table;
    definition_write(writer, writer->is_pretty && names_is_visible(writer->backend, table)
                                 ? quote_name(writer->arena, table->name)
                                 : names_format_qualified(writer->backend, writer->arena, table));
}

static void name_column(const Expression *node, void *context, TextBuffer *output)
{
    const DefinitionWriter *writer = context;
    const AttributeRow *column = writer->columns.items[node->column.number];
    expression_print_column(node, quote_name(writer->arena, column->name), column->type.id,
                            writer->is_pretty, output);
}

void definition_write_expression(DefinitionWriter *writer, const Expression *tree)
{
    (writer->is_pretty ? expression_print_pretty : expression_print)(
        writer->backend, tree, name_column, writer, &writer->output);
}

void definition_write_stored(DefinitionWriter *writer, Value stored)
{
    definition_write_expression(writer,
                                expression_deserialize(writer->backend, writer->arena, stored));
}

List definition_key(const DefinitionWriter *writer, ColumnList columns, Value expressions)
{
    const Expression **next = NULL;
    List parts = {0};
    for (int i = 0; i < columns.count; i++) {
        int number = columns.numbers[i];
        if (number != NO_COLUMN) {
            const AttributeRow *column = writer->columns.items[number];
            list_append(writer->arena, &parts,
                        expression_column(writer->arena, column->type, 0, number));
            continue;
        }
        if (next == NULL) {
            next = expression_deserialize(writer->backend, writer->arena, expressions)->arguments;
        }
        list_append(writer->arena, &parts, *next++);
    }
    return parts;
}

void definition_write_key_part(DefinitionWriter *writer, const Expression *part)
{
    bool is_call = part->kind == EXPRESSION_FUNCTION && ascii_is_letter(part->function->name[0]);
    bool is_bare = is_call || part->kind == EXPRESSION_COLUMN || part->kind == EXPRESSION_COALESCE;
    definition_write(writer, is_bare ? "" : "(");
    definition_write_expression(writer, part);
    definition_write(writer, is_bare ? "" : ")");
}

void definition_write_key(DefinitionWriter *writer, ColumnList columns, Value expressions)
{
    List parts = definition_key(writer, columns, expressions);
    for (int i = 0; i < parts.count; i++) {
        definition_write(writer, i == 0 ? "(" : ", ");
        definition_write_key_part(writer, parts.items[i]);
    }
    definition_write(writer, ")");
}

Value definition_finish(const DefinitionWriter *writer)
{
    return text_from_buffer(&writer->output);
}
