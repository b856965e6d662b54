/* hash.c: PostgreSQL's variant of Jenkins's lookup3. In PostgreSQL: hash_bytes_extended. */
#include "engine/types/methods.h"

#include <endian.h>

enum {
    BLOCK_SIZE = 12
};

typedef struct HashState {
    uint32_t a;
    uint32_t b;
    uint32_t c;
} HashState;

static inline uint32_t rotate_left(uint32_t word, int bits)
{
    return word << bits | word >> (32 - bits);
}

static inline void mix_step(uint32_t *x, uint32_t *y, uint32_t z, int bits)
{
    *x = (*x - *y) ^ rotate_left(*y, bits);
    *y += z;
}

static inline void mix(HashState *state)
{
    mix_step(&state->a, &state->c, state->b, 4);
    mix_step(&state->b, &state->a, state->c, 6);
    mix_step(&state->c, &state->b, state->a, 8);
    mix_step(&state->a, &state->c, state->b, 16);
    mix_step(&state->b, &state->a, state->c, 19);
    mix_step(&state->c, &state->b, state->a, 4);
}

static inline void finish_step(uint32_t *x, uint32_t y, int bits)
{
    *x = (*x ^ y) - rotate_left(y, bits);
}

static inline uint64_t finish(HashState *state)
{
    finish_step(&state->c, state->b, 14);
    finish_step(&state->a, state->c, 11);
    finish_step(&state->b, state->a, 25);
    finish_step(&state->c, state->b, 16);
    finish_step(&state->a, state->c, 4);
    finish_step(&state->b, state->a, 14);
    finish_step(&state->c, state->b, 24);
    return (uint64_t)state->b << 32 | state->c;
}

static inline HashState start(uint32_t length, uint64_t seed)
{
    uint32_t initial = 0x9e3779b9U + 3923095U + length;
    HashState state = {initial, initial, initial};
    if (seed != 0) {
        state.a += (uint32_t)(seed >> 32);
        state.b += (uint32_t)seed;
        mix(&state);
    }
    return state;
}

static void add_block(HashState *state, const char *bytes, size_t length)
{
    uint32_t words[3] = {0};
    memcpy(words, bytes, length);
    state->a += le32toh(words[0]);
    state->b += le32toh(words[1]);
    state->c += le32toh(words[2]) << (length < BLOCK_SIZE ? 8 : 0);
}

uint64_t hash_flat_value(Value value, uint64_t seed)
{
    HashState state = start(value.length, seed);
    size_t done = 0;
    for (; value.length - done >= BLOCK_SIZE; done += BLOCK_SIZE) {
        add_block(&state, value.bytes + done, BLOCK_SIZE);
        mix(&state);
    }
    add_block(&state, value.bytes + done, value.length - done);
    return finish(&state);
}

uint64_t hash_integer_value(Value value, uint64_t seed)
{
    uint32_t high = (uint32_t)((uint64_t)value.integer >> 32);
    HashState state = start(sizeof(uint32_t), seed);
    state.a += (uint32_t)value.integer ^ (value.integer < 0 ? ~high : high);
    return finish(&state);
}
