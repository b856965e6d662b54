/* system_rows.c: between a system table's struct and its stored columns. */
#include "engine/catalog/system_schema.h"

#include "engine/types/array.h"

TypeId system_field_type(const Field *field)
{
    static const TypeId TYPES[] = {
        [FIELD_OID] = TYPE_OID,         [FIELD_INTEGER] = TYPE_INT4,
        [FIELD_BIGINT] = TYPE_INT8,     [FIELD_BOOLEAN] = TYPE_BOOL,
        [FIELD_LETTER] = TYPE_TEXT,     [FIELD_TEXT] = TYPE_TEXT,
        [FIELD_COLUMN] = TYPE_INT2,     [FIELD_COLUMN_LIST] = TYPE_INT2_ARRAY,
        [FIELD_BYTES] = TYPE_NODE_TREE,
    };
    return TYPES[field->kind];
}

static Value encode_letter(Arena *arena, int letter)
{
    char text[] = {(char)letter, '\0'};
    return value_from_string(arena_copy_string(arena, text));
}

static Value encode_column_list(Arena *arena, const ColumnList *list)
{
    if (list->count == 0) {
        return value_null();
    }
    Value *elements = ARENA_NEW_ARRAY(arena, Value, list->count);
    for (int i = 0; i < list->count; i++) {
        elements[i] = value_from_integer(list->numbers[i] + 1);
    }
    return array_build(arena, TYPE_INT2, elements, list->count);
}

static ColumnList decode_column_list(Arena *arena, Value array)
{
    if (array.is_null) {
        return (ColumnList){0};
    }
    int count = array_length(array);
    int *numbers = ARENA_NEW_ARRAY(arena, int, count);
    for (int i = 0; i < count; i++) {
        numbers[i] = (int)array_element(array, i).integer - 1;
    }
    return (ColumnList){.numbers = numbers, .count = count};
}

static Value encode_bytes(const Value *bytes)
{
    return bytes->is_null || bytes->bytes == NULL ? value_null() : *bytes;
}

static Value encode_field(Arena *arena, FieldKind kind, const void *field)
{
    switch (kind) {
    case FIELD_OID:
        return value_from_integer(*(const Oid *)field);
    case FIELD_INTEGER:
        return value_from_integer(*(const int *)field);
    case FIELD_BIGINT:
        return value_from_integer(*(const int64_t *)field);
    case FIELD_BOOLEAN:
        return value_from_boolean(*(const bool *)field);
    case FIELD_LETTER:
        return encode_letter(arena, *(const int *)field);
    case FIELD_TEXT:
        return value_from_string(*(const char *const *)field);
    case FIELD_COLUMN:
        return value_from_integer(*(const int *)field + 1);
    case FIELD_COLUMN_LIST:
        return encode_column_list(arena, field);
    case FIELD_BYTES:
        return encode_bytes(field);
    }
    return value_null();
}

static void decode_field(Arena *arena, FieldKind kind, Value value, void *field)
{
    switch (kind) {
    case FIELD_OID:
        *(Oid *)field = (Oid)value.integer;
        break;
    case FIELD_INTEGER:
        *(int *)field = (int)value.integer;
        break;
    case FIELD_BIGINT:
        *(int64_t *)field = value.integer;
        break;
    case FIELD_BOOLEAN:
        *(bool *)field = value_is_true(value);
        break;
    case FIELD_LETTER:
        *(int *)field = value.length == 0 ? 0 : value.bytes[0];
        break;
    case FIELD_TEXT:
        *(const char **)field = value_to_string(arena, value);
        break;
    case FIELD_COLUMN:
        *(int *)field = (int)value.integer - 1;
        break;
    case FIELD_COLUMN_LIST:
        *(ColumnList *)field = decode_column_list(arena, value);
        break;
    case FIELD_BYTES:
        *(Value *)field = value_copy(arena, value);
        break;
    }
}

void system_row_encode(Arena *arena, SystemTable table, const void *row, Value *values)
{
    const TableDefinition *definition = system_table_definition(table);
    for (int i = 0; i < definition->field_count; i++) {
        const Field *field = &definition->fields[i];
        values[i] = encode_field(arena, field->kind, (const char *)row + field->offset);
    }
}

void *system_row_decode(Arena *arena, SystemTable table, const Value *values, RowId row_id)
{
    const TableDefinition *definition = system_table_definition(table);
    void *row = arena_allocate(arena, definition->row_size);
    *(RowId *)row = row_id;
    for (int i = 0; i < definition->field_count; i++) {
        const Field *field = &definition->fields[i];
        decode_field(arena, field->kind, values[i], (char *)row + field->offset);
    }
    return row;
}

/* A value kept in `integer` or `real` becomes those eight bytes. */
Value catalog_pack_value(Arena *arena, TypeId type, Value value)
{
    if (value.is_null || type_width(type) == 0) {
        return value;
    }
    return value_copy(arena, value_from_bytes(&value.integer, sizeof(value.integer)));
}

Value catalog_unpack_value(TypeId type, Value packed)
{
    if (packed.is_null || type_width(type) == 0) {
        return packed;
    }
    int64_t bits;
    memcpy(&bits, packed.bytes, sizeof(bits));
    return value_from_integer(bits);
}
