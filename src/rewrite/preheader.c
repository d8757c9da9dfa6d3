/* A finding names one producer, but there may be another within the loop. So hazard cures are tried
 * before their loops, and only those that end their findings are made there. */
#include "rewrite/preheader.h"

#include "analysis/analyses.h"
#include "base/bits.h"
#include "rewrite/layout.h"
#include "rewrite/place.h"

enum {
    MOST_ENTRIES = 4, /* a loop with more ways in would get too many copies of a wait */
};

static bool has_preheader(const wls_editor *editor, const wls_draft *draft, const wls_loops *loops,
                          uint32_t loop)
{
    const wls_cfg *cfg = &draft->cfg;
    uint32_t header = loops->loops[loop].header, entries = 0;
    if (loops->loops[loop].irreducible || header == 0)
        return false;
    for (uint32_t i = 0; i < cfg->blocks[header].incoming_count; i++) {
        const wls_edge *edge = wls_incoming(cfg, header, i);
        if (wls_loop_holds(loops, loop, edge->from))
            continue;
        if (++entries > MOST_ENTRIES ||
            wls_obstacle_to_placing(editor, draft, cfg->blocks[edge->from].end - 1,
                                    wls_side_of_edge(edge)))
            return false;
    }
    return true;
}

const uint64_t *wls_find_preheaders(const wls_editor *editor, const wls_draft *draft,
                                    const wls_loops *loops)
{
    uint64_t *found = wls_new_bits(editor->scratch, loops->count);
    for (uint32_t loop = 0; loop < loops->count; loop++)
        if (has_preheader(editor, draft, loops, loop))
            wls_set_bit(found, loop);
    return found;
}

typedef struct candidate {
    const wls_finding *finding;
    uint32_t loop;
} candidate;

typedef struct hoister {
    const wls_editor *editor;
    const wls_draft *draft;
    wls_loops loops;
    const uint64_t *preheaders; /* NULL until the loops have been found */
    WLS_LIST(candidate) candidates;
} hoister;

/* The outermost loop that holds the consumer but not the producer, or WLS_NONE. */
static uint32_t loop_to_leave(hoister *state, const wls_finding *finding)
{
    const wls_cfg *cfg = &state->draft->cfg;
    if (!state->preheaders) {
        state->loops = *wls_loops_of(wls_analyses_of(cfg));
        state->preheaders = wls_find_preheaders(state->editor, state->draft, &state->loops);
    }
    uint32_t producer = wls_block_of(cfg, finding->producer), outermost = WLS_NONE;
    uint32_t loop = state->loops.innermost[wls_block_of(cfg, finding->consumer)];
    for (int n = 0; n < WLS_MOST_LOOPS_LEFT && loop != WLS_NONE &&
                    !wls_loop_holds(&state->loops, loop, producer);
         n++) {
        if (wls_has_bit(state->preheaders, loop))
            outermost = loop;
        loop = state->loops.loops[loop].parent;
    }
    return outermost;
}

static wls_status make_cures(const hoister *state, const wls_draft **draft)
{
    static const wls_reason reason = {.purpose = WLS_FOR_LOOP};
    const wls_editor *editor = state->editor;
    const wls_cfg *cfg = &state->draft->cfg;
    wls_wait *waits = WLS_NEW_ARRAY(editor->scratch, wls_wait, state->loops.count);
    for (uint32_t i = 0; i < state->candidates.count; i++)
        wls_wait_combine(&waits[state->candidates.items[i].loop],
                         &state->candidates.items[i].finding->cure.wait);

    wls_edits edits = wls_new_edits(editor->scratch, state->draft);
    for (uint32_t loop = 0; loop < state->loops.count; loop++) {
        uint32_t header = state->loops.loops[loop].header;
        for (uint32_t i = 0; waits[loop].counters && i < cfg->blocks[header].incoming_count; i++) {
            const wls_edge *edge = wls_incoming(cfg, header, i);
            wls_cure cure = {.kind = WLS_CURE_WAIT,
                             .after = wls_side_of_edge(edge) == WLS_AFTER,
                             .wait = waits[loop]};
            if (!wls_loop_holds(&state->loops, loop, edge->from))
                wls_place_cure(editor, &edits, cfg->blocks[edge->from].end - 1, &cure, &reason);
        }
    }
    return wls_commit(editor, &edits, draft);
}

/* Drops the candidates whose consumers, by any source, still need a wait in the trial. */
static wls_status keep_successes(hoister *state, const wls_draft *trial)
{
    const wls_editor *editor = state->editor;
    wls_findings left;
    WLS_TRY(wls_check_draft(editor, trial, true, &left));
    uint32_t *wanted =
        WLS_NEW_ARRAY(editor->scratch, uint32_t, editor->original->cfg.function->instruction_count);
    for (uint32_t i = 0; i < left.list.count; i++)
        wanted[wls_lineage_of(trial, left.list.items[i].consumer).original] |=
            left.list.items[i].cure.wait.counters;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < state->candidates.count; i++) {
        const wls_finding *finding = state->candidates.items[i].finding;
        if (!(wanted[wls_lineage_of(state->draft, finding->consumer).original] &
              finding->cure.wait.counters))
            state->candidates.items[kept++] = state->candidates.items[i];
    }
    state->candidates.count = kept;
    return WLS_OK;
}

wls_status wls_cure_before_loops(const wls_editor *editor, const wls_findings *findings,
                                 const wls_draft **draft)
{
    hoister state = {.editor = editor, .draft = *draft};
    for (uint32_t i = 0; i < findings->list.count; i++) {
        const wls_finding *finding = &findings->list.items[i];
        if (finding->rule->kind != WLS_KIND_HAZARD || finding->cure.kind != WLS_CURE_WAIT ||
            finding->cure.after || finding->producer == WLS_NONE)
            continue;
        uint32_t loop = loop_to_leave(&state, finding);
        if (loop != WLS_NONE)
            WLS_PUSH(editor->scratch, &state.candidates, (candidate){finding, loop});
    }
    if (state.candidates.count == 0)
        return WLS_OK;
    const wls_draft *trial;
    WLS_TRY(make_cures(&state, &trial));
    WLS_TRY(keep_successes(&state, trial));
    return make_cures(&state, draft);
}
