/* Turns what stands for an address back into an expression of labels: a relocation, or a distance
 * that the linker has already put into the code. The code can then move. */
#ifndef WLS_INPUT_DISASSEMBLY_REFERENCES_H
#define WLS_INPUT_DISASSEMBLY_REFERENCES_H

#include "input/disassembly/outline.h"

/* What a linked object asks the loader to write at an address. */
typedef struct wls_pointer {
    uint64_t address;
    const char *symbol;
    int64_t addend;
} wls_pointer;

typedef WLS_LIST(wls_pointer) wls_pointers;

/* Adds a piece for each pointer in the data. `table` gets those of the global offset table, by
 * address, through which code reaches symbols that another object may define. */
void wls_add_pointers(wls_object_outline *outline, wls_pointers *table);

/* Respells the function's branches, relocated operands and sums with the program counter. `pieces`
 * has one for each of its instructions. */
void wls_name_addresses(wls_object_outline *outline, const wls_pointers *table, uint32_t section,
                        const wls_function *function, wls_source_piece *pieces);

#endif
