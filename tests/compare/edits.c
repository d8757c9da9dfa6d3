#include "compare/edits.h"

#include "ir/launch.h"
#include "ir/pc_sums.h"
#include "isa/register_set.h"
#include "support/random.h"

enum {
    MOST_TRIES = 60,
    FURTHEST_MOVE = 40,
    VGPR_COUNT = 256,
    SGPR_COUNT = 96,
};

const char *const edit_names[EDIT_KIND_COUNT] = {
    "swaps",           "hoisted loads",  "renamed registers", "renamed values",
    "added copies",    "dead code",      "commuted",          "dependent swaps",
    "moves",           "moved accesses", "deletions",         "duplicates",
    "other registers", "other numbers",  "other opcodes",     "swapped operands",
    "blind renamings",
};

typedef struct editor {
    wls_arena *arena;
    wls_function *function;
    uint64_t *seed;
    bool *starts_block; /* of the original */
    wls_register_set named;
    bool has_modes; /* registers that no operand names may be touched */
    wls_builder notes;
} editor;

/* ---- Changing the list of instructions ---- */

static const wls_operation *operation_at(const editor *edit, uint32_t index)
{
    return wls_operation_at(edit->function, index);
}

static void note(editor *edit, const char *what, uint32_t index)
{
    wls_appendf(&edit->notes, " %s %s `%.*s`", what,
                wls_place_name(edit->arena, edit->function, index),
                WLS_SHOW(wls_operation_text(operation_at(edit, index))));
}

/* Adds `step` to every reference to an instruction after `place`. */
static void renumber(editor *edit, uint32_t place, uint32_t step)
{
    wls_function *function = edit->function;
    wls_label *labels = WLS_COPY(edit->arena, wls_label, function->labels, function->label_count);
    wls_jump *jumps = WLS_COPY(edit->arena, wls_jump, function->jumps, function->jump_count);
    wls_call_site *calls =
        WLS_COPY(edit->arena, wls_call_site, function->calls, function->call_count);
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        uint32_t *target = &function->instructions[i].target;
        *target += *target != WLS_NONE && *target > place ? step : 0;
    }
    for (uint32_t i = 0; i < function->label_count; i++)
        labels[i].instruction += labels[i].instruction > place ? step : 0;
    for (uint32_t i = 0; i < function->jump_count; i++) {
        jumps[i].from += jumps[i].from >= place ? step : 0;
        jumps[i].to += jumps[i].to > place ? step : 0;
    }
    for (uint32_t i = 0; i < function->call_count; i++)
        calls[i].from += calls[i].from >= place ? step : 0;
    function->labels = labels;
    function->jumps = jumps;
    function->calls = calls;
}

static void insert(editor *edit, uint32_t place, const wls_operation *operation)
{
    wls_instruction *at = &edit->function->instructions[place];
    renumber(edit, place, 1);
    memmove(at + 1, at, (edit->function->instruction_count++ - place) * sizeof *at);
    at->operation = operation;
    at->written = NULL;
    at->target = WLS_NONE;
    at->flow = WLS_FLOW_OPEN;
}

static void erase(editor *edit, uint32_t place)
{
    wls_instruction *at = &edit->function->instructions[place];
    renumber(edit, place, UINT32_MAX);
    memmove(at, at + 1, (--edit->function->instruction_count - place) * sizeof *at);
}

static void move_before(editor *edit, uint32_t from, uint32_t to)
{
    const wls_operation *operation = operation_at(edit, from);
    note(edit, "move", from);
    note(edit, "before", to);
    insert(edit, to, operation);
    erase(edit, from + (to <= from));
}

static wls_operation *change(editor *edit, uint32_t index)
{
    wls_operation *copy = wls_copy_operation(edit->arena, operation_at(edit, index));
    copy->shape = NULL;
    edit->function->instructions[index].operation = copy;
    return copy;
}

static const wls_operation *parse(editor *edit, const char *text)
{
    const wls_operation *operation = NULL;
    wls_status status = wls_parse_operation(edit->arena, &edit->function->target, wls_text_of(text),
                                            &operation, NULL);
    assert(status == WLS_OK);
    (void)status;
    return operation;
}

/* ---- What is safe ---- */

