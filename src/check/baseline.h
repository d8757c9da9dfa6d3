/* A baseline: the findings that a project has accepted for now.
 *
 * A finding is known by what does not move when lines do: its file, function, rule and the text of
 * its two instructions. Equal ones are counted, so one more of the same is still reported. */
#ifndef WLS_CHECK_BASELINE_H
#define WLS_CHECK_BASELINE_H

#include "base/map.h"

#include <jansson.h>

enum {
    WLS_BASELINE_VERSION = 1
};

/* All text is printable. */
typedef struct wls_identity {
    const char *file, *target, *function, *rule, *consumer;
    const char *producer; /* empty if there is none */
} wls_identity;

typedef struct wls_baseline_entry {
    wls_identity identity; /* as stored: the file relative to the baseline, the text normalised */
    uint64_t count;
} wls_baseline_entry;

typedef struct wls_baseline {
    wls_arena *arena;
    const char *directory; /* that holds the baseline file, absolute */
    WLS_LIST(wls_baseline_entry) entries;
    wls_map index;
    const char *last_file, *last_relative; /* findings come in runs from one file */
} wls_baseline;

/* An empty baseline that is, or will be, stored at `path`. */
wls_status wls_start_baseline(wls_arena *arena, const char *path, wls_baseline *baseline,
                              wls_error *error);
/* Adds the entries of a baseline file's text. */
wls_status wls_parse_baseline(wls_baseline *baseline, const char *name, wls_text text,
                              wls_error *error);

void wls_accept_finding(wls_baseline *baseline, wls_identity finding);
/* Whether the baseline has this finding. Each entry answers yes only `count` times. */
bool wls_take_accepted(wls_baseline *baseline, wls_identity finding);

/* An item of the file's "findings"; NULL if memory ran out. */
json_t *wls_baseline_entry_json(const wls_baseline_entry *entry);

#endif
