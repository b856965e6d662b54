#include "engine/catalog/names.h"

#include "engine/catalog/cache_messages.h"
#include "engine/catalog/caches.h"
#include "engine/catalog/privileges.h"
#include "engine/transaction/invalidation.h"
#include "engine/types/quote.h"
#include "engine/types/scan.h"
#include "engine/types/text.h"

#include <uthash.h>

/* What a bare name found along the search path. */
typedef struct CachedName {
    uint64_t hash;
    Oid relation;
    UT_hash_handle hh;
    char name[];
} CachedName;

static CachedName *find_cached(const Backend *backend, uint64_t hash)
{
    CachedName *cached;
    HASH_FIND(hh, backend->catalog->names, &hash, sizeof(hash), cached);
    return cached;
}

void names_forget(Backend *backend, uint64_t name_hash)
{
    CachedName *cached = find_cached(backend, name_hash);
    if (cached != NULL) {
        HASH_DEL(backend->catalog->names, cached);
        free(cached);
    }
}

void names_forget_all(Backend *backend)
{
    while (backend->catalog->names != NULL) {
        names_forget(backend, backend->catalog->names->hash);
    }
    caches_notify(backend, INVALID_OID);
}

static void remember(Backend *backend, uint64_t hash, const char *name, Oid relation)
{
    size_t size = strlen(name) + 1;
    CachedName *cached = caches_allocate(backend, sizeof(CachedName) + size);
    cached->hash = hash;
    cached->relation = relation;
    memcpy(cached->name, name, size);
    HASH_ADD(hh, backend->catalog->names, hash, sizeof(hash), cached);
}

static Oid find_in_schema(Backend *backend, Oid schema, const char *name)
{
    const ClassRow *row =
        catalog_find(backend, backend->arena, key_oid_name(CLASS_BY_SCHEMA, schema, name));
    return row == NULL ? INVALID_OID : row->oid;
}

static Oid find_on_path(Backend *backend, const char *name)
{
    const OidList *schemas = schema_search_order(backend);
    uint64_t hash = cache_messages_hash_name(name);
    const CachedName *cached = find_cached(backend, hash);
    if (cached != NULL && strcmp(cached->name, name) == 0) {
        return cached->relation;
    }

    Oid relation = INVALID_OID;
    for (int i = 0; i < schemas->count && relation == INVALID_OID; i++) {
        relation = find_in_schema(backend, schemas->items[i], name);
    }
    if (relation != INVALID_OID && cached == NULL) {
        remember(backend, hash, name, relation);
    }
    return relation;
}

bool names_is_qualified(const RelationName *name)
{
    return name->schema != NULL && name->schema[0] != '\0';
}

static Oid resolve(Backend *backend, const RelationName *name, bool is_optional)
{
    if (!names_is_qualified(name)) {
        return find_on_path(backend, name->name);
    }
    Oid schema = schema_find(backend, name->schema, is_optional);
    if (schema == INVALID_OID) {
        return INVALID_OID;
    }
    privileges_check_schema(backend, schema, PRIVILEGE_USAGE);
    return find_in_schema(backend, schema, name->name);
}

static const char *as_written(Backend *backend, const RelationName *name)
{
    if (names_is_qualified(name)) {
        return arena_format(backend->arena, "%s.%s", name->schema, name->name);
    }
    return name->name;
}

_Noreturn static void raise_undefined(Backend *backend, const RelationName *name)
{
    error_raise_at(backend, name->location, SQLSTATE_UNDEFINED_TABLE,
                   "relation \"%s\" does not exist", as_written(backend, name));
}

static void vet(Backend *backend, const NameLookup *lookup, Oid relation)
{
    if (lookup->vet == NULL) {
        return;
    }
    const ClassRow *row = catalog_find(backend, backend->arena, key_oid(CLASS_BY_OID, relation));
    if (row != NULL) {
        lookup->vet(backend, row, lookup->context);
    }
}

static void lock(Backend *backend, const RelationName *name, const NameLookup *lookup, Oid relation)
{
    if (lookup->mode == LOCK_NONE) {
        return;
    }
    if (!lookup->never_waits) {
        lock_relation(backend, relation, lookup->mode);
    } else if (!lock_relation_without_wait(backend, relation, lookup->mode)) {
        error_raise(backend, SQLSTATE_LOCK_NOT_AVAILABLE,
                    "could not obtain lock on relation \"%s\"", as_written(backend, name));
    }
}

