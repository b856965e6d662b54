/*
 * fk_lookup.c: the strategies of execlab.fk_lookup. In PostgreSQL: heap_truncate_find_FKs, which
 * has only the first, since no index covers pg_constraint.confrelid there.
 */

#include "engine/base/injection.h"
#include "engine/base/number_map.h"
#include "engine/base/strategies.h"
#include "engine/catalog/catalog.h"
#include "executor/commands/maintenance/truncate.h"

/* As bloomfilter.c sizes a filter for any list that TRUNCATE could have. */
enum {
    BLOOM_BYTES = 1024 * 1024,
    BLOOM_HASH_COUNT = 10,
};

typedef struct Lookup {
    Backend *backend;
    Arena *arena;
    OidList targets;     /* The given tables, and then ancestors that keys were declared on. */
    OidList referencing; /* The result so far, with repeats. */
    OidList parent_keys; /* Of the keys that were found and are copies. */
    uint8_t *bloom;      /* If set, it holds the targets. */
} Lookup;

static const ConstraintRow *next_row(Lookup *lookup, CatalogScan *scan)
{
    backend_check_interrupts(lookup->backend);
    const ConstraintRow *row = catalog_scan_next(scan);
    if (row != NULL) {
        backend_count(lookup->backend, COUNTER_CONSTRAINT_ROWS_READ, 1);
    }
    return row;
}

static void note_key(Lookup *lookup, const ConstraintRow *key)
{
    oid_list_append(lookup->arena, &lookup->referencing, key->table);
    if (key->parent != INVALID_OID) {
        oid_list_append(lookup->arena, &lookup->parent_keys, key->parent);
    }
}

/* Two halves of one hash stand for many hashes. */
static uint32_t bloom_bit(uint64_t hash, uint32_t round)
{
    return ((uint32_t)hash + round * (uint32_t)(hash >> 32)) % (BLOOM_BYTES * 8U);
}

static void build_bloom(Lookup *lookup)
{
    lookup->bloom = arena_allocate_zeroed(lookup->arena, BLOOM_BYTES);
    for (int i = 0; i < lookup->targets.count; i++) {
        uint64_t hash = type_hash(TYPE_OID, value_from_integer(lookup->targets.items[i]), 0);
        for (uint32_t round = 0; round < BLOOM_HASH_COUNT; round++) {
            uint32_t bit = bloom_bit(hash, round);
            lookup->bloom[bit / 8] |= 1U << (bit % 8);
        }
    }
}

static bool bloom_lacks(const uint8_t *bloom, Oid table)
{
    uint64_t hash = type_hash(TYPE_OID, value_from_integer(table), 0);
    for (uint32_t round = 0; round < BLOOM_HASH_COUNT; round++) {
        uint32_t bit = bloom_bit(hash, round);
        if ((bloom[bit / 8] & 1U << (bit % 8)) == 0) {
            return true;
        }
    }
    return false;
}

/* Searches the list from its start for each key, as list_member_oid does. */
static void filter_rows(Lookup *lookup, CatalogScan *scan)
{
    for (const ConstraintRow *row; (row = next_row(lookup, scan)) != NULL;) {
        if (row->kind != CONSTRAINT_FOREIGN_KEY ||
            (lookup->bloom != NULL && bloom_lacks(lookup->bloom, row->referenced_table))) {
            continue;
        }
        if (oid_list_contains(&lookup->targets, row->referenced_table)) {
            note_key(lookup, row);
        }
    }
}

static void find_by_seqscan(Lookup *lookup)
{
    filter_rows(lookup, catalog_scan_table(lookup->backend, lookup->arena, PG_CONSTRAINT));
}

/* Also reads every key to a table that was created between the oldest target and the newest. */
static void find_by_range(Lookup *lookup)
{
    Oid lowest = UINT32_MAX;
    Oid highest = INVALID_OID;
    for (int i = 0; i < lookup->targets.count; i++) {
        Oid table = lookup->targets.items[i];
        lowest = table < lowest ? table : lowest;
        highest = table > highest ? table : highest;
    }
    filter_rows(lookup, catalog_scan_range(lookup->backend, lookup->arena, CONSTRAINT_BY_REFERENCED,
                                           lowest, highest));
}

