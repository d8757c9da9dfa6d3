/* The meanings of the vector instructions are those of the "Instructions" chapters of AMD's ISA
 * guides. Any instruction that is not listed writes unknown values. */
#include "values/lds_machine.h"

#include "values/scalar.h"

/* The result is second(first(A, B), C), with A and B the other way round if `reversed`. */
typedef struct vector_row {
    bool known, reversed;
    uint8_t first, second; /* wls_lds_operator */
} vector_row;

#define PLAIN(first) {true, false, WLS_LDS_##first, WLS_LDS_FIRST}
#define REVERSED(first) {true, true, WLS_LDS_##first, WLS_LDS_FIRST}
#define FUSED(first, second) {true, false, WLS_LDS_##first, WLS_LDS_##second}

static const vector_row vector_rows[] = {
    [WLS_OP_V_MOV_B32] = PLAIN(FIRST),
    [WLS_OP_V_DUAL_MOV_B32] = PLAIN(FIRST),
    [WLS_OP_V_READFIRSTLANE_B32] = PLAIN(FIRST),
    [WLS_OP_V_ADD_U32] = PLAIN(ADD),
    [WLS_OP_V_ADD_I32] = PLAIN(ADD),
    [WLS_OP_V_ADD_CO_U32] = PLAIN(ADD),
    [WLS_OP_V_ADD_NC_U32] = PLAIN(ADD),
    [WLS_OP_V_ADD_NC_I32] = PLAIN(ADD),
    [WLS_OP_V_DUAL_ADD_NC_U32] = PLAIN(ADD),
    [WLS_OP_V_SUB_U32] = PLAIN(SUBTRACT),
    [WLS_OP_V_SUB_I32] = PLAIN(SUBTRACT),
    [WLS_OP_V_SUB_CO_U32] = PLAIN(SUBTRACT),
    [WLS_OP_V_SUB_NC_U32] = PLAIN(SUBTRACT),
    [WLS_OP_V_SUB_NC_I32] = PLAIN(SUBTRACT),
    [WLS_OP_V_DUAL_SUB_NC_U32] = PLAIN(SUBTRACT),
    [WLS_OP_V_SUBREV_U32] = REVERSED(SUBTRACT),
    [WLS_OP_V_SUBREV_CO_U32] = REVERSED(SUBTRACT),
    [WLS_OP_V_SUBREV_NC_U32] = REVERSED(SUBTRACT),
    [WLS_OP_V_MUL_LO_U32] = PLAIN(MULTIPLY),
    [WLS_OP_V_MUL_LO_I32] = PLAIN(MULTIPLY),
    [WLS_OP_V_MUL_HI_U32] = PLAIN(MULTIPLY_HIGH),
    [WLS_OP_V_MUL_U32_U24] = PLAIN(MULTIPLY_24),
    [WLS_OP_V_MUL_I32_I24] = PLAIN(MULTIPLY_SIGNED_24),
    [WLS_OP_V_LSHLREV_B32] = REVERSED(SHIFT_LEFT),
    [WLS_OP_V_DUAL_LSHLREV_B32] = REVERSED(SHIFT_LEFT),
    [WLS_OP_V_LSHRREV_B32] = REVERSED(SHIFT_RIGHT),
    [WLS_OP_V_DUAL_LSHRREV_B32] = REVERSED(SHIFT_RIGHT),
    [WLS_OP_V_ASHRREV_I32] = REVERSED(SHIFT_RIGHT_SIGNED),
    [WLS_OP_V_DUAL_ASHRREV_I32] = REVERSED(SHIFT_RIGHT_SIGNED),
    [WLS_OP_V_AND_B32] = PLAIN(AND),
    [WLS_OP_V_DUAL_AND_B32] = PLAIN(AND),
    [WLS_OP_V_OR_B32] = PLAIN(OR),
    [WLS_OP_V_XOR_B32] = PLAIN(XOR),
    [WLS_OP_V_MIN_U32] = PLAIN(MINIMUM),
    [WLS_OP_V_MAX_U32] = PLAIN(MAXIMUM),
    [WLS_OP_V_MAD_U32] = FUSED(MULTIPLY, ADD),
    [WLS_OP_V_MAD_U32_U24] = FUSED(MULTIPLY_24, ADD),
    [WLS_OP_V_MAD_I32_I24] = FUSED(MULTIPLY_SIGNED_24, ADD),
    [WLS_OP_V_ADD3_U32] = FUSED(ADD, ADD),
    [WLS_OP_V_ADD_LSHL_U32] = FUSED(ADD, SHIFT_LEFT),
    [WLS_OP_V_LSHL_ADD_U32] = FUSED(SHIFT_LEFT, ADD),
    [WLS_OP_V_LSHL_OR_B32] = FUSED(SHIFT_LEFT, OR),
    [WLS_OP_V_AND_OR_B32] = FUSED(AND, OR),
    [WLS_OP_V_OR3_B32] = FUSED(OR, OR),
    [WLS_OP_V_XOR3_B32] = FUSED(XOR, XOR),
    [WLS_OP_V_XAD_U32] = FUSED(XOR, ADD),
    [WLS_OP_V_BFE_U32] = FUSED(SHIFT_RIGHT, LOW_BITS),
    /* For these two, B is the lane's place in the mask, and C is the instruction's second source.
     */
    [WLS_OP_V_MBCNT_LO_U32_B32] = FUSED(COUNT_BELOW, ADD),
    [WLS_OP_V_MBCNT_HI_U32_B32] = FUSED(COUNT_BELOW, ADD),
};

