#include "compare/execute.h"

#include "analysis/effects.h"
#include "analysis/jumps.h"
#include "analysis/lowering.h"
#include "compare/bit_forms.h"
#include "compare/lanes.h"
#include "compare/memory.h"
#include "compare/places.h"
#include "compare/pointers.h"
#include "compare/registers.h"

enum {
    NARROW_FILE = 256, /* VGPRs, on all chips but gfx1250 */
    WORD_SIZE = 4,
};

/* The sum on the program counter that is under way. */
typedef struct pc_sum {
    const wls_application *destination; /* NULL if there is none, or it is not known */
    wls_pc_sum written;
    const wls_term *low; /* of the program counter, until it has been added to */
    wls_term *carry;     /* from then on */
    bool subtracts;
} pc_sum;

/* One version, within a segment. */
typedef struct wls_machine {
    wls_proof *proof;
    const wls_function *function;
    const uint8_t *modes;
    uint32_t pc_count; /* instructions so far that read the program counter */
    pc_sum sum;
    uint32_t path; /* if not 0, a merge into this segment stands for that word of its key */
    wls_effect_list effects;
    wls_term *exec, *lanes; /* that the instruction reads; NULL for all */
    wls_instance site;
    WLS_LIST(wls_operand_value) inputs; /* of the whole instruction */
    WLS_LIST(wls_cell) results;         /* which are written once it has read everything */
} machine;

/* Reading */

static const wls_application *merge_behind(const machine *m, const wls_term *term)
{
    const wls_application *source = wls_application_of(&m->proof->table, term);
    return source && source->key[0] == WLS_KEY_MERGE && source->key[1] == m->proof->segment ? source
                                                                                            : NULL;
}

static wls_operand_value read_register(const machine *m, unsigned number, wls_term *lanes)
{
    wls_cell *cell = wls_cell_in(m->proof, m->proof->segment, m->site.version, number);
    wls_term *term = wls_read_cell(m->proof, cell, m->site.version, number, lanes);
    const wls_application *merge = m->path ? merge_behind(m, term) : NULL;
    return (wls_operand_value){
        cell, merge ? wls_term_in_key(&m->proof->table, merge, m->path) : term, (uint16_t)number};
}

static void add_input(machine *m, unsigned number, wls_term *lanes)
{
    wls_operand_value input = read_register(m, number, lanes);
    WLS_PUSH(&m->proof->round, &m->site.inputs, input);
}

static wls_registers within_file(const machine *m, wls_registers registers)
{
    if (registers.first + registers.count == WLS_AGPR0 &&
        registers.first < WLS_VGPR0 + NARROW_FILE &&
        !wls_target_in(&m->function->target, WLS_GFX1250))
        registers.count = (uint16_t)(WLS_VGPR0 + NARROW_FILE - registers.first);
    return registers;
}

static bool is_own(const machine *m, const wls_effect *effect)
{
    return effect->operand != WLS_NO_OPERAND &&
           (m->site.operation->operands[effect->operand].use & WLS_SECOND) == m->site.half;
}

static bool is_lane_switch(const wls_operation *operation, const wls_operand *operand)
{
    return !wls_has(operation, WLS_IS_SALU) && operand->use == (WLS_READ | WLS_HIDDEN) &&
           operand->registers.first == WLS_EXEC_LO;
}

/* Other code can see only the registers that this function names: it has left the rest alone. */
static void read_named(machine *m, wls_registers registers, wls_term *lanes)
{
    const uint64_t *named = m->proof->named.words;
    uint32_t end = registers.first + registers.count;
    for (uint32_t number = wls_next_bit(named, end, registers.first); number < end;
         number = wls_next_bit(named, end, number + 1))
        if (number != WLS_SCC && number != WLS_VCCZ_IS_STALE)
            add_input(m, number, lanes);
}

