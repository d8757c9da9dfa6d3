/* The built-in machine models, as groups of figures that share a source. A later group overrides
 * an earlier one, so each generation starts from general figures and ends with its own. */
#include "timing/model.h"

typedef struct setting {
    uint32_t figure, value;
} setting;

typedef struct group {
    wls_families families;
    wls_provenance origin;
    const setting *settings;
    size_t count;
    const char *const *chips; /* if not NULL, only these of the families; ends with NULL */
} group;

/* clang-format off */
#define FOR(which, source, measured_on) .families = (which), .origin = {source, measured_on}
#define SET(...) .settings = (const setting[]){__VA_ARGS__}, \
                 .count = sizeof((const setting[]){__VA_ARGS__}) / sizeof(setting)
#define UNIT(unit, field, value) {WLS_UNIT_FIGURE(WLS_UNIT_##unit, WLS_##field), value}
#define CLASS(kind, field, value) {WLS_CLASS_FIGURE(WLS_CLASS_##kind, WLS_##field), value}
#define TIMES(kind, issue, busy, latency) \
    CLASS(kind, ISSUE, issue), CLASS(kind, BUSY, busy), CLASS(kind, LATENCY, latency)
/* `mixed` is the latency with 32 MB of data: too much for L2, and within any cache behind it. */
#define MEMORY(l1, l2, mixed, dram) \
    {WLS_MEMORY_L1, l1}, {WLS_MEMORY_L2, l2}, {WLS_MEMORY_MIXED, mixed}, {WLS_MEMORY_DRAM, dram}

#define CDNA_TRACES "MI350X thread traces in jhinpan/flydsl-kernel-profiling-lib"
#define RDNA_TRACES "gfx11 and gfx12 thread traces in tinygrad/tinygrad"
#define DECODER_TRACES "those in the tests of rocprof-trace-decoder"
#define PIPELINES "ROCm documentation, Pipeline descriptions"
#define ACO "estimates in Mesa's aco_statistics.cpp"
#define SCHEDULE "LLVM's SISchedule.td"
#define CALCULATOR "ROCm/amd_matrix_instruction_calculator"
#define POINTER_CHASE "pointer chase in RRZE-HPC/gpu-benches"
#define OCCUPANCY "LLVM's AMDGPUBaseInfo.cpp"
#define ESTIMATE "an estimate; no public figure was found"

enum {
    CDNA2_UP = WLS_GFX90A | WLS_GFX942 | WLS_GFX950,
    CDNA3_UP = WLS_GFX942 | WLS_GFX950,
    RDNA_TRACED = WLS_GFX11 | WLS_GFX1200,
};

