/* From a code object to source, and back, through llvm-mc and ld.lld. */
#ifndef WLS_INPUT_DISASSEMBLY_ROUND_TRIP_H
#define WLS_INPUT_DISASSEMBLY_ROUND_TRIP_H

#include "input/disassembly/outline.h"

/* Source that llvm-mc has been seen to turn into the same bytes, but for the fields that the linker
 * fills. A piece that LLVM spells inexactly is written as data. */
wls_status wls_write_exact_source(wls_object_outline *outline, wls_text *source, wls_error *error);

/* Makes an object of the outline's kind from its source, which may have been edited. It has the
 * original's header, and the original names of symbols that source had to tell apart. */
wls_status wls_rebuild_object(const wls_object_outline *outline, wls_text source, wls_bytes *object,
                              wls_error *error);

#endif
