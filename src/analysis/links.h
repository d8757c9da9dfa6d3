/* Connects a function to the rest of its module.
 *
 * A call keeps the calling convention, so its two sides can be judged apart. A branch into another
 * function, or running on into it, keeps none: the code there is then part of this function too,
 * and is appended to it as borrowed instructions. */
#ifndef WLS_ANALYSIS_LINKS_H
#define WLS_ANALYSIS_LINKS_H

#include "input/input.h"
#include "ir/cfg.h"

/* Loads a function and makes it ready for any analysis: jumps followed, other functions' code
 * borrowed, callees loaded, registers resolved, graph built. On failure the message is why it
 * cannot be analysed. */
wls_status wls_prepare_function(const wls_module *module, uint32_t index, wls_loader *loader,
                                wls_arena *keep, wls_arena *scratch, wls_cfg *cfg,
                                wls_error *error);

/* Where the sum after an instruction that reads the program counter leads. False if that is not
 * the module's code, or cannot be told. */
bool wls_find_sum_destination(const wls_module *module, uint32_t index,
                              const wls_function *function, uint32_t base, wls_code_place *place);

#endif