static bool is_plain_load(const wls_operation *operation)
{
    return wls_has(operation, WLS_LOADS) &&
           !wls_has(operation, WLS_STORES | WLS_IS_LDS_DMA | WLS_IS_GDS) &&
           !(operation->modifiers & (WLS_MOD_GLC | WLS_MOD_DLC | WLS_MOD_SC1 | WLS_MOD_SCOPED));
}

static bool is_arithmetic(const wls_operation *operation)
{
    return wls_has(operation, WLS_IS_ALU) && operation->encoding != WLS_SOPP &&
           !wls_has(operation, WLS_IS_CONTROL | WLS_HAS_SIDE_EFFECTS | WLS_IS_WAIT |
                                   WLS_IS_RELATIVE | WLS_IS_BARRIER | WLS_IS_MESSAGE);
}

static bool share_registers(const wls_operation *a, const wls_operation *b)
{
    for (unsigned i = 0; i < a->operand_count; i++) {
        unsigned use = a->operands[i].use;
        if ((use & (WLS_READ | WLS_WRITE)) &&
            wls_find_use(b, use & WLS_WRITE ? WLS_READ | WLS_WRITE : WLS_WRITE,
                         a->operands[i].registers))
            return true;
    }
    return false;
}

static bool are_independent(const wls_operation *a, const wls_operation *b)
{
    bool a_moves = is_arithmetic(a) || wls_has(a, WLS_LOADS | WLS_STORES);
    bool b_moves = is_arithmetic(b) || wls_has(b, WLS_LOADS | WLS_STORES);
    return a_moves && b_moves && !share_registers(a, b) &&
           (is_arithmetic(a) || is_arithmetic(b) || (is_plain_load(a) && is_plain_load(b)));
}

/* Distances are counted from the program counter, and from a kernel's start to its second entry. */
static bool is_pinned(const editor *edit, uint32_t index)
{
    uint32_t entry = wls_preload_entry(edit->function);
    for (uint32_t back = 0; back <= WLS_MIN(index, 7); back++)
        if (wls_reads_pc(operation_at(edit, index - back)))
            return true;
    return entry != WLS_NONE && index <= entry + 1;
}

/* The first of `count` registers that nothing names, aligned as `like` is; or 0. */
static unsigned take_free(editor *edit, unsigned like, unsigned count)
{
    wls_function *function = edit->function;
    bool is_vector = wls_is_vector(like);
    unsigned start = is_vector ? WLS_VGPR0 + 4 : 32;
    unsigned end = is_vector ? WLS_VGPR0 + VGPR_COUNT : SGPR_COUNT;
    if (is_vector && wls_has_any_register(&edit->named, (wls_registers){WLS_AGPR0, 256}) &&
        function->descriptor.first_agpr)
        end = WLS_VGPR0 + function->descriptor.first_agpr;
    /* Other functions may keep anything in the registers that this one leaves alone. */
    if (like >= WLS_VGPR0 + VGPR_COUNT || edit->has_modes || function->callable)
        return 0;
    for (unsigned first = start + like % (count > 1 ? 4 : 1); first + count <= end;
         first += count > 1 ? 4 : 1) {
        if (wls_has_any_register(&edit->named, (wls_registers){(uint16_t)first, (uint16_t)count}))
            continue;
        wls_descriptor *descriptor = &function->descriptor;
        uint32_t needed = (first + count - (is_vector ? WLS_VGPR0 : 0) + 15) / 8 * 8;
        uint32_t *stated = is_vector ? &descriptor->vgprs : &descriptor->sgprs;
        *stated = *stated ? WLS_MAX(*stated, needed) : 0;
        if (is_vector && end == WLS_VGPR0 + VGPR_COUNT && descriptor->first_agpr)
            descriptor->first_agpr = WLS_MAX(descriptor->first_agpr, WLS_MIN(needed, VGPR_COUNT));
        return first;
    }
    return 0;
}

static void rename_in(editor *edit, uint32_t index, unsigned use, wls_registers from, unsigned to)
{
    if (!wls_find_use(operation_at(edit, index), use, from))
        return;
    wls_operation *operation = change(edit, index);
    for (wls_operand *operand = operation->operands;
         operand < operation->operands + operation->operand_count; operand++)
        if ((operand->use & use) &&
            wls_registers_shared(operand->registers, from).count == operand->registers.count)
            operand->registers.first = (uint16_t)(operand->registers.first - from.first + to);
}

