/* Writes an outline as assembly. */
#ifndef WLS_INPUT_DISASSEMBLY_SOURCE_TEXT_H
#define WLS_INPUT_DISASSEMBLY_SOURCE_TEXT_H

#include "input/disassembly/outline.h"

#define WLS_TARGET_DIRECTIVE "\t.amdgcn_target "

/* Sets the line of each piece. */
wls_text wls_write_outline(wls_object_outline *outline);

#endif
