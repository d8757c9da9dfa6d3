/* Bit sets, as plain arrays of 64-bit words. */
#ifndef WLS_BASE_BITS_H
#define WLS_BASE_BITS_H

#include "base/arena.h"

#define WLS_WORDS_FOR(bit_count) (((size_t)(bit_count) + 63) / 64)

static inline uint64_t *wls_new_bits(wls_arena *arena, size_t bit_count)
{
    return WLS_NEW_ARRAY(arena, uint64_t, WLS_WORDS_FOR(bit_count));
}

static inline bool wls_has_bit(const uint64_t *bits, size_t index)
{
    return bits[index / 64] >> (index % 64) & 1;
}

static inline void wls_set_bit(uint64_t *bits, size_t index)
{
    bits[index / 64] |= UINT64_C(1) << (index % 64);
}

static inline void wls_clear_bit(uint64_t *bits, size_t index)
{
    bits[index / 64] &= ~(UINT64_C(1) << (index % 64));
}

/* The first set bit at or after `from`, or WLS_NONE. */
static inline uint32_t wls_next_bit(const uint64_t *bits, uint32_t bit_count, uint32_t from)
{
    for (; from < bit_count; from = (from | 63) + 1) {
        uint64_t word = bits[from / 64] >> (from % 64);
        if (word)
            return from + (uint32_t)__builtin_ctzll(word);
    }
    return WLS_NONE;
}

#endif
