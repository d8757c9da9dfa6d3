/* A set of registers, with a bit for each. All zeros is empty. */
#ifndef WLS_ISA_REGISTER_SET_H
#define WLS_ISA_REGISTER_SET_H

#include "base/bits.h"
#include "isa/register.h"

typedef struct wls_register_set {
    uint64_t words[WLS_WORDS_FOR(WLS_REGISTER_COUNT)];
} wls_register_set;

/* Takes off the front of `rest`, which is not empty, the registers that share a word. Returns
 * their bits. */
static inline uint64_t wls_take_register_word(wls_registers *rest, unsigned *word)
{
    unsigned shift = rest->first % 64u, count = WLS_MIN(rest->count, 64 - shift);
    *word = rest->first / 64u;
    *rest = (wls_registers){(uint16_t)(rest->first + count), (uint16_t)(rest->count - count)};
    return UINT64_MAX >> (64 - count) << shift;
}

static inline void wls_add_registers(wls_register_set *set, wls_registers registers)
{
    for (unsigned word; registers.count;) {
        uint64_t bits = wls_take_register_word(&registers, &word);
        set->words[word] |= bits;
    }
}

static inline void wls_remove_registers(wls_register_set *set, wls_registers registers)
{
    for (unsigned word; registers.count;) {
        uint64_t bits = wls_take_register_word(&registers, &word);
        set->words[word] &= ~bits;
    }
}

static inline bool wls_has_any_register(const wls_register_set *set, wls_registers registers)
{
    if (registers.count == 1) /* as most operands are */
        return wls_has_bit(set->words, registers.first);
    for (unsigned word; registers.count;) {
        uint64_t bits = wls_take_register_word(&registers, &word);
        if (set->words[word] & bits)
            return true;
    }
    return false;
}

static inline bool wls_has_register(const wls_register_set *set, unsigned number)
{
    return wls_has_bit(set->words, number);
}

/* How many of these registers are in the set. */
static inline unsigned wls_count_registers(const wls_register_set *set, wls_registers registers)
{
    unsigned count = 0;
    for (unsigned word; registers.count;) {
        uint64_t bits = wls_take_register_word(&registers, &word);
        count += (unsigned)__builtin_popcountll(set->words[word] & bits);
    }
    return count;
}

/* Adds `other` to the set, and says whether that changed it. */
static inline bool wls_unite_registers(wls_register_set *set, const wls_register_set *other)
{
    uint64_t added = 0;
    for (size_t i = 0; i < WLS_COUNT_OF(set->words); i++) {
        added |= other->words[i] & ~set->words[i];
        set->words[i] |= other->words[i];
    }
    return added != 0;
}

#endif