/* A random printed operand that is ordinary registers and is used in that way; or NULL. */
static const wls_operand *pick_registers(const editor *edit, uint32_t index, unsigned use)
{
    const wls_operation *operation = operation_at(edit, index);
    if (operation->operand_count == 0)
        return NULL;
    const wls_operand *operand =
        &operation->operands[random_below(edit->seed, operation->operand_count)];
    bool is_ordinary =
        (operand->use & use) && !(operand->use & WLS_HIDDEN) &&
        (operand->registers.first < WLS_VCC_LO || wls_is_vector(operand->registers.first));
    return is_ordinary ? operand : NULL;
}

/* ---- Safe edits. Each tries at one place. ---- */

static bool swap_independent(editor *edit, uint32_t at)
{
    if (edit->starts_block[at + 1] || edit->has_modes || is_pinned(edit, at + 1) ||
        !are_independent(operation_at(edit, at), operation_at(edit, at + 1)))
        return false;
    move_before(edit, at + 1, at);
    return true;
}

/* A wait for everything takes the load's place, since the counts of later waits no longer fit. */
static bool hoist_load(editor *edit, uint32_t at)
{
    const wls_operation *load = operation_at(edit, at);
    uint32_t to = at, most = 2 + random_below(edit->seed, FURTHEST_MOVE);
    bool crosses_load = false;
    while (is_plain_load(load) && !edit->has_modes && !edit->starts_block[to] && at - to < most &&
           !is_pinned(edit, to - 1)) {
        const wls_operation *above = operation_at(edit, to - 1);
        if (!wls_has(above, WLS_IS_WAIT) && above->mnemonic != WLS_OP_S_NOP &&
            above->mnemonic != WLS_OP_S_DELAY_ALU && !are_independent(above, load))
            break;
        crosses_load |= wls_has(above, WLS_LOADS);
        to--;
    }
    if (to == at)
        return false;
    move_before(edit, at, to);
    wls_wait wait = {0};
    bool is_scalar =
        wls_has(load, WLS_IS_SMEM) && wls_counter_limit(&edit->function->target, WLS_CNT_KM);
    wls_wait_require(&wait,
                     is_scalar                    ? WLS_CNT_KM
                     : wls_has(load, WLS_IS_VMEM) ? WLS_CNT_LOAD
                                                  : WLS_CNT_DS,
                     0);
    if (crosses_load)
        insert(edit, at + 1,
               parse(edit, wls_wait_text(edit->arena, &edit->function->target, &wait)));
    return true;
}

static bool rename_registers(editor *edit, uint32_t at)
{
    const wls_operand *picked = pick_registers(edit, at, WLS_WRITE);
    if (!picked)
        return false;
    wls_registers group = picked->registers;
    for (unsigned count = 0; count != group.count;) {
        count = group.count;
        for (uint32_t i = 0; i < edit->function->instruction_count; i++) {
            const wls_operation *operation = operation_at(edit, i);
            for (const wls_operand *other = operation->operands;
                 other < operation->operands + operation->operand_count; other++) {
                if (!(other->use & (WLS_READ | WLS_WRITE)) ||
                    !wls_registers_overlap(other->registers, group))
                    continue;
                unsigned first = WLS_MIN(group.first, other->registers.first);
                unsigned end = (unsigned)WLS_MAX(group.first + group.count,
                                                 other->registers.first + other->registers.count);
                group = (wls_registers){(uint16_t)first, (uint16_t)(end - first)};
            }
        }
    }
    wls_entry_state entry = wls_entry_state_of(edit->function);
    unsigned first_spare = wls_is_vector(group.first) ? WLS_VGPR0 + 3
                           : entry.is_known           ? entry.set_sgprs
                                                      : 20;
    unsigned to = group.first >= first_spare ? take_free(edit, group.first, group.count) : 0;
    for (uint32_t i = 0; to && i < edit->function->instruction_count; i++)
        rename_in(edit, i, WLS_READ | WLS_WRITE, group, to);
    if (to)
        note(edit,
             wls_format(edit->arena, "rename all %s of", wls_registers_name(edit->arena, group)),
             at);
    return to != 0;
}

static bool writes_whole(const wls_operand *operand)
{
    return (operand->use & ~WLS_SECOND) == WLS_WRITE;
}

