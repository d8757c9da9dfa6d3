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
bool wls_is_ever_written(const wls_writers *writers, unsigned number);
bool wls_is_written_in_loop(const wls_writers *writers, unsigned number, uint32_t loop);

#endif
