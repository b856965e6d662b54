/* random.h: seeded random numbers, by Steele, Lea and Flood's SplitMix64. */
#pragma once

#include <stdint.h>

static inline uint64_t random_next(uint64_t *state)
{
    uint64_t mixed = *state += UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94D049BB133111EB);
    return mixed ^ (mixed >> 31);
}

/* From 0 up to but not including 1. */
static inline double random_fraction(uint64_t *state)
{
    return (double)(random_next(state) >> 11) * 0x1p-53;
}

/* A seed of its own for each `stream` under one seed. */
static inline uint64_t random_derive(uint64_t seed, uint64_t stream)
{
    uint64_t state = random_next(&seed) ^ stream;
    return random_next(&state);
}