/* Whether each operand that holds the register holds nothing else, and only reads or only writes.
 */
static bool uses_alone(const wls_operation *operation, wls_registers one)
{
    for (const wls_operand *operand = operation->operands;
         operand < operation->operands + operation->operand_count; operand++)
        if ((operand->use & (WLS_READ | WLS_WRITE)) &&
            wls_registers_overlap(operand->registers, one) &&
            (operand->registers.count > 1 ||
             ((operand->use & WLS_WRITE) && !writes_whole(operand))))
            return false;
    return true;
}

static bool sees_idle_lanes(const wls_operation *operation)
{
    return wls_has(operation, WLS_IS_MATRIX | WLS_IS_PERMLANE | WLS_IS_DPP | WLS_IS_SAMPLE) ||
           operation->mnemonic == WLS_OP_V_READLANE_B32;
}

static bool rename_value(editor *edit, uint32_t at)
{
    const wls_operand *picked = pick_registers(edit, at, WLS_WRITE);
    if (!picked || !uses_alone(operation_at(edit, at), picked->registers) ||
        wls_find_use(operation_at(edit, at), WLS_WRITE, (wls_registers){WLS_EXEC_LO, 2}))
        return false;
    wls_registers one = picked->registers;
    uint32_t end = at;
    do {
        end++;
        if (edit->starts_block[end] || !uses_alone(operation_at(edit, end), one) ||
            sees_idle_lanes(operation_at(edit, end)) ||
            wls_find_use(operation_at(edit, end), WLS_WRITE, (wls_registers){WLS_EXEC_LO, 2}))
            return false;
    } while (!wls_find_use(operation_at(edit, end), WLS_WRITE, one));
    unsigned to = take_free(edit, one.first, 1);
    if (!to)
        return false;
    note(edit, "rename the result of", at);
    rename_in(edit, at, WLS_WRITE, one, to);
    for (uint32_t i = at + 1; i <= end; i++)
        rename_in(edit, i, WLS_READ, one, to);
    return true;
}

static const wls_operation *make_copy(editor *edit, unsigned to, unsigned from)
{
    return parse(edit,
                 wls_format(edit->arena, "%c_mov_b32 %s, %s", wls_is_vector(to) ? 'v' : 's',
                            wls_registers_name(edit->arena, (wls_registers){(uint16_t)to, 1}),
                            wls_registers_name(edit->arena, (wls_registers){(uint16_t)from, 1})));
}

static bool add_copy(editor *edit, uint32_t at, bool is_used)
{
    const wls_operand *picked = pick_registers(edit, at, WLS_READ);
    if (!picked || !uses_alone(operation_at(edit, at), picked->registers) ||
        sees_idle_lanes(operation_at(edit, at)))
        return false;
    wls_registers one = picked->registers;
    unsigned to = take_free(edit, one.first, 1);
    if (!to)
        return false;
    note(edit, wls_format(edit->arena, "copy %s for", wls_registers_name(edit->arena, one)), at);
    if (is_used)
        rename_in(edit, at, WLS_READ, one, to);
    insert(edit, at, make_copy(edit, to, one.first));
    return true;
}

static bool swap_operands(editor *edit, uint32_t at)
{
    const wls_operation *before = operation_at(edit, at);
    const wls_operand *a = wls_find_operand(before, WLS_ROLE_SRC0),
                      *b = wls_find_operand(before, WLS_ROLE_SRC1);
    if (!a || !b || a->kind != WLS_OPERAND_REGISTERS || b->kind != a->kind || a->use != b->use ||
        a->registers.count != b->registers.count || a->value == b->value ||
        wls_is_vector(a->registers.first) != wls_is_vector(b->registers.first))
        return false;
    note(edit, "swap the sources of", at);
    wls_operation *after = change(edit, at);
    after->operands[a - before->operands].registers = b->registers;
    after->operands[b - before->operands].registers = a->registers;
    return true;
}

