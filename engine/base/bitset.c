#include "engine/base/bitset.h"

#include <string.h>

static uint64_t word_at(const Bitset *set, int position)
{
    return position < set->word_count ? set->words[position] : 0;
}

static void make_room(Arena *arena, Bitset *set, int word_count)
{
    if (word_count <= set->word_count) {
        return;
    }
    int doubled = set->word_count * 2;
    Bitset grown = {.word_count = word_count > doubled ? word_count : doubled};
    grown.words = ARENA_NEW_ARRAY(arena, uint64_t, grown.word_count);
    if (set->word_count > 0) {
        memcpy(grown.words, set->words, set->word_count * sizeof(uint64_t));
    }
    *set = grown;
}

void bitset_add(Arena *arena, Bitset *set, int member)
{
    assert(member >= 0);
    make_room(arena, set, member / 64 + 1);
    set->words[member / 64] |= UINT64_C(1) << (member % 64);
}

void bitset_add_all(Arena *arena, Bitset *set, const Bitset *others)
{
    make_room(arena, set, others->word_count);
    for (int i = 0; i < others->word_count; i++) {
        set->words[i] |= others->words[i];
    }
}

void bitset_remove_all(Bitset *set, const Bitset *others)
{
    for (int i = 0; i < set->word_count; i++) {
        set->words[i] &= ~word_at(others, i);
    }
}

bool bitset_is_empty(const Bitset *set)
{
    return bitset_next(set, -1) < 0;
}

bool bitset_overlaps(const Bitset *left, const Bitset *right)
{
    for (int i = 0; i < left->word_count; i++) {
        if ((left->words[i] & word_at(right, i)) != 0) {
            return true;
        }
    }
    return false;
}

bool bitset_is_subset(const Bitset *part, const Bitset *whole)
{
    for (int i = 0; i < part->word_count; i++) {
        if ((part->words[i] & ~word_at(whole, i)) != 0) {
            return false;
        }
    }
    return true;
}

int bitset_next(const Bitset *set, int previous)
{
    int first = previous + 1;
    uint64_t wanted = UINT64_MAX << (first % 64);
    for (int i = first / 64; i < set->word_count; i++) {
        uint64_t word = set->words[i] & wanted;
        if (word != 0) {
            return i * 64 + __builtin_ctzll(word);
        }
        wanted = UINT64_MAX;
    }
    return -1;
}
