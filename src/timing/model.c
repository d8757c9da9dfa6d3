/* The names of a model's parts. The figures themselves are in families.c. */
#include "timing/model.h"

static const char *const unit_names[WLS_UNIT_COUNT] = {
    [WLS_UNIT_MATRIX] = "matrix", [WLS_UNIT_TRANS] = "trans",   [WLS_UNIT_VALU] = "valu",
    [WLS_UNIT_SALU] = "salu",     [WLS_UNIT_LDS] = "lds",       [WLS_UNIT_VMEM] = "vmem",
    [WLS_UNIT_SMEM] = "smem",     [WLS_UNIT_EXPORT] = "export", [WLS_UNIT_BRANCH] = "branch",
    [WLS_UNIT_ISSUE] = "issue",
};

static const char *const unit_field_names[WLS_UNIT_FIELD_COUNT] = {
    [WLS_COPIES] = "count",
    [WLS_QUEUE] = "queue",
};

static const char *const class_names[WLS_CLASS_COUNT] = {
    [WLS_CLASS_SALU] = "salu",
    [WLS_CLASS_SALU_FLOAT] = "salu_float",
    [WLS_CLASS_VALU] = "valu",
    [WLS_CLASS_DUAL] = "dual",
    [WLS_CLASS_CONVERT] = "convert",
    [WLS_CLASS_MULTIPLY] = "multiply",
    [WLS_CLASS_WIDE] = "wide",
    [WLS_CLASS_WIDE_MULTIPLY] = "wide_multiply",
    [WLS_CLASS_PACKED] = "packed",
    [WLS_CLASS_TRANS] = "trans",
    [WLS_CLASS_DOUBLE] = "double",
    [WLS_CLASS_DOUBLE_TRANS] = "double_trans",
    [WLS_CLASS_MFMA] = "mfma",
    [WLS_CLASS_WMMA] = "wmma",
    [WLS_CLASS_SMEM] = "smem",
    [WLS_CLASS_LDS_READ] = "lds_read",
    [WLS_CLASS_LDS_WRITE] = "lds_write",
    [WLS_CLASS_LDS_PERMUTE] = "lds_permute",
    [WLS_CLASS_VMEM_LOAD] = "vmem_load",
    [WLS_CLASS_VMEM_STORE] = "vmem_store",
    [WLS_CLASS_VMEM_SAMPLE] = "vmem_sample",
    [WLS_CLASS_EXPORT] = "export",
    [WLS_CLASS_BRANCH] = "branch",
    [WLS_CLASS_BARRIER] = "barrier",
    [WLS_CLASS_WAIT] = "wait",
    [WLS_CLASS_NOP] = "nop",
    [WLS_CLASS_SLEEP] = "sleep",
    [WLS_CLASS_HINT] = "hint",
    [WLS_CLASS_CONTROL] = "control",
};

static const char *const class_field_names[WLS_CLASS_FIELD_COUNT] = {
    [WLS_ISSUE] = "issue",
    [WLS_BUSY] = "busy",
    [WLS_LATENCY] = "latency",
    [WLS_ISSUE_PER_SIZE] = "issue_per_size",
    [WLS_BUSY_PER_SIZE] = "busy_per_size",
    [WLS_LATENCY_PER_SIZE] = "latency_per_size",
    [WLS_SIDE_BUSY] = "side_busy",
};

