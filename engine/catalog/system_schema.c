/*
 * system_schema.c: what the system tables hold. In PostgreSQL: postgres.bki.
 *
 * A data directory depends on all that is here, including the order, so a change needs a new
 * DATA_FORMAT. Two kinds of change need no other work, because bootstrap.c adds what an older
 * directory lacks: a last column, which older rows show as NULL and their structs as zero, and a
 * last table with its indexes.
 */
#include "engine/catalog/system_schema.h"

static const Field CLASS_FIELDS[] = {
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
};

static const Field ATTRIBUTE_FIELDS[] = {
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
};

static const Field INDEX_FIELDS[] = {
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
};

static const Field INHERITS_FIELDS[] = {
    {"inhrelid", FIELD_OID, offsetof(InheritsRow, child)},
    {"inhparent", FIELD_OID, offsetof(InheritsRow, parent)},
    {"inhdetachpending", FIELD_BOOLEAN, offsetof(InheritsRow, is_detach_pending)},
};

static const Field PARTITIONED_TABLE_FIELDS[] = {
    {"partrelid", FIELD_OID, offsetof(PartitionedTableRow, table)},
    {"partstrat", FIELD_LETTER, offsetof(PartitionedTableRow, method)},
    {"partattrs", FIELD_COLUMN_LIST, offsetof(PartitionedTableRow, columns)},
    {"partexprs", FIELD_BYTES, offsetof(PartitionedTableRow, expressions)},
};

static const Field CONSTRAINT_FIELDS[] = {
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
};

static const Field TRIGGER_FIELDS[] = {
    {"oid", FIELD_OID, offsetof(TriggerRow, oid)},
    {"tgrelid", FIELD_OID, offsetof(TriggerRow, table)},
    {"tgname", FIELD_TEXT, offsetof(TriggerRow, name)},
    {"tgparentid", FIELD_OID, offsetof(TriggerRow, parent)},
    {"tgenabled", FIELD_LETTER, offsetof(TriggerRow, state)},
};

static const Field SEQUENCE_FIELDS[] = {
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
};

static const Field DEPEND_FIELDS[] = {
    {"objid", FIELD_OID, offsetof(DependRow, object)},
    {"objsubid", FIELD_COLUMN, offsetof(DependRow, column)},
    {"refobjid", FIELD_OID, offsetof(DependRow, referenced)},
    {"refobjsubid", FIELD_COLUMN, offsetof(DependRow, referenced_column)},
};

static const Field NAMESPACE_FIELDS[] = {
    {"oid", FIELD_OID, offsetof(NamespaceRow, oid)},
    {"nspname", FIELD_TEXT, offsetof(NamespaceRow, name)},
    {"nspowner", FIELD_OID, offsetof(NamespaceRow, owner)},
};

static const Field AUTHID_FIELDS[] = {
    {"oid", FIELD_OID, offsetof(AuthidRow, oid)},
    {"rolname", FIELD_TEXT, offsetof(AuthidRow, name)},
    {"rolsuper", FIELD_BOOLEAN, offsetof(AuthidRow, is_superuser)},
    {"rolinherit", FIELD_BOOLEAN, offsetof(AuthidRow, inherits)},
    {"rolcreaterole", FIELD_BOOLEAN, offsetof(AuthidRow, can_create_roles)},
    {"rolcanlogin", FIELD_BOOLEAN, offsetof(AuthidRow, can_login)},
};

static const Field AUTH_MEMBERS_FIELDS[] = {
    {"roleid", FIELD_OID, offsetof(AuthMembersRow, role)},
    {"member", FIELD_OID, offsetof(AuthMembersRow, member)},
};

static const Field GRANT_FIELDS[] = {
    {"objid", FIELD_OID, offsetof(GrantRow, object)},
    {"objsubid", FIELD_COLUMN, offsetof(GrantRow, column)},
    {"grantee", FIELD_OID, offsetof(GrantRow, grantee)},
    {"privileges", FIELD_INTEGER, offsetof(GrantRow, privileges)},
    {"isschema", FIELD_BOOLEAN, offsetof(GrantRow, is_on_schema)},
};

static const Field DESCRIPTION_FIELDS[] = {
    {"objoid", FIELD_OID, offsetof(DescriptionRow, object)},
    {"objsubid", FIELD_COLUMN, offsetof(DescriptionRow, column)},
    {"description", FIELD_TEXT, offsetof(DescriptionRow, text)},
};

