#include "engine/catalog/computed_keys.h"

#include "engine/expression/tree.h"
#include "engine/types/quote.h"
#include "engine/types/scan.h"

const Expression **computed_keys_read(Backend *backend, Arena *arena, ColumnList columns,
                                      Value stored)
{
    if (stored.is_null) {
        return NULL;
    }
    const Expression **next = expression_deserialize(backend, arena, stored)->arguments;
    const Expression **expressions = ARENA_NEW_ARRAY(arena, const Expression *, columns.count);
    for (int i = 0; i < columns.count; i++) {
        expressions[i] = columns.numbers[i] == NO_COLUMN ? *next++ : NULL;
    }
    return expressions;
}

const Expression **computed_keys_prepare(Backend *backend, Arena *arena, ColumnList columns,
                                         Value stored)
{
    const Expression **expressions = computed_keys_read(backend, arena, columns, stored);
    for (int i = 0; expressions != NULL && i < columns.count; i++) {
        if (expressions[i] != NULL) {
            expressions[i] = expression_simplify(backend, arena, expressions[i], NULL);
        }
    }
    return expressions;
}

const Expression *computed_keys_prepare_predicate(Backend *backend, Arena *arena, Value stored)
{
    if (stored.is_null) {
        return NULL;
    }
    return expression_simplify(backend, arena, expression_deserialize(backend, arena, stored),
                               NULL);
}

static void add_columns_read(Backend *backend, Arena *arena, Value stored, Bitset *columns)
{
    if (!stored.is_null) {
        expression_add_columns(arena, expression_deserialize(backend, arena, stored), columns);
    }
}

Bitset computed_keys_columns(Backend *backend, Arena *arena, ColumnList columns, Value stored)
{
    Bitset read = {0};
    for (int i = 0; i < columns.count; i++) {
        if (columns.numbers[i] != NO_COLUMN) {
            bitset_add(arena, &read, columns.numbers[i]);
        }
    }
    add_columns_read(backend, arena, stored, &read);
    return read;
}

Bitset computed_keys_columns_of_index(Backend *backend, Arena *arena, const IndexRow *index)
{
    Bitset read = computed_keys_columns(backend, arena, index->columns, index->expressions);
    add_columns_read(backend, arena, index->predicate, &read);
    return read;
}

void computed_keys_evaluate(Backend *backend, Arena *arena, const PartitionKey *key,
                            const Value *row, Value *key_values)
{
    Evaluation evaluation = {.backend = backend, .arena = arena, .slots = &row};
    for (int i = 0; i < key->column_count; i++) {
        const Expression *expression = partition_key_expression(key, i);
        key_values[i] = expression == NULL ? row[key->columns[i]]
                                           : expression_evaluate(expression, &evaluation);
    }
}

static void name_column(const Expression *node, void *table, TextBuffer *output)
{
    const Column *columns = ((const Relation *)table)->shape->columns;
    text_buffer_append(output, quote_name(output->arena, columns[node->column.number].name));
}

const char *computed_keys_describe(Backend *backend, const Relation *table, int column,
                                   const Expression *expression)
{
    if (expression == NULL) {
        return quote_name(backend->arena, table->shape->columns[column].name);
    }
    TextBuffer output = text_buffer(backend->arena);
    expression_print(backend, expression, name_column, (void *)table, &output);
    return output.data;
}

static const char *column_name(const List *attributes, int number)
{
    return ((const AttributeRow *)attributes->items[number])->name;
}

/* The heading that a select list would give it, or NULL. */
static const char *name_expression(const List *attributes, const Expression *node)
{
    switch (node->kind) {
    case EXPRESSION_COLUMN:
        return column_name(attributes, node->column.number);
    case EXPRESSION_COALESCE:
        return "coalesce";
    case EXPRESSION_CASE:
        return "case";
    case EXPRESSION_FUNCTION:
        if (function_is_cast(node->function)) {
            const char *inner = name_expression(attributes, node->arguments[0]);
            return inner != NULL ? inner : type_short_name(node->type.id);
        }
        return ascii_is_letter(node->function->name[0]) ? node->function->name : NULL;
    default:
        return NULL;
    }
}

/* A name that is in the list already gets a number, as in t_expr_expr1_idx. */
static void append_distinct(Arena *arena, List *names, const char *name)
{
    const char *distinct = name;
    for (int number = 1; name_is_among(distinct, (const char *const *)names->items, names->count);
         number++) {
        distinct = arena_format(arena, "%s%d", name, number);
    }
    list_append(arena, names, distinct);
}

List computed_keys_name_parts(Backend *backend, Arena *arena, const IndexRow *index,
                              const List *attributes)
{
    const Expression **computed =
        computed_keys_read(backend, arena, index->columns, index->expressions);
    List names = {0};
    for (int i = 0; i < index->columns.count + index->included.count; i++) {
        int number = i < index->columns.count ? index->columns.numbers[i]
                                              : index->included.numbers[i - index->columns.count];
        const char *name = number == NO_COLUMN ? name_expression(attributes, computed[i])
                                               : column_name(attributes, number);
        append_distinct(arena, &names, name == NULL ? "expr" : name);
    }
    return names;
}
