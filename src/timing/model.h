/* A machine model: every figure that timing depends on, for one family of chips.
 *
 * The machine is one SIMD. Several waves live on it, and each issues its instructions in order to
 * units that they all share. A model is a flat array of named whole numbers, so that it can be
 * printed and overridden; cost.h turns them into the cost of an instruction. Times are in shader
 * clocks. */
#ifndef WLS_TIMING_MODEL_H
#define WLS_TIMING_MODEL_H

#include "isa/target.h"

typedef enum wls_unit {
    WLS_UNIT_MATRIX,
    WLS_UNIT_TRANS, /* RDNA's side unit for transcendental and other slow vector work */
    WLS_UNIT_VALU,
    WLS_UNIT_SALU,
    WLS_UNIT_LDS,
    WLS_UNIT_VMEM,
    WLS_UNIT_SMEM,
    WLS_UNIT_EXPORT,
    WLS_UNIT_BRANCH,
    WLS_UNIT_ISSUE, /* a wave's own issue slot; last, because it loses ties */
    WLS_UNIT_COUNT,
} wls_unit;

typedef enum wls_unit_field {
    WLS_COPIES, /* how many of the unit a SIMD has */
    WLS_QUEUE,  /* instructions that can have issued and be waiting for it */
    WLS_UNIT_FIELD_COUNT,
} wls_unit_field;

enum {
    WLS_MOST_COPIES = 4,
    WLS_LONGEST_QUEUE = 256,
    WLS_MOST_SIMD_WAVES = 32,
    WLS_MOST_VGPR_BANKS = 8,
    WLS_LARGEST_FIGURE = 1000000,
};

/* Instructions that cost the same. */
typedef enum wls_class {
    WLS_CLASS_SALU,
    WLS_CLASS_SALU_FLOAT,
    WLS_CLASS_VALU,
    WLS_CLASS_DUAL, /* a VOPD pair */
    WLS_CLASS_CONVERT,
    WLS_CLASS_MULTIPLY, /* 32-bit integer */
    WLS_CLASS_WIDE,     /* 64-bit integer shifts and sums */
    WLS_CLASS_WIDE_MULTIPLY,
    WLS_CLASS_PACKED, /* two f32 at once, and dot products */
    WLS_CLASS_TRANS,
    WLS_CLASS_DOUBLE,
    WLS_CLASS_DOUBLE_TRANS,
    WLS_CLASS_MFMA, /* size: passes */
    WLS_CLASS_WMMA, /* size: registers of A in wave32; on gfx1250, its steps */
    /* The size of a memory instruction is the dwords that each lane moves. */
    WLS_CLASS_SMEM,
    WLS_CLASS_LDS_READ,
    WLS_CLASS_LDS_WRITE,
    WLS_CLASS_LDS_PERMUTE,
    WLS_CLASS_VMEM_LOAD, /* the memory's latency is added to these three */
    WLS_CLASS_VMEM_STORE,
    WLS_CLASS_VMEM_SAMPLE,
    WLS_CLASS_EXPORT,
    WLS_CLASS_BRANCH,
    WLS_CLASS_BARRIER, /* latency: from the last wave's arrival */
    WLS_CLASS_WAIT,
    WLS_CLASS_NOP,   /* size: its operand */
    WLS_CLASS_SLEEP, /* size: its operand, less one */
    WLS_CLASS_HINT,  /* s_delay_alu */
    WLS_CLASS_CONTROL,
    WLS_CLASS_COUNT,
} wls_class;

/* Each of the first three is a base, to which its `_PER_SIZE` figure times the size is added. */
typedef enum wls_class_field {
    WLS_ISSUE,   /* until the wave can issue again */
    WLS_BUSY,    /* for which it holds its unit */
    WLS_LATENCY, /* from its start on the unit to its result */
    WLS_ISSUE_PER_SIZE,
    WLS_BUSY_PER_SIZE,
    WLS_LATENCY_PER_SIZE,
    WLS_SIDE_BUSY, /* for which it holds the `trans` unit as well */
    WLS_CLASS_FIELD_COUNT,
} wls_class_field;

