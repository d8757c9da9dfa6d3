#include "timing/cost.h"

#include "isa/matrix.h"

/* ---- Which class an instruction is in ---------------------------------------------------- */

/* Mnemonics whose class their traits do not give, after the scheduling classes in LLVM's
 * SISchedule.td and VOP*Instructions.td. 0 is WLS_CLASS_SALU, which none of them is. */
static const uint8_t class_of_mnemonic[WLS_MNEMONIC_COUNT] = {
    [WLS_OP_S_NOP] = WLS_CLASS_NOP,
    [WLS_OP_S_SLEEP] = WLS_CLASS_SLEEP,
    [WLS_OP_S_DELAY_ALU] = WLS_CLASS_HINT,

    [WLS_OP_V_CVT_F32_I32] = WLS_CLASS_CONVERT,
    [WLS_OP_V_CVT_F32_U32] = WLS_CLASS_CONVERT,
    [WLS_OP_V_CVT_I32_F32] = WLS_CLASS_CONVERT,
    [WLS_OP_V_CVT_U32_F32] = WLS_CLASS_CONVERT,
    [WLS_OP_V_CVT_F16_F32] = WLS_CLASS_CONVERT,
    [WLS_OP_V_CVT_F32_F16] = WLS_CLASS_CONVERT,
    [WLS_OP_V_CVT_F32_UBYTE0] = WLS_CLASS_CONVERT,
    [WLS_OP_V_CVT_F32_UBYTE1] = WLS_CLASS_CONVERT,
    [WLS_OP_V_CVT_F32_UBYTE2] = WLS_CLASS_CONVERT,
    [WLS_OP_V_CVT_F32_UBYTE3] = WLS_CLASS_CONVERT,

    [WLS_OP_V_MUL_LO_U32] = WLS_CLASS_MULTIPLY,
    [WLS_OP_V_MUL_LO_I32] = WLS_CLASS_MULTIPLY,
    [WLS_OP_V_MUL_HI_U32] = WLS_CLASS_MULTIPLY,
    [WLS_OP_V_MUL_HI_I32] = WLS_CLASS_MULTIPLY,

    [WLS_OP_V_LSHLREV_B64] = WLS_CLASS_WIDE,
    [WLS_OP_V_LSHRREV_B64] = WLS_CLASS_WIDE,
    [WLS_OP_V_ASHRREV_I64] = WLS_CLASS_WIDE,
    [WLS_OP_V_LSHL_ADD_U64] = WLS_CLASS_WIDE,
    [WLS_OP_V_ADD_NC_U64] = WLS_CLASS_WIDE,
    [WLS_OP_V_SUB_NC_U64] = WLS_CLASS_WIDE,

    [WLS_OP_V_MAD_U64_U32] = WLS_CLASS_WIDE_MULTIPLY,
    [WLS_OP_V_MAD_I64_I32] = WLS_CLASS_WIDE_MULTIPLY,
    [WLS_OP_V_MAD_CO_U64_U32] = WLS_CLASS_WIDE_MULTIPLY,
    [WLS_OP_V_MAD_CO_I64_I32] = WLS_CLASS_WIDE_MULTIPLY,
    [WLS_OP_V_MAD_NC_U64_U32] = WLS_CLASS_WIDE_MULTIPLY,
    [WLS_OP_V_MAD_NC_I64_I32] = WLS_CLASS_WIDE_MULTIPLY,
    [WLS_OP_V_MUL_U64] = WLS_CLASS_WIDE_MULTIPLY,

    [WLS_OP_V_PK_ADD_F32] = WLS_CLASS_PACKED,
    [WLS_OP_V_PK_MUL_F32] = WLS_CLASS_PACKED,
    [WLS_OP_V_PK_FMA_F32] = WLS_CLASS_PACKED,
    [WLS_OP_V_PK_MOV_B32] = WLS_CLASS_PACKED,

    [WLS_OP_S_ADD_F32] = WLS_CLASS_SALU_FLOAT,
    [WLS_OP_S_SUB_F32] = WLS_CLASS_SALU_FLOAT,
    [WLS_OP_S_MUL_F32] = WLS_CLASS_SALU_FLOAT,
    [WLS_OP_S_FMAC_F32] = WLS_CLASS_SALU_FLOAT,
    [WLS_OP_S_FMAAK_F32] = WLS_CLASS_SALU_FLOAT,
    [WLS_OP_S_FMAMK_F32] = WLS_CLASS_SALU_FLOAT,
    [WLS_OP_S_ADD_F16] = WLS_CLASS_SALU_FLOAT,
    [WLS_OP_S_SUB_F16] = WLS_CLASS_SALU_FLOAT,
    [WLS_OP_S_MUL_F16] = WLS_CLASS_SALU_FLOAT,
    [WLS_OP_S_FMAC_F16] = WLS_CLASS_SALU_FLOAT,
    [WLS_OP_S_CVT_F32_I32] = WLS_CLASS_SALU_FLOAT,
    [WLS_OP_S_CVT_F32_U32] = WLS_CLASS_SALU_FLOAT,
    [WLS_OP_S_CVT_I32_F32] = WLS_CLASS_SALU_FLOAT,
    [WLS_OP_S_CVT_U32_F32] = WLS_CLASS_SALU_FLOAT,
    [WLS_OP_S_CVT_F16_F32] = WLS_CLASS_SALU_FLOAT,
    [WLS_OP_S_CVT_F32_F16] = WLS_CLASS_SALU_FLOAT,
};

