/*
 * chain_table.h: a hash table that never shrinks and is scanned slot by slot. In PostgreSQL:
 * dynahash.c. Those two traits are what the lock tables and the pending-sync table are studied for.
 */
#pragma once

#include "engine/base/arena.h"

/* Neighbouring values of `id` get neighbouring slots. */
typedef struct ChainKey {
    uint64_t id;
    uint64_t qualifier;
} ChainKey;

/* The first member of each entry's own struct. */
typedef struct ChainEntry {
    ChainKey key;
    struct ChainEntry *next_in_slot;
} ChainEntry;

typedef struct ChainTable {
    ChainEntry **slots;
    size_t slot_count; /* A power of two, and at least entry_count. */
    size_t entry_count;
    size_t entry_size;
    ChainEntry *spare; /* Removed entries, for reuse. */
    Arena *arena;
} ChainTable;

ChainTable chain_table_create(Arena *arena, size_t entry_size);

/* NULL if there is none. */
void *chain_table_find(const ChainTable *table, ChainKey key);

/* The key must be new. The caller fills in the rest of the entry, which never moves. */
void *chain_table_add(ChainTable *table, ChainKey key);
void chain_table_remove(ChainTable *table, ChainEntry *entry);

/* A scan may remove the entry that it was just given, but nothing may be added while it lasts. */
typedef struct ChainScan {
    const ChainTable *table;
    size_t slots_visited;
    ChainEntry *upcoming;
} ChainScan;

/* Start with `ChainScan scan = {.table = table}`. NULL at the end. */
static inline void *chain_table_next(ChainScan *scan)
{
    while (scan->upcoming == NULL) {
        if (scan->slots_visited == scan->table->slot_count) {
            return NULL;
        }
        scan->upcoming = scan->table->slots[scan->slots_visited++];
    }
    ChainEntry *entry = scan->upcoming;
    scan->upcoming = entry->next_in_slot;
    return entry;
}
