/* What stands in the way of a port: instructions that the new chip lacks, and those that it takes
 * to mean something else. Code that no path reaches counts too, since it must still assemble. */
#include "check/lint/parts.h"

enum {
    MOST_ERAS = 4,
    /* LLVM AMDGPU.td: FeatureRequiresAlignedVGPRs and FeatureGFX940Insts. */
    ALIGNS_TUPLES = WLS_GFX90A | WLS_GFX942 | WLS_GFX950 | WLS_GFX1250,
    RENAMES_CACHE_BITS = WLS_GFX942 | WLS_GFX950,
    KIB = 1024,
};

/* Something that differs between groups of chips, and the instructions that it bears on. */
typedef struct difference {
    bool (*bears_on)(const wls_operation *operation);
    bool once; /* it is reported only at the first of them */
    const char *subject, *help;
    struct {
        wls_families families;
        const char *text;
    } eras[MOST_ERAS];
} difference;

static bool uses_8_bit_floats(const wls_operation *operation)
{
    const char *name = wls_mnemonic_name(operation->mnemonic);
    return strstr(name, "fp8") || strstr(name, "bf8");
}

static bool uses_buffer_descriptor(const wls_operation *operation)
{
    return operation->encoding == WLS_BUFFER && wls_find_operand(operation, WLS_ROLE_BASE);
}

static bool is_vector_store(const wls_operation *operation)
{
    return wls_has(operation, WLS_IS_VMEM) && wls_has(operation, WLS_STORES);
}

/* Sources: LLVM's FeatureFP8ConversionInsts and hasOCPFP8; the buffer resource tables of the ISA
 * guides; src/analysis/events.c. */
static const difference differences[] = {
    {uses_8_bit_floats,
     false,
     "FP8 and BF8 are",
     "convert the data or its scales: the same bits are twice as large in OCP as in FNUZ",
     {{WLS_GFX942, "the FNUZ formats"},
      {WLS_GFX950 | WLS_RDNA, "the OCP formats, with another exponent bias and other NaNs,"}}},
    {uses_buffer_descriptor,
     true,
     "buffer descriptors have",
     "check the constants that fill the last words of each descriptor",
     {{WLS_GCN, "the gfx9 layout"},
      {WLS_GFX10, "the gfx10 layout"},
      {WLS_GFX11 | WLS_GFX1200, "the gfx11 layout"},
      {WLS_GFX1250, "the gfx1250 layout"}}},
    {is_vector_store,
     true,
     "a wait for stores is",
     "check each wait that is meant to cover a store, as before a barrier or a flag",
     {{WLS_GCN, "on vmcnt"}, {WLS_GFX10 | WLS_GFX11, "on vscnt"}, {WLS_GFX12, "on storecnt"}}},
};

typedef struct port_check {
    const wls_pass *pass;
    const wls_function *function;
    const wls_target *old, *new;
    uint32_t instruction;
    /* For each difference: what to say, until it need not be said again; else NULL. */
    const char *messages[WLS_COUNT_OF(differences)];
} port_check;

static wls_finding *report(const port_check *check, wls_lint_rule_id rule, const char *message)
{
    wls_finding *finding =
        wls_add_finding(check->pass, &wls_lint_rules[rule],
                        rule == WLS_LINT_NOT_ON_TARGET ? WLS_ERROR : WLS_WARNING,
                        wls_block_of(check->pass->cfg, check->instruction), check->instruction);
    finding->message = message;
    return finding;
}

/* "SUBJECT OLD on gfx942, and NEW on gfx950" */
static const char *contrast(const port_check *check, const char *subject, const char *old,
                            const char *new)
{
    return wls_format(check->pass->keep, "%s %s on %s, and %s on %s", subject, old,
                      check->old->processor->name, new, check->new->processor->name);
}

static const char *era_of(const difference *row, const wls_target *target)
{
    for (unsigned i = 0; i < MOST_ERAS; i++)
        if (wls_target_in(target, row->eras[i].families))
            return row->eras[i].text;
    return NULL;
}

static bool is_new_demand(const port_check *check, wls_families families)
{
    return wls_target_in(check->new, families) && !wls_target_in(check->old, families);
}

/* ---- Instructions ---- */

/* The parser takes these in any case, as it does not validate what makes no difference to it. */
static const char *find_refused_operand(const port_check *check, const wls_operation *operation)
{
    wls_arena *arena = check->pass->keep;
    const char *chip = check->new->processor->name;
    if (is_new_demand(check, RENAMES_CACHE_BITS) && wls_has(operation, WLS_IS_VMEM) &&
        (operation->modifiers & (WLS_MOD_GLC | WLS_MOD_SLC | WLS_MOD_SC1)) &&
        !memmem(operation->text, operation->text_size, " sc0", 4) &&
        !memmem(operation->text, operation->text_size, " sc1", 4) &&
        !memmem(operation->text, operation->text_size, " nt", 3))
        return wls_format(arena, "%s has sc0, sc1 and nt in place of glc and slc", chip);
    if (!is_new_demand(check, ALIGNS_TUPLES) || operation->encoding == WLS_IMAGE)
        return NULL;
    for (unsigned i = 0; i < operation->operand_count; i++) {
        wls_registers named = operation->operands[i].registers;
        if (operation->operands[i].kind == WLS_OPERAND_REGISTERS && wls_is_vector(named.first) &&
            named.count > 1 && named.first % 2)
            return wls_format(arena, "on %s, %s must start at an even register", chip,
                              wls_registers_name(arena, named));
    }
    return NULL;
}

