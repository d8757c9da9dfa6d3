#include "check/hazards/plan.h"

#include <assert.h>

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

typedef WLS_LIST(wls_kind) kind_list;

/* An index from profiles to kinds. It starts afresh when half full: a kind that is listed twice
 * costs a little time and nothing else. */
enum {
    INDEX_BITS = 8,
    INDEX_SIZE = 1 << INDEX_BITS,
};

typedef struct kind_index {
    uint32_t slots[INDEX_SIZE]; /* one more than the kind; 0 if free */
    unsigned used;
} kind_index;

static bool same_profile(const wls_profile *a, const wls_profile *b)
{
    return a->classes == b->classes && a->effects == b->effects && a->read == b->read &&
           a->written == b->written && a->shape == b->shape && a->wait_states == b->wait_states;
}

static unsigned first_slot(const wls_profile *profile)
{
    uint64_t rest = (uint64_t)profile->effects << 32 | (uint64_t)profile->wait_states << 24 |
                    (uint64_t)profile->shape << 16 | (uint64_t)profile->written << 8 |
                    profile->read;
    uint64_t classes =
        (uint64_t)profile->classes + (uint64_t)(profile->classes >> 64) * GOLDEN_RATIO;
    return (unsigned)((classes * GOLDEN_RATIO + rest) * GOLDEN_RATIO >> (64 - INDEX_BITS));
}

static uint32_t find_kind(kind_index *index, kind_list *kinds, const wls_profile *profile,
                          wls_arena *arena)
{
    if (index->used == INDEX_SIZE / 2)
        *index = (kind_index){0};
    unsigned slot = first_slot(profile);
    for (; index->slots[slot]; slot = (slot + 1) % INDEX_SIZE)
        if (same_profile(&kinds->items[index->slots[slot] - 1].profile, profile))
            return index->slots[slot] - 1;
    WLS_PUSH(arena, kinds, (wls_kind){.profile = *profile});
    index->used++;
    index->slots[slot] = kinds->count;
    return kinds->count - 1;
}

/* Returns how many kinds there are. */
static uint32_t sort_into_kinds(wls_hazard_plan *plan, const wls_function *function,
                                wls_arena *arena)
{
    kind_index index = {0};
    kind_list kinds = {0};
    plan->kind_of = WLS_NEW_RAW(arena, uint32_t, function->instruction_count);
    /* Operations repeat, so remember the kinds of recent ones. */
    const wls_operation *recent[INDEX_SIZE] = {0};
    uint32_t recent_kinds[INDEX_SIZE];
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_operation *key = wls_profile_key(wls_operation_at(function, i));
        size_t slot = (uintptr_t)key * GOLDEN_RATIO >> (64 - INDEX_BITS);
        if (!key || recent[slot] != key) {
            wls_profile profile = wls_profile_of(&function->target, &function->instructions[i]);
            recent[slot] = key;
            recent_kinds[slot] = find_kind(&index, &kinds, &profile, arena);
        }
        plan->kind_of[i] = recent_kinds[slot];
    }
    plan->kinds = kinds.items;
    return kinds.count;
}

static inline bool may_have_operand(const wls_rule_side *side, const wls_profile *profile)
{
    unsigned used =
        (side->slots & READS ? profile->read : 0u) | (side->slots & ~READS ? profile->written : 0u);
    return !side->slots || (used & side->files);
}

static inline bool may_match(const wls_rule_side *side, const wls_profile *profile)
{
    return (profile->classes & side->is) && !(profile->classes & side->is_not) &&
           may_have_operand(side, profile);
}

static bool is_ended_by(const wls_hazard_row *row, const wls_profile *profile)
{
    return (row->ended_on & profile->effects) || may_match(&row->ended_by, profile);
}

wls_rows wls_rows_ended_by(const wls_hazard_plan *plan, const wls_profile *profile)
{
    wls_rows rows = 0;
    for (unsigned i = 0; i < plan->row_count; i++)
        if (is_ended_by(plan->rows[i].row, profile))
            rows |= wls_row_bit(i);
    return rows;
}

