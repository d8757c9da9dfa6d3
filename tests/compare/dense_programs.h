/* Small seeded kernels in which everything bears on everything else: few registers, addresses that
 * overlap, lanes that are switched off, and short loops. An arbitrary edit to one is often nearly
 * harmless, which is where a prover goes wrong. They ignore waits and hazards. */
#ifndef TESTS_COMPARE_DENSE_PROGRAMS_H
#define TESTS_COMPARE_DENSE_PROGRAMS_H

#include "base/text.h"

/* For gfx942 or, in wave32, for gfx1030. */
const char *dense_program(wls_arena *arena, uint64_t *seed);

#endif
