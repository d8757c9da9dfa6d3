/* Lines move and registers are renamed, so a finding is known by its rule and by what its two
 * instructions do: after a proof, by the values that they read; otherwise by their text. */
#include "compare/new_findings.h"

#include "check/workgroup/rules.h"

typedef struct matcher {
    const wls_function *const *functions;
    const wls_proof *proof;
    wls_arena *arena;
} matcher;

static void add_number(wls_builder *key, uint32_t number)
{
    wls_append(key, (wls_text){(const char *)&number, sizeof number});
}

static void add_instruction(const matcher *match, unsigned version, uint32_t index,
                            wls_builder *key)
{
    if (index == WLS_NONE) {
        add_number(key, WLS_NONE);
        return;
    }
    const wls_operation *operation = wls_operation_at(match->functions[version], index);
    add_number(key, operation->mnemonic);
    add_number(key, (uint32_t)operation->offset);
    if (match->proof) {
        const wls_visit *execution = &match->proof->executions[version][index];
        add_number(key, execution->place);
        add_number(key, execution->input_count);
        for (uint32_t i = 0; i < execution->input_count; i++)
            add_number(key, execution->inputs[i].term->id);
        return;
    }
    for (unsigned i = 0; i < operation->operand_count; i++)
        if (operation->operands[i].kind == WLS_OPERAND_REGISTERS)
            add_number(key, operation->operands[i].registers.first);
}

static wls_text key_of(const matcher *match, unsigned version, const wls_finding *finding)
{
    wls_builder key = {.arena = match->arena};
    wls_append(&key, wls_text_of(finding->rule->name));
    add_instruction(match, version, finding->consumer, &key);
    add_instruction(match, version, finding->producer, &key);
    return (wls_text){key.data, key.size};
}

/* A hazard that now lacks more wait states than it did is a new one. */
static bool is_no_worse(const wls_finding *new, const wls_finding *old)
{
    bool counts_slots = new->cure.kind == WLS_CURE_S_NOP || new->cure.kind == WLS_CURE_V_NOP;
    return new->severity <= old->severity && (!counts_slots || new->cure.count <= old->cure.count);
}

/* A race with no barrier depends only on the accesses and the barriers, which a proof shows to be
 * the same. So it was there before, among the accesses that the check could not decide. */
static bool was_undecided(const matcher *match, const wls_findings *old, const wls_finding *finding)
{
    return match->proof && old->lds_unproved &&
           (finding->rule == wls_group_rule_at(WLS_RACE_NO_BARRIER) ||
            finding->rule == wls_group_rule_at(WLS_RACE_ONE_WRITE));
}

static void find_new(const matcher *match, const wls_findings *findings, wls_arena *keep,
                     wls_findings *new)
{
    const wls_finding *old = findings[WLS_ORIGINAL].list.items;
    /* The old findings of each key that are still unmatched form a chain. */
    uint32_t *next = WLS_NEW_RAW(match->arena, uint32_t, findings[WLS_ORIGINAL].list.count);
    wls_map chains = {0};
    for (uint32_t i = findings[WLS_ORIGINAL].list.count; i-- > 0;) {
        uint32_t *first = wls_map_at(match->arena, &chains, key_of(match, WLS_ORIGINAL, &old[i]));
        next[i] = *first;
        *first = i;
    }
    *new = (wls_findings){.paths = findings[WLS_EDITED].paths};
    for (uint32_t i = 0; i < findings[WLS_EDITED].list.count; i++) {
        const wls_finding *finding = &findings[WLS_EDITED].list.items[i];
        uint32_t *link = wls_map_at(match->arena, &chains, key_of(match, WLS_EDITED, finding));
        while (*link != WLS_NONE && !is_no_worse(finding, &old[*link]))
            link = &next[*link];
        if (*link != WLS_NONE)
            *link = next[*link];
        else if (!was_undecided(match, &findings[WLS_ORIGINAL], finding))
            WLS_PUSH(keep, &new->list, *finding);
    }
}

static uint32_t count_errors(const wls_findings *findings)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < findings->list.count; i++)
        count += findings->list.items[i].severity == WLS_ERROR;
    return count;
}

static void take_back_verdict(const wls_function *new, wls_arena *keep, wls_comparison *result)
{
    const wls_finding *error = result->new_findings.list.items;
    while (error->severity != WLS_ERROR)
        error++;
    result->verdict = WLS_VERDICT_UNPROVED;
    WLS_PUSH(
        keep, &result->differences,
        (wls_difference){
            {WLS_NONE, error->consumer},
            {{0}, error->registers},
            wls_format(keep,
                       "the results would be the same, but the new error at %s (%s) may spoil them",
                       wls_place_name(keep, new, error->consumer), error->rule->name)});
}

void wls_weigh_findings(const wls_function *const functions[WLS_VERSIONS],
                        const wls_findings findings[WLS_VERSIONS], const wls_proof *proof,
                        wls_arena *keep, wls_arena *scratch, wls_comparison *result)
{
    find_new(&(matcher){functions, proof, scratch}, findings, keep, &result->new_findings);
    if (result->verdict != WLS_VERDICT_SAME)
        return;
    /* With no new error, any that only the edited version shows were in the original too. */
    uint32_t old_errors =
        WLS_MAX(count_errors(&findings[WLS_ORIGINAL]), count_errors(&findings[WLS_EDITED]));
    if (count_errors(&result->new_findings))
        take_back_verdict(functions[WLS_EDITED], keep, result);
    else if (old_errors)
        WLS_PUSH(keep, &result->assumptions,
                 wls_format(keep,
                            "results are not spoilt by the %u error%s that the old version has",
                            old_errors, wls_plural(old_errors)));
}
