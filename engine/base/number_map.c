#include "engine/base/number_map.h"

enum {
    FIRST_CAPACITY = 4
};

/* The key's entry, or the empty one where it belongs. */
static NumberMapEntry *find_entry(const NumberMap *map, uint32_t key)
{
    uint32_t mask = map->capacity - 1;
    uint32_t hash = (uint32_t)((key * UINT64_C(0x9E3779B97F4A7C15)) >> 32);

    /* The smallest map fills from the front, so that its branches do not depend on the keys. */
    uint32_t place = map->capacity == FIRST_CAPACITY ? 0 : hash & mask;
    while (map->entries[place].value != NULL && map->entries[place].key != key) {
        place = (place + 1) & mask;
    }
    return &map->entries[place];
}

void *number_map_get(const NumberMap *map, uint32_t key)
{
    return map->count == 0 ? NULL : find_entry(map, key)->value;
}

static void grow(Arena *arena, NumberMap *map)
{
    NumberMap old = *map;
    uint32_t capacity = old.capacity == 0 ? FIRST_CAPACITY : old.capacity * 2;
    map->entries = ARENA_NEW_ARRAY(arena, NumberMapEntry, capacity);
    map->capacity = capacity;
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].value != NULL) {
            *find_entry(map, old.entries[i].key) = old.entries[i];
        }
    }
}

void number_map_add(Arena *arena, NumberMap *map, uint32_t key, void *value)
{
    if (map->count * 4 >= map->capacity * 3) {
        grow(arena, map);
    }
    *find_entry(map, key) = (NumberMapEntry){key, value};
    map->count++;
}

void number_map_reserve(Arena *arena, NumberMap *map, uint32_t count)
{
    assert(map->count == 0);
    map->capacity = FIRST_CAPACITY;
    while (count * 4 >= map->capacity * 3) {
        map->capacity *= 2;
    }
    map->entries = ARENA_NEW_ARRAY(arena, NumberMapEntry, map->capacity);
}

void number_map_visit(const NumberMap *map, void (*visit)(void *value))
{
    for (uint32_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].value != NULL) {
            visit(map->entries[i].value);
        }
    }
}
