/* relation.c: a connection's cache of relations. In PostgreSQL: relcache.c. */
#include "engine/catalog/relation.h"

#include "engine/catalog/bounds_cache.h"
#include "engine/catalog/caches.h"
#include "engine/catalog/computed_keys.h"
#include "engine/catalog/oid_hash.h"
#include "engine/catalog/relation_build.h"

/*
 * An entry is one allocation: the indexes, this struct, the array of defaults and the names. The
 * indexes come first so that they lie next to the relation's first line, and a warm execution on
 * a leaf with one index reads two neighbouring cache lines.
 */
typedef struct CacheEntry {
    Relation relation;
    void *allocation;
    Arena *details; /* What few executions read, and the pins on its shapes. */
    UT_hash_handle hh;
    const Expression *defaults[];
} CacheEntry;

static_assert(offsetof(Relation, name) <= CACHE_LINE_SIZE, "the warm fields fit one cache line");

static const char *append_name(char **end, const char *name)
{
    char *start = *end;
    *end = stpcpy(start, name) + 1;
    return start;
}

static CacheEntry *pack_entry(Backend *backend, const Relation *built)
{
    size_t indexes_size = built->index_count * sizeof(Index);
    size_t entry_offset = (indexes_size + CACHE_LINE_SIZE - 1) / CACHE_LINE_SIZE * CACHE_LINE_SIZE;
    size_t defaults_size = built->shape->column_count * sizeof(const Expression *);
    size_t names_offset = entry_offset + sizeof(CacheEntry) + defaults_size;
    size_t size = names_offset + strlen(built->name) + 1;
    for (int i = 0; i < built->index_count; i++) {
        size += strlen(built->indexes[i].name) + 1;
    }

    char *allocation = caches_allocate(backend, size);
    Index *indexes = (Index *)allocation;
    CacheEntry *entry = (CacheEntry *)(allocation + entry_offset);
    char *names = allocation + names_offset;
    for (int i = 0; i < built->index_count; i++) {
        indexes[i] = built->indexes[i];
        indexes[i].name = append_name(&names, built->indexes[i].name);
    }
    entry->allocation = allocation;
    entry->relation = *built;
    entry->relation.indexes = indexes;
    entry->relation.defaults = memcpy(entry->defaults, built->defaults, defaults_size);
    entry->relation.name = append_name(&names, built->name);
    return entry;
}

OUT_OF_LINE static CacheEntry *load_entry(Backend *backend, Oid oid)
{
    Arena *scratch = arena_create_child(backend->arena);
    Arena *details = arena_create_child(scratch);
    UNUSED uint64_t received = backend->catalog->invalidations_received;
    const Relation *built = relation_build(backend, scratch, oid, details);
    assert(backend->catalog->invalidations_received == received);
    CacheEntry *entry = NULL;
    if (built != NULL) {
        entry = pack_entry(backend, built);
        entry->details = details;
        arena_keep(details);
        HASH_ADD(hh, backend->catalog->relations, relation.oid, sizeof(Oid), entry);
    }
    arena_destroy(scratch);
    return entry;
}

static CacheEntry *find_entry(const Backend *backend, Oid oid)
{
    CacheEntry *entry;
    HASH_FIND(hh, backend->catalog->relations, &oid, sizeof(Oid), entry);
    return entry;
}

/* NULL if there is no such relation. Unless pinned, it lasts until the next invalidation. */
static const Relation *current_relation(Backend *backend, Oid oid)
{
    CacheEntry *entry = find_entry(backend, oid);
    if (entry == NULL) {
        entry = load_entry(backend, oid);
    }
    return entry == NULL ? NULL : &entry->relation;
}

static void free_if_unused(CacheEntry *entry)
{
    if (entry->relation.is_stale && entry->relation.pin_count == 0) {
        arena_destroy(entry->details);
        free(entry->allocation);
    }
}

static void unpin(void *resource)
{
    CacheEntry *entry = resource;
    assert(entry->relation.pin_count > 0);
    entry->relation.pin_count--;
    free_if_unused(entry);
}

void relation_prefetch(const Relation *relation)
{
    __builtin_prefetch(relation);
    __builtin_prefetch((const char *)relation - CACHE_LINE_SIZE);
}

