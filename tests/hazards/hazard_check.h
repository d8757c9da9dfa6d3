/* Runs the hazard check alone, on every path, and makes its cures in the text. */
#ifndef TESTS_HAZARDS_HAZARD_CHECK_H
#define TESTS_HAZARDS_HAZARD_CHECK_H

#include "check/hazards/check_hazards.h"
#include "support/load.h"

wls_findings find_hazards(loaded *program, wls_check_options options);
wls_findings find_hazard_cures(loaded *program, wls_hazard_level demand);

uint32_t line_of(const loaded *program, uint32_t instruction);

/* The program's text with the findings' cures made. Nops before one line combine by maximum. */
const char *with_cures(loaded *program, const wls_findings *findings);

/* How many hazard findings the text gets. */
unsigned count_hazards(const char *target, wls_check_options options, const char *text);

#endif