static void read_sources(machine *m)
{
    wls_instance *site = &m->site;
    const wls_operation *operation = site->operation;
    site->inputs.count = 0;
    memset(site->operands, 0, operation->operand_count * sizeof *site->operands);
    WLS_EACH_EFFECT (effect, &m->effects, WLS_READS | WLS_MAY_WRITE) {
        /* What is not surely overwritten is an input too. */
        if (!is_own(m, effect) ||
            (effect->how & (WLS_READS | WLS_SURELY_WRITES)) == WLS_SURELY_WRITES ||
            is_lane_switch(operation, &operation->operands[effect->operand]))
            continue;
        wls_registers registers = within_file(m, effect->registers);
        site->operands[effect->operand].first = site->inputs.count;
        site->operands[effect->operand].count = registers.count;
        for (unsigned i = 0; i < registers.count; i++)
            add_input(m, registers.first + i, m->lanes);
    }
    site->first_other = site->inputs.count;
    bool returns = m->function->instructions[site->instruction].flow != WLS_FLOW_CALL;
    WLS_EACH_EFFECT (effect, &m->effects, WLS_READS)
        if (effect->operand == WLS_NO_OPERAND && operation->mnemonic != WLS_OP_S_TRAP)
            read_named(m, effect->registers, returns ? NULL : m->exec);
    add_input(m, WLS_MODE_STATE, NULL);
    for (unsigned i = 0; i < operation->operand_count; i++)
        if (operation->operands[i].kind == WLS_OPERAND_SPECIAL &&
            operation->operands[i].value == WLS_SPECIAL_VCCZ)
            add_input(m, WLS_VCCZ_IS_STALE, NULL);
}

/* Keeps what was read, and EXEC, for an explanation. */
static void note_inputs(machine *m)
{
    for (uint32_t i = 0; i < m->site.inputs.count; i++)
        WLS_PUSH(&m->proof->round, &m->inputs, m->site.inputs.items[i]);
    for (unsigned i = 0;
         wls_is_skippable(m->site.operation) && i < m->function->target.wave_size / 32u; i++)
        WLS_PUSH(&m->proof->round, &m->inputs, read_register(m, WLS_EXEC_LO + i, NULL));
}

/* Writing */

static void add_result(machine *m, wls_cell_kind kind, unsigned number, wls_term *value)
{
    bool is_masked = wls_is_vector(number) && !wls_writes_all_lanes(m->site.operation);
    WLS_PUSH(&m->proof->round, &m->results,
             (wls_cell){(uint8_t)kind, (uint8_t)m->site.version, (uint16_t)number,
                        .writer = m->site.instruction, .value = value,
                        .mask = is_masked ? m->exec : NULL});
}

/* Before gfx10, writing half of VCC or loading it does not update the flag that branches test (LLVM
 * GCNSubtarget.h, partialVCCWritesUpdateVCCZ and hasReadVCCZBug). */
static void note_vcc_write(machine *m, wls_registers written)
{
    wls_registers shared = wls_registers_shared(written, (wls_registers){WLS_VCC_LO, 2});
    if (shared.count && wls_target_in(&m->function->target, WLS_GCN))
        add_result(m, WLS_CELL_WRITE, WLS_VCCZ_IS_STALE,
                   wls_constant_term(&m->proof->terms,
                                     shared.count == 1 || !wls_has(m->site.operation, WLS_IS_ALU)));
}

/* By the calling convention of every LLVM release (AMDGPUUsage, "Calling Convention"). */
static bool callee_keeps(unsigned number)
{
    if (wls_is_agpr(number))
        return number >= WLS_AGPR0 + 32;
    if (wls_is_vector(number))
        return number >= WLS_VGPR0 + 40 && (number - WLS_VGPR0) / 8 % 2 == 1;
    return (number >= 32 && number < WLS_VCC_LO && number / 8 % 2 == 0) || number == WLS_EXEC_LO ||
           number == WLS_EXEC_HI || number == WLS_MODE_STATE;
}

static void return_from_call(machine *m, const wls_application *call)
{
    wls_term *name = wls_result_term(&m->proof->table, call, WLS_NONE, false);
    const uint64_t *named = m->proof->named.words;
    wls_rely_on(m->proof, WLS_PREMISE_CALLS);
    for (uint32_t number = wls_next_bit(named, WLS_REGISTER_COUNT, 0); number != WLS_NONE;
         number = wls_next_bit(named, WLS_REGISTER_COUNT, number + 1))
        if (!callee_keeps(number))
            add_result(m, WLS_CELL_CLOBBER, number, name);
}

