/* Finds registers past a kernel's allocation, and unwritten ones that decide an address or a
 * branch.
 *
 * Both show where a register is touched before anything has written it. So one pass over the
 * blocks, in reverse post-order and without the back edges, keeps the set of suspects: registers
 * that are unwritten, or were computed from such. An instruction that touches none costs one test
 * for each operand. The set errs on the large side, and unwritten.c confirms each finding on the
 * values. */
#include "analysis/effects.h"
#include "analysis/liveness.h"
#include "check/lint/parts.h"
#include "check/lint/unwritten.h"

enum {
    VGPR_COUNT = WLS_AGPR0 - WLS_VGPR0,
    MOST_USER_SGPRS = 16,
    MOST_QUERIES = 256, /* of the values, in one function */
};

/* The lanes of a VGPR that v_writelane has given a suspect value so far, and any other value. */
typedef struct spill_lanes {
    uint64_t suspect, sound;
} spill_lanes;

typedef struct register_check {
    const wls_pass *pass;
    const wls_function *function;
    const wls_entry_state *entry;
    wls_register_set unset;       /* at the entry, less those that a finding has named */
    wls_register_set unallocated; /* likewise */
    wls_register_set suspects;    /* at the instruction in hand */
    spill_lanes *spills;          /* for each VGPR; NULL until there is a v_writelane */
    wls_point point;
    unsigned queries;
} register_check;

static wls_registers run_from(unsigned first, unsigned end)
{
    return (wls_registers){(uint16_t)first, (uint16_t)(end > first ? end - first : 0)};
}

static void start_sets(register_check *check)
{
    const wls_entry_state *entry = check->entry;
    unsigned id_registers = entry->ids_are_packed ? 1 : entry->workitem_ids;
    wls_add_registers(&check->unset, run_from(WLS_SGPR0 + entry->set_sgprs, WLS_VCC_HI + 1));
    wls_add_registers(&check->unset, run_from(WLS_VGPR0 + id_registers, WLS_REGISTER_COUNT));
    wls_add_registers(&check->unset, (wls_registers){WLS_M0, 1});
    wls_add_registers(&check->unset, (wls_registers){WLS_SCC, 1});

    wls_register_set *past = &check->unallocated;
    if (entry->allocated_sgprs)
        wls_add_registers(past, run_from(WLS_SGPR0 + entry->allocated_sgprs, WLS_VCC_LO));
    if (entry->allocated_vgprs) {
        wls_add_registers(past, run_from(WLS_VGPR0 + entry->allocated_vgprs, WLS_AGPR0));
        wls_add_registers(past, run_from(WLS_AGPR0 + entry->allocated_agprs, WLS_REGISTER_COUNT));
    }
}

/* ---- The allocation ---- */

static void describe_allocation(const register_check *check, wls_finding *finding)
{
    wls_arena *arena = check->pass->keep;
    const wls_entry_state *entry = check->entry;
    unsigned first = finding->registers.first;
    unsigned owned = entry->allocated_sgprs;
    const char *file = "SGPR", *directive = "`.amdhsa_next_free_sgpr`";
    if (wls_is_vector(first)) {
        owned = wls_is_agpr(first) ? entry->allocated_agprs : entry->allocated_vgprs;
        file = wls_is_agpr(first) ? "AGPR" : "VGPR";
        directive =
            wls_is_agpr(first) || !wls_target_in(&check->function->target, WLS_SHARED_REGISTER_FILE)
                ? "`.amdhsa_next_free_vgpr`"
                : "`.amdhsa_next_free_vgpr` and `.amdhsa_accum_offset`";
    }
    finding->message = wls_format(arena, "%s is past the %u %ss that the kernel allocates",
                                  wls_registers_name(arena, finding->registers), owned, file);
    finding->consumer_note = "first used here";
    finding->help = wls_format(arena, "raise %s in the kernel descriptor", directive);
}

/* Whether an instruction writes a register under one name while the other name is live. */
static bool overwrites_alias(const wls_operation *operation, const wls_register_set *live,
                             wls_registers aliases)
{
    unsigned distance = WLS_AGPR0 - aliases.first;
    for (unsigned i = 0; i < operation->operand_count; i++) {
        wls_registers result = operation->operands[i].registers;
        for (unsigned n = result.first;
             (operation->operands[i].use & WLS_WRITE) && n < result.first + result.count; n++)
            if ((wls_registers_hold(aliases, n) && wls_has_register(live, n + distance)) ||
                (wls_is_agpr(n) && wls_registers_hold(aliases, n - distance) &&
                 wls_has_register(live, n - distance)))
                return true;
    }
    return false;
}