/* docs/models.md says what each means. */
typedef enum wls_figure {
    WLS_ISSUE_INTERVAL,
    WLS_WAVE64_PASSES,
    WLS_BRANCH_TAKEN,
    WLS_GAP_VALU_TO_MEMORY,
    WLS_GAP_MATRIX_TO_MEMORY,
    WLS_GAP_MEMORY_TO_VALU,
    WLS_GAP_VALU_SGPR_TO_SALU,
    WLS_GAP_VALU_SGPR_TO_BRANCH,
    WLS_GAP_SALU_TO_BRANCH,
    WLS_GAP_LDS_DMA_TO_M0,
    WLS_SALU_TO_VALU_DELAY,
    WLS_VALU_SGPR_SETTLE,
    WLS_SALU_SGPR_SETTLE,
    WLS_SOURCE_READ,
    WLS_MATRIX_BLOCKS_VALU,
    WLS_MATRIX_BLOCKS_VALU_PER_16_BYTES,
    WLS_MATRIX_OVERLAPS,
    WLS_MATRIX_EXCLUSIVE_TAIL,
    WLS_MATRIX_SCALE_PREFIX,
    WLS_WMMA_LEAST_BUSY,
    WLS_WMMA_MOST_BUSY,
    WLS_MEMORY_L1,
    WLS_MEMORY_L2,
    WLS_MEMORY_DRAM,
    WLS_MEMORY_MIXED,
    WLS_QUEUE_DWORDS,
    WLS_LINE_BYTES,
    WLS_LOAD_PER_LINE,
    WLS_STORE_PER_LINE,
    WLS_LINES_IN_FLIGHT,
    WLS_SIMDS_PER_CACHE,
    WLS_BANDWIDTH_L2,
    WLS_BANDWIDTH_DRAM,
    WLS_BURST_CLOCKS,
    WLS_BARRIER_SKEW,
    WLS_BARRIER_PER_SKIPPED,
    WLS_VGPR_BANKS,
    WLS_VGPR_READ_AHEAD,
    WLS_FETCH_CACHE_BYTES,
    WLS_FETCH_LINE_BYTES,
    WLS_FETCH_MISS,
    WLS_MARGIN,
    WLS_WAVE_LIMIT,
    WLS_VGPR_FILE,
    WLS_VGPR_GRANULE,
    WLS_AGPRS_SHARE_FILE,
    WLS_SGPR_FILE,
    WLS_SGPR_ALLOCATION,
    WLS_TRAP_SGPRS,
    WLS_LDS_POOL,
    WLS_LDS_GRANULE,
    WLS_GROUP_LIMIT,
    WLS_SIMDS_PER_POOL,
    WLS_FIRST_UNIT_FIGURE,
    WLS_FIRST_CLASS_FIGURE =
        WLS_FIRST_UNIT_FIGURE + (unsigned)WLS_UNIT_COUNT * WLS_UNIT_FIELD_COUNT,
    WLS_FIGURE_COUNT = WLS_FIRST_CLASS_FIGURE + (unsigned)WLS_CLASS_COUNT * WLS_CLASS_FIELD_COUNT,
} wls_figure;

#define WLS_UNIT_FIGURE(unit, field)                                                               \
    (WLS_FIRST_UNIT_FIGURE + (unsigned)(unit) * WLS_UNIT_FIELD_COUNT + (unsigned)(field))
#define WLS_CLASS_FIGURE(kind, field)                                                              \
    (WLS_FIRST_CLASS_FIGURE + (unsigned)(kind) * WLS_CLASS_FIELD_COUNT + (unsigned)(field))

/* Where a figure came from. */
typedef struct wls_provenance {
    const char *source;
    wls_families measured_on; /* on any other family it is assumed */
} wls_provenance;

/* Where vector memory accesses hit. */
typedef enum wls_memory_level {
    WLS_LEVEL_MIXED, /* nobody has said: see scenario.h */
    WLS_LEVEL_DRAM,
    WLS_LEVEL_L2,
    WLS_LEVEL_L1,
    WLS_LEVEL_GIVEN, /* as a number of clocks */
} wls_memory_level;

typedef struct wls_model {
    wls_families family; /* one bit */
    bool wave64;
    wls_memory_level level;
    uint32_t memory_latency; /* at that level, of an access that nothing holds up */
    uint32_t figures[WLS_FIGURE_COUNT];
    const wls_provenance
        *origins[WLS_FIGURE_COUNT]; /* NULL where nothing sets the figure: it is 0 */
} wls_model;

/* Copies a few hundred numbers from constant tables, and allocates nothing. */
void wls_builtin_model(const wls_target *target, wls_model *model);

static inline bool wls_is_measured(const wls_model *model, unsigned figure)
{
    return model->origins[figure] && (model->origins[figure]->measured_on & model->family);
}

static inline uint32_t wls_unit_copies(const wls_model *model, wls_unit unit)
{
    return model->figures[WLS_UNIT_FIGURE(unit, WLS_COPIES)];
}

/* "valu" */
const char *wls_unit_name(wls_unit unit);
/* "lds_read.latency", "unit.vmem.queue" */
const char *wls_figure_name(wls_arena *arena, unsigned figure);

#endif
