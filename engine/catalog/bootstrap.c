/*
 * bootstrap.c: starting the catalog, and adding what it lacks. In PostgreSQL: initdb's bootstrap.
 *
 * A new database lacks everything. One of an older format lacks the last system tables, and the
 * descriptions of some last columns. Either is completed by one ordinary transaction that changes
 * no existing row, so a crash keeps all of that work or none, and the next start does the rest.
 */
#include "engine/catalog/bootstrap.h"

#include "engine/catalog/cache_receiver.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/enum_types.h"
#include "engine/catalog/names.h"
#include "engine/catalog/privileges.h"
#include "engine/catalog/roles.h"
#include "engine/catalog/shapes.h"
#include "engine/catalog/system_schema.h"
#include "engine/storage/file.h"
#include "engine/transaction/transaction.h"

enum {
    FIRST_TABLE_FILE = 1,
    FIRST_INDEX_FILE = 101,
    FIRST_INDEX_OID = 9100,

    /* TRUNCATE may update a whole page's rows at once, and one that stays needs no index entry. */
    CLASS_FILL_FACTOR = 45,
};

static Heap describe_heap(Arena *arena, SystemTable table)
{
    const Field *fields = SYSTEM_TABLES[table].fields;
    assert(fields[SYSTEM_MAX_FIELDS - 1].name == NULL);
    RowLayout *layout = shapes_new_row(arena, SYSTEM_MAX_FIELDS);
    layout->column_count = 0;
    for (const Field *field = fields; field->name != NULL; field++) {
        TypeId type = system_field_type(field);
        layout->columns[layout->column_count++] =
            (ColumnLayout){.type = type, .width = type_width(type), .missing = value_null()};
    }
    return (Heap){
        .file = FIRST_TABLE_FILE + table,
        .fill_factor = table == PG_CLASS ? CLASS_FILL_FACTOR : DEFAULT_FILL_FACTOR,
        .layout = layout,
    };
}

static ColumnList find_key_columns(Arena *arena, const IndexSchema *index)
{
    const TableSchema *table = &SYSTEM_TABLES[index->table];
    int *numbers = ARENA_NEW_ARRAY(arena, int, CATALOG_MAX_KEY_COLUMNS);
    int count = 0;
    for (; count < CATALOG_MAX_KEY_COLUMNS && index->columns[count] != NULL; count++) {
        while (strcmp(table->fields[numbers[count]].name, index->columns[count]) != 0) {
            numbers[count]++;
        }
    }
    return (ColumnList){.numbers = numbers, .count = count};
}

static Btree describe_tree(Arena *arena, const SharedCatalog *catalog, SystemIndex index)
{
    const IndexSchema *definition = &SYSTEM_INDEXES[index];
    ColumnList columns = find_key_columns(arena, definition);
    const RowLayout *row = catalog->heaps[definition->table].layout;
    return (Btree){
        .file = FIRST_INDEX_FILE + index,
        .key =
            shapes_new_key(arena, row, columns.numbers, columns.count, NULL, definition->is_unique),
    };
}

static Oid find_regclass(Backend *backend, const char *text)
{
    RelationName name = names_parse(backend, backend->arena, text);
    return names_get_relation(backend, &name, LOCK_NONE);
}

void catalog_start(Backend *boot)
{
    static const ObjectNames REGCLASS = {
        .find = find_regclass,
        .describe = names_format_relation,
    };
    Engine *engine = boot->engine;
    SharedCatalog *catalog = ARENA_NEW(engine->arena, SharedCatalog);
    for (SystemTable table = 0; table < SYSTEM_TABLE_COUNT; table++) {
        catalog->heaps[table] = describe_heap(engine->arena, table);
    }
    for (SystemIndex index = 0; index < SYSTEM_INDEX_COUNT; index++) {
        catalog->trees[index] = describe_tree(engine->arena, catalog, index);
    }
    engine->catalog = catalog;
    engine->relation_names = &REGCLASS;
    engine->enum_labels = &enum_types_labels;
    catalog_attach(boot);
}

