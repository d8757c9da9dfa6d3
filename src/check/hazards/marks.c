/* The three markings, each as its source keeps it:
 *   WLS_MASKS_UNTIL_WRITTEN  fixVALUMaskWriteHazard in LLVM's GCNHazardRecognizer.cpp
 *   WLS_LATEST_MASK          Mesa's aco_insert_NOPs.cpp
 *   WLS_PAIRS_READ           LLVM's AMDGPUWaitSGPRHazards.cpp */
#include "check/hazards/marks.h"

#include "base/bits.h"

#define SET(marks, marking) ((marks)->sets[(marking) - 1])

enum {
    LANES_PER_DS_NOP = 8, /* four ds_nop in a row clear the pairs in wave32, eight in wave64 */
};

static bool can_be_marked(const wls_operand *operand, unsigned use)
{
    return (operand->use & use) && operand->registers.first < WLS_M0;
}

static void fill(uint64_t *set, bool marked)
{
    set[0] = set[1] = marked ? UINT64_MAX : 0;
}

static void change(uint64_t *set, wls_registers registers, bool marked)
{
    unsigned end = WLS_MIN(registers.first + registers.count, (unsigned)WLS_M0);
    for (unsigned number = registers.first; number < end; number++) {
        if (marked)
            wls_set_bit(set, number);
        else
            wls_clear_bit(set, number);
    }
}

static wls_registers whole_pairs(wls_registers registers)
{
    unsigned first = registers.first & ~1u, end = (registers.first + registers.count + 1u) & ~1u;
    return (wls_registers){(uint16_t)first, (uint16_t)(end - first)};
}

wls_marks wls_marks_at_entry(const wls_function *function)
{
    wls_marks marks = {0};
    fill(SET(&marks, WLS_PAIRS_READ), function->callable);
    return marks;
}

void wls_mark_before_writes(wls_marks *marks, const wls_operation *operation)
{
    if (!wls_has(operation, WLS_IS_VALU))
        return;
    for (unsigned i = 0; i < operation->operand_count; i++) {
        if (can_be_marked(&operation->operands[i], WLS_READ)) {
            change(SET(marks, WLS_PAIRS_READ), whole_pairs(operation->operands[i].registers), true);
            fill(SET(marks, WLS_LATEST_MASK), false);
        }
    }
}

static bool ends_run_of_ds_nops(const wls_cfg *cfg, uint32_t block, uint32_t instruction)
{
    unsigned length = cfg->function->target.wave_size / LANES_PER_DS_NOP;
    if (instruction + 1 - cfg->blocks[block].first < length)
        return false;
    for (unsigned back = 0; back < length; back++)
        if (wls_operation_at(cfg->function, instruction - back)->mnemonic != WLS_OP_DS_NOP)
            return false;
    return true;
}

void wls_mark_after_writes(wls_marks *marks, const wls_cfg *cfg, uint32_t block,
                           uint32_t instruction)
{
    const wls_operation *operation = wls_operation_at(cfg->function, instruction);
    const wls_operand *masks[2]; /* a VOPD pair can have two */
    unsigned mask_count = 0;
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (can_be_marked(operand, WLS_WRITE))
            change(SET(marks, WLS_MASKS_UNTIL_WRITTEN), operand->registers, false);
        if (operand->role == WLS_ROLE_MASK && can_be_marked(operand, WLS_READ) &&
            mask_count < WLS_COUNT_OF(masks))
            masks[mask_count++] = operand;
    }
    /* Last, because a carry in marks its register even when the carry out replaces it. */
    for (unsigned i = 0; i < mask_count; i++) {
        change(SET(marks, WLS_MASKS_UNTIL_WRITTEN), masks[i]->registers, true);
        change(SET(marks, WLS_LATEST_MASK), masks[i]->registers, true);
    }
    if (wls_has(operation, WLS_IS_CALL) &&
        cfg->function->instructions[instruction].flow != WLS_FLOW_LOCAL)
        fill(SET(marks, WLS_PAIRS_READ), true);
    else if (operation->mnemonic == WLS_OP_DS_NOP && ends_run_of_ds_nops(cfg, block, instruction))
        fill(SET(marks, WLS_PAIRS_READ), false);
}

bool wls_is_marked(const wls_marks *marks, wls_marking marking, wls_registers registers)
{
    unsigned end = WLS_MIN(registers.first + registers.count, (unsigned)WLS_M0);
    for (unsigned number = registers.first; number < end; number++)
        if (wls_has_bit(SET(marks, marking), number))
            return true;
    return false;
}

bool wls_join_marks(wls_marks *marks, const wls_marks *other)
{
    uint64_t added = 0;
    for (unsigned set = 0; set < WLS_COUNT_OF(marks->sets); set++) {
        for (unsigned word = 0; word < WLS_COUNT_OF(marks->sets[0]); word++) {
            added |= other->sets[set][word] & ~marks->sets[set][word];
            marks->sets[set][word] |= other->sets[set][word];
        }
    }
    return added != 0;
}
