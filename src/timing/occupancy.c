/* The formulas follow LLVM's AMDGPUBaseInfo.cpp and AMDGPUSubtarget.cpp. */
#include "timing/occupancy.h"

enum {
    RESERVED_SGPRS = 6, /* VCC, FLAT_SCRATCH and XNACK_MASK, where SGPRs are limited */
    AGPR_ALIGNMENT = 4,
    USUAL_WORKGROUP_SIZE = 256,
};

static uint32_t divide_up(uint32_t total, uint32_t part)
{
    return total / part + (total % part != 0);
}

/* One more than the highest register that the code names in [first, end), counted from `first`. */
static uint32_t count_registers(const wls_function *function, unsigned first, unsigned end)
{
    unsigned used = first;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        for (unsigned j = 0; j < operation->operand_count; j++) {
            const wls_operand *operand = &operation->operands[j];
            if (operand->kind == WLS_OPERAND_REGISTERS && operand->registers.first < end)
                used = WLS_MAX(used, (unsigned)operand->registers.first + operand->registers.count);
        }
    }
    return used - first;
}

static void find_registers(const wls_function *function, const wls_model *model,
                           wls_occupancy *occupancy)
{
    uint32_t agprs = function->descriptor.agprs;
    occupancy->vgprs = function->descriptor.vgprs;
    occupancy->sgprs = function->descriptor.sgprs;
    occupancy->counted = occupancy->vgprs == 0;
    if (occupancy->counted) {
        occupancy->vgprs = count_registers(function, WLS_VGPR0, WLS_AGPR0);
        agprs = count_registers(function, WLS_AGPR0, WLS_REGISTER_COUNT);
        if (agprs && model->figures[WLS_AGPRS_SHARE_FILE])
            occupancy->vgprs = divide_up(occupancy->vgprs, AGPR_ALIGNMENT) * AGPR_ALIGNMENT + agprs;
    }
    occupancy->vgprs = WLS_MAX(occupancy->vgprs, agprs);
    if (occupancy->sgprs == 0)
        occupancy->sgprs = count_registers(function, WLS_SGPR0, WLS_VCC_LO) +
                           (model->figures[WLS_SGPR_FILE] ? RESERVED_SGPRS : 0);
}

static void apply_limit(wls_occupancy *occupancy, wls_occupancy_limit limit, uint32_t waves)
{
    if (waves < occupancy->waves) {
        occupancy->waves = WLS_MAX(waves, 1);
        occupancy->limit = limit;
    }
}

wls_occupancy wls_occupancy_of(const wls_function *function, const wls_model *model)
{
    const uint32_t *figures = model->figures;
    wls_occupancy occupancy = {.waves = figures[WLS_WAVE_LIMIT],
                               .lds_bytes = function->descriptor.lds_bytes};
    find_registers(function, model, &occupancy);

    /* A wave that takes two passes has registers that are twice as wide. */
    uint32_t width = model->wave64 ? figures[WLS_WAVE64_PASSES] : 1;
    uint32_t granule = divide_up(figures[WLS_VGPR_GRANULE], width);
    uint32_t granules = divide_up(WLS_MAX(occupancy.vgprs, 1), granule);
    apply_limit(&occupancy, WLS_LIMITED_BY_VGPRS,
                figures[WLS_VGPR_FILE] / width / granule / granules);
    if (figures[WLS_SGPR_FILE] && occupancy.sgprs)
        apply_limit(&occupancy, WLS_LIMITED_BY_SGPRS, figures[WLS_SGPR_FILE] / occupancy.sgprs);

    /* In CU mode a workgroup has half of the SIMDs, and half of the LDS. */
    uint32_t parts = function->descriptor.cu_mode && figures[WLS_WAVE64_PASSES] > 1 ? 2 : 1;
    uint32_t simds = divide_up(figures[WLS_SIMDS_PER_POOL], parts);
    uint32_t size = function->descriptor.workgroup_size;
    uint32_t group = divide_up(size ? size : USUAL_WORKGROUP_SIZE, function->target.wave_size);
    if (occupancy.lds_bytes) {
        uint32_t groups = figures[WLS_LDS_POOL] / parts / occupancy.lds_bytes;
        uint64_t waves = (uint64_t)WLS_MAX(groups, 1) * group;
        apply_limit(&occupancy, WLS_LIMITED_BY_LDS,
                    divide_up((uint32_t)WLS_MIN(waves, UINT32_MAX), simds));
    }
    occupancy.group_waves = size ? divide_up(group, simds) : 0;
    return occupancy;
}

const char *wls_occupancy_limit_name(wls_occupancy_limit limit)
{
    static const char *const names[] = {"hardware", "vgprs", "sgprs", "lds"};
    return names[limit];
}
