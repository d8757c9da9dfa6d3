/* One pass over the blocks in reverse post-order, which puts the scalar code in SSA form.
 *
 * A slot gets a merge where its predecessors disagree, and at the head of a loop that writes it.
 * So wherever a term is in a register, every path there has passed the term's birth, and has made
 * none of its parts anew since. */
#include "values/conditions.h"

#include "base/bits.h"
#include "ir/loops.h"
#include "values/scalar.h"

enum {
    MOST_TERMS = 1 << 19
};

static const wls_range zero_or_one = {1, {{0, 1}}, ~UINT32_C(1), 0};
static const wls_range not_zero = {1, {{1, UINT32_MAX}}, 0, 0};

typedef struct slot_set {
    uint64_t bits[WLS_WORDS_FOR(WLS_SLOT_COUNT)];
} slot_set;

/* A VGPR whose running lanes were set to 1 or 0 by a mask, earlier in the block. */
typedef struct lane_flags {
    wls_registers vgpr; /* none if there is no such VGPR */
    wls_term *mask, *exec;
} lane_flags;

typedef struct namer {
    const wls_cfg *cfg;
    wls_conditions *conditions;
    wls_terms *terms;
    wls_loops loops;
    slot_set *written;     /* by each loop */
    uint32_t slot_count;   /* the places are left out where no jump needs them */
    unsigned mask_size;    /* registers in a lane mask */
    bool has_vector_modes; /* that make vector instructions not do what they say */
    lane_flags flags;
    wls_term **state;
    uint32_t birth;
} namer;

/* Terms */

static wls_term *constant(namer *names, uint32_t value)
{
    return wls_constant_term(names->terms, value);
}

static wls_term *binary(namer *names, wls_term_kind kind, wls_term *a, wls_term *b)
{
    return wls_binary_term(names->terms, kind, a, b);
}

static wls_term *opaque(namer *names, const wls_range *range)
{
    return wls_new_leaf(names->terms, (wls_term_form){.kind = WLS_TERM_OPAQUE}, names->birth,
                        range);
}

static wls_term *is_zero(namer *names, wls_term *a)
{
    return wls_within_term(names->terms, a, 0, 0);
}

static wls_term *is_not_zero(namer *names, wls_term *a)
{
    return wls_within_term(names->terms, a, 1, UINT32_MAX);
}

static wls_term *choose(namer *names, wls_term *condition, wls_term *a, wls_term *b)
{
    return wls_make_term(names->terms, (wls_term_form){{a, b, condition}, .kind = WLS_TERM_SELECT});
}

static wls_term *subtract(namer *names, wls_term *a, wls_term *b)
{
    wls_term *sum = binary(names, WLS_TERM_ADD, a, wls_inverted_term(names->terms, b));
    return binary(names, WLS_TERM_ADD, sum, constant(names, 1));
}

static wls_term *shift_right(namer *names, wls_term *a, uint32_t count)
{
    return wls_make_term(names->terms, (wls_term_form){{a}, WLS_TERM_SHIFT_RIGHT, .low = count});
}

static wls_term *is_less(namer *names, wls_term *a, wls_term *b, bool is_signed)
{
    uint32_t least = is_signed ? WLS_SIGN_BIT : 0, greatest = least - 1;
    if (wls_is_constant_term(b))
        return b->form.low == least ? constant(names, 0)
                                    : wls_within_term(names->terms, a, least, b->form.low - 1);
    if (wls_is_constant_term(a))
        return a->form.low == greatest
                   ? constant(names, 0)
                   : wls_within_term(names->terms, b, a->form.low + 1, greatest);
    wls_term *order = binary(names, is_signed ? WLS_TERM_SIGNED_ORDER : WLS_TERM_ORDER, a, b);
    return wls_within_term(names->terms, order, WLS_BELOW, WLS_BELOW);
}