static const group groups[] = {
    {FOR(WLS_ALL_FAMILIES, PIPELINES, 0),
     SET(UNIT(MATRIX, COPIES, 1), UNIT(TRANS, COPIES, 1), UNIT(VALU, COPIES, 1),
         UNIT(SALU, COPIES, 1), UNIT(LDS, COPIES, 1), UNIT(VMEM, COPIES, 1), UNIT(SMEM, COPIES, 1),
         UNIT(EXPORT, COPIES, 1), UNIT(BRANCH, COPIES, 1), UNIT(ISSUE, COPIES, 1),
         {WLS_SIMDS_PER_POOL, 4})},
    {FOR(WLS_ALL_FAMILIES, "AMD's ISA guides, S_SLEEP", 0), SET(CLASS(SLEEP, ISSUE_PER_SIZE, 64))},
    {FOR(WLS_ALL_FAMILIES, "the usual error on code with no vector memory access", 0),
     SET({WLS_MARGIN, 10})},
    {FOR(WLS_GFX950, "the usual error on code with no vector memory access", WLS_GFX950),
     SET({WLS_MARGIN, 4})},

    /* ---- GCN and CDNA: a wave64 on a 16-lane SIMD issues every fourth clock ---- */
    {FOR(WLS_GCN, CDNA_TRACES, WLS_GFX950),
     SET({WLS_ISSUE_INTERVAL, 4}, {WLS_WAVE64_PASSES, 1},
         TIMES(SALU, 4, 4, 4), TIMES(VALU, 4, 4, 4), TIMES(PACKED, 4, 4, 4),
         CLASS(WAIT, ISSUE, 4), CLASS(CONTROL, ISSUE, 4), CLASS(SLEEP, ISSUE, 4),
         CLASS(NOP, ISSUE, 4), CLASS(NOP, ISSUE_PER_SIZE, 4),
         CLASS(BRANCH, ISSUE, 4), CLASS(BRANCH, BUSY, 4), {WLS_BRANCH_TAKEN, 20},
         {WLS_GAP_VALU_TO_MEMORY, 12}, {WLS_GAP_VALU_SGPR_TO_SALU, 20},
         {WLS_GAP_VALU_SGPR_TO_BRANCH, 24}, {WLS_GAP_SALU_TO_BRANCH, 8},
         CLASS(SMEM, ISSUE, 4), CLASS(SMEM, LATENCY, 44),
         CLASS(LDS_READ, ISSUE, 4), CLASS(LDS_READ, LATENCY, 40),
         CLASS(LDS_READ, LATENCY_PER_SIZE, 2),
         CLASS(LDS_WRITE, ISSUE, 4), CLASS(LDS_WRITE, ISSUE_PER_SIZE, 4),
         CLASS(LDS_WRITE, LATENCY, 48), CLASS(LDS_WRITE, LATENCY_PER_SIZE, 4),
         CLASS(LDS_PERMUTE, LATENCY, 52),
         CLASS(VMEM_LOAD, ISSUE, 4), CLASS(VMEM_STORE, ISSUE, 4))},
    /* The four SIMDs of a compute unit share LDS and the memory path, and are taken to run the
     * same code, so each gets a quarter of the bandwidth. */
    {FOR(WLS_GCN, PIPELINES, 0),
     SET({WLS_SIMDS_PER_CACHE, 4}, CLASS(LDS_READ, BUSY_PER_SIZE, 8),
         CLASS(LDS_WRITE, BUSY_PER_SIZE, 8),
         CLASS(LDS_PERMUTE, BUSY, 8))},
    {FOR(WLS_GCN, "fitted to " CDNA_TRACES, WLS_GFX950),
     SET(CLASS(VMEM_LOAD, BUSY, 0), CLASS(VMEM_LOAD, BUSY_PER_SIZE, 16),
         CLASS(VMEM_STORE, BUSY, 4), CLASS(VMEM_STORE, BUSY_PER_SIZE, 16),
         UNIT(VMEM, QUEUE, 8), {WLS_QUEUE_DWORDS, 12},
         {WLS_LOAD_PER_LINE, 4}, {WLS_STORE_PER_LINE, 8},
         {WLS_BANDWIDTH_L2, 32}, {WLS_BANDWIDTH_DRAM, 16}, {WLS_BURST_CLOCKS, 256},
         CLASS(BARRIER, LATENCY, 32), {WLS_BARRIER_SKEW, 40}, {WLS_BARRIER_PER_SKIPPED, 8},
         {WLS_FETCH_MISS, 24},
         CLASS(LDS_PERMUTE, ISSUE, 12), CLASS(SMEM, BUSY, 8), {WLS_GAP_LDS_DMA_TO_M0, 24})},
    {FOR(WLS_GCN, "ROCm/gfx950-gluon-tutorials", WLS_GFX950),
     SET({WLS_LINES_IN_FLIGHT, 256}, UNIT(LDS, QUEUE, 8))},
    {FOR(WLS_GCN, ESTIMATE, 0),
     SET(CLASS(BARRIER, ISSUE, 4), {WLS_SOURCE_READ, 16},
         TIMES(VMEM_SAMPLE, 4, 64, 64), TIMES(EXPORT, 4, 16, 32), UNIT(EXPORT, QUEUE, 4),
         {WLS_LINE_BYTES, 128}, {WLS_FETCH_LINE_BYTES, 64}, {WLS_FETCH_CACHE_BYTES, 32 * 1024})},
    {FOR(WLS_GFX950, "its 64 banks, as measured in HazyResearch/HipKittens", WLS_GFX950),
     SET(CLASS(LDS_READ, BUSY_PER_SIZE, 4))},
    {FOR(WLS_GCN & ~WLS_GFX950, "an estimate from the MI300X's peak of 5.3 TB/s", 0),
     SET({WLS_BANDWIDTH_DRAM, 9})},
    {FOR(CDNA3_UP, "ROCm documentation, AMD GPU specifications", 0),
     SET({WLS_FETCH_CACHE_BYTES, 64 * 1024})},
    {FOR(WLS_GCN, ACO, 0),
     SET(TIMES(CONVERT, 4, 16, 16), TIMES(MULTIPLY, 4, 16, 16), TIMES(WIDE, 4, 8, 8),
         TIMES(WIDE_MULTIPLY, 4, 16, 16), TIMES(TRANS, 4, 16, 16))},
    {FOR(WLS_GCN, SCHEDULE, 0), SET(TIMES(DOUBLE, 4, 32, 32), TIMES(DOUBLE_TRANS, 4, 64, 64))},
    {FOR(CDNA2_UP, SCHEDULE, 0),
     SET(TIMES(DOUBLE, 4, 4, 4), TIMES(DOUBLE_TRANS, 4, 16, 16), TIMES(MULTIPLY, 4, 4, 4),
         TIMES(WIDE, 4, 4, 4))},
    {FOR(CDNA2_UP, ESTIMATE, 0), SET(TIMES(WIDE_MULTIPLY, 4, 8, 8))},
    {FOR(CDNA3_UP, CDNA_TRACES, WLS_GFX950),
     SET(TIMES(CONVERT, 4, 4, 4), TIMES(MULTIPLY, 4, 4, 4))},
    {FOR(WLS_GFX950, CDNA_TRACES, WLS_GFX950), SET(TIMES(TRANS, 4, 8, 8))},

    {FOR(WLS_GFX908 | CDNA2_UP, CALCULATOR, 0),
     SET(CLASS(MFMA, ISSUE, 4), CLASS(MFMA, BUSY_PER_SIZE, 4), {WLS_MATRIX_OVERLAPS, 1},
         {WLS_MATRIX_BLOCKS_VALU, 4})},
    {FOR(WLS_GFX908 | CDNA2_UP, ESTIMATE, 0), SET({WLS_GAP_MATRIX_TO_MEMORY, 8})},
    {FOR(WLS_GFX908, CALCULATOR, 0), SET({WLS_MATRIX_BLOCKS_VALU, 8})},
    {FOR(WLS_GFX908 | CDNA2_UP, "wait states in LLVM's GCNHazardRecognizer.cpp", 0),
     SET(CLASS(MFMA, LATENCY, 12))},
    {FOR(CDNA3_UP, "llvm-project pull request 233721", CDNA3_UP),
     SET({WLS_MATRIX_BLOCKS_VALU_PER_16_BYTES, 4}, {WLS_MATRIX_EXCLUSIVE_TAIL, 8})},
    {FOR(WLS_GFX950, CDNA_TRACES, WLS_GFX950), SET({WLS_MATRIX_SCALE_PREFIX, 4})},

    {FOR(WLS_GCN, POINTER_CHASE ", MI100", WLS_GFX908), SET(MEMORY(133, 263, 538, 630))},
    {FOR(WLS_GFX90A, POINTER_CHASE ", MI210", WLS_GFX90A), SET(MEMORY(125, 250, 586, 687))},
    {FOR(CDNA3_UP, POINTER_CHASE ", MI300X", WLS_GFX942), SET(MEMORY(119, 216, 454, 879))},

    {FOR(WLS_GCN, OCCUPANCY, 0),
     SET({WLS_WAVE_LIMIT, 10}, {WLS_VGPR_FILE, 256}, {WLS_VGPR_GRANULE, 4}, {WLS_SGPR_FILE, 800},
         {WLS_LDS_POOL, 64 * 1024}, {WLS_LDS_GRANULE, 512}, {WLS_GROUP_LIMIT, 16})},
    {FOR(WLS_GCN, "llvm-project pull request 201342", 0),
     SET({WLS_SGPR_ALLOCATION, 16}, {WLS_TRAP_SGPRS, 16})},
    {FOR(CDNA2_UP, OCCUPANCY, 0),
     SET({WLS_WAVE_LIMIT, 8}, {WLS_VGPR_FILE, 512}, {WLS_VGPR_GRANULE, 8},
         {WLS_AGPRS_SHARE_FILE, 1})},
    {FOR(WLS_GFX950, OCCUPANCY, 0), SET({WLS_LDS_POOL, 160 * 1024}, {WLS_LDS_GRANULE, 1280})},

    /* ---- RDNA: a wave32 on a 32-lane SIMD issues every clock ---- */
    {FOR(WLS_RDNA, RDNA_TRACES, RDNA_TRACED),
     SET({WLS_ISSUE_INTERVAL, 1}, TIMES(SALU, 1, 1, 2), TIMES(VALU, 1, 1, 5), TIMES(DUAL, 1, 1, 5),
         {WLS_SALU_TO_VALU_DELAY, 5},
         CLASS(WIDE, BUSY, 2), CLASS(WIDE_MULTIPLY, BUSY, 4), CLASS(TRANS, SIDE_BUSY, 4),
         CLASS(WAIT, ISSUE, 2), CLASS(HINT, ISSUE, 0),
         CLASS(NOP, ISSUE, 1), CLASS(NOP, ISSUE_PER_SIZE, 1),
         CLASS(BRANCH, ISSUE, 3), {WLS_BRANCH_TAKEN, 10},
         {WLS_GAP_VALU_TO_MEMORY, 17}, {WLS_GAP_VALU_SGPR_TO_BRANCH, 17},
         {WLS_GAP_SALU_TO_BRANCH, 10},
         CLASS(LDS_READ, LATENCY, 28), CLASS(LDS_WRITE, LATENCY, 32))},
    /* gfx10 switches waves on a dependency; later chips leave that to s_delay_alu. */
    {FOR(WLS_GFX11 | WLS_GFX12, RDNA_TRACES, RDNA_TRACED), SET(UNIT(VALU, QUEUE, 8))},
    {FOR(WLS_RDNA, ACO, 0),
     SET({WLS_WAVE64_PASSES, 2}, TIMES(CONVERT, 1, 1, 5), TIMES(PACKED, 1, 1, 5),
         TIMES(TRANS, 1, 1, 10), TIMES(MULTIPLY, 1, 4, 8), CLASS(MULTIPLY, SIDE_BUSY, 4),
         CLASS(WIDE, ISSUE, 1), CLASS(WIDE, LATENCY, 6), CLASS(WIDE, SIDE_BUSY, 2),
         CLASS(WIDE_MULTIPLY, ISSUE, 1), CLASS(WIDE_MULTIPLY, LATENCY, 8),
         CLASS(WIDE_MULTIPLY, SIDE_BUSY, 4),
         TIMES(DOUBLE, 1, 16, 22), TIMES(DOUBLE_TRANS, 1, 16, 24))},
    {FOR(WLS_GFX11 | WLS_GFX12, SCHEDULE, 0),
     SET(TIMES(SALU_FLOAT, 1, 1, 4), TIMES(DOUBLE, 1, 32, 38), TIMES(DOUBLE_TRANS, 1, 32, 40))},
    {FOR(WLS_RDNA, ESTIMATE, 0),
     SET(CLASS(CONTROL, ISSUE, 1), CLASS(SLEEP, ISSUE, 1), CLASS(BRANCH, BUSY, 1),
         CLASS(BARRIER, ISSUE, 1), CLASS(SMEM, ISSUE, 1), CLASS(SMEM, LATENCY, 32),
         {WLS_SOURCE_READ, 16},
         CLASS(LDS_READ, ISSUE, 1), CLASS(LDS_READ, BUSY_PER_SIZE, 2),
         CLASS(LDS_READ, LATENCY_PER_SIZE, 2), CLASS(LDS_WRITE, ISSUE, 1),
         CLASS(LDS_WRITE, BUSY_PER_SIZE, 2), CLASS(LDS_WRITE, LATENCY_PER_SIZE, 2),
         TIMES(LDS_PERMUTE, 1, 2, 32), UNIT(LDS, QUEUE, 16),
         CLASS(VMEM_LOAD, ISSUE, 1), CLASS(VMEM_STORE, ISSUE, 1), TIMES(VMEM_SAMPLE, 1, 16, 64),
         TIMES(EXPORT, 1, 8, 32), UNIT(EXPORT, QUEUE, 4))},
    {FOR(WLS_RDNA, "fitted to " RDNA_TRACES " and " DECODER_TRACES, RDNA_TRACED),
     SET({WLS_VGPR_READ_AHEAD, 2}, {WLS_GAP_MEMORY_TO_VALU, 7},
         CLASS(VMEM_LOAD, BUSY_PER_SIZE, 5), CLASS(VMEM_STORE, BUSY_PER_SIZE, 8),
         CLASS(VMEM_STORE, ISSUE_PER_SIZE, 2), UNIT(VMEM, QUEUE, 64), CLASS(SMEM, BUSY, 1),
         CLASS(BARRIER, LATENCY, 10), {WLS_GAP_VALU_SGPR_TO_SALU, 8},
         {WLS_VALU_SGPR_SETTLE, 24}, {WLS_SALU_SGPR_SETTLE, 12})},

    {FOR(WLS_GFX11, CALCULATOR, 0),
     SET(CLASS(WMMA, BUSY_PER_SIZE, 8), {WLS_WMMA_LEAST_BUSY, 16}, {WLS_WMMA_MOST_BUSY, 32})},
    {FOR(WLS_GFX1200, CALCULATOR, 0),
     SET(CLASS(WMMA, BUSY_PER_SIZE, 4), {WLS_WMMA_LEAST_BUSY, 8}, {WLS_WMMA_MOST_BUSY, 16})},
    {FOR(WLS_GFX11 | WLS_GFX12, ESTIMATE, 0),
     SET(CLASS(WMMA, ISSUE, 1), CLASS(WMMA, LATENCY, 4), {WLS_GAP_MATRIX_TO_MEMORY, 17})},
    {FOR(WLS_GFX1250, "LLVM's AMDGPUCoExecInfo.h", 0),
     SET(CLASS(WMMA, BUSY_PER_SIZE, 1), {WLS_WMMA_LEAST_BUSY, 4}, {WLS_WMMA_MOST_BUSY, 16},
         {WLS_MATRIX_OVERLAPS, 1}, {WLS_MATRIX_BLOCKS_VALU, 3}, {WLS_GAP_MATRIX_TO_MEMORY, 1})},

    {FOR(WLS_RDNA, POINTER_CHASE ", RX 6900 XT", WLS_GFX1030),
     SET({WLS_MEMORY_L1, 73}, {WLS_MEMORY_L2, 221}, {WLS_MEMORY_MIXED, 423})},
    {FOR(WLS_RDNA, "first loads in " RDNA_TRACES, RDNA_TRACED), SET({WLS_MEMORY_DRAM, 900})},
    {FOR(WLS_RDNA, "the RDNA3 ISA guide, Dual Issue VALU", 0), SET({WLS_VGPR_BANKS, 4})},
    {FOR(WLS_RDNA, ESTIMATE, 0),
     SET({WLS_SIMDS_PER_CACHE, 2}, {WLS_LINE_BYTES, 128}, {WLS_LOAD_PER_LINE, 2},
         {WLS_STORE_PER_LINE, 2}, {WLS_BANDWIDTH_L2, 64}, {WLS_BANDWIDTH_DRAM, 16},
         {WLS_BURST_CLOCKS, 256}, {WLS_FETCH_CACHE_BYTES, 32 * 1024}, {WLS_FETCH_LINE_BYTES, 64},
         {WLS_FETCH_MISS, 24})},

    /* Registers are counted for wave32. */
    {FOR(WLS_RDNA, OCCUPANCY, 0),
     SET({WLS_WAVE_LIMIT, 16}, {WLS_VGPR_FILE, 1024}, {WLS_VGPR_GRANULE, 16},
         {WLS_LDS_POOL, 128 * 1024}, {WLS_LDS_GRANULE, 512}, {WLS_GROUP_LIMIT, 32})},
    {FOR(WLS_RDNA & ~WLS_GFX1010, "lds_alloc_granule in Mesa's ACO", 0), SET({WLS_LDS_GRANULE, 1024})},
    {FOR(WLS_GFX1010, OCCUPANCY, 0), SET({WLS_WAVE_LIMIT, 20}, {WLS_VGPR_GRANULE, 8})},
    {FOR(WLS_GFX1250, OCCUPANCY, 0), SET({WLS_LDS_POOL, 320 * 1024}, {WLS_LDS_GRANULE, 2048})},
    {FOR(WLS_RDNA, "Feature1_5xVGPRs in LLVM's AMDGPU.td", 0),
     SET({WLS_VGPR_FILE, 1536}, {WLS_VGPR_GRANULE, 24}),
     .chips = (const char *const[]){"gfx1100", "gfx1101", "gfx1151", "gfx1200", "gfx1201",
                                    "gfx12-generic", NULL}},
};
/* clang-format on */

static bool names_chip(const group *figures, const wls_processor *processor)
{
    if (!figures->chips)
        return true;
    for (const char *const *chip = figures->chips; *chip; chip++)
        if (strcmp(*chip, processor->name) == 0)
            return true;
    return false;
}

void wls_builtin_model(const wls_target *target, wls_model *model)
{
    /* A generic target is timed as the oldest family that runs it. */
    wls_families families = target->processor->families;
    *model = (wls_model){.family = families & -families, .wave64 = target->wave_size == 64};
    for (const group *figures = groups; figures < groups + WLS_COUNT_OF(groups); figures++) {
        if (!(figures->families & model->family) || !names_chip(figures, target->processor))
            continue;
        for (size_t i = 0; i < figures->count; i++) {
            model->figures[figures->settings[i].figure] = figures->settings[i].value;
            model->origins[figures->settings[i].figure] = &figures->origin;
        }
    }
    model->memory_latency = model->figures[WLS_MEMORY_MIXED];
}
