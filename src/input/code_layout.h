/* Where the functions of a code object start and end. */
#ifndef WLS_INPUT_CODE_LAYOUT_H
#define WLS_INPUT_CODE_LAYOUT_H

#include "input/kernel_descriptor.h"

/* Offsets are within the section. */
typedef struct wls_code_range {
    const char *name;
    uint32_t section;
    uint64_t start, end;      /* the end is where something else starts */
    uint64_t size;            /* that its symbol claims; 0 if it claims none */
    const wls_kernel *kernel; /* NULL without a descriptor */
    bool called;
    const wls_elf_symbol *labels; /* by offset */
    uint32_t label_count;
} wls_code_range;

typedef WLS_LIST(wls_code_range) wls_code_ranges;

/* Needs the symbols and the relocations of the code. The ranges come by section, then offset. */
void wls_find_code_ranges(wls_arena *arena, const wls_elf *elf, const wls_target *target,
                          const wls_kernels *kernels, wls_code_ranges *ranges);

/* The range that starts there, or NULL. */
wls_code_range *wls_range_at(const wls_code_ranges *ranges, uint32_t section, uint64_t offset);

#endif