static const vector_row *vector_row_of(unsigned mnemonic)
{
    return mnemonic < WLS_COUNT_OF(vector_rows) && vector_rows[mnemonic].known
               ? &vector_rows[mnemonic]
               : NULL;
}

static bool can_run_vector(const wls_operation *operation)
{
    return wls_has(operation, WLS_IS_VALU) && !wls_has(operation, WLS_IS_DPP | WLS_IS_SDWA) &&
           !(operation->modifiers & WLS_MOD_CLAMP) &&
           (vector_row_of(operation->mnemonic) || vector_row_of(operation->second_mnemonic));
}

bool wls_lds_can_run(const wls_operation *operation)
{
    wls_scalar scalar;
    return can_run_vector(operation) ||
           (wls_decode_scalar(operation, &scalar) && scalar.kind != WLS_SCALAR_GET_PC);
}

void wls_init_lds_machine(wls_lds_machine *machine, wls_arena *arena, const wls_function *function)
{
    unsigned lanes = function->target.wave_size, items = function->descriptor.workgroup_size;
    if (items == 0 || items > WLS_MOST_ITEMS)
        items = WLS_MOST_ITEMS;
    wls_init_lds_values(&machine->values, arena, lanes, (items + lanes - 1) / lanes);
    machine->function = function;
    for (unsigned number = 0; number < WLS_LDS_REGISTERS; number++)
        machine->registers[number] = WLS_LDS_UNNAMED;
    if (function->callable)
        return;
    /* A kernel starts with every lane on, and v0 holds the work-item's x (LLVM AMDGPUUsage,
     * "Initial Kernel Execution State"). A kernel that asks for no y is taken to be launched with
     * none. */
    machine->registers[WLS_EXEC_LO] = machine->registers[WLS_EXEC_HI] =
        (wls_lds_register){wls_lds_constant(UINT32_MAX), 0};
    if (!function->descriptor.has_workitem_y)
        machine->registers[WLS_VGPR0] = (wls_lds_register){machine->values.item, 0};
}

/* ---- Registers ---- */

/* What is read and what is written at one instruction need different names. */
enum {
    WRITTEN = WLS_REGISTER_COUNT,
    OPERAND = 2 * WLS_REGISTER_COUNT,
};

