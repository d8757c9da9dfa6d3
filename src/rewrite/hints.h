/* RDNA's two scheduling hints, which count the instructions around them. */
#ifndef WLS_REWRITE_HINTS_H
#define WLS_REWRITE_HINTS_H

#include "rewrite/editor.h"

/* How many instructions an s_clause holds together; 0 for any other operation. */
uint32_t wls_clause_length(const wls_operation *operation);

/* Adds the edits that keep each s_clause and s_delay_alu true once the batch is applied. */
void wls_adjust_hints(const wls_editor *editor, wls_edits *edits);

#endif
