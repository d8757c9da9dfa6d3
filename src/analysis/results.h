/* What one instruction of a graph leaves in a register, given the registers before it. */
#ifndef WLS_ANALYSIS_RESULTS_H
#define WLS_ANALYSIS_RESULTS_H

#include "analysis/analyses.h"
#include "analysis/arguments.h"

/* Just before an instruction of a reachable block; or at its bottom, with the block's `end`. */
typedef struct wls_point {
    uint32_t block, instruction;
} wls_point;

static inline wls_point wls_bottom_of(const wls_cfg *cfg, uint32_t block)
{
    return (wls_point){block, cfg->blocks[block].end};
}

/* Beside the real registers, these can be asked about. */
enum {
    WLS_VCCNZ = WLS_SCC + 1, /* what s_cbranch_vccnz tests, which can lag behind VCC */
    /* Plus an SGPR's number: where in the function the pair from there points, as wls_place_of()
     * has it. That is kept apart from the pair's value, which depends on where the code is loaded.
     */
    WLS_PLACE0 = WLS_REGISTER_COUNT,
};

/* The number that stands for an instruction in the registers of places. */
static inline uint32_t wls_place_of(const wls_function *function, uint32_t instruction)
{
    uint64_t address = function->instructions[instruction].address;
    return address == WLS_NO_ADDRESS ? instruction : (uint32_t)address;
}

/* What the register can hold at all; NULL for any value. */
const wls_range *wls_register_range(unsigned number);

/* In all lanes. The instruction is one that may write the register. */
wls_term *wls_result_of(wls_analyses *analyses, wls_arguments *arguments,
                        const wls_register_reader *reader, wls_point point, unsigned number);

/* Whether it ends the code that loads arguments where firmware has not preloaded them. */
bool wls_ends_preamble(const wls_function *function, uint32_t instruction);

#endif
