/* bound_clause.c: one partition's FOR VALUES clause. In PostgreSQL: PartitionBoundSpec. */
#include "engine/catalog/partition_bound_table.h"

#include "engine/types/quote.h"
#include "engine/types/scan.h"

static const uint64_t HASH_SEED = 0x7a5b22367996dcfd;
static const uint64_t HASH_COMBINER = 0x49a0f4dd15e5a8e3;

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

uint64_t partition_hash_add(uint64_t hash, TypeId type, Value value)
{
    if (value.is_null) {
        return hash;
    }
    return hash ^ (type_hash(type, value, HASH_SEED) + HASH_COMBINER + (hash << 54) + (hash >> 7));
}

/* Whether the text, written without quotes, would be read as a number of this very type. */
static bool is_bare_number(TypeId type, const char *text)
{
    if (!ascii_is_digit(text[0])) {
        return false;
    }
    return type == TYPE_INT4 || (type == TYPE_NUMERIC && strchr(text, '.') != NULL);
}

static void print_value(Backend *backend, TypeId type, Value value, TextBuffer *output)
{
    if (value.is_null) {
        text_buffer_append(output, "NULL");
        return;
    }
    if (type == TYPE_BOOL) {
        text_buffer_append(output, value_is_true(value) ? "true" : "false");
        return;
    }
    const char *text = type_to_string(backend, output->arena, type, value);
    if (is_bare_number(type, text)) {
        text_buffer_append(output, text);
    } else {
        quote_text(value_from_string(text), output);
    }
}

void partition_edges_print(Backend *backend, const PartitionKey *key, const RangeEdge *edges,
                           TextBuffer *output)
{
    for (int column = 0; column < key->column_count; column++) {
        text_buffer_append(output, column == 0 ? "(" : ", ");
        switch (edges[column].kind) {
        case RANGE_EDGE_MINVALUE:
            text_buffer_append(output, "MINVALUE");
            break;
        case RANGE_EDGE_VALUE:
            print_value(backend, key->types[column].id, edges[column].value, output);
            break;
        case RANGE_EDGE_MAXVALUE:
            text_buffer_append(output, "MAXVALUE");
            break;
        }
    }
    text_buffer_append(output, ")");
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
        text_buffer_append(output, "FOR VALUES FROM ");
        partition_edges_print(backend, key, bound->lower, output);
        text_buffer_append(output, " TO ");
        partition_edges_print(backend, key, bound->upper, output);
        break;
    case PARTITION_BY_LIST:
        for (int i = 0; i < bound->value_count; i++) {
            text_buffer_append(output, i == 0 ? "FOR VALUES IN (" : ", ");
            print_value(backend, key->types[0].id, bound->values[i], output);
        }
        text_buffer_append(output, ")");
        break;
    case PARTITION_BY_HASH:
        text_buffer_format(output, "FOR VALUES WITH (modulus %d, remainder %d)", bound->modulus,
                           bound->remainder);
        break;
    }
}