static wls_term *is_equal(namer *names, wls_term *a, wls_term *b)
{
    if (wls_is_constant_term(b))
        return wls_within_term(names->terms, a, b->form.low, b->form.low);
    if (wls_is_constant_term(a))
        return wls_within_term(names->terms, b, a->form.low, a->form.low);
    if (a->form.is_wide)
        return is_zero(names, binary(names, WLS_TERM_XOR, a, b));
    return wls_within_term(names->terms, binary(names, WLS_TERM_ORDER, a, b), WLS_SAME, WLS_SAME);
}

/* Registers */

static wls_term *read_slot(namer *names, unsigned number)
{
    return number <= WLS_SCC ? names->state[number] : opaque(names, &wls_any_value);
}

static wls_term *read_registers(namer *names, wls_registers registers)
{
    wls_term *low = read_slot(names, registers.first);
    return registers.count == 2
               ? binary(names, WLS_TERM_PAIR, low, read_slot(names, registers.first + 1u))
               : low;
}

static wls_term *read_half(namer *names, const wls_scalar_source *source, unsigned half)
{
    if (source->is_constant)
        return constant(names, (uint32_t)(source->constant >> (32 * half)));
    return half < source->registers.count ? read_slot(names, source->registers.first + half)
                                          : opaque(names, &wls_any_value);
}

static wls_term *read_source(namer *names, const wls_scalar_source *source, bool is_wide)
{
    wls_term *low = read_half(names, source, 0);
    return is_wide ? binary(names, WLS_TERM_PAIR, low, read_half(names, source, 1)) : low;
}

static unsigned place_slot(unsigned number)
{
    return number < WLS_VCC_LO && number % 2 == 0 ? WLS_SLOT_PLACES + number / 2 : WLS_NONE;
}

static void write_slot(namer *names, unsigned number, wls_term *term)
{
    if (number <= WLS_SCC)
        names->state[number] = term;
    if (place_slot(number) < names->slot_count)
        names->state[place_slot(number)] = names->terms->anything;
}

/* A write to half of VCC leaves VCCZ stale on GCN (LLVM's partialVCCWritesUpdateVCCZ). */
static void finish_write(namer *names, wls_registers written)
{
    wls_registers vcc = {WLS_VCC_LO, (uint16_t)names->mask_size};
    unsigned shared = wls_registers_shared(written, vcc).count;
    if (shared)
        names->state[WLS_SLOT_VCCNZ] = shared == vcc.count
                                           ? is_not_zero(names, read_registers(names, vcc))
                                           : opaque(names, &zero_or_one);
}

static void write_registers(namer *names, wls_registers registers, wls_term *term)
{
    for (unsigned i = 0; i < registers.count; i++)
        write_slot(
            names, registers.first + i,
            term->form.is_wide
                ? wls_make_term(names->terms, (wls_term_form){{term}, WLS_TERM_HALF, .low = i})
                : term);
    finish_write(names, registers);
}

static void forget(namer *names, wls_registers registers)
{
    for (unsigned number = registers.first; wls_registers_hold(registers, number); number++)
        write_slot(names, number, opaque(names, number == WLS_SCC ? &zero_or_one : &wls_any_value));
    finish_write(names, registers);
}

/* The scalar registers that the operand may write. */
static wls_registers written_by(const wls_operand *operand)
{
    if (!(operand->use & WLS_WRITE) || !wls_is_scalar(operand->registers.first))
        return (wls_registers){0};
    return operand->use & WLS_INDEXED ? (wls_registers){0, WLS_SCC} : operand->registers;
}

/* Another function or a trap handler may write any register. So may the launch of the wave, where
 * a jump from an instruction that is none stands for a kernel's second entry. */
static bool runs_other_code(const wls_function *function, uint32_t index)
{
    const wls_instruction *instruction = &function->instructions[index];
    if (wls_has(instruction->operation, WLS_IS_CALL | WLS_IS_JUMP))
        return instruction->flow != WLS_FLOW_LOCAL;
    return instruction->operation->mnemonic == WLS_OP_S_TRAP ||
           (function->jump_count && function->jumps[0].from == index);
}