/* Computing */

static wls_term *read_for_lowering(void *context, unsigned number, bool all_lanes)
{
    const machine *m = context;
    return read_register(m, number, all_lanes ? NULL : m->lanes).term;
}

/* Lets wls_address_sum() see through the two halves of a 64-bit addition. */
static void note_carry(machine *m, const wls_formula *formula, wls_term *sum)
{
    unsigned last = formula->then ? formula->then : formula->first;
    if (last != WLS_DO_ADD || (formula->bits != 64 && formula->flag_effect != WLS_FLAG_CARRY))
        return;
    wls_term *addends[2] = {sum->form.operands[0], sum->form.operands[1]};
    const wls_formula_source *sources[] = {&formula->a, &formula->b};
    for (unsigned i = 0; i < 2 && !formula->then; i++)
        addends[i] = sources[i]->registers.count
                         ? read_register(m, sources[i]->registers.first, m->lanes).term
                         : wls_constant_term(&m->proof->terms, (uint32_t)sources[i]->constant);
    if (!formula->then || sum->form.kind == WLS_TERM_ADD)
        wls_note_carry(&m->proof->sums, addends[0], addends[1]);
}

/* Of the two ways to write a comparison, takes the one whose first source is the older value. */
static void order_comparison(const machine *m, wls_formula *formula)
{
    static const uint8_t mirrors[] = {
        [WLS_DO_EQUAL] = WLS_DO_EQUAL,
        [WLS_DO_UNEQUAL] = WLS_DO_UNEQUAL,
        [WLS_DO_LESS] = WLS_DO_GREATER,
        [WLS_DO_GREATER] = WLS_DO_LESS,
        [WLS_DO_LESS_EQUAL] = WLS_DO_GREATER_EQUAL,
        [WLS_DO_GREATER_EQUAL] = WLS_DO_LESS_EQUAL,
    };
    if (formula->first < WLS_DO_EQUAL || formula->first > WLS_DO_GREATER_EQUAL || formula->then)
        return;
    wls_formula_source sources[] = {formula->a, formula->b};
    uint32_t ages[2];
    for (unsigned i = 0; i < 2; i++) {
        const wls_term *term = sources[i].registers.count
                                   ? read_register(m, sources[i].registers.first, m->lanes).term
                                   : NULL;
        ages[i] = term && !wls_is_constant_term(term) ? term->id : UINT32_MAX;
    }
    if (ages[0] > ages[1]) {
        formula->first = mirrors[formula->first];
        formula->a = sources[1];
        formula->b = sources[0];
    }
}

static wls_term *lower(machine *m, const wls_formula *formula, unsigned number)
{
    wls_register_reader reader = {&m->proof->terms, m->function->target.wave_size, m,
                                  read_for_lowering};
    wls_term *term = wls_lower(&reader, formula, number);
    if (term && formula->first == WLS_DO_READ_FIRST && term->form.kind == WLS_TERM_READ_FIRST)
        return wls_one_lane_term(&m->proof->table, term);
    if (term && formula->result.count && number == formula->result.first)
        note_carry(m, formula, term);
    return term ? wls_representative(&m->proof->sums, term) : NULL;
}

/* A vector comparison leaves zeros for the lanes that are switched off. */
static wls_term *unknown_result(machine *m, const wls_application *source, uint32_t nth,
                                const wls_effect *effect, unsigned number)
{
    wls_terms *terms = &m->proof->terms;
    wls_term *result = wls_result_term(&m->proof->table, source, nth, wls_is_vector(number));
    if (number == WLS_SCC)
        return wls_is_not_zero_term(terms, result);
    if (!wls_has(m->site.operation, WLS_IS_VALU) || !wls_has(m->site.operation, WLS_IS_COMPARE) ||
        !(effect->how & WLS_SURELY_WRITES))
        return result;
    if (!m->exec->form.is_wide)
        return wls_binary_term(terms, WLS_TERM_AND, m->exec,
                               wls_result_term(&m->proof->table, source, 0, false));
    wls_term *both =
        wls_binary_term(terms, WLS_TERM_PAIR, wls_result_term(&m->proof->table, source, 0, false),
                        wls_result_term(&m->proof->table, source, 1, false));
    return wls_half_term(terms, wls_binary_term(terms, WLS_TERM_AND, m->exec, both),
                         number - effect->registers.first);
}

