/* type.c: the table of types, and the calls that go through it. In PostgreSQL: pg_type.dat. */
#include "engine/types/type.h"

#include "engine/types/datetime.h"
#include "engine/types/methods.h"

enum {
    FLAT = 0,
    VARYING = -1
};

const char value_no_bytes[] = "";

typedef struct TypeEntry {
    TypeId id;
    TypeId array;
    const char *short_name;
    const char *name;
    const char *array_name;
    TypeCategory category;
    int width;
    int wire_length;
    const TypeMethods *methods;
} TypeEntry;

#define NAMES(short_name, name) short_name, name, name "[]"

/* Searched from the top, so the common types come first. */
static const TypeEntry TYPES[] = {
    {TYPE_INT4, TYPE_INT4_ARRAY, NAMES("int4", "integer"), CATEGORY_NUMBER, 4, 4, &integer_methods},
    {TYPE_INT8, 1016, NAMES("int8", "bigint"), CATEGORY_NUMBER, 8, 8, &integer_methods},
    {TYPE_TEXT, TYPE_TEXT_ARRAY, NAMES("text", "text"), CATEGORY_STRING, FLAT, VARYING,
     &text_methods},
    {TYPE_OID, TYPE_OID_ARRAY, NAMES("oid", "oid"), CATEGORY_NUMBER, 4, 4, &oid_methods},
    {TYPE_BOOL, 1000, NAMES("bool", "boolean"), CATEGORY_BOOLEAN, 1, 1, &boolean_methods},
    {TYPE_INT2, TYPE_INT2_ARRAY, NAMES("int2", "smallint"), CATEGORY_NUMBER, 2, 2,
     &integer_methods},
    {TYPE_BPCHAR, 1014, NAMES("bpchar", "character"), CATEGORY_STRING, FLAT, VARYING,
     &padded_text_methods},
    {TYPE_VARCHAR, 1015, NAMES("varchar", "character varying"), CATEGORY_STRING, FLAT, VARYING,
     &varchar_methods},
    {TYPE_NUMERIC, 1231, NAMES("numeric", "numeric"), CATEGORY_NUMBER, FLAT, VARYING,
     &numeric_methods},
    {TYPE_FLOAT8, 1022, NAMES("float8", "double precision"), CATEGORY_NUMBER, 8, 8, &float_methods},
    {TYPE_DATE, 1182, NAMES("date", "date"), CATEGORY_DATETIME, 4, 4, &date_methods},
    {TYPE_TIMESTAMP, 1115, NAMES("timestamp", "timestamp without time zone"), CATEGORY_DATETIME, 8,
     8, &timestamp_methods},
    {TYPE_TIMESTAMPTZ, 1185, NAMES("timestamptz", "timestamp with time zone"), CATEGORY_DATETIME, 8,
     8, &timestamp_methods},
    {TYPE_INTERVAL, 1187, NAMES("interval", "interval"), CATEGORY_TIMESPAN, FLAT, 16,
     &interval_methods},
    {TYPE_UUID, 2951, NAMES("uuid", "uuid"), CATEGORY_OTHER, FLAT, 16, &uuid_methods},
    {TYPE_JSONB, 3807, NAMES("jsonb", "jsonb"), CATEGORY_OTHER, FLAT, VARYING, &jsonb_methods},
    {TYPE_JSON, 199, NAMES("json", "json"), CATEGORY_OTHER, FLAT, VARYING, &json_methods},
    {TYPE_BYTEA, 1001, NAMES("bytea", "bytea"), CATEGORY_OTHER, FLAT, VARYING, &bytea_methods},
    {TYPE_FLOAT4, 1021, NAMES("float4", "real"), CATEGORY_NUMBER, 8, 4, &real_methods},
    {TYPE_REGCLASS, 2210, NAMES("regclass", "regclass"), CATEGORY_NUMBER, 4, 4,
     &object_name_methods},
    {TYPE_REGTYPE, TYPE_REGTYPE_ARRAY, NAMES("regtype", "regtype"), CATEGORY_NUMBER, 4, 4,
     &object_name_methods},
    {TYPE_REGNAMESPACE, 4090, NAMES("regnamespace", "regnamespace"), CATEGORY_NUMBER, 4, 4,
     &object_name_methods},
    {TYPE_CHAR, 1002, NAMES("char", "\"char\""), CATEGORY_STRING, FLAT, 1, &letter_methods},
    {TYPE_TID, 1010, NAMES("tid", "tid"), CATEGORY_OTHER, 8, 6, &tid_methods},
    {TYPE_UNKNOWN, TYPE_INVALID, NAMES("unknown", "unknown"), CATEGORY_OTHER, FLAT, VARYING,
     &text_methods},
    {TYPE_NODE_TREE, TYPE_INVALID, NAMES("pg_node_tree", "pg_node_tree"), CATEGORY_OTHER, FLAT,
     VARYING, &node_tree_methods},
    {TYPE_VOID, TYPE_INVALID, NAMES("void", "void"), CATEGORY_OTHER, FLAT, 4, &void_methods},
};

