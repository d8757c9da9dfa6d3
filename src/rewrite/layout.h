/* Keeps true the numbers in the code that count its own bytes or instructions. */
#ifndef WLS_REWRITE_LAYOUT_H
#define WLS_REWRITE_LAYOUT_H

#include "rewrite/editor.h"

/* Sets the editor's `frozen`: the short stretches that some number counts which cannot be
 * rewritten. */
void wls_freeze_distances(wls_editor *editor);

/* Adds to a batch the adjustments that it calls for, and applies it. An empty batch gives its own
 * draft back. Fails with WLS_ERR_LIMIT if a distance no longer fits its field. */
wls_status wls_commit(const wls_editor *editor, wls_edits *edits, const wls_draft **draft);

#endif
