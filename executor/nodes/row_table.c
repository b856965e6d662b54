#include "executor/nodes/row_table.h"

enum {
    FIRST_BUCKET_COUNT = 16
};

typedef struct KeyGroup {
    struct KeyGroup *next_in_bucket;
    uint64_t hash;
    List rows;
    Value keys[];
} KeyGroup;

typedef struct KeyType {
    TypeId id;
    Comparator comparator; /* With the stored key on the left. */
} KeyType;

struct RowTable {
    Arena *arena;
    int key_count;
    const KeyType *stored_types;
    const KeyType *sought_types;
    KeyGroup **buckets;
    size_t bucket_count;
    size_t group_count;
};

static const KeyType *describe_keys(Arena *arena, const List *stored_keys, const List *keys)
{
    KeyType *types = ARENA_NEW_ARRAY(arena, KeyType, keys->count);
    for (int i = 0; i < keys->count; i++) {
        const Expression *stored = stored_keys->items[i];
        const Expression *key = keys->items[i];
        types[i] = (KeyType){key->type.id, type_comparator(stored->type.id, key->type.id)};
    }
    return types;
}

RowTable *row_table_create(Arena *arena, const List *stored_keys, const List *sought_keys)
{
    RowTable *table = ARENA_NEW(arena, RowTable);
    table->arena = arena;
    table->key_count = stored_keys->count;
    table->stored_types = describe_keys(arena, stored_keys, stored_keys);
    table->sought_types = describe_keys(arena, stored_keys, sought_keys);
    table->bucket_count = FIRST_BUCKET_COUNT;
    table->buckets = ARENA_NEW_ARRAY(arena, KeyGroup *, FIRST_BUCKET_COUNT);
    return table;
}

static uint64_t hash_keys(const RowTable *table, const KeyType *types, const Value *keys)
{
    uint64_t hash = 0;
    for (int i = 0; i < table->key_count; i++) {
        hash = hash * 31 + (keys[i].is_null ? 0 : type_hash(types[i].id, keys[i], 0));
    }
    return hash;
}

static bool has_keys(const RowTable *table, const KeyGroup *group, const KeyType *types,
                     const Value *keys)
{
    for (int i = 0; i < table->key_count; i++) {
        if (group->keys[i].is_null != keys[i].is_null) {
            return false;
        }
        if (!keys[i].is_null && types[i].comparator(group->keys[i], keys[i]) != 0) {
            return false;
        }
    }
    return true;
}

static KeyGroup **bucket_for(const RowTable *table, uint64_t hash)
{
    return &table->buckets[hash & (table->bucket_count - 1)];
}

static KeyGroup *find_group(const RowTable *table, uint64_t hash, const KeyType *types,
                            const Value *keys)
{
    KeyGroup *group = *bucket_for(table, hash);
    while (group != NULL && (group->hash != hash || !has_keys(table, group, types, keys))) {
        group = group->next_in_bucket;
    }
    return group;
}

static void link_group(RowTable *table, KeyGroup *group)
{
    KeyGroup **bucket = bucket_for(table, group->hash);
    group->next_in_bucket = *bucket;
    *bucket = group;
}

static void grow(RowTable *table)
{
    KeyGroup **old_buckets = table->buckets;
    size_t old_count = table->bucket_count;
    table->bucket_count *= 4;
    table->buckets = ARENA_NEW_ARRAY(table->arena, KeyGroup *, table->bucket_count);
    for (size_t i = 0; i < old_count; i++) {
        while (old_buckets[i] != NULL) {
            KeyGroup *group = old_buckets[i];
            old_buckets[i] = group->next_in_bucket;
            link_group(table, group);
        }
    }
}

List *row_table_enter(RowTable *table, const Value *keys)
{
    uint64_t hash = hash_keys(table, table->stored_types, keys);
    KeyGroup *group = find_group(table, hash, table->stored_types, keys);
    if (group != NULL) {
        return &group->rows;
    }

    if (table->group_count++ == table->bucket_count) {
        grow(table);
    }
    group =
        arena_allocate_zeroed(table->arena, sizeof(KeyGroup) + table->key_count * sizeof(Value));
    group->hash = hash;
    for (int i = 0; i < table->key_count; i++) {
        group->keys[i] = value_copy(table->arena, keys[i]);
    }
    link_group(table, group);
    return &group->rows;
}

const List *row_table_find(const RowTable *table, const Value *keys)
{
    uint64_t hash = hash_keys(table, table->sought_types, keys);
    const KeyGroup *group = find_group(table, hash, table->sought_types, keys);
    return group == NULL ? NULL : &group->rows;
}