/* Scalar instructions */

/* With a constant B. NULL where there is no simpler form. */
static wls_term *compute_with_constant(namer *names, const wls_scalar *scalar, wls_term *a,
                                       uint32_t b)
{
    wls_term *bit = constant(names, UINT32_C(1) << (b & 31));
    uint32_t width = b >> 16 & 0x7f;
    switch (scalar->kind) {
    case WLS_SCALAR_SHIFT_LEFT:
        return binary(names, WLS_TERM_MULTIPLY, a, bit);
    case WLS_SCALAR_SHIFT_RIGHT:
        if (!scalar->is_signed)
            return shift_right(names, a, b & 31);
        /* Bias to unsigned, shift, and take the shifted bias off. */
        a = shift_right(names, binary(names, WLS_TERM_ADD, a, constant(names, WLS_SIGN_BIT)),
                        b & 31);
        return binary(names, WLS_TERM_ADD, a, constant(names, -(WLS_SIGN_BIT >> (b & 31))));
    case WLS_SCALAR_EXTRACT:
        if (scalar->is_signed || width >= 32)
            return NULL;
        return binary(names, WLS_TERM_AND, shift_right(names, a, b & 31),
                      constant(names, (UINT32_C(1) << width) - 1));
    case WLS_SCALAR_SET_BIT:
        return scalar->amount ? binary(names, WLS_TERM_OR, a, bit)
                              : binary(names, WLS_TERM_AND, a, constant(names, ~bit->form.low));
    case WLS_SCALAR_TEST_BIT:
        a = binary(names, WLS_TERM_AND, a, bit);
        return scalar->amount ? is_not_zero(names, a) : is_zero(names, a);
    default:
        return NULL;
    }
}

/* Each is the unsigned minimum, once the values are put in the right order. */
static wls_term *compute_extreme(namer *names, const wls_scalar *scalar, wls_term *a, wls_term *b)
{
    wls_term *bias = constant(names, scalar->is_signed ? WLS_SIGN_BIT : 0);
    wls_term *flip = constant(names, scalar->kind == WLS_SCALAR_MAXIMUM ? UINT32_MAX : 0);
    a = binary(names, WLS_TERM_XOR, binary(names, WLS_TERM_ADD, a, bias), flip);
    b = binary(names, WLS_TERM_XOR, binary(names, WLS_TERM_ADD, b, bias), flip);
    wls_term *least = binary(names, WLS_TERM_MINIMUM, a, b);
    return binary(names, WLS_TERM_ADD, binary(names, WLS_TERM_XOR, least, flip), bias);
}

static wls_term *compute_narrow(namer *names, const wls_scalar *scalar, wls_term *a, wls_term *b)
{
    wls_term *scc = names->state[WLS_SCC];
    switch (scalar->kind) {
    case WLS_SCALAR_ADD:
        return binary(names, WLS_TERM_ADD, a, b);
    case WLS_SCALAR_SUBTRACT:
        return subtract(names, a, b);
    case WLS_SCALAR_ADD_CARRY:
        return binary(names, WLS_TERM_ADD, binary(names, WLS_TERM_ADD, a, scc), b);
    case WLS_SCALAR_SUBTRACT_BORROW:
        return subtract(names, subtract(names, a, scc), b);
    case WLS_SCALAR_SHIFT_ADD:
        a = binary(names, WLS_TERM_MULTIPLY, a, constant(names, UINT32_C(1) << scalar->amount));
        return binary(names, WLS_TERM_ADD, a, b);
    case WLS_SCALAR_MULTIPLY:
        return binary(names, WLS_TERM_MULTIPLY, a, b);
    case WLS_SCALAR_MINIMUM:
    case WLS_SCALAR_MAXIMUM:
        return compute_extreme(names, scalar, a, b);
    case WLS_SCALAR_LESS:
        return is_less(names, a, b, scalar->is_signed);
    case WLS_SCALAR_GREATER:
        return is_less(names, b, a, scalar->is_signed);
    case WLS_SCALAR_LESS_EQUAL:
        return is_zero(names, is_less(names, b, a, scalar->is_signed));
    case WLS_SCALAR_GREATER_EQUAL:
        return is_zero(names, is_less(names, a, b, scalar->is_signed));
    default:
        break;
    }
    if (wls_is_constant_term(a) && wls_is_constant_term(b)) {
        bool unused = false;
        return constant(names,
                        (uint32_t)wls_fold_scalar(scalar, a->form.low, b->form.low, &unused));
    }
    wls_term *result =
        wls_is_constant_term(b) ? compute_with_constant(names, scalar, a, b->form.low) : NULL;
    if (result || scalar->kind == WLS_SCALAR_TEST_BIT)
        return result;
    uint32_t identity =
        scalar->kind | (uint32_t)scalar->amount << 8 | (uint32_t)scalar->is_signed << 16;
    return wls_make_term(names->terms, (wls_term_form){{a, b}, WLS_TERM_FUNCTION, .low = identity});
}

