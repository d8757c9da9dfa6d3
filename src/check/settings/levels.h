/* The user's choice of what a rule's findings count as: `--rule NAME=off|warning|error`. */
#ifndef WLS_CHECK_SETTINGS_LEVELS_H
#define WLS_CHECK_SETTINGS_LEVELS_H

#include "ir/finding.h"

typedef enum wls_level {
    WLS_RULE_OFF,
    WLS_RULE_WARNING,
    WLS_RULE_ERROR,
} wls_level;

typedef struct wls_rule_level {
    const char *name; /* of a rule or a kind; it is never freed */
    wls_level level;
} wls_rule_level;

/* The last that names a rule holds for it. */
typedef WLS_LIST(wls_rule_level) wls_rule_levels;

/* Adds "NAME=LEVEL". A rule's own name wins over its kind's, in whichever order they come. */
wls_status wls_set_rule_level(wls_arena *arena, wls_rule_levels *levels, const char *definition,
                              wls_error *error);
/* All that `over` says wins over all that `levels` said. */
void wls_overlay_levels(wls_arena *arena, wls_rule_levels *levels, const wls_rule_levels *over);

/* Changes severities. Findings of a rule that is off are taken out, and counted as silenced. */
void wls_apply_levels(const wls_rule_levels *levels, wls_findings *findings);

#endif