static uint32_t find_clash(const wls_cfg *cfg, wls_registers aliases)
{
    wls_analyses *analyses = wls_analyses_of(cfg);
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++) {
        const wls_block *block = &cfg->blocks[cfg->order[rank]];
        wls_register_set live;
        wls_live_out(analyses, cfg->order[rank], &live);
        for (uint32_t at = block->end; at-- > block->first;) {
            if (overwrites_alias(wls_operation_at(cfg->function, at), &live, aliases))
                return at;
            wls_step_back(analyses, at, &live);
        }
    }
    return WLS_NONE;
}

/* Where the two share a file, the VGPRs past the last are the AGPRs under other names. That is one
 * mistake for them all, and does harm only where both names hold a value at once. */
static void allow_for_shared_file(register_check *check, wls_finding *finding)
{
    wls_arena *arena = check->pass->keep;
    const wls_entry_state *entry = check->entry;
    unsigned first = WLS_VGPR0 + entry->allocated_vgprs;
    wls_registers aliases = run_from(first, WLS_MIN(first + entry->allocated_agprs, WLS_AGPR0));
    if (!wls_target_in(&check->function->target, WLS_SHARED_REGISTER_FILE) ||
        !wls_registers_hold(aliases, finding->registers.first))
        return;
    uint32_t clash = find_clash(check->pass->cfg, aliases);
    finding->severity = clash == WLS_NONE ? WLS_WARNING : WLS_ERROR;
    finding->note = wls_format(
        arena, "v%u is another name for a0, and so on; %s", entry->allocated_vgprs,
        clash == WLS_NONE
            ? "no value is lost, as the kernel never needs both names at once"
            : wls_format(arena, "the write at %s destroys a value held under the other name",
                         wls_place_name(arena, check->function, clash)));
    finding->help = "raise `.amdhsa_accum_offset` in the kernel descriptor";
    wls_remove_registers(&check->unallocated, aliases);
}

static void check_allocation(register_check *check, const wls_operation *operation)
{
    wls_finding *finding = NULL;
    for (unsigned i = 0; i < operation->operand_count; i++) {
        wls_registers named = operation->operands[i].registers;
        if (operation->operands[i].kind != WLS_OPERAND_REGISTERS ||
            !wls_has_any_register(&check->unallocated, named))
            continue;
        if (!finding) {
            finding = wls_add_finding(check->pass, &wls_lint_rules[WLS_LINT_PAST_ALLOCATION],
                                      WLS_ERROR, check->point.block, check->point.instruction);
            unsigned first = named.first;
            while (!wls_has_register(&check->unallocated, first))
                first++;
            finding->registers = run_from(first, named.first + named.count);
            describe_allocation(check, finding);
            allow_for_shared_file(check, finding);
        }
        wls_remove_registers(&check->unallocated, named);
    }
}

/* ---- Uses that decide something ---- */

/* What the operand decides, for a message; or NULL. The address of an image may have entries that
 * the hardware ignores, and a prefetch does no harm wherever it goes. */
static const char *decided_by(const wls_operation *operation, const wls_operand *operand)
{
    if (!(operand->use & WLS_READ))
        return NULL;
    if (wls_has(operation, WLS_IS_CONTROL))
        return "branch";
    if (!wls_has(operation, WLS_IS_MEMORY) || !wls_has(operation, WLS_LOADS | WLS_STORES) ||
        wls_has(operation, WLS_IS_PREFETCH))
        return NULL;
    switch (operand->role) {
    case WLS_ROLE_BASE:
    case WLS_ROLE_SAMPLER:
        return operand->registers.count > 2 ? "descriptor" : "address";
    case WLS_ROLE_ADDRESS:
        return operation->encoding == WLS_IMAGE ? NULL : "address";
    case WLS_ROLE_OFFSET:
    case WLS_ROLE_LDS_ADDRESS:
        return "address";
    default:
        return operand->registers.first == WLS_M0 &&
                       (wls_has(operation, WLS_IS_LDS_DMA) ||
                        strstr(wls_mnemonic_name(operation->mnemonic), "_addtid"))
                   ? "LDS address"
                   : NULL;
    }
}

/* The first origin behind any of the registers. None of their origins is looked for again. */
static uint32_t take_origins(register_check *check, wls_registers registers, wls_paths_wanted paths)
{
    wls_values *values = wls_values_of(wls_analyses_of(check->pass->cfg));
    uint32_t first = WLS_NONE;
    for (unsigned number = registers.first; number < registers.first + registers.count; number++) {
        if (!wls_has_register(&check->suspects, number))
            continue;
        check->queries++;
        uint32_t origin = wls_unwritten_origin(values, &check->unset, check->point, number, paths);
        if (origin != WLS_NONE)
            wls_remove_registers(&check->unset, (wls_registers){(uint16_t)origin, 1});
        first = first == WLS_NONE ? origin : first;
    }
    return first;
}

