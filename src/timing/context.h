/* The part of an instruction's cost that depends on the code around it. */
#ifndef WLS_TIMING_CONTEXT_H
#define WLS_TIMING_CONTEXT_H

#include "analysis/analyses.h"
#include "timing/program.h"

/* Places each instruction in the instruction cache, judges how often the data of each access are
 * used again, and adds what registers' banks, scattered lanes and skipped code cost. But for the
 * reuse it only adds, so bounds that were worked out without it still hold. Following the lanes is
 * the dear part. */
void wls_add_context(wls_analyses *analyses, bool follows_lanes, wls_arena *scratch,
                     wls_program *program);

#endif