/* What all array types share. */
static const TypeEntry any_array = {
    .category = CATEGORY_ARRAY,
    .width = FLAT,
    .wire_length = VARYING,
    .methods = &array_methods,
};

/* What all enums share. */
static const TypeEntry any_enum = {0, 0, NAMES("enum", "enum"), CATEGORY_OTHER,
                                   8, 4, &enum_methods};

/* The row of a type or of its elements, or NULL. */
static const TypeEntry *find_row(TypeId id)
{
    for (int i = 0; i < ARRAY_LENGTH(TYPES) && id != TYPE_INVALID; i++) {
        if (TYPES[i].id == id || TYPES[i].array == id) {
            return &TYPES[i];
        }
    }
    return type_is_enum(id) || type_is_enum(id - ENUM_ARRAY_OFFSET) ? &any_enum : NULL;
}

static bool is_array(const TypeEntry *row, TypeId id)
{
    return row->id != id && !type_is_enum(id);
}

static const TypeEntry *row_of(TypeId id)
{
    const TypeEntry *row = find_row(id);
    if (row == NULL) {
        error_panic("there is no type with OID %u", id);
    }
    return row;
}

static const TypeEntry *entry_of(TypeId id)
{
    const TypeEntry *row = row_of(id);
    return is_array(row, id) ? &any_array : row;
}

TypeId type_by_name(const char *name)
{
    for (int i = 0; i < ARRAY_LENGTH(TYPES); i++) {
        if (strcmp(TYPES[i].short_name, name) == 0) {
            return TYPES[i].id;
        }
    }
    return TYPE_INVALID;
}

bool type_exists(TypeId id)
{
    return find_row(id) != NULL;
}

TypeId type_built_in(int position)
{
    return position < ARRAY_LENGTH(TYPES) ? TYPES[position].id : TYPE_INVALID;
}

const char *type_short_name(TypeId id)
{
    return row_of(id)->short_name;
}

const char *type_name(TypeId id)
{
    const TypeEntry *row = row_of(id);
    return is_array(row, id) ? row->array_name : row->name;
}

const char *type_describe(Backend *backend, TypeId id)
{
    return type_format(backend, backend->arena, type_plain(id));
}

const char *type_format(Backend *backend, Arena *arena, Type type)
{
    const TypeEntry *row = row_of(type.id);
    if (row == &any_enum) {
        TypeId id = type.id % ENUM_ARRAY_OFFSET;
        const char *name = backend->engine->enum_labels->describe(backend, arena, id);
        return name == NULL ? "???" : arena_format(arena, "%s%s", name, id == type.id ? "" : "[]");
    }
    if (type.modifier == NO_MODIFIER || row->methods->format == NULL) {
        return type_name(type.id);
    }
    const char *scalar = row->methods->format(arena, (Type){row->id, type.modifier});
    return row->id == type.id ? scalar : arena_format(arena, "%s[]", scalar);
}

TypeCategory type_category(TypeId id)
{
    return entry_of(id)->category;
}

bool type_is_preferred(TypeId id)
{
    return id == TYPE_BOOL || id == TYPE_FLOAT8 || id == TYPE_OID || id == TYPE_TEXT ||
           id == TYPE_TIMESTAMPTZ || id == TYPE_INTERVAL;
}

int type_width(TypeId id)
{
    return entry_of(id)->width;
}

int type_wire_length(TypeId id)
{
    return entry_of(id)->wire_length;
}

TypeId type_array_of(TypeId element)
{
    if (type_is_enum(element)) {
        return element + ENUM_ARRAY_OFFSET;
    }
    const TypeEntry *row = find_row(element);
    return row != NULL && row->id == element ? row->array : TYPE_INVALID;
}

TypeId type_element_of(TypeId array)
{
    if (type_is_enum(array - ENUM_ARRAY_OFFSET)) {
        return array - ENUM_ARRAY_OFFSET;
    }
    const TypeEntry *row = find_row(array);
    return row != NULL && row->array == array ? row->id : TYPE_INVALID;
}

int32_t type_encode_modifier(Backend *backend, TypeId id, const int *numbers, int count)
{
    const TypeEntry *row = row_of(id);
    if (count == 0) {
        return NO_MODIFIER;
    }
    if (row->id == TYPE_INTERVAL) {
        error_unsupported(backend, "an interval type with fields or a precision");
    }
    if (row->methods->encode_modifier == NULL) {
        error_raise(backend, SQLSTATE_SYNTAX_ERROR, "type modifier is not allowed for type \"%s\"",
                    row->short_name);
    }
    if (count > (row->id == TYPE_NUMERIC ? 2 : 1)) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid type modifier");
    }
    return row->methods->encode_modifier(backend, row->id, numbers, count);
}

