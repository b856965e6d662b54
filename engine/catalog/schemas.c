/* schemas.c: schemas, the search path and the temporary schema. In PostgreSQL: namespace.c. */
#include "engine/catalog/names.h"

#include "engine/catalog/caches.h"
#include "engine/catalog/privileges.h"
#include "engine/catalog/roles.h"

static const char TEMPORARY_ALIAS[] = "pg_temp";

/* The meaning of search_path for one role. */
typedef struct SearchPath {
    const char *setting; /* NULL once forgotten. A new value always has a new address. */
    Oid role;
    OidList named;
    OidList searched;        /* With the temporary schema and pg_catalog, if they were not named. */
    bool starts_temporary;   /* The first usable name is pg_temp, which may not exist yet. */
    Oid last_made_temporary; /* Its making may have rolled back. */
    Arena *arena;
} SearchPath;

void schema_attach(Backend *backend)
{
    SearchPath *path = ARENA_NEW(backend->connection_arena, SearchPath);
    path->arena = arena_create_child(backend->connection_arena);
    backend->catalog->search_path = path;
}

void schema_forget_search_path(Backend *backend)
{
    backend->catalog->search_path->setting = NULL;
}

const char *schema_name(Backend *backend, Arena *arena, Oid schema)
{
    const NamespaceRow *row = catalog_find(backend, arena, key_oid(NAMESPACE_BY_OID, schema));
    return row == NULL ? NULL : row->name;
}

Oid schema_temporary(Backend *backend)
{
    Oid schema = backend->catalog->search_path->last_made_temporary;
    bool exists = schema != INVALID_OID && schema_name(backend, backend->arena, schema) != NULL;
    return exists ? schema : INVALID_OID;
}

static Oid find_by_name(Backend *backend, const char *name)
{
    if (strcmp(name, TEMPORARY_ALIAS) == 0) {
        return schema_temporary(backend);
    }
    const NamespaceRow *row =
        catalog_find(backend, backend->arena, key_name(NAMESPACE_BY_NAME, name));
    return row == NULL ? INVALID_OID : row->oid;
}

Oid schema_find(Backend *backend, const char *name, bool is_optional)
{
    Oid schema = find_by_name(backend, name);
    if (schema == INVALID_OID && !is_optional) {
        error_raise(backend, SQLSTATE_INVALID_SCHEMA_NAME, "schema \"%s\" does not exist", name);
    }
    return schema;
}

static Oid find_usable(Backend *backend, const char *name)
{
    if (strcmp(name, "$user") == 0) {
        name = role_name(backend, backend->arena, backend->settings.role);
    }
    Oid schema = name == NULL ? INVALID_OID : find_by_name(backend, name);
    bool is_usable = schema != INVALID_OID &&
                     (privileges_held_on_schema(backend, schema) & PRIVILEGE_USAGE) != 0;
    return is_usable ? schema : INVALID_OID;
}

static void add_once(Arena *arena, OidList *list, Oid schema)
{
    if (schema != INVALID_OID && !oid_list_contains(list, schema)) {
        oid_list_append(arena, list, schema);
    }
}

static void resolve_path(Backend *backend, SearchPath *path)
{
    List names = {0};
    if (!names_split(backend->arena, backend->settings.search_path, ',', &names)) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "invalid value for parameter \"search_path\": \"%s\"",
                    backend->settings.search_path);
    }
    list_for_each (const char, name, &names) {
        if (path->named.count == 0 && strcmp(name, TEMPORARY_ALIAS) == 0) {
            path->starts_temporary = true;
        }
        add_once(path->arena, &path->named, find_usable(backend, name));
    }

    Oid implicit[] = {schema_temporary(backend), CATALOG_SCHEMA};
    for (int i = 0; i < ARRAY_LENGTH(implicit); i++) {
        if (!oid_list_contains(&path->named, implicit[i])) {
            add_once(path->arena, &path->searched, implicit[i]);
        }
    }
    for (int i = 0; i < path->named.count; i++) {
        add_once(path->arena, &path->searched, path->named.items[i]);
    }
}

static bool lists_are_equal(const OidList *left, const OidList *right)
{
    return left->count == right->count &&
           memcmp(left->items, right->items, left->count * sizeof(Oid)) == 0;
}

