/*
 * system_schema.c: what the system tables hold. In PostgreSQL: postgres.bki.
 *
 * A data directory depends on all that is here, including the order, so a change needs a new
 * DATA_FORMAT. Two kinds of change need no other work, because bootstrap.c adds what an older
 * directory lacks: a last column, which older rows show as NULL and their structs as zero, and a
 * last table with its indexes.
 */
#include "engine/catalog/system_schema.h"

#include "engine/types/array.h"

// clang-format off
const TableSchema SYSTEM_TABLES[SYSTEM_TABLE_COUNT] = {
    [PG_CLASS] = {"pg_class", 1259, sizeof(ClassRow), {
        {"oid", FIELD_OID, offsetof(ClassRow, oid)},
        {"relname", FIELD_TEXT, offsetof(ClassRow, name)},
        {"relnamespace", FIELD_OID, offsetof(ClassRow, schema)},
        {"relowner", FIELD_OID, offsetof(ClassRow, owner)},
        {"relkind", FIELD_LETTER, offsetof(ClassRow, kind)},
        {"relpersistence", FIELD_LETTER, offsetof(ClassRow, persistence)},
        {"reloncommit", FIELD_LETTER, offsetof(ClassRow, on_commit)},
        {"relfilenode", FIELD_OID, offsetof(ClassRow, file)},
        {"relfillfactor", FIELD_INTEGER, offsetof(ClassRow, fill_factor)},
        {"relispartition", FIELD_BOOLEAN, offsetof(ClassRow, is_partition)},
        {"relpartbound", FIELD_BYTES, offsetof(ClassRow, bound)},
    }},
    [PG_ATTRIBUTE] = {"pg_attribute", 1249, sizeof(AttributeRow), {
        {"attrelid", FIELD_OID, offsetof(AttributeRow, table)},
        {"attnum", FIELD_COLUMN, offsetof(AttributeRow, number)},
        {"attname", FIELD_TEXT, offsetof(AttributeRow, name)},
        {"atttypid", FIELD_OID, offsetof(AttributeRow, type.id)},
        {"atttypmod", FIELD_INTEGER, offsetof(AttributeRow, type.modifier)},
        {"attnotnull", FIELD_BOOLEAN, offsetof(AttributeRow, is_not_null)},
        {"attisdropped", FIELD_BOOLEAN, offsetof(AttributeRow, is_dropped)},
        {"attidentity", FIELD_LETTER, offsetof(AttributeRow, identity)},
        {"attdefault", FIELD_BYTES, offsetof(AttributeRow, default_value)},
        {"attmissingval", FIELD_BYTES, offsetof(AttributeRow, missing)},
    }},
    [PG_INDEX] = {"pg_index", 2610, sizeof(IndexRow), {
        {"indexrelid", FIELD_OID, offsetof(IndexRow, oid)},
        {"indrelid", FIELD_OID, offsetof(IndexRow, table)},
        {"indisunique", FIELD_BOOLEAN, offsetof(IndexRow, is_unique)},
        {"indisprimary", FIELD_BOOLEAN, offsetof(IndexRow, is_primary)},
        {"indisvalid", FIELD_BOOLEAN, offsetof(IndexRow, is_valid)},
        {"indkey", FIELD_COLUMN_LIST, offsetof(IndexRow, columns)},
        {"indexprs", FIELD_BYTES, offsetof(IndexRow, expressions)},
        {"indpred", FIELD_BYTES, offsetof(IndexRow, predicate)},
        {"indinclude", FIELD_COLUMN_LIST, offsetof(IndexRow, included)},
        {"inddescending", FIELD_COLUMN_LIST, offsetof(IndexRow, descending)},
        {"indnullsfirst", FIELD_COLUMN_LIST, offsetof(IndexRow, nulls_first)},
    }},
    [PG_INHERITS] = {"pg_inherits", 2611, sizeof(InheritsRow), {
        {"inhrelid", FIELD_OID, offsetof(InheritsRow, child)},
        {"inhparent", FIELD_OID, offsetof(InheritsRow, parent)},
        {"inhdetachpending", FIELD_BOOLEAN, offsetof(InheritsRow, is_detach_pending)},
    }},
    [PG_PARTITIONED_TABLE] = {"pg_partitioned_table", 3350, sizeof(PartitionedTableRow), {
        {"partrelid", FIELD_OID, offsetof(PartitionedTableRow, table)},
        {"partstrat", FIELD_LETTER, offsetof(PartitionedTableRow, method)},
        {"partattrs", FIELD_COLUMN_LIST, offsetof(PartitionedTableRow, columns)},
        {"partexprs", FIELD_BYTES, offsetof(PartitionedTableRow, expressions)},
    }},
    [PG_CONSTRAINT] = {"pg_constraint", 2606, sizeof(ConstraintRow), {
        {"oid", FIELD_OID, offsetof(ConstraintRow, oid)},
        {"conname", FIELD_TEXT, offsetof(ConstraintRow, name)},
        {"connamespace", FIELD_OID, offsetof(ConstraintRow, schema)},
        {"contype", FIELD_LETTER, offsetof(ConstraintRow, kind)},
        {"conrelid", FIELD_OID, offsetof(ConstraintRow, table)},
        {"conkey", FIELD_COLUMN_LIST, offsetof(ConstraintRow, columns)},
        {"conindid", FIELD_OID, offsetof(ConstraintRow, index)},
        {"conparentid", FIELD_OID, offsetof(ConstraintRow, parent)},
        {"conislocal", FIELD_BOOLEAN, offsetof(ConstraintRow, is_local)},
        {"convalidated", FIELD_BOOLEAN, offsetof(ConstraintRow, is_validated)},
        {"conbin", FIELD_BYTES, offsetof(ConstraintRow, condition)},
        {"confrelid", FIELD_OID, offsetof(ConstraintRow, referenced_table)},
        {"confkey", FIELD_COLUMN_LIST, offsetof(ConstraintRow, referenced_columns)},
        {"confupdtype", FIELD_LETTER, offsetof(ConstraintRow, on_update)},
        {"confdeltype", FIELD_LETTER, offsetof(ConstraintRow, on_delete)},
        {"confmatchfull", FIELD_BOOLEAN, offsetof(ConstraintRow, is_match_full)},
        {"confcopy", FIELD_BOOLEAN, offsetof(ConstraintRow, is_referenced_copy)},
        {"confdelsetcols", FIELD_COLUMN_LIST, offsetof(ConstraintRow, columns_set_on_delete)},
        {"confcheckdisabled", FIELD_BOOLEAN, offsetof(ConstraintRow, is_check_disabled)},
        {"confactiondisabled", FIELD_BOOLEAN, offsetof(ConstraintRow, is_action_disabled)},
    }},
    [PG_TRIGGER] = {"pg_trigger", 2620, sizeof(TriggerRow), {
        {"oid", FIELD_OID, offsetof(TriggerRow, oid)},
        {"tgrelid", FIELD_OID, offsetof(TriggerRow, table)},
        {"tgname", FIELD_TEXT, offsetof(TriggerRow, name)},
        {"tgparentid", FIELD_OID, offsetof(TriggerRow, parent)},
        {"tgenabled", FIELD_LETTER, offsetof(TriggerRow, state)},
    }},
    [PG_SEQUENCE] = {"pg_sequence", 2224, sizeof(SequenceRow), {
        {"seqrelid", FIELD_OID, offsetof(SequenceRow, oid)},
        {"seqtypid", FIELD_OID, offsetof(SequenceRow, type)},
        {"seqstart", FIELD_BIGINT, offsetof(SequenceRow, start)},
        {"seqincrement", FIELD_BIGINT, offsetof(SequenceRow, increment)},
        {"seqmin", FIELD_BIGINT, offsetof(SequenceRow, minimum)},
        {"seqmax", FIELD_BIGINT, offsetof(SequenceRow, maximum)},
        {"seqcache", FIELD_BIGINT, offsetof(SequenceRow, cache)},
        {"seqcycle", FIELD_BOOLEAN, offsetof(SequenceRow, cycles)},
        {"seqtable", FIELD_OID, offsetof(SequenceRow, table)},
        {"seqcolumn", FIELD_COLUMN, offsetof(SequenceRow, column)},
        {"seqisidentity", FIELD_BOOLEAN, offsetof(SequenceRow, is_identity)},
    }},
    [PG_DEPEND] = {"pg_depend", 2608, sizeof(DependRow), {
        {"objid", FIELD_OID, offsetof(DependRow, object)},
        {"objsubid", FIELD_COLUMN, offsetof(DependRow, column)},
        {"refobjid", FIELD_OID, offsetof(DependRow, referenced)},
        {"refobjsubid", FIELD_COLUMN, offsetof(DependRow, referenced_column)},
    }},
    [PG_NAMESPACE] = {"pg_namespace", 2615, sizeof(NamespaceRow), {
        {"oid", FIELD_OID, offsetof(NamespaceRow, oid)},
        {"nspname", FIELD_TEXT, offsetof(NamespaceRow, name)},
        {"nspowner", FIELD_OID, offsetof(NamespaceRow, owner)},
    }},
    [PG_AUTHID] = {"pg_authid", 1260, sizeof(AuthidRow), {
        {"oid", FIELD_OID, offsetof(AuthidRow, oid)},
        {"rolname", FIELD_TEXT, offsetof(AuthidRow, name)},
        {"rolsuper", FIELD_BOOLEAN, offsetof(AuthidRow, is_superuser)},
        {"rolinherit", FIELD_BOOLEAN, offsetof(AuthidRow, inherits)},
        {"rolcreaterole", FIELD_BOOLEAN, offsetof(AuthidRow, can_create_roles)},
        {"rolcanlogin", FIELD_BOOLEAN, offsetof(AuthidRow, can_login)},
    }},
    [PG_AUTH_MEMBERS] = {"pg_auth_members", 1261, sizeof(AuthMembersRow), {
        {"roleid", FIELD_OID, offsetof(AuthMembersRow, role)},
        {"member", FIELD_OID, offsetof(AuthMembersRow, member)},
    }},
    [PG_GRANT] = {"pg_grant", 9000, sizeof(GrantRow), {
        {"objid", FIELD_OID, offsetof(GrantRow, object)},
        {"objsubid", FIELD_COLUMN, offsetof(GrantRow, column)},
        {"grantee", FIELD_OID, offsetof(GrantRow, grantee)},
        {"privileges", FIELD_INTEGER, offsetof(GrantRow, privileges)},
        {"isschema", FIELD_BOOLEAN, offsetof(GrantRow, is_on_schema)},
    }},
    [PG_DESCRIPTION] = {"pg_description", 2609, sizeof(DescriptionRow), {
        {"objoid", FIELD_OID, offsetof(DescriptionRow, object)},
        {"objsubid", FIELD_COLUMN, offsetof(DescriptionRow, column)},
        {"description", FIELD_TEXT, offsetof(DescriptionRow, text)},
    }},
    [PG_VIEW_QUERY] = {"pg_view_query", 9001, sizeof(ViewRow), {
        {"viewrelid", FIELD_OID, offsetof(ViewRow, oid)},
        {"viewquery", FIELD_TEXT, offsetof(ViewRow, query)},
        {"viewbindings", FIELD_BYTES, offsetof(ViewRow, bindings)},
        {"viewcheckoption", FIELD_LETTER, offsetof(ViewRow, check_option)},
        {"viewinvoker", FIELD_BOOLEAN, offsetof(ViewRow, is_security_invoker)},
        {"viewbarrier", FIELD_BOOLEAN, offsetof(ViewRow, is_security_barrier)},
    }},
    [PG_ENUM_TYPE] = {"pg_enum_type", 9002, sizeof(EnumTypeRow), {
        {"oid", FIELD_OID, offsetof(EnumTypeRow, oid)},
        {"typname", FIELD_TEXT, offsetof(EnumTypeRow, name)},
        {"typnamespace", FIELD_OID, offsetof(EnumTypeRow, schema)},
        {"typowner", FIELD_OID, offsetof(EnumTypeRow, owner)},
        {"typarray", FIELD_OID, offsetof(EnumTypeRow, array_type)},
    }},
    [PG_ENUM] = {"pg_enum", 3501, sizeof(EnumLabelRow), {
        {"oid", FIELD_OID, offsetof(EnumLabelRow, oid)},
        {"enumtypid", FIELD_OID, offsetof(EnumLabelRow, type)},
        {"enumsortorder", FIELD_BIGINT, offsetof(EnumLabelRow, position)},
        {"enumlabel", FIELD_TEXT, offsetof(EnumLabelRow, name)},
    }},
};
// clang-format on

const IndexSchema SYSTEM_INDEXES[SYSTEM_INDEX_COUNT] = {
#define PLAIN_INDEX(identifier, table, name, ...) {name, table, false, {__VA_ARGS__}},
#define UNIQUE_INDEX(identifier, table, name, ...) {name, table, true, {__VA_ARGS__}},
#include "engine/catalog/system_indexes.def"
};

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

static Value encode_bytes(const Value *bytes)
{
    return bytes->is_null || bytes->bytes == NULL ? value_null() : *bytes;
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
    for (const Field *field = SYSTEM_TABLES[table].fields; field->name != NULL; field++) {
        *values++ = encode_field(arena, field->kind, (const char *)row + field->offset);
    }
}

void *system_row_decode(Arena *arena, SystemTable table, const Value *values, RowId row_id)
{
    void *row = arena_allocate(arena, SYSTEM_TABLES[table].row_size);
    *(RowId *)row = row_id;
    for (const Field *field = SYSTEM_TABLES[table].fields; field->name != NULL; field++) {
        decode_field(arena, field->kind, *values++, (char *)row + field->offset);
    }
    return row;
}
