/* object_functions.c: facts and sizes of relations, types and roles. What is gone gives NULL. */
#include "engine/base/number_map.h"
#include "engine/catalog/partition_tree.h"
#include "engine/catalog/roles.h"
#include "engine/storage/file.h"
#include "engine/storage/page.h"
#include "engine/transaction/lock.h"
#include "engine/types/decimal.h"
#include "executor/functions/function_groups.h"

#include <inttypes.h>

static Value oid_or_null(Oid oid)
{
    return oid == INVALID_OID ? value_null() : value_from_integer(oid);
}

static Value call_to_regclass(const FunctionCall *call)
{
    RelationName name = names_parse(call->backend, call->arena, call_string(call, 0));
    NameLookup lookup = {.mode = LOCK_NONE, .is_optional = true};
    return oid_or_null(names_find_relation(call->backend, &name, &lookup));
}

static Value call_format_type(const FunctionCall *call)
{
    if (call->arguments[0].is_null) {
        return value_null();
    }
    Type type = type_plain(call_oid(call, 0));
    if (!call->arguments[1].is_null) {
        type.modifier = (int32_t)call->arguments[1].integer;
    }
    return value_from_string(type_exists(type.id) ? type_format(call->backend, call->arena, type)
                                                  : "???");
}

static Value call_get_userbyid(const FunctionCall *call)
{
    const char *name = role_name(call->backend, call->arena, call_oid(call, 0));
    if (name == NULL) {
        name = arena_format(call->arena, "unknown (OID=%u)", call_oid(call, 0));
    }
    return value_from_string(name);
}

static Value call_table_is_visible(const FunctionCall *call)
{
    const ClassRow *class = call_find(call, CLASS_BY_OID, call_oid(call, 0));
    return class == NULL ? value_null()
                         : value_from_boolean(names_is_visible(call->backend, class));
}

/* An enum is taken to be visible if its schema is on the search path. */
static Value call_type_is_visible(const FunctionCall *call)
{
    Oid oid = call_oid(call, 0);
    const EnumTypeRow *type = call_find(call, ENUM_TYPE_BY_OID, oid);
    if (type == NULL) {
        return type_exists(oid) ? value_from_boolean(true) : value_null();
    }
    return value_from_boolean(oid_list_contains(schema_search_order(call->backend), type->schema));
}

static Value call_is_publishable(const FunctionCall *call)
{
    const ClassRow *class = call_find(call, CLASS_BY_OID, call_oid(call, 0));
    if (class == NULL) {
        return value_null();
    }
    bool is_table = class->kind == RELATION_TABLE || class->kind == RELATION_PARTITIONED_TABLE;
    return value_from_boolean(is_table && class->persistence == PERSISTENCE_PERMANENT &&
                              class->oid >= FIRST_USER_OID);
}

/* The OID alone says which object is meant, so a catalog's name beside it adds nothing. */
static Value call_description(const FunctionCall *call)
{
    bool is_of_column = call->expression->function->arguments[1] == TYPE_INT4;
    int64_t column = is_of_column ? call->arguments[1].integer - 1 : NO_COLUMN;
    CatalogKey key = key_oid_number(DESCRIPTION_BY_OBJECT, call_oid(call, 0), column);
    const DescriptionRow *row = catalog_find(call->backend, call->arena, key);
    return row == NULL ? value_null() : value_from_string(row->text);
}

static bool has_partitions(const ClassRow *class)
{
    return class->kind == RELATION_PARTITIONED_TABLE || class->kind == RELATION_PARTITIONED_INDEX;
}

/* The argument and then its ancestors, or nothing if it is in no partition tree. */
static OidList list_lineage(const FunctionCall *call)
{
    OidList lineage = {0};
    const ClassRow *class = call_find(call, CLASS_BY_OID, call_oid(call, 0));
    if (class != NULL && (class->is_partition || has_partitions(class))) {
        for (Oid oid = class->oid; oid != INVALID_OID;
             oid = partition_tree_parent(call->backend, oid)) {
            oid_list_append(call->arena, &lineage, oid);
        }
    }
    return lineage;
}

static Value call_partition_root(const FunctionCall *call)
{
    OidList lineage = list_lineage(call);
    return lineage.count == 0 ? value_null() : value_from_integer(lineage.items[lineage.count - 1]);
}

static const NamedType ANCESTOR_COLUMNS[] = {{OUTPUT_COLUMN("relid", TYPE_REGCLASS)}};

static void *list_ancestors(const FunctionCall *call)
{
    RowSet *set = row_set_create(call);
    OidList lineage = list_lineage(call);
    for (int i = 0; i < lineage.count; i++) {
        Value oid = value_from_integer(lineage.items[i]);
        row_set_add(set, &oid);
    }
    return set;
}

