#include "executor/alu.h"

#include "executor/cross_lane.h"
#include "executor/machine.h"

/* The bits of a register that an operand stands for. */
typedef struct part {
    uint8_t shift, bits; /* 0 bits: all of it */
} part;

typedef struct alu_source {
    const wls_operand *operand;
    part selected;
    bool negated, absolute, sign_extended;
} alu_source;

/* One instruction, or one half of a VOPD pair. */
typedef struct alu_half {
    meaning what;
    unsigned second; /* 0 or WLS_SECOND */
    alu_source sources[3];
    const wls_operand *result, *mask;
    part written;
    char unused; /* what becomes of the other bits: 'k'ept, 'z'ero, or the 's'ign above */
    uint64_t hash;
} alu_half;

struct alu_step {
    const wls_operation *operation;
    alu_half halves[2];
    unsigned half_count;
    bool clamps, saves_exec, packed;
    uint8_t low_picks, high_picks; /* op_sel and op_sel_hi */
    dpp_pattern dpp;
};

/* ---- Decoding ---- */

static const wls_operand *in_role(const wls_operation *operation, wls_role role, unsigned second)
{
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (operand->role == role && (operand->use & WLS_SECOND) == second)
            return operand;
    }
    return NULL;
}

/* From "BYTE_2", "WORD_1" or "DWORD". */
static part selected_part(const char *name)
{
    if (!name || name[0] == 'D')
        return (part){0};
    uint8_t bits = name[0] == 'B' ? 8 : 16;
    return (part){(uint8_t)((name[5] - '0') * bits), bits};
}

static void read_source_modifiers(const wls_operation *operation, alu_source *source)
{
    wls_text name = wls_operand_text(operation, source->operand);
    if (!name.size)
        return;
    const char *start = name.data;
    while (start[-1] != ',' && !wls_is_blank(start[-1]))
        start--;
    char text[24] = "";
    memcpy(text, start, WLS_MIN((size_t)(name.data + name.size - start), sizeof text - 1));
    source->absolute = strchr(text, '|') || strstr(text, "abs(");
    source->sign_extended = strstr(text, "sext(") != NULL;
    source->negated =
        strstr(text, "neg(") ||
        (text[0] == '-' && (source->absolute || source->operand->kind == WLS_OPERAND_REGISTERS));
}

static void decode_sources(const alu_step *step, alu_half *half)
{
    static const char *const selectors[] = {"src0_sel:", "src1_sel:", "src2_sel:"};
    const wls_operation *operation = step->operation;
    for (unsigned i = 0; i < 3; i++) {
        alu_source *source = &half->sources[i];
        source->operand = in_role(operation, WLS_ROLE_SRC0 + i, half->second);
        if (!source->operand || !wls_has(operation, WLS_IS_VALU))
            continue;
        read_source_modifiers(operation, source);
        source->selected = selected_part(modifier_text(operation, selectors[i]));
        bool picks_high =
            !step->packed && half->what.source.bits == 16 && (step->low_picks >> i & 1);
        if (picks_high || (source->operand->use & WLS_HIGH_HALF))
            source->selected = (part){16, 16};
    }
    if (operation->encoding == WLS_SOPK) {
        half->sources[0].operand = &operation->operands[0];
        half->sources[1].operand = wls_find_operand(operation, WLS_ROLE_IMMEDIATE);
        half->sources[1].selected = (part){0, 16};
        half->sources[1].sign_extended = half->what.source.letter == 'i';
    }
}

