/* Which values are the same throughout a workgroup. */
#ifndef WLS_ANALYSIS_UNIFORMITY_H
#define WLS_ANALYSIS_UNIFORMITY_H

#include "analysis/values.h"

/* Whether it is the same in every running lane of all the waves that are on the same trip of its
 * loops: it depends on no lane's or wave's number, not even by way of a branch. A plain load from
 * such an address counts, as the bytes change under it only in a race; an atomic or a coherent load
 * does not. */
bool wls_is_group_uniform(wls_values *values, wls_term *term);
/* Whether all waves take the same operand of a merge, and, if it is a loop's, leave that on the
 * same trip. Otherwise it may differ between them although its operands do not. */
bool wls_waves_choose_alike(wls_values *values, const wls_term *merge);

#endif
