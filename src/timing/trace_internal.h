/* What the files behind trace.h share. */
#ifndef WLS_TIMING_TRACE_INTERNAL_H
#define WLS_TIMING_TRACE_INTERNAL_H

#include "base/bits.h"
#include "timing/trace.h"

#define WLS_REGISTER_WORDS WLS_WORDS_FOR(WLS_REGISTER_COUNT)

static inline const wls_timed *wls_stretch_at(wls_stretch code, uint32_t index)
{
    return &code.program->instructions[code.first + index];
}

/* Notes the counters and half registers that the code uses. True if any was new, which changes the
 * shape of every chain state. */
bool wls_note_chain_needs(wls_traces *traces, wls_stretch code);

/* For each loop, WLS_REGISTER_WORDS words: the registers that it writes and that are live at its
 * header. */
uint64_t *wls_find_carried(const wls_traces *traces, wls_arena *keep, wls_arena *scratch);

#endif