static wls_class vector_class(const wls_operation *operation)
{
    if (wls_has(operation, WLS_IS_MATRIX))
        return wls_has(operation, WLS_IS_MFMA) ? WLS_CLASS_MFMA : WLS_CLASS_WMMA;
    if (wls_has(operation, WLS_IS_DOUBLE))
        return wls_has(operation, WLS_IS_TRANS) ? WLS_CLASS_DOUBLE_TRANS : WLS_CLASS_DOUBLE;
    if (wls_has(operation, WLS_IS_TRANS))
        return WLS_CLASS_TRANS;
    if (operation->encoding == WLS_VOPD)
        return WLS_CLASS_DUAL;
    return wls_has(operation, WLS_IS_DOT) ? WLS_CLASS_PACKED : WLS_CLASS_VALU;
}

static wls_class scalar_class(const wls_operation *operation)
{
    if (wls_has(operation, WLS_IS_WAIT))
        return WLS_CLASS_WAIT;
    if (wls_has(operation, WLS_IS_BARRIER))
        return WLS_CLASS_BARRIER;
    if (wls_has(operation, WLS_IS_BRANCH | WLS_IS_CALL | WLS_IS_JUMP))
        return WLS_CLASS_BRANCH;
    return operation->encoding == WLS_SOPP ? WLS_CLASS_CONTROL : WLS_CLASS_SALU;
}

static wls_class class_of(const wls_operation *operation)
{
    if (class_of_mnemonic[operation->mnemonic])
        return class_of_mnemonic[operation->mnemonic];
    if (wls_has(operation, WLS_IS_VALU))
        return vector_class(operation);
    if (wls_has(operation, WLS_IS_SALU))
        return scalar_class(operation);
    if (wls_has(operation, WLS_IS_SMEM))
        return WLS_CLASS_SMEM;
    if (wls_has(operation, WLS_IS_EXPORT))
        return WLS_CLASS_EXPORT;
    if (wls_has(operation, WLS_IS_SAMPLE | WLS_IS_BVH))
        return WLS_CLASS_VMEM_SAMPLE;
    if (wls_has(operation, WLS_IS_VMEM))
        return wls_has(operation, WLS_LOADS) ? WLS_CLASS_VMEM_LOAD : WLS_CLASS_VMEM_STORE;
    if (wls_has(operation, WLS_STORES))
        return WLS_CLASS_LDS_WRITE;
    return wls_has(operation, WLS_LOADS | WLS_IS_LDSDIR) ? WLS_CLASS_LDS_READ
                                                         : WLS_CLASS_LDS_PERMUTE;
}