static wls_term *compute_bitwise(namer *names, const wls_scalar *scalar, wls_term_kind kind,
                                 wls_term *a, wls_term *b)
{
    wls_terms *terms = names->terms;
    wls_term *result =
        binary(names, kind, scalar->inverts & WLS_INVERTS_A ? wls_inverted_term(terms, a) : a,
               scalar->inverts & WLS_INVERTS_B ? wls_inverted_term(terms, b) : b);
    return scalar->inverts & WLS_INVERTS_RESULT ? wls_inverted_term(terms, result) : result;
}

/* The result, or a test's outcome; NULL if it is not modelled. */
static wls_term *compute(namer *names, const wls_scalar *scalar, wls_term *a, wls_term *b)
{
    switch (scalar->kind) {
    case WLS_SCALAR_GET_PC:
        return NULL;
    case WLS_SCALAR_MOVE:
        return a;
    case WLS_SCALAR_SELECT:
        return choose(names, names->state[WLS_SCC], a, b);
    case WLS_SCALAR_AND:
        return compute_bitwise(names, scalar, WLS_TERM_AND, a, b);
    case WLS_SCALAR_OR:
        return compute_bitwise(names, scalar, WLS_TERM_OR, a, b);
    case WLS_SCALAR_XOR:
        return compute_bitwise(names, scalar, WLS_TERM_XOR, a, b);
    case WLS_SCALAR_EQUAL:
        return is_equal(names, a, b);
    case WLS_SCALAR_UNEQUAL:
        return is_zero(names, is_equal(names, a, b));
    default:
        return scalar->bits == 32 ? compute_narrow(names, scalar, a, b) : NULL;
    }
}

static wls_term *compute_scc(namer *names, const wls_scalar *scalar, wls_term *a, wls_term *b,
                             wls_term *result)
{
    if (scalar->scc == WLS_SCC_KEPT)
        return names->state[WLS_SCC];
    if (result && scalar->scc == WLS_SCC_COMPARISON)
        return result;
    if (result && scalar->scc == WLS_SCC_NONZERO)
        return is_not_zero(names, result);
    if (scalar->scc == WLS_SCC_CARRY && scalar->kind == WLS_SCALAR_SUBTRACT)
        return is_less(names, a, b, false);
    if (scalar->scc == WLS_SCC_CARRY && scalar->kind == WLS_SCALAR_ADD)
        return wls_is_constant_term(a)
                   ? is_less(names, wls_inverted_term(names->terms, a), b, false)
                   : is_less(names, wls_inverted_term(names->terms, b), a, false);
    return opaque(names, &zero_or_one);
}

/* Places. They are kept apart from the registers' values, which depend on where the code is
 * loaded. jumps.c has shown that a local jump's register was made by just these steps. */

