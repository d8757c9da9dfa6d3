/* The workgroup executor's memory, and the instructions that use it. */
#ifndef TESTS_EXECUTOR_GROUP_MEMORY_H
#define TESTS_EXECUTOR_GROUP_MEMORY_H

#include "executor/group_state.h"

void start_memory(running_group *group);
/* Mostly a small count or a power of two. */
uint32_t modest_number(uint64_t hash);
/* Runs the wave's load, store, atomic or transfer. Returns its LDS access, or NULL if it has none.
 */
lds_access *run_memory_operation(running_group *group, running_wave *wave);
/* False for images, GDS and the like, which it has no addresses for. */
bool is_plain_memory_operation(const wls_operation *operation);

#endif
