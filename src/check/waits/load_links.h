/* For showing code: where each load is waited for and used. */
#ifndef WLS_CHECK_WAITS_LOAD_LINKS_H
#define WLS_CHECK_WAITS_LOAD_LINKS_H

#include "analysis/events.h"
#include "ir/cfg.h"

/* Instructions; WLS_NONE where none was found. */
typedef struct wls_load_link {
    uint32_t wait, use;
} wls_load_link;

/* Follows one way from an instruction that loads a register: round a loop once, and otherwise
 * straight on. This is a picture and not a proof; the check looks at every path. */
wls_load_link wls_link_load(const wls_cfg *cfg, const wls_event_model *events, uint32_t load);

#endif