static uint32_t count_results(const machine *m)
{
    uint32_t count = 0;
    WLS_EACH_EFFECT (effect, &m->effects, WLS_MAY_WRITE)
        count += is_own(m, effect) ? within_file(m, effect->registers).count : 0;
    return count;
}

static void find_results(machine *m, wls_application *source, bool is_pure)
{
    wls_formula formula, copies[2];
    bool is_exact = !(m->modes[m->site.instruction] & (WLS_MAY_SKIP | WLS_MAY_INDEX)) ||
                    wls_has(m->site.operation, WLS_IS_SALU);
    bool is_modelled =
        is_pure && is_exact && wls_find_formula(m->site.operation, m->site.half, &formula);
    bool has_copies = is_pure && is_exact && wls_find_copies(m->site.operation, copies);
    if (is_modelled)
        order_comparison(m, &formula);
    wls_term **results = WLS_NEW_RAW(m->proof->arena, wls_term *, count_results(m));
    uint32_t count = 0;
    WLS_EACH_EFFECT (effect, &m->effects, WLS_MAY_WRITE) {
        wls_registers registers = within_file(m, effect->registers);
        for (unsigned i = 0; is_own(m, effect) && i < registers.count; i++, count++) {
            unsigned number = registers.first + i;
            if (has_copies)
                formula = copies[copies[1].result.first == number];
            results[count] = is_modelled || has_copies ? lower(m, &formula, number) : NULL;
            if (!results[count])
                results[count] = unknown_result(m, source, count, effect, number);
        }
    }
    source->results = results;
}

static void add_results(machine *m, wls_term *const *results)
{
    WLS_EACH_EFFECT (effect, &m->effects, WLS_MAY_WRITE) {
        if (!is_own(m, effect))
            continue;
        wls_registers registers = within_file(m, effect->registers);
        for (unsigned i = 0; i < registers.count; i++)
            add_result(m, WLS_CELL_WRITE, registers.first + i, *results++);
        note_vcc_write(m, registers);
    }
}

/* Whether EXEC bears on a result other than by choosing the lanes that get it. A mask that is read
 * is simplified by it. */
static bool needs_exec(const machine *m)
{
    const wls_operation *operation = m->site.operation;
    if (!wls_is_skippable(operation) || operation->mnemonic == WLS_OP_V_READLANE_B32 ||
        operation->mnemonic == WLS_OP_V_WRITELANE_B32)
        return false;
    WLS_EACH_EFFECT (effect, &m->effects, WLS_MAY_WRITE)
        if (wls_is_scalar(effect->registers.first))
            return true;
    return wls_depends_on_exec(operation) || wls_find_operand(operation, WLS_ROLE_MASK);
}

/* Addresses of code and data */

static wls_term *high_half_of_pc(wls_proof *proof)
{
    return wls_result_term(&proof->table, WLS_APPLY(&proof->table, WLS_KEY_ADDRESS), 0, false);
}

/* Whether the function does more with the program counter than keep it and prefetch from it. If
 * not, no result depends on where the code lies. */
static bool counts_from_pc(const machine *m)
{
    wls_setting *known = &m->proof->counts_from_pc[m->site.version];
    if (*known == WLS_UNSPECIFIED) {
        wls_arena *arena = m->proof->arena;
        wls_function copy = *m->function;
        copy.instructions =
            WLS_COPY(arena, wls_instruction, copy.instructions, copy.instruction_count);
        wls_address_survey survey = wls_survey_addresses(&copy, arena);
        *known = survey.taken.count || survey.unbounded != WLS_NONE ? WLS_ON : WLS_OFF;
    }
    return *known == WLS_ON;
}