static const char *const figure_names[WLS_FIRST_UNIT_FIGURE] = {
    [WLS_ISSUE_INTERVAL] = "issue.interval",
    [WLS_WAVE64_PASSES] = "issue.wave64_passes",
    [WLS_BRANCH_TAKEN] = "branch.taken",
    [WLS_GAP_VALU_TO_MEMORY] = "gap.valu_to_memory",
    [WLS_GAP_MATRIX_TO_MEMORY] = "gap.matrix_to_memory",
    [WLS_GAP_MEMORY_TO_VALU] = "gap.memory_to_valu",
    [WLS_GAP_VALU_SGPR_TO_SALU] = "gap.valu_sgpr_to_salu",
    [WLS_GAP_VALU_SGPR_TO_BRANCH] = "gap.valu_sgpr_to_branch",
    [WLS_GAP_SALU_TO_BRANCH] = "gap.salu_to_branch",
    [WLS_GAP_LDS_DMA_TO_M0] = "gap.lds_dma_to_m0",
    [WLS_SALU_TO_VALU_DELAY] = "read.salu_to_valu_delay",
    [WLS_VALU_SGPR_SETTLE] = "counter.valu_sgpr",
    [WLS_SALU_SGPR_SETTLE] = "counter.salu_sgpr",
    [WLS_SOURCE_READ] = "counter.source_read",
    [WLS_MATRIX_BLOCKS_VALU] = "matrix.blocks_valu",
    [WLS_MATRIX_BLOCKS_VALU_PER_16_BYTES] = "matrix.blocks_valu_per_16_bytes",
    [WLS_MATRIX_OVERLAPS] = "matrix.overlaps",
    [WLS_MATRIX_EXCLUSIVE_TAIL] = "matrix.exclusive_tail",
    [WLS_MATRIX_SCALE_PREFIX] = "matrix.scale_prefix",
    [WLS_WMMA_LEAST_BUSY] = "wmma.least_busy",
    [WLS_WMMA_MOST_BUSY] = "wmma.most_busy",
    [WLS_MEMORY_L1] = "memory.l1",
    [WLS_MEMORY_L2] = "memory.l2",
    [WLS_MEMORY_DRAM] = "memory.dram",
    [WLS_MEMORY_MIXED] = "memory.mixed",
    [WLS_QUEUE_DWORDS] = "memory.queue_dwords",
    [WLS_LINE_BYTES] = "memory.line_bytes",
    [WLS_LOAD_PER_LINE] = "memory.load_per_line",
    [WLS_STORE_PER_LINE] = "memory.store_per_line",
    [WLS_LINES_IN_FLIGHT] = "memory.lines_in_flight",
    [WLS_SIMDS_PER_CACHE] = "memory.simds",
    [WLS_BANDWIDTH_L2] = "bandwidth.l2",
    [WLS_BANDWIDTH_DRAM] = "bandwidth.dram",
    [WLS_BURST_CLOCKS] = "bandwidth.burst",
    [WLS_BARRIER_SKEW] = "barrier.skew_percent",
    [WLS_BARRIER_PER_SKIPPED] = "barrier.per_skipped_dword",
    [WLS_VGPR_BANKS] = "vgpr.banks",
    [WLS_VGPR_READ_AHEAD] = "vgpr.read_ahead",
    [WLS_FETCH_CACHE_BYTES] = "fetch.cache_bytes",
    [WLS_FETCH_LINE_BYTES] = "fetch.line_bytes",
    [WLS_FETCH_MISS] = "fetch.miss",
    [WLS_MARGIN] = "range.margin_percent",
    [WLS_WAVE_LIMIT] = "occupancy.waves",
    [WLS_VGPR_FILE] = "occupancy.vgpr_file",
    [WLS_VGPR_GRANULE] = "occupancy.vgpr_granule",
    [WLS_AGPRS_SHARE_FILE] = "occupancy.agprs_share_file",
    [WLS_SGPR_FILE] = "occupancy.sgpr_file",
    [WLS_SGPR_ALLOCATION] = "occupancy.sgpr_granule",
    [WLS_TRAP_SGPRS] = "occupancy.trap_sgprs",
    [WLS_LDS_POOL] = "occupancy.lds_pool",
    [WLS_LDS_GRANULE] = "occupancy.lds_granule",
    [WLS_GROUP_LIMIT] = "occupancy.workgroups",
    [WLS_SIMDS_PER_POOL] = "occupancy.simds_per_pool",
};

const char *wls_unit_name(wls_unit unit)
{
    return unit_names[unit];
}

const char *wls_figure_name(wls_arena *arena, unsigned figure)
{
    if (figure < WLS_FIRST_UNIT_FIGURE)
        return figure_names[figure];
    if (figure < WLS_FIRST_CLASS_FIGURE) {
        unsigned index = figure - WLS_FIRST_UNIT_FIGURE;
        return wls_format(arena, "unit.%s.%s", unit_names[index / WLS_UNIT_FIELD_COUNT],
                          unit_field_names[index % WLS_UNIT_FIELD_COUNT]);
    }
    unsigned index = figure - WLS_FIRST_CLASS_FIGURE;
    return wls_format(arena, "%s.%s", class_names[index / WLS_CLASS_FIELD_COUNT],
                      class_field_names[index % WLS_CLASS_FIELD_COUNT]);
}
