#include "compare/alignment.h"

#include "analysis/liveness.h"
#include "analysis/semantics.h"
#include "base/hash.h"
#include "compare/behaviour.h"
#include "compare/keys.h"
#include "compare/places.h"
#include "isa/identity.h"

bool wls_uses_address(const wls_instruction *instruction)
{
    const wls_operation *operation = instruction->operation;
    if (wls_has(operation, WLS_IS_BRANCH))
        return instruction->target == WLS_NONE;
    if (wls_has(operation, WLS_IS_CALL | WLS_IS_JUMP))
        return instruction->flow != WLS_FLOW_RETURN;
    for (unsigned i = 0; i < operation->operand_count; i++)
        if (operation->operands[i].kind == WLS_OPERAND_SYMBOL)
            return true;
    for (unsigned i = 0; i < operation->field_count; i++)
        if (wls_is_unknown_field(operation, &operation->fields[i]))
            return true;
    return wls_gets_pc(operation);
}

/* Windows */

static const wls_application *destination_of(wls_proof *proof, unsigned version, uint32_t base)
{
    const wls_function *function = proof->functions[version];
    wls_pc_sum sum;
    return wls_read_pc_sum(function->instructions, function->instruction_count, base, &sum)
               ? wls_name_destination(proof, version, base, &sum)
               : NULL;
}

static bool mean_the_same(wls_proof *proof, uint32_t old, uint32_t new)
{
    const wls_instruction *at = &proof->functions[WLS_ORIGINAL]->instructions[old];
    if (wls_gets_pc(at->operation)) {
        const wls_application *destination = destination_of(proof, WLS_ORIGINAL, old);
        return destination && destination == destination_of(proof, WLS_EDITED, new);
    }
    if (at->flow == WLS_FLOW_CALL)
        wls_rely_on(proof, WLS_PREMISE_CALLS);
    if (wls_has(at->operation, WLS_IS_CONTROL))
        return at->flow == WLS_FLOW_LOCAL ||
               (!wls_find_operand(at->operation, WLS_ROLE_TARGET) && !wls_reads_pc(at->operation));
    return !wls_find_unknown_symbol(proof->functions[WLS_ORIGINAL], at->operation).size &&
           !wls_find_unknown_symbol(proof->functions[WLS_EDITED], at->operation).size;
}

/* s_getpc, perhaps a distance put in a register, the addition, and that of the carry. */
typedef struct address_run {
    uint32_t base, last;
    wls_pc_sum sum;
} address_run;

static unsigned result_of(const wls_function *function, uint32_t instruction)
{
    const wls_operand *result =
        wls_find_operand(wls_operation_at(function, instruction), WLS_ROLE_DST);
    return result ? result->registers.first : WLS_NONE;
}

/* True if that instruction holds the distance of such a run, which leaves only the address. */
static bool find_address_run(const wls_cfg *cfg, uint32_t holder, address_run *run)
{
    const wls_function *function = cfg->function;
    uint32_t block = wls_block_of(cfg, holder), end = cfg->blocks[block].end;
    run->base = holder - 1;
    if (holder == cfg->blocks[block].first || !wls_gets_pc(wls_operation_at(function, run->base)) ||
        !wls_read_pc_sum(function->instructions, function->instruction_count, run->base,
                         &run->sum) ||
        run->sum.holder != holder)
        return false;
    unsigned low = result_of(function, run->base), distance = result_of(function, holder);
    uint32_t adder = holder;
    while (adder < end && result_of(function, adder) == distance && distance != low &&
           (adder == holder || wls_operation_at(function, adder)->mnemonic == WLS_OP_S_ABS_I32))
        adder++;
    run->last = adder + 1;
    wls_formula carry;
    if (run->last >= end || result_of(function, adder) != low ||
        !wls_find_formula(wls_operation_at(function, run->last), 0, &carry) ||
        carry.first != (wls_sign_of_sum(wls_operation_at(function, adder)) > 0
                            ? WLS_DO_ADD_CARRY
                            : WLS_DO_SUBTRACT_BORROW) ||
        carry.result.first != low + 1 || carry.a.registers.count != 1 ||
        carry.a.registers.first != low + 1 || !carry.b.is_constant)
        return false;
    wls_register_set live;
    if (run->last + 1 < end)
        wls_live_before(wls_analyses_of(cfg), block, run->last + 1, &live);
    else
        wls_live_out(wls_analyses_of(cfg), block, &live);
    return !wls_has_register(&live, WLS_SCC) &&
           (distance == low || !wls_has_register(&live, distance));
}

/* An edit changes the distance to a place, though the two runs that add it agree in all else. */
static bool hold_one_distance(wls_proof *proof, uint32_t old, uint32_t new)
{
    const wls_function *const *functions = proof->functions;
    address_run a, b;
    if (wls_operation_at(functions[0], old)->mnemonic !=
            wls_operation_at(functions[1], new)->mnemonic ||
        result_of(functions[0], old) != result_of(functions[1], new) ||
        !find_address_run(proof->pairing->versions[0], old, &a) ||
        !find_address_run(proof->pairing->versions[1], new, &b) ||
        a.last - a.base != b.last - b.base || (a.sum.bytes < 0) != (b.sum.bytes < 0))
        return false;
    for (uint32_t i = 0; a.base + i <= a.last; i++)
        if (a.base + i != old && !wls_same_operation(wls_operation_at(functions[0], a.base + i),
                                                     wls_operation_at(functions[1], b.base + i)))
            return false;
    return mean_the_same(proof, a.base, b.base);
}

