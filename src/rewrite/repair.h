/* Adds what the checks find missing, and weakens nothing. */
#ifndef WLS_REWRITE_REPAIR_H
#define WLS_REWRITE_REPAIR_H

#include "rewrite/editor.h"

/* Replaces `draft` with the repaired one, and lists in the editor the repairs that were refused. */
wls_status wls_repair(wls_editor *editor, const wls_draft **draft);

#endif