static wls_lds_value unknown(wls_lds_machine *machine, unsigned number, bool uniform)
{
    return wls_lds_unknown(&machine->values, machine->rank, machine->instruction, number, uniform);
}

static wls_lds_value read_scalar(wls_lds_machine *machine, unsigned number)
{
    if (machine->registers[number].lanes == WLS_NONE)
        machine->registers[number] = (wls_lds_register){unknown(machine, number, true), 0};
    return machine->registers[number].value;
}

void wls_lds_read_exec(wls_lds_machine *machine, wls_lds_value exec[2])
{
    exec[0] = read_scalar(machine, WLS_EXEC_LO);
    exec[1] = machine->values.lanes == 64 ? read_scalar(machine, WLS_EXEC_HI) : wls_lds_constant(0);
}

/* As in wls_lds_register. */
static uint32_t running_lanes(wls_lds_machine *machine)
{
    wls_lds_value exec[2], full = wls_lds_constant(UINT32_MAX);
    wls_lds_read_exec(machine, exec);
    if (wls_lds_equal(exec[0], full) &&
        (machine->values.lanes == 32 || wls_lds_equal(exec[1], full)))
        return 0;
    return wls_lds_name_pair(&machine->values, exec[0], exec[1]);
}

wls_lds_value wls_lds_read(wls_lds_machine *machine, unsigned number)
{
    if (wls_is_scalar(number))
        return read_scalar(machine, number);
    if (number >= WLS_LDS_REGISTERS)
        return unknown(machine, number, false);
    wls_lds_register *held = &machine->registers[number];
    if (held->lanes == WLS_NONE)
        *held = (wls_lds_register){unknown(machine, number, false), 0};
    if (held->lanes == 0 || held->lanes == running_lanes(machine))
        return held->value;
    return unknown(machine, number, false);
}

static wls_lds_value unknown_operand(wls_lds_machine *machine, const wls_operand *operand,
                                     unsigned half)
{
    const wls_operation *operation = wls_operation_at(machine->function, machine->instruction);
    return unknown(machine, OPERAND + 2 * (unsigned)(operand - operation->operands) + half,
                   operand->kind == WLS_OPERAND_SYMBOL || wls_has(operation, WLS_IS_SALU));
}

static wls_lds_value read_operand(wls_lds_machine *machine, const wls_operand *operand)
{
    if (!operand)
        return wls_lds_constant(0);
    if (operand->kind == WLS_OPERAND_CONSTANT && !(operand->use & WLS_ALTERED))
        return wls_lds_constant((uint32_t)operand->value);
    if (operand->kind == WLS_OPERAND_REGISTERS && !(operand->use & WLS_ALTERED))
        return wls_lds_read(machine, operand->registers.first);
    return unknown_operand(machine, operand, 0);
}

/* The results of one instruction, held back until it has read all its sources. */
typedef struct results {
    unsigned count;
    uint16_t numbers[5];
    wls_lds_register values[5];
} results;

static void add_result(results *made, unsigned number, wls_lds_value value, uint32_t lanes)
{
    made->numbers[made->count] = (uint16_t)number;
    made->values[made->count++] = (wls_lds_register){value, lanes};
}

/* ---- Vector instructions ---- */

static const wls_operand *operand_of(const wls_operation *operation, wls_role role, unsigned half)
{
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (operand->role == role && (operand->use & WLS_SECOND) == half)
            return operand;
    }
    return NULL;
}

/* Each wave's number from its lane 0, for every lane. False if that is not known. */
static bool first_lane(wls_lds_machine *machine, wls_lds_value *value)
{
    wls_lds_values *values = &machine->values;
    if (wls_lds_is_uniform(values, *value))
        return true;
    if (value->spread || running_lanes(machine) != 0)
        return false;
    uint32_t numbers[WLS_MOST_WAVES] = {0}, base = value->base;
    for (unsigned wave = 0; wave < values->waves; wave++)
        numbers[wave] = wls_lds_number(values, *value, wave * values->lanes);
    if (!wls_lds_tabulate_waves(values, numbers, value))
        return false;
    value->base = base;
    return true;
}