static void decode_result(const alu_step *step, alu_half *half, const char *name)
{
    const wls_operation *operation = step->operation;
    half->result = in_role(operation, WLS_ROLE_DST, half->second);
    half->unused = 'k';
    if (!half->result || !wls_has(operation, WLS_IS_VALU))
        return;
    const char *unused = modifier_text(operation, "dst_unused:UNUSED_");
    half->written = selected_part(modifier_text(operation, "dst_sel:"));
    if (unused && unused[1] != 'R')
        half->unused = unused[0] == 'S' ? 's' : 'z';
    if (wls_has(operation, WLS_IS_SDWA) || step->packed || half->what.result.bits != 16)
        return;
    unsigned last = half->sources[2].operand ? 3 : 2;
    bool high = (half->result->use & WLS_HIGH_HALF) || (step->low_picks >> last & 1);
    half->written = (part){high ? 16 : 0, 16};
    /* gfx9 keeps the other half only for the opcodes that it gave op_sel. */
    const wls_processor *chip = wls_processor_at(operation->processor);
    bool has_op_sel = (last == 3 && !strstr(name, "legacy")) || !strcmp(name, "v_add_i16") ||
                      !strcmp(name, "v_sub_i16");
    if ((chip->families & WLS_GFX803) || ((chip->families & WLS_GFX9) && !has_op_sel))
        half->unused = 'z';
}

static void decode(const wls_operation *operation, alu_step *step)
{
    const char *name = wls_mnemonic_name(operation->mnemonic);
    *step = (alu_step){
        .operation = operation,
        .half_count = operation->encoding == WLS_VOPD ? 2 : 1,
        .clamps = modifier_text(operation, "clamp") != NULL,
        .saves_exec = strstr(name, "_saveexec") || strstr(name, "_wrexec"),
        .packed = !strncmp(name, "v_pk_", 5),
        .low_picks = (uint8_t)modifier_list(operation, "op_sel:", 1, 0),
        .high_picks = (uint8_t)modifier_list(operation, "op_sel_hi:", 1, 7),
    };
    if (wls_has(operation, WLS_IS_DPP))
        decode_dpp(operation, &step->dpp);
    for (unsigned i = 0; i < step->half_count; i++) {
        alu_half *half = &step->halves[i];
        name = wls_mnemonic_name(i ? operation->second_mnemonic : operation->mnemonic);
        half->second = i ? WLS_SECOND : 0;
        half->what = meaning_of(name);
        half->what.table = (unsigned)modifier_value(operation, "bitop3:", half->what.table);
        half->mask = in_role(operation, WLS_ROLE_MASK, half->second);
        decode_sources(step, half);
        decode_result(step, half, name);
        half->hash = stir(half->what.name_hash, hash_of_modifiers(operation));
        bool is_float = half->what.result.letter == 'f';
        if (!wls_has(operation, WLS_IS_ALU) || modifier_text(operation, "neg_") ||
            modifier_text(operation, "mul:") || modifier_text(operation, "div:") ||
            (is_float && step->clamps))
            half->what.compute = NULL;
    }
}

const alu_step *decode_alu_step(wls_arena *arena, const wls_operation *operation)
{
    alu_step *step = WLS_NEW(arena, alu_step);
    decode(operation, step);
    return step;
}

/* ---- Running ---- */

/* The operand with M0 added to its register number, where that applies. */
static wls_operand relocated(const wave_registers *wave, const wls_operand *operand, unsigned slot)
{
    wls_operand moved = *operand;
    if (operand->kind != WLS_OPERAND_REGISTERS)
        return moved;
    unsigned first = operand->registers.first;
    bool is_vector = wls_is_vector(first);
    uint32_t index = operand->use & WLS_INDEXED                 ? wave->scalars[WLS_M0]
                     : is_vector && (wave->indexed >> slot & 1) ? wave->scalars[WLS_M0] & 0xff
                                                                : 0;
    if ((uint64_t)first + index + operand->registers.count <=
        (is_vector ? WLS_REGISTER_COUNT : WLS_VCC_LO))
        moved.registers.first = (uint16_t)(first + index);
    return moved;
}