Value type_apply_modifier(Backend *backend, Arena *arena, Type type, Value value, bool is_explicit)
{
    if (type.modifier == NO_MODIFIER || value.is_null) {
        return value;
    }
    return entry_of(type.id)->methods->apply_modifier(backend, arena, type, value, is_explicit);
}

void input_raise_syntax_error(const Input *input)
{
    error_raise(input->backend, SQLSTATE_INVALID_TEXT_REPRESENTATION,
                "invalid input syntax for type %s: \"%s\"", type_name(input->type), input->bytes);
}

Value type_read_text(Backend *backend, Arena *arena, Type type, const char *text, size_t length)
{
    text_check_encoding(backend, text, length);
    Input input = {backend, arena, type.id, arena_copy_substring(arena, text, length), length};
    Value value = entry_of(type.id)->methods->read_text(&input);
    return type_apply_modifier(backend, arena, type, value, false);
}

void type_write_text(Backend *backend, TypeId id, Value value, TextBuffer *output)
{
    entry_of(id)->methods->write_text(&(Output){backend, id, output}, value);
}

char *type_to_string(Backend *backend, Arena *arena, TypeId id, Value value)
{
    TextBuffer buffer = text_buffer(arena);
    type_write_text(backend, id, value, &buffer);
    return buffer.data;
}

const char *input_take_bytes(Input *input, size_t length)
{
    if (length > input->length) {
        error_raise(input->backend, SQLSTATE_INVALID_BINARY_REPRESENTATION,
                    "insufficient data left in message");
    }
    const char *taken = input->bytes;
    input->bytes += length;
    input->length -= length;
    return taken;
}

Value input_take_as_text(Input *input)
{
    size_t length = input->length;
    return type_read_text(input->backend, input->arena, type_plain(input->type),
                          input_take_bytes(input, length), length);
}

int64_t input_take_integer(Input *input, int width)
{
    const char *bytes = input_take_bytes(input, width);
    int64_t integer = (uint8_t)bytes[0] >= 0x80 ? -1 : 0;
    for (int i = 0; i < width; i++) {
        integer = integer * 256 + (uint8_t)bytes[i];
    }
    return integer;
}

void output_integer(const Output *output, int64_t integer, int width)
{
    for (int i = width - 1; i >= 0; i--) {
        text_buffer_append_character(output->buffer, (char)((uint64_t)integer >> (8 * i)));
    }
}

void output_bytes(const Output *output, Value value)
{
    text_buffer_append_bytes(output->buffer, value.bytes, value.length);
}

Value type_read_binary(Backend *backend, Arena *arena, Type type, const char *bytes, size_t length)
{
    const TypeEntry *entry = entry_of(type.id);
    Input input = {backend, arena, type.id, length == 0 ? "" : bytes, length};
    Value value = entry->methods->read_binary != NULL
                      ? entry->methods->read_binary(&input)
                      : value_from_integer(input_take_integer(&input, entry->width));
    if (input.length != 0) {
        error_raise(backend, SQLSTATE_INVALID_BINARY_REPRESENTATION,
                    "incorrect binary data format for type %s", type_name(type.id));
    }
    return type_apply_modifier(backend, arena, type, value, false);
}

void type_write_binary(Backend *backend, TypeId id, Value value, TextBuffer *output)
{
    const TypeEntry *entry = entry_of(id);
    Output target = {backend, id, output};
    if (entry->methods->write_binary != NULL) {
        entry->methods->write_binary(&target, value);
    } else {
        output_integer(&target, value.integer, entry->width);
    }
}

/* One type for each group whose values are kept, compared and hashed in the same way. */
static TypeId representative_of(TypeId id)
{
    switch (id) {
    case TYPE_INT2:
    case TYPE_INT8:
        return TYPE_INT4;
    case TYPE_FLOAT4:
        return TYPE_FLOAT8;
    case TYPE_VARCHAR:
        return TYPE_TEXT;
    case TYPE_REGCLASS:
    case TYPE_REGTYPE:
    case TYPE_REGNAMESPACE:
        return TYPE_OID;
    case TYPE_TIMESTAMPTZ:
        return TYPE_TIMESTAMP;
    default:
        return id;
    }
}

int type_compare_integers(Value left, Value right)
{
    return THREE_WAY_COMPARE(left.integer, right.integer);
}

Comparator type_comparator(TypeId left, TypeId right)
{
    left = representative_of(left);
    right = representative_of(right);
    if (left == right) {
        return row_of(left)->methods->compare == NULL ? NULL : entry_of(left)->methods->compare;
    }
    if (left == TYPE_DATE && right == TYPE_TIMESTAMP) {
        return date_compare_with_timestamp;
    }
    if (left == TYPE_TIMESTAMP && right == TYPE_DATE) {
        return timestamp_compare_with_date;
    }
    return NULL;
}

uint64_t type_hash(TypeId id, Value value, uint64_t seed)
{
    return entry_of(id)->methods->hash(value, seed);
}

bool type_hashes_alike(TypeId left, TypeId right)
{
    return representative_of(left) == representative_of(right);
}