/* The address of the next instruction. It is a number only if a number is added to it whose
 * destination is not known, and which so counts from where the code lies in its object. */
static void read_program_counter(machine *m)
{
    wls_proof *proof = m->proof;
    const wls_instruction *at = &m->function->instructions[m->site.instruction];
    const wls_application *place =
        WLS_APPLY(&proof->table, WLS_KEY_ADDRESS, proof->segment, m->pc_count);
    m->pc_count++;
    wls_term *halves[] = {wls_result_term(&proof->table, place, 0, false), high_half_of_pc(proof)};
    pc_sum *sum = &m->sum;
    *sum = (pc_sum){0};
    bool has_sum = wls_gets_pc(at->operation) &&
                   wls_read_pc_sum(m->function->instructions, m->function->instruction_count,
                                   m->site.instruction, &sum->written);
    if (has_sum)
        sum->destination =
            wls_name_destination(proof, m->site.version, m->site.instruction, &sum->written);
    if (sum->destination) {
        halves[0] = wls_result_term(&proof->table, place, 1 + sum->destination->number, false);
    } else if (wls_gets_pc(at->operation)) {
        wls_rely_on(proof, WLS_PREMISE_DATA);
        if (at->address != WLS_NO_ADDRESS &&
            (has_sum ? sum->written.term->kind != WLS_OPERAND_SYMBOL : counts_from_pc(m)))
            halves[0] = wls_constant_term(&proof->terms, (uint32_t)(at->address + WORD_SIZE));
    }
    sum->low = halves[0];
    m->site.pc = place;
    m->site.pc_instruction = m->site.instruction;
    if (at->operation->operands[0].kind == WLS_OPERAND_REGISTERS)
        add_results(m, halves);
}

static wls_term *high_half_of_destination(machine *m, const wls_term *of_pc)
{
    wls_applications *table = &m->proof->table;
    return wls_result_term(
        table, WLS_APPLY(table, WLS_KEY_HIGH_ADDRESS, m->sum.destination->number, of_pc->id), 0,
        false);
}

/* Whether the second source is the high half of the distance whose low half was just added. */
static bool adds_high_half(const machine *m, const wls_formula *formula)
{
    const wls_pc_sum *written = &m->sum.written;
    wls_symbol_reference low, high;
    if (formula->first != (m->sum.subtracts ? WLS_DO_SUBTRACT_BORROW : WLS_DO_ADD_CARRY) ||
        !formula->b.operand)
        return false;
    if (formula->b.is_constant)
        return written->term->kind == WLS_OPERAND_CONSTANT &&
               formula->b.constant == (written->bytes < 0 && !m->sum.subtracts ? UINT32_MAX : 0);
    return wls_operand_symbol(wls_operation_at(m->function, written->holder), written->term,
                              &low) &&
           wls_operand_symbol(m->site.operation, formula->b.operand, &high) &&
           wls_text_equal(low.name, high.name) && wls_text_is(high.relocation, "@rel32@hi");
}

/* The two additions that lead from the program counter to a known destination give its halves. */
static bool add_to_program_counter(machine *m)
{
    wls_applications *table = &m->proof->table;
    pc_sum *sum = &m->sum;
    wls_formula formula;
    if (!sum->destination || !wls_has(m->site.operation, WLS_IS_SALU) ||
        !wls_find_formula(m->site.operation, 0, &formula) || !formula.result.count ||
        !formula.a.registers.count)
        return false;
    const wls_term *first = read_register(m, formula.a.registers.first, NULL).term;
    wls_term *results[2];
    if (first == sum->low) {
        if (formula.first != WLS_DO_ADD && formula.first != WLS_DO_SUBTRACT)
            return false;
        sum->low = NULL;
        sum->subtracts = formula.first == WLS_DO_SUBTRACT;
        sum->carry = wls_is_not_zero_term(
            table->terms, wls_result_term(table, sum->destination,
                                          1 + 2u * formula.flag_effect + sum->subtracts, false));
        results[0] = wls_result_term(table, sum->destination, 0, false);
        results[1] = formula.bits == 64
                         ? high_half_of_destination(
                               m, read_register(m, formula.a.registers.first + 1, NULL).term)
                         : sum->carry;
    } else if (read_register(m, WLS_SCC, NULL).term == sum->carry && adds_high_half(m, &formula)) {
        results[0] = high_half_of_destination(m, first);
        results[1] = wls_is_not_zero_term(
            table->terms, wls_result_term(table, wls_application_of(table, results[0]), 1, false));
    } else {
        return false;
    }
    add_results(m, results);
    return true;
}