static uint64_t read_source(const wave_registers *wave, const alu_step *step, const alu_half *half,
                            unsigned slot, unsigned lane)
{
    const alu_source *source = &half->sources[slot];
    if (!source->operand)
        return 0;
    uint64_t number;
    if (source->operand->kind == WLS_OPERAND_REGISTERS) {
        wls_operand moved = relocated(wave, source->operand, slot);
        number = operand_value(wave, step->operation, &moved, lane);
    } else {
        number = operand_value(wave, step->operation, source->operand, lane);
    }
    /* A literal, unlike an inline constant, is widened by the type. */
    if (source->operand->kind == WLS_OPERAND_CONSTANT && source->operand->value < -16 &&
        half->what.source.letter != 'i')
        number = (uint32_t)number;
    if (source->selected.bits)
        number = extend(number >> source->selected.shift,
                        (number_type){source->sign_extended ? 'i' : 'u', source->selected.bits});
    uint64_t sign = UINT64_C(1) << (WLS_MAX(WLS_MIN(half->what.source.bits, 64), 16) - 1);
    return (source->absolute ? number & ~sign : number) ^ (source->negated ? sign : 0);
}

static uint64_t saturate(uint64_t number, number_type type)
{
    int64_t high = (int64_t)low_bits(UINT64_MAX, type.bits - (type.letter == 'i'));
    int64_t low = type.letter == 'i' ? -high - 1 : 0;
    return (uint64_t)WLS_MAX(low, WLS_MIN((int64_t)number, high));
}

static uint64_t apply(const alu_step *step, const meaning *what, lane_inputs *in, bool *flag)
{
    in->a = extend(in->a, what->source);
    in->b = extend(in->b, what->source);
    in->c = extend(in->c, what->result);
    uint64_t result = what->compute(in);
    *flag = flag_of(what, in, result);
    if (step->clamps && what->result.bits < 64 && !wls_has(step->operation, WLS_IS_COMPARE))
        result = saturate(result, what->result);
    return low_bits(result, what->result.bits);
}

static uint64_t apply_packed(const alu_step *step, const meaning *what, const lane_inputs *in)
{
    if (what->result.bits == 32) /* v_pk_mov_b32 */
        return (uint32_t)(in->a >> 32 * (step->low_picks & 1)) |
               (in->b >> 16 * (step->low_picks & 2)) << 32;
    uint64_t result = 0;
    for (unsigned high = 0; high < 2; high++) {
        unsigned picks = high ? step->high_picks : step->low_picks;
        lane_inputs half = *in;
        half.a >>= 16 * (picks >> what->reversed & 1);
        half.b >>= 16 * (picks >> !what->reversed & 1);
        half.c >>= 16 * (picks >> 2 & 1);
        bool flag;
        result |= apply(step, what, &half, &flag) << 16 * high;
    }
    return result;
}

/* Real floating point soon turns random data into NaN, which would hide differences. */
static bool is_ordinary(uint64_t number)
{
    unsigned exponent = number >> 23 & 0xff;
    return (uint32_t)(number << 1) == 0 || (exponent > 127 - 40 && exponent < 127 + 40);
}

static bool has_formula(const alu_step *step, const meaning *what, const lane_inputs *in)
{
    if (!what->compute || what->source.letter != 'f' || wls_has(step->operation, WLS_IS_COMPARE))
        return what->compute != NULL;
    bool accumulates = step->operation->operands[0].use & WLS_READ;
    return is_ordinary(in->a) && is_ordinary(in->b) && is_ordinary(in->c) &&
           (!accumulates || is_ordinary(in->old));
}

static uint64_t hash_inputs(const wave_registers *wave, const alu_step *step, const alu_half *half,
                            const lane_inputs *in)
{
    const wls_operation *operation = step->operation;
    unsigned bits = half->what.source.bits == 64 || step->packed ? 64 : 32;
    uint64_t a = low_bits(in->a, bits), b = low_bits(in->b, bits);
    bool swap = half->what.commutes && a > b;
    uint64_t hash = stir(stir(stir(half->hash, swap ? b : a), swap ? a : b), low_bits(in->c, bits));
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        bool is_source = operand->role >= WLS_ROLE_SRC0 && operand->role <= WLS_ROLE_SRC2;
        if ((operand->use & WLS_SECOND) != half->second)
            continue;
        if (operand == half->mask) {
            hash = stir(hash, in->carry);
        } else if (operand->kind != WLS_OPERAND_REGISTERS) {
            if (!is_source)
                hash = stir(hash, operand_value(wave, operation, operand, 0));
        } else if ((operand->use & WLS_READ) && operand->registers.first != WLS_EXEC_LO) {
            for (unsigned n = is_source ? bits / 32 : 0; n < operand->registers.count; n++)
                hash = stir(hash, register_value(wave, operand->registers.first + n, in->lane));
        }
    }
    return hash;
}