/* No runtime can pass anything to a kernel that has neither user SGPRs nor metadata. So its
 * descriptor is only there for the assembler, and says nothing of what a real launch would set. */
static bool is_left_to_launch(const register_check *check, uint32_t origin)
{
    return wls_registers_hold((wls_registers){WLS_SGPR0, MOST_USER_SGPRS}, origin) &&
           check->entry->user_sgprs == 0 && check->function->descriptor.argument_bytes == 0 &&
           wls_workgroup_of(check->function).origin == WLS_SIZE_UNKNOWN;
}

static bool report_unwritten(register_check *check, const wls_operand *operand, const char *decided,
                             wls_paths_wanted paths)
{
    uint32_t origin = take_origins(check, operand->registers, paths);
    if (origin == WLS_NONE)
        return false;
    wls_arena *arena = check->pass->keep;
    bool always = paths == WLS_EVERY_PATH;
    bool is_sure = always && !is_left_to_launch(check, origin);
    wls_finding *finding = wls_add_finding(check->pass, &wls_lint_rules[WLS_LINT_UNWRITTEN],
                                           is_sure ? WLS_ERROR : WLS_WARNING, check->point.block,
                                           check->point.instruction);
    const char *name = wls_registers_name(arena, (wls_registers){(uint16_t)origin, 1});
    finding->registers = operand->registers;
    finding->message = wls_format(arena, "this %s depends on %s, which %s", decided, name,
                                  always ? "nothing has written" : "some path has not written");
    finding->consumer_note = wls_registers_hold(operand->registers, origin)
                                 ? "used here"
                                 : wls_format(arena, "comes from %s", name);
    finding->note = wls_format(arena,
                               "a wave starts with only the registers that its kernel descriptor "
                               "asks for, so %s holds what an earlier wave left",
                               name);
    if (check->entry->user_sgprs == 0 && operand->registers.first == WLS_SGPR0)
        finding->help = "for the arguments' address in s[0:1], add "
                        "`.amdhsa_user_sgpr_kernarg_segment_ptr 1` to the descriptor";
    return true;
}

static void check_decisions(register_check *check, const wls_operation *operation)
{
    for (unsigned i = 0; i < operation->operand_count && check->queries < MOST_QUERIES; i++) {
        const wls_operand *operand = &operation->operands[i];
        const char *decided = decided_by(operation, operand);
        if (!decided || !wls_has_any_register(&check->suspects, operand->registers))
            continue;
        if (!report_unwritten(check, operand, decided, WLS_EVERY_PATH) &&
            check->pass->options->strict)
            report_unwritten(check, operand, decided, WLS_SOME_PATH);
        /* They have been judged, and would only be judged the same at their next use. */
        wls_remove_registers(&check->suspects, operand->registers);
    }
}

/* ---- Following the suspects ---- */

static bool is_suspect(const register_check *check, const wls_operand *operand)
{
    return operand->kind == WLS_OPERAND_REGISTERS &&
           wls_has_any_register(&check->suspects, operand->registers);
}

static void set_suspect(register_check *check, wls_registers registers, bool suspect)
{
    if (suspect)
        wls_add_registers(&check->suspects, registers);
    else
        wls_remove_registers(&check->suspects, registers);
}

/* Compilers spill SGPRs into the lanes of a VGPR that is otherwise unwritten. False if the
 * instruction is no such spill or reload. */
static bool follow_spill(register_check *check, const wls_operation *operation)
{
    bool is_spill = operation->mnemonic == WLS_OP_V_WRITELANE_B32;
    if (!is_spill && operation->mnemonic != WLS_OP_V_READLANE_B32)
        return false;
    const wls_operand *result = &operation->operands[0], *source = result + 1, *lane = result + 2;
    const wls_operand *vgpr = is_spill ? result : source;
    if (lane->kind != WLS_OPERAND_CONSTANT || vgpr->kind != WLS_OPERAND_REGISTERS ||
        result->kind != WLS_OPERAND_REGISTERS ||
        !wls_registers_hold((wls_registers){WLS_VGPR0, VGPR_COUNT}, vgpr->registers.first))
        return false;
    if (!check->spills)
        check->spills = WLS_NEW_ARRAY(check->pass->scratch, spill_lanes, VGPR_COUNT);
    spill_lanes *lanes = &check->spills[vgpr->registers.first - WLS_VGPR0];
    uint64_t bit = UINT64_C(1) << (uint32_t)lane->value % check->function->target.wave_size;
    if (!is_spill) {
        set_suspect(check, result->registers,
                    is_suspect(check, vgpr) && ((lanes->suspect | ~lanes->sound) & bit));
    } else if (is_suspect(check, source)) {
        lanes->suspect |= bit;
        set_suspect(check, vgpr->registers, true);
    } else {
        lanes->sound |= bit;
    }
    return true;
}

