/* A wait may be a fence: it may be there so that another wave sees one access before the next. No
 * register shows that, so the new version must not let an access be in flight at a later one where
 * the old version, on the same path, had waited for it. */
#ifndef WLS_COMPARE_FENCES_H
#define WLS_COMPARE_FENCES_H

#include "compare/proof.h"

/* After a round that has matched every action. Notes a mismatch for a wait that has been weakened.
 */
void wls_compare_fences(wls_proof *proof);

#endif
