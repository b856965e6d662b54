/* hash.h: the hash that places rows in hash partitions. In PostgreSQL: hashfn.c. */
#pragma once

#include "engine/types/value.h"

/* Of a value's flat bytes. */
uint64_t hash_flat_value(Value value, uint64_t seed);

/* Of a value's `integer`. Equal numbers hash alike whatever their width. */
uint64_t hash_integer_value(Value value, uint64_t seed);