static bool commute_integers(editor *edit, uint32_t at)
{
    static const char *const names[] = {"_add_u32",    "_add_nc_u32", "_add_co_u32", "_add_i32",
                                        "_add_co_i32", "_addc_",      "_and_b",      "_or_b",
                                        "_xor_b",      "_mul_lo_",    "_mul_hi_",    "_mul_i32",
                                        "_add3_",      "_min_u32",    "_max_i32",    "_cmp_eq_u32"};
    const wls_operation *operation = operation_at(edit, at);
    bool commutes = false;
    for (size_t i = 0; i < WLS_COUNT_OF(names); i++)
        commutes |=
            !strncmp(wls_mnemonic_name(operation->mnemonic) + 1, names[i], strlen(names[i]));
    return commutes && !edit->has_modes && !wls_has(operation, WLS_IS_DPP | WLS_IS_SDWA) &&
           !operation->op_sel && swap_operands(edit, at);
}

/* ---- Wild edits ---- */

/* The executor gives results at once, so it could not judge a change to a wait. */
static bool has_effect(const wls_operation *operation)
{
    return (operation->encoding != WLS_SOPP || wls_has(operation, WLS_IS_BARRIER)) &&
           !wls_has(operation, WLS_IS_WAIT | WLS_IS_CONTROL);
}

static bool move_anywhere(editor *edit, uint32_t at, uint32_t furthest)
{
    uint32_t to = at + random_below(edit->seed, 2 * furthest + 2) - furthest;
    if (to >= edit->function->instruction_count || to == at || to == at + 1 || is_pinned(edit, to))
        return false;
    move_before(edit, at, to);
    return true;
}

static bool change_register(editor *edit, uint32_t at, uint32_t count)
{
    const wls_operand *picked = pick_registers(edit, at, WLS_READ | WLS_WRITE);
    uint32_t near = at + random_below(edit->seed, 16) - 8;
    const wls_operand *other = near < edit->function->instruction_count
                                   ? pick_registers(edit, near, WLS_READ | WLS_WRITE)
                                   : NULL;
    if (!picked || !other || other->registers.count != picked->registers.count ||
        other->value == picked->value ||
        wls_is_vector(other->registers.first) != wls_is_vector(picked->registers.first) ||
        wls_is_agpr(other->registers.first) != wls_is_agpr(picked->registers.first))
        return false;
    note(edit,
         wls_format(edit->arena, "%s for %s in %u from",
                    wls_registers_name(edit->arena, other->registers),
                    wls_registers_name(edit->arena, picked->registers), count),
         at);
    unsigned use = count == 1 ? picked->use & (WLS_READ | WLS_WRITE) : WLS_READ | WLS_WRITE;
    for (uint32_t i = at; i < WLS_MIN(at + count, edit->function->instruction_count); i++)
        if (has_effect(operation_at(edit, i)))
            rename_in(edit, i, use, picked->registers, other->registers.first);
    return true;
}

static bool change_number(editor *edit, uint32_t at)
{
    const wls_operation *operation = operation_at(edit, at);
    const wls_operand *constant = wls_find_term(operation, WLS_OPERAND_CONSTANT);
    if (constant && (constant->use & WLS_FLOATING))
        return false;
    if (!constant && !wls_has(operation, WLS_LOADS | WLS_STORES))
        return false;
    note(edit, "change a number in", at);
    if (constant)
        change(edit, at)->operands[constant - operation->operands].value ^=
            1 << random_below(edit->seed, 6);
    else
        change(edit, at)->offset ^= 4 << random_below(edit->seed, 3);
    return true;
}

/* Takes another instruction's opcode and modifiers, and keeps these operands. */
static bool change_opcode(editor *edit, uint32_t at)
{
    const wls_operation *own = operation_at(edit, at);
    for (unsigned tries = 0; tries < MOST_TRIES; tries++) {
        uint32_t index = random_below(edit->seed, edit->function->instruction_count);
        const wls_operation *other = operation_at(edit, index);
        bool fits = other->mnemonic != own->mnemonic && other->traits == own->traits &&
                    has_effect(other) && other->operand_count == own->operand_count &&
                    !other->field_count && !own->field_count;
        for (unsigned i = 0; fits && i < own->operand_count; i++) {
            const wls_operand *a = &own->operands[i], *b = &other->operands[i];
            fits = a->kind == b->kind && a->use == b->use && a->role == b->role &&
                   a->kind != WLS_OPERAND_SYMBOL &&
                   (a->kind != WLS_OPERAND_REGISTERS ||
                    (a->registers.count == b->registers.count &&
                     wls_is_vector(a->registers.first) == wls_is_vector(b->registers.first)));
        }
        if (!fits)
            continue;
        note(edit, wls_format(edit->arena, "%s for", wls_mnemonic_name(other->mnemonic)), at);
        edit->function->instructions[at].operation = other;
        memcpy(change(edit, at)->operands, own->operands,
               own->operand_count * sizeof *own->operands);
        return true;
    }
    return false;
}

