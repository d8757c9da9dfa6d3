/* Makes a function wait less. */
#ifndef WLS_REWRITE_TIGHTEN_H
#define WLS_REWRITE_TIGHTEN_H

#include "rewrite/editor.h"

/* Replaces `draft` with one that is as safe, that the timing model finds no slower, and that this
 * call would leave alone. `no_fences` is the user's word that only registers matter. */
wls_status wls_tighten(const wls_editor *editor, const wls_draft **draft);

#endif