/* Running */

static bool load_arguments(machine *m)
{
    uint32_t pointer, offset;
    if (!wls_reads_arguments(m->proof, &m->site, &pointer, &offset))
        return false;
    wls_term *words[WLS_MOST_OPERANDS];
    for (unsigned i = 0; i < m->site.operation->operands[0].registers.count; i++)
        words[i] = wls_argument_value(m->proof, pointer, offset + i * WORD_SIZE);
    add_results(m, words);
    return true;
}

/* So that an instruction after a merge is seen to do what a copy of it on each path does. False
 * unless its inputs are all known on those paths. */
static bool run_on_each_path(machine *m)
{
    wls_proof *proof = m->proof;
    uint32_t size = 0, top = wls_birth_at_top(wls_rank_of(proof->pairing, proof->segment));
    for (uint32_t i = 0; i < m->site.inputs.count; i++) {
        const wls_application *merge = merge_behind(m, m->site.inputs.items[i].term);
        if (!merge && m->site.inputs.items[i].term->birth >= top)
            return false;
        size = merge ? merge->key_size : size;
    }
    uint32_t count = count_results(m);
    if (size == 0 || m->site.exec || !wls_spend(proof, size * count))
        return false;
    uint32_t *words = WLS_NEW_RAW(&proof->round, uint32_t, (size_t)size *count);
    for (m->path = 2; m->path < size; m->path++) {
        read_sources(m);
        wls_application *source = wls_identify(proof, &m->site);
        if (!source->results)
            find_results(m, source, true);
        for (uint32_t i = 0; i < count; i++)
            words[i * size + m->path] = source->results[i]->id;
    }
    m->path = 0;
    wls_term **results = WLS_NEW_RAW(&proof->round, wls_term *, count);
    for (uint32_t i = 0; i < count; i++)
        results[i] = wls_merge_term(proof, proof->segment, &words[(size_t)i * size], size);
    add_results(m, results);
    return true;
}

static void run_half(machine *m, wls_behaviour behaviour)
{
    wls_proof *proof = m->proof;
    const wls_operation *operation = m->site.operation;
    const wls_instruction *at = &m->function->instructions[m->site.instruction];
    read_sources(m);
    note_inputs(m);
    if (wls_gets_pc(operation) || (wls_has(operation, WLS_IS_CALL) && at->flow == WLS_FLOW_LOCAL)) {
        read_program_counter(m);
        return;
    }
    if (load_arguments(m) || add_to_program_counter(m) ||
        (wls_has(operation, WLS_IS_CONTROL) && !behaviour.is_action))
        return;
    if (proof->guess->splits_merges && !behaviour.is_action && !behaviour.reads &&
        run_on_each_path(m))
        return;
    wls_application *source = wls_identify(proof, &m->site);
    if (behaviour.is_action)
        source = wls_perform_action(proof, &m->site, behaviour, source);
    else if (behaviour.reads)
        source = wls_perform_load(proof, &m->site, behaviour, source);
    if (!source->results)
        find_results(m, source, !behaviour.is_action && !behaviour.reads);
    add_results(m, source->results);
    if (wls_sets_modes(operation))
        add_result(m, WLS_CELL_WRITE, WLS_MODE_STATE,
                   wls_result_term(&proof->table, source, WLS_NONE, false));
    if (at->flow == WLS_FLOW_CALL)
        return_from_call(m, source);
}

static void keep_inputs(machine *m, uint32_t instruction)
{
    wls_visit *execution = &m->proof->executions[m->site.version][instruction];
    execution->inputs =
        WLS_COPY(&m->proof->round, wls_operand_value, m->inputs.items, m->inputs.count);
    execution->input_count = m->inputs.count;
    execution->place = m->proof->segment;
}

