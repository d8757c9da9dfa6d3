/* LDS is made of banks, each 4 bytes wide, and consecutive words lie in consecutive banks. An
 * access runs in phases, each for a fixed group of lanes. A phase takes as many clocks as the most
 * distinct words that it needs from one bank. Lanes that name the same word share it, but in an
 * atomic. */
#include "timing/lds_banks.h"

enum {
    MOST_BANKS = 64,
    MOST_PHASES = 4,     /* in 32 lanes */
    MOST_WORDS = 32 * 4, /* of a phase */
};

typedef enum direction {
    READS = 1,
    WRITES = 2,
    EITHER = READS | WRITES,
} direction;

typedef struct phasing {
    wls_families families;
    direction applies_to;
    uint8_t most_bytes; /* of a lane, at one address */
    uint8_t banks;
    uint32_t phases[MOST_PHASES]; /* masks of lanes 0 to 31; those from 32 repeat them */
} phasing;

/* clang-format off */
#define ALL_32 {0xffffffff}
#define BY_16 {0x0000ffff, 0xffff0000}
#define BY_8 {0x000000ff, 0x0000ff00, 0x00ff0000, 0xff000000}
/* Lanes 0-3 with 20-23, 4-7 with 16-19, 8-11 with 28-31, and 12-15 with 24-27. */
#define CROSSED_8 {0x00f0000f, 0x000f00f0, 0xf0000f00, 0x0f00f000}
/* Lanes 0-3, 12-15 and 20-27; then the rest. */
#define CROSSED_16 {0x0ff0f00f, 0xf00f0ff0}

/* The first row that fits counts. */
static const phasing phasings[] = {
    /* Up to gfx942, from the dh_comms library's analysis of conflicts. Assumed for the others. */
    {WLS_ALL_FAMILIES & ~WLS_GFX1250, EITHER, 4, 32, ALL_32},
    /* Measured in HazyResearch/HipKittens. Assumed for the transposing reads. */
    {WLS_GFX950, READS, 8, 64, ALL_32},
    {WLS_GFX950, READS, 12, 32, CROSSED_8},
    {WLS_GFX950, READS, 16, 64, CROSSED_16},
    /* Assumed: twice the banks of RDNA. */
    {WLS_GFX1250, EITHER, 8, 64, ALL_32},
    {WLS_GFX1250, EITHER, 16, 64, BY_16},
    /* dh_comms, and Composable Kernel's page on bank conflicts. Assumed for RDNA. */
    {WLS_ALL_FAMILIES, EITHER, 8, 32, BY_16},
    {WLS_GCN, READS, 16, 32, CROSSED_8},
    {WLS_ALL_FAMILIES, EITHER, UINT8_MAX, 32, BY_8},
};
/* clang-format on */

static const phasing *phasing_of(const wls_target *target, const wls_operation *operation)
{
    direction way = wls_has(operation, WLS_STORES) ? WRITES : READS;
    const phasing *row = phasings;
    while (!wls_target_in(target, row->families) || !(row->applies_to & way) ||
           operation->access_bytes > row->most_bytes)
        row++;
    return row;
}

static uint32_t words_of(const wls_operation *operation)
{
    return WLS_MIN((operation->access_bytes + 3u) / 4, 4);
}

static uint32_t clocks_of_phase(const wls_operation *operation, uint32_t banks,
                                const uint32_t *addresses, uint32_t lanes)
{
    /* The distinct words so far, as a list for each bank; entries count from 1. */
    uint32_t words[MOST_WORDS + 1];
    uint8_t next[MOST_WORDS + 1], first[MOST_BANKS] = {0}, depth[MOST_BANKS] = {0};
    uint32_t count = 0, deepest = 0, width = words_of(operation);
    for (; lanes; lanes &= lanes - 1) {
        for (uint32_t i = 0; i < width; i++) {
            uint32_t word = addresses[__builtin_ctz(lanes)] / 4 + i, bank = word % banks;
            uint8_t same = wls_has(operation, WLS_IS_ATOMIC) ? 0 : first[bank];
            while (same && words[same] != word)
                same = next[same];
            if (same)
                continue;
            words[++count] = word;
            next[count] = first[bank];
            first[bank] = (uint8_t)count;
            depth[bank]++;
            deepest = WLS_MAX(deepest, depth[bank]);
        }
    }
    return deepest;
}

wls_bank_map wls_map_lds_banks(const wls_target *target, const wls_operation *operation,
                               const uint32_t *addresses, uint64_t lanes)
{
    const phasing *row = phasing_of(target, operation);
    wls_bank_map map = {.banks = row->banks,
                        .words = (uint8_t)words_of(operation),
                        .is_atomic = wls_has(operation, WLS_IS_ATOMIC)};
    memcpy(map.addresses, addresses, target->wave_size * sizeof *addresses);
    for (unsigned first = 0; first < target->wave_size; first += 32) {
        for (unsigned phase = 0; phase < MOST_PHASES; phase++) {
            uint32_t members = row->phases[phase] & (uint32_t)(lanes >> first);
            if (!members)
                continue;
            map.phase_lanes[map.phase_count] = (uint64_t)members << first;
            map.phase_clocks[map.phase_count++] =
                (uint8_t)clocks_of_phase(operation, row->banks, addresses + first, members);
        }
    }
    return map;
}
