#include "check/workgroup/unused_reads.h"

#include "analysis/effects.h"
#include "analysis/values.h"
#include "isa/register_set.h"

typedef struct result_question {
    uint32_t read, block;
    uint8_t from_read, state, to_the_end, unused;
} result_question;

/* The registers that a run of instructions reads before it writes them, and the reverse. */
typedef struct first_touches {
    wls_register_set read, written;
} first_touches;

/* The same, of one read's result. */
struct wls_result_touches {
    uint8_t read, written;
};

struct wls_block_touches {
    first_touches from_top;
    const wls_term *exec; /* NULL if the block changes it */
};

wls_result_state wls_new_result(const wls_group *group, const wls_site *site)
{
    /* What follows a fragment is not shown. */
    unsigned count = group->is_launched ? site->result.count : 0;
    return (wls_result_state)(count == 0 || count >= 8 ? WLS_RESULT_USED : (1u << count) - 1);
}

static bool is_full(const wls_term *exec)
{
    return wls_term_is(exec, UINT32_MAX) || exec->form.kind == WLS_TERM_ENTRY;
}

/* Whether the write may leave alone some lanes that the read filled. */
static bool is_narrower(const wls_group *group, const wls_site *read, wls_point write,
                        bool is_same_trip)
{
    wls_values *values = wls_values_of(group->analyses);
    const wls_term *exec = wls_exec_at(values, write);
    wls_point at_read = {group->graph.blocks[read->block].original, read->instruction};
    return !is_full(exec) && (exec != wls_exec_at(values, at_read) ||
                              (!is_same_trip && wls_is_born_in_loop(group, exec->birth)));
}

static unsigned bits_within(wls_registers result, wls_registers registers)
{
    wls_registers shared = wls_registers_shared(result, registers);
    return shared.count ? ((1u << shared.count) - 1) << (shared.first - result.first) : 0;
}

static wls_result_state scan_block(const wls_group *group, const wls_site *read, uint32_t block,
                                   bool from_read, unsigned held)
{
    wls_registers result = read->result;
    const wls_block *span = &group->graph.cfg.blocks[block];
    for (uint32_t i = from_read ? read->instruction + 1 : span->first; i < span->end && held; i++) {
        wls_effect_list effects;
        wls_effects_at(group->analyses, i, &effects);
        unsigned written = 0;
        WLS_EACH_EFFECT (effect, &effects, WLS_READS | WLS_SURELY_WRITES) {
            unsigned bits = bits_within(result, effect->registers) & held;
            if (bits && (effect->how & WLS_READS))
                return WLS_RESULT_USED;
            written |= bits;
        }
        if (written && !is_narrower(group, read,
                                    (wls_point){group->graph.blocks[block].original, i}, from_read))
            held &= ~written;
    }
    return (wls_result_state)held;
}

static uint32_t *answer_to(wls_result_tracer *tracer, result_question asked)
{
    wls_text key = {(const char *)&asked, sizeof asked};
    return wls_map_add(tracer->group->arena, &tracer->answers, &key);
}

static struct wls_result_touches touches_of(const first_touches *touches, wls_registers result)
{
    struct wls_result_touches found = {0};
    for (unsigned n = 0; n < WLS_MIN(result.count, 8); n++) {
        found.read |= (uint8_t)(wls_has_register(&touches->read, result.first + n) << n);
        found.written |= (uint8_t)(wls_has_register(&touches->written, result.first + n) << n);
    }
    return found;
}

