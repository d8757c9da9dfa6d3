/* The waits and s_nops that code outside a function may rely on, and that must therefore stay. */
#ifndef WLS_REWRITE_PINS_H
#define WLS_REWRITE_PINS_H

#include "rewrite/editor.h"

/* Gives a bit for each instruction of the draft, in the editor's scratch arena. */
wls_status wls_find_pins(const wls_editor *editor, const wls_draft *draft, const uint64_t **pinned);

#endif