static void find_by_bloom_range(Lookup *lookup)
{
    build_bloom(lookup);
    find_by_range(lookup);
}

/* Reads every foreign key, though no other constraint. */
static void find_by_bloom_all(Lookup *lookup)
{
    build_bloom(lookup);
    filter_rows(lookup, catalog_scan_range(lookup->backend, lookup->arena, CONSTRAINT_BY_REFERENCED,
                                           INVALID_OID + 1, UINT32_MAX));
}

static void find_by_probe(Lookup *lookup)
{
    Arena *scan_arena = arena_create_nested(lookup->arena);
    for (int i = 0; i < lookup->targets.count; i++) {
        CatalogKey key = key_oid(CONSTRAINT_BY_REFERENCED, lookup->targets.items[i]);
        CatalogScan *scan = catalog_scan_key(lookup->backend, scan_arena, key);
        for (const ConstraintRow *row; (row = next_row(lookup, scan)) != NULL;) {
            note_key(lookup, row);
        }
        arena_reset(scan_arena);
    }
}

static void find_keys(Lookup *lookup)
{
    switch (strategy_fk_lookup(&lookup->backend->settings)) {
    case FK_LOOKUP_SEQSCAN:
        find_by_seqscan(lookup);
        break;
    case FK_LOOKUP_RANGE:
        find_by_range(lookup);
        break;
    case FK_LOOKUP_BLOOM_RANGE:
        find_by_bloom_range(lookup);
        break;
    case FK_LOOKUP_BLOOM_ALL:
        find_by_bloom_all(lookup);
        break;
    case FK_LOOKUP_PROBE:
        find_by_probe(lookup);
        break;
    }
}

/*
 * A key to a partition names only the top of the referencing side. That side's partitions show up
 * under the table that the key was declared on, so climb to it. Returns whether a target was added.
 */
static bool add_declared_targets(Lookup *lookup)
{
    int known_count = lookup->targets.count;
    NumberMap visited = {0};
    Arena *scan_arena = arena_create_nested(lookup->arena);
    for (int i = 0; i < lookup->parent_keys.count; i++) {
        Oid oid = lookup->parent_keys.items[i];
        if (number_map_get(&visited, oid) != NULL) {
            continue;
        }
        number_map_add(lookup->arena, &visited, oid, lookup);
        arena_reset(scan_arena);
        CatalogKey by_oid = key_oid(CONSTRAINT_BY_OID, oid);
        const ConstraintRow *key =
            next_row(lookup, catalog_scan_key(lookup->backend, scan_arena, by_oid));
        if (key == NULL) {
            continue;
        }
        if (key->parent != INVALID_OID) {
            oid_list_append(lookup->arena, &lookup->parent_keys, key->parent);
        } else if (!oid_list_contains(&lookup->targets, key->referenced_table)) {
            oid_list_append(lookup->arena, &lookup->targets, key->referenced_table);
        }
    }
    arena_reset(scan_arena);
    lookup->parent_keys.count = 0;
    return lookup->targets.count > known_count;
}

OidList fk_lookup(Backend *backend, Arena *arena, const OidList *tables)
{
    Lookup lookup = {.backend = backend, .arena = arena_create_child(arena)};
    OidList given = {0};
    for (int i = 0; i < tables->count; i++) {
        oid_list_append(lookup.arena, &lookup.targets, tables->items[i]);
        oid_list_append(lookup.arena, &given, tables->items[i]);
    }
    do {
        find_keys(&lookup);
    } while (add_declared_targets(&lookup));

    OidList outside = {0};
    oid_list_sort(&lookup.referencing);
    if (lookup.referencing.count > 0) {
        oid_list_sort(&given);
    }
    for (int i = 0; i < lookup.referencing.count; i++) {
        if (!oid_list_search(&given, lookup.referencing.items[i])) {
            oid_list_append(arena, &outside, lookup.referencing.items[i]);
        }
    }
    arena_destroy(lookup.arena);
    injection_point(backend, INJECTION_AFTER_TRUNCATE_LOOKUP);
    return outside;
}
