/* What a scalar ALU instruction computes, in one form for every generation's spelling. */
#ifndef WLS_VALUES_SCALAR_H
#define WLS_VALUES_SCALAR_H

#include "isa/operation.h"

/* The result, from the sources A and B. */
typedef enum wls_scalar_kind {
    WLS_SCALAR_UNKNOWN,
    WLS_SCALAR_MOVE,
    WLS_SCALAR_SELECT, /* SCC ? A : B */
    WLS_SCALAR_ADD,
    WLS_SCALAR_SUBTRACT,
    WLS_SCALAR_ADD_CARRY,       /* A + B + SCC */
    WLS_SCALAR_SUBTRACT_BORROW, /* A - B - SCC */
    WLS_SCALAR_SHIFT_ADD,       /* (A << amount) + B */
    WLS_SCALAR_MULTIPLY,
    WLS_SCALAR_MULTIPLY_HIGH,
    WLS_SCALAR_MINIMUM,
    WLS_SCALAR_MAXIMUM,
    WLS_SCALAR_ABSOLUTE,
    WLS_SCALAR_AND, /* these three obey the `inverts` bits */
    WLS_SCALAR_OR,
    WLS_SCALAR_XOR,
    WLS_SCALAR_SHIFT_LEFT,
    WLS_SCALAR_SHIFT_RIGHT,
    WLS_SCALAR_EXTRACT,     /* the field of A at bit B[5:0], B[22:16] bits wide */
    WLS_SCALAR_MAKE_MASK,   /* A ones, shifted left by B */
    WLS_SCALAR_SIGN_EXTEND, /* from the low `amount` bits of A */
    WLS_SCALAR_SET_BIT,     /* A with bit B set to `amount` */
    WLS_SCALAR_GET_PC,      /* the address of the next instruction; it cannot be folded */
    /* These write only SCC. */
    WLS_SCALAR_EQUAL,
    WLS_SCALAR_UNEQUAL,
    WLS_SCALAR_LESS,
    WLS_SCALAR_LESS_EQUAL,
    WLS_SCALAR_GREATER,
    WLS_SCALAR_GREATER_EQUAL,
    WLS_SCALAR_TEST_BIT, /* whether bit B of A equals `amount` */
} wls_scalar_kind;

/* What becomes of SCC. */
typedef enum wls_scc_effect {
    WLS_SCC_KEPT,
    WLS_SCC_NONZERO,     /* whether the result is not 0 */
    WLS_SCC_CARRY,       /* the unsigned carry or borrow */
    WLS_SCC_OVERFLOW,    /* the signed overflow */
    WLS_SCC_COMPARISON,  /* the outcome of the test */
    WLS_SCC_UNSPECIFIED, /* written, but the generations differ on how */
} wls_scc_effect;

enum {
    WLS_INVERTS_A = 1 << 0,
    WLS_INVERTS_B = 1 << 1,
    WLS_INVERTS_RESULT = 1 << 2,
};

typedef struct wls_scalar_source {
    const wls_operand *operand; /* NULL for a constant that is not in the text */
    wls_registers registers;    /* a count of 0 unless it is registers */
    bool is_constant;           /* neither: a symbol, or something else that is not known */
    uint64_t constant;          /* extended as the hardware does; below 2^32 in 32-bit work */
} wls_scalar_source;

typedef struct wls_scalar {
    uint8_t kind; /* wls_scalar_kind */
    uint8_t bits; /* 32 or 64: of A and of the result */
    uint8_t scc;  /* wls_scc_effect */
    uint8_t inverts, amount;
    bool is_signed;
    wls_registers result;   /* a count of 0 for a test, or for `null` */
    wls_registers saved;    /* s_*_saveexec: gets the old EXEC, while B and the result are EXEC */
    wls_scalar_source a, b; /* B is the constant 0 where there is only A */
} wls_scalar;

/* False for any other instruction: assume nothing about the registers that it writes.
 * s_addk, s_cmov, s_not, s_cmpk and the like come out in the general form. */
bool wls_decode_scalar(const wls_operation *operation, wls_scalar *scalar);

/* The same for a vector compare of 32-bit integers, whose `result` is its lane mask. */
bool wls_decode_lane_test(const wls_operation *operation, wls_scalar *scalar);

static inline bool wls_scalar_reads_scc(const wls_scalar *scalar)
{
    return scalar->kind == WLS_SCALAR_SELECT || scalar->kind == WLS_SCALAR_ADD_CARRY ||
           scalar->kind == WLS_SCALAR_SUBTRACT_BORROW;
}

/* The result for known sources, in `bits` bits. `scc` holds the old SCC and gets the new one,
 * unless that is WLS_SCC_UNSPECIFIED. Not for WLS_SCALAR_GET_PC. */
uint64_t wls_fold_scalar(const wls_scalar *scalar, uint64_t a, uint64_t b, bool *scc);

#endif
