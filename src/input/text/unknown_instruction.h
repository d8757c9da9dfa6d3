/* An instruction that we cannot read, such as one with a mistyped mnemonic. A harmless one stands
 * in for it, so that the findings that do not depend on it can still be reported. */
#ifndef WLS_INPUT_TEXT_UNKNOWN_INSTRUCTION_H
#define WLS_INPUT_TEXT_UNKNOWN_INSTRUCTION_H

#include "input/input.h"

/* Whether the word starts as some AMD GPU mnemonic does. */
bool wls_looks_like_mnemonic(wls_text word);

/* "v_nop" for a vector instruction, which cannot be a wait, an access or a branch; else "s_nop 0".
 */
const char *wls_stand_in_for(wls_text statement);

/* Makes an instruction the stand-in for `statement`, if the loader takes them. Otherwise it fails,
 * and says what is wrong with the statement. One that the chip of a port has needs none. */
wls_status wls_put_stand_in(const wls_loader *loader, wls_arena *arena, wls_function *function,
                            uint32_t index, wls_text statement, wls_error *error);

#endif
