#include "compare/compare.h"

#include "check/check.h"
#include "compare/alignment.h"
#include "compare/interface.h"
#include "compare/new_findings.h"
#include "compare/prove.h"
#include "isa/identity.h"

static bool is_same_instruction(const wls_instruction *old, const wls_instruction *new)
{
    return old->target == new->target && old->flow == new->flow &&
           wls_same_operation(old->operation, new->operation);
}

/* What an address of code or data stands for, only the proof can tell. */
static bool has_same_code(const wls_function *old, const wls_function *new, bool *uses_addresses)
{
    if (old->instruction_count != new->instruction_count || old->jump_count != new->jump_count ||
        (old->jump_count &&
         memcmp(old->jumps, new->jumps, old->jump_count * sizeof *old->jumps) != 0))
        return false;
    for (uint32_t i = 0; i < old->instruction_count; i++) {
        const wls_instruction *at = &old->instructions[i];
        if (!is_same_instruction(at, &new->instructions[i]))
            return false;
        *uses_addresses |= wls_uses_address(at);
    }
    return true;
}

static bool has_same_resources(const wls_function *old, const wls_function *new)
{
    const wls_descriptor *a = &old->descriptor, *b = &new->descriptor;
    return a->present == b->present && a->vgprs == b->vgprs && a->first_agpr == b->first_agpr &&
           a->sgprs == b->sgprs && a->lds_bytes == b->lds_bytes &&
           a->scratch_bytes == b->scratch_bytes && old->target.xnack == new->target.xnack;
}

bool wls_is_unchanged(const wls_cfg *old, const wls_cfg *new, wls_arena *scratch)
{
    bool uses_addresses = false;
    wls_comparison unused = {0};
    return has_same_code(old->function, new->function, &uses_addresses) &&
           has_same_resources(old->function, new->function) &&
           wls_compare_interfaces(old->function, new->function, scratch, &unused);
}

static void give_up(wls_comparison *result, wls_arena *keep, wls_difference why)
{
    *result = (wls_comparison){.verdict = WLS_VERDICT_UNPROVED};
    WLS_PUSH(keep, &result->differences, why);
}

/* Leaves the proof's state in `scratch`. */
static const wls_proof *prove_code(const wls_cfg *const versions[WLS_VERSIONS],
                                   const wls_compare_options *options, wls_arena *keep,
                                   wls_arena *scratch, wls_comparison *result)
{
    const wls_function *old = versions[WLS_ORIGINAL]->function,
                       *new = versions[WLS_EDITED]->function;
    bool uses_addresses = false;
    if (has_same_code(old, new, &uses_addresses) && !uses_addresses &&
        old->descriptor.first_agpr == new->descriptor.first_agpr) {
        result->verdict = WLS_VERDICT_SAME;
        return NULL;
    }
    wls_pairing *pairing = WLS_NEW(scratch, wls_pairing);
    wls_difference difference = {.at = {WLS_NONE, WLS_NONE},
                                 .reason =
                                     "code that is listed as it ran does not show its other paths"};
    if (old->executed_order || new->executed_order ||
        !wls_pair_graphs(versions, options, scratch, pairing, &difference)) {
        give_up(result, keep, difference);
        return NULL;
    }
    return wls_prove(pairing, options, keep, scratch, result);
}

void wls_compare_with_findings(const wls_cfg *const versions[WLS_VERSIONS],
                               const wls_findings findings[WLS_VERSIONS],
                               const wls_compare_options *options, wls_arena *keep,
                               wls_arena *scratch, wls_comparison *result)
{
    wls_arena_mark mark = wls_arena_save(scratch);
    const wls_function *functions[] = {versions[WLS_ORIGINAL]->function,
                                       versions[WLS_EDITED]->function};
    const wls_proof *proof = NULL;
    *result = (wls_comparison){0};
    if (wls_compare_interfaces(functions[WLS_ORIGINAL], functions[WLS_EDITED], keep, result))
        proof = prove_code(versions, options, keep, scratch, result);
    if (findings)
        wls_weigh_findings(functions, findings, proof, keep, scratch, result);
    if (result->verdict != WLS_VERDICT_SAME)
        result->assumptions.count = 0;
    wls_arena_restore(scratch, mark);
}

void wls_compare(const wls_cfg *old, const wls_cfg *new, const wls_compare_options *options,
                 wls_arena *keep, wls_arena *scratch, wls_comparison *result)
{
    wls_compare_with_findings((const wls_cfg *[]){old, new}, NULL, options, keep, scratch, result);
}

wls_status wls_compare_checked(const wls_cfg *old, const wls_cfg *new,
                               const wls_compare_options *options, wls_arena *keep,
                               wls_arena *scratch, wls_comparison *result, wls_error *error)
{
    const wls_cfg *versions[] = {old, new};
    wls_findings findings[WLS_VERSIONS];
    for (unsigned version = 0; version < WLS_VERSIONS; version++)
        WLS_TRY(wls_check_function(versions[version], &options->check, keep, scratch,
                                   &findings[version], error));
    wls_compare_with_findings(versions, findings, options, keep, scratch, result);
    return WLS_OK;
}
