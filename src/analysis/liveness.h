/* A register is live where some path reads it before surely writing it.
 *
 * As in a register allocator, a vector write ends the life of the old value although lanes that
 * are switched off keep it. So for vector registers this measures pressure, and does not prove
 * that a register is free. Registers that the function never names are left out. */
#ifndef WLS_ANALYSIS_LIVENESS_H
#define WLS_ANALYSIS_LIVENESS_H

#include "analysis/analyses.h"
#include "isa/register_set.h"

/* At the top, and at the bottom, of a block. */
void wls_live_in(wls_analyses *analyses, uint32_t block, wls_register_set *live);
void wls_live_out(wls_analyses *analyses, uint32_t block, wls_register_set *live);
/* Turns what is live after an instruction into what is live before it. */
void wls_step_back(wls_analyses *analyses, uint32_t instruction, wls_register_set *live);
/* Before an instruction of that block. To visit many, walk back with wls_step_back(). */
void wls_live_before(wls_analyses *analyses, uint32_t block, uint32_t instruction,
                     wls_register_set *live);

#endif
