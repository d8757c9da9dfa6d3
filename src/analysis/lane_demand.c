/* A merge becomes live in each block once, and a term's demanded bits only grow, so both searches
 * end. Whatever is left out here costs only precision. */
#include "analysis/lane_demand.h"

#include "base/bits.h"

enum {
    MOST_WORK = 1 << 22,
    WHOLE = 1 << 18, /* a demand for bits this high is one for an address, not for a part of one */
};

typedef struct term_state {
    wls_bit_demand bits;
    uint32_t visited; /* the last block that it was walked for, plus 1 */
    uint64_t *live;   /* of a merge: the blocks at whose top it is */
} term_state;

typedef struct request {
    wls_term *term;
    uint32_t what; /* a block, or bits */
    bool reaches_address;
} request;

typedef WLS_LIST(request) request_list;

struct wls_lane_demand {
    wls_values *values;
    const wls_cfg *cfg;
    wls_arena *arena;
    WLS_LIST(term_state) states; /* by id */
    wls_term_list *live;         /* for each block */
    request_list for_blocks, for_bits;
    uint64_t work;
};

wls_lane_demand *wls_new_lane_demand(wls_values *values, wls_arena *arena)
{
    const wls_cfg *cfg = wls_analyses_behind(values)->cfg;
    wls_lane_demand demand = {values, cfg, arena,
                              .live = WLS_NEW_ARRAY(arena, wls_term_list, cfg->block_count)};
    return WLS_COPY(arena, wls_lane_demand, &demand, 1);
}

static term_state *state_of(wls_lane_demand *demand, const wls_term *term)
{
    while (demand->states.count <= term->id)
        WLS_PUSH(demand->arena, &demand->states, (term_state){0});
    return &demand->states.items[term->id];
}

/* What the lanes outside a masked write hold, unless there are none; else NULL. */
static wls_term *masked_off(wls_lane_demand *demand, const wls_term *term)
{
    return term->form.kind == WLS_TERM_MASKED && !wls_is_launch_mask(term->form.operands[1])
               ? wls_masked_off(demand->values, term)
               : NULL;
}

/* Liveness */

static void need_in(wls_lane_demand *demand, wls_term *term, uint32_t block)
{
    if (term && term->has_merge)
        WLS_PUSH(demand->arena, &demand->for_blocks, (request){term, block, false});
}

static void make_live(wls_lane_demand *demand, wls_term *merge, uint32_t block)
{
    const wls_cfg *cfg = demand->cfg;
    term_state *state = state_of(demand, merge);
    if (!state->live) {
        state->live = wls_new_bits(demand->arena, cfg->block_count);
        demand->work += WLS_WORDS_FOR(cfg->block_count);
    }
    if (wls_has_bit(state->live, block))
        return;
    wls_set_bit(state->live, block);
    if (merge->form.block == block)
        WLS_PUSH(demand->arena, &demand->live[block], merge);
    for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++) {
        const wls_edge *edge = wls_incoming(cfg, block, i);
        need_in(demand,
                merge->form.block == block ? wls_merge_operand(demand->values, merge, edge) : merge,
                edge->from);
    }
}

static void meet_for_block(wls_lane_demand *demand, wls_term *term, uint32_t block)
{
    if (term->form.kind == WLS_TERM_MERGE) {
        make_live(demand, term, block);
        return;
    }
    term_state *state = state_of(demand, term);
    if (state->visited == block + 1)
        return;
    state->visited = block + 1;
    for (unsigned i = 0; i < WLS_TERM_OPERANDS; i++)
        need_in(demand, term->form.operands[i], block);
    need_in(demand, masked_off(demand, term), block);
}

/* Bits */