static wls_unit unit_of(wls_class kind)
{
    switch (kind) {
    case WLS_CLASS_SALU:
    case WLS_CLASS_SALU_FLOAT:
        return WLS_UNIT_SALU;
    case WLS_CLASS_MFMA:
    case WLS_CLASS_WMMA:
        return WLS_UNIT_MATRIX;
    case WLS_CLASS_SMEM:
        return WLS_UNIT_SMEM;
    case WLS_CLASS_LDS_READ:
    case WLS_CLASS_LDS_WRITE:
    case WLS_CLASS_LDS_PERMUTE:
        return WLS_UNIT_LDS;
    case WLS_CLASS_VMEM_LOAD:
    case WLS_CLASS_VMEM_STORE:
    case WLS_CLASS_VMEM_SAMPLE:
        return WLS_UNIT_VMEM;
    case WLS_CLASS_EXPORT:
        return WLS_UNIT_EXPORT;
    case WLS_CLASS_BRANCH:
        return WLS_UNIT_BRANCH;
    case WLS_CLASS_BARRIER:
    case WLS_CLASS_WAIT:
    case WLS_CLASS_NOP:
    case WLS_CLASS_SLEEP:
    case WLS_CLASS_HINT:
    case WLS_CLASS_CONTROL:
        return WLS_UNIT_ISSUE;
    default:
        return WLS_UNIT_VALU;
    }
}

/* ---- How big it is ----------------------------------------------------------------------- */

static uint32_t registers_in(const wls_operation *operation, wls_role role)
{
    const wls_operand *operand = wls_find_operand(operation, role);
    return operand && operand->kind == WLS_OPERAND_REGISTERS ? operand->registers.count : 0;
}

static uint32_t dwords_moved(const wls_operation *operation)
{
    uint32_t stored =
        registers_in(operation, WLS_ROLE_DATA) + registers_in(operation, WLS_ROLE_DATA1);
    uint32_t registers = WLS_MAX(stored, registers_in(operation, WLS_ROLE_DST));
    /* LDS DMA moves data through no register. */
    return registers ? registers : WLS_MAX((operation->access_bytes + 3u) / 4, 1);
}

static uint32_t wmma_size(const wls_target *target, const wls_operation *operation)
{
    /* From getCoExecInfo in LLVM's AMDGPUCoExecInfo.h. It leaves out the sparse forms, which are
     * taken to be as long as the dense ones. */
    static const uint8_t steps[WLS_SHAPE_COUNT] = {
        [WLS_WMMA_SHORT] = 4,    [WLS_WMMA_FLOAT] = 8,   [WLS_WMMA_WIDE_FP8] = 8,
        [WLS_WMMA_INTEGER] = 16, [WLS_SWMMAC_FLOAT] = 8, [WLS_SWMMAC_INTEGER] = 16,
    };
    uint32_t listed = steps[wls_matrix_shape_of(operation)];
    return listed ? listed : registers_in(operation, WLS_ROLE_SRC0) * (target->wave_size / 32u);
}

static uint32_t size_of(const wls_target *target, const wls_operation *operation, wls_class kind)
{
    enum {
        NOP_BITS = 0xf,
        SLEEP_BITS = 0x7f
    };
    switch (kind) {
    case WLS_CLASS_NOP:
        return wls_immediate_field(operation) & NOP_BITS;
    case WLS_CLASS_SLEEP:
        /* It sleeps for between N - 1 and N steps, and traces show the shorter time. */
        return WLS_MAX(wls_immediate_field(operation) & SLEEP_BITS, 1) - 1;
    case WLS_CLASS_MFMA:
        return wls_matrix_passes(target, operation);
    case WLS_CLASS_WMMA:
        return wmma_size(target, operation);
    default:
        return wls_is_memory_unit(unit_of(kind)) ? dwords_moved(operation) : 0;
    }
}

/* ---- What it costs ----------------------------------------------------------------------- */

static void add_use(wls_cost *cost, wls_unit unit, uint32_t clocks)
{
    cost->uses[cost->use_count++] = (wls_use){clocks, (uint8_t)unit};
}

static void add_gap(wls_cost *cost, wls_gate gate, uint32_t clocks)
{
    if (clocks)
        cost->gaps[cost->gap_count++] = (wls_closure){clocks, (uint8_t)gate};
}

static bool writes(const wls_operation *operation, uint16_t first, uint16_t count)
{
    return wls_find_use(operation, WLS_WRITE, (wls_registers){first, count}) != NULL;
}

