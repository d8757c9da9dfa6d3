/* Where the functions of a code object start and end. */
#ifndef WLS_INPUT_BINARY_CODE_LAYOUT_H
#define WLS_INPUT_BINARY_CODE_LAYOUT_H

#include "input/binary/kernel_descriptor.h"

/* A function with no symbol is named by this and its address. */
#define WLS_NAMED_BY_ADDRESS "function_at_0x"

/* Offsets are within the section. */
typedef struct wls_code_range {
    const char *name;
    uint32_t section;
    uint64_t start, end;      /* the end is where something else starts */
    uint64_t size;            /* that its symbol claims; 0 if it claims none */
    const wls_kernel *kernel; /* NULL without a descriptor */
    bool is_cut_short;        /* its symbol claims more than lies before the next function */
    bool called;
    bool runs_on; /* the next range starts at its end, and its symbol does not say that it stops */
    const wls_elf_symbol *labels; /* by offset */
    uint32_t label_count;
} wls_code_range;

typedef WLS_LIST(wls_code_range) wls_code_ranges;

/* Needs the symbols and the relocations of the code. The ranges come by section, then offset. */
void wls_find_code_ranges(wls_arena *arena, const wls_elf *elf, const wls_target *target,
                          const wls_kernels *kernels, wls_code_ranges *ranges);

/* The range that holds that byte, or NULL. */
wls_code_range *wls_range_holding(const wls_code_ranges *ranges, uint32_t section, uint64_t offset);

#endif
