/* What a code object says about its kernels: the 64-byte descriptor that the hardware is set up
 * from, and the metadata note. */
#ifndef WLS_INPUT_BINARY_KERNEL_DESCRIPTOR_H
#define WLS_INPUT_BINARY_KERNEL_DESCRIPTOR_H

#include "base/map.h"
#include "input/binary/elf_file.h"
#include "ir/function.h"

typedef struct wls_kernel {
    wls_descriptor descriptor;
    uint8_t wave_size;
    const char *name;
    uint32_t entry_section; /* WLS_NONE if the entry offset leads to no code */
    uint64_t entry_offset;  /* within that section */
} wls_kernel;

typedef struct wls_kernels {
    WLS_LIST(wls_kernel) list;
    wls_map by_name; /* the symbol of the kernel's code, to an index in `list` */
    wls_metadata *metadata;
} wls_kernels;

/* Needs the symbols. */
wls_status wls_read_kernels(wls_arena *arena, const wls_elf *elf, const wls_target *target,
                            wls_kernels *kernels, wls_error *error);

/* Code object v2 has the descriptor in the code instead, before the first instruction. */
enum {
    WLS_V2_HEADER_SIZE = 256
};

#endif