static void cost_vector(const wls_model *model, const wls_operation *operation, uint32_t busy,
                        wls_cost *cost)
{
    const uint32_t *figures = model->figures;
    uint32_t passes = model->wave64 ? figures[WLS_WAVE64_PASSES] : 1;
    uint32_t side = figures[WLS_CLASS_FIGURE(cost->kind, WLS_SIDE_BUSY)];
    cost->latency += WLS_MAX(busy, side) * (passes - 1);
    cost->gate = WLS_GATE_VECTOR;
    add_use(cost, WLS_UNIT_VALU, busy * passes);
    if (side) {
        add_use(cost, WLS_UNIT_TRANS, side * passes);
        if (side > busy)
            cost->unit = WLS_UNIT_TRANS;
    } else if (cost->kind == WLS_CLASS_PACKED && figures[WLS_MATRIX_EXCLUSIVE_TAIL]) {
        add_use(cost, WLS_UNIT_MATRIX, 0);
        cost->gate = WLS_GATE_EXCLUSIVE;
    }
    add_gap(cost, WLS_GATE_MEMORY, figures[WLS_GAP_VALU_TO_MEMORY]);
    if (writes(operation, 0, WLS_SCALAR_END)) {
        add_gap(cost, WLS_GATE_SCALAR, figures[WLS_GAP_VALU_SGPR_TO_SALU]);
        add_gap(cost, WLS_GATE_M0, figures[WLS_GAP_VALU_SGPR_TO_SALU]);
        add_gap(cost, WLS_GATE_BRANCH, figures[WLS_GAP_VALU_SGPR_TO_BRANCH]);
    }
}

/* A matrix instruction goes through the vector ALU, which it blocks while it reads A and B, or for
 * all of its time if it does its sums there. */
static void cost_matrix(const wls_model *model, const wls_operation *operation, uint32_t busy,
                        wls_cost *cost)
{
    const uint32_t *figures = model->figures;
    wls_matrix_shape shape = wls_matrix_shape_of(operation);
    bool overlaps = figures[WLS_MATRIX_OVERLAPS] && wls_is_xdl(shape);
    if (cost->kind == WLS_CLASS_WMMA)
        busy = WLS_MAX(WLS_MIN(busy, figures[WLS_WMMA_MOST_BUSY]), figures[WLS_WMMA_LEAST_BUSY]);
    uint32_t widest =
        WLS_MAX(registers_in(operation, WLS_ROLE_SRC0), registers_in(operation, WLS_ROLE_SRC1));
    uint32_t per_16_bytes = figures[WLS_MATRIX_BLOCKS_VALU_PER_16_BYTES];
    uint32_t prefix =
        wls_find_operand(operation, WLS_ROLE_SCALE) ? figures[WLS_MATRIX_SCALE_PREFIX] : 0;
    uint32_t tail = figures[WLS_MATRIX_EXCLUSIVE_TAIL];
    uint32_t reading = figures[WLS_MATRIX_BLOCKS_VALU] + widest / 4 * per_16_bytes;

    cost->issue += prefix;
    cost->latency += busy;
    add_use(cost, WLS_UNIT_VALU, overlaps ? prefix + reading : busy);
    add_use(cost, WLS_UNIT_MATRIX, busy);
    add_gap(cost, WLS_GATE_MEMORY, prefix + figures[WLS_GAP_MATRIX_TO_MEMORY]);
    if (tail)
        add_gap(cost, WLS_GATE_EXCLUSIVE, prefix + busy + tail + (widest >= 4 ? per_16_bytes : 0));
}

static wls_traffic traffic_of(const wls_target *target, const wls_operation *operation)
{
    uint32_t sent = 0;
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if ((operand->use & WLS_READ) && wls_is_vector(operand->registers.first))
            sent += operand->registers.count;
    }
    uint32_t bytes =
        operation->access_bytes ? operation->access_bytes : 4 * dwords_moved(operation);
    return (wls_traffic){.bytes = (uint16_t)(bytes * target->wave_size),
                         .dwords_sent = (uint8_t)WLS_MAX(sent, 1),
                         .is_store = !wls_has(operation, WLS_LOADS)};
}

/* A latency that the user has chosen holds for every access. */
static void end_in_l2(const wls_model *model, wls_cost *cost)
{
    if (model->level == WLS_LEVEL_MIXED && model->memory_latency > model->figures[WLS_MEMORY_L2])
        cost->latency -= model->memory_latency - model->figures[WLS_MEMORY_L2];
}

