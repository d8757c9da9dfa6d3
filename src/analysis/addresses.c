#include "analysis/addresses.h"

#include "analysis/effects.h"
#include "analysis/lowering.h"
#include "isa/expression.h"

#include <stdlib.h>

enum {
    MOST_ATOMS = 4096, /* a subroutine's return address has one for each call */
    MOST_CONSTANTS = 16,
    USUAL_SIZE = 4,  /* of an instruction with no literal; its literal starts this far in */
    UNKNOWN_SET = 0, /* the first sets hold one valueless atom each, in the order of the kinds */
    LOST_SET = WLS_ATOM_LOST,
    HIGH_SET = WLS_ATOM_HIGH,
};

static int compare_atoms(const void *left, const void *right)
{
    const wls_atom *a = left, *b = right;
    return a->kind != b->kind ? WLS_ORDER(a->kind, b->kind) : WLS_ORDER(a->value, b->value);
}

static bool is_number(wls_atom atom)
{
    return atom.kind == WLS_ATOM_CONSTANT || atom.kind == WLS_ATOM_DISTANCE;
}

/* Whether it may be an address within the function. */
static bool is_local(wls_atom atom)
{
    return atom.kind == WLS_ATOM_CODE || atom.kind == WLS_ATOM_LOST ||
           atom.kind == WLS_ATOM_UNSIZED;
}

static bool holds_local(wls_atom_set set)
{
    return is_local(set.atoms[0]) || is_local(set.atoms[set.count - 1]);
}

static uint32_t intern(wls_addresses *addresses, const wls_atom *atoms, uint32_t count)
{
    wls_text key = {(const char *)atoms, count * sizeof *atoms};
    uint32_t index = wls_map_get(&addresses->set_indices, key);
    addresses->work += count;
    if (index != WLS_NONE)
        return index;
    wls_atom_set set = {WLS_COPY(addresses->arena, wls_atom, atoms, count), count};
    key.data = (const char *)set.atoms;
    WLS_PUSH(addresses->arena, &addresses->sets, set);
    return *wls_map_at(addresses->arena, &addresses->set_indices, key) = addresses->sets.count - 1;
}

static uint32_t single(wls_addresses *addresses, wls_atom_kind kind, uint32_t value)
{
    return intern(addresses, &(wls_atom){kind, value}, 1);
}

/* Makes a set of the sorted atoms in `gathered`. Unlike things do not stay apart, which bounds how
 * often a set can grow. */
static uint32_t make_set(wls_addresses *addresses, uint32_t count)
{
    wls_atom *atoms = addresses->gathered;
    uint32_t kept = 0, local = 0, numbers = 0, outside = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (kept && compare_atoms(&atoms[kept - 1], &atoms[i]) == 0)
            continue;
        atoms[kept++] = atoms[i];
        local += is_local(atoms[i]);
        numbers += is_number(atoms[i]);
        outside += wls_is_outside(atoms[i]);
    }
    if (kept == 1 || ((atoms[0].kind == WLS_ATOM_CODE || outside == kept) && kept <= MOST_ATOMS) ||
        (numbers == kept && kept <= MOST_CONSTANTS))
        return intern(addresses, atoms, kept);
    return local ? LOST_SET : UNKNOWN_SET;
}

static uint32_t unite(wls_addresses *addresses, uint32_t left, uint32_t right)
{
    if (left == right)
        return left;
    wls_atom_set a = addresses->sets.items[left], b = addresses->sets.items[right];
    uint32_t i = 0, j = 0, count = 0;
    while (i < a.count || j < b.count) {
        bool from_a = j == b.count || (i < a.count && compare_atoms(&a.atoms[i], &b.atoms[j]) < 0);
        addresses->gathered[count++] = from_a ? a.atoms[i++] : b.atoms[j++];
    }
    return make_set(addresses, count);
}

bool wls_join_addresses(wls_addresses *addresses, uint32_t *into, const uint32_t *from)
{
    enum {
        RUN = 4
    };
    bool changed = false;
    for (uint32_t slot = 0, count = wls_address_slots(addresses); slot < count; slot++) {
        /* Most are equal, and one test passes over several. */
        while (count - slot > RUN && memcmp(into + slot, from + slot, RUN * sizeof *into) == 0)
            slot += RUN;
        if (into[slot] == from[slot])
            continue;
        uint32_t united = unite(addresses, into[slot], from[slot]);
        changed |= united != into[slot];
        into[slot] = united;
    }
    addresses->work += wls_address_slots(addresses) / 8;
    return changed;
}

