/* Seeded kernels of several waves that share LDS. Most accesses are properly parted, so that the
 * few races in each are not hidden by one another. */
#ifndef TESTS_RACES_RANDOM_GROUP_H
#define TESTS_RACES_RANDOM_GROUP_H

#include "base/arena.h"

const char *random_group_kernel(wls_arena *arena, uint64_t seed);

#endif