/* With no lane switched on, v_readfirstlane reads lane 0. A wave starts with at least one. */
static bool may_read_idle_lane(const machine *m)
{
    wls_proof *proof = m->proof;
    if (m->site.operation->mnemonic != WLS_OP_V_READFIRSTLANE_B32 ||
        !wls_range_holds(m->exec->range, 0) ||
        (!proof->guess->is_local && wls_is_within(proof, wls_entry_exec(proof), m->exec)))
        return false;
    proof->may_read_idle_lane = true;
    if (proof->guess->some_lane_runs)
        wls_rely_on(proof, WLS_PREMISE_SOME_LANE);
    return !proof->guess->some_lane_runs;
}

static void run_instruction(machine *m, uint32_t instruction)
{
    wls_proof *proof = m->proof;
    const wls_operation *operation = wls_operation_at(m->function, instruction);
    unsigned modes = m->modes[instruction];
    if (wls_only_takes_time(operation) || (!(modes & WLS_MAY_ISSUE) && wls_is_skippable(operation)))
        return;
    wls_effects_under(m->function, instruction, modes, &m->effects);
    m->site.instruction = instruction;
    m->site.operation = operation;
    m->exec = wls_exec_in(proof, proof->segment, m->site.version);
    m->site.exec = needs_exec(m) ? m->exec : NULL;
    m->lanes = wls_reads_all_lanes(operation) || may_read_idle_lane(m) ? NULL : m->exec;
    m->inputs.count = m->results.count = 0;
    wls_behaviour behaviour = wls_behaviour_of(m->function, instruction);
    for (unsigned half = 0; half <= (operation->second_mnemonic ? WLS_SECOND : 0);
         half += WLS_SECOND) {
        m->site.half = half;
        run_half(m, behaviour);
    }
    keep_inputs(m, instruction);
    for (uint32_t i = 0; i < m->results.count; i++)
        wls_write_cell(proof, m->results.items[i]);
    wls_spend(proof, 1 + (m->inputs.count + m->results.count) / 16);
}

/* Leaving a segment. Each of these gives what decides where control goes, or what it leaves behind.
 */

static const wls_application *name_inputs(machine *m, uint32_t first_word)
{
    wls_start_key(&m->proof->table, WLS_KEY_EXIT);
    wls_add_word(&m->proof->table, first_word);
    for (uint32_t i = 0; i < m->site.inputs.count; i++)
        wls_add_word(&m->proof->table, m->site.inputs.items[i].term->id);
    return wls_apply(&m->proof->table);
}

static const wls_application *name_condition(machine *m, const wls_segment_code *code)
{
    wls_terms *terms = &m->proof->terms;
    wls_register_reader reader = {terms, m->function->target.wave_size, m, read_for_lowering};
    const wls_operation *branch = wls_operation_at(m->function, wls_last_in(code));
    wls_term *flag, *stale = wls_constant_term(terms, 0);
    switch (branch->mnemonic) {
    case WLS_OP_S_CBRANCH_SCC0:
    case WLS_OP_S_CBRANCH_SCC1:
        flag = read_register(m, WLS_SCC, NULL).term;
        break;
    case WLS_OP_S_CBRANCH_VCCZ:
    case WLS_OP_S_CBRANCH_VCCNZ:
        flag = wls_read_mask(&reader, WLS_VCC_LO);
        stale = read_register(m, WLS_VCCZ_IS_STALE, NULL).term;
        break;
    case WLS_OP_S_CBRANCH_EXECZ:
    case WLS_OP_S_CBRANCH_EXECNZ:
        flag = wls_read_mask(&reader, WLS_EXEC_LO);
        break;
    default:
        return name_inputs(m, branch->mnemonic);
    }
    flag = code->is_inverted ? wls_is_zero_term(terms, flag) : wls_is_not_zero_term(terms, flag);
    bool is_opposite;
    flag = wls_normal_test(terms, flag, &is_opposite);
    return WLS_APPLY(&m->proof->table, WLS_KEY_EXIT, WLS_NONE - is_opposite, flag->id, stale->id);
}

