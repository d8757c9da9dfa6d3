/* What assembly says of a kernel besides its code: the descriptor and the YAML metadata. */
#ifndef WLS_INPUT_ASSEMBLY_DESCRIPTOR_H
#define WLS_INPUT_ASSEMBLY_DESCRIPTOR_H

#include "input/assembly.h"

/* Marks the symbol as a kernel, with the assembler's defaults. */
void wls_start_descriptor(wls_symbol *kernel);
/* One line of an .amdhsa_kernel block. */
wls_status wls_read_descriptor_field(wls_assembly *assembly, wls_text kernel, wls_text name,
                                     wls_text value, wls_error *error);
/* The `name = value` lines of an .amd_kernel_code_t block. */
void wls_read_old_descriptor(wls_assembly *assembly, uint32_t symbol, wls_text block);
/* The text of an .amdgpu_metadata block, which starts on that line. */
void wls_read_metadata(wls_assembly *assembly, wls_text block, uint32_t line);

#endif