/* Whether leaving the function with this row open is a fault. */
static bool is_cut_short(const wls_hazard_row *row, wls_hazard_level demand)
{
    if (row->binds_calls)
        return true;
    if (row->ended_by.is & LEAVES_FUNCTION)
        return false;
    bool is_pair_of_instructions = row->consumer.is && row->start == WLS_AT_PRODUCERS &&
                                   (!row->own_code || wls_is_pair_row(row));
    return demand == WLS_DEMAND_ANY && row->demand <= WLS_DEMAND_USUAL && is_pair_of_instructions;
}

/* A first, coarse sieve, by the classes that occur in the function. */
static bool may_matter(const wls_hazard *hazard, wls_classes present, wls_hazard_level demand)
{
    bool may_open = false, may_hit = false;
    for (size_t i = 0; i < hazard->row_count; i++) {
        const wls_hazard_row *row = &hazard->rows[i];
        may_open |= (row->producer.is & present) || row->start != WLS_AT_PRODUCERS || row->own_code;
        may_hit |= (row->consumer.is & present) ||
                   ((present & LEAVES_FUNCTION) && is_cut_short(row, demand));
    }
    return may_open && may_hit;
}

static void set_needs(wls_planned_row *planned, const wls_target *target)
{
    const wls_hazard_row *row = planned->row;
    memset(planned->need, row->clock == WLS_NEVER ? 1 : row->need, sizeof(planned->need));
    for (const wls_state_table *needs = row->needs; needs && needs->families; needs++)
        if (wls_target_in(target, needs->families))
            for (unsigned shape = 0; shape < WLS_SHAPE_COUNT; shape++)
                planned->need[shape] = WLS_MAX(planned->need[shape], needs->after[shape]);
}

static void add_to_selector(wls_selector *selector, const wls_rule_side *side, wls_rows bit)
{
    if (!side->slots)
        selector->any_registers |= bit;
    for (unsigned left = side->slots; left; left &= left - 1)
        selector->by_slot[__builtin_ctz(left)] |= bit;
    for (unsigned left = side->files; left; left &= left - 1)
        selector->by_file[__builtin_ctz(left)] |= bit;
}

static void add_row(wls_hazard_plan *plan, const wls_function *function, const wls_hazard *hazard,
                    const wls_hazard_row *row, wls_hazard_level demand)
{
    bool is_clause = row->own_code == WLS_OWN_CLAUSE;
    if (is_clause && function->target.xnack == WLS_OFF)
        return;
    bool is_repaired = row->demand == WLS_DEMAND_REPAIR && demand == WLS_DEMAND_REPAIR;
    bool warning = (row->demand != WLS_DEMAND_AGREED && !is_repaired) ||
                   (is_clause && function->target.xnack != WLS_ON);
    assert(plan->row_count < WLS_MOST_ROWS);
    wls_rows bit = wls_row_bit(plan->row_count);
    wls_planned_row *planned = &plan->rows[plan->row_count++];
    planned->hazard = hazard;
    planned->row = row;
    planned->timer = (uint8_t)(row->clock + (warning ? WLS_CLOCK_COUNT : 0));
    set_needs(planned, &function->target);
    add_to_selector(&plan->producers, &row->producer, bit);
    add_to_selector(&plan->consumers, &row->consumer, bit);

    bool is_kernel = function->descriptor.present && !function->callable;
    if (row->start == WLS_AT_ENTRY_TOO || (row->start == WLS_AT_KERNEL_ENTRY && is_kernel))
        plan->at_entry |= bit;
    plan->on_timer[planned->timer] |= bit;
    plan->warnings |= warning ? bit : 0;
    plan->clauses |= is_clause ? bit : 0;
    plan->pairs |= wls_is_pair_row(row) ? bit : 0;
    plan->layout |= row->own_code >= WLS_OWN_LAST_VGPR ? bit : 0;
    plan->choosy |= row->marking || row->only.count ? bit : 0;
    bool is_brief = row->clock == WLS_WAIT_STATES && !row->own_code && !row->passed_on_by &&
                    !row->needs && row->need <= WLS_MOST_BRIEF_NEED;
    plan->brief |= is_brief ? bit : 0;
}