static wls_term *place_of(namer *names, uint32_t instruction)
{
    const wls_function *function = names->cfg->function;
    if (instruction >= function->instruction_count)
        return names->terms->anything;
    return constant(names, wls_place_of(function, instruction));
}

static wls_term *place_in(const namer *names, wls_registers registers)
{
    unsigned slot = registers.count ? place_slot(registers.first) : WLS_NONE;
    return slot < names->slot_count ? names->state[slot] : names->terms->anything;
}

static void set_place(namer *names, wls_registers registers, wls_term *place)
{
    if (registers.count && place_slot(registers.first) < names->slot_count)
        names->state[place_slot(registers.first)] = place;
}

static wls_term *compute_place(namer *names, const wls_scalar *scalar, uint32_t instruction)
{
    wls_term *a = place_in(names, scalar->a.registers);
    switch (names->slot_count > WLS_SLOT_PLACES ? scalar->kind : WLS_SCALAR_UNKNOWN) {
    case WLS_SCALAR_GET_PC:
        return place_of(names, instruction + 1);
    case WLS_SCALAR_MOVE:
        return a;
    case WLS_SCALAR_SELECT:
        return choose(names, names->state[WLS_SCC], a, place_in(names, scalar->b.registers));
    case WLS_SCALAR_ADD:
    case WLS_SCALAR_SUBTRACT:
        if (names->cfg->function->instructions[0].address == WLS_NO_ADDRESS)
            return names->terms->anything;
        return compute_narrow(names, scalar, a, read_half(names, &scalar->b, 0));
    default:
        return names->terms->anything;
    }
}

static void apply_scalar(namer *names, const wls_scalar *scalar, uint32_t instruction)
{
    wls_term *a = read_source(names, &scalar->a, scalar->bits == 64);
    wls_term *b = read_source(names, &scalar->b, scalar->bits == 64);
    wls_term *place = compute_place(names, scalar, instruction);
    wls_term *result = compute(names, scalar, a, b);
    names->state[WLS_SCC] = compute_scc(names, scalar, a, b, result);
    write_registers(names, scalar->saved, b);
    if (result)
        write_registers(names, scalar->result, result);
    else
        forget(names, scalar->result);
    set_place(names, scalar->result, place);
}

/* Vector instructions */

static wls_term *read_exec(namer *names)
{
    return read_registers(names, (wls_registers){WLS_EXEC_LO, (uint16_t)names->mask_size});
}

static wls_term *mask_if(namer *names, wls_term *condition)
{
    wls_term *none = constant(names, 0);
    if (names->mask_size == 2)
        none = binary(names, WLS_TERM_PAIR, none, none);
    return choose(names, condition, wls_inverted_term(names->terms, none), none);
}

/* The lanes that would pass if they ran; NULL unless each tests the same values, or its flag. */
static wls_term *passing_lanes(namer *names, const wls_scalar *test)
{
    if (wls_is_vector(test->a.registers.first))
        return NULL;
    wls_term *a = read_half(names, &test->a, 0);
    if (!wls_is_vector(test->b.registers.first))
        return mask_if(names, compute(names, test, a, read_half(names, &test->b, 0)));
    if (!wls_registers_overlap(names->flags.vgpr, test->b.registers) ||
        names->flags.exec != read_exec(names))
        return NULL;
    wls_term *set = names->flags.mask, *clear = wls_inverted_term(names->terms, set);
    set = binary(names, WLS_TERM_AND, set,
                 mask_if(names, compute(names, test, a, constant(names, 1))));
    clear = binary(names, WLS_TERM_AND, clear,
                   mask_if(names, compute(names, test, a, constant(names, 0))));
    return binary(names, WLS_TERM_OR, set, clear);
}

static bool is_constant_operand(const wls_operand *operand, int32_t value)
{
    return operand->kind == WLS_OPERAND_CONSTANT && operand->value == value &&
           !(operand->use & WLS_ALTERED);
}

