/* Runs one segment of both versions, on terms. */
#ifndef WLS_COMPARE_EXECUTE_H
#define WLS_COMPARE_EXECUTE_H

#include "compare/alignment.h"

/* Notes a mismatch if their actions differ, or the way that they leave the segment. */
void wls_run_segment(wls_proof *proof, uint32_t segment);
/* Whether both make the same actions, and leave every register the same in every lane. */
bool wls_run_window(wls_proof *proof, const wls_window *window);

#endif