/* `half` is WLS_SECOND for the second instruction of a VOPD pair, else 0. */
static void run_vector(wls_lds_machine *machine, const wls_operation *operation, unsigned half,
                       results *made)
{
    unsigned mnemonic = half ? operation->second_mnemonic : operation->mnemonic;
    const vector_row *row = vector_row_of(mnemonic);
    const wls_operand *result = operand_of(operation, WLS_ROLE_DST, half);
    if (!row || !result || !(result->use & WLS_WRITE))
        return;
    wls_lds_values *values = &machine->values;
    wls_lds_value a = read_operand(machine, operand_of(operation, WLS_ROLE_SRC0, half));
    wls_lds_value b = read_operand(machine, operand_of(operation, WLS_ROLE_SRC1, half));
    wls_lds_value c = read_operand(machine, operand_of(operation, WLS_ROLE_SRC2, half));
    if (row->first == WLS_LDS_COUNT_BELOW) {
        c = b;
        b = values->lane;
        b.constant -= mnemonic == WLS_OP_V_MBCNT_HI_U32_B32 ? 32 : 0;
    }
    wls_lds_value value =
        wls_lds_apply(values, row->first, row->reversed ? b : a, row->reversed ? a : b);
    value = wls_lds_apply(values, row->second, value, c);

    unsigned number = result->registers.first;
    if (wls_is_scalar(number)) {
        if (first_lane(machine, &value))
            add_result(made, number, value, 0);
    } else if (number < WLS_LDS_REGISTERS) {
        add_result(made, number, value, running_lanes(machine));
    }
}

/* ---- Scalar instructions ---- */

/* The sources, in 32-bit halves. */
typedef struct scalar_inputs {
    wls_lds_value a[2], b[2], scc;
} scalar_inputs;

static void read_source(wls_lds_machine *machine, const wls_scalar_source *source,
                        wls_lds_value halves[2])
{
    if (source->is_constant) {
        halves[0] = wls_lds_constant((uint32_t)source->constant);
        halves[1] = wls_lds_constant((uint32_t)(source->constant >> 32));
    } else if (source->registers.count) {
        halves[0] = read_scalar(machine, source->registers.first);
        halves[1] = source->registers.count > 1 ? read_scalar(machine, source->registers.first + 1u)
                                                : wls_lds_constant(0);
    } else {
        halves[0] = unknown_operand(machine, source->operand, 0);
        halves[1] = unknown_operand(machine, source->operand, 1);
    }
}

static uint64_t wide_number(const wls_lds_values *values, const wls_lds_value halves[2],
                            unsigned item)
{
    return (uint64_t)wls_lds_number(values, halves[1], item) << 32 |
           wls_lds_number(values, halves[0], item);
}

/* With known sources, any scalar instruction can be folded, once for each wave. */
static void fold_scalar(wls_lds_values *values, const wls_scalar *scalar, const scalar_inputs *in,
                        results *made)
{
    bool alike =
        !(in->a[0].table | in->a[1].table | in->b[0].table | in->b[1].table | in->scc.table);
    uint32_t outputs[3][WLS_MOST_WAVES] = {{0}}; /* the result's halves, and SCC */
    for (unsigned wave = 0; wave < (alike ? 1 : values->waves); wave++) {
        unsigned item = wave * values->lanes;
        bool scc = wls_lds_number(values, in->scc, item) != 0;
        uint64_t result = wls_fold_scalar(scalar, wide_number(values, in->a, item),
                                          wide_number(values, in->b, item), &scc);
        outputs[0][wave] = (uint32_t)result;
        outputs[1][wave] = (uint32_t)(result >> 32);
        outputs[2][wave] = scc;
    }
    bool writes_scc = scalar->scc != WLS_SCC_KEPT && scalar->scc != WLS_SCC_UNSPECIFIED;
    for (unsigned output = 0; output < 3; output++) {
        wls_lds_value value = wls_lds_constant(outputs[output][0]);
        if ((output == 2 ? writes_scc : output < scalar->result.count) &&
            (alike || wls_lds_tabulate_waves(values, outputs[output], &value)))
            add_result(made, output == 2 ? WLS_SCC : scalar->result.first + output, value, 0);
    }
}