bool wls_hold_same_code(wls_addresses *addresses, const uint32_t *a, const uint32_t *b)
{
    addresses->work += WLS_ADDRESS_REGISTERS / 8;
    for (unsigned number = 0; number < WLS_ADDRESS_REGISTERS; number++)
        if (a[number] != b[number] &&
            (wls_atoms_are(wls_atoms_in(addresses, a, number), WLS_ATOM_CODE) ||
             wls_atoms_are(wls_atoms_in(addresses, b, number), WLS_ATOM_CODE)))
            return false;
    return true;
}

/* Layout */

static bool has_addresses(const wls_function *function)
{
    return function->instructions[0].address != WLS_NO_ADDRESS;
}

static uint32_t size_of(const wls_instruction *instruction)
{
    if (instruction->size)
        return instruction->size;
    return instruction->operation->size ? instruction->operation->size : USUAL_SIZE;
}

/* Text gives no addresses. Made-up ones do as well for the distance between two labels. */
static uint32_t offset_of(wls_addresses *addresses, uint32_t instruction)
{
    const wls_function *function = addresses->function;
    if (!addresses->offsets) {
        uint32_t *offsets =
            WLS_NEW_ARRAY(addresses->arena, uint32_t, (size_t)function->instruction_count + 1);
        for (uint32_t i = 0; i < function->instruction_count; i++) {
            const wls_instruction *at = &function->instructions[i];
            if (has_addresses(function))
                offsets[i] = (uint32_t)(at->address - function->instructions[0].address);
            offsets[i + 1] = offsets[i] + size_of(at);
        }
        addresses->offsets = offsets;
    }
    return addresses->offsets[instruction];
}

