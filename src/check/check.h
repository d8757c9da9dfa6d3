/* Runs every check on one function. */
#ifndef WLS_CHECK_CHECK_H
#define WLS_CHECK_CHECK_H

#include "input/input.h"
#include "ir/finding.h"

/* Loads a function and makes it ready for any analysis: jumps followed, registers resolved, graph
 * built. On failure the message is why it cannot be analysed. */
wls_status wls_prepare_function(const wls_module *module, uint32_t index, wls_loader *loader,
                                wls_arena *keep, wls_arena *scratch, wls_cfg *cfg,
                                wls_error *error);

/* The findings come ordered by consumer, with none repeated. */
wls_status wls_check_function(const wls_cfg *cfg, const wls_check_options *options, wls_arena *keep,
                              wls_arena *scratch, wls_findings *findings, wls_error *error);

#endif
