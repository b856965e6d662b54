/* bitset.h: a set of small non-negative numbers, in an arena. A zeroed set is empty. */
#pragma once

#include "engine/base/arena.h"

typedef struct Bitset {
    uint64_t *words;
    int word_count;
} Bitset;

void bitset_add(Arena *arena, Bitset *set, int member);
void bitset_add_all(Arena *arena, Bitset *set, const Bitset *others);
void bitset_remove_all(Bitset *set, const Bitset *others);
bool bitset_is_empty(const Bitset *set);
bool bitset_overlaps(const Bitset *left, const Bitset *right);
bool bitset_is_subset(const Bitset *part, const Bitset *whole);

/* The smallest member above `previous`, or -1. Start with -1. */
int bitset_next(const Bitset *set, int previous);

static inline bool bitset_contains(const Bitset *set, int member)
{
    return member / 64 < set->word_count && (set->words[member / 64] >> (member % 64) & 1) != 0;
}
