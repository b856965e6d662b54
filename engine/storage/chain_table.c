/* chain_table.c: a hash table that never shrinks. In PostgreSQL: dynahash.c. */
#include "engine/storage/chain_table.h"

enum {
    FIRST_SLOT_COUNT = 16
};

ChainTable chain_table_create(Arena *arena, size_t entry_size)
{
    return (ChainTable){
        .slots = ARENA_NEW_ARRAY(arena, ChainEntry *, FIRST_SLOT_COUNT),
        .slot_count = FIRST_SLOT_COUNT,
        .entry_size = entry_size,
        .arena = arena,
    };
}

static ChainEntry **slot_of(const ChainTable *table, ChainKey key)
{
    uint64_t offset = key.qualifier * UINT64_C(0x9E3779B97F4A7C15) >> 32;
    return &table->slots[(key.id + offset) & (table->slot_count - 1)];
}

void *chain_table_find(const ChainTable *table, ChainKey key)
{
    for (ChainEntry *entry = *slot_of(table, key); entry != NULL; entry = entry->next_in_slot) {
        if (entry->key.id == key.id && entry->key.qualifier == key.qualifier) {
            return entry;
        }
    }
    return NULL;
}

static void link_entry(ChainTable *table, ChainEntry *entry)
{
    ChainEntry **slot = slot_of(table, entry->key);
    entry->next_in_slot = *slot;
    *slot = entry;
}

OUT_OF_LINE static void add_spare_entry(ChainTable *table)
{
    if (table->entry_count == table->slot_count) {
        ChainTable old = *table;
        table->slots = ARENA_NEW_ARRAY(table->arena, ChainEntry *, 2 * old.slot_count);
        table->slot_count = 2 * old.slot_count;

        ChainScan scan = {.table = &old};
        for (ChainEntry *entry; (entry = chain_table_next(&scan)) != NULL;) {
            link_entry(table, entry);
        }
    }
    table->spare = arena_allocate_zeroed(table->arena, table->entry_size);
}

void *chain_table_add(ChainTable *table, ChainKey key)
{
    if (UNLIKELY(table->spare == NULL)) {
        add_spare_entry(table);
    }
    ChainEntry *entry = table->spare;
    table->spare = entry->next_in_slot;
    entry->key = key;
    link_entry(table, entry);
    table->entry_count++;
    return entry;
}

void chain_table_remove(ChainTable *table, ChainEntry *entry)
{
    ChainEntry **link = slot_of(table, entry->key);
    while (*link != entry) {
        link = &(*link)->next_in_slot;
    }
    *link = entry->next_in_slot;
    entry->next_in_slot = table->spare;
    table->spare = entry;
    table->entry_count--;
}
