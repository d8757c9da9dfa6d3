/* A quick hash of bytes, for tables and seeded numbers. It is not stable, so nothing stores it. */
#ifndef WLS_BASE_HASH_H
#define WLS_BASE_HASH_H

#include <stdint.h>
#include <string.h>

/* The two halves of a 128-bit product, folded: each bit of either word reaches most of the result.
 * The constants are the fractions of the golden ratio and of pi, and keep a word of 0 from hiding
 * the other. */
static inline uint64_t wls_mix_words(uint64_t a, uint64_t b)
{
    __uint128_t product = (__uint128_t)(a ^ 0x9e3779b97f4a7c15u) * (b ^ 0x243f6a8885a308d3u);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t wls_word_at(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Sixteen bytes at a time, the last sixteen overlapping. */
static inline uint64_t wls_hash(const void *data, size_t size)
{
    const uint8_t *bytes = data;
    uint64_t hash = 0;
    if (size < 8) {
        for (size_t i = 0; i < size; i++)
            hash = hash << 8 | bytes[i];
        return wls_mix_words(wls_mix_words(hash, size), 0);
    }
    const uint8_t *end = bytes + size, *last = size < 16 ? bytes : end - 16;
    for (; bytes < last; bytes += 16)
        hash = wls_mix_words(hash ^ wls_word_at(bytes), wls_word_at(bytes + 8));
    return wls_mix_words(wls_mix_words(hash ^ wls_word_at(last), wls_word_at(end - 8)), size);
}

#endif
