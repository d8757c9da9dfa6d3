/* Turning a code object back into source. */
#ifndef WAITLESS_DISASSEMBLE_H
#define WAITLESS_DISASSEMBLE_H

#include "input.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Assembly with labels, kernel descriptors, metadata and data, which llvm-mc and ld.lld turn back
 * into the same code. It keeps its own copy of everything. */
typedef struct waitless_disassembly waitless_disassembly;

/* For all of a module that was read from a binary, whichever functions are selected. The source is
 * assembled and compared with the module before it is given, so this needs llvm-mc. */
WAITLESS_API waitless_status waitless_disassemble(waitless_context *context,
                                                  const waitless_module *module,
                                                  waitless_disassembly **disassembly);
WAITLESS_API void waitless_disassembly_free(waitless_disassembly *disassembly);

/* A NUL follows the text, which `size` does not count; `size` may be NULL. */
WAITLESS_API const char *waitless_disassembly_text(const waitless_disassembly *disassembly,
                                                   size_t *size);
/* NULL if every function was decoded; else which was written as words instead, and why. */
WAITLESS_API const char *waitless_disassembly_gap(const waitless_disassembly *disassembly);
/* NULL if the source holds all of the object, and instructions can be added to it; else the first
 * thing that it lacks, or that would then be wrong. */
WAITLESS_API const char *waitless_disassembly_caveat(const waitless_disassembly *disassembly);

#ifdef __cplusplus
}
#endif

#endif
