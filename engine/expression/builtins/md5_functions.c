/* md5_functions.c: md5(), which scripts use to make filler text. It follows RFC 1321. */
#include "engine/expression/builtins/builtins.h"

#include "engine/types/text.h"

#include <endian.h>
#include <math.h>

enum {
    BLOCK_SIZE = 64,
    STEP_COUNT = 64
};

/* What one step adds from the three other words of the state, and from the block. */
static uint32_t step_input(int step, uint32_t b, uint32_t c, uint32_t d, const uint32_t *words)
{
    switch (step / 16) {
    case 0:
        return ((b & c) | (~b & d)) + le32toh(words[step]);
    case 1:
        return ((d & b) | (~d & c)) + le32toh(words[(5 * step + 1) % 16]);
    case 2:
        return (b ^ c ^ d) + le32toh(words[(3 * step + 5) % 16]);
    default:
        return (c ^ (b | ~d)) + le32toh(words[7 * step % 16]);
    }
}

static void add_block(uint32_t state[4], const uint32_t *words)
{
    static const int ROTATIONS[4][4] = {
        {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    uint32_t a = state[0];
    uint32_t b = state[1];
    uint32_t c = state[2];
    uint32_t d = state[3];
    for (int step = 0; step < STEP_COUNT; step++) {
        uint32_t constant = (uint32_t)(fabs(sin(step + 1)) * 0x1p32);
        uint32_t sum = a + constant + step_input(step, b, c, d, words);
        int bits = ROTATIONS[step / 16][step % 4];
        a = d;
        d = c;
        c = b;
        b += sum << bits | sum >> (32 - bits);
    }
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
}

static Value md5(const FunctionCall *call)
{
    Value text = call->arguments[0];
    uint64_t bit_count = htole64((uint64_t)text.length * 8);
    size_t size = ((text.length + sizeof bit_count) / BLOCK_SIZE + 1) * BLOCK_SIZE;
    uint8_t *padded = arena_allocate_zeroed(call->arena, size);
    memcpy(padded, text.bytes, text.length);
    padded[text.length] = 0x80;
    memcpy(padded + size - sizeof bit_count, &bit_count, sizeof bit_count);

    uint32_t state[] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    for (size_t done = 0; done < size; done += BLOCK_SIZE) {
        add_block(state, (const uint32_t *)(padded + done));
    }
    TextBuffer digest = text_buffer(call->arena);
    for (int i = 0; i < ARRAY_LENGTH(state); i++) {
        text_buffer_format(&digest, "%08x", __builtin_bswap32(state[i]));
    }
    return text_from_buffer(&digest);
}

static const Function FUNCTIONS[] = {
    {"md5", TYPE_TEXT, {TYPE_TEXT}, .call = md5},
};

const FunctionSet md5_functions = {FUNCTIONS, ARRAY_LENGTH(FUNCTIONS)};