static const NamedType TREE_COLUMNS[] = {
    {OUTPUT_COLUMN("relid", TYPE_REGCLASS)},
    {OUTPUT_COLUMN("parentrelid", TYPE_REGCLASS)},
    {OUTPUT_COLUMN("isleaf", TYPE_BOOL)},
    {OUTPUT_COLUMN("level", TYPE_INT4)},
};

static void *list_tree(const FunctionCall *call)
{
    Backend *backend = call->backend;
    RowSet *set = row_set_create(call);
    Oid root = call_oid(call, 0);
    lock_relation(backend, root, LOCK_ACCESS_SHARE);
    if (list_lineage(call).count == 0) {
        return set;
    }
    OidList members = partition_tree_present_members(backend, call->arena, root, LOCK_ACCESS_SHARE);
    int *levels = ARENA_NEW_ARRAY(call->arena, int, members.count);
    NumberMap level_of = {0};
    for (int i = 0; i < members.count; i++) {
        Oid member = members.items[i];
        Oid parent = partition_tree_parent(backend, member);
        const int *parent_level = number_map_get(&level_of, parent); /* Parents come first. */
        levels[i] = parent_level == NULL ? 0 : *parent_level + 1;
        number_map_add(call->arena, &level_of, member, &levels[i]);
        const ClassRow *class = catalog_get(backend, call->arena, key_oid(CLASS_BY_OID, member));
        Value row[] = {
            value_from_integer(member),
            oid_or_null(parent),
            value_from_boolean(!has_partitions(class)),
            value_from_integer(levels[i]),
        };
        row_set_add(set, row);
    }
    return set;
}

static const NamedType TYPE_COLUMNS[] = {
    {OUTPUT_COLUMN("oid", TYPE_OID)},          {OUTPUT_COLUMN("typname", TYPE_TEXT)},
    {OUTPUT_COLUMN("typnamespace", TYPE_OID)}, {OUTPUT_COLUMN("typowner", TYPE_OID)},
    {OUTPUT_COLUMN("typlen", TYPE_INT2)},      {OUTPUT_COLUMN("typtype", TYPE_CHAR)},
    {OUTPUT_COLUMN("typelem", TYPE_OID)},      {OUTPUT_COLUMN("typarray", TYPE_OID)},
    {OUTPUT_COLUMN("typstorage", TYPE_CHAR)},  {OUTPUT_COLUMN("typcollation", TYPE_OID)},
};

/* The storage that PostgreSQL declares for the type. Here every value is stored plain. */
static const char *declared_storage(TypeId type)
{
    if (type == TYPE_NUMERIC) {
        return "m";
    }
    return type_wire_length(type) < 0 ? "x" : "p";
}

static void add_type(RowSet *set, TypeId type, const char *name, TypeId scalar)
{
    enum {
        DEFAULT_COLLATION = 100
    };
    bool is_text = type_category(scalar) == CATEGORY_STRING && scalar != TYPE_CHAR;
    Value row[] = {
        value_from_integer(type),
        value_from_string(name),
        value_from_integer(CATALOG_SCHEMA),
        value_from_integer(BOOTSTRAP_SUPERUSER),
        value_from_integer(type_wire_length(type)),
        value_from_string(type == TYPE_VOID || type == TYPE_UNKNOWN ? "p" : "b"),
        value_from_integer(type_element_of(type)),
        value_from_integer(type_array_of(type)),
        value_from_string(declared_storage(type)),
        value_from_integer(is_text ? DEFAULT_COLLATION : INVALID_OID),
    };
    row_set_add(set, row);
}

static void *list_types(const FunctionCall *call)
{
    RowSet *set = row_set_create(call);
    for (int i = 0; type_built_in(i) != TYPE_INVALID; i++) {
        TypeId type = type_built_in(i);
        const char *name = type_short_name(type);
        add_type(set, type, name, type);
        if (type_array_of(type) != TYPE_INVALID) {
            add_type(set, type_array_of(type), arena_format(call->arena, "_%s", name), type);
        }
    }
    return set;
}

/* NULL if it has gone. An index's file is safe from TRUNCATE and DROP while its table is locked. */
static Value size_of(const FunctionCall *call, Oid relation)
{
    Backend *backend = call->backend;
    const IndexRow *index = call_find(call, INDEX_BY_OID, relation);
    Oid guard = index == NULL ? relation : index->table;
    lock_relation(backend, guard, LOCK_ACCESS_SHARE);

    Value size = value_null();
    const ClassRow *class = call_find(call, CLASS_BY_OID, relation);
    if (class != NULL) {
        int64_t blocks = class->file == INVALID_FILE ? 0 : file_block_count(backend, class->file);
        size = value_from_integer(blocks * PAGE_BYTES);
    }
    lock_release_relation(backend, guard, LOCK_ACCESS_SHARE);
    return size;
}