void relation_pin(const Relation *relation, Arena *owner)
{
    CacheEntry *entry = (CacheEntry *)relation;
    arena_on_reset(owner, unpin, entry);
    entry->relation.pin_count++;
}

void relation_set_listener(Backend *backend, RelationListener listener)
{
    backend->catalog->listener = listener;
}

static void forget_entry(Backend *backend, CacheEntry *entry)
{
    HASH_DEL(backend->catalog->relations, entry);
    entry->relation.is_stale = true;
    free_if_unused(entry);
}

void relation_forget(Backend *backend, Oid oid)
{
    CacheEntry *entry = find_entry(backend, oid);
    if (entry != NULL) {
        forget_entry(backend, entry);
    }
}

void relation_forget_all(Backend *backend)
{
    while (backend->catalog->relations != NULL) {
        forget_entry(backend, backend->catalog->relations);
    }
}

const Relation *relation_try_open(Backend *backend, Arena *owner, Oid oid, LockMode mode)
{
    if (mode != LOCK_NONE) {
        lock_relation(backend, oid, mode);
    }
    assert(lock_is_held(backend, oid));
    const Relation *relation = current_relation(backend, oid);
    if (relation != NULL) {
        assert(!relation->is_stale);
        relation_pin(relation, owner);
        relation_note_use(backend, relation);
    }
    return relation;
}

void relation_note_use(Backend *backend, const Relation *relation)
{
    if (UNLIKELY(relation->is_temporary)) {
        backend->catalog->used_temporary = true;
    }
}

bool relation_take_temporary_use(Backend *backend)
{
    bool was_used = backend->catalog->used_temporary;
    backend->catalog->used_temporary = false;
    return was_used;
}

const Relation *relation_open(Backend *backend, Arena *owner, Oid oid, LockMode mode)
{
    const Relation *relation = relation_try_open(backend, owner, oid, mode);
    if (relation == NULL) {
        error_raise(backend, SQLSTATE_INTERNAL_ERROR, "could not open relation with OID %u", oid);
    }
    return relation;
}

static void unpin_bounds(void *resource)
{
    partition_bounds_unpin(resource);
}

const PartitionBounds *relation_bounds(Backend *backend, Arena *owner, const Relation *parent)
{
    PartitionBounds *bounds = bounds_cache_get(backend, parent);
    arena_on_reset(owner, unpin_bounds, bounds);
    partition_bounds_pin(bounds);
    return bounds;
}

const char *relation_kind_name(RelationKind kind)
{
    if (relation_kind_is_index(kind)) {
        return "index";
    }
    if (kind == RELATION_VIEW) {
        return "view";
    }
    return kind == RELATION_SEQUENCE ? "sequence" : "table";
}

void relation_raise_wrong_kind(Backend *backend, const char *name, RelationKind kind)
{
    static const char *const PLURALS[] = {
        [RELATION_TABLE] = "tables",       [RELATION_PARTITIONED_TABLE] = "partitioned tables",
        [RELATION_INDEX] = "indexes",      [RELATION_PARTITIONED_INDEX] = "partitioned indexes",
        [RELATION_SEQUENCE] = "sequences", [RELATION_VIEW] = "views",
    };
    Arena *arena = backend->arena;
    ErrorReport report = {
        .sqlstate = SQLSTATE_WRONG_OBJECT_TYPE,
        .message = arena_format(arena, "cannot open relation \"%s\"", name),
        .detail = arena_format(arena, "This operation is not supported for %s.", PLURALS[kind]),
    };
    error_raise_report(backend, &report);
}

int relation_find_column(const Relation *relation, const char *name)
{
    const TableShape *shape = relation->shape;
    for (int i = 0; i < shape->column_count; i++) {
        if (!shape->columns[i].is_dropped && strcmp(shape->columns[i].name, name) == 0) {
            return i;
        }
    }
    return -1;
}

/* Most partitions have their parent's order, so the same place is tried first. */
static int find_namesake(const Relation *relation, const Relation *other, int other_column)
{
    const char *name = other->shape->columns[other_column].name;
    if (other_column < relation->shape->column_count) {
        const Column *same_place = &relation->shape->columns[other_column];
        if (!same_place->is_dropped && strcmp(same_place->name, name) == 0) {
            return other_column;
        }
    }
    return relation_find_column(relation, name);
}