static void add_rows(wls_hazard_plan *plan, const wls_function *function, wls_hazard_level demand,
                     wls_classes present)
{
    const wls_hazard *hazard;
    for (size_t i = 0; (hazard = wls_hazard_at(i)); i++) {
        if (!wls_target_in(&function->target, hazard->rule.families) ||
            !may_matter(hazard, present, demand))
            continue;
        for (size_t j = 0; j < hazard->row_count; j++) {
            const wls_hazard_row *row = &hazard->rows[j];
            if (row->demand <= demand && wls_row_holds(hazard, row, &function->target))
                add_row(plan, function, hazard, row, demand);
        }
    }
}

static void describe_kind(const wls_hazard_plan *plan, wls_hazard_level demand, wls_kind *kind)
{
    const wls_profile *profile = &kind->profile;
    for (unsigned i = 0; i < plan->row_count; i++) {
        const wls_hazard_row *row = plan->rows[i].row;
        wls_rows bit = wls_row_bit(i);
        if (may_match(&row->producer, profile) && plan->rows[i].need[profile->shape])
            kind->produces |= bit;
        if (may_match(&row->consumer, profile))
            kind->consumes |= bit;
        if (row->passed_on_by & profile->classes)
            kind->passes_on |= bit;
        if ((row->replaced_by & profile->classes) && may_have_operand(&row->producer, profile))
            kind->replaces |= bit;
        if (is_ended_by(row, profile))
            kind->ends |= bit;
        if ((profile->classes & LEAVES_FUNCTION) && is_cut_short(row, demand))
            kind->cuts_short |= bit;
    }
    for (unsigned first = 0; first < WLS_TIMER_COUNT; first += WLS_CLOCK_COUNT) {
        kind->ticks[first + WLS_WAIT_STATES] = profile->wait_states;
        kind->ticks[first + WLS_VALUS] = (profile->classes & IS_VALU) != 0;
        kind->ticks[first + WLS_SCALAR_WRITES] =
            (profile->classes & (IS_SALU | IS_VALU)) && (profile->written & ~IN_VECTOR);
    }
}

/* A row is active if some instruction opens it and some instruction is held back by it. A row
 * that hands on to the next one is part of a chain, which must be complete. */
static wls_rows find_active_rows(const wls_hazard_plan *plan, uint32_t kind_count)
{
    wls_rows produced = plan->at_entry | plan->clauses, consumed = 0, passed_on = 0;
    for (uint32_t i = 0; i < kind_count; i++) {
        produced |= plan->kinds[i].produces;
        consumed |= plan->kinds[i].consumes | plan->kinds[i].cuts_short;
        passed_on |= plan->kinds[i].passes_on;
    }
    wls_rows opened = produced & ~plan->pairs;
    wls_rows leading_on = passed_on | (produced & plan->pairs) >> 1;
    for (wls_rows next; (next = (opened & leading_on) << 1) & ~opened;)
        opened |= next;
    for (wls_rows earlier; (earlier = consumed >> 1 & leading_on) & ~consumed;)
        consumed |= earlier;
    return opened & consumed;
}

const wls_hazard_plan *wls_make_plan(const wls_function *function, wls_hazard_level demand,
                                     wls_arena *arena)
{
    wls_hazard_plan *plan = WLS_NEW(arena, wls_hazard_plan);
    uint32_t kind_count = sort_into_kinds(plan, function, arena);
    wls_classes present = 0;
    for (uint32_t i = 0; i < kind_count; i++)
        present |= plan->kinds[i].profile.classes;
    add_rows(plan, function, demand, present);
    for (uint32_t i = 0; i < kind_count; i++)
        describe_kind(plan, demand, &plan->kinds[i]);

    plan->active = find_active_rows(plan, kind_count);
    plan->at_entry &= plan->active;
    plan->brief &= ~(plan->pairs >> 1);
    for (wls_kind *kind = plan->kinds; kind < plan->kinds + kind_count; kind++) {
        kind->produces &= plan->active;
        for (wls_rows left = kind->produces & plan->brief; left; left &= left - 1)
            kind->reach = WLS_MAX(kind->reach, plan->rows[wls_first_row(left)].row->need);
    }
    for (wls_rows left = plan->active & plan->choosy; left; left &= left - 1)
        plan->markings |= 1u << plan->rows[wls_first_row(left)].row->marking;
    plan->markings &= ~(1u << WLS_UNMARKED);
    return plan;
}
