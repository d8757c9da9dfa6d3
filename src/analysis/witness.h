/* Turns a finding's path into the branches that it takes, and what each of them needs. */
#ifndef WLS_ANALYSIS_WITNESS_H
#define WLS_ANALYSIS_WITNESS_H

#include "ir/finding.h"

/* Sets the `steps` of `count` findings, whose paths are in `cfg`. */
void wls_describe_paths(const wls_cfg *cfg, wls_finding *findings, uint32_t count, wls_arena *keep,
                        wls_arena *scratch);

#endif
