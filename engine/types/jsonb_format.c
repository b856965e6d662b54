/* jsonb_format.c: how jsonb is stored, printed, ordered and hashed. In PostgreSQL: jsonb_util.c. */
#include "engine/base/sort.h"
#include "engine/types/json.h"
#include "engine/types/methods.h"

/*
 * A node is this header and then its body: the scalar, or else its children's nodes. An object's
 * children are each key, as a string, followed by its value. Shorter keys come first.
 */
typedef struct __attribute__((packed)) NodeHeader {
    uint8_t kind;
    uint8_t depth; /* 0 for a scalar. */
    uint32_t body_size;
} NodeHeader;

enum {
    WIRE_VERSION = 1
};

static NodeHeader header_of(Value node)
{
    NodeHeader header;
    memcpy(&header, node.bytes, sizeof header);
    return header;
}

static Value body_of(Value node)
{
    return text_slice(node, sizeof(NodeHeader), node.length);
}

static Value take_child(Value *body)
{
    Value child = text_slice(*body, 0, sizeof(NodeHeader) + header_of(*body).body_size);
    *body = text_slice(*body, child.length, body->length);
    return child;
}

JsonParts jsonb_split(Arena *arena, Value jsonb)
{
    Value body = body_of(jsonb);
    JsonParts parts = {header_of(jsonb).kind, .scalar = body};
    while (parts.kind >= JSON_ARRAY && body.length > 0) {
        Value key = parts.kind == JSON_OBJECT ? body_of(take_child(&body)) : value_from_string("");
        json_parts_add(arena, &parts, key, take_child(&body));
    }
    return parts;
}

/* Members of one name keep their order. */
static int compare_members(const void *left_pointer, const void *right_pointer,
                           void *context UNUSED)
{
    const JsonMember *left = *(const JsonMember *const *)left_pointer;
    const JsonMember *right = *(const JsonMember *const *)right_pointer;
    int order = left->key.length == right->key.length
                    ? text_compare(left->key, right->key)
                    : THREE_WAY_COMPARE(left->key.length, right->key.length);
    return order != 0 ? order : THREE_WAY_COMPARE(left, right);
}

static void append_scalar(TextBuffer *output, JsonKind kind, Value body)
{
    NodeHeader header = {.kind = kind, .body_size = body.length};
    text_buffer_append_bytes(output, &header, sizeof header);
    text_buffer_append_bytes(output, body.bytes, body.length);
}

Value jsonb_join(Backend *backend, Arena *arena, const JsonParts *parts)
{
    TextBuffer node = text_buffer(arena);
    if (parts->kind < JSON_ARRAY) {
        append_scalar(&node, parts->kind, parts->scalar);
        return text_from_buffer(&node);
    }

    bool has_keys = parts->kind == JSON_OBJECT;
    const JsonMember **members = ARENA_NEW_ARRAY(arena, const JsonMember *, parts->count);
    for (int i = 0; i < parts->count; i++) {
        members[i] = &parts->members[i];
    }
    if (has_keys) {
        sort_items(arena, members, parts->count, sizeof(JsonMember *), compare_members, NULL);
    }

    NodeHeader header = {.kind = parts->kind, .depth = 1};
    text_buffer_append_bytes(&node, &header, sizeof header);
    for (int i = 0; i < parts->count; i++) {
        backend_check_interrupts(backend);
        Value value = members[i]->value;
        if (has_keys) {
            if (i + 1 < parts->count && value_is_identical(members[i]->key, members[i + 1]->key)) {
                continue;
            }
            append_scalar(&node, JSON_STRING, members[i]->key);
        }
        int depth = header_of(value).depth + 1;
        if (depth > JSON_MAX_DEPTH) {
            json_raise_too_deep(backend);
        }
        header.depth = depth > header.depth ? depth : header.depth;
        text_check_length(backend, node.length + value.length);
        text_buffer_append_bytes(&node, value.bytes, value.length);
    }
    header.body_size = node.length - sizeof header;
    memcpy(node.data, &header, sizeof header);
    return text_from_buffer(&node);
}

static Value read_jsonb(const Input *input)
{
    Value text = value_from_bytes(input->bytes, input->length);
    return jsonb_from_text(input->backend, input->arena, text);
}

