/* "Did you mean": picks the known name that is nearest to a mistyped one. */
#ifndef WLS_BASE_SUGGEST_H
#define WLS_BASE_SUGGEST_H

#include "base/text.h"

/* Start as `{.typed = text}`, offer each known name, then read `best`: NULL if none is near. */
typedef struct wls_suggestion {
    wls_text typed;
    const char *best;
    size_t distance;
} wls_suggestion;

void wls_offer_name(wls_suggestion *suggestion, const char *name);

#endif
