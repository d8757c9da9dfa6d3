/* The formulas follow LLVM's AMDGPUBaseInfo.cpp and AMDGPUSubtarget.cpp. */
#include "timing/occupancy.h"

#include "ir/launch.h"

enum {
    RESERVED_SGPRS = 6, /* VCC, FLAT_SCRATCH and XNACK_MASK, where SGPRs are limited */
    AGPR_ALIGNMENT = 4,
    USUAL_WORKGROUP_SIZE = 256,
    /* In CU mode a workgroup has half of the SIMDs, and half of the LDS. gfx1250 has no such mode,
     * and leaves its bit in the descriptor 0. */
    HAS_CU_MODE = WLS_RDNA & ~WLS_GFX1250,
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
    wls_register_counts stated = wls_register_counts_of(function);
    uint32_t agprs = stated.agprs;
    occupancy->vgprs = stated.vgprs;
    occupancy->sgprs = stated.sgprs;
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

static void apply_limit(wls_occupancy *occupancy, wls_occupancy_limit limit, uint64_t waves)
{
    if (waves < occupancy->waves) {
        occupancy->waves = WLS_MAX((uint32_t)waves, 1);
        occupancy->limit = limit;
    }
}

static uint32_t round_up(uint32_t amount, uint32_t granule)
{
    return granule ? divide_up(amount, granule) * granule : amount;
}

/* The SIMDs that a workgroup is spread over, and what they have. */
typedef struct group_home {
    uint32_t simds, lds_bytes, most_groups;
    uint32_t group; /* waves in a workgroup */
    bool is_exact;  /* and not just the most */
} group_home;

static void limit_by_registers(const wls_model *model, wls_occupancy *occupancy)
{
    const uint32_t *figures = model->figures;
    /* A wave that takes two passes has registers that are twice as wide. */
    uint32_t width = model->wave64 ? figures[WLS_WAVE64_PASSES] : 1;
    uint32_t vgprs =
        round_up(WLS_MAX(occupancy->vgprs, 1), divide_up(figures[WLS_VGPR_GRANULE], width));
    apply_limit(occupancy, WLS_LIMITED_BY_VGPRS, figures[WLS_VGPR_FILE] / width / vgprs);
    uint32_t sgprs = round_up(WLS_MAX(occupancy->sgprs, 1), figures[WLS_SGPR_ALLOCATION]);
    if (figures[WLS_SGPR_FILE])
        apply_limit(occupancy, WLS_LIMITED_BY_SGPRS,
                    figures[WLS_SGPR_FILE] / (sgprs + figures[WLS_TRAP_SGPRS]));
}

/* Of the fullest SIMD. */
static uint64_t waves_of_groups(const group_home *home, uint64_t groups)
{
    return (WLS_MAX(groups, 1) * home->group + home->simds - 1) / home->simds;
}

static void find_limit(const wls_model *model, const group_home *home, wls_occupancy *occupancy)
{
    occupancy->waves = model->figures[WLS_WAVE_LIMIT];
    occupancy->limit = WLS_LIMITED_BY_HARDWARE;
    limit_by_registers(model, occupancy);
    if (home->is_exact) {
        /* Where registers set the number of slots, they stay to blame. */
        wls_occupancy_limit limit = occupancy->limit ? occupancy->limit : WLS_LIMITED_BY_WORKGROUPS;
        uint64_t slots = (uint64_t)occupancy->waves * home->simds;
        apply_limit(occupancy, limit, waves_of_groups(home, slots / home->group));
        if (home->group > 1 && home->most_groups)
            apply_limit(occupancy, WLS_LIMITED_BY_WORKGROUPS,
                        waves_of_groups(home, home->most_groups));
    }
    uint32_t granule = WLS_MAX(model->figures[WLS_LDS_GRANULE], 1);
    if (occupancy->lds_bytes)
        apply_limit(occupancy, WLS_LIMITED_BY_LDS,
                    waves_of_groups(home, home->lds_bytes / granule /
                                              divide_up(occupancy->lds_bytes, granule)));
}

static uint32_t find_amount_to_free(const wls_model *model, const group_home *home,
                                    const wls_occupancy *actual)
{
    wls_occupancy trial = *actual;
    uint32_t *amount = actual->limit == WLS_LIMITED_BY_VGPRS   ? &trial.vgprs
                       : actual->limit == WLS_LIMITED_BY_SGPRS ? &trial.sgprs
                       : actual->limit == WLS_LIMITED_BY_LDS   ? &trial.lds_bytes
                                                               : NULL;
    if (!amount)
        return 0;
    /* The largest amount that gives more waves lies in [enough, too_much), if there is one. */
    uint32_t used = *amount, enough = 0, too_much = used;
    while (too_much - enough > 1) {
        *amount = enough + (too_much - enough) / 2;
        find_limit(model, home, &trial);
        *(trial.waves > actual->waves ? &enough : &too_much) = *amount;
    }
    return enough ? used - enough : 0;
}

wls_occupancy wls_occupancy_of(const wls_function *function, const wls_model *model)
{
    const uint32_t *figures = model->figures;
    wls_workgroup workgroup = wls_workgroup_of(function);
    uint32_t lanes = function->target.wave_size;
    uint32_t size = workgroup.workitems ? workgroup.workitems : USUAL_WORKGROUP_SIZE;
    uint32_t parts = function->descriptor.cu_mode && (model->family & HAS_CU_MODE) ? 2 : 1;
    group_home home = {.simds = divide_up(figures[WLS_SIMDS_PER_POOL], parts),
                       .lds_bytes = figures[WLS_LDS_POOL] / parts,
                       .most_groups = figures[WLS_GROUP_LIMIT] / parts,
                       .group = divide_up(size, lanes),
                       .is_exact = workgroup.origin >= WLS_SIZE_REQUIRED};
    wls_occupancy occupancy = {.lds_bytes = workgroup.lds_bytes,
                               .knows_group = workgroup.workitems != 0};
    find_registers(function, model, &occupancy);
    find_limit(model, &home, &occupancy);
    occupancy.to_free = find_amount_to_free(model, &home, &occupancy);
    if (workgroup.origin == WLS_SIZE_MAXIMUM && workgroup.maximum_is_default)
        size = WLS_MIN(size, USUAL_WORKGROUP_SIZE);
    occupancy.group_waves = divide_up(divide_up(size, lanes), home.simds);
    return occupancy;
}

const char *wls_occupancy_limit_name(wls_occupancy_limit limit)
{
    static const char *const names[] = {"hardware", "vgprs", "sgprs", "lds", "workgroups"};
    return names[limit];
}