static const Field VIEW_FIELDS[] = {
    {"viewrelid", FIELD_OID, offsetof(ViewRow, oid)},
    {"viewquery", FIELD_TEXT, offsetof(ViewRow, query)},
    {"viewbindings", FIELD_BYTES, offsetof(ViewRow, bindings)},
    {"viewcheckoption", FIELD_LETTER, offsetof(ViewRow, check_option)},
    {"viewinvoker", FIELD_BOOLEAN, offsetof(ViewRow, is_security_invoker)},
    {"viewbarrier", FIELD_BOOLEAN, offsetof(ViewRow, is_security_barrier)},
};

static const Field ENUM_TYPE_FIELDS[] = {
    {"oid", FIELD_OID, offsetof(EnumTypeRow, oid)},
    {"typname", FIELD_TEXT, offsetof(EnumTypeRow, name)},
    {"typnamespace", FIELD_OID, offsetof(EnumTypeRow, schema)},
    {"typowner", FIELD_OID, offsetof(EnumTypeRow, owner)},
    {"typarray", FIELD_OID, offsetof(EnumTypeRow, array_type)},
};

static const Field ENUM_LABEL_FIELDS[] = {
    {"oid", FIELD_OID, offsetof(EnumLabelRow, oid)},
    {"enumtypid", FIELD_OID, offsetof(EnumLabelRow, type)},
    {"enumsortorder", FIELD_BIGINT, offsetof(EnumLabelRow, position)},
    {"enumlabel", FIELD_TEXT, offsetof(EnumLabelRow, name)},
};

#define TABLE(name, oid, Row, fields)                                                              \
    {                                                                                              \
        name, oid, sizeof(Row), fields, ARRAY_LENGTH(fields)                                       \
    }

static const TableDefinition TABLES[SYSTEM_TABLE_COUNT] = {
    [PG_CLASS] = TABLE("pg_class", 1259, ClassRow, CLASS_FIELDS),
    [PG_ATTRIBUTE] = TABLE("pg_attribute", 1249, AttributeRow, ATTRIBUTE_FIELDS),
    [PG_INDEX] = TABLE("pg_index", 2610, IndexRow, INDEX_FIELDS),
    [PG_INHERITS] = TABLE("pg_inherits", 2611, InheritsRow, INHERITS_FIELDS),
    [PG_PARTITIONED_TABLE] =
        TABLE("pg_partitioned_table", 3350, PartitionedTableRow, PARTITIONED_TABLE_FIELDS),
    [PG_CONSTRAINT] = TABLE("pg_constraint", 2606, ConstraintRow, CONSTRAINT_FIELDS),
    [PG_TRIGGER] = TABLE("pg_trigger", 2620, TriggerRow, TRIGGER_FIELDS),
    [PG_SEQUENCE] = TABLE("pg_sequence", 2224, SequenceRow, SEQUENCE_FIELDS),
    [PG_DEPEND] = TABLE("pg_depend", 2608, DependRow, DEPEND_FIELDS),
    [PG_NAMESPACE] = TABLE("pg_namespace", 2615, NamespaceRow, NAMESPACE_FIELDS),
    [PG_AUTHID] = TABLE("pg_authid", 1260, AuthidRow, AUTHID_FIELDS),
    [PG_AUTH_MEMBERS] = TABLE("pg_auth_members", 1261, AuthMembersRow, AUTH_MEMBERS_FIELDS),
    [PG_GRANT] = TABLE("pg_grant", 9000, GrantRow, GRANT_FIELDS),
    [PG_DESCRIPTION] = TABLE("pg_description", 2609, DescriptionRow, DESCRIPTION_FIELDS),
    [PG_VIEW_QUERY] = TABLE("pg_view_query", 9001, ViewRow, VIEW_FIELDS),
    [PG_ENUM_TYPE] = TABLE("pg_enum_type", 9002, EnumTypeRow, ENUM_TYPE_FIELDS),
    [PG_ENUM] = TABLE("pg_enum", 3501, EnumLabelRow, ENUM_LABEL_FIELDS),
};