/* The lowest place, within any source, of a suspect register. The words of a result below that
 * place do not depend on it. */
static unsigned lowest_suspect_word(const register_check *check, const wls_operation *operation)
{
    unsigned lowest = UINT16_MAX;
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        bool only_masks_lanes = wls_has(operation, WLS_IS_VALU) && (operand->use & WLS_HIDDEN) &&
                                operand->registers.first == WLS_EXEC_LO;
        if (!(operand->use & WLS_READ) || only_masks_lanes)
            continue;
        for (unsigned word = 0; word < WLS_MIN(operand->registers.count, lowest); word++)
            if (wls_has_register(&check->suspects, operand->registers.first + word))
                lowest = word;
    }
    return lowest;
}

static void follow_results(register_check *check, const wls_operation *operation)
{
    if (follow_spill(check, operation))
        return;
    unsigned lowest =
        wls_has(operation, WLS_IS_ALU) ? lowest_suspect_word(check, operation) : UINT16_MAX;
    for (unsigned i = 0; i < operation->operand_count; i++) {
        wls_registers result = operation->operands[i].registers;
        if (!(operation->operands[i].use & WLS_WRITE))
            continue;
        set_suspect(check, result, false);
        set_suspect(check, run_from(result.first + lowest, result.first + result.count), true);
    }
}

/* Calls, traps and indexed operands write registers that the instruction does not name. */
static void follow_unnamed_results(register_check *check, const wls_operation *operation)
{
    wls_effect_list effects;
    wls_effects_under(check->function, check->point.instruction, WLS_ENTRY_MODES, &effects);
    WLS_EACH_EFFECT (effect, &effects, WLS_MAY_WRITE)
        if (effect->operand == WLS_NO_OPERAND || (effect->how & WLS_INEXACT))
            set_suspect(check, effect->registers, false);
    if (operation->mnemonic == WLS_OP_S_SET_GPR_IDX_ON)
        set_suspect(check, (wls_registers){WLS_VGPR0, VGPR_COUNT}, false);
    if (operation->mnemonic == WLS_OP_S_ALLOC_VGPR)
        wls_remove_registers(&check->unallocated, (wls_registers){WLS_VGPR0, VGPR_COUNT});
    wls_unite_registers(&check->suspects, &check->unallocated);
}

static bool touches_suspect(const register_check *check, const wls_operation *operation)
{
    for (unsigned i = 0; i < operation->operand_count; i++)
        if (is_suspect(check, &operation->operands[i]))
            return true;
    return false;
}

static void walk_block(register_check *check, uint32_t block)
{
    const wls_block *span = &check->pass->cfg->blocks[block];
    for (uint32_t at = span->first; at < span->end; at++) {
        const wls_operation *operation = wls_operation_at(check->function, at);
        check->point = (wls_point){block, at};
        if (touches_suspect(check, operation)) {
            check_allocation(check, operation);
            check_decisions(check, operation);
            follow_results(check, operation);
        }
        if (wls_has(operation, WLS_IS_CALL | WLS_IS_JUMP | WLS_IS_RELATIVE | WLS_HAS_SIDE_EFFECTS))
            follow_unnamed_results(check, operation);
    }
}

/* A register is a suspect if it is one on every way in; under --strict, on any. */
static void enter_block(register_check *check, uint32_t block, const wls_register_set *at_bottom)
{
    const wls_cfg *cfg = check->pass->cfg;
    bool is_first = true;
    for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++) {
        const wls_edge *edge = wls_incoming(cfg, block, i);
        uint32_t from = edge->from;
        if (wls_retreats(cfg, edge))
            continue;
        if (is_first)
            check->suspects = at_bottom[from];
        else if (check->pass->options->strict)
            wls_unite_registers(&check->suspects, &at_bottom[from]);
        else
            for (size_t word = 0; word < WLS_COUNT_OF(check->suspects.words); word++)
                check->suspects.words[word] &= at_bottom[from].words[word];
        is_first = false;
    }
}

void wls_check_registers(const wls_pass *pass, const wls_entry_state *entry)
{
    const wls_cfg *cfg = pass->cfg;
    register_check check = {.pass = pass, .function = cfg->function, .entry = entry};
    start_sets(&check);
    check.suspects = check.unset;
    wls_register_set *at_bottom = WLS_NEW_RAW(pass->scratch, wls_register_set, cfg->block_count);
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++) {
        uint32_t block = cfg->order[rank];
        enter_block(&check, block, at_bottom);
        walk_block(&check, block);
        at_bottom[block] = check.suspects;
    }
}
