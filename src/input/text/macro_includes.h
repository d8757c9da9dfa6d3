/* `.include` and `.incbin`, for llvm-mc. We read each file ourselves and hand it over as a
 * descriptor, so the assembler never gets a path that the text gave. */
#ifndef WLS_INPUT_TEXT_MACRO_INCLUDES_H
#define WLS_INPUT_TEXT_MACRO_INCLUDES_H

#include "input/text/macro_writer.h"

wls_status wls_prepare_include(wls_preparer *state, wls_text statement, wls_text operands);
wls_status wls_prepare_incbin(wls_preparer *state, wls_text statement, wls_text operands);

/* For the start of the text: stops either directive where a macro's argument spells it, since we
 * cannot see it there. */
void wls_guard_includes(wls_preparer *state);

#endif
