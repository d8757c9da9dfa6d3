/* For each register, the instructions that may write it. */
#ifndef WLS_ANALYSIS_WRITERS_H
#define WLS_ANALYSIS_WRITERS_H

#include "analysis/analyses.h"

typedef struct wls_writers wls_writers;

wls_writers *wls_find_writers(wls_analyses *analyses);

/* The last one from `first` and before `end`, or WLS_NONE. Adds the steps that it took to `work`.
 */
uint32_t wls_last_writer(const wls_writers *writers, unsigned number, uint32_t first, uint32_t end,
                         uint64_t *work);
/* A block at whose top the registers hold what they do at this one's: itself, or one that dominates
 * it. The search stops at block `limit`, unless the registers are never written. */
uint32_t wls_earlier_block_alike(const wls_writers *writers, wls_registers registers,
                                 uint32_t block, uint32_t limit);
bool wls_is_written_in_loop(const wls_writers *writers, unsigned number, uint32_t loop);

#endif
