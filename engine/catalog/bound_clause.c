/* bound_clause.c: one partition's FOR VALUES clause. In PostgreSQL: PartitionBoundSpec. */
#include "engine/catalog/partition_bound_table.h"

#include "engine/types/quote.h"
#include "engine/types/scan.h"

/* A stored bound is this header, then the lower and upper edges or the list's values. */
typedef struct StoredBound {
    int32_t is_default;
    int32_t value_count;
    int32_t modulus;
    int32_t remainder;
} StoredBound;

/* Followed by `length` bytes. */
typedef struct StoredEdge {
    int16_t kind;
    int16_t is_null;
    uint32_t length;
} StoredEdge;

static void write_edge(TextBuffer *output, Type type, RangeEdge edge)
{
    Value value = edge.kind == RANGE_EDGE_VALUE ? edge.value : value_null();
    Value payload = value;
    if (value.is_null) {
        payload = value_from_string("");
    } else if (type_width(type.id) > 0) {
        payload = value_from_bytes(&value.integer, sizeof value.integer);
    }
    StoredEdge stored = {.kind = edge.kind, .is_null = value.is_null, .length = payload.length};
    text_buffer_append_bytes(output, &stored, sizeof stored);
    text_buffer_append_bytes(output, payload.bytes, payload.length);
}

static void write_edges(TextBuffer *output, const PartitionKey *key, const RangeEdge *edges)
{
    for (int column = 0; column < key->column_count; column++) {
        write_edge(output, key->types[column], edges[column]);
    }
}

Value bound_clause_serialize(Arena *arena, const PartitionKey *key, const BoundClause *bound)
{
    StoredBound stored = {
        .is_default = bound->is_default,
        .value_count = bound->value_count,
        .modulus = bound->modulus,
        .remainder = bound->remainder,
    };
    TextBuffer output = text_buffer(arena);
    text_buffer_append_bytes(&output, &stored, sizeof stored);
    if (key->method == PARTITION_BY_RANGE && !bound->is_default) {
        write_edges(&output, key, bound->lower);
        write_edges(&output, key, bound->upper);
    }
    for (int i = 0; i < bound->value_count; i++) {
        write_edge(&output, key->types[0], (RangeEdge){.value = bound->values[i]});
    }
    return value_from_bytes(output.data, output.length);
}

static const char *take_bytes(Value *input, size_t length)
{
    assert(length <= input->length);
    const char *bytes = input->bytes;
    input->bytes += length;
    input->length -= length;
    return bytes;
}

static RangeEdge read_edge(Arena *arena, Value *input, Type type)
{
    StoredEdge stored;
    memcpy(&stored, take_bytes(input, sizeof stored), sizeof stored);
    const char *payload = take_bytes(input, stored.length);

    RangeEdge edge = {.kind = stored.kind};
    if (stored.is_null) {
        edge.value = value_null();
    } else if (type_width(type.id) > 0) {
        memcpy(&edge.value.integer, payload, sizeof edge.value.integer);
    } else {
        edge.value = value_copy(arena, value_from_bytes(payload, stored.length));
    }
    return edge;
}

static const RangeEdge *read_edges(Arena *arena, Value *input, const PartitionKey *key)
{
    RangeEdge *edges = ARENA_NEW_ARRAY(arena, RangeEdge, key->column_count);
    for (int column = 0; column < key->column_count; column++) {
        edges[column] = read_edge(arena, input, key->types[column]);
    }
    return edges;
}

BoundClause bound_clause_deserialize(Arena *arena, const PartitionKey *key, Value stored)
{
    StoredBound header;
    memcpy(&header, take_bytes(&stored, sizeof header), sizeof header);
    BoundClause bound = {
        .is_default = header.is_default != 0,
        .value_count = header.value_count,
        .modulus = header.modulus,
        .remainder = header.remainder,
    };
    if (key->method == PARTITION_BY_RANGE && !bound.is_default) {
        bound.lower = read_edges(arena, &stored, key);
        bound.upper = read_edges(arena, &stored, key);
    }
    if (bound.value_count > 0) {
        Value *values = ARENA_NEW_ARRAY(arena, Value, bound.value_count);
        for (int i = 0; i < bound.value_count; i++) {
            values[i] = read_edge(arena, &stored, key->types[0]).value;
        }
        bound.values = values;
    }
    return bound;
}

/* Whether the text, written without quotes, would be read as a number of this very type. */
static bool is_bare_number(TypeId type, const char *text)
{
    if (!ascii_is_digit(text[0])) {
        return false;
    }
    return type == TYPE_INT4 || (type == TYPE_NUMERIC && strchr(text, '.') != NULL);
}

static const char *format_value(Backend *backend, Arena *arena, TypeId type, Value value)
{
    if (value.is_null) {
        return "NULL";
    }
    if (type == TYPE_BOOL) {
        return value_is_true(value) ? "true" : "false";
    }
    const char *text = type_to_string(backend, arena, type, value);
    if (is_bare_number(type, text)) {
        return text;
    }
    TextBuffer quoted = text_buffer(arena);
    quote_text(value_from_string(text), &quoted);
    return quoted.data;
}

const char *bound_clause_format_edges(Backend *backend, Arena *arena, const PartitionKey *key,
                                      const RangeEdge *edges)
{
    TextBuffer output = text_buffer(arena);
    for (int i = 0; i < key->column_count; i++) {
        const char *text = edges[i].kind == RANGE_EDGE_MINVALUE ? "MINVALUE" : "MAXVALUE";
        if (edges[i].kind == RANGE_EDGE_VALUE) {
            text = format_value(backend, arena, key->types[i].id, edges[i].value);
        }
        text_buffer_format(&output, "%s%s", i == 0 ? "" : ", ", text);
    }
    return output.data;
}

void bound_clause_print(Backend *backend, const PartitionKey *key, const BoundClause *bound,
                        TextBuffer *output)
{
    if (bound->is_default) {
        text_buffer_append(output, "DEFAULT");
        return;
    }
    switch (key->method) {
    case PARTITION_BY_RANGE:
        text_buffer_format(output, "FOR VALUES FROM (%s) TO (%s)",
                           bound_clause_format_edges(backend, output->arena, key, bound->lower),
                           bound_clause_format_edges(backend, output->arena, key, bound->upper));
        break;
    case PARTITION_BY_LIST:
        for (int i = 0; i < bound->value_count; i++) {
            text_buffer_append(output, i == 0 ? "FOR VALUES IN (" : ", ");
            text_buffer_append(
                output, format_value(backend, output->arena, key->types[0].id, bound->values[i]));
        }
        text_buffer_append(output, ")");
        break;
    case PARTITION_BY_HASH:
        text_buffer_format(output, "FOR VALUES WITH (modulus %d, remainder %d)", bound->modulus,
                           bound->remainder);
        break;
    }
}
