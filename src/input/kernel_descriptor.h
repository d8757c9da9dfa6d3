/* What a code object says about its kernels: the 64-byte descriptor that the hardware is set up
 * from, and the metadata note. */
#ifndef WLS_INPUT_KERNEL_DESCRIPTOR_H
#define WLS_INPUT_KERNEL_DESCRIPTOR_H

#include "base/map.h"
#include "input/elf_file.h"
#include "ir/function.h"

typedef struct wls_kernel {
    wls_descriptor descriptor;
    uint8_t wave_size;
} wls_kernel;

typedef struct wls_kernels {
    WLS_LIST(wls_kernel) list;
    wls_map by_name; /* the symbol of the kernel's code, to an index in `list` */
} wls_kernels;

/* Needs the symbols. */
wls_status wls_read_kernels(wls_arena *arena, const wls_elf *elf, const wls_target *target,
                            wls_kernels *kernels, wls_error *error);

/* Code object v2 has the descriptor in the code instead, before the first instruction. */
enum {
    WLS_V2_HEADER_SIZE = 256
};

#endif