void wls_make_resident(const wls_model *model, wls_cost *cost)
{
    if (!wls_ends_in_l2(&cost->traffic))
        end_in_l2(model, cost);
    cost->traffic.reuse = WLS_RESIDENT;
}

static void cost_memory(const wls_model *model, const wls_operation *operation, uint32_t busy,
                        wls_cost *cost)
{
    const uint32_t *figures = model->figures;
    bool scalar = cost->unit == WLS_UNIT_SMEM;
    add_use(cost, cost->unit, model->wave64 && !scalar ? busy * figures[WLS_WAVE64_PASSES] : busy);
    cost->gate = scalar ? WLS_GATE_SCALAR : WLS_GATE_MEMORY;
    if (cost->unit == WLS_UNIT_VMEM)
        cost->latency += model->memory_latency;
    if (!scalar)
        add_gap(cost, WLS_GATE_VECTOR, figures[WLS_GAP_MEMORY_TO_VALU]);
    if (wls_has(operation, WLS_IS_LDS_DMA))
        add_gap(cost, WLS_GATE_M0, figures[WLS_GAP_LDS_DMA_TO_M0]);
}

void wls_cost_of(const wls_model *model, const wls_target *target, const wls_operation *operation,
                 wls_cost *cost)
{
    wls_class kind = class_of(operation);
    const uint32_t *row = &model->figures[WLS_CLASS_FIGURE(kind, 0)];
    uint32_t size = size_of(target, operation, kind);
    uint32_t busy = row[WLS_BUSY] + size * row[WLS_BUSY_PER_SIZE];
    *cost = (wls_cost){.issue = row[WLS_ISSUE] + size * row[WLS_ISSUE_PER_SIZE],
                       .latency = row[WLS_LATENCY] + size * row[WLS_LATENCY_PER_SIZE],
                       .kind = (uint8_t)kind,
                       .unit = (uint8_t)unit_of(kind)};
    switch (cost->unit) {
    case WLS_UNIT_ISSUE:
        break;
    case WLS_UNIT_VALU:
        cost_vector(model, operation, busy, cost);
        break;
    case WLS_UNIT_MATRIX:
        cost_matrix(model, operation, busy, cost);
        break;
    case WLS_UNIT_SALU:
        add_use(cost, WLS_UNIT_SALU, busy);
        add_gap(cost, WLS_GATE_BRANCH, model->figures[WLS_GAP_SALU_TO_BRANCH]);
        cost->gate = writes(operation, WLS_M0, 1) ? WLS_GATE_M0 : WLS_GATE_SCALAR;
        break;
    case WLS_UNIT_BRANCH:
        add_use(cost, WLS_UNIT_BRANCH, busy);
        cost->gate = wls_has(operation, WLS_IS_CONDITIONAL) ? WLS_GATE_BRANCH : WLS_GATE_NONE;
        break;
    default:
        cost_memory(model, operation, busy, cost);
    }
    if (cost->unit == WLS_UNIT_VMEM && wls_has(operation, WLS_LOADS | WLS_STORES))
        cost->traffic = traffic_of(target, operation);
    if (cost->traffic.is_store)
        end_in_l2(model, cost);
    if (operation->encoding == WLS_SCRATCH)
        wls_make_resident(model, cost); /* a spill comes back from where it went */
    cost->taken_issue = kind == WLS_CLASS_BRANCH ? model->figures[WLS_BRANCH_TAKEN] : cost->issue;
}

wls_advance wls_read_advance(const wls_model *model, const wls_cost *reader,
                             const wls_operation *operation, const wls_operand *operand)
{
    if (!wls_has(operation, WLS_IS_VALU))
        return (wls_advance){0};
    if (wls_is_scalar(operand->registers.first))
        return (wls_advance){-(int32_t)model->figures[WLS_SALU_TO_VALU_DELAY], WLS_UNIT_SALU};
    /* An accumulator is forwarded inside the matrix unit, so a chain runs at the unit's rate. */
    wls_role accumulator = wls_has(operation, WLS_IS_SPARSE) ? WLS_ROLE_DST : WLS_ROLE_SRC2;
    if (reader->unit == WLS_UNIT_MATRIX && operand->role == accumulator)
        return (wls_advance){(int32_t)model->figures[WLS_CLASS_FIGURE(reader->kind, WLS_LATENCY)],
                             WLS_UNIT_MATRIX};
    return (wls_advance){0};
}
