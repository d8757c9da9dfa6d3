/* Runs the integer instructions that LDS addresses are made with, on wls_lds_value. */
#ifndef WLS_VALUES_LDS_MACHINE_H
#define WLS_VALUES_LDS_MACHINE_H

#include "ir/function.h"
#include "values/lds_value.h"

/* AGPRs hold no addresses, and are not followed. */
enum {
    WLS_LDS_REGISTERS = WLS_AGPR0
};

typedef struct wls_lds_register {
    wls_lds_value value;
    /* The lanes that it holds for: 0 for all, else a symbol for the EXEC that it was written
     * under. WLS_NONE: nothing is known, and it gets a name when it is next read. */
    uint32_t lanes;
} wls_lds_register;

#define WLS_LDS_UNNAMED ((wls_lds_register){.lanes = WLS_NONE})

/* What the wave's modes may do to an instruction. */
enum {
    WLS_LDS_MAY_BE_SKIPPED = 1 << 0,
    WLS_LDS_INDEXED_SOURCE = 1 << 1,
    WLS_LDS_INDEXED_RESULT = 1 << 2,
    WLS_LDS_MODES = 7,
};

typedef struct wls_lds_machine {
    wls_lds_values values;
    const wls_function *function;
    uint32_t rank;        /* of the block at hand, plus 1 */
    uint32_t instruction; /* at hand; WLS_NONE at the top of the block */
    wls_lds_register registers[WLS_LDS_REGISTERS];
} wls_lds_machine;

/* Sets the registers as they are at the function's entry. */
void wls_init_lds_machine(wls_lds_machine *machine, wls_arena *arena, const wls_function *function);

/* Whether the results follow from the sources in a way that the machine knows. */
bool wls_lds_can_run(const wls_operation *operation);
/* Whether it may write registers other than its operands. */
bool wls_lds_clobbers(const wls_instruction *instruction, unsigned modes);
void wls_lds_run(wls_lds_machine *machine, unsigned modes);

/* What the lanes that are running hold. */
wls_lds_value wls_lds_read(wls_lds_machine *machine, unsigned number);
/* EXEC's two halves; the second is 0 in wave32. */
void wls_lds_read_exec(wls_lds_machine *machine, wls_lds_value exec[2]);

#endif
