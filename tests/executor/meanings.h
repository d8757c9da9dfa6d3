/* What an ALU opcode computes in one lane, read from the words of its mnemonic. */
#ifndef TESTS_EXECUTOR_MEANINGS_H
#define TESTS_EXECUTOR_MEANINGS_H

#include "base/common.h"

/* The "u24" of a mnemonic. */
typedef struct number_type {
    char letter;
    uint8_t bits;
} number_type;

/* `a` and `b` are extended to 64 bits by the source type, and `c` by the result type. */
typedef struct lane_inputs {
    uint64_t a, b, c, old;
    bool carry; /* SCC, or the lane's bit of a mask */
    bool is_signed;
    unsigned bits; /* of the source type */
    unsigned lane;
    unsigned table; /* of bitop3; for a compare, the orders for which it holds */
} lane_inputs;

/* What goes into SCC, or into the lane's bit of a mask that is written. */
typedef enum flag_rule {
    FLAG_NOT_ZERO,
    FLAG_OVERFLOW,
    FLAG_FIRST_IS_LESS,
    FLAG_FIRST_IS_GREATER,
} flag_rule;

typedef struct meaning {
    uint64_t (*compute)(const lane_inputs *in); /* not cut to the result type; NULL if unknown */
    flag_rule flag;
    number_type result, source;
    bool reversed; /* the first two sources change places */
    bool commutes; /* they may change places; given for unknown opcodes too */
    unsigned table;
    uint64_t name_hash; /* the same for both halves of VOPD, and with or without `rev` */
} meaning;

meaning meaning_of(const char *mnemonic);
/* Of "add" in ds_add_rtn_u32 or global_atomic_add_x2: `a` is memory, and `b` the datum. */
meaning meaning_of_atomic(const char *mnemonic);
bool flag_of(const meaning *what, const lane_inputs *in, uint64_t result);

static inline uint64_t low_bits(uint64_t number, unsigned count)
{
    return count >= 64 ? number : number & ((UINT64_C(1) << count) - 1);
}

static inline uint64_t extend(uint64_t number, number_type type)
{
    uint64_t cut = low_bits(number, type.bits);
    bool negative = type.letter == 'i' && type.bits > 0 && (cut >> (type.bits - 1) & 1);
    return negative ? cut | ~low_bits(UINT64_MAX, type.bits) : cut;
}

/* One step of a hash. */
static inline uint64_t stir(uint64_t hash, uint64_t number)
{
    hash = (hash ^ number) * 0x9e3779b97f4a7c15u + 0x632be59bd9b4e019u;
    return hash ^ hash >> 29;
}

#endif
