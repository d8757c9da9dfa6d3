/* Guesses which accesses find their data in L2, because other workgroups use it too. */
#ifndef WLS_TIMING_REUSE_H
#define WLS_TIMING_REUSE_H

#include "analysis/analyses.h"
#include "timing/program.h"

/* Sets the `reuse` of each access's traffic, and the latency that follows from it. */
void wls_judge_reuse(wls_analyses *analyses, wls_arena *scratch, wls_program *program);

#endif