/* Dropped columns are still stored, so they too must be of one type. */
static bool columns_agree(const TableShape *left, const TableShape *right)
{
    if (left->column_count != right->column_count) {
        return false;
    }
    for (int i = 0; i < left->column_count; i++) {
        const Column *one = &left->columns[i];
        const Column *other = &right->columns[i];
        if (one->is_dropped != other->is_dropped || one->type.id != other->type.id ||
            (!one->is_dropped && strcmp(one->name, other->name) != 0)) {
            return false;
        }
    }
    return true;
}

OUT_OF_LINE static const int *map_by_name(Arena *arena, const Relation *from, const Relation *to)
{
    if (columns_agree(from->shape, to->shape)) {
        return NULL;
    }
    int *map = ARENA_NEW_ARRAY(arena, int, to->shape->column_count);
    for (int i = 0; i < to->shape->column_count; i++) {
        map[i] = to->shape->columns[i].is_dropped ? -1 : find_namesake(from, to, i);
    }
    return map;
}

const int *relation_column_map(Arena *arena, const Relation *from, const Relation *to)
{
    return from->shape == to->shape ? NULL : map_by_name(arena, from, to);
}

static bool routes_to(const PartitionBounds *bounds, const Value *key_values, Oid child)
{
    int position = bounds == NULL ? NO_PARTITION : partition_bounds_route(bounds, key_values);
    return position != NO_PARTITION && partition_bounds_oid(bounds, position) == child;
}

/* A partition keeps its bounds until its detach is finished. */
static bool key_belongs_in(Backend *backend, const Relation *parent, const Value *key_values,
                           Oid child)
{
    return routes_to(bounds_cache_get(backend, parent), key_values, child) ||
           routes_to(bounds_cache_get_departing(backend, parent), key_values, child);
}

OUT_OF_LINE static bool computed_key_belongs_in(Backend *backend, const Relation *ancestor,
                                                const Relation *partition, const Value *row,
                                                Oid child)
{
    Arena *scratch = arena_create_child(backend->arena);
    Value *own_row = ARENA_NEW_ARRAY(scratch, Value, ancestor->shape->column_count);
    for (int i = 0; i < ancestor->shape->column_count; i++) {
        int column = find_namesake(partition, ancestor, i);
        own_row[i] = column < 0 ? value_null() : row[column];
    }
    Value key_values[PARTITION_MAX_KEY_COLUMNS];
    computed_keys_evaluate(backend, scratch, ancestor->partition_key, own_row, key_values);
    bool belongs = key_belongs_in(backend, ancestor, key_values, child);
    arena_destroy(scratch);
    return belongs;
}

/* Whether `ancestor` would send a row of `partition` to its own partition `child`. */
static bool row_belongs_in(Backend *backend, const Relation *ancestor, const Relation *partition,
                           const Value *row, Oid child)
{
    const PartitionKey *key = ancestor->partition_key;
    if (UNLIKELY(key->expressions != NULL)) {
        return computed_key_belongs_in(backend, ancestor, partition, row, child);
    }
    Value key_values[PARTITION_MAX_KEY_COLUMNS];
    for (int i = 0; i < key->column_count; i++) {
        int column = find_namesake(partition, ancestor, key->columns[i]);
        if (column < 0) {
            return false;
        }
        key_values[i] = row[column];
    }
    return key_belongs_in(backend, ancestor, key_values, child);
}

/*
 * Asking each ancestor's current bounds covers a default partition too, whose constraint changes
 * with its siblings. The ancestors need no lock: whatever narrows a partition's range locks it.
 */
bool relation_partition_accepts(Backend *backend, const Relation *partition, const Value *row)
{
    const Relation *child = partition;
    while (child->parent != INVALID_OID) {
        const Relation *parent = current_relation(backend, child->parent);
        if (parent == NULL || !row_belongs_in(backend, parent, partition, row, child->oid)) {
            return false;
        }
        child = parent;
    }
    return true;
}