/* LLVM inverts a mask by turning it into flags with v_cndmask, and comparing those. */
static void note_flags(namer *names, const wls_operation *operation)
{
    if (wls_has(operation, WLS_IS_RELATIVE) ||
        wls_find_use(operation, WLS_WRITE, names->flags.vgpr))
        names->flags.vgpr = (wls_registers){0};
    if (operation->mnemonic != WLS_OP_V_CNDMASK_B32 ||
        wls_has(operation, WLS_IS_DPP | WLS_IS_SDWA) || operation->encoding == WLS_VOPD ||
        !is_constant_operand(wls_find_operand(operation, WLS_ROLE_SRC0), 0) ||
        !is_constant_operand(wls_find_operand(operation, WLS_ROLE_SRC1), 1))
        return;
    const wls_operand *mask = wls_find_operand(operation, WLS_ROLE_MASK);
    if (mask && mask->kind == WLS_OPERAND_REGISTERS && mask->registers.count == names->mask_size)
        names->flags = (lane_flags){operation->operands[0].registers,
                                    read_registers(names, mask->registers), read_exec(names)};
}

static bool apply_lane_test(namer *names, const wls_operation *operation)
{
    wls_scalar test;
    if (names->has_vector_modes || !wls_decode_lane_test(operation, &test))
        return false;
    wls_term *passing = passing_lanes(names, &test);
    if (passing)
        write_registers(names, test.result, binary(names, WLS_TERM_AND, read_exec(names), passing));
    return passing != NULL;
}

static bool has_vector_modes(const wls_function *function)
{
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        uint16_t mnemonic = wls_operation_at(function, i)->mnemonic;
        if (mnemonic == WLS_OP_S_SETVSKIP || mnemonic == WLS_OP_S_SET_GPR_IDX_ON)
            return true;
    }
    return false;
}

static void apply(namer *names, uint32_t index)
{
    const wls_operation *operation = wls_operation_at(names->cfg->function, index);
    wls_scalar scalar;
    if (wls_decode_scalar(operation, &scalar)) {
        apply_scalar(names, &scalar, index);
        return;
    }
    if (apply_lane_test(names, operation))
        return;
    note_flags(names, operation);
    for (unsigned i = 0; i < operation->operand_count; i++)
        if (written_by(&operation->operands[i]).count)
            forget(names, written_by(&operation->operands[i]));
    if (runs_other_code(names->cfg->function, index))
        forget(names, (wls_registers){0, WLS_SCC + 1});
    else if (wls_has(operation, WLS_IS_CALL))
        set_place(names, written_by(&operation->operands[0]), place_of(names, index + 1));
}

/* Edges */

/* What makes the branch be taken, or NULL. */
static wls_term *branch_condition(namer *names, const wls_operation *branch)
{
    switch (branch->mnemonic) {
    case WLS_OP_S_CBRANCH_SCC0:
        return is_zero(names, names->state[WLS_SCC]);
    case WLS_OP_S_CBRANCH_SCC1:
        return is_not_zero(names, names->state[WLS_SCC]);
    case WLS_OP_S_CBRANCH_VCCZ:
        return is_zero(names, names->state[WLS_SLOT_VCCNZ]);
    case WLS_OP_S_CBRANCH_VCCNZ:
        return is_not_zero(names, names->state[WLS_SLOT_VCCNZ]);
    case WLS_OP_S_CBRANCH_EXECZ:
        return is_zero(names, read_exec(names));
    case WLS_OP_S_CBRANCH_EXECNZ:
        return is_not_zero(names, read_exec(names));
    default:
        return NULL;
    }
}

