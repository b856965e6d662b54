/* number_map.h: a hash table from numbers to pointers that needs no malloc and no freeing. */
#pragma once

#include "engine/base/arena.h"

typedef struct NumberMapEntry {
    uint32_t key;
    void *value; /* NULL in an empty entry. */
} NumberMapEntry;

/* A zeroed map is empty. */
typedef struct NumberMap {
    NumberMapEntry *entries;
    uint32_t capacity;
    uint32_t count;
} NumberMap;

/* NULL if the key is absent. */
void *number_map_get(const NumberMap *map, uint32_t key);

/* The key must be absent, and the value not NULL. */
void number_map_add(Arena *arena, NumberMap *map, uint32_t key, void *value);

/* Sizes an empty map so that it holds `count` keys without growing. */
void number_map_reserve(Arena *arena, NumberMap *map, uint32_t count);

/* Calls `visit` with each value, in no particular order. */
void number_map_visit(const NumberMap *map, void (*visit)(void *value));