static wls_lds_value invert_if(wls_lds_values *values, wls_lds_value value, unsigned wanted)
{
    return wanted ? wls_lds_apply(values, WLS_LDS_XOR, value, wls_lds_constant(UINT32_MAX)) : value;
}

/* For the instructions that treat each half of a 64-bit value alike. */
static bool apply_to_half(wls_lds_values *values, const wls_scalar *scalar, const scalar_inputs *in,
                          unsigned half, wls_lds_value *result)
{
    wls_lds_value a = in->a[half], b = in->b[half];
    switch (scalar->kind) {
    case WLS_SCALAR_MOVE:
        *result = a;
        return true;
    case WLS_SCALAR_SELECT:
        *result = in->scc.constant ? a : b;
        return wls_lds_is_constant(in->scc) || wls_lds_equal(a, b);
    case WLS_SCALAR_AND:
    case WLS_SCALAR_OR:
    case WLS_SCALAR_XOR: {
        wls_lds_operator bitwise = scalar->kind == WLS_SCALAR_AND  ? WLS_LDS_AND
                                   : scalar->kind == WLS_SCALAR_OR ? WLS_LDS_OR
                                                                   : WLS_LDS_XOR;
        *result =
            wls_lds_apply(values, bitwise, invert_if(values, a, scalar->inverts & WLS_INVERTS_A),
                          invert_if(values, b, scalar->inverts & WLS_INVERTS_B));
        *result = invert_if(values, *result, scalar->inverts & WLS_INVERTS_RESULT);
        return true;
    }
    default:
        return false;
    }
}

static bool apply_to_word(wls_lds_values *values, const wls_scalar *scalar, const scalar_inputs *in,
                          wls_lds_value *result)
{
    wls_lds_value a = in->a[0], b = in->b[0];
    wls_lds_operator how;
    switch (scalar->kind) {
    case WLS_SCALAR_SHIFT_ADD:
        a = wls_lds_apply(values, WLS_LDS_SHIFT_LEFT, a, wls_lds_constant(scalar->amount));
        how = WLS_LDS_ADD;
        break;
    case WLS_SCALAR_ADD:
        how = WLS_LDS_ADD;
        break;
    case WLS_SCALAR_SUBTRACT:
        how = WLS_LDS_SUBTRACT;
        break;
    case WLS_SCALAR_MULTIPLY:
        how = WLS_LDS_MULTIPLY;
        break;
    case WLS_SCALAR_SHIFT_LEFT:
        how = WLS_LDS_SHIFT_LEFT;
        break;
    case WLS_SCALAR_SHIFT_RIGHT:
        how = scalar->is_signed ? WLS_LDS_SHIFT_RIGHT_SIGNED : WLS_LDS_SHIFT_RIGHT;
        break;
    case WLS_SCALAR_MINIMUM:
        if (scalar->is_signed)
            return false;
        how = WLS_LDS_MINIMUM;
        break;
    case WLS_SCALAR_EXTRACT:
        if (scalar->is_signed || !wls_lds_is_constant(b) || (b.constant >> 16 & 0x7f) >= 32)
            return false;
        a = wls_lds_apply(values, WLS_LDS_SHIFT_RIGHT, a, wls_lds_constant(b.constant & 31));
        b = wls_lds_constant(b.constant >> 16 & 0x7f);
        how = WLS_LDS_LOW_BITS;
        break;
    default:
        return false;
    }
    *result = wls_lds_apply(values, how, a, b);
    return true;
}

