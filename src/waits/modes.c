/* The wave's modes that change what an instruction does: expert scheduling, VSKIP and VGPR
 * indexing. A mode that is set from a register may be either on or off. */
#include "waits/features.h"
#include "waits/tracker_parts.h"

/* Hardware registers and their fields (LLVM SIDefines.h; Vega ISA guide, "Mode register"). */
enum {
    HWREG_MODE = 1,
    MODE_VSKIP = 1 << 28,
    HWREG_SCHED_MODE = 26,
    SCHED_MODE_DEPENDENCIES = 3,
};

static void set_vskip(wls_tracker *tracker, wls_setting setting)
{
    tracker->modes &= ~(unsigned)(WLS_MAY_ISSUE | WLS_MAY_SKIP);
    if (setting != WLS_OFF)
        tracker->modes |= WLS_MAY_SKIP;
    if (setting != WLS_ON)
        tracker->modes |= WLS_MAY_ISSUE;
    /* Events that issue from here on need no flag: that they issued shows that VSKIP was off. */
    for (unsigned left = tracker->busy; left;) {
        wls_timeline *timeline = &tracker->timelines[wls_take_counter(&left)];
        for (uint32_t i = 0; i < timeline->count; i++) {
            timeline->items[i].flags &= (uint8_t)~WLS_SKIPPING;
            if (setting != WLS_OFF)
                timeline->items[i].flags |= WLS_SKIPPING;
        }
    }
}

static void set_expert(wls_tracker *tracker, wls_setting setting)
{
    if (setting != WLS_OFF) {
        tracker->modes |= WLS_MAY_BE_EXPERT;
        return;
    }
    /* The interlocks are back, and cover what is already in flight. */
    tracker->modes &= ~(unsigned)WLS_MAY_BE_EXPERT;
    wls_tracker_wait(tracker, &(wls_wait){.counters = WLS_EXPERT_COUNTERS});
}

/* Whether any bit of `mask` is set in the operand. */
static wls_setting test_bits(const wls_operand *operand, uint32_t mask)
{
    if (!operand || operand->kind != WLS_OPERAND_CONSTANT)
        return WLS_UNSPECIFIED;
    return (uint32_t)operand->value & mask ? WLS_ON : WLS_OFF;
}

static void apply_setreg(wls_tracker *tracker)
{
    const wls_operand *value = &tracker->operation->operands[1];
    unsigned encoded = wls_immediate_field(tracker->operation);
    unsigned id = encoded & 63, offset = encoded >> 6 & 31, width = (encoded >> 11 & 31) + 1;
    uint32_t written = (uint32_t)(((UINT64_C(1) << width) - 1) << offset);
    const wls_target *target = &tracker->function->target;

    if (id == HWREG_MODE && (written & MODE_VSKIP) && wls_target_in(target, WLS_HAS_VSKIP))
        set_vskip(tracker, test_bits(value, (uint32_t)MODE_VSKIP >> offset));
    uint32_t bits = written & SCHED_MODE_DEPENDENCIES;
    if (id == HWREG_SCHED_MODE && bits && wls_target_in(target, WLS_HAS_EXPERT_MODE)) {
        wls_setting setting = test_bits(value, bits >> offset);
        /* Clearing only the low bit leaves mode 2 as it was. */
        if (setting != WLS_OFF || (bits & 2))
            set_expert(tracker, setting);
    }
}

static void apply_setvskip(wls_tracker *tracker)
{
    const wls_operand *bit = &tracker->operation->operands[1];
    uint32_t mask = bit->kind == WLS_OPERAND_CONSTANT ? 1u << (bit->value & 31) : UINT32_MAX;
    wls_setting setting = test_bits(&tracker->operation->operands[0], mask);
    set_vskip(tracker, setting == WLS_ON && mask == UINT32_MAX ? WLS_UNSPECIFIED : setting);
}

static void set_indexed_operands(wls_tracker *tracker, const wls_operand *mask)
{
    tracker->modes &= ~(unsigned)WLS_INDEXES_ALL;
    tracker->modes |= mask->kind == WLS_OPERAND_CONSTANT ? (unsigned)mask->value & WLS_INDEXES_ALL
                                                         : WLS_INDEXES_ALL;
}

void wls_change_modes(wls_tracker *tracker)
{
    const wls_operation *operation = tracker->operation;
    switch (operation->mnemonic) {
    case WLS_OP_S_SETREG_B32:
    case WLS_OP_S_SETREG_IMM32_B32:
        apply_setreg(tracker);
        break;
    case WLS_OP_S_SETVSKIP:
        apply_setvskip(tracker);
        break;
    case WLS_OP_S_SET_GPR_IDX_ON:
        tracker->modes |= WLS_MAY_INDEX;
        set_indexed_operands(tracker, &operation->operands[1]);
        break;
    case WLS_OP_S_SET_GPR_IDX_MODE:
        set_indexed_operands(tracker, &operation->operands[0]);
        break;
    case WLS_OP_S_SET_GPR_IDX_OFF:
        tracker->modes &= ~(unsigned)(WLS_MAY_INDEX | WLS_INDEXES_ALL);
        break;
    case WLS_OP_S_SET_GPR_IDX_IDX:
        break;
    default:
        /* M0 holds the choice of operands too. */
        if ((tracker->modes & WLS_MAY_INDEX) &&
            wls_find_use(operation, WLS_WRITE, (wls_registers){WLS_M0, 1}))
            tracker->modes |= WLS_INDEXES_ALL;
    }
}