/* Why the new chip does not take the instruction, or NULL. */
static const char *find_refusal(const port_check *check, const wls_operation *operation)
{
    if (wls_processor_at(operation->processor) == check->new->processor)
        return find_refused_operand(check, operation);
    wls_arena *arena = check->pass->keep;
    const char *chip = check->new->processor->name;
    wls_error error;
    const wls_operation *ported;
    wls_status status = wls_parse_operation(check->pass->scratch, check->new,
                                            wls_operation_text(operation), &ported, &error);
    if (status == WLS_OK)
        return NULL;
    if (status == WLS_ERR_UNSUPPORTED)
        return wls_format(arena, "%s has no %s", chip, wls_mnemonic_name(operation->mnemonic));
    return wls_format(arena, "%s does not take this instruction as it stands: %s", chip,
                      error.message);
}

/* A wait that is written as a number has its fields in other bits. */
static void check_wait(const port_check *check, const wls_operation *operation)
{
    const wls_operation *old;
    if (operation->mnemonic != WLS_OP_S_WAITCNT || wls_target_in(check->new, WLS_GFX12) ||
        wls_parse_operation(check->pass->scratch, check->old, wls_operation_text(operation), &old,
                            NULL) != WLS_OK ||
        memchr(operation->text, '(', operation->text_size) ||
        (old->wait->counters == operation->wait->counters &&
         memcmp(old->wait->count, operation->wait->count, sizeof old->wait->count) == 0))
        return;
    wls_finding *finding =
        report(check, WLS_LINT_CHANGES_MEANING,
               wls_format(check->pass->keep, "this number is another wait on %s than on %s",
                          check->new->processor->name, check->old->processor->name));
    finding->help = "name the counters, as in `vmcnt(0)`";
}

static void check_instruction(port_check *check)
{
    const wls_operation *operation = wls_operation_at(check->function, check->instruction);
    const char *refusal = find_refusal(check, operation);
    if (refusal) {
        report(check, WLS_LINT_NOT_ON_TARGET, refusal);
        return;
    }
    check_wait(check, operation);
    for (size_t i = 0; i < WLS_COUNT_OF(differences); i++) {
        if (!check->messages[i] || !differences[i].bears_on(operation))
            continue;
        report(check, WLS_LINT_CHANGES_MEANING, check->messages[i])->help = differences[i].help;
        if (differences[i].once)
            check->messages[i] = NULL;
        return;
    }
}

/* ---- The kernel as a whole, reported at its first instruction ---- */

/* For one workgroup (LLVM AMDGPU.td, FeatureAddressableLocalMemorySize). */
static uint32_t most_lds_bytes(const wls_target *target)
{
    if (wls_target_in(target, WLS_GFX1250))
        return 320 * KIB;
    return target->processor->families == WLS_GFX950 ? 160 * KIB : 64 * KIB;
}

static const char *layout_of_ids(const wls_entry_state *entry)
{
    return entry->ids_are_packed ? "packed into v0" : "in v0, v1 and v2";
}

static const char *place_of_group_ids(const wls_entry_state *entry)
{
    return entry->workgroup_ids_in_ttmps ? "in ttmp9 and ttmp7" : "in SGPRs";
}

static void check_launch(const port_check *check)
{
    wls_arena *arena = check->pass->keep;
    uint32_t lds_bytes = check->function->descriptor.lds_bytes;
    if (lds_bytes > most_lds_bytes(check->new))
        report(check, WLS_LINT_NOT_ON_TARGET,
               wls_format(arena, "the kernel needs %u bytes of LDS, and %s has %u", lds_bytes,
                          check->new->processor->name, most_lds_bytes(check->new)));

    wls_function original = *check->function;
    original.target = *check->old;
    wls_entry_state old = wls_entry_state_of(&original), new = wls_entry_state_of(check->function);
    if (check->old->wave_size != check->new->wave_size)
        report(check, WLS_LINT_CHANGES_MEANING,
               contrast(check, "a wave has", wls_format(arena, "%u lanes", check->old->wave_size),
                        wls_format(arena, "%u", check->new->wave_size)));
    else if (old.workitem_ids > 1 && old.ids_are_packed != new.ids_are_packed)
        report(check, WLS_LINT_CHANGES_MEANING,
               contrast(check, "work-item ids arrive", layout_of_ids(&old), layout_of_ids(&new)));
    else if (old.workgroup_ids_in_ttmps != new.workgroup_ids_in_ttmps)
        report(check, WLS_LINT_CHANGES_MEANING,
               contrast(check, "workgroup ids arrive", place_of_group_ids(&old),
                        place_of_group_ids(&new)));
}

void wls_check_port(const wls_pass *pass)
{
    const wls_function *function = pass->cfg->function;
    port_check check = {.pass = pass,
                        .function = function,
                        .old = &function->written_for,
                        .new = &function->target};
    for (size_t i = 0; i < WLS_COUNT_OF(differences); i++) {
        const char *old = era_of(&differences[i], check.old);
        const char *new = era_of(&differences[i], check.new);
        if (old && new && old != new)
            check.messages[i] = contrast(&check, differences[i].subject, old, new);
    }
    check_launch(&check);
    uint32_t count = wls_own_instruction_count(function);
    for (; check.instruction < count; check.instruction++)
        check_instruction(&check);
}