/* The last instruction that starts at or before an offset. */
static uint32_t instruction_before(const wls_addresses *addresses, uint32_t offset)
{
    uint32_t low = 0, high = addresses->function->instruction_count - 1;
    while (low < high) {
        uint32_t middle = high - (high - low) / 2;
        if (addresses->offsets[middle] <= offset)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

uint32_t wls_instruction_of_atom(const wls_addresses *addresses, wls_atom atom)
{
    uint32_t count = addresses->function->instruction_count;
    uint32_t found = instruction_before(addresses, atom.value);
    return addresses->offsets[found] == atom.value   ? found
           : addresses->offsets[count] == atom.value ? count
                                                     : WLS_NONE;
}

/* Functions that have been joined may have others between them. */
static wls_atom atom_at(const wls_addresses *addresses, uint32_t offset)
{
    uint32_t before = instruction_before(addresses, offset);
    bool is_inside =
        offset - addresses->offsets[before] < size_of(&addresses->function->instructions[before]);
    return (wls_atom){is_inside ? WLS_ATOM_CODE : WLS_ATOM_FAR, offset};
}

static bool has_offset(wls_atom atom)
{
    return atom.kind == WLS_ATOM_CODE || atom.kind == WLS_ATOM_FAR;
}

static void note_taken(wls_addresses *addresses, uint32_t instruction, wls_atom atom, bool is_loose)
{
    wls_address_survey *survey = addresses->survey;
    if (survey && has_offset(atom))
        WLS_PUSH(addresses->arena, &survey->taken,
                 (wls_taken_address){instruction, (int32_t)atom.value, is_loose});
    else if (survey && atom.kind == WLS_ATOM_LOST)
        survey->unbounded = instruction;
}

/* Expressions over labels */

typedef struct label_lookup {
    wls_addresses *addresses;
    uint32_t instruction;
    int64_t base; /* where the function is taken to be */
} label_lookup;

static bool find_label(void *context, wls_text name, int64_t *value)
{
    label_lookup *lookup = context;
    wls_addresses *addresses = lookup->addresses;
    const wls_function *function = addresses->function;
    if (addresses->labels.count == 0)
        for (uint32_t i = 0; i < function->label_count; i++)
            *wls_map_at(addresses->arena, &addresses->labels, function->labels[i].name) =
                function->labels[i].instruction;
    uint32_t instruction =
        wls_text_is(name, ".") ? lookup->instruction : wls_map_get(&addresses->labels, name);
    if (instruction == WLS_NONE)
        return false;
    *value = lookup->base + offset_of(addresses, instruction);
    return true;
}

/* Drops a relocation such as `@rel32@lo` from an expression, and gives it in `relocation`. */
static wls_text without_relocation(wls_arena *arena, wls_text text, wls_text *relocation)
{
    const char *start = memchr(text.data, '@', text.size), *text_end = text.data + text.size;
    *relocation = (wls_text){"", 0};
    if (!start)
        return text;
    const char *end = start;
    while (end < text_end && !strchr("+-) \t", *end))
        end++;
    *relocation = wls_text_between(start, end);
    return wls_text_of(wls_format(arena, "%.*s%.*s", WLS_SHOW(wls_text_between(text.data, start)),
                                  WLS_SHOW(wls_text_between(end, text_end))));
}

/* A difference of labels is a plain number. A lone label is assembled as its distance from the
 * literal that holds it, unless the relocation is absolute (LLVM's AMDGPUMCCodeEmitter.cpp,
 * needsPCRel). Moving the function tells the two apart. */
static uint32_t evaluate_symbol(wls_addresses *addresses, uint32_t instruction,
                                const wls_operand *operand)
{
    const wls_operation *operation = wls_operation_at(addresses->function, instruction);
    wls_text relocation;
    wls_text text =
        without_relocation(addresses->arena, wls_operand_text(operation, operand), &relocation);
    label_lookup lookup = {addresses, instruction, 0};
    wls_symbols symbols = {find_label, &lookup};
    int64_t value, moved;
    if (wls_text_starts_with(relocation, "@got") ||
        wls_evaluate(text, &symbols, &value) != WLS_EXPRESSION_KNOWN)
        return relocation.size ? single(addresses, WLS_ATOM_NAMED, instruction) : UNKNOWN_SET;
    lookup.base = 1 << 20;
    if (wls_evaluate(text, &symbols, &moved) != WLS_EXPRESSION_KNOWN)
        return UNKNOWN_SET;
    if (moved == value)
        return single(addresses, WLS_ATOM_DISTANCE, (uint32_t)value);
    if ((uint64_t)moved - (uint64_t)value != (uint64_t)lookup.base)
        return UNKNOWN_SET;
    if (wls_text_is(relocation, "@abs32@hi"))
        return HIGH_SET;
    if (wls_text_starts_with(relocation, "@abs"))
        return single(addresses, WLS_ATOM_CODE, (uint32_t)value);
    return single(addresses, WLS_ATOM_DISTANCE,
                  (uint32_t)value - offset_of(addresses, instruction) - USUAL_SIZE);
}

/* Instructions */

static uint32_t read_register(const uint32_t *state, unsigned number)
{
    return number < WLS_ADDRESS_REGISTERS ? state[number] : UNKNOWN_SET;
}

static void write_register(uint32_t *state, unsigned number, uint32_t set)
{
    if (number < WLS_ADDRESS_REGISTERS)
        state[number] = set;
}

/* The low half of an operand. */
static uint32_t read_operand(wls_addresses *addresses, const uint32_t *state, uint32_t instruction,
                             const wls_operand *operand)
{
    if (operand->kind == WLS_OPERAND_REGISTERS)
        return read_register(state, operand->registers.first);
    if (operand->kind == WLS_OPERAND_SYMBOL)
        return evaluate_symbol(addresses, instruction, operand);
    if (operand->kind == WLS_OPERAND_CONSTANT)
        return single(addresses, WLS_ATOM_CONSTANT, (uint32_t)operand->value);
    return UNKNOWN_SET;
}

static uint32_t read_source(wls_addresses *addresses, const uint32_t *state, uint32_t instruction,
                            const wls_formula_source *source)
{
    if (source->is_constant)
        return single(addresses, WLS_ATOM_CONSTANT, (uint32_t)source->constant);
    if (source->registers.count)
        return read_register(state, source->registers.first);
    return read_operand(addresses, state, instruction, source->operand);
}

static uint32_t read_high_half(const uint32_t *state, const wls_formula_source *source)
{
    return source->registers.count == 2 ? read_register(state, source->registers.first + 1u)
                                        : UNKNOWN_SET;
}

static wls_atom displace(wls_addresses *addresses, uint32_t instruction, wls_atom address,
                         wls_atom by, bool backward)
{
    if (address.kind == WLS_ATOM_CODE && by.kind == WLS_ATOM_NAMED)
        return by;
    if (!is_number(by)) {
        note_taken(addresses, instruction, address, true);
        return (wls_atom){addresses->survey ? WLS_ATOM_UNKNOWN : WLS_ATOM_LOST, 0};
    }
    if (has_offset(address) && (has_addresses(addresses->function) || by.kind == WLS_ATOM_DISTANCE))
        address =
            atom_at(addresses, backward ? address.value - by.value : address.value + by.value);
    else if (address.kind == WLS_ATOM_CODE && by.value != 0)
        address = (wls_atom){WLS_ATOM_UNSIZED, 0};
    note_taken(addresses, instruction, address, false);
    return address;
}

static uint32_t displace_all(wls_addresses *addresses, uint32_t instruction, wls_atom_set starts,
                             wls_atom_set steps, bool backward)
{
    if (starts.count * steps.count > MOST_ATOMS) {
        note_taken(addresses, instruction, (wls_atom){WLS_ATOM_LOST, 0}, true);
        return LOST_SET;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < starts.count; i++)
        for (uint32_t j = 0; j < steps.count; j++)
            addresses->gathered[count++] =
                displace(addresses, instruction, starts.atoms[i], steps.atoms[j], backward);
    qsort(addresses->gathered, count, sizeof(wls_atom), compare_atoms);
    return make_set(addresses, count);
}

static bool is_address(wls_atom_set set)
{
    return holds_local(set) || set.atoms[0].kind == WLS_ATOM_FAR ||
           set.atoms[0].kind == WLS_ATOM_NAMED;
}

/* Folds for every pair of numbers. The carry is not followed, as only high halves take it. */
static uint32_t fold_all(wls_addresses *addresses, const wls_formula *scalar, wls_atom_set a,
                         wls_atom_set b, uint32_t *scc_set)
{
    uint32_t count = 0, value = 0;
    if (!addresses->terms.arena)
        wls_start_terms(&addresses->terms, addresses->arena);
    for (uint32_t i = 0; i < a.count; i++) {
        for (uint32_t j = 0; j < b.count; j++) {
            value = wls_fold_formula(&addresses->terms, scalar, a.atoms[i].value, b.atoms[j].value);
            addresses->gathered[count++] =
                (wls_atom){WLS_MAX(a.atoms[i].kind, b.atoms[j].kind), value};
        }
    }
    qsort(addresses->gathered, count, sizeof(wls_atom), compare_atoms);
    uint32_t result = make_set(addresses, count);
    if (count == 1 && scalar->flag_effect == WLS_FLAG_COMPARISON)
        *scc_set = single(addresses, WLS_ATOM_CONSTANT, value);
    return result;
}

/* An addition's literal 0 would have been an inline constant, had it been known: it is waiting for
 * the linker. */
static bool awaits_relocation(const wls_instruction *instruction, const wls_formula *scalar)
{
    return scalar->first == WLS_DO_ADD && scalar->b.is_constant && scalar->b.constant == 0 &&
           instruction->size > USUAL_SIZE;
}

static uint32_t compute_low_half(wls_addresses *addresses, const uint32_t *state,
                                 uint32_t instruction, const wls_formula *scalar, uint32_t *scc_set)
{
    uint32_t left = read_source(addresses, state, instruction, &scalar->a);
    if (scalar->first == WLS_DO_MOVE)
        return left;
    uint32_t right = read_source(addresses, state, instruction, &scalar->b);
    if (scalar->first == WLS_DO_SELECT)
        return unite(addresses, left, right);
    if (left == HIGH_SET || right == HIGH_SET)
        return HIGH_SET;
    wls_atom_set a = addresses->sets.items[left], b = addresses->sets.items[right];
    if (holds_local(a) &&
        awaits_relocation(&addresses->function->instructions[instruction], scalar))
        return single(addresses, WLS_ATOM_NAMED, instruction);
    bool subtracts = scalar->first == WLS_DO_SUBTRACT;
    if ((scalar->first == WLS_DO_ADD || subtracts) && is_address(a) && !holds_local(b))
        return displace_all(addresses, instruction, a, b, subtracts);
    if (scalar->first == WLS_DO_ADD && is_address(b))
        return displace_all(addresses, instruction, b, a, false);
    if (holds_local(a) || holds_local(b)) {
        note_taken(addresses, instruction, (wls_atom){WLS_ATOM_LOST, 0}, true);
        return LOST_SET;
    }
    if (scalar->bits == 32 && !wls_reads_carry(scalar) && is_number(a.atoms[0]) &&
        is_number(b.atoms[0]))
        return fold_all(addresses, scalar, a, b, scc_set);
    return UNKNOWN_SET;
}

static uint32_t compute_high_half(wls_addresses *addresses, const uint32_t *state,
                                  const wls_formula *scalar, uint32_t low)
{
    uint32_t left = read_high_half(state, &scalar->a), right = read_high_half(state, &scalar->b);
    if (scalar->first == WLS_DO_MOVE)
        return scalar->a.registers.count || !holds_local(addresses->sets.items[low]) ? left
                                                                                     : HIGH_SET;
    if (scalar->first == WLS_DO_SELECT)
        return unite(addresses, left, right);
    return left == HIGH_SET || right == HIGH_SET ? HIGH_SET : UNKNOWN_SET;
}

void wls_set_code_address(wls_addresses *addresses, uint32_t *state, wls_registers pair,
                          uint32_t instruction)
{
    if (pair.count != 2)
        return;
    write_register(state, pair.first,
                   single(addresses, WLS_ATOM_CODE, offset_of(addresses, instruction)));
    write_register(state, pair.first + 1u, HIGH_SET);
}

/* No code lies where an address would wrap round 64 bits, so adding a carry to its high half, or
 * taking a borrow from it, gives none in turn. A literal 0 may yet be changed by the linker. */
static bool ends_carry(const wls_instruction *instruction, const uint32_t *state,
                       const wls_formula *scalar)
{
    return (scalar->first == WLS_DO_ADD_CARRY || scalar->first == WLS_DO_SUBTRACT_BORROW) &&
           scalar->a.registers.count &&
           read_register(state, scalar->a.registers.first) == HIGH_SET && scalar->b.is_constant &&
           scalar->b.constant == 0 && instruction->size <= USUAL_SIZE;
}

static void apply_scalar(wls_addresses *addresses, uint32_t *state, uint32_t instruction,
                         const wls_formula *scalar)
{
    if (scalar->first == WLS_DO_GET_PC) {
        wls_set_code_address(addresses, state, scalar->result, instruction + 1);
        return;
    }
    uint32_t scc_set = scalar->flag_effect == WLS_FLAG_KEPT ? state[WLS_SCC] : UNKNOWN_SET;
    if (ends_carry(&addresses->function->instructions[instruction], state, scalar))
        scc_set = single(addresses, WLS_ATOM_CONSTANT, 0);
    uint32_t low = compute_low_half(addresses, state, instruction, scalar, &scc_set);
    if (scalar->result.count == 2)
        write_register(state, scalar->result.first + 1u,
                       compute_high_half(addresses, state, scalar, low));
    if (scalar->result.count)
        write_register(state, scalar->result.first, low);
    state[WLS_SCC] = scc_set;
}

wls_atom_set wls_relative_target(wls_addresses *addresses, const uint32_t *state,
                                 uint32_t instruction)
{
    const wls_operation *operation = wls_operation_at(addresses->function, instruction);
    wls_atom next = {WLS_ATOM_CODE, offset_of(addresses, instruction + 1)};
    uint32_t step = read_operand(addresses, state, instruction, &operation->operands[0]);
    uint32_t target = displace_all(addresses, instruction, (wls_atom_set){&next, 1},
                                   addresses->sets.items[step], false);
    return addresses->sets.items[target];
}

/* The slot of the lane that v_writelane or v_readlane names, or WLS_NONE. */
static uint32_t lane_slot(const wls_addresses *addresses, const wls_operand *vgpr,
                          const wls_operand *lane)
{
    if (vgpr->kind != WLS_OPERAND_REGISTERS || lane->kind != WLS_OPERAND_CONSTANT)
        return WLS_NONE;
    for (uint32_t i = 0; i < addresses->lane_count; i++)
        if (addresses->lanes[i].vgpr == vgpr->registers.first &&
            addresses->lanes[i].lane == lane->value)
            return WLS_ADDRESS_REGISTERS + i;
    return WLS_NONE;
}

static bool apply_lane_access(wls_addresses *addresses, uint32_t *state, uint32_t instruction)
{
    const wls_operation *operation = wls_operation_at(addresses->function, instruction);
    const wls_operand *operands = operation->operands;
    if (operation->mnemonic == WLS_OP_V_WRITELANE_B32) {
        uint32_t slot = lane_slot(addresses, &operands[0], &operands[2]);
        if (slot != WLS_NONE)
            state[slot] = read_operand(addresses, state, instruction, &operands[1]);
        /* A lane beyond those that are followed leaves them as they are. */
        return slot != WLS_NONE || (operands[2].kind == WLS_OPERAND_CONSTANT &&
                                    !holds_local(addresses->sets.items[read_operand(
                                        addresses, state, instruction, &operands[1])]));
    }
    if (operation->mnemonic != WLS_OP_V_READLANE_B32 || operands[0].kind != WLS_OPERAND_REGISTERS)
        return false;
    uint32_t slot = lane_slot(addresses, &operands[1], &operands[2]);
    write_register(state, operands[0].registers.first,
                   slot == WLS_NONE ? UNKNOWN_SET : state[slot]);
    return true;
}

/* What a scalar load gives. From a fixed address, that is fixed too. */
static uint32_t load_from(wls_addresses *addresses, const uint32_t *state, uint32_t instruction)
{
    const wls_operation *operation = wls_operation_at(addresses->function, instruction);
    const wls_operand *base = wls_find_operand(operation, WLS_ROLE_BASE);
    const wls_operand *offset = wls_find_operand(operation, WLS_ROLE_OFFSET);
    if (!base || base->kind != WLS_OPERAND_REGISTERS || wls_has(operation, WLS_IS_PREFETCH))
        return UNKNOWN_SET;
    wls_atom_set from = wls_atoms_in(addresses, state, base->registers.first);
    bool is_fixed =
        wls_has(operation, WLS_IS_SMEM) && !(offset && offset->kind == WLS_OPERAND_REGISTERS);
    uint32_t bytes = (uint32_t)operation->offset;
    if (offset && offset->kind == WLS_OPERAND_CONSTANT)
        bytes += (uint32_t)offset->value;
    for (uint32_t i = 0; addresses->survey && i < from.count; i++)
        note_taken(addresses, instruction,
                   (wls_atom){from.atoms[i].kind, from.atoms[i].value + bytes}, !is_fixed);
    wls_atom first = from.atoms[0];
    if (!is_fixed || (first.kind != WLS_ATOM_FAR && first.kind != WLS_ATOM_NAMED))
        return UNKNOWN_SET;
    return single(addresses, WLS_ATOM_LINKED,
                  first.kind == WLS_ATOM_NAMED ? first.value : WLS_NONE);
}

/* An address that is about to be lost from sight may come back as any unknown value. */
static void note_escapes(wls_addresses *addresses, const uint32_t *state, uint32_t instruction,
                         wls_registers read)
{
    for (unsigned k = 0; wls_is_scalar(read.first) && k < read.count; k++) {
        wls_atom_set held = wls_atoms_in(addresses, state, read.first + k);
        if (!wls_atoms_are(held, WLS_ATOM_CODE))
            continue;
        addresses->escaped = true;
        for (uint32_t i = 0; addresses->survey && i < held.count; i++)
            note_taken(addresses, instruction, held.atoms[i], true);
    }
}

static void overwrite(const wls_addresses *addresses, uint32_t *state, wls_registers written,
                      uint32_t set)
{
    for (unsigned k = 0; wls_is_scalar(written.first) && k < written.count; k++)
        write_register(state, written.first + k, set);
    for (uint32_t i = 0; wls_is_vector(written.first) && i < addresses->lane_count; i++)
        if (wls_registers_hold(written, addresses->lanes[i].vgpr))
            state[WLS_ADDRESS_REGISTERS + i] = UNKNOWN_SET;
}

/* Whether it reads and writes only vector registers, none of which holds a spill. EXEC, which they
 * all read, is no place for an address. */
static bool is_aside(const wls_addresses *addresses, const wls_operation *operation)
{
    if (wls_has(operation, WLS_IS_SALU | WLS_IS_SMEM | WLS_IS_RELATIVE))
        return false;
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (!(operand->use & (WLS_READ | WLS_WRITE)))
            continue;
        if (wls_is_vector(operand->registers.first)
                ? wls_registers_overlap(operand->registers, addresses->spill_vgprs)
                : operand->registers.first != WLS_EXEC_LO ||
                      operand->use != (WLS_READ | WLS_HIDDEN))
            return false;
    }
    return true;
}

void wls_apply_to_addresses(wls_addresses *addresses, uint32_t *state, uint32_t instruction)
{
    const wls_operation *operation = wls_operation_at(addresses->function, instruction);
    wls_formula scalar;
    addresses->work++;
    if (is_aside(addresses, operation))
        return;
    if (wls_has(operation, WLS_IS_SALU) && wls_find_formula(operation, 0, &scalar) &&
        !scalar.saved.count) {
        apply_scalar(addresses, state, instruction, &scalar);
        return;
    }
    if (apply_lane_access(addresses, state, instruction))
        return;
    uint32_t result =
        wls_has(operation, WLS_IS_MEMORY) ? load_from(addresses, state, instruction) : UNKNOWN_SET;
    /* As a callee does, a trap handler keeps the registers that the code goes on to use. */
    wls_effect_list effects;
    wls_effects_under(addresses->function, instruction, WLS_MAY_ISSUE, &effects);
    WLS_EACH_EFFECT (effect, &effects, WLS_READS)
        if (addresses->offsets && !(effect->how & WLS_INEXACT) &&
            effect->operand != WLS_NO_OPERAND &&
            operation->operands[effect->operand].role != WLS_ROLE_BASE)
            note_escapes(addresses, state, instruction, effect->registers);
    WLS_EACH_EFFECT (effect, &effects, WLS_MAY_WRITE)
        if (effect->operand != WLS_NO_OPERAND)
            overwrite(addresses, state, effect->registers, result);
}

static void find_lanes(wls_addresses *addresses)
{
    const wls_function *function = addresses->function;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        const wls_operand *operands = operation->operands;
        if (operation->mnemonic != WLS_OP_V_WRITELANE_B32 ||
            addresses->lane_count == WLS_SPILL_LANES || operands[2].kind != WLS_OPERAND_CONSTANT ||
            lane_slot(addresses, &operands[0], &operands[2]) != WLS_NONE)
            continue;
        wls_registers *all = &addresses->spill_vgprs, vgpr = operands[0].registers;
        int end = WLS_MAX(all->first + all->count, vgpr.first + 1);
        all->first = all->count ? WLS_MIN(all->first, vgpr.first) : vgpr.first;
        all->count = (uint16_t)(end - all->first);
        addresses->lanes[addresses->lane_count].vgpr = operands[0].registers.first;
        addresses->lanes[addresses->lane_count++].lane = (uint16_t)operands[2].value;
    }
}

uint32_t *wls_start_addresses(wls_addresses *addresses, const wls_function *function,
                              wls_arena *arena)
{
    *addresses = (wls_addresses){.function = function,
                                 .arena = arena,
                                 .gathered = WLS_NEW_RAW(arena, wls_atom, (size_t)2 * MOST_ATOMS)};
    for (wls_atom_kind kind = WLS_ATOM_UNKNOWN; kind <= WLS_ATOM_HIGH; kind++)
        single(addresses, kind, 0);
    find_lanes(addresses);
    uint32_t *state = WLS_NEW_ARRAY(arena, uint32_t, wls_address_slots(addresses));
    for (unsigned number = 0; number < WLS_VCC_LO; number++)
        state[number] = single(addresses, WLS_ATOM_ENTRY, number);
    return state;
}
