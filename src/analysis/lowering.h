/* Turns what an instruction computes into terms. */
#ifndef WLS_ANALYSIS_LOWERING_H
#define WLS_ANALYSIS_LOWERING_H

#include "analysis/semantics.h"
#include "analysis/terms.h"

/* The registers before the instruction. Only those that the wanted result needs are asked for. */
typedef struct wls_register_reader {
    wls_terms *terms;
    unsigned wave_size;
    void *context;
    /* Unless `all_lanes`, a vector register's term need be right only in the lanes that run. */
    wls_term *(*read)(void *context, unsigned number, bool all_lanes);
} wls_register_reader;

/* What the instruction writes to one register; NULL if that is not modelled, or it writes none. A
 * lane mask comes cut down to EXEC. For a vector register this is what the running lanes get, and
 * the others keep what they had, except that WLS_DO_WRITE_LANE gives every lane. The caller allows
 * for the wave's modes (modes.h). */
wls_term *wls_lower(const wls_register_reader *reader, const wls_formula *formula, unsigned number);
/* The same, for whichever instruction of a VOPD pair writes the register. */
wls_term *wls_lower_operation(const wls_register_reader *reader, const wls_operation *operation,
                              unsigned number);

/* A lane mask, such as EXEC or VCC, by its first register: wide in wave64. */
wls_term *wls_read_mask(const wls_register_reader *reader, unsigned first);

/* A 32-bit scalar formula that reads no carry, on known sources: its result, or a test's outcome.
 */
uint32_t wls_fold_formula(wls_terms *terms, const wls_formula *formula, uint32_t a, uint32_t b);

#endif