typedef struct lane_results {
    uint64_t values[MOST_LANES];
    uint64_t flags, written;
    uint64_t hashed; /* the lanes whose value is a hash */
} lane_results;

static void compute_lane(const wave_registers *wave, const alu_step *step, const alu_half *half,
                         unsigned lane, lane_results *out)
{
    const wls_operation *operation = step->operation;
    const meaning *what = &half->what;
    uint64_t exec = lane_mask(wave, WLS_EXEC_LO), bit = UINT64_C(1) << lane;
    int from = wls_has(operation, WLS_IS_DPP) ? step->dpp.source[lane] : (int)lane;
    if (wls_has(operation, WLS_IS_DPP)) {
        if (from >= 0 && !(exec >> from & 1) && !step->dpp.reads_inactive)
            from = -1;
        if (!(step->dpp.enabled & bit) || (from < 0 && !step->dpp.reads_zero))
            return;
    }
    uint64_t a = from < 0 ? 0 : read_source(wave, step, half, 0, (unsigned)from);
    uint64_t b = step->saves_exec
                     ? wave->scalars[WLS_EXEC_LO] | (uint64_t)wave->scalars[WLS_EXEC_HI] << 32
                     : read_source(wave, step, half, 1, lane);
    uint64_t mask = wls_has(operation, WLS_IS_SALU) ? wave->scalars[WLS_SCC]
                    : half->mask                    ? operand_value(wave, operation, half->mask, 0)
                                                    : lane_mask(wave, WLS_VCC_LO);
    lane_inputs in = {
        .a = what->reversed ? b : a,
        .b = what->reversed ? a : b,
        .c = read_source(wave, step, half, 2, lane),
        .old = operand_value(wave, operation, half->result, lane),
        .carry = mask >> lane & 1,
        .is_signed = what->source.letter == 'i',
        .bits = what->source.bits,
        .lane = lane,
        .table = what->table,
    };
    bool flag = false;
    if (!has_formula(step, what, &in)) {
        out->values[lane] = hash_inputs(wave, step, half, &in);
        out->hashed |= bit;
        flag = out->values[lane] >> 40 & 1;
    } else {
        out->values[lane] =
            step->packed ? apply_packed(step, what, &in) : apply(step, what, &in, &flag);
    }
    out->flags |= flag ? bit : 0;
    out->written |= bit;
}

static void write_scalars(wave_registers *wave, wls_registers registers, uint64_t number)
{
    for (unsigned i = 0; i < registers.count; i++)
        wave->scalars[registers.first + i] = (uint32_t)(number >> 32 * (i % 2));
}

static uint32_t merge_part(const alu_half *half, uint32_t old, uint32_t number)
{
    part written = half->written;
    if (!written.bits)
        return number;
    uint32_t place = (uint32_t)low_bits(UINT64_MAX, written.bits) << written.shift;
    number_type type = {half->unused == 's' ? 'i' : 'u', written.bits};
    return (half->unused == 'k' ? old & ~place : 0) | (uint32_t)extend(number, type)
                                                          << written.shift;
}

static void write_vectors(wave_registers *wave, const alu_half *half, const wls_operand *operand,
                          const lane_results *out)
{
    wls_registers registers = relocated(wave, operand, 3).registers;
    for (unsigned i = 0; i < registers.count; i++) {
        uint32_t *lanes = lanes_of(wave, registers.first + i);
        for (uint64_t left = out->written; left; left &= left - 1) {
            unsigned lane = (unsigned)__builtin_ctzll(left);
            uint64_t number = out->hashed >> lane & 1
                                  ? stir(out->values[lane], 2 * i + (operand != half->result))
                                  : out->values[lane] >> 32 * (i % 2);
            lanes[lane] = merge_part(half, lanes[lane], (uint32_t)number);
        }
    }
}