static const IndexDefinition INDEXES[SYSTEM_INDEX_COUNT] = {
    [CLASS_BY_OID] = {"pg_class_oid_index", PG_CLASS, true, {"oid"}},
    [CLASS_BY_SCHEMA] = {"pg_class_nsp_relname_index", PG_CLASS, true, {"relnamespace", "relname"}},
    [ATTRIBUTE_BY_TABLE] = {"pg_attribute_relid_attnum_index",
                            PG_ATTRIBUTE,
                            true,
                            {"attrelid", "attnum"}},
    [INDEX_BY_OID] = {"pg_index_indexrelid_index", PG_INDEX, true, {"indexrelid"}},
    [INDEX_BY_TABLE] = {"pg_index_indrelid_index", PG_INDEX, false, {"indrelid", "indexrelid"}},
    [INHERITS_BY_CHILD] = {"pg_inherits_relid_index", PG_INHERITS, true, {"inhrelid"}},
    [INHERITS_BY_PARENT] = {"pg_inherits_parent_index",
                            PG_INHERITS,
                            false,
                            {"inhparent", "inhrelid"}},
    [PARTITIONED_TABLE_BY_OID] = {"pg_partitioned_table_partrelid_index",
                                  PG_PARTITIONED_TABLE,
                                  true,
                                  {"partrelid"}},
    [CONSTRAINT_BY_OID] = {"pg_constraint_oid_index", PG_CONSTRAINT, true, {"oid"}},
    [CONSTRAINT_BY_TABLE] = {"pg_constraint_conrelid_conname_index",
                             PG_CONSTRAINT,
                             true,
                             {"conrelid", "conname"}},
    [CONSTRAINT_BY_SCHEMA] = {"pg_constraint_nsp_conname_index",
                              PG_CONSTRAINT,
                              false,
                              {"connamespace", "conname"}},
    [CONSTRAINT_BY_REFERENCED] = {"pg_constraint_confrelid_index",
                                  PG_CONSTRAINT,
                                  false,
                                  {"confrelid", "oid"}},
    [CONSTRAINT_BY_PARENT] = {"pg_constraint_conparentid_index",
                              PG_CONSTRAINT,
                              false,
                              {"conparentid", "oid"}},
    [TRIGGER_BY_TABLE] = {"pg_trigger_tgrelid_tgname_index",
                          PG_TRIGGER,
                          true,
                          {"tgrelid", "tgname"}},
    [SEQUENCE_BY_OID] = {"pg_sequence_seqrelid_index", PG_SEQUENCE, true, {"seqrelid"}},
    [SEQUENCE_BY_TABLE] = {"pg_sequence_seqtable_index",
                           PG_SEQUENCE,
                           false,
                           {"seqtable", "seqcolumn"}},
    [DEPEND_BY_TABLE] = {"pg_depend_depender_index", PG_DEPEND, false, {"objid", "objsubid"}},
    [DEPEND_BY_REFERENCED] = {"pg_depend_reference_index", PG_DEPEND, false, {"refobjid"}},
    [NAMESPACE_BY_OID] = {"pg_namespace_oid_index", PG_NAMESPACE, true, {"oid"}},
    [NAMESPACE_BY_NAME] = {"pg_namespace_nspname_index", PG_NAMESPACE, true, {"nspname"}},
    [AUTHID_BY_OID] = {"pg_authid_oid_index", PG_AUTHID, true, {"oid"}},
    [AUTHID_BY_NAME] = {"pg_authid_rolname_index", PG_AUTHID, true, {"rolname"}},
    [AUTH_MEMBERS_BY_MEMBER] = {"pg_auth_members_member_role_index",
                                PG_AUTH_MEMBERS,
                                true,
                                {"member", "roleid"}},
    [AUTH_MEMBERS_BY_ROLE] = {"pg_auth_members_role_member_index",
                              PG_AUTH_MEMBERS,
                              false,
                              {"roleid", "member"}},
    [GRANT_BY_OBJECT] = {"pg_grant_object_index", PG_GRANT, true, {"objid", "objsubid", "grantee"}},
    [GRANT_BY_GRANTEE] = {"pg_grant_grantee_index", PG_GRANT, false, {"grantee", "objid"}},
    [DESCRIPTION_BY_OBJECT] = {"pg_description_object_index",
                               PG_DESCRIPTION,
                               true,
                               {"objoid", "objsubid"}},
    [VIEW_BY_OID] = {"pg_view_query_viewrelid_index", PG_VIEW_QUERY, true, {"viewrelid"}},
    [ENUM_TYPE_BY_OID] = {"pg_enum_type_oid_index", PG_ENUM_TYPE, true, {"oid"}},
    [ENUM_TYPE_BY_SCHEMA] = {"pg_enum_type_nsp_typname_index",
                             PG_ENUM_TYPE,
                             true,
                             {"typnamespace", "typname"}},
    [ENUM_LABEL_BY_POSITION] = {"pg_enum_typid_sortorder_index",
                                PG_ENUM,
                                true,
                                {"enumtypid", "enumsortorder"}},
    [ENUM_LABEL_BY_NAME] = {"pg_enum_typid_label_index", PG_ENUM, true, {"enumtypid", "enumlabel"}},
};

const TableDefinition *system_table_definition(SystemTable table)
{
    return &TABLES[table];
}

const IndexDefinition *system_index_definition(SystemIndex index)
{
    return &INDEXES[index];
}
