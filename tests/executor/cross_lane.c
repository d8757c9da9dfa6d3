#include "executor/cross_lane.h"

static int within_row(int lane, int place)
{
    return place >= 0 && place < 16 ? (lane & ~15) + place : -1;
}

static int dpp_source(const wls_operation *operation, const char *control, int n, int lane)
{
    int place = lane & 15;
    const struct {
        const char *control;
        int source;
    } controls[] = {
        {"row_shl:", within_row(lane, place + n)},
        {"row_shr:", within_row(lane, place - n)},
        {"row_ror:", within_row(lane, (place - n) & 15)},
        {"row_share:", within_row(lane, n)},
        {"row_newbcast:", within_row(lane, n)},
        {"row_xmask:", lane ^ n},
        {"row_mirror", lane ^ 15},
        {"row_half_mirror", lane ^ 7},
        {"row_bcast:", n == 15      ? (lane & ~15) - 1
                       : lane >= 32 ? 31
                                    : -1},
        {"wave_shl:", lane < 63 ? lane + 1 : -1},
        {"wave_shr:", lane - 1},
        {"wave_rol:", (lane + 1) & 63},
        {"wave_ror:", (lane - 1) & 63},
    };
    for (unsigned i = 0; i < WLS_COUNT_OF(controls); i++)
        if (!strcmp(control, controls[i].control))
            return controls[i].source;
    int size = strcmp(control, "dpp8:") ? 4 : 8;
    uint64_t list = modifier_list(operation, control, 4, 0);
    return lane - lane % size + (int)(list >> 4 * (lane % size) & 15);
}

void decode_dpp(const wls_operation *operation, dpp_pattern *pattern)
{
    static const char *const controls[] = {
        "row_shl:",   "row_shr:",   "row_ror:",        "row_share:", "row_newbcast:",
        "row_xmask:", "row_mirror", "row_half_mirror", "row_bcast:", "wave_shl:",
        "wave_shr:",  "wave_rol:",  "wave_ror:",       "dpp8:",      "quad_perm:"};
    unsigned found = 0;
    while (found + 1 < WLS_COUNT_OF(controls) && !modifier_text(operation, controls[found]))
        found++;
    int n = (int)modifier_value(operation, controls[found], 0);
    int64_t rows = modifier_value(operation, "row_mask:", 15);
    int64_t banks = modifier_value(operation, "bank_mask:", 15);
    /* The assembler sets the bit for both bound_ctrl:0 and bound_ctrl:1. */
    *pattern = (dpp_pattern){
        .reads_zero = modifier_text(operation, "bound_ctrl:") || modifier_text(operation, "dpp8:"),
        .reads_inactive = modifier_value(operation, "fi:", 0) != 0,
    };
    for (int lane = 0; lane < MOST_LANES; lane++) {
        pattern->source[lane] = (int8_t)dpp_source(operation, controls[found], n, lane);
        pattern->enabled |= (uint64_t)(rows >> lane / 16 & banks >> lane / 4 % 4 & 1) << lane;
    }
}

static uint32_t source(const wave_registers *wave, const wls_operation *operation, wls_role role,
                       unsigned lane)
{
    return (uint32_t)operand_value(wave, operation, wls_find_operand(operation, role), lane);
}

static unsigned swizzle_source(unsigned pattern, unsigned lane)
{
    if (pattern & 0x8000)
        return (lane & ~3u) + (pattern >> 2 * (lane & 3) & 3);
    return (lane & 32) + (((lane & pattern) | pattern >> 5) ^ pattern >> 10) % 32;
}

/* The lane that a lane takes its value from. */
static unsigned gathered_lane(const wave_registers *wave, const wls_operation *operation,
                              unsigned lane)
{
    /* RDNA before gfx12 permutes within each half of a wave64. */
    unsigned reach =
        wls_target_in(wave->target, WLS_GFX10 | WLS_GFX11) ? 32 : wave->target->wave_size;
    uint32_t picks = source(wave, operation, lane & 8 ? WLS_ROLE_SRC2 : WLS_ROLE_SRC1, lane);
    switch (operation->mnemonic) {
    case WLS_OP_V_PERMLANE16_B32:
        return (lane & ~15u) + (picks >> 4 * (lane & 7) & 15);
    case WLS_OP_V_PERMLANEX16_B32:
        return ((lane & ~15u) ^ 16) + (picks >> 4 * (lane & 7) & 15);
    case WLS_OP_V_PERMLANE64_B32:
        return (lane ^ 32) % wave->target->wave_size;
    case WLS_OP_DS_SWIZZLE_B32:
        return swizzle_source((unsigned)operation->offset, lane);
    default:
        return lane - lane % reach +
               (source(wave, operation, WLS_ROLE_ADDRESS, lane) + (uint32_t)operation->offset) / 4 %
                   reach;
    }
}

