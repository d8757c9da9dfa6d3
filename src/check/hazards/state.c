#include "check/hazards/state.h"

void wls_sweep_tokens(wls_hazard_state *state)
{
    wls_pending_hazard *tokens = state->tokens.items;
    uint32_t count = state->tokens.count;
    wls_rows open = 0;
    for (uint32_t i = count; i-- > 0;) {
        if (wls_is_spent(state, &tokens[i]))
            tokens[i] = tokens[--count];
        else
            open |= tokens[i].rows;
    }
    state->tokens.count = count;
    state->open = open;
}

void wls_close_rows(wls_hazard_state *state, wls_rows rows)
{
    if (!(rows & state->open))
        return;
    for (uint32_t i = 0; i < state->tokens.count; i++)
        state->tokens.items[i].rows &= ~rows;
    wls_sweep_tokens(state);
}

void wls_load_state(wls_hazard_state *state, wls_saved_state *saved, wls_arena *arena)
{
    *state = (wls_hazard_state){
        .tokens = {state->tokens.items, 0, state->tokens.capacity},
        .marks = saved->marks,
        .clause_first = saved->clause_first,
    };
    for (uint32_t i = 0; i < saved->tokens.count; i++) {
        WLS_PUSH(arena, &state->tokens, saved->tokens.items[i]);
        state->open |= saved->tokens.items[i].rows;
        saved->tokens.items[i].is_new = false;
    }
    saved->only_tokens_changed = true;
}

bool wls_holds_new_token(const wls_hazard_state *state)
{
    for (uint32_t i = 0; i < state->tokens.count; i++)
        if (state->tokens.items[i].is_new && !wls_is_spent(state, &state->tokens.items[i]))
            return true;
    return false;
}

uint32_t wls_extend_trail(wls_trails *trails, uint32_t trail, uint32_t edge, wls_arena *arena)
{
    uint32_t length = trail == WLS_NONE ? 1 : trails->items[trail].length + 1;
    WLS_PUSH(arena, trails, (wls_trail){edge, trail, length});
    return trails->count - 1;
}

/* For saved tokens, whose age is the negative of `born`. */
static bool is_at_least_as_bad(const wls_pending_hazard *a, const wls_pending_hazard *b)
{
    return wls_same_subject(a, b) && !(b->rows & ~a->rows) && 0 - a->born <= 0 - b->born;
}

/* Two paths mostly bring the same tokens in the same order, so the search starts just after the
 * last match, and a join takes time for what is new only. */
static bool is_known(const wls_tokens *tokens, const wls_pending_hazard *token, uint32_t *place)
{
    for (uint32_t tried = 0, at = *place; tried < tokens->count; tried++, at++) {
        if (at >= tokens->count)
            at = 0;
        if (is_at_least_as_bad(&tokens->items[at], token)) {
            *place = at + 1;
            return true;
        }
    }
    return false;
}

static void drop_milder_tokens(wls_tokens *tokens, const wls_pending_hazard *token)
{
    for (uint32_t i = tokens->count; i-- > 0;)
        if (is_at_least_as_bad(token, &tokens->items[i]))
            tokens->items[i] = tokens->items[--tokens->count];
}

bool wls_join_state(wls_saved_state *saved, const wls_hazard_state *state, uint32_t edge,
                    wls_trails *trails, wls_arena *arena)
{
    bool changed = !saved->reached || state->clause_first < saved->clause_first;
    if (changed)
        saved->clause_first = state->clause_first;
    saved->reached = true;
    changed |= wls_join_marks(&saved->marks, &state->marks);
    if (changed)
        saved->only_tokens_changed = false;

    /* Most blocks are reached just once, and then there is nothing to compare with. */
    bool was_empty = saved->tokens.count == 0;
    if (was_empty && saved->tokens.capacity < state->tokens.count) {
        saved->tokens.capacity = state->tokens.count;
        saved->tokens.items = WLS_NEW_RAW(arena, wls_pending_hazard, state->tokens.count);
    }
    for (uint32_t i = 0, place = 0; i < state->tokens.count; i++) {
        wls_pending_hazard token = state->tokens.items[i];
        token.is_new = true;
        token.born -= state->now[token.timer];
        token.assumed_before -= state->assumed[token.timer];
        if (!was_empty) {
            if (is_known(&saved->tokens, &token, &place))
                continue;
            drop_milder_tokens(&saved->tokens, &token);
        }
        if (edge != WLS_NONE)
            token.trail = wls_extend_trail(trails, token.trail, edge, arena);
        WLS_PUSH(arena, &saved->tokens, token);
        changed = true;
    }
    return changed;
}
