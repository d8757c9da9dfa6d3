/* Seeded random edits to a function, in memory, so that they serve every form of input. What makes
 * an edit safe is worked out here from the operands alone, with nothing of the prover. */
#ifndef TESTS_COMPARE_EDITS_H
#define TESTS_COMPARE_EDITS_H

#include "ir/function.h"

typedef enum edit_kind {
    /* These keep the results, unless they leave a wait or a wait state missing. */
    SWAP_INDEPENDENT,
    HOIST_LOAD,
    RENAME_REGISTERS, /* some that belong together, throughout the function */
    RENAME_VALUE,     /* from one write of a register to the next */
    ADD_COPY,
    ADD_DEAD_CODE,
    COMMUTE_INTEGERS,
    /* These may do anything. */
    FIRST_WILD_EDIT,
    SWAP_DEPENDENT = FIRST_WILD_EDIT,
    MOVE_ANYWHERE,
    MOVE_ACCESS,
    DELETE,
    DUPLICATE,
    CHANGE_REGISTER,
    CHANGE_NUMBER,
    CHANGE_OPCODE,
    SWAP_OPERANDS,
    RENAME_BLINDLY, /* a register, over a stretch of code */
    EDIT_KIND_COUNT,
} edit_kind;

extern const char *const edit_names[EDIT_KIND_COUNT];

typedef struct edited_function {
    wls_function function;
    const char *description;
} edited_function;

/* False if it found no place for such an edit. `reached` is NULL, or has a bit for each instruction
 * that may be picked. */
bool edit_function(wls_arena *arena, const wls_function *original, edit_kind kind,
                   const uint64_t *reached, uint64_t *seed, edited_function *edited);

#endif