static void gather(wave_registers *wave, const wls_operation *operation, uint32_t *result)
{
    bool is_ds = wls_has(operation, WLS_IS_DS);
    const wls_operand *data = wls_find_operand(operation, is_ds ? WLS_ROLE_DATA : WLS_ROLE_SRC0);
    uint64_t exec = lane_mask(wave, WLS_EXEC_LO),
             options = modifier_list(operation, "op_sel:", 1, 0);
    bool reads_inactive = (options & 1) || operation->mnemonic == WLS_OP_V_PERMLANE64_B32;
    uint32_t values[MOST_LANES];
    memcpy(values, result, sizeof values);
    for (unsigned lane = 0; lane < wave->target->wave_size; lane++) {
        unsigned from = gathered_lane(wave, operation, lane);
        if (!(exec >> lane & 1))
            continue;
        if ((exec >> from & 1) || reads_inactive)
            values[lane] = (uint32_t)operand_value(wave, operation,
                                                   data ? data : &operation->operands[1], from);
        else if (is_ds || (options & 2))
            values[lane] = 0;
    }
    memcpy(result, values, sizeof values);
}

static void scatter(wave_registers *wave, const wls_operation *operation, uint32_t *result)
{
    uint64_t exec = lane_mask(wave, WLS_EXEC_LO);
    uint32_t values[MOST_LANES] = {0};
    for (unsigned lane = 0; lane < MOST_LANES; lane++)
        if (exec >> lane & 1)
            values[gathered_lane(wave, operation, lane)] =
                source(wave, operation, WLS_ROLE_DATA, lane);
    for (unsigned lane = 0; lane < MOST_LANES; lane++)
        if (exec >> lane & 1)
            result[lane] = values[lane];
}

/* Lane L + `apart` of the first register changes places with lane L of the second. */
static void swap_lanes(wave_registers *wave, const wls_operation *operation, unsigned apart)
{
    uint32_t *first = lanes_of(wave, operation->operands[0].registers.first);
    uint32_t *second = lanes_of(wave, operation->operands[1].registers.first);
    uint64_t exec = lane_mask(wave, WLS_EXEC_LO);
    for (unsigned lane = 0; lane < wave->target->wave_size; lane++) {
        if (lane & apart)
            continue;
        uint32_t upper = first[lane + apart], lower = second[lane];
        if (exec >> (lane + apart) & 1)
            first[lane + apart] = lower;
        if (exec >> lane & 1)
            second[lane] = upper;
    }
}

bool run_cross_lane(wave_registers *wave, const wls_operation *operation)
{
    if (!operation->operand_count || operation->operands[0].kind != WLS_OPERAND_REGISTERS)
        return false;
    unsigned result = operation->operands[0].registers.first;
    uint64_t exec = lane_mask(wave, WLS_EXEC_LO);
    unsigned chosen = source(wave, operation, WLS_ROLE_SRC1, 0) % wave->target->wave_size;
    switch (operation->mnemonic) {
    case WLS_OP_V_READFIRSTLANE_B32:
        wave->scalars[result] =
            source(wave, operation, WLS_ROLE_SRC0, exec ? (unsigned)__builtin_ctzll(exec) : 0);
        return true;
    case WLS_OP_V_READLANE_B32:
        wave->scalars[result] = source(wave, operation, WLS_ROLE_SRC0, chosen);
        return true;
    case WLS_OP_V_WRITELANE_B32:
        lanes_of(wave, result)[chosen] = source(wave, operation, WLS_ROLE_SRC0, 0);
        return true;
    case WLS_OP_DS_SWIZZLE_B32:
        if ((uint16_t)operation->offset >= 0xc000 || modifier_text(operation, "offset:swizzle"))
            return false; /* rotations, FFT patterns, and those given by name */
        /* fall through */
    case WLS_OP_V_PERMLANE16_B32:
    case WLS_OP_V_PERMLANEX16_B32:
    case WLS_OP_V_PERMLANE64_B32:
    case WLS_OP_DS_BPERMUTE_B32:
        gather(wave, operation, lanes_of(wave, result));
        return true;
    case WLS_OP_DS_PERMUTE_B32:
        scatter(wave, operation, lanes_of(wave, result));
        return true;
    case WLS_OP_V_SWAP_B32:
        swap_lanes(wave, operation, 0);
        return true;
    case WLS_OP_V_PERMLANE16_SWAP_B32:
        swap_lanes(wave, operation, 16);
        return true;
    case WLS_OP_V_PERMLANE32_SWAP_B32:
        swap_lanes(wave, operation, 32);
        return true;
    default:
        return false;
    }
}
