/* list.h: growing arrays of pointers and of OIDs, in an arena. A zeroed list is empty. */
#pragma once

#include "engine/base/arena.h"

typedef struct List {
    void **items;
    int count;
    int capacity;
} List;

void list_append(Arena *arena, List *list, const void *item);
void list_append_all(Arena *arena, List *list, const List *others);

/* list_for_each (const Index, index, &indexes) { ... } also visits items appended meanwhile. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define list_for_each(Type, item, list)                                                            \
    for (Type * item, *item##_position = NULL;                                                     \
         (intptr_t)item##_position < (list)->count &&                                              \
         (item = (list)->items[(intptr_t)item##_position], true);                                  \
         item##_position = (void *)((intptr_t)item##_position + 1))
// NOLINTEND(bugprone-macro-parentheses)

/* Whether a C array of `count` strings holds `name`. */
bool name_is_among(const char *name, const char *const *names, int count);

typedef struct OidList {
    Oid *items;
    int count;
    int capacity;
} OidList;

void oid_list_append(Arena *arena, OidList *list, Oid oid);

/* A linear search. */
bool oid_list_contains(const OidList *list, Oid oid);

/* Sorts the list and removes duplicates, which oid_list_search needs. */
void oid_list_sort(OidList *list);
bool oid_list_search(const OidList *sorted, Oid oid);
