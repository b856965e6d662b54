#include "bench/pgbench/scatter.h"

#include "bench/base/random.h"

#include <math.h>

enum {
    PERMUTATION_ROUNDS = 4
};

double scatter_exponential(uint64_t *state, double parameter)
{
    return -log1p(random_fraction(state) * expm1(-parameter)) / parameter;
}

/* Box and Muller's method, drawing again outside the range. */
double scatter_gaussian(uint64_t *state, double parameter)
{
    for (;;) {
        double radius = sqrt(-2 * log1p(-random_fraction(state)));
        double normal = radius * sin(2 * M_PI * random_fraction(state));
        if (fabs(normal) < parameter) {
            return (normal + parameter) / (2 * parameter);
        }
    }
}

/* The area under x^-parameter from 1 to `end`. */
static double area_up_to(double end, double parameter)
{
    return (1 - pow(end, 1 - parameter)) / (parameter - 1);
}

/*
 * Rank 1 has a strip of area 1, and each other the area under the curve between it and the rank
 * before. That is a little more than its due, so the excess is rejected.
 */
double scatter_zipfian(uint64_t *state, double count, double parameter)
{
    for (;;) {
        double area = random_fraction(state) * (1 + area_up_to(count, parameter)) - 1;
        if (area <= 0) {
            return 1;
        }
        double place = pow(1 - area * (parameter - 1), 1 / (1 - parameter));
        double rank = fmin(ceil(place), count);
        if (random_fraction(state) < pow(place / rank, parameter)) {
            return rank;
        }
    }
}

/* Appleby's MurmurHash64A, of eight bytes. */
uint64_t scatter_murmur2(uint64_t value, uint64_t seed)
{
    const uint64_t multiplier = UINT64_C(0xC6A4A7935BD1E995);
    const int shift = 47;
    uint64_t block = value * multiplier;
    block = (block ^ (block >> shift)) * multiplier;
    uint64_t hash = (seed ^ (sizeof(value) * multiplier) ^ block) * multiplier;
    hash = (hash ^ (hash >> shift)) * multiplier;
    return hash ^ (hash >> shift);
}

uint64_t scatter_fnv1a(uint64_t value, uint64_t seed)
{
    uint64_t hash = UINT64_C(0xCBF29CE484222325) ^ seed;
    for (int shift = 0; shift < 64; shift += 8) {
        hash = (hash ^ ((value >> shift) & 0xFF)) * UINT64_C(0x100000001B3);
    }
    return hash;
}

/* Each step is one-to-one below a power of two. Repeating them until the value fits keeps that. */
uint64_t scatter_permute(uint64_t value, uint64_t size, uint64_t seed)
{
    int bits = 64 - __builtin_clzll(size);
    uint64_t mask = UINT64_MAX >> (64 - bits);
    do {
        uint64_t state = seed;
        for (int round = 0; round < PERMUTATION_ROUNDS; round++) {
            uint64_t multiplier = random_next(&state) | 1;
            value = (value * multiplier + random_next(&state)) & mask;
            value ^= value >> (bits / 2 + 1);
        }
    } while (value >= size);
    return value;
}
