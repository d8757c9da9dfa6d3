/* The kernels of tests/kernels, compiled for one chip of each family on first use. */
#ifndef TESTS_CORPUS_KERNELS_H
#define TESTS_CORPUS_KERNELS_H

#include "base/arena.h"

/* Paths such as BUILD/kernels/gfx1100-wave64/own-calls.s, then NULL. Fails the test if they cannot
 * be compiled. */
const char **compiled_kernels(wls_arena *arena);

#endif
