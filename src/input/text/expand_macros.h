/* The first step of expanding: llvm-mc works out the macros, conditions and includes. */
#ifndef WLS_INPUT_TEXT_EXPAND_MACROS_H
#define WLS_INPUT_TEXT_EXPAND_MACROS_H

#include "input/text/macro_module.h"

typedef WLS_LIST(wls_text) wls_line_list;

/* The lines that llvm-mc prints, without what it adds that the user's build may not accept. */
wls_status wls_expand_macros(wls_arena *arena, const wls_macro_module *original,
                             wls_line_list *lines, wls_error *error);

#endif