static void refresh_path(Backend *backend, SearchPath *path)
{
    SearchPath fresh = {
        .setting = backend->settings.search_path,
        .role = backend->settings.role,
        .last_made_temporary = path->last_made_temporary,
        .arena = backend->arena,
    };
    resolve_path(backend, &fresh);

    /* Before the first time no name has been looked up, so nothing can depend on the path. */
    if (path->searched.count > 0 && !lists_are_equal(&path->searched, &fresh.searched)) {
        names_forget_all(backend);
    }
    Arena *arena = path->arena;
    arena_reset(arena);
    *path = fresh;
    path->arena = arena;
    path->named.items = arena_copy(arena, fresh.named.items, fresh.named.count * sizeof(Oid));
    path->searched.items =
        arena_copy(arena, fresh.searched.items, fresh.searched.count * sizeof(Oid));
}

static const SearchPath *current_path(Backend *backend)
{
    SearchPath *path = backend->catalog->search_path;
    if (UNLIKELY(path->setting != backend->settings.search_path ||
                 path->role != backend->settings.role)) {
        refresh_path(backend, path);
    }
    return path;
}

const OidList *schema_search_path(Backend *backend)
{
    return &current_path(backend)->named;
}

const OidList *schema_search_order(Backend *backend)
{
    return &current_path(backend)->searched;
}

/* It is named after its OID, so that it never meets what another connection left behind. */
static Oid make_temporary(Backend *backend)
{
    Oid existing = schema_temporary(backend);
    if (existing != INVALID_OID) {
        return existing;
    }
    NamespaceRow row = {.oid = catalog_new_oid(backend), .owner = BOOTSTRAP_SUPERUSER};
    row.name = arena_format(backend->arena, "%s%u", TEMPORARY_SCHEMA_PREFIX, row.oid);
    backend->catalog->search_path->last_made_temporary = row.oid;
    catalog_insert(backend, PG_NAMESPACE, &row);
    return row.oid;
}

static Oid choose_for_creation(Backend *backend, const RelationName *name, Persistence persistence)
{
    if (names_is_qualified(name)) {
        if (strcmp(name->schema, TEMPORARY_ALIAS) == 0) {
            return make_temporary(backend);
        }
        Oid schema = find_by_name(backend, name->schema);
        if (schema == INVALID_OID) {
            error_raise_at(backend, name->location, SQLSTATE_INVALID_SCHEMA_NAME,
                           "schema \"%s\" does not exist", name->schema);
        }
        return schema;
    }
    const SearchPath *path = current_path(backend);
    if (persistence == PERSISTENCE_TEMPORARY || path->starts_temporary) {
        return make_temporary(backend);
    }
    if (path->named.count == 0) {
        error_raise_at(backend, name->location, SQLSTATE_INVALID_SCHEMA_NAME,
                       "no schema has been selected to create in");
    }
    return path->named.items[0];
}

Oid schema_for_creation(Backend *backend, const RelationName *name, Persistence *persistence)
{
    Oid schema;
    const char *found_name;
    do {
        backend_check_interrupts(backend);
        schema = choose_for_creation(backend, name, *persistence);
        lock_object(backend, schema, LOCK_ACCESS_SHARE);
        found_name = schema_name(backend, backend->arena, schema);
    } while (found_name == NULL); /* It was dropped while we waited. */

    privileges_check_schema(backend, schema, PRIVILEGE_CREATE);
    if (schema == CATALOG_SCHEMA) {
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                    "permission denied to create \"%s.%s\"", found_name, name->name);
    }
    if (schema == schema_temporary(backend)) {
        if (*persistence == PERSISTENCE_UNLOGGED) {
            error_raise_at(backend, name->location, SQLSTATE_INVALID_TABLE_DEFINITION,
                           "only temporary relations may be created in temporary schemas");
        }
        *persistence = PERSISTENCE_TEMPORARY;
    } else if (schema_name_is_temporary(found_name)) {
        error_raise_at(backend, name->location, SQLSTATE_INVALID_TABLE_DEFINITION,
                       "cannot create relations in temporary schemas of other sessions");
    } else if (*persistence == PERSISTENCE_TEMPORARY) {
        error_raise_at(backend, name->location, SQLSTATE_INVALID_TABLE_DEFINITION,
                       "cannot create temporary relation in non-temporary schema");
    }
    return schema;
}

OidList schema_list_temporary(Backend *backend, Arena *arena)
{
    OidList schemas = {0};
    List rows = catalog_list(backend, backend->arena, (CatalogKey){.index = NAMESPACE_BY_OID});
    list_for_each (const NamespaceRow, row, &rows) {
        if (schema_name_is_temporary(row->name)) {
            oid_list_append(arena, &schemas, row->oid);
        }
    }
    return schemas;
}
