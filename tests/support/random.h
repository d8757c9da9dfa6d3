/* A seeded generator (SplitMix64), so that property tests repeat exactly. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <assert.h>
#include <stdint.h>

static inline uint64_t random_next(uint64_t *seed)
{
    uint64_t mixed = *seed += 0x9e3779b97f4a7c15u;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9u;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebu;
    return mixed ^ (mixed >> 31);
}

static inline uint32_t random_below(uint64_t *seed, uint32_t bound)
{
    assert(bound > 0);
    return (uint32_t)(random_next(seed) % bound);
}

/* One of the strings. */
#define ONE_OF(seed, ...)                                                                          \
    (((const char *[]){                                                                            \
        __VA_ARGS__})[random_below(seed, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))])

#endif
