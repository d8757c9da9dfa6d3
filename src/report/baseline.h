/* A baseline: the findings that a project has accepted for now.
 *
 * A finding is known by what does not move when lines do: its file, function, rule and the text of
 * its two instructions. Equal ones are counted, so one more of the same is still reported. */
#ifndef WLS_REPORT_BASELINE_H
#define WLS_REPORT_BASELINE_H

#include "report/report.h"
#include "report/writer.h"

/* All text is printable. The file is relative to the baseline, and the instructions normalised. */
typedef struct wls_fingerprint {
    const char *file, *target, *function, *rule, *consumer;
    const char *producer; /* empty if there is none */
} wls_fingerprint;

typedef struct wls_baseline_entry {
    wls_fingerprint fingerprint;
    uint64_t count;
    uint64_t matched; /* by the report's findings */
    bool is_stale;    /* the rest of the count is known to match nothing */
} wls_baseline_entry;

enum {
    WLS_EDITION_BEFORE_RACES = 1,
    WLS_CURRENT_EDITION,
};

typedef struct wls_baseline {
    wls_arena *arena;
    const char *path;
    const char *directory; /* that holds it: absolute, with a slash at its end */
    /* Of the rules that its findings were made under. It rises when a release reports an old fault
     * under another rule or at another place. */
    uint32_t edition;
    WLS_LIST(wls_baseline_entry) entries;
    wls_map entry_of_key;
    const char *last_path, *last_relative; /* findings come in runs from one file */
} wls_baseline;

/* An empty baseline that is, or will be, stored at `path`. */
wls_status wls_start_baseline(wls_arena *arena, const char *path, wls_baseline *baseline,
                              wls_error *error);
/* Adds the entries of its file. */
wls_status wls_read_baseline(wls_baseline *baseline, wls_arena *scratch, wls_error *error);
/* Leaves out what is stale. */
void wls_write_baseline(wls_writer *writer, const wls_baseline *baseline);

/* How the baseline names a file. A name that is no file's, such as a buffer's, stays as it is. */
const char *wls_name_in_baseline(wls_baseline *baseline, const char *path);
wls_fingerprint wls_fingerprint_of(wls_baseline *baseline, const wls_reported_finding *record);
/* A string that only equal fingerprints share. */
wls_text wls_fingerprint_key(wls_arena *arena, const wls_fingerprint *fingerprint);
/* Adds the entry, with a count of 0, if it is new. The pointer holds until the next call. */
wls_baseline_entry *wls_baseline_entry_for(wls_baseline *baseline, wls_fingerprint fingerprint);

#endif
