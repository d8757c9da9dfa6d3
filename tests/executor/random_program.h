/* Seeded random programs that llvm-mc accepts, with loops (irreducible ones too), joins,
 * correlated branches, and every kind of event that the chip has. They ignore hazards. */
#ifndef TESTS_EXECUTOR_RANDOM_PROGRAM_H
#define TESTS_EXECUTOR_RANDOM_PROGRAM_H

#include "isa/target.h"

/* One chip of each family. */
extern const char *const random_program_chips[WLS_FAMILY_COUNT];

typedef enum wait_density {
    SOME_WAITS,
    NO_WAITS,
    MANY_WAITS, /* mostly strong ones, so that faults are few and there is slack to tighten */
} wait_density;

typedef struct program_shape {
    const char *chip;
    uint64_t seed;
    uint32_t statements; /* about as many instructions; 0 means 40 */
    wait_density waits;
    /* Leaves out what needs a wait for a reason other than a register of the program's own:
     * barriers, LDS DMA, cache operations, calls and returns. */
    bool registers_only;
} program_shape;

/* A whole file that names its target and holds one function; NULL if the chip is unknown. */
const char *random_program(wls_arena *arena, program_shape shape);

#endif