static void write_jsonb(const Output *output, Value node)
{
    JsonKind kind = header_of(node).kind;
    Value body = body_of(node);
    if (kind == JSON_STRING) {
        json_quote(body, output->buffer);
    } else if (kind == JSON_NUMBER) {
        type_write_text(output->backend, TYPE_NUMERIC, body, output->buffer);
    } else if (kind < JSON_ARRAY) {
        output_bytes(output, kind == JSON_NULL ? value_from_string("null") : body);
    } else {
        text_buffer_append(output->buffer, kind == JSON_OBJECT ? "{" : "[");
        for (int i = 0; body.length > 0; i++) {
            const char *separator = kind == JSON_OBJECT && i % 2 == 1 ? ": " : ", ";
            text_buffer_append(output->buffer, i > 0 ? separator : "");
            write_jsonb(output, take_child(&body));
            text_check_length(output->backend, output->buffer->length);
        }
        text_buffer_append(output->buffer, kind == JSON_OBJECT ? "}" : "]");
    }
}

static Value read_binary_jsonb(Input *input)
{
    if (input_take_integer(input, 1) != WIRE_VERSION) {
        error_raise(input->backend, SQLSTATE_INVALID_BINARY_REPRESENTATION,
                    "unsupported jsonb version number");
    }
    return input_take_as_text(input);
}

static void write_binary_jsonb(const Output *output, Value node)
{
    output_integer(output, WIRE_VERSION, 1);
    write_jsonb(output, node);
}

static int count_children(Value body)
{
    int count = 0;
    for (; body.length > 0; count++) {
        take_child(&body);
    }
    return count;
}

static int compare_nodes(Value left, Value right)
{
    JsonKind kind = header_of(left).kind;
    if (kind != header_of(right).kind) {
        return THREE_WAY_COMPARE(kind, header_of(right).kind);
    }
    left = body_of(left);
    right = body_of(right);
    if (kind < JSON_ARRAY) {
        return (kind == JSON_NUMBER ? numeric_methods.compare : text_compare)(left, right);
    }
    int order = count_children(left) - count_children(right);
    while (order == 0 && left.length > 0) {
        order = compare_nodes(take_child(&left), take_child(&right));
    }
    return order;
}

static bool is_empty(Value node, JsonKind kind)
{
    return header_of(node).kind == kind && header_of(node).body_size == 0;
}

/* PostgreSQL keeps a whole value that is a scalar in an array of one, so [] comes before it. */
static int compare_jsonb(Value left, Value right)
{
    int order = is_empty(right, JSON_ARRAY) - is_empty(left, JSON_ARRAY);
    return order != 0 ? order : compare_nodes(left, right);
}

static uint64_t hash_scalar(JsonKind kind, Value body, uint64_t seed)
{
    if (kind == JSON_BOOLEAN) {
        bool is_true = body.bytes[0] == 't';
        uint64_t unseeded = is_true ? 2 : 4;
        return seed == 0 ? unseeded : hash_integer_value(value_from_boolean(is_true), seed);
    }
    if (kind == JSON_NULL) {
        return seed + 1;
    }
    return kind == JSON_NUMBER ? type_hash(TYPE_NUMERIC, body, seed) : hash_flat_value(body, seed);
}

static const uint64_t ARRAY_MARK = UINT64_C(0x4000000040000000);
static const uint64_t OBJECT_MARK = UINT64_C(0x2000000020000000);

static uint64_t add_to_hash(uint64_t hash, Value node, uint64_t seed)
{
    JsonKind kind = header_of(node).kind;
    Value body = body_of(node);
    if (kind < JSON_ARRAY) {
        const uint64_t low_bits = UINT64_C(0x100000001);
        uint64_t halves_rotated = (hash << 1 & ~low_bits) | (hash >> 31 & low_bits);
        return halves_rotated ^ hash_scalar(kind, body, seed);
    }
    hash ^= kind == JSON_ARRAY ? ARRAY_MARK : OBJECT_MARK;
    while (body.length > 0) {
        hash = add_to_hash(hash, take_child(&body), seed);
    }
    return hash;
}

static uint64_t hash_jsonb(Value node, uint64_t seed)
{
    if (is_empty(node, JSON_ARRAY) || is_empty(node, JSON_OBJECT)) {
        return seed;
    }
    return add_to_hash(header_of(node).kind < JSON_ARRAY ? ARRAY_MARK : 0, node, seed);
}

const TypeMethods jsonb_methods = {
    .read_text = read_jsonb,
    .write_text = write_jsonb,
    .read_binary = read_binary_jsonb,
    .write_binary = write_binary_jsonb,
    .compare = compare_jsonb,
    .hash = hash_jsonb,
};