/* Called before the block's last instruction is applied, as a call may overwrite its target. */
static void name_edges(namer *names, uint32_t index)
{
    const wls_cfg *cfg = names->cfg;
    const wls_block *block = &cfg->blocks[index];
    const wls_operation *last = wls_operation_at(cfg->function, block->end - 1);
    wls_term *taken = branch_condition(names, last), *place = names->terms->anything;
    if (block->edge_count > 1 && wls_has(last, WLS_IS_CALL | WLS_IS_JUMP) &&
        last->mnemonic != WLS_OP_S_ADD_PC_I64)
        place = place_in(names, last->operands[wls_has(last, WLS_IS_CALL)].registers);
    if (place != names->terms->anything)
        names->conditions->jumps_to[index] = place;
    for (uint32_t i = block->first_edge; i < block->first_edge + block->edge_count; i++) {
        const wls_edge *edge = &cfg->edges[i];
        if (taken)
            names->conditions->of_edge[i] =
                edge->kind == WLS_EDGE_TAKEN ? taken : is_zero(names, taken);
        else if (place != names->terms->anything)
            names->conditions->of_edge[i] =
                is_equal(names, place, place_of(names, cfg->blocks[edge->to].first));
    }
}

/* Blocks */

static void add_written(slot_set *set, wls_registers registers)
{
    for (unsigned number = registers.first; wls_registers_hold(registers, number); number++) {
        if (number <= WLS_SCC)
            wls_set_bit(set->bits, number);
        if (number == WLS_VCC_LO || number == WLS_VCC_HI)
            wls_set_bit(set->bits, WLS_SLOT_VCCNZ);
        if (place_slot(number) != WLS_NONE)
            wls_set_bit(set->bits, place_slot(number));
    }
}

static void add_block_writes(slot_set *set, const wls_cfg *cfg, const wls_block *block)
{
    for (uint32_t at = block->first; at < block->end; at++) {
        const wls_instruction *instruction = &cfg->function->instructions[at];
        for (unsigned i = 0; i < instruction->operation->operand_count; i++)
            add_written(set, written_by(&instruction->operation->operands[i]));
        if (runs_other_code(cfg->function, at))
            add_written(set, (wls_registers){0, WLS_SCC + 1});
    }
}

static void find_loop_writes(namer *names, const uint64_t *wanted, wls_arena *arena)
{
    const wls_cfg *cfg = names->cfg;
    wls_find_loops(cfg, arena, arena, &names->loops);
    names->written = WLS_NEW_ARRAY(arena, slot_set, names->loops.count);
    for (uint32_t block = 0; block < cfg->block_count; block++)
        if (wls_has_bit(wanted, block) && names->loops.innermost[block] != WLS_NONE)
            add_block_writes(&names->written[names->loops.innermost[block]], cfg,
                             &cfg->blocks[block]);
    for (uint32_t loop = names->loops.count; loop-- > 0;) {
        uint32_t parent = names->loops.loops[loop].parent;
        for (size_t i = 0; parent != WLS_NONE && i < WLS_WORDS_FOR(WLS_SLOT_COUNT); i++)
            names->written[parent].bits[i] |= names->written[loop].bits[i];
    }
}

/* The slots that may come round changed along an edge from a block that is not named yet. A loop
 * with several entries can bring round anything that came in by another. */
static slot_set changed_along(const namer *names, const wls_edge *edge)
{
    if (wls_is_back_edge(&names->loops, edge) &&
        !names->loops.loops[names->loops.innermost[edge->to]].irreducible)
        return names->written[names->loops.innermost[edge->to]];
    slot_set all;
    memset(&all, 0xff, sizeof all);
    return all;
}

