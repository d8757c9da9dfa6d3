/* What an integer ALU instruction computes, in one form for every generation's spelling, scalar
 * and vector alike. lowering.h turns that form into terms. */
#ifndef WLS_ANALYSIS_SEMANTICS_H
#define WLS_ANALYSIS_SEMANTICS_H

#include "analysis/formula_rows.h"

typedef struct wls_formula_source {
    const wls_operand *operand; /* NULL if it is not in the text */
    wls_registers registers;    /* a count of 0 unless it is registers */
    bool is_constant;           /* neither: a symbol, or something else that is not known */
    /* Only this field of it counts; a width of 0 is all of it. */
    uint8_t shift, width;
    bool is_extended;  /* by its sign, rather than by zeros */
    uint64_t constant; /* extended as the hardware does; below 2^32 in narrower work */
} wls_formula_source;

/* The result is first(A, B), or then(first(A, B), C). */
typedef struct wls_formula {
    uint8_t first, then; /* wls_operator */
    uint8_t bits;        /* 16, 32 or 64: of the arithmetic */
    uint8_t flag_effect; /* wls_flag_effect */
    uint8_t inverts, amount;
    bool is_signed, is_vector;
    /* The result goes into this field of its register; a width of 0 is all of it. */
    uint8_t result_shift, result_width;
    bool keeps_other_bits;   /* rather than clearing them */
    wls_registers result;    /* a count of 0 for a test, or for `null` */
    wls_registers flag;      /* SCC or a lane mask, if it is written */
    wls_registers flag_copy; /* v_cmpx: EXEC */
    wls_registers saved;     /* s_*_saveexec: gets the old EXEC, while B and the result are EXEC */
    wls_formula_source a, b, c; /* the constant 0 where there is none */
    wls_formula_source carry;   /* SCC or a lane mask, if the operator reads it */
} wls_formula;

/* False for any other instruction, and for one whose modifiers are not modelled. s_addk, s_cmov,
 * s_not, v_subrev and the like come out in the general form. `half` is WLS_SECOND for the second
 * instruction of a VOPD pair, else 0. */
bool wls_find_formula(const wls_operation *operation, unsigned half, wls_formula *formula);
/* For v_swap_b32 and v_pk_mov_b32, which make two copies at once. */
bool wls_find_copies(const wls_operation *operation, wls_formula copies[2]);

static inline bool wls_reads_carry(const wls_formula *formula)
{
    return formula->first == WLS_DO_SELECT || formula->first == WLS_DO_ADD_CARRY ||
           formula->first == WLS_DO_SUBTRACT_BORROW;
}

#endif
