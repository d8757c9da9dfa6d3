/* For code that has no fences, flags or volatile accesses: which waits serve registers alone. */
#ifndef WLS_REWRITE_FENCES_H
#define WLS_REWRITE_FENCES_H

#include "ir/cfg.h"

/* For each wait instruction, a bit for each of its counters on which no barrier, call, message,
 * cache operation, clock read or LDS transfer can depend. */
wls_status wls_find_register_waits(const wls_cfg *cfg, wls_arena *arena, const uint16_t **counters,
                                   wls_error *error);

#endif