Oid names_find_relation(Backend *backend, const RelationName *name, const NameLookup *lookup)
{
    invalidation_accept(backend);
    Oid relation = resolve(backend, name, lookup->is_optional);
    while (relation != INVALID_OID) {
        uint64_t received = backend->catalog->invalidations_received;
        vet(backend, lookup, relation);
        lock(backend, name, lookup, relation);
        if (received == backend->catalog->invalidations_received) {
            return relation;
        }

        /* DDL got in before the lock. Vet again even if the name holds: the owner may be new. */
        Oid locked = relation;
        relation = resolve(backend, name, lookup->is_optional);
        if (relation == locked) {
            vet(backend, lookup, relation);
            return relation;
        }
        if (lookup->mode != LOCK_NONE) {
            lock_release_relation(backend, locked, lookup->mode);
        }
        backend_check_interrupts(backend);
    }
    if (!lookup->is_optional) {
        raise_undefined(backend, name);
    }
    return INVALID_OID;
}

Oid names_get_relation(Backend *backend, const RelationName *name, LockMode mode)
{
    Oid oid = names_find_relation(backend, name, &(NameLookup){.mode = mode, .is_optional = true});
    if (oid == INVALID_OID) {
        raise_undefined(backend, name);
    }
    return oid;
}

const Relation *names_open_relation(Backend *backend, Arena *owner, const RelationName *name,
                                    LockMode mode)
{
    Oid oid = names_get_relation(backend, name, mode);
    const Relation *relation = relation_open(backend, owner, oid, LOCK_NONE);
    if (relation->is_temporary && relation->schema != schema_temporary(backend)) {
        error_raise(backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "cannot access temporary tables of other sessions");
    }
    return relation;
}

bool names_is_visible(Backend *backend, const ClassRow *relation)
{
    return find_on_path(backend, relation->name) == relation->oid;
}

const char *names_format_qualified(Backend *backend, Arena *arena, const ClassRow *relation)
{
    const char *schema = relation->schema == schema_temporary(backend)
                             ? "pg_temp"
                             : schema_name(backend, arena, relation->schema);
    const char *name = quote_name(arena, relation->name);
    return schema == NULL ? name : arena_format(arena, "%s.%s", quote_name(arena, schema), name);
}

const char *names_format_relation(Backend *backend, Arena *arena, Oid relation)
{
    const ClassRow *row = catalog_find(backend, arena, key_oid(CLASS_BY_OID, relation));
    if (row == NULL) {
        return NULL;
    }
    if (names_is_visible(backend, row)) {
        return quote_name(arena, row->name);
    }
    return names_format_qualified(backend, arena, row);
}

ErrorSubject names_error_subject(Backend *backend, Oid schema, const char *table,
                                 const char *column, const char *constraint)
{
    return (ErrorSubject){schema_name(backend, backend->arena, schema), table, column, constraint};
}

/* Both return where the identifier ends, or NULL if there is none. */
static const char *read_quoted(const char *text, TextBuffer *name)
{
    for (const char *at = text + 1; *at != '\0'; at++) {
        if (*at == '"') {
            at++;
            if (*at != '"') {
                return at;
            }
        }
        text_buffer_append_character(name, *at);
    }
    return NULL;
}

static const char *read_bare(const char *text, char separator, TextBuffer *name)
{
    const char *at = text;
    for (; *at != '\0' && *at != separator && !ascii_is_space(*at); at++) {
        text_buffer_append_character(name, ascii_to_lower(*at));
    }
    return at == text ? NULL : at;
}

/* In PostgreSQL: SplitIdentifierString. */
bool names_split(Arena *arena, const char *text, char separator, List *names)
{
    const char *at = text;
    scan_spaces(&at);
    if (*at == '\0') {
        return true;
    }
    for (;;) {
        TextBuffer name = text_buffer(arena);
        at = *at == '"' ? read_quoted(at, &name) : read_bare(at, separator, &name);
        if (at == NULL) {
            return false;
        }
        if (name.length >= NAME_SIZE) { /* Cut it as the parser does, between characters. */
            name.data[text_valid_length(name.data, NAME_SIZE - 1)] = '\0';
        }
        list_append(arena, names, name.data);
        scan_spaces(&at);
        if (!scan_character(&at, separator)) {
            return *at == '\0';
        }
        scan_spaces(&at);
    }
}

RelationName names_parse(Backend *backend, Arena *arena, const char *text)
{
    List parts = {0};
    if (!names_split(arena, text, '.', &parts) || parts.count == 0) {
        error_raise(backend, SQLSTATE_INVALID_NAME, "invalid name syntax");
    }
    if (parts.count == 3) {
        error_unsupported(backend, "a database in a relation's name");
    }
    if (parts.count > 3) {
        error_raise(backend, SQLSTATE_SYNTAX_ERROR,
                    "improper relation name (too many dotted names): %s", text);
    }
    return (RelationName){
        .schema = parts.count == 2 ? parts.items[0] : NULL,
        .name = parts.items[parts.count - 1],
        .location = -1,
    };
}
