/* What must not come straight before the end of a program. No counter is involved. */
#ifndef WLS_CHECK_WAITS_ENDINGS_H
#define WLS_CHECK_WAITS_ENDINGS_H

#include "ir/finding.h"

/* Without `has_scalar_store`, only the last instructions need a look. */
void wls_check_endings(const wls_pass *pass, bool has_scalar_store);

#endif