/* One walk back through a block answers for every read, be it in the block or before it. */
static const struct wls_block_touches *summarise(wls_result_tracer *tracer, uint32_t original)
{
    const wls_group *group = tracer->group;
    const wls_block *span = &group->pass->cfg->blocks[original];
    const uint8_t *modes = wls_modes_of(group->analyses);
    struct wls_block_touches *summary = WLS_NEW(group->arena, struct wls_block_touches);
    first_touches *touches = &summary->from_top;
    bool changes_exec = false;
    for (uint32_t i = span->end; i-- > span->first;) {
        const wls_operation *operation = wls_operation_at(group->function, i);
        const wls_operand *result =
            wls_has(operation, WLS_IS_MEMORY) ? wls_find_operand(operation, WLS_ROLE_DST) : NULL;
        if (result)
            tracer->after_reads[i] = touches_of(touches, result->registers);
        wls_effect_list effects;
        wls_effects_under(group->function, i, modes[i], &effects);
        WLS_EACH_EFFECT (effect, &effects, WLS_MAY_WRITE) {
            changes_exec |=
                wls_registers_overlap(effect->registers, (wls_registers){WLS_EXEC_LO, 2});
            if (effect->how & WLS_SURELY_WRITES) {
                wls_add_registers(&touches->written, effect->registers);
                wls_remove_registers(&touches->read, effect->registers);
            }
        }
        WLS_EACH_EFFECT (effect, &effects, WLS_READS)
            if (wls_is_vector(effect->registers.first))
                wls_add_registers(&touches->read, effect->registers);
    }
    if (!changes_exec)
        summary->exec =
            wls_exec_at(wls_values_of(group->analyses), (wls_point){original, span->first});
    return summary;
}

wls_result_state wls_result_after(wls_result_tracer *tracer, const wls_site *read, uint32_t block,
                                  bool from_read, wls_result_state state)
{
    if (state == WLS_RESULT_USED || state == WLS_RESULT_DEAD)
        return state;
    const wls_group *group = tracer->group;
    if (!tracer->blocks) {
        tracer->blocks = WLS_NEW_ARRAY(group->arena, const struct wls_block_touches *,
                                       group->pass->cfg->block_count);
        tracer->after_reads = WLS_NEW_RAW(group->arena, struct wls_result_touches,
                                          group->function->instruction_count);
    }
    uint32_t original = group->graph.blocks[block].original;
    if (!tracer->blocks[original])
        tracer->blocks[original] = summarise(tracer, original);
    const struct wls_block_touches *summary = tracer->blocks[original];
    struct wls_result_touches touches = from_read ? tracer->after_reads[read->instruction]
                                                  : touches_of(&summary->from_top, read->result);
    if (touches.read & state)
        return WLS_RESULT_USED;
    if (!(touches.written & state) || (summary->exec && (from_read || is_full(summary->exec))))
        return state & (wls_result_state)~touches.written;
    uint32_t *answer = answer_to(
        tracer, (result_question){read->instruction, original, from_read, state, false, 0});
    if (*answer == WLS_NONE)
        *answer = scan_block(group, read, block, from_read, state);
    return (wls_result_state)*answer;
}

typedef struct open_block {
    uint32_t block;
    wls_result_state state; /* at its bottom */
} open_block;

static bool search_for_use(wls_result_tracer *tracer, const wls_site *read, open_block start)
{
    const wls_cfg *cfg = &tracer->group->graph.cfg;
    if (!tracer->visited)
        tracer->visited = WLS_NEW_RAW(tracer->group->arena, uint8_t, cfg->block_count);
    memset(tracer->visited, 0, cfg->block_count);
    WLS_LIST(open_block) open = {0};
    WLS_PUSH(tracer->group->arena, &open, start);
    while (open.count) {
        open_block at = open.items[--open.count];
        for (uint32_t i = 0; i < cfg->blocks[at.block].edge_count; i++) {
            uint32_t next = wls_outgoing(cfg, at.block, i)->to;
            wls_result_state held = at.state & (wls_result_state)~tracer->visited[next];
            tracer->visited[next] |= held;
            held = wls_result_after(tracer, read, next, false, held);
            if (held == WLS_RESULT_USED)
                return true;
            if (held != WLS_RESULT_DEAD)
                WLS_PUSH(tracer->group->arena, &open, (open_block){next, held});
        }
    }
    return false;
}

bool wls_may_be_used(wls_result_tracer *tracer, const wls_site *read, uint32_t block,
                     bool from_read, wls_result_state state)
{
    state = wls_result_after(tracer, read, block, from_read, state);
    if (state == WLS_RESULT_USED || state == WLS_RESULT_DEAD)
        return state == WLS_RESULT_USED;
    result_question asked = {read->instruction, block, false, state, true, 0};
    uint32_t used = wls_map_get(&tracer->answers, (wls_text){(const char *)&asked, sizeof asked});
    if (used == WLS_NONE) {
        used = search_for_use(tracer, read, (open_block){block, state});
        *answer_to(tracer, asked) = used;
    }
    return used;
}
