/* scatter.h: pgbench's ways to choose and to scatter keys, as its manual defines them. */
#pragma once

#include <stdint.h>

/* Fractions from 0 up to but not including 1. */
double scatter_exponential(uint64_t *state, double parameter);
double scatter_gaussian(uint64_t *state, double parameter);

/* A rank from 1 to `count`, drawn in proportion to rank^-parameter. The parameter is above 1. */
double scatter_zipfian(uint64_t *state, double count, double parameter);

/* These give the same values as in pgbench. */
uint64_t scatter_murmur2(uint64_t value, uint64_t seed);
uint64_t scatter_fnv1a(uint64_t value, uint64_t seed);

/* A permutation of 0 up to `size` for each seed, though not the one that pgbench picks. */
uint64_t scatter_permute(uint64_t value, uint64_t size, uint64_t seed);
