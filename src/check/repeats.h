/* The copies of a block, and several rules, can each show the same fault. */
#ifndef WLS_CHECK_REPEATS_H
#define WLS_CHECK_REPEATS_H

#include "ir/finding.h"

/* Sorts the findings by consumer, and keeps one for each fault, with a cure that serves all. */
void wls_drop_repeats(wls_findings *findings);

#endif
