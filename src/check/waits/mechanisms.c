#include "check/waits/mechanisms.h"

#include "analysis/modes.h"
#include "analysis/values.h"

enum {
    MODE_MANY_GROUPS = 1 << 25, /* llvm-project PR 169016 */
    LONGEST_GROUP = 256,        /* instructions that are looked at */
};

static bool may_set_many_groups(const wls_operation *operation)
{
    if (operation->mnemonic != WLS_OP_S_SETREG_B32 &&
        operation->mnemonic != WLS_OP_S_SETREG_IMM32_B32)
        return false;
    wls_hardware_field field = wls_hardware_field_of(operation);
    const wls_operand *value = &operation->operands[1];
    return field.id == WLS_HWREG_MODE && (field.mask & MODE_MANY_GROUPS) &&
           (value->kind != WLS_OPERAND_CONSTANT ||
            ((uint32_t)value->value << field.offset & MODE_MANY_GROUPS));
}

/* A wave starts with the bit clear. A caller or a callee may have set it. */
static bool may_replay_many_groups(const wls_function *function)
{
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (function->instructions[i].flow == WLS_FLOW_CALL ||
            may_set_many_groups(wls_operation_at(function, i)))
            return true;
    return function->callable;
}

static bool is_prefix(const wls_operation *operation)
{
    return operation->mnemonic == WLS_OP_S_CLAUSE || operation->mnemonic == WLS_OP_S_DELAY_ALU ||
           operation->mnemonic == WLS_OP_S_SET_VGPR_MSB;
}

/* A group is an unbroken run of scalar, or of vector, memory instructions. Says whether one that
 * gives rise to the demand is in the same group as the instruction at hand. */
static bool arises_within_group(const wls_tracker *tracker, const wls_demand *demand)
{
    wls_traits unit = tracker->operation->traits & (WLS_IS_SMEM | WLS_IS_VMEM);
    for (uint32_t at = tracker->instruction; unit && at-- > 0;) {
        const wls_operation *member = wls_operation_at(tracker->function, at);
        if (tracker->instruction - at > LONGEST_GROUP)
            return true;
        if (is_prefix(member))
            continue;
        if (!wls_has(member, unit))
            break;
        if (demand->rule == WLS_RULE_ATOMIC_REPLAY
                ? !wls_has(member, WLS_IS_ATOMIC)
                : wls_find_use(member, WLS_READ, demand->registers) != NULL)
            return true;
    }
    return false;
}

static void credit_single_group(wls_mechanisms *known, const wls_tracker *tracker,
                                wls_demand *demand)
{
    if (known->replays_many_groups == WLS_UNSPECIFIED)
        known->replays_many_groups = may_replay_many_groups(tracker->function) ? WLS_ON : WLS_OFF;
    if (known->replays_many_groups == WLS_ON || arises_within_group(tracker, demand))
        return;
    demand->weight = WLS_WEIGHT_STRICT;
    demand->note = "this kernel never sets bit 25 of MODE, so the hardware waits on xcnt by itself "
                   "after each run of memory instructions";
}

static bool is_scalar_load(const wls_operation *operation)
{
    return (operation->traits & (WLS_IS_SMEM | WLS_LOADS | WLS_STORES)) ==
               (WLS_IS_SMEM | WLS_LOADS) &&
           operation->access_bytes >= 4 &&
           !(operation->modifiers & (WLS_MOD_UNKNOWN_OFFSET | WLS_MOD_SCALE_OFFSET));
}

/* What names the word that a scalar load puts in one register. Unused parts are NULL. */
typedef struct loaded_word {
    wls_term *base[4], *offset;
    uint64_t constant;
} loaded_word;

static bool find_loaded_word(wls_values *values, wls_point load, unsigned number, loaded_word *word)
{
    const wls_operation *operation =
        wls_operation_at(wls_analyses_behind(values)->function, load.instruction);
    const wls_operand *base = wls_find_operand(operation, WLS_ROLE_BASE);
    const wls_operand *offset = wls_find_operand(operation, WLS_ROLE_OFFSET);
    if (!is_scalar_load(operation) || !base || base->registers.count > WLS_COUNT_OF(word->base) ||
        (offset && offset->kind == WLS_OPERAND_SYMBOL))
        return false;
    uint32_t constant =
        (uint32_t)operation->offset + 4 * (number - operation->operands[0].registers.first);
    *word = (loaded_word){0};
    for (unsigned i = 0; i < base->registers.count; i++)
        word->base[i] = wls_value_at(values, load, base->registers.first + i);
    if (offset && offset->kind == WLS_OPERAND_REGISTERS)
        word->offset = wls_value_at(values, load, offset->registers.first);
    else if (offset && offset->kind == WLS_OPERAND_CONSTANT)
        constant += (uint32_t)offset->value;
    word->constant = constant;
    return !wls_values_are_exhausted(values);
}

/* Moves the point back to the earlier load. False if there is another way to it than from there,
 * or if memory may change in between. */
static bool walk_back_to(const wls_cfg *cfg, uint32_t load, wls_point *point)
{
    for (unsigned steps = 0; steps < LONGEST_GROUP; steps++) {
        if (point->instruction == cfg->blocks[point->block].first) {
            if (point->block == 0 || cfg->blocks[point->block].incoming_count != 1)
                return false;
            point->block = wls_incoming(cfg, point->block, 0)->from;
            point->instruction = cfg->blocks[point->block].end;
        }
        if (--point->instruction == load)
            return true;
        if (wls_has(wls_operation_at(cfg->function, point->instruction),
                    WLS_STORES | WLS_IS_CACHE_CONTROL | WLS_IS_BARRIER))
            return false;
    }
    return false;
}

/* Whether two scalar loads bring the same bytes to the registers that they share. */
static bool loads_same_bytes(const wls_tracker *tracker, uint32_t block, const wls_demand *demand)
{
    wls_point later = {block, tracker->instruction}, earlier = later;
    if (!is_scalar_load(tracker->operation) ||
        !walk_back_to(tracker->cfg, demand->record.instruction, &earlier))
        return false;
    wls_values *values = wls_values_of(wls_analyses_of(tracker->cfg));
    loaded_word first, second;
    return find_loaded_word(values, earlier, demand->registers.first, &first) &&
           find_loaded_word(values, later, demand->registers.first, &second) &&
           memcmp(&first, &second, sizeof first) == 0;
}

void wls_credit_mechanisms(wls_mechanisms *known, wls_tracker *tracker, uint32_t block)
{
    for (uint32_t i = 0; i < tracker->demands.count; i++) {
        wls_demand *demand = &tracker->demands.items[i];
        if (demand->rule == WLS_RULE_REPLAY || demand->rule == WLS_RULE_ATOMIC_REPLAY) {
            credit_single_group(known, tracker, demand);
        } else if (demand->rule == WLS_RULE_OVERWRITE && loads_same_bytes(tracker, block, demand)) {
            demand->weight = WLS_WEIGHT_STRICT;
            demand->note = "both loads bring the same bytes, so their order does not matter";
        } else if (demand->rule == WLS_RULE_BARRIER && tracker->function->target.xnack == WLS_OFF) {
            demand->weight = WLS_WEIGHT_WARNING;
            demand->note = "on this chip a wave at a barrier cannot take a page fault; with xnack "
                           "off one is fatal anyway, so no result can be wrong";
        }
    }
}
