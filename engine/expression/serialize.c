/* serialize.c: expression trees as bytes, parents first. In PostgreSQL: pg_node_tree. */
#include "engine/expression/tree.h"

#include "engine/types/text.h"

/* Data directories hold these numbers, so a new kind or comparison goes after the old ones. */
static_assert(EXPRESSION_FUNCTION == 3 && EXPRESSION_ARRAY == 17, "a stored kind has moved");
static_assert(COMPARE_NOT_EQUAL == 5, "a stored comparison has moved");

/* Added to a column's number, because those of system columns are negative. */
enum {
    STORED_COLUMN_BIAS = 3
};

typedef struct TreeReader {
    Backend *backend;
    Arena *arena;
    Value rest;
} TreeReader;

/* Seven bits to a byte, lowest first, so that the usual small numbers take one. */
static void write_number(TextBuffer *output, uint64_t number)
{
    for (; number >= 0x80; number >>= 7) {
        text_buffer_append_character(output, (char)(number | 0x80));
    }
    text_buffer_append_character(output, (char)number);
}

static void write_bytes(TextBuffer *output, Value value)
{
    write_number(output, value.length);
    text_buffer_append_bytes(output, value.bytes, value.length);
}

static Value signature_of(const Function *function)
{
    return value_from_bytes(function->arguments,
                            function_declared_count(function) * sizeof function->arguments[0]);
}

static void write_constant(TextBuffer *output, const Expression *node)
{
    write_number(output, node->constant.is_null);
    if (node->constant.is_null) {
        return;
    }
    if (type_width(node->type.id) == 0) {
        write_bytes(output, node->constant);
    } else {
        write_number(output, node->constant.integer);
    }
}

static bool has_comparison(const Expression *node)
{
    return node->kind == EXPRESSION_COMPARE || node->kind == EXPRESSION_COMPARE_ARRAY ||
           node->kind == EXPRESSION_IS_DISTINCT;
}

static bool write_node(const Expression *node, void *output)
{
    assert(node->kind != EXPRESSION_PARAMETER && node->kind != EXPRESSION_SUBQUERY);
    write_number(output, node->kind);
    write_number(output, node->type.id);
    write_number(output, (int64_t)node->type.modifier - NO_MODIFIER);
    write_number(output, node->argument_count);
    if (node->kind == EXPRESSION_CONSTANT) {
        write_constant(output, node);
    } else if (node->kind == EXPRESSION_COLUMN) {
        write_number(output, node->column.slot);
        write_number(output, node->column.number + STORED_COLUMN_BIAS);
    } else if (node->kind == EXPRESSION_FUNCTION) {
        write_bytes(output, value_from_string(node->function->name));
        write_bytes(output, signature_of(node->function));
    } else if (has_comparison(node)) {
        write_number(output, node->compare.comparison);
        write_number(output, node->compare.needs_all);
        write_number(output, node->compare.is_sorted);
    }
    return false;
}

Value expression_serialize(Backend *backend UNUSED, Arena *arena, const Expression *tree)
{
    TextBuffer output = text_buffer(arena);
    expression_visit(tree, write_node, &output);
    return text_from_buffer(&output);
}

static Value take(TreeReader *reader, size_t length)
{
    if (length > reader->rest.length) {
        error_raise(reader->backend, SQLSTATE_DATA_CORRUPTED, "a stored expression is cut short");
    }
    Value taken = text_slice(reader->rest, 0, length);
    reader->rest = text_slice(reader->rest, length, reader->rest.length);
    return taken;
}

static uint64_t read_number(TreeReader *reader)
{
    uint64_t number = 0;
    uint8_t byte = 0x80;
    for (int shift = 0; shift < 64 && byte >= 0x80; shift += 7) {
        byte = take(reader, 1).bytes[0];
        number |= (uint64_t)(byte & 0x7f) << shift;
    }
    return number;
}

static Value read_bytes(TreeReader *reader)
{
    return take(reader, read_number(reader));
}

static Value read_constant(TreeReader *reader, TypeId type)
{
    if (read_number(reader) != 0) {
        return value_null();
    }
    if (type_width(type) == 0) {
        return value_copy(reader->arena, read_bytes(reader));
    }
    return value_from_integer((int64_t)read_number(reader));
}

static const Function *read_function(TreeReader *reader)
{
    const char *name = value_to_string(reader->arena, read_bytes(reader));
    Value signature = read_bytes(reader);
    const List *overloads = function_overloads(reader->backend->engine, name);
    for (int i = 0; overloads != NULL && i < overloads->count; i++) {
        if (value_is_identical(signature_of(overloads->items[i]), signature)) {
            return overloads->items[i];
        }
    }
    error_raise(reader->backend, SQLSTATE_DATA_CORRUPTED,
                "a stored expression calls the unknown function \"%s\"", name);
}

static const Expression *read_node(TreeReader *reader)
{
    backend_check_stack(reader->backend);
    ExpressionKind kind = read_number(reader);
    Type type = {.id = read_number(reader)};
    type.modifier = (int32_t)((int64_t)read_number(reader) + NO_MODIFIER);
    Expression *node = expression_new(reader->arena, kind, type, (int)read_number(reader));
    if (kind == EXPRESSION_CONSTANT) {
        node->constant = read_constant(reader, type.id);
    } else if (kind == EXPRESSION_COLUMN) {
        node->column.slot = (int)read_number(reader);
        node->column.number = (int)read_number(reader) - STORED_COLUMN_BIAS;
    } else if (kind == EXPRESSION_FUNCTION) {
        node->function = read_function(reader);
    } else if (has_comparison(node)) {
        node->compare.comparison = read_number(reader);
        node->compare.needs_all = read_number(reader);
        node->compare.is_sorted = read_number(reader);
    }
    for (int i = 0; i < node->argument_count; i++) {
        node->arguments[i] = read_node(reader);
    }
    if (has_comparison(node)) {
        TypeId right = node->arguments[1]->type.id;
        right = kind == EXPRESSION_COMPARE_ARRAY ? type_element_of(right) : right;
        node->compare.comparator = type_comparator(node->arguments[0]->type.id, right);
    }
    return node;
}

const Expression *expression_deserialize(Backend *backend, Arena *arena, Value stored)
{
    return read_node(&(TreeReader){backend, arena, stored});
}