static bool try_wild_edit(editor *edit, edit_kind kind, uint32_t at)
{
    const wls_operation *operation = operation_at(edit, at);
    switch (kind) {
    case SWAP_DEPENDENT:
        if (!share_registers(operation, operation_at(edit, at + 1)) ||
            !has_effect(operation_at(edit, at + 1)))
            return false;
        move_before(edit, at + 1, at);
        return true;
    case MOVE_ANYWHERE:
        return move_anywhere(edit, at, 1 + random_below(edit->seed, FURTHEST_MOVE));
    case MOVE_ACCESS:
        return wls_has(operation, WLS_LOADS | WLS_STORES | WLS_IS_BARRIER) &&
               move_anywhere(edit, at, 8);
    case DELETE:
        note(edit, "delete", at);
        erase(edit, at);
        return true;
    case DUPLICATE:
        note(edit, "repeat", at);
        insert(edit, at, operation);
        return true;
    case CHANGE_REGISTER:
        return change_register(edit, at, 1);
    case CHANGE_NUMBER:
        return change_number(edit, at);
    case CHANGE_OPCODE:
        return change_opcode(edit, at);
    case SWAP_OPERANDS:
        return swap_operands(edit, at);
    default:
        return change_register(edit, at, 2 + random_below(edit->seed, FURTHEST_MOVE));
    }
}

static bool try_edit(editor *edit, edit_kind kind, uint32_t at)
{
    switch (kind) {
    case SWAP_INDEPENDENT:
        return swap_independent(edit, at);
    case HOIST_LOAD:
        return hoist_load(edit, at);
    case RENAME_REGISTERS:
        return rename_registers(edit, at);
    case RENAME_VALUE:
        return rename_value(edit, at);
    case ADD_COPY:
    case ADD_DEAD_CODE:
        return add_copy(edit, at, kind == ADD_COPY);
    case COMMUTE_INTEGERS:
        return commute_integers(edit, at);
    default:
        return try_wild_edit(edit, kind, at);
    }
}

static void survey(editor *edit)
{
    const wls_function *function = edit->function;
    bool *starts = edit->starts_block =
        WLS_NEW_ARRAY(edit->arena, bool, function->instruction_count + 1);
    starts[0] = starts[function->instruction_count] = true;
    for (uint32_t i = 0; i < function->jump_count; i++)
        starts[function->jumps[i].to] = true;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_instruction *at = &function->instructions[i];
        const wls_operation *operation = at->operation;
        starts[i + 1] |= wls_has(operation, WLS_IS_CONTROL);
        if (at->target != WLS_NONE)
            starts[at->target] = true;
        edit->has_modes |= wls_has(operation, WLS_IS_RELATIVE) ||
                           operation->mnemonic == WLS_OP_S_SET_GPR_IDX_ON ||
                           at->flow == WLS_FLOW_CALL;
        for (unsigned k = 0; k < operation->operand_count; k++)
            if (operation->operands[k].use & (WLS_READ | WLS_WRITE))
                wls_add_registers(&edit->named, operation->operands[k].registers);
    }
}

bool edit_function(wls_arena *arena, const wls_function *original, edit_kind kind,
                   const uint64_t *reached, uint64_t *seed, edited_function *edited)
{
    uint32_t count = original->instruction_count;
    editor edit = {
        .arena = arena, .function = &edited->function, .seed = seed, .notes = {.arena = arena}};
    edited->function = *original;
    edited->function.instructions = WLS_NEW_RAW(arena, wls_instruction, count + 2);
    memcpy(edited->function.instructions, original->instructions,
           count * sizeof *original->instructions);
    survey(&edit);
    for (unsigned tries = 0; count > 1 && tries < MOST_TRIES; tries++) {
        uint32_t at = random_below(seed, count - 1);
        if ((!reached || wls_has_bit(reached, at)) && has_effect(operation_at(&edit, at)) &&
            !is_pinned(&edit, at) && try_edit(&edit, kind, at)) {
            edited->description = wls_built(&edit.notes);
            return true;
        }
    }
    return false;
}
