/* Kernel descriptors and metadata, as the blocks of directives that assembly has for them. */
#ifndef WLS_INPUT_DISASSEMBLY_DIRECTIVES_H
#define WLS_INPUT_DISASSEMBLY_DIRECTIVES_H

#include "input/bytes.h"
#include "isa/target.h"

enum {
    WLS_DESCRIPTOR_SIZE = 64,
    WLS_DESCRIPTOR_ENTRY_FIELD = 16, /* the distance from the descriptor to the code, in 8 bytes */
};

/* From .amdhsa_kernel to .end_amdhsa_kernel. Bits that no directive sets are left out. */
void wls_append_descriptor(wls_builder *text, const wls_target *target, const char *kernel,
                           const uint8_t *descriptor);

/* From .amdgpu_metadata to .end_amdgpu_metadata, for each note of a section. False if one is not
 * metadata, or holds what YAML cannot say. */
bool wls_append_metadata(wls_builder *text, wls_bytes notes);

#endif
