/* The kernel descriptor as assembly spells it out. */
#ifndef WLS_INPUT_TEXT_ASSEMBLY_DESCRIPTOR_H
#define WLS_INPUT_TEXT_ASSEMBLY_DESCRIPTOR_H

#include "input/text/symbols.h"

/* Marks the symbol as a kernel, with the assembler's defaults. */
void wls_start_descriptor(wls_symbol *kernel);
/* One line of an .amdhsa_kernel block. Fails with WLS_ERR_NEEDS_LLVM on a value that a check needs
 * and that we cannot work out. */
wls_status wls_read_descriptor_field(const wls_symbol_table *symbols, wls_symbol *kernel,
                                     wls_text name, wls_text value, wls_error *error);
/* The `name = value` lines of an .amd_kernel_code_t block, from code object v2. */
void wls_read_old_descriptor(wls_arena *arena, const wls_symbol_table *symbols, wls_symbol *kernel,
                             wls_text block);
/* The descriptor that the assembler would make for that target. */
wls_descriptor wls_finish_descriptor(const wls_symbol *kernel, const wls_target *target);

#endif
