#include "engine/base/list.h"

#include <stdlib.h>
#include <string.h>

void list_append(Arena *arena, List *list, const void *item)
{
    list->items =
        arena_grow_array(arena, list->items, list->count, &list->capacity, sizeof(void *));
    list->items[list->count++] = (void *)item;
}

void list_append_all(Arena *arena, List *list, const List *others)
{
    for (int i = 0; i < others->count; i++) {
        list_append(arena, list, others->items[i]);
    }
}

bool name_is_among(const char *name, const char *const *names, int count)
{
    for (int i = 0; i < count; i++) {
        if (strcmp(name, names[i]) == 0) {
            return true;
        }
    }
    return false;
}

void oid_list_append(Arena *arena, OidList *list, Oid oid)
{
    list->items = arena_grow_array(arena, list->items, list->count, &list->capacity, sizeof(Oid));
    list->items[list->count++] = oid;
}

bool oid_list_contains(const OidList *list, Oid oid)
{
    for (int i = 0; i < list->count; i++) {
        if (list->items[i] == oid) {
            return true;
        }
    }
    return false;
}

static int compare_oids(const void *left, const void *right)
{
    Oid left_oid = *(const Oid *)left;
    Oid right_oid = *(const Oid *)right;
    return (left_oid > right_oid) - (left_oid < right_oid);
}

void oid_list_sort(OidList *list)
{
    if (list->count < 2) {
        return;
    }
    qsort(list->items, list->count, sizeof(Oid), compare_oids);
    int kept = 1;
    for (int i = 1; i < list->count; i++) {
        if (list->items[i] != list->items[kept - 1]) {
            list->items[kept++] = list->items[i];
        }
    }
    list->count = kept;
}

bool oid_list_search(const OidList *sorted, Oid oid)
{
    return sorted->count > 0 &&
           bsearch(&oid, sorted->items, sorted->count, sizeof(Oid), compare_oids) != NULL;
}
