/* Addresses whose unknown parts are multiples of a power of two can meet only where the known parts
 * agree modulo that. So in `for (i = id; i < n; i += 256)` waves keep apart on any two trips. */
#ifndef WLS_CHECK_WORKGROUP_STRIDES_H
#define WLS_CHECK_WORKGROUP_STRIDES_H

#include "check/workgroup/group.h"

/* Sets bit J of `meeting[I]` if wave I at the first site may meet wave J at the second. False if
 * there is no such stride. */
bool wls_meet_modulo_stride(wls_group *group, const wls_site *first, const wls_site *second,
                            uint32_t meeting[WLS_MOST_WAVES]);

#endif
