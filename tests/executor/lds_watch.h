/* Finds races as the accesses happen, with vector clocks. */
#ifndef TESTS_EXECUTOR_LDS_WATCH_H
#define TESTS_EXECUTOR_LDS_WATCH_H

#include "executor/group_state.h"

void start_watching(running_group *group);
/* Call before a write changes memory. `data` is what it writes, and is ignored for a read. */
void watch_lds(running_group *group, lds_access *access, uint32_t address, unsigned size,
               const uint8_t *data);
/* Fills in the run's races. */
void finish_watching(running_group *group);

#endif