static void add_class(Backend *boot, Oid oid, const char *name, RelationKind kind, FileNumber file)
{
    ClassRow row = {
        .oid = oid,
        .name = name,
        .schema = CATALOG_SCHEMA,
        .owner = BOOTSTRAP_SUPERUSER,
        .kind = kind,
        .persistence = PERSISTENCE_PERMANENT,
        .file = file,
    };
    catalog_insert(boot, PG_CLASS, &row);
}

static void grant_to_public(Backend *boot, Oid object, bool is_schema, Privilege privilege)
{
    GrantTarget target = {object, BOOTSTRAP_SUPERUSER, NO_COLUMN, is_schema};
    privileges_grant(boot, &target, PUBLIC_ROLE, privilege);
}

/* The system tables describe themselves, so that SELECT and VACUUM treat them as any other. */
static void complete_table(Backend *boot, SystemTable table)
{
    const TableSchema *definition = &SYSTEM_TABLES[table];
    List described = catalog_list(boot, boot->arena, key_oid(ATTRIBUTE_BY_TABLE, definition->oid));
    if (described.count == 0) {
        add_class(boot, definition->oid, definition->name, RELATION_TABLE,
                  FIRST_TABLE_FILE + table);
        grant_to_public(boot, definition->oid, false, PRIVILEGE_SELECT);
    }
    for (int i = described.count; definition->fields[i].name != NULL; i++) {
        AttributeRow column = {
            .table = definition->oid,
            .number = i,
            .name = definition->fields[i].name,
            .type = type_plain(system_field_type(&definition->fields[i])),
        };
        catalog_insert(boot, PG_ATTRIBUTE, &column);
    }
}

static void complete_index(Backend *boot, SystemIndex index)
{
    if (catalog_find(boot, boot->arena, key_oid(INDEX_BY_OID, FIRST_INDEX_OID + index)) != NULL) {
        return;
    }
    const IndexSchema *definition = &SYSTEM_INDEXES[index];
    IndexRow row = {
        .oid = FIRST_INDEX_OID + index,
        .table = SYSTEM_TABLES[definition->table].oid,
        .is_unique = definition->is_unique,
        .is_valid = true,
        .columns = find_key_columns(boot->arena, definition),
    };
    add_class(boot, row.oid, definition->name, RELATION_INDEX, FIRST_INDEX_FILE + index);
    catalog_insert(boot, PG_INDEX, &row);
}

static void add_schema(Backend *boot, Oid oid, const char *name)
{
    NamespaceRow row = {.oid = oid, .name = name, .owner = BOOTSTRAP_SUPERUSER};
    catalog_insert(boot, PG_NAMESPACE, &row);
    grant_to_public(boot, oid, true, PRIVILEGE_USAGE);
}

static void complete_file(Backend *boot, FileNumber file)
{
    if (!file_exists(boot, file)) {
        transaction_create_file(boot, file);
    }
}

void catalog_open(Backend *boot)
{
    bool is_new = !file_exists(boot, FIRST_TABLE_FILE + PG_CLASS);
    for (SystemTable table = 0; table < SYSTEM_TABLE_COUNT; table++) {
        complete_file(boot, FIRST_TABLE_FILE + table);
    }
    for (SystemIndex index = 0; index < SYSTEM_INDEX_COUNT; index++) {
        complete_file(boot, FIRST_INDEX_FILE + index);
    }

    for (SystemTable table = 0; table < SYSTEM_TABLE_COUNT; table++) {
        complete_table(boot, table);
    }
    for (SystemIndex index = 0; index < SYSTEM_INDEX_COUNT; index++) {
        complete_index(boot, index);
    }
    if (is_new) {
        role_create_superuser(boot, BOOTSTRAP_SUPERUSER, "postgres");
        add_schema(boot, CATALOG_SCHEMA, "pg_catalog");
        add_schema(boot, PUBLIC_SCHEMA, "public");
    }
    boot->session_role = BOOTSTRAP_SUPERUSER;
    settings_change_role(boot, BOOTSTRAP_SUPERUSER, true, SCOPE_DEFAULT);
}