static void commit(wave_registers *wave, const alu_step *step, const alu_half *half,
                   const lane_results *out)
{
    const wls_operation *operation = step->operation;
    uint64_t old_exec = wave->scalars[WLS_EXEC_LO] | (uint64_t)wave->scalars[WLS_EXEC_HI] << 32;
    bool keeps_old = step->saves_exec && strstr(wls_mnemonic_name(operation->mnemonic), "_save");
    bool makes_mask = wls_has(operation, WLS_IS_COMPARE);
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (!(operand->use & WLS_WRITE) || (operand->use & WLS_SECOND) != half->second)
            continue;
        if (wls_is_vector(operand->registers.first))
            write_vectors(wave, half, operand, out);
        else if (operand->registers.first == WLS_SCC || makes_mask ||
                 operand->role == WLS_ROLE_DST2)
            write_scalars(wave, operand->registers, out->flags);
        else
            write_scalars(wave, relocated(wave, operand, 3).registers,
                          keeps_old && operand == half->result ? old_exec : out->values[0]);
    }
}

/* False if the operation sets no mode. */
static bool set_mode(wave_registers *wave, const wls_operation *operation)
{
    uint32_t *m0 = &wave->scalars[WLS_M0];
    switch (operation->mnemonic) {
    case WLS_OP_S_SETVSKIP:
        wave->skips_vectors = operand_value(wave, operation, &operation->operands[0], 0) >>
                                  operand_value(wave, operation, &operation->operands[1], 0) % 32 &
                              1;
        return true;
    case WLS_OP_S_SET_GPR_IDX_ON:
    case WLS_OP_S_SET_GPR_IDX_IDX:
        *m0 = (*m0 & ~0xffu) | (operand_value(wave, operation, &operation->operands[0], 0) & 0xff);
        /* fall through */
    case WLS_OP_S_SET_GPR_IDX_OFF:
    case WLS_OP_S_SET_GPR_IDX_MODE:
        wave->indexed =
            mode_after(wave->target, (wave_mode){.indexed = wave->indexed}, operation).indexed;
        if (wave->indexed)
            *m0 = (*m0 & ~0xf000u) | (uint32_t)wave->indexed << 12;
        return true;
    default:
        return false;
    }
}

/* A matrix result depends on other lanes' inputs too. */
static void mix_lanes(lane_results *out)
{
    uint64_t all = 0;
    for (unsigned lane = 0; lane < MOST_LANES; lane++)
        all = stir(all, out->values[lane]);
    for (unsigned lane = 0; lane < MOST_LANES; lane++)
        out->values[lane] = stir(all, lane);
}

bool run_alu_step(wave_registers *wave, const alu_step *step)
{
    const wls_operation *operation = step->operation;
    bool is_scalar = wls_has(operation, WLS_IS_SALU | WLS_IS_SMEM);
    if (is_scalar ? set_mode(wave, operation)
                  : wave->skips_vectors || run_cross_lane(wave, operation))
        return true;
    /* v_s_rcp_f32 and its kin run once, whatever EXEC is. */
    bool once = is_scalar || !strncmp(wls_mnemonic_name(operation->mnemonic), "v_s_", 4);
    uint64_t lanes = once ? 1 : lane_mask(wave, WLS_EXEC_LO);
    lane_results results[2] = {0};
    bool exact = true;
    for (unsigned i = 0; i < step->half_count; i++) {
        const alu_half *half = &step->halves[i];
        for (uint64_t left = lanes; left; left &= left - 1)
            compute_lane(wave, step, half, (unsigned)__builtin_ctzll(left), &results[i]);
        if (wls_has(operation, WLS_IS_MATRIX))
            mix_lanes(&results[i]);
        exact &= half->what.compute && half->what.source.letter != 'f' &&
                 half->what.result.letter != 'f';
    }
    for (unsigned i = 0; i < step->half_count; i++)
        commit(wave, step, &step->halves[i], &results[i]);
    return exact;
}

bool run_operation(wave_registers *wave, const wls_operation *operation)
{
    alu_step step;
    decode(operation, &step);
    return run_alu_step(wave, &step);
}