static void run_scalar(wls_lds_machine *machine, const wls_scalar *scalar, results *made)
{
    wls_lds_values *values = &machine->values;
    scalar_inputs in = {0};
    read_source(machine, &scalar->a, in.a);
    read_source(machine, &scalar->b, in.b);
    if (wls_scalar_reads_scc(scalar))
        in.scc = read_scalar(machine, WLS_SCC);
    for (unsigned half = 0; half < scalar->saved.count; half++)
        add_result(made, scalar->saved.first + half, in.b[half], 0);

    if (!(in.a[0].base | in.a[1].base | in.b[0].base | in.b[1].base | in.scc.base)) {
        fold_scalar(values, scalar, &in, made);
        return;
    }
    for (unsigned half = 0; half < scalar->result.count; half++) {
        wls_lds_value value;
        if (apply_to_half(values, scalar, &in, half, &value) ||
            (scalar->bits == 32 && apply_to_word(values, scalar, &in, &value)))
            add_result(made, scalar->result.first + half, value, 0);
    }
}

/* ---- Any instruction ---- */

bool wls_lds_clobbers(const wls_instruction *instruction, unsigned modes)
{
    return instruction->flow == WLS_FLOW_CALL || wls_has(instruction->operation, WLS_IS_RELATIVE) ||
           (modes & WLS_LDS_INDEXED_RESULT);
}

static void forget(wls_lds_machine *machine, unsigned first, unsigned end)
{
    for (unsigned number = first; number < WLS_MIN(end, WLS_LDS_REGISTERS); number++)
        machine->registers[number] = WLS_LDS_UNNAMED;
}

static void write_unknowns(wls_lds_machine *machine, const wls_operand *operand, unsigned modes)
{
    unsigned first = operand->registers.first, end = first + operand->registers.count;
    bool vector = wls_is_vector(first);
    if ((operand->use & WLS_INDEXED) || (vector && (modes & WLS_LDS_INDEXED_RESULT))) {
        forget(machine, first, WLS_MAX(end, vector ? WLS_LDS_REGISTERS : WLS_VCC_HI + 1u));
        return;
    }
    /* Named here and not where it is read, which may be inside a loop. */
    for (unsigned number = first; number < WLS_MIN(end, WLS_LDS_REGISTERS); number++)
        machine->registers[number] =
            (wls_lds_register){unknown(machine, WRITTEN + number, !vector), 0};
}

void wls_lds_run(wls_lds_machine *machine, unsigned modes)
{
    const wls_instruction *instruction = &machine->function->instructions[machine->instruction];
    const wls_operation *operation = instruction->operation;
    results made = {0};
    wls_scalar scalar;
    if (can_run_vector(operation)) {
        if (!(modes & WLS_LDS_MODES)) {
            run_vector(machine, operation, 0, &made);
            run_vector(machine, operation, WLS_SECOND, &made);
        }
    } else if (wls_decode_scalar(operation, &scalar) && scalar.kind != WLS_SCALAR_GET_PC) {
        run_scalar(machine, &scalar, &made);
    }

    for (unsigned i = 0; i < operation->operand_count; i++)
        if (operation->operands[i].use & WLS_WRITE)
            write_unknowns(machine, &operation->operands[i], modes);
    for (unsigned i = 0; i < made.count; i++)
        machine->registers[made.numbers[i]] = made.values[i];
    if (instruction->flow == WLS_FLOW_CALL) { /* a callee leaves EXEC as it was */
        forget(machine, 0, WLS_EXEC_LO);
        forget(machine, WLS_EXEC_HI + 1, WLS_LDS_REGISTERS);
    }
}
