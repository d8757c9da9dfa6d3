/* Signs of wave64, for RDNA code that does not state its wave size. */
#ifndef WLS_INPUT_WAVE_SIZE_H
#define WLS_INPUT_WAVE_SIZE_H

#include "isa/operation.h"

#define WLS_WAVE64_NOTE "read as wave64 code, since its lane masks have 64 bits"

/* Whether the target is wave32, on a chip that can run wave64 too. */
bool wls_could_be_wave64(const wls_target *target);
/* For an instruction that does not parse: whether that is because it names a mask of 64 bits. */
bool wls_shows_wave64(wls_arena *arena, const wls_target *target, wls_text instruction);
/* Whether an instruction treats all 64 bits of EXEC as one value. Wave32 code may, but has no
 * reason to, so it is taken to be wave64 code unless something else in it says otherwise. */
bool wls_takes_wide_exec(wls_text instruction);

#endif
