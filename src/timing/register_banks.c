/* On RDNA, register N lies in bank N mod 4, and a bank delivers one register a clock. In front of
 * the banks is a small cache (the RDNA3 ISA guide, "Dual Issue VALU"), which is taken to hold the
 * operands of the previous vector instruction. The first two sources are needed at once, so it
 * costs a clock if both miss in one bank. An addend is needed later, so its read can wait a little,
 * and only a run of such conflicts costs time.
 *
 * That depends only on a wave's last few instructions, so it is worked out once, in layout order.
 */
#include "timing/register_banks.h"

enum {
    MOST_CACHED = 16
};

typedef struct operand_cache {
    uint16_t numbers[MOST_CACHED];
    uint32_t count;
} operand_cache;

static bool holds(const operand_cache *cache, uint16_t number)
{
    for (uint32_t i = 0; i < cache->count; i++)
        if (cache->numbers[i] == number)
            return true;
    return false;
}

/* Adds to each bank's backlog the reads that miss the cache, and leaves the operands in it.
 * Returns the most that one bank must deliver at once. */
static uint32_t gather_operands(const wls_operation *operation, uint32_t banks, uint32_t *backlogs,
                                operand_cache *cache)
{
    operand_cache read = {0};
    uint32_t urgent[WLS_MOST_VGPR_BANKS] = {0}, most = 0;
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (!(operand->use & WLS_READ) || !wls_is_vector(operand->registers.first))
            continue;
        for (unsigned j = 0; j < operand->registers.count; j++) {
            uint16_t number = (uint16_t)(operand->registers.first + j);
            if (holds(&read, number) || read.count == MOST_CACHED)
                continue;
            read.numbers[read.count++] = number;
            if (holds(cache, number))
                continue;
            uint32_t bank = (number - (unsigned)WLS_VGPR0) % banks;
            backlogs[bank]++;
            urgent[bank] += operand->role == WLS_ROLE_SRC0 || operand->role == WLS_ROLE_SRC1;
            most = WLS_MAX(most, urgent[bank]);
        }
    }
    *cache = read;
    return most;
}

void wls_time_register_banks(const wls_function *function, wls_program *program)
{
    const wls_model *model = program->model;
    uint32_t banks = model->figures[WLS_VGPR_BANKS], ahead = model->figures[WLS_VGPR_READ_AHEAD];
    uint32_t passes = model->wave64 ? model->figures[WLS_WAVE64_PASSES] : 1;
    uint32_t backlogs[WLS_MOST_VGPR_BANKS] = {0}; /* reads still to be made */
    operand_cache cache = {0};
    for (uint32_t i = 0; banks && i < function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        wls_cost *cost = &program->instructions[i].cost;
        uint32_t clocks = cost->issue;
        if (wls_has(operation, WLS_IS_VALU) && !wls_has(operation, WLS_IS_MATRIX)) {
            uint32_t usual = cost->uses[0].clocks / passes;
            uint32_t at_once = gather_operands(operation, banks, backlogs, &cache);
            clocks = WLS_MAX(usual, at_once);
            for (unsigned bank = 0; bank < banks; bank++)
                clocks = WLS_MAX(clocks + ahead, backlogs[bank]) - ahead;
            cost->bank_clocks = (clocks - usual) * passes;
            cost->uses[0].clocks += cost->bank_clocks;
            cost->latency += cost->bank_clocks;
        }
        for (unsigned bank = 0; bank < banks; bank++)
            backlogs[bank] -= WLS_MIN(backlogs[bank], clocks);
    }
}
