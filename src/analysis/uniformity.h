/* Which values are the same throughout a workgroup. */
#ifndef WLS_ANALYSIS_UNIFORMITY_H
#define WLS_ANALYSIS_UNIFORMITY_H

#include "analysis/values.h"

/* Whether it is the same in every running lane of all the waves that have come the same way through
 * the graph: it depends on no lane's or wave's number. A plain load from such an address counts,
 * as the bytes change under it only in a race; an atomic or a coherent load does not. */
bool wls_is_group_uniform(wls_values *values, wls_term *term);

#endif