/* Whatever follows a fragment may read any register. */
static const wls_application *name_registers(machine *m)
{
    m->site.inputs.count = 0;
    add_input(m, WLS_SCC, NULL);
    read_named(m, (wls_registers){0, WLS_REGISTER_COUNT}, NULL);
    wls_visit *ending = &m->proof->endings[m->site.version];
    ending->inputs =
        WLS_COPY(&m->proof->round, wls_operand_value, m->site.inputs.items, m->site.inputs.count);
    ending->input_count = m->site.inputs.count;
    return name_inputs(m, 0);
}

static machine *run_code(wls_proof *proof, unsigned version, const wls_segment_code *code)
{
    if (!proof->machine)
        proof->machine = WLS_NEW(&proof->round, machine);
    machine *m = proof->machine;
    m->proof = proof;
    m->function = proof->functions[version];
    m->modes = wls_modes_of(wls_analyses_of(proof->pairing->versions[version]));
    m->pc_count = m->site.inputs.count = 0;
    m->site.version = version;
    m->site.pc = m->sum.destination = NULL;
    for (uint32_t i = 0; i < code->count && proof->budget >= 0; i++)
        run_instruction(m, code->instructions[i]);
    return m;
}

static const wls_application *name_exit(machine *m, const wls_segment *segment)
{
    const wls_segment_code *code = &segment->code[m->site.version];
    if (m->proof->budget < 0)
        return NULL;
    return segment->end == WLS_ENDS_AT_BRANCH ? name_condition(m, code)
           : segment->end == WLS_ENDS_CODE    ? name_registers(m)
           : segment->end == WLS_ENDS_AT_JUMP ? name_inputs(m, 0)
                                              : NULL;
}

static void note_other_exit(wls_proof *proof, const wls_segment *segment)
{
    wls_mismatch found = {WLS_VERDICT_DIFFERS,
                          {.at = {wls_last_in(&segment->code[0]), wls_last_in(&segment->code[1])}},
                          .has_cause = true};
    if (segment->end == WLS_ENDS_CODE) {
        found.verdict = WLS_VERDICT_UNPROVED;
        found.is_at_end = true;
        found.difference.reason =
            "the code has no s_endpgm, so what follows it may read any register";
    } else {
        found.difference.reason =
            wls_format(&proof->round, "so the branch at %s may go another way",
                       wls_name_place(proof, WLS_EDITED, found.difference.at[WLS_EDITED]));
    }
    wls_note_mismatch(proof, found);
}

void wls_run_segment(wls_proof *proof, uint32_t segment)
{
    const wls_segment *whole = &proof->pairing->segments[segment];
    const wls_application *exits[WLS_VERSIONS];
    wls_enter_segment(proof, segment);
    for (unsigned version = 0; version < WLS_VERSIONS; version++)
        exits[version] = name_exit(run_code(proof, version, &whole->code[version]), whole);
    wls_match_actions(proof);
    if (exits[0] != exits[1] && !proof->mismatch && proof->budget >= 0)
        note_other_exit(proof, whole);
}

static wls_term *held_in(wls_proof *proof, unsigned version, unsigned number)
{
    return wls_read_cell(proof, wls_cell_in(proof, proof->segment, version, number), version,
                         number, NULL);
}

bool wls_run_window(wls_proof *proof, const wls_window *window)
{
    wls_enter_segment(proof, window->segment);
    for (unsigned version = 0; version < WLS_VERSIONS; version++)
        run_code(proof, version, &window->code[version]);
    wls_match_actions(proof);
    for (unsigned version = 0; version < WLS_VERSIONS && !proof->mismatch; version++)
        for (const wls_cell *cell = wls_last_write(proof, version);
             cell && cell->segment == window->segment; cell = cell->previous)
            if (held_in(proof, WLS_ORIGINAL, cell->number) !=
                held_in(proof, WLS_EDITED, cell->number))
                return false;
    return !proof->mismatch && proof->budget >= 0;
}