static Value call_relation_size(const FunctionCall *call)
{
    return size_of(call, call_oid(call, 0));
}

static Value call_total_relation_size(const FunctionCall *call)
{
    Value total = call_relation_size(call);
    List indexes = call_list(call, INDEX_BY_TABLE, call_oid(call, 0));
    list_for_each (const IndexRow, index, &indexes) {
        total.integer += size_of(call, index->oid).integer;
    }
    return total;
}

/* Every name means the one database. */
static Value call_database_size(const FunctionCall *call)
{
    int64_t total = 0;
    List relations = catalog_list(call->backend, call->arena, (CatalogKey){.index = CLASS_BY_OID});
    list_for_each (const ClassRow, relation, &relations) {
        backend_check_interrupts(call->backend);
        total += size_of(call, relation->oid).integer;
    }
    return value_from_integer(total);
}

/* The first unit in which the size, rounded, is below ten of the next unit. */
static Value size_in_words(Arena *arena, int64_t bytes)
{
    static const char *const UNITS[] = {"bytes", "kB", "MB", "GB", "TB", "PB"};
    uint64_t magnitude = bytes < 0 ? -(uint64_t)bytes : (uint64_t)bytes;
    uint64_t amount = magnitude;
    int unit = 0;
    while (amount >= 10 * UINT64_C(1024) && unit < ARRAY_LENGTH(UNITS) - 1) {
        unit++;
        amount = ((magnitude >> (10 * unit - 1)) + 1) / 2;
    }
    return value_from_string(
        arena_format(arena, "%s%" PRIu64 " %s", bytes < 0 ? "-" : "", amount, UNITS[unit]));
}

static Value call_size_pretty(const FunctionCall *call)
{
    return size_in_words(call->arena, call->arguments[0].integer);
}

/* A sum of sizes is a numeric. */
static Value call_numeric_size_pretty(const FunctionCall *call)
{
    Decimal size = decimal_from_value(call->arguments[0]);
    if (size.scale != 0 || size.coefficient != (int64_t)size.coefficient) {
        error_unsupported(call->backend, "pg_size_pretty of a number that is no bigint");
    }
    return size_in_words(call->arena, (int64_t)size.coefficient);
}

const Function OBJECT_FUNCTIONS[] = {
    {"to_regclass", TYPE_REGCLASS, {TYPE_TEXT}, STABLE(call_to_regclass)},
    {"format_type",
     TYPE_TEXT,
     {TYPE_OID, TYPE_INT4},
     STABLE(call_format_type),
     .accepts_null = true},
    {"pg_get_userbyid", TYPE_TEXT, {TYPE_OID}, STABLE(call_get_userbyid)},
    {"pg_table_is_visible", TYPE_BOOL, {TYPE_OID}, STABLE(call_table_is_visible)},
    {"pg_type_is_visible", TYPE_BOOL, {TYPE_OID}, STABLE(call_type_is_visible)},
    {"pg_relation_is_publishable", TYPE_BOOL, {TYPE_REGCLASS}, STABLE(call_is_publishable)},
    {"shobj_description", TYPE_TEXT, {TYPE_OID, TYPE_TEXT}, STABLE(call_description)},
    {"obj_description", TYPE_TEXT, {TYPE_OID}, STABLE(call_description)},
    {"obj_description", TYPE_TEXT, {TYPE_OID, TYPE_TEXT}, STABLE(call_description)},
    {"col_description", TYPE_TEXT, {TYPE_OID, TYPE_INT4}, STABLE(call_description)},
    {"pg_partition_root", TYPE_REGCLASS, {TYPE_REGCLASS}, STABLE(call_partition_root)},
    {"pg_partition_ancestors",
     TYPE_REGCLASS,
     {TYPE_REGCLASS},
     ROWS_FROM(list_ancestors, ANCESTOR_COLUMNS)},
    {"pg_partition_tree", TYPE_VOID, {TYPE_REGCLASS}, ROWS_FROM(list_tree, TREE_COLUMNS)},
    {"execlab_built_in_types", TYPE_VOID, {0}, ROWS_FROM(list_types, TYPE_COLUMNS)},
    {"pg_relation_size, pg_table_size", TYPE_INT8, {TYPE_REGCLASS}, VOLATILE(call_relation_size)},
    {"pg_total_relation_size", TYPE_INT8, {TYPE_REGCLASS}, VOLATILE(call_total_relation_size)},
    {"pg_database_size", TYPE_INT8, {TYPE_TEXT}, VOLATILE(call_database_size)},
    {"pg_size_pretty", TYPE_TEXT, {TYPE_INT8}, .call = call_size_pretty},
    {"pg_size_pretty", TYPE_TEXT, {TYPE_NUMERIC}, .call = call_numeric_size_pretty},
    {0},
};