static bool do_the_same(wls_proof *proof, uint32_t old, uint32_t new)
{
    const wls_instruction *a = &proof->functions[WLS_ORIGINAL]->instructions[old];
    const wls_instruction *b = &proof->functions[WLS_EDITED]->instructions[new];
    if (a->flow != b->flow)
        return false;
    if (wls_has(a->operation, WLS_IS_BRANCH) && a->operation->encoding == WLS_SOPP)
        return a->operation->mnemonic == b->operation->mnemonic && a->target != WLS_NONE &&
               b->target != WLS_NONE;
    return (wls_same_operation(a->operation, b->operation) &&
            (!wls_uses_address(a) || mean_the_same(proof, old, new))) ||
           hold_one_distance(proof, old, new);
}

static void drop_end(wls_segment_code *code, bool is_front)
{
    code->instructions += is_front;
    code->count--;
}

/* The first or last instruction that does work, after dropping those beyond it; or WLS_NONE. */
static uint32_t find_end(const wls_function *function, wls_segment_code *code, bool is_front)
{
    for (; code->count; drop_end(code, is_front)) {
        uint32_t instruction = code->instructions[is_front ? 0 : code->count - 1];
        if (!wls_only_takes_time(wls_operation_at(function, instruction)))
            return instruction;
    }
    return WLS_NONE;
}

/* `number` counts the pairs of instructions. */
static void trim(wls_proof *proof, wls_segment_code *code, bool is_front, uint32_t *number)
{
    const wls_function *const *functions = proof->functions;
    for (;;) {
        uint32_t old = find_end(functions[0], &code[0], is_front),
                 new = find_end(functions[1], &code[1], is_front);
        if (old == WLS_NONE || new == WLS_NONE || !do_the_same(proof, old, new))
            return;
        wls_behaviour does = wls_behaviour_of(functions[0], old);
        bool is_access = does.is_action || does.reads;
        proof->executions[0][old] = (wls_visit){
            .place = ++*number, .is_access = is_access, .has_partner = is_access, .partner = new};
        proof->executions[1][new] = proof->executions[0][old];
        proof->executions[1][new].partner = old;
        drop_end(&code[0], is_front);
        drop_end(&code[1], is_front);
    }
}

static bool needs_context(const wls_function *function, const wls_segment_code *code)
{
    for (uint32_t i = 0; i < code->count; i++) {
        const wls_instruction *at = &function->instructions[code->instructions[i]];
        if (wls_has(at->operation, WLS_IS_CONTROL) || wls_uses_address(at))
            return true;
    }
    return false;
}

bool wls_align_versions(wls_proof *proof, wls_windows *windows)
{
    const wls_function *const *functions = proof->functions;
    if (functions[WLS_ORIGINAL]->descriptor.first_agpr !=
        functions[WLS_EDITED]->descriptor.first_agpr)
        return false;
    uint32_t number = 0, size = 0;
    for (uint32_t segment = 0; segment < proof->pairing->graph.block_count; segment++) {
        const wls_segment_code *whole = proof->pairing->segments[segment].code;
        wls_window window = {segment, {whole[0], whole[1]}};
        trim(proof, window.code, true, &number);
        trim(proof, window.code, false, &number);
        if (whole[0].is_inverted != whole[1].is_inverted ||
            needs_context(functions[0], &window.code[0]) ||
            needs_context(functions[1], &window.code[1]))
            return false;
        if (window.code[0].count || window.code[1].count)
            WLS_PUSH(&proof->round, windows, window);
        size += window.code[0].count;
    }
    return size <= functions[WLS_ORIGINAL]->instruction_count / 2;
}

/* Changes */

enum {
    TALLY_SIZE = 1 << 10
};

static int *place_in_tally(int *tally, uint32_t first, uint32_t second)
{
    return &tally[wls_hash((uint32_t[]){first, second}, 2 * sizeof(uint32_t)) % TALLY_SIZE];
}

/* The new version's instructions are counted up and the old one's down, so what both have cancels.
 */
wls_changes wls_find_changes(wls_proof *proof)
{
    int *results = WLS_NEW_ARRAY(proof->arena, int, TALLY_SIZE),
        *opcodes = WLS_NEW_ARRAY(proof->arena, int, TALLY_SIZE);
    for (uint32_t segment = 0; segment < proof->pairing->graph.block_count; segment++) {
        for (unsigned version = 0; version < WLS_VERSIONS; version++) {
            const wls_segment_code *code = &proof->pairing->segments[segment].code[version];
            int step = version == WLS_EDITED ? 1 : -1;
            for (uint32_t i = 0; i < code->count; i++) {
                const wls_operation *operation =
                    wls_operation_at(proof->functions[version], code->instructions[i]);
                for (const wls_operand *operand = operation->operands;
                     operand < operation->operands + operation->operand_count; operand++)
                    if (operand->use & WLS_WRITE)
                        *place_in_tally(results, operation->mnemonic, operand->registers.first) +=
                            step;
                if (wls_has(operation, WLS_IS_ALU) && !wls_only_takes_time(operation))
                    *place_in_tally(opcodes, operation->mnemonic, segment) += step;
            }
        }
    }
    bool gains = false, loses = false, reshapes = false;
    for (unsigned i = 0; i < TALLY_SIZE; i++) {
        gains |= results[i] > 0;
        loses |= results[i] < 0;
        reshapes |= opcodes[i] != 0;
    }
    return (wls_changes){gains && loses, reshapes};
}
