/* One wave's registers, and reading an operation's operands and modifiers. */
#ifndef TESTS_EXECUTOR_OPERANDS_H
#define TESTS_EXECUTOR_OPERANDS_H

#include "executor/meanings.h"
#include "isa/operation.h"

enum {
    MOST_LANES = 64,
    /* The upper half of a generic address that leads to LDS. */
    SHARED_APERTURE = 0x7ff00000,
};

/* Large: take it from an arena. */
typedef struct wave_registers {
    const wls_target *target;
    uint32_t scalars[WLS_SCALAR_END]; /* by register number; SCC is 0 or 1 */
    uint32_t vectors[WLS_REGISTER_COUNT - WLS_VGPR0][MOST_LANES]; /* see lanes_of() */
    uint8_t indexed;    /* s_set_gpr_idx_on: bits for src0, src1, src2 and dst */
    bool skips_vectors; /* s_setvskip */
} wave_registers;

/* All lanes are on, and every other register is 0. */
wave_registers *new_wave_registers(wls_arena *arena, const wls_target *target);

static inline uint32_t *lanes_of(wave_registers *wave, unsigned number)
{
    return wave->vectors[number - WLS_VGPR0];
}

/* One lane of a vector register, or a scalar register whatever the lane. */
static inline uint32_t register_value(const wave_registers *wave, unsigned number, unsigned lane)
{
    return wls_is_scalar(number) ? wave->scalars[number] : wave->vectors[number - WLS_VGPR0][lane];
}

/* EXEC or VCC, by its low register, as wide as the wave. */
static inline uint64_t lane_mask(const wave_registers *wave, unsigned low)
{
    return low_bits(wave->scalars[low] | (uint64_t)wave->scalars[low + 1] << 32,
                    wave->target->wave_size);
}

/* Up to 64 bits of an operand, with no modifier applied; 0 for NULL. */
uint64_t operand_value(const wave_registers *wave, const wls_operation *operation,
                       const wls_operand *operand, unsigned lane);
/* The number after `name` (such as "row_shl:") in the text, or `otherwise`. */
int64_t modifier_value(const wls_operation *operation, const char *name, int64_t otherwise);
/* What follows `name` in the text, or NULL. */
const char *modifier_text(const wls_operation *operation, const char *name);
/* The entries of a list such as "quad_perm:[", `bits` for each and the first lowest. */
uint64_t modifier_list(const wls_operation *operation, const char *name, unsigned bits,
                       uint64_t otherwise);
/* Of all that follows the operands. */
uint64_t hash_of_modifiers(const wls_operation *operation);

#endif
