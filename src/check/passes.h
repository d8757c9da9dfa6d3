/* The checks, by the kind of finding that each gives. */
#ifndef WLS_CHECK_PASSES_H
#define WLS_CHECK_PASSES_H

#include "ir/finding.h"

/* Runs those whose kinds have a bit in `kinds`. That for waits also gives the races, and the lint
 * for barriers and LDS. */
wls_status wls_run_checks(const wls_pass *pass, unsigned kinds);

#endif
