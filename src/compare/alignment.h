/* Most edits are small. This lines up what both versions do alike, and leaves in each segment a
 * window with the rest. If every window leaves all registers and memory the same, whatever they
 * held before it, then nothing else needs to be looked at. */
#ifndef WLS_COMPARE_ALIGNMENT_H
#define WLS_COMPARE_ALIGNMENT_H

#include "compare/proof.h"

/* Whether the instruction may mean something else in another file, though it reads the same. */
bool wls_uses_address(const wls_instruction *instruction);

typedef struct wls_window {
    uint32_t segment;
    wls_segment_code code[WLS_VERSIONS];
} wls_window;

typedef WLS_LIST(wls_window) wls_windows;

/* Makes partners of the accesses outside the windows, as a round would. Instructions that only take
 * time need no window. False if windows will not do, or would save nothing. */
bool wls_align_versions(wls_proof *proof, wls_windows *windows);

/* What an edit has done, roughly; it says which guesses are worth an attempt. */
typedef struct wls_changes {
    bool renames;  /* results go to other registers */
    bool reshapes; /* a segment has gained or lost arithmetic */
} wls_changes;

wls_changes wls_find_changes(wls_proof *proof);

#endif