/* `first` is the state to start from if no predecessor has been named. */
static void enter_block(namer *names, uint32_t block, wls_term **first)
{
    const wls_cfg *cfg = names->cfg;
    slot_set merged = {0};
    for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++) {
        const wls_edge *edge = wls_incoming(cfg, block, i);
        wls_term **before = names->conditions->at_end[edge->from];
        if (!before) {
            slot_set changed = changed_along(names, edge);
            for (size_t word = 0; word < WLS_COUNT_OF(merged.bits); word++)
                merged.bits[word] |= changed.bits[word];
        } else if (!first) {
            first = before;
        } else {
            for (uint32_t slot = 0; slot < names->slot_count; slot++)
                if (before[slot] != first[slot])
                    wls_set_bit(merged.bits, slot);
        }
    }
    uint32_t birth = wls_birth_at_top(cfg->blocks[block].rank);
    names->state = WLS_COPY(names->terms->arena, wls_term *, first, names->slot_count);
    for (uint32_t slot = 0; slot < names->slot_count; slot++)
        if (wls_has_bit(merged.bits, slot))
            names->state[slot] = wls_new_leaf(
                names->terms, (wls_term_form){.kind = WLS_TERM_MERGE, .low = slot}, birth,
                slot == WLS_SCC || slot == WLS_SLOT_VCCNZ ? &zero_or_one : &wls_any_value);
    names->birth = birth + 1;
    names->flags = (lane_flags){0};
}

/* A kernel's wave is launched with at least one lane running. */
static wls_term **entry_state(namer *names)
{
    names->state = WLS_NEW_RAW(names->terms->arena, wls_term *, WLS_SLOT_COUNT);
    forget(names, (wls_registers){0, WLS_SCC + 1});
    if (!names->cfg->function->callable) {
        wls_term_form mask = {.kind = WLS_TERM_OPAQUE, .is_wide = names->mask_size == 2};
        write_registers(names, (wls_registers){WLS_EXEC_LO, (uint16_t)names->mask_size},
                        wls_new_leaf(names->terms, mask, 0, &not_zero));
    }
    return names->state;
}

bool wls_find_conditions(const wls_cfg *cfg, const uint64_t *wanted, wls_arena *arena,
                         wls_conditions *conditions)
{
    conditions->at_end = WLS_NEW_ARRAY(arena, wls_term **, cfg->block_count);
    conditions->of_edge = WLS_NEW_ARRAY(arena, wls_term *, cfg->edge_count);
    conditions->jumps_to = WLS_NEW_ARRAY(arena, wls_term *, cfg->block_count);
    wls_start_terms(&conditions->terms, arena);
    namer names = {.cfg = cfg,
                   .conditions = conditions,
                   .terms = &conditions->terms,
                   .slot_count = cfg->function->jump_count > 1 ? WLS_SLOT_COUNT : WLS_SLOT_PLACES,
                   .has_vector_modes = has_vector_modes(cfg->function),
                   .mask_size = cfg->function->target.wave_size / 32u};
    find_loop_writes(&names, wanted, arena);
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++) {
        uint32_t block = cfg->order[rank], last = cfg->blocks[block].end - 1;
        if (!wls_has_bit(wanted, block))
            continue;
        enter_block(&names, block, rank == 0 ? entry_state(&names) : NULL);
        for (uint32_t at = cfg->blocks[block].first; at <= last; at++) {
            if (names.terms->all.count > MOST_TERMS)
                return false;
            if (at == last)
                name_edges(&names, block);
            apply(&names, at);
        }
        conditions->at_end[block] = names.state;
    }
    return true;
}

static wls_term *substitute(wls_terms *terms, wls_term *term, uint32_t birth, wls_term **state,
                            unsigned depth)
{
    if (term->birth < birth)
        return term;
    if (term->form.kind == WLS_TERM_MERGE)
        return state[term->form.low];
    if (depth == 0)
        return terms->anything;
    wls_term_form form = term->form;
    for (unsigned i = 0; i < WLS_TERM_OPERANDS && form.operands[i]; i++)
        form.operands[i] = substitute(terms, form.operands[i], birth, state, depth - 1);
    return wls_make_term(terms, form);
}

wls_term *wls_term_before_edge(wls_conditions *conditions, const wls_edge *edge, wls_term *term)
{
    return substitute(&conditions->terms, term, term->birth, conditions->at_end[edge->from],
                      WLS_TERM_DEPTH / 2);
}
