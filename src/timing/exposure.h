/* How exposed a finding is: a use 4 clocks after a global load fails at once, while a use 200
 * clocks after an LDS read is a latent fault. */
#ifndef WLS_TIMING_EXPOSURE_H
#define WLS_TIMING_EXPOSURE_H

#include "ir/finding.h"

/* Fills `exposure` from the built-in model, for a wait finding that has a producer. A hazard does
 * not depend on timing, and is left alone. `cfg` is the graph that the finding's `path` and
 * `consumer_block` refer to. Allocates nothing, and looks at about 1,000 instructions at most. */
void wls_measure_exposure(const wls_cfg *cfg, wls_finding *finding);

#endif
