/* The registers that an instruction reads, may write, and surely writes.
 *
 * This is the one definition of each. It allows for the wave's modes, for operands that M0 indexes,
 * and for code that runs outside the function. A vector register counts as surely written when all
 * the lanes that EXEC enables are; the other lanes keep what they had.
 *
 *   wls_effect_list effects;
 *   wls_effects_at(analyses, instruction, &effects);
 *   WLS_EACH_EFFECT(effect, &effects, WLS_MAY_WRITE)
 *       forget(effect->registers);
 */
#ifndef WLS_ANALYSIS_EFFECTS_H
#define WLS_ANALYSIS_EFFECTS_H

#include "analysis/modes.h"

enum {
    WLS_READS = WLS_READ,
    WLS_MAY_WRITE = WLS_WRITE,
    WLS_SURELY_WRITES = 1 << 2, /* every bit of every register; comes with WLS_MAY_WRITE */
    WLS_INEXACT = 1 << 3,       /* it touches only some of these registers, and we know not which */

    WLS_MOST_EFFECTS = 32,
    WLS_NO_OPERAND = UINT8_MAX,
};

typedef struct wls_effect {
    wls_registers registers; /* all scalar, or all vector */
    uint8_t how;             /* the bits above */
    uint8_t operand;         /* its index, or WLS_NO_OPERAND for what other code does */
} wls_effect;

/* In the order of the operands. A register may appear in several. */
typedef struct wls_effect_list {
    unsigned count;
    wls_effect items[WLS_MOST_EFFECTS];
} wls_effect_list;

/* Loops over the effects that have any of the bits in `how_`. */
#define WLS_EACH_EFFECT(effect, effects, how_)                                                     \
    for (const wls_effect *(effect) = (effects)->items;                                            \
         (effect) < (effects)->items + (effects)->count; (effect)++)                               \
        if ((effect)->how & (how_))

/* For a pass that follows the modes itself, or runs before there is a graph. */
void wls_effects_under(const wls_function *function, uint32_t instruction, unsigned modes,
                       wls_effect_list *effects);

static inline void wls_effects_at(wls_analyses *analyses, uint32_t instruction,
                                  wls_effect_list *effects)
{
    wls_effects_under(analyses->function, instruction, wls_modes_of(analyses)[instruction],
                      effects);
}

/* Whether an effect with any bit of `how` falls on one of the registers. */
bool wls_affects(const wls_effect_list *effects, unsigned how, wls_registers registers);

/* Whether another function or a trap handler runs here. So does the launch of a wave, where a jump
 * from an instruction that is none stands for a kernel's second entry. */
bool wls_runs_other_code(const wls_function *function, uint32_t instruction);

/* Whether M0 may be added to the number of the operand's register. */
static inline bool wls_is_indexed(const wls_operation *operation, const wls_operand *operand,
                                  unsigned modes)
{
    if ((operand->use & WLS_INDEXED) || !(modes & WLS_MAY_INDEX))
        return operand->use & WLS_INDEXED;
    unsigned first = operand->registers.first, role = operand->role;
    unsigned mode = role == WLS_ROLE_DST ? WLS_INDEXES_DST
                    : role >= WLS_ROLE_SRC0 && role <= WLS_ROLE_SRC2
                        ? (unsigned)WLS_INDEXES_SRC0 << (role - WLS_ROLE_SRC0)
                        : 0;
    return wls_has(operation, WLS_IS_VALU) && wls_is_vector(first) && !wls_is_agpr(first) &&
           (modes & mode);
}

/* What an indexed operand may stand for: from its base to the end of its register file. The
 * scalar file ends with VCC. */
static inline wls_registers wls_index_reach(wls_registers base)
{
    unsigned end = wls_is_vector(base.first) ? WLS_AGPR0 : WLS_VCC_HI + 1;
    return base.first < end ? (wls_registers){base.first, (uint16_t)(end - base.first)} : base;
}

#endif