static void need_bits(wls_lane_demand *demand, wls_term *term, uint32_t bits, bool reaches_address)
{
    if (!term || !bits || wls_is_constant_term(term))
        return;
    wls_bit_demand *known = &state_of(demand, term)->bits;
    if ((bits >= WHOLE ? known->is_whole : !(bits & ~known->low_bits)) &&
        (known->reaches_address || !reaches_address))
        return;
    known->is_whole |= bits >= WHOLE;
    known->low_bits |= bits >= WHOLE ? 0 : bits;
    known->reaches_address |= reaches_address;
    WLS_PUSH(demand->arena, &demand->for_bits,
             (request){term, bits >= WHOLE ? UINT32_MAX : bits, reaches_address});
}

static uint32_t bits_of_operand(const wls_term *term, unsigned which, uint32_t bits)
{
    uint32_t up_to_highest = UINT32_MAX >> __builtin_clz(bits);
    switch (term->form.kind) {
    case WLS_TERM_AND:
        return term->form.is_wide ? bits : bits & ~term->form.operands[!which]->range->zeros;
    case WLS_TERM_OR:
    case WLS_TERM_XOR:
        return bits;
    case WLS_TERM_ADD:
        return up_to_highest;
    case WLS_TERM_MULTIPLY:
        return bits < WHOLE && wls_has_constant(term, WLS_TERM_MULTIPLY)
                   ? up_to_highest >> __builtin_ctz(wls_constant_in(term))
                   : up_to_highest;
    case WLS_TERM_SHIFT_RIGHT:
        return bits << term->form.low;
    case WLS_TERM_SELECT:
        return which == 2 ? UINT32_MAX : bits;
    case WLS_TERM_READ_LANE:
    case WLS_TERM_READ_FIRST:
    case WLS_TERM_MASKED:
        return which == 0 ? bits : UINT32_MAX;
    default:
        return UINT32_MAX;
    }
}

static void meet_for_bits(wls_lane_demand *demand, request asked)
{
    wls_term *term = asked.term, *outside = masked_off(demand, term);
    for (unsigned i = 0; i < WLS_TERM_OPERANDS && term->form.operands[i]; i++) {
        bool is_mask = term->form.kind == WLS_TERM_MASKED && i == 1;
        need_bits(demand, term->form.operands[i], bits_of_operand(term, i, asked.what),
                  asked.reaches_address && !is_mask);
    }
    need_bits(demand, outside, asked.what, asked.reaches_address);
    if (term->form.kind != WLS_TERM_MERGE)
        return;
    uint32_t block = term->form.block;
    for (uint32_t i = 0; i < demand->cfg->blocks[block].incoming_count; i++, demand->work++)
        need_bits(demand,
                  wls_merge_operand(demand->values, term, wls_incoming(demand->cfg, block, i)),
                  asked.what, asked.reaches_address);
}

void wls_demand_lanes(wls_lane_demand *demand, wls_term *term, uint32_t block, wls_lane_use use)
{
    need_in(demand, term, block);
    need_bits(demand, term, use == WLS_JUST_TO_READ ? 0 : UINT32_MAX, use == WLS_AS_ADDRESS);
}

bool wls_settle_lane_demand(wls_lane_demand *demand)
{
    for (; demand->for_blocks.count && demand->work < MOST_WORK; demand->work++) {
        request next = demand->for_blocks.items[--demand->for_blocks.count];
        meet_for_block(demand, next.term, next.what);
    }
    for (; demand->for_bits.count && demand->work < MOST_WORK; demand->work++)
        meet_for_bits(demand, demand->for_bits.items[--demand->for_bits.count]);
    return demand->work < MOST_WORK && !wls_values_are_exhausted(demand->values);
}

const wls_term_list *wls_live_merges(const wls_lane_demand *demand, uint32_t block)
{
    return &demand->live[block];
}

bool wls_is_merge_live(const wls_lane_demand *demand, const wls_term *merge, uint32_t block)
{
    return wls_has_bit(demand->states.items[merge->id].live, block);
}

wls_bit_demand wls_bits_demanded(const wls_lane_demand *demand, const wls_term *term)
{
    return term->id < demand->states.count ? demand->states.items[term->id].bits
                                           : (wls_bit_demand){0};
}
